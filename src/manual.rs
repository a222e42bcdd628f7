//! The manual: the README, the changelog, and the pages of `docs/`.
//!
//! Start with the [tutorial], and then read the [guide for your genre](genres). The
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
///
#[doc = include_str!("../docs/architecture.md")]
pub mod architecture {}

/// [architecture#limits-on-runaway-games]: crate::manual::architecture#limits-on-runaway-games
/// [architecture#through-the-engine]: crate::manual::architecture#through-the-engine
/// [checkpoints]: crate::manual::checkpoints
/// [economy]: crate::manual::economy
/// [formulas]: crate::manual::formulas
/// [hits]: crate::manual::hits
/// [links]: crate::manual::links
/// [multiplayer]: crate::manual::multiplayer
/// [multiplayer#prediction]: crate::manual::multiplayer#prediction
/// [multiplayer#who-sees-what]: crate::manual::multiplayer#who-sees-what
/// [offline-time#a-long-absence]: crate::manual::offline_time#a-long-absence
/// [offline-time#several-actors]: crate::manual::offline_time#several-actors
/// [patches]: crate::manual::patches
/// [performance]: crate::manual::performance
/// [pools]: crate::manual::pools
/// [pools#kinds]: crate::manual::pools#kinds
/// [pools#levels]: crate::manual::pools#levels
/// [real-time]: crate::manual::real_time
/// [ron-format#cooldowns]: crate::manual::ron_format#cooldowns
/// [ron-format#effects]: crate::manual::ron_format#effects
/// [ron-format#limits]: crate::manual::ron_format#limits
/// [ron-format#mistakes]: crate::manual::ron_format#mistakes
/// [ron-format#warnings]: crate::manual::ron_format#warnings
/// [rules]: crate::manual::rules
/// [rules#order-at-one-instant]: crate::manual::rules#order-at-one-instant
/// [rules#the-other-entity]: crate::manual::rules#the-other-entity
/// [rules#while-away]: crate::manual::rules#while-away
/// [sandbox]: crate::manual::sandbox
/// [save-format]: crate::manual::save_format
/// [saving]: crate::manual::saving
/// [saving#despawning]: crate::manual::saving#despawning
/// [saving#earlier-games]: crate::manual::saving#earlier-games
/// [saving#the-games-own-data]: crate::manual::saving#the-games-own-data
/// [structure]: crate::manual::structure
/// [web]: crate::manual::web
/// [widgets]: crate::manual::widgets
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

/// [hits#modifiers-with-tags]: crate::manual::hits#modifiers-with-tags
/// [links]: crate::manual::links
/// [performance]: crate::manual::performance
///
#[doc = include_str!("../docs/comparison.md")]
pub mod comparison {}

/// [examples/bakery]: crate::manual#files-in-the-repository
/// [links]: crate::manual::links
/// [widgets]: crate::manual::widgets
///
#[doc = include_str!("../docs/economy.md")]
pub mod economy {}

/// [hits#its-way]: crate::manual::hits#its-way
/// [links]: crate::manual::links
/// [pools#levels]: crate::manual::pools#levels
/// [rules]: crate::manual::rules
/// [rules#chance]: crate::manual::rules#chance
/// [rules#the-other-entity]: crate::manual::rules#the-other-entity
/// [structure#your-own-data]: crate::manual::structure#your-own-data
///
#[doc = include_str!("../docs/formulas.md")]
pub mod formulas {}

/// [assets/arena.buffs.ron]: crate::manual::assets::arena
/// [assets/cards.buffs.ron]: crate::manual::assets::cards
/// [assets/caster.buffs.ron]: crate::manual::assets::caster
/// [assets/idle.buffs.ron]: crate::manual::assets::idle
/// [assets/pet.buffs.ron]: crate::manual::assets::pet
/// [economy]: crate::manual::economy
/// [examples/bakery]: crate::manual#files-in-the-repository
/// [formulas]: crate::manual::formulas
/// [formulas#tooltips]: crate::manual::formulas#tooltips
/// [hits]: crate::manual::hits
/// [links]: crate::manual::links
/// [multiplayer]: crate::manual::multiplayer
/// [offline-time]: crate::manual::offline_time
/// [offline-time#a-servers-time]: crate::manual::offline_time#a-servers-time
/// [offline-time#in-game-skips]: crate::manual::offline_time#in-game-skips
/// [pools#kinds]: crate::manual::pools#kinds
/// [pools#levels]: crate::manual::pools#levels
/// [pools#while-away]: crate::manual::pools#while-away
/// [real-time#a-clock-that-is-turned-back]: crate::manual::real_time#a-clock-that-is-turned-back
/// [real-time#a-held-button]: crate::manual::real_time#a-held-button
/// [real-time#actors-on-the-wall-clock]: crate::manual::real_time#actors-on-the-wall-clock
/// [real-time#suspended-apps-and-slow-frames]: crate::manual::real_time#suspended-apps-and-slow-frames
/// [recipes#a-cast-and-a-channel]: crate::manual::recipes#a-cast-and-a-channel
/// [recipes#a-combo]: crate::manual::recipes#a-combo
/// [recipes#a-crafting-queue]: crate::manual::recipes#a-crafting-queue
/// [recipes#a-critical-hit]: crate::manual::recipes#a-critical-hit
/// [recipes#a-cursed-item]: crate::manual::recipes#a-cursed-item
/// [recipes#a-daily-reward]: crate::manual::recipes#a-daily-reward
/// [recipes#a-proc]: crate::manual::recipes#a-proc
/// [recipes#a-shield]: crate::manual::recipes#a-shield
/// [recipes#a-stun]: crate::manual::recipes#a-stun
/// [recipes#a-toggle]: crate::manual::recipes#a-toggle
/// [recipes#a-weeks-pass]: crate::manual::recipes#a-weeks-pass
/// [recipes#an-area-aura]: crate::manual::recipes#an-area-aura
/// [recipes#an-aura]: crate::manual::recipes#an-aura
/// [recipes#bad-luck-protection]: crate::manual::recipes#bad-luck-protection
/// [recipes#cheat-death]: crate::manual::recipes#cheat-death
/// [recipes#damage-with-armor]: crate::manual::recipes#damage-with-armor
/// [recipes#diminishing-returns]: crate::manual::recipes#diminishing-returns
/// [recipes#food]: crate::manual::recipes#food
/// [recipes#health-and-death]: crate::manual::recipes#health-and-death
/// [recipes#hunger]: crate::manual::recipes#hunger
/// [recipes#mana]: crate::manual::recipes#mana
/// [recipes#mobile-energy]: crate::manual::recipes#mobile-energy
/// [recipes#poison]: crate::manual::recipes#poison
/// [recipes#thorns-and-lifesteal]: crate::manual::recipes#thorns-and-lifesteal
/// [recipes#turn-phases]: crate::manual::recipes#turn-phases
/// [ron-format#cooldowns]: crate::manual::ron_format#cooldowns
/// [rules]: crate::manual::rules
/// [rules#chance]: crate::manual::rules#chance
/// [rules#order-at-one-instant]: crate::manual::rules#order-at-one-instant
/// [rules#seeing-what-rules-do]: crate::manual::rules#seeing-what-rules-do
/// [sandbox]: crate::manual::sandbox
/// [sandbox#reports]: crate::manual::sandbox#reports
/// [saving]: crate::manual::saving
/// [saving#continue]: crate::manual::saving#continue
/// [saving#despawning]: crate::manual::saving#despawning
/// [saving#the-games-own-data]: crate::manual::saving#the-games-own-data
/// [structure#visuals-that-follow-an-effect]: crate::manual::structure#visuals-that-follow-an-effect
/// [tutorial]: crate::manual::tutorial
/// [tutorial#stats]: crate::manual::tutorial#stats
/// [tutorial#timers]: crate::manual::tutorial#timers
/// [web]: crate::manual::web
/// [widgets]: crate::manual::widgets
///
#[doc = include_str!("../docs/genres.md")]
pub mod genres {}

/// [links]: crate::manual::links
/// [pools#levels]: crate::manual::pools#levels
/// [rules]: crate::manual::rules
/// [rules#the-source-of-an-action]: crate::manual::rules#the-source-of-an-action
///
#[doc = include_str!("../docs/hits.md")]
pub mod hits {}

/// [assets/colony.buffs.ron]: crate::manual::assets::colony
/// [formulas#when-a-formula-is-read]: crate::manual::formulas#when-a-formula-is-read
/// [multiplayer]: crate::manual::multiplayer
/// [offline-time#several-actors]: crate::manual::offline_time#several-actors
/// [saving#despawning]: crate::manual::saving#despawning
///
#[doc = include_str!("../docs/links.md")]
pub mod links {}

/// [structure]: crate::manual::structure
///
#[doc = include_str!("../docs/multiplayer.md")]
#[cfg(any(not(doctest), feature = "replicon"))]
pub mod multiplayer {}

/// [architecture#limits-on-runaway-games]: crate::manual::architecture#limits-on-runaway-games
/// [pools#limits]: crate::manual::pools#limits
/// [pools#while-away]: crate::manual::pools#while-away
/// [real-time#a-clock-that-is-turned-back]: crate::manual::real_time#a-clock-that-is-turned-back
/// [real-time#actors-on-the-wall-clock]: crate::manual::real_time#actors-on-the-wall-clock
/// [rules#loops]: crate::manual::rules#loops
///
#[doc = include_str!("../docs/offline-time.md")]
pub mod offline_time {}

/// [ron-format#hot-reload]: crate::manual::ron_format#hot-reload
///
#[doc = include_str!("../docs/patches.md")]
pub mod patches {}

/// [tests/suite/allocations.rs]: crate::manual#files-in-the-repository
/// [tests/suite/loading.rs]: crate::manual#files-in-the-repository
///
#[doc = include_str!("../docs/performance.md")]
pub mod performance {}

/// [hits#from-rust]: crate::manual::hits#from-rust
/// [links]: crate::manual::links
/// [offline-time#a-long-absence]: crate::manual::offline_time#a-long-absence
/// [patches]: crate::manual::patches
/// [recipes#health-and-death]: crate::manual::recipes#health-and-death
/// [ron-format#pools]: crate::manual::ron_format#pools
///
#[doc = include_str!("../docs/pools.md")]
pub mod pools {}

/// [LICENSE-APACHE]: crate::manual#files-in-the-repository
/// [LICENSE-MIT]: crate::manual#files-in-the-repository
/// [architecture]: crate::manual::architecture
/// [changelog]: crate::manual::changelog
/// [checkpoints]: crate::manual::checkpoints
/// [comparison]: crate::manual::comparison
/// [economy]: crate::manual::economy
/// [formulas]: crate::manual::formulas
/// [genres]: crate::manual::genres
/// [genres#action-rpg]: crate::manual::genres#action-rpg
/// [genres#idle-or-mobile]: crate::manual::genres#idle-or-mobile
/// [genres#survival]: crate::manual::genres#survival
/// [genres#turn-based]: crate::manual::genres#turn-based
/// [hits]: crate::manual::hits
/// [links]: crate::manual::links
/// [multiplayer]: crate::manual::multiplayer
/// [multiplayer#limits]: crate::manual::multiplayer#limits
/// [offline-time]: crate::manual::offline_time
/// [patches]: crate::manual::patches
/// [performance]: crate::manual::performance
/// [pools]: crate::manual::pools
/// [real-time]: crate::manual::real_time
/// [recipes]: crate::manual::recipes
/// [ron-format]: crate::manual::ron_format
/// [rules]: crate::manual::rules
/// [sandbox]: crate::manual::sandbox
/// [save-format]: crate::manual::save_format
/// [saving]: crate::manual::saving
/// [structure]: crate::manual::structure
/// [terms]: crate::manual::terms
/// [tutorial]: crate::manual::tutorial
/// [web]: crate::manual::web
/// [widgets]: crate::manual::widgets
/// [widgets#the-inspector]: crate::manual::widgets#the-inspector
///
#[doc = include_str!("../README.md")]
///
/// <style>.docblock img { display: none; }</style>
pub mod readme {}

/// [architecture#limits-on-runaway-games]: crate::manual::architecture#limits-on-runaway-games
/// [offline-time]: crate::manual::offline_time
/// [offline-time#a-servers-time]: crate::manual::offline_time#a-servers-time
/// [recipes#a-crafting-queue]: crate::manual::recipes#a-crafting-queue
/// [rules]: crate::manual::rules
///
#[doc = include_str!("../docs/real-time.md")]
pub mod real_time {}

/// [genres]: crate::manual::genres
/// [hits]: crate::manual::hits
/// [links]: crate::manual::links
///
#[doc = include_str!("../docs/recipes.md")]
pub mod recipes {}

/// [assets/rpg.buffs.ron]: crate::manual::assets::rpg
/// [formulas]: crate::manual::formulas
/// [formulas#the-source]: crate::manual::formulas#the-source
/// [hits]: crate::manual::hits
/// [hits#modifiers-with-tags]: crate::manual::hits#modifiers-with-tags
/// [links]: crate::manual::links
/// [offline-time]: crate::manual::offline_time
/// [patches]: crate::manual::patches
/// [pools]: crate::manual::pools
/// [pools#levels]: crate::manual::pools#levels
/// [real-time#resets]: crate::manual::real_time#resets
/// [recipes#a-crafting-queue]: crate::manual::recipes#a-crafting-queue
/// [rules]: crate::manual::rules
/// [rules#actions]: crate::manual::rules#actions
/// [sandbox]: crate::manual::sandbox
/// [structure#your-own-data]: crate::manual::structure#your-own-data
/// [terms]: crate::manual::terms
///
#[doc = include_str!("../docs/ron-format.md")]
pub mod ron_format {}

/// [architecture#limits-on-runaway-games]: crate::manual::architecture#limits-on-runaway-games
/// [assets/cards.buffs.ron]: crate::manual::assets::cards
/// [assets/caster.buffs.ron]: crate::manual::assets::caster
/// [formulas]: crate::manual::formulas
/// [formulas#names]: crate::manual::formulas#names
/// [hits]: crate::manual::hits
/// [hits#its-way]: crate::manual::hits#its-way
/// [links]: crate::manual::links
/// [offline-time#a-long-absence]: crate::manual::offline_time#a-long-absence
/// [pools#levels]: crate::manual::pools#levels
/// [pools#limits]: crate::manual::pools#limits
/// [real-time#a-held-button]: crate::manual::real_time#a-held-button
/// [recipes#a-cast-and-a-channel]: crate::manual::recipes#a-cast-and-a-channel
/// [recipes#a-proc]: crate::manual::recipes#a-proc
/// [widgets]: crate::manual::widgets
///
#[doc = include_str!("../docs/rules.md")]
pub mod rules {}

/// [ron-format#mistakes]: crate::manual::ron_format#mistakes
///
#[doc = include_str!("../docs/sandbox.md")]
pub mod sandbox {}

/// [hits#modifiers-with-tags]: crate::manual::hits#modifiers-with-tags
/// [patches]: crate::manual::patches
/// [tests/fixtures]: crate::manual#files-in-the-repository
///
#[doc = include_str!("../docs/save-format.md")]
pub mod save_format {}

/// [offline-time#several-actors]: crate::manual::offline_time#several-actors
/// [save-format]: crate::manual::save_format
///
#[doc = include_str!("../docs/saving.md")]
pub mod saving {}

/// [ron-format#hot-reload]: crate::manual::ron_format#hot-reload
///
#[doc = include_str!("../docs/structure.md")]
pub mod structure {}

/// [hits]: crate::manual::hits
/// [links]: crate::manual::links
/// [offline-time#policies]: crate::manual::offline_time#policies
/// [pools#levels]: crate::manual::pools#levels
/// [ron-format#suppression]: crate::manual::ron_format#suppression
/// [rules]: crate::manual::rules
///
#[doc = include_str!("../docs/terms.md")]
pub mod terms {}

/// [saving]: crate::manual::saving
///
#[doc = include_str!("../docs/web.md")]
pub mod web {}

/// [formulas]: crate::manual::formulas
/// [genres]: crate::manual::genres
/// [multiplayer]: crate::manual::multiplayer
/// [offline-time]: crate::manual::offline_time
/// [pools]: crate::manual::pools
/// [pools#limits]: crate::manual::pools#limits
/// [readme#docs]: crate::manual::readme#docs
/// [ron-format]: crate::manual::ron_format
/// [rules]: crate::manual::rules
/// [rules#loops]: crate::manual::rules#loops
/// [saving]: crate::manual::saving
/// [structure#from-any-plugin]: crate::manual::structure#from-any-plugin
/// [terms]: crate::manual::terms
/// [widgets]: crate::manual::widgets
///
#[doc = include_str!("../docs/tutorial.md")]
pub mod tutorial {}

/// [economy]: crate::manual::economy
/// [economy#income]: crate::manual::economy#income
/// [examples/arena]: crate::manual#files-in-the-repository
/// [examples/bakery]: crate::manual#files-in-the-repository
/// [offline-time#a-long-absence]: crate::manual::offline_time#a-long-absence
/// [recipes#a-crafting-queue]: crate::manual::recipes#a-crafting-queue
///
#[doc = include_str!("../docs/widgets.md")]
#[cfg(any(not(doctest), feature = "ui"))]
pub mod widgets {}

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
