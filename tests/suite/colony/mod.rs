//! Several actors that act on each other, as a game sees them.

mod budget;
mod links;
mod returns;

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::game::{Game, time};

const COLONY: &str = r#"(
    links: ["owner"],
    stats: {"boost": (base: 1), "power": (base: 10, formula: "0.5 * owner.power"), "top": (base: 100)},
    pools: {"gold": (), "ore": (start: 1e6), "bars": (), "health": (max: "top", levels: [(at_most: 0.5, effect: "hurt")])},
    effects: {
        "mint": (duration: "permanent", offline: Run, tick: (every: "1m", amount: "5 * owner.boost", fills: "owner.gold")),
        "smelt": (duration: "permanent", offline: Run, tick: (every: 1), on: [
            (when: Ticked, cost: {"owner.ore": 3}, do: [Gain("owner.bars", 1), Gain("owner.ore", 1)]),
        ]),
        "rent": (duration: "permanent", offline: Run, tick: (every: "1m"), on: [(when: Ticked, do: [ToSource(Gain("gold", 5))])]),
        "lease": (duration: "1d", ends_with_source: true),
        "aura": (duration: "1d", ends_with_source: true, tick: (every: 0.1)),
        "double": (duration: "2h", modifiers: [(stat: "boost", op: PercentMult(1))]),
        "hurt": (duration: "permanent"),
        "loyal": (duration: "permanent", on: [(when: Linked("owner"), do: [Emit("joined")]), (when: Unlinked("owner"), do: [Emit("left")])]),
        "loop": (duration: 10, on: [(when: Expired, do: [Apply("loop")])]),
        "sand": (duration: "1ns", max_stacks: 4000000000, expiry: OneStack, on: [(when: Signal("x"))]),
    },
    kinds: {"pet": (effects: ["loyal"])},
    cooldowns: {"upgrade": (cost: {"owner.gold": 10})},
)"#;

fn game() -> Game {
    Game::new(COLONY).with_all_pools()
}

/// A building of the lord's.
fn build(game: &mut Game, name: &str, effect: &str) {
    game.link(name, "owner", "lord");
    game.apply(name, effect);
}

/// Saves, and starts again later with the save loaded and nobody spawned.
fn come_back(game: &mut Game, away: &str) {
    let saved = game.save();
    game.relaunch(game.now() + time(away));
    game.load(&saved);
}

fn owner(game: &mut Game, name: &str) -> Option<Entity> {
    game.actor(name).get::<Links>()?.get("owner")
}
