//! `TimeScale`, `Disabled`, `age` and `advance`.

use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy_buffs::{offline::Outcome, prelude::*, time::SkipError, timer::DelayedActions};

use crate::game::{Game, at_any_rate, time};

const TIMED: &str = r#"(
    effects: {
        "poison": (duration: 8, tick: (every: 1, amount: 5)),
        "frozen": (duration: 100, offline: Freeze),
        "fragile": (duration: 100, offline: Drop),
    },
    cooldowns: {"dash": (duration: 8)},
)"#;

/// One of each kind, all with eight seconds to go.
fn equip(game: &mut Game, name: &str) {
    game.apply(name, "poison");
    game.try_use(name, "dash").unwrap();
    let spawner = PeriodicSpawner::every(time("8")).unwrap();
    game.actor(name)
        .insert((Countdown::once(time("8")), spawner));
    game.delay(name, "8", name, 1);
}

fn left(game: &mut Game, name: &str) -> [Duration; 5] {
    let action = game.get::<DelayedActions>(name)[0];
    [
        game.remaining(name, "poison"),
        game.status(name, "dash").remaining(),
        game.get::<Countdown>(name).remaining(),
        game.get::<PeriodicSpawner>(name).remaining(),
        game.world().get::<Countdown>(action).unwrap().remaining(),
    ]
}

#[test]
fn one_actor_in_slow_motion() {
    at_any_rate(TIMED, |game| {
        equip(game, "hero");
        equip(game, "foe");
        game.actor("foe").insert(TimeScale::new(0.3));
        game.play("5");
        assert_eq!(
            (left(game, "hero"), left(game, "foe")),
            ([time("3"); 5], [time("6.5"); 5])
        );
        assert_eq!(
            (
                game.ticks("hero", "poison").0,
                game.ticks("foe", "poison").0
            ),
            (5, 1)
        );
        game.actor("foe").insert(TimeScale::new(4.0));
        game.play("2");
        assert_eq!(
            (game.ids("foe"), game.ticks("foe", "poison").0),
            (vec![], 8)
        );
    });
}

#[test]
fn a_bad_factor_is_clamped() {
    assert_eq!(TimeScale::new(-1.0).factor(), 0.0);
    assert_eq!(TimeScale::new(f64::NAN).factor(), 0.0);
    let mut game = Game::new(TIMED);
    equip(&mut game, "hero");
    game.actor("hero").insert(TimeScale::new(f64::INFINITY));
    game.step(time("60"));
    assert_eq!(game.ticks("hero", "poison"), (8, 40.0));
}

#[test]
fn a_time_scale_does_not_scale_time_away() {
    let mut game = Game::with(TIMED, |plugin| plugin.absence_threshold(time("1")));
    equip(&mut game, "hero");
    game.actor("hero").insert(TimeScale::new(0.5));
    game.suspend("3");
    assert_eq!(left(&mut game, "hero"), [time("5"); 5]);
}

#[test]
fn an_actor_in_stasis_is_not_aged_by_a_suspension_or_a_night() {
    let mut game = Game::with(TIMED, |plugin| plugin.absence_threshold(time("1")))
        .outfitted(TimeScale::new(0.0));
    equip(&mut game, "hero");
    game.suspend("3");
    assert_eq!(left(&mut game, "hero"), [time("8"); 5]);
    game.away("8h");
    assert_eq!(left(&mut game, "hero"), [time("8"); 5]);
}

#[test]
fn turns_tick_and_a_rest_does_not() {
    let mut game = Game::new(TIMED);
    equip(&mut game, "hero");
    game.actor("hero").insert(TimeScale::new(0.0));
    game.play("5");
    game.command("hero", |hero| _ = hero.advance(time("2")));
    assert_eq!(
        (left(&mut game, "hero"), game.ticks("hero", "poison").0),
        ([time("6"); 5], 2)
    );
    game.command("hero", |hero| _ = hero.age(time("3")));
    assert_eq!(
        (left(&mut game, "hero"), game.ticks("hero", "poison").0),
        ([time("3"); 5], 2)
    );
    assert_eq!(game.take::<TimeSkipped>().len(), 2);
}

#[test]
fn a_rest_ignores_the_policies_and_reports_what_it_did() {
    let mut game = Game::new(TIMED);
    for id in ["poison", "frozen", "fragile"] {
        game.apply("hero", id);
    }
    let rest = game.actor("hero").age(time("40")).unwrap();
    let outcomes = Vec::from_iter(
        rest.changes
            .iter()
            .map(|change| (change.outcome, change.after)),
    );
    let shortened = (Outcome::Shortened, Some(time("60")));
    assert_eq!(outcomes, [(Outcome::Expired, None), shortened, shortened]);
    assert_eq!(game.ends(), [("poison", EndReason::AgedOut)]);
}

#[test]
fn what_belongs_to_a_disabled_actor_stands_still() {
    let mut game = Game::new(TIMED);
    equip(&mut game, "hero");
    game.play("1");
    game.actor("hero").insert(Disabled);
    game.play("10");
    game.suspend("1h");
    assert_eq!(
        game.actor("hero").advance(time("1")),
        Err(SkipError::Disabled)
    );

    let saved = game.save();
    game.relaunch(game.now() + time("1h"));
    game.load(&saved);
    game.spawn("hero", Disabled);
    game.play("1");
    game.actor("hero").remove::<Disabled>();
    game.play("1");
    assert_eq!(
        (left(&mut game, "hero"), game.ticks("hero", "poison").0),
        ([time("6"); 5], 2)
    );
}
