use bevy_buffs::prelude::*;
use bevy_window::AppLifecycle;

use super::{ENERGY, in_both_schedules, plain};
use crate::game::{Game, time};

/// As `bevy_winit` does it: one last frame, the gap, and a first frame.
fn switch_apps(game: &mut Game, gap: &str) {
    game.app.add_message::<AppLifecycle>();
    game.world().write_message(AppLifecycle::Suspended);
    game.step(time("100ms"));
    game.world()
        .resource_mut::<WallClock>()
        .advance(time(gap) - time("200ms"));
    game.world().write_message(AppLifecycle::Running);
    game.step(time("100ms"));
}

#[test]
fn an_announced_suspension_is_one_absence_however_short() {
    in_both_schedules(ENERGY, plain, |game| {
        game.apply("hero", "combo");
        game.actor("account").insert(OnWallClock);
        (0..20).for_each(|_| switch_apps(game, "90"));
        switch_apps(game, "1");
        assert_eq!(
            ["hero", "account"].map(|name| game.pool(name, "energy")),
            [180.1; 2]
        );
        assert_eq!(
            (game.take::<AwayReport>().len(), game.ids("hero")),
            (42, vec![])
        );
        game.suspend("90");
        assert_eq!(
            game.pool("hero", "energy"),
            180.1,
            "a gap that nobody announces is none"
        );
    });
}

#[test]
fn a_game_that_has_turned_absences_off_has_none() {
    in_both_schedules(
        ENERGY,
        |plugin| plugin.absence_threshold(None),
        |game| {
            game.id("hero");
            switch_apps(game, "90");
            assert_eq!(
                (game.pool("hero", "energy"), game.take::<AwayReport>()),
                (0.02, vec![])
            );
        },
    );
}
