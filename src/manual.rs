//! The manual: the README, the changelog, and the pages of `docs/`.
//!
//! Start with the [tutorial], and then copy the [recipes] for your genre. The
//! [list of pages](readme#docs) says what each page is about. This module has no code, and exists only
//! in the documentation.
//!
//! # Files in the repository
//!
//! Some pages link to examples, tests and licences. Those files are not part of this documentation.
//! You find them in the crate's source, in `examples/`, `tests/`, `LICENSE-MIT` and `LICENSE-APACHE`.
//! The pictures of the README are in the repository's `docs/` folder.

// A page links to a file through a reference definition at its end, which works in the repository.
// Markdown uses the first definition of a label, so the ones here replace those for rustdoc.
// tests/suite/docs.rs checks that both lead to the same place.
//
// The samples of a page are doctests. A page about a feature is always shown, but its samples compile
// only with that feature.

#![allow(
    rustdoc::redundant_explicit_links,
    reason = "a page's link needs its definition in the repository"
)]

/// [rules#order-at-one-instant]: crate::manual::rules#order-at-one-instant
/// [tests/suite/properties]: crate::manual#files-in-the-repository
/// [tutorial#words]: crate::manual::tutorial#words
///
#[doc = include_str!("../docs/architecture.md")]
pub mod architecture {}

/// [architecture#limits-on-runaway-games]: crate::manual::architecture#limits-on-runaway-games
/// [architecture#through-the-engine]: crate::manual::architecture#through-the-engine
/// [checkpoints]: crate::manual::checkpoints
/// [multiplayer]: crate::manual::multiplayer
/// [multiplayer#prediction]: crate::manual::multiplayer#prediction
/// [multiplayer#who-sees-what]: crate::manual::multiplayer#who-sees-what
/// [offline-time#a-long-absence]: crate::manual::offline_time#a-long-absence
/// [offline-time#actors-on-the-wall-clock]: crate::manual::offline_time#actors-on-the-wall-clock
/// [offline-time#several-actors]: crate::manual::offline_time#several-actors
/// [performance]: crate::manual::performance
/// [pools]: crate::manual::pools
/// [pools#kinds]: crate::manual::pools#kinds
/// [pools#levels]: crate::manual::pools#levels
/// [pools#links]: crate::manual::pools#links
/// [pools#prices-and-income]: crate::manual::pools#prices-and-income
/// [ron-format#cooldowns]: crate::manual::ron_format#cooldowns
/// [ron-format#effects]: crate::manual::ron_format#effects
/// [ron-format#formulas]: crate::manual::ron_format#formulas
/// [ron-format#levels-and-mods]: crate::manual::ron_format#levels-and-mods
/// [ron-format#limits]: crate::manual::ron_format#limits
/// [ron-format#mistakes]: crate::manual::ron_format#mistakes
/// [rules]: crate::manual::rules
/// [rules#hits]: crate::manual::rules#hits
/// [rules#order-at-one-instant]: crate::manual::rules#order-at-one-instant
/// [rules#the-other-entity]: crate::manual::rules#the-other-entity
/// [rules#while-away]: crate::manual::rules#while-away
/// [save-format]: crate::manual::save_format
/// [saving]: crate::manual::saving
/// [saving#despawning]: crate::manual::saving#despawning
/// [saving#patches]: crate::manual::saving#patches
/// [saving#slots]: crate::manual::saving#slots
/// [saving#the-games-own-data]: crate::manual::saving#the-games-own-data
/// [saving#the-web]: crate::manual::saving#the-web
/// [tools#the-sandbox]: crate::manual::tools#the-sandbox
/// [tools#widgets]: crate::manual::tools#widgets
///
#[doc = include_str!("../CHANGELOG.md")]
pub mod changelog {}

/// [architecture#limits-on-runaway-games]: crate::manual::architecture#limits-on-runaway-games
/// [pools#levels]: crate::manual::pools#levels
/// [saving#snapshots]: crate::manual::saving#snapshots
///
#[doc = include_str!("../docs/checkpoints.md")]
#[cfg(any(not(doctest), feature = "ggrs"))]
pub mod checkpoints {}

/// [ron-format#your-own-data]: crate::manual::ron_format#your-own-data
///
#[doc = include_str!("../docs/multiplayer.md")]
#[cfg(any(not(doctest), feature = "replicon"))]
pub mod multiplayer {}

/// [architecture#limits-on-runaway-games]: crate::manual::architecture#limits-on-runaway-games
/// [pools#limits]: crate::manual::pools#limits
/// [pools#while-away]: crate::manual::pools#while-away
///
#[doc = include_str!("../docs/offline-time.md")]
pub mod offline_time {}

/// [tests/suite/allocations.rs]: crate::manual#files-in-the-repository
/// [tests/suite/loading.rs]: crate::manual#files-in-the-repository
///
#[doc = include_str!("../docs/performance.md")]
pub mod performance {}

/// [offline-time#a-long-absence]: crate::manual::offline_time#a-long-absence
/// [offline-time#several-actors]: crate::manual::offline_time#several-actors
/// [ron-format#pools]: crate::manual::ron_format#pools
/// [ron-format#when-a-formula-is-read]: crate::manual::ron_format#when-a-formula-is-read
/// [saving#despawning]: crate::manual::saving#despawning
/// [saving#patches]: crate::manual::saving#patches
/// [tools#widgets]: crate::manual::tools#widgets
///
#[doc = include_str!("../docs/pools.md")]
pub mod pools {}

/// [LICENSE-APACHE]: crate::manual#files-in-the-repository
/// [LICENSE-MIT]: crate::manual#files-in-the-repository
/// [architecture]: crate::manual::architecture
/// [changelog]: crate::manual::changelog
/// [checkpoints]: crate::manual::checkpoints
/// [checkpoints#rollback]: crate::manual::checkpoints#rollback
/// [multiplayer]: crate::manual::multiplayer
/// [multiplayer#limits]: crate::manual::multiplayer#limits
/// [offline-time]: crate::manual::offline_time
/// [performance]: crate::manual::performance
/// [pools]: crate::manual::pools
/// [recipes]: crate::manual::recipes
/// [recipes#action-rpg]: crate::manual::recipes#action-rpg
/// [recipes#idle-or-mobile]: crate::manual::recipes#idle-or-mobile
/// [recipes#survival]: crate::manual::recipes#survival
/// [recipes#turn-based]: crate::manual::recipes#turn-based
/// [ron-format]: crate::manual::ron_format
/// [rules]: crate::manual::rules
/// [rules#hits]: crate::manual::rules#hits
/// [save-format]: crate::manual::save_format
/// [saving]: crate::manual::saving
/// [saving#the-web]: crate::manual::saving#the-web
/// [tools]: crate::manual::tools
/// [tools#the-inspector]: crate::manual::tools#the-inspector
/// [tools#the-sandbox]: crate::manual::tools#the-sandbox
/// [tutorial]: crate::manual::tutorial
///
#[doc = include_str!("../README.md")]
///
/// <style>.docblock img { display: none; }</style>
pub mod readme {}

/// [assets/arena.buffs.ron]: crate::manual::assets::arena
/// [assets/cards.buffs.ron]: crate::manual::assets::cards
/// [assets/caster.buffs.ron]: crate::manual::assets::caster
/// [assets/colony.buffs.ron]: crate::manual::assets::colony
/// [assets/idle.buffs.ron]: crate::manual::assets::idle
/// [assets/pet.buffs.ron]: crate::manual::assets::pet
/// [checkpoints]: crate::manual::checkpoints
/// [examples/bakery]: crate::manual#files-in-the-repository
/// [offline-time#in-game-skips]: crate::manual::offline_time#in-game-skips
/// [pools#levels]: crate::manual::pools#levels
/// [pools#links]: crate::manual::pools#links
/// [pools#prices-and-income]: crate::manual::pools#prices-and-income
/// [rules]: crate::manual::rules
/// [rules#hits]: crate::manual::rules#hits
/// [tools#the-sandbox]: crate::manual::tools#the-sandbox
///
#[doc = include_str!("../docs/recipes.md")]
pub mod recipes {}

/// [assets/rpg.buffs.ron]: crate::manual::assets::rpg
/// [offline-time]: crate::manual::offline_time
/// [offline-time#resets]: crate::manual::offline_time#resets
/// [pools]: crate::manual::pools
/// [pools#levels]: crate::manual::pools#levels
/// [pools#links]: crate::manual::pools#links
/// [recipes#a-crafting-queue]: crate::manual::recipes#a-crafting-queue
/// [rules]: crate::manual::rules
/// [rules#actions]: crate::manual::rules#actions
/// [rules#chance]: crate::manual::rules#chance
/// [rules#hits]: crate::manual::rules#hits
/// [rules#modifiers-with-tags]: crate::manual::rules#modifiers-with-tags
/// [rules#the-other-entity]: crate::manual::rules#the-other-entity
/// [rules#the-way-of-a-hit]: crate::manual::rules#the-way-of-a-hit
/// [saving#patches]: crate::manual::saving#patches
/// [tools#the-sandbox]: crate::manual::tools#the-sandbox
///
#[doc = include_str!("../docs/ron-format.md")]
pub mod ron_format {}

/// [architecture#limits-on-runaway-games]: crate::manual::architecture#limits-on-runaway-games
/// [pools#levels]: crate::manual::pools#levels
/// [pools#links]: crate::manual::pools#links
/// [recipes#a-cast-and-a-channel]: crate::manual::recipes#a-cast-and-a-channel
/// [recipes#damage-with-armor]: crate::manual::recipes#damage-with-armor
/// [ron-format#formulas]: crate::manual::ron_format#formulas
/// [ron-format#names]: crate::manual::ron_format#names
/// [tools#widgets]: crate::manual::tools#widgets
/// [tutorial#cooldowns]: crate::manual::tutorial#cooldowns
///
#[doc = include_str!("../docs/rules.md")]
pub mod rules {}

/// [rules#modifiers-with-tags]: crate::manual::rules#modifiers-with-tags
/// [saving#patches]: crate::manual::saving#patches
/// [tests/fixtures]: crate::manual#files-in-the-repository
///
#[doc = include_str!("../docs/save-format.md")]
pub mod save_format {}

/// [ron-format#levels-and-mods]: crate::manual::ron_format#levels-and-mods
/// [save-format]: crate::manual::save_format
///
#[doc = include_str!("../docs/saving.md")]
pub mod saving {}

/// [examples/arena]: crate::manual#files-in-the-repository
/// [examples/bakery]: crate::manual#files-in-the-repository
/// [offline-time#a-long-absence]: crate::manual::offline_time#a-long-absence
/// [pools#prices-and-income]: crate::manual::pools#prices-and-income
/// [recipes#a-cast-and-a-channel]: crate::manual::recipes#a-cast-and-a-channel
/// [recipes#a-crafting-queue]: crate::manual::recipes#a-crafting-queue
/// [ron-format#mistakes]: crate::manual::ron_format#mistakes
///
#[doc = include_str!("../docs/tools.md")]
#[cfg(any(not(doctest), feature = "ui"))]
pub mod tools {}

/// [offline-time]: crate::manual::offline_time
/// [pools]: crate::manual::pools
/// [pools#limits]: crate::manual::pools#limits
/// [recipes]: crate::manual::recipes
/// [ron-format]: crate::manual::ron_format
/// [ron-format#suppression]: crate::manual::ron_format#suppression
/// [rules]: crate::manual::rules
/// [rules#hits]: crate::manual::rules#hits
/// [rules#loops]: crate::manual::rules#loops
/// [saving]: crate::manual::saving
///
#[doc = include_str!("../docs/tutorial.md")]
pub mod tutorial {}

/// The definition files of the examples, from `assets/`.
pub mod assets {
    /// The combat of a small action game.
    ///
    #[doc = concat!("```ron\n", include_str!("../assets/arena.buffs.ron"), "```")]
    pub mod arena {}

    /// A card game.
    ///
    #[doc = concat!("```ron\n", include_str!("../assets/cards.buffs.ron"), "```")]
    pub mod cards {}

    /// A complete character class.
    ///
    #[doc = concat!("```ron\n", include_str!("../assets/caster.buffs.ron"), "```")]
    pub mod caster {}

    /// A colony that feeds itself.
    ///
    #[doc = concat!("```ron\n", include_str!("../assets/colony.buffs.ron"), "```")]
    pub mod colony {}

    /// A mine that works while the player is away.
    ///
    #[doc = concat!("```ron\n", include_str!("../assets/idle.buffs.ron"), "```")]
    pub mod idle {}

    /// A pet that gets hungry.
    ///
    #[doc = concat!("```ron\n", include_str!("../assets/pet.buffs.ron"), "```")]
    pub mod pet {}

    /// A small RPG that shows the fields of the RON format.
    ///
    #[doc = concat!("```ron\n", include_str!("../assets/rpg.buffs.ron"), "```")]
    pub mod rpg {}
}
