//! Hits and casts, as a game sees them.

mod dealing;
mod mistakes;
mod saves;
mod words;

use crate::game::Game;

const FIGHT: &str = r#"(
    stats: {"power": (name: "Power", base: 1)},
    pools: {"health": (name: "Health", max: 100, levels: [(at_most: 0, effect: "dead")])},
    hits: {"damage": (name: "damage", drains: "health", amount: "hit.amount * other.power")},
    effects: {
        "dead": (duration: "permanent", tags: ["dead"]),
        "ward": (duration: 60, magnitude: 40, on: [(when: Taking("damage"), do: [Absorb])]),
        "thorns": (duration: 60, on: [(when: Took("melee"), do: [ToOther(Hit(kind: "damage", amount: 3))])]),
        "casting": (duration: 2, offline: Run, on: [(when: Expired, do: [ToOther(Hit(kind: "damage", amount: 30, tags: ["fire"]))])]),
        "sword": (duration: 10, stacking: Separate, exclusive: (group: "anvil", queue: true)),
    },
    kinds: {"golem": (pools: ["health"], bases: {"power": 2}, effects: ["ward"])},
    cooldowns: {"fireball": (do: [Apply("casting")]), "finish": (if: "other.pool.health <= 50")},
)"#;

fn game() -> Game {
    Game::new(FIGHT).with_all_pools()
}
