use bevy_buffs::{offline::CountedUntil, prelude::*};

use super::{ENERGY, in_both_schedules, plain};
use crate::game::{Game, time};

fn cheat_five_times(game: &mut Game) -> f64 {
    game.id("hero");
    for _ in 0..5 {
        game.away("1d");
        game.away("-1d");
    }
    game.pool("hero", "energy") / 8640.0
}

#[test]
fn moving_the_clock_on_and_back_pays_each_time_unless_the_game_asks() {
    in_both_schedules(ENERGY, plain, |game| {
        assert_eq!(cheat_five_times(game), 5.0)
    });
    in_both_schedules(ENERGY, BuffsPlugin::count_time_once, |game| {
        assert_eq!(cheat_five_times(game), 1.0);
        game.away("25h");
        let report = game.get::<AwayReport>("hero");
        assert_eq!(
            (report.away, report.applied, report.capped),
            (time("25h"), time("1h"), false)
        );
        game.update();
        assert!(!game.actor("hero").contains::<CountedUntil>());
    });
}

#[test]
fn an_actor_on_the_wall_clock_counts_small_steps_once_too() {
    in_both_schedules(ENERGY, BuffsPlugin::count_time_once, |game| {
        game.actor("account").insert(OnWallClock);
        let start = game.now();
        for _ in 0..5 {
            game.suspend("90");
            game.world().insert_resource(WallClock::manual(start));
            game.update();
        }
        game.pause("100");
        assert_eq!(game.pool("account", "energy"), 10.0);
    });
}

#[test]
fn an_honest_player_gets_no_time_away_until_the_game_forgives() {
    in_both_schedules(ENERGY, BuffsPlugin::count_time_once, |game| {
        game.id("hero");
        game.away("1y");
        let wrong = game.now();
        game.away("-1y");
        game.away("1h");
        game.play("10");
        assert_eq!(
            (
                game.pool("hero", "energy"),
                game.get::<CountedUntil>("hero").get()
            ),
            (8641.0, wrong)
        );
        game.actor("hero").remove::<CountedUntil>();
        game.away("10");
        assert_eq!(game.pool("hero", "energy"), 8642.0);
    });
}
