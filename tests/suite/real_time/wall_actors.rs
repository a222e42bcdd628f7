use bevy::prelude::*;
use bevy_buffs::prelude::*;

use super::{ENERGY, in_both_schedules, plain};
use crate::game::{Game, Heal, time};

fn with_account(test: impl Fn(&mut Game)) {
    in_both_schedules(ENERGY, plain, |game| {
        game.id("hero");
        game.actor("account").insert(OnWallClock);
        test(game);
    });
}

fn energy(game: &mut Game) -> [f64; 2] {
    ["account", "hero"].map(|name| game.pool(name, "energy"))
}

#[test]
fn it_loses_no_pause_and_no_short_gap() {
    with_account(|game| {
        game.play("10");
        game.pause("20");
        (0..20).for_each(|_| game.suspend("90"));
        assert_eq!(
            (energy(game), game.take::<AwayReport>()),
            ([183.0, 1.0], vec![])
        );
        game.away("30");
        game.actor("account").insert(OnWallClock);
        game.suspend("10");
        assert_eq!(energy(game), [187.0, 4.0]);
    });
}

#[test]
fn it_ignores_the_games_speed_and_a_cut_frame_but_not_its_own_scale() {
    with_account(|game| {
        game.world()
            .resource_mut::<Time<Virtual>>()
            .set_relative_speed(3.0);
        game.play("10");
        assert_eq!(energy(game), [1.0, 3.0]);
        game.world().insert_resource(Time::<Virtual>::default());
        game.actor("account").insert(TimeScale::new(2.0));
        game.step(time("10"));
        assert_eq!(energy(game), [3.0, 3.025]);
    });
}

#[test]
fn a_long_gap_is_an_absence_and_counts_once() {
    with_account(|game| {
        game.apply("account", "crop");
        game.world()
            .resource_mut::<WallClock>()
            .advance(time("999"));
        game.step(time("1"));
        assert_eq!(
            (energy(game), game.ticks("account", "crop").0),
            ([100.0; 2], 0)
        );
        assert_eq!(game.get::<AwayReport>("account").applied, time("1000"));
    });
}

#[test]
fn all_that_it_owns_runs_in_a_pause_and_nothing_else_does() {
    with_account(|game| {
        for name in ["account", "hero"] {
            game.apply(name, "crop");
            game.try_use(name, "chest").unwrap();
            game.delay(name, "30", name, 1);
            game.actor(name).insert((
                Countdown::once(time("30")),
                PeriodicSpawner::every(time("30")).unwrap(),
            ));
        }
        game.pause("30");
        let account = game.id("account");
        assert_eq!(
            (
                game.ticks("account", "crop").0,
                game.remaining("hero", "crop")
            ),
            (3, time("30"))
        );
        let told = [
            Vec::from_iter(game.take::<EffectEnded>().iter().map(|it| it.entity)),
            Vec::from_iter(game.take::<CooldownReady>().iter().map(|it| it.entity)),
            Vec::from_iter(game.take::<Heal>().iter().map(|it| it.entity)),
            Vec::from_iter(game.take::<CountdownFinished>().iter().map(|it| it.entity)),
            Vec::from_iter(game.take::<SpawnDue>().iter().map(|it| it.entity)),
        ];
        assert_eq!(told, [[account]; 5]);
    });
}

#[test]
fn it_plays_on_while_the_game_turns_the_tick_off_or_the_clock_is_unknown() {
    with_account(|game| {
        let never = || BuffSystems::Tick.run_if(|| false);
        game.app
            .configure_sets(PreUpdate, never())
            .configure_sets(FixedUpdate, never());
        game.play("10");
        let later = game.now() + time("30");
        game.world().insert_resource(WallClock::unknown());
        game.pause("10");
        assert_eq!(energy(game), [2.0, 0.0]);
        game.world().insert_resource(WallClock::manual(later));
        game.update();
        assert_eq!(energy(game), [4.0, 0.0]);
    });
}

#[test]
fn one_without_a_key_is_aged_too_and_a_clock_that_goes_back_takes_nothing() {
    in_both_schedules(ENERGY, plain, |game| {
        let crop = game
            .world()
            .spawn((OnWallClock, Pools::new(["energy"])))
            .id();
        game.adopt("crop", crop);
        game.update();
        game.suspend("1000");
        let earlier = game.now() - time("50");
        game.world().insert_resource(WallClock::manual(earlier));
        game.update();
        assert_eq!(game.pool("crop", "energy"), 100.0);
    });
}
