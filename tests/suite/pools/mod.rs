//! Pools: their values, levels, costs, ticks and absences.

mod away;
mod costs;
mod definitions;
mod ecs;
mod late_gear;
mod levels;
mod patches;
mod values;

use crate::game::Game;

fn game(definitions: &str) -> Game {
    Game::new(definitions).with_all_pools()
}
