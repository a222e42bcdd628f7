use std::time::Duration;

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_buffs::{cooldown::cooldown_ready, offline::Outcome, prelude::*};

use crate::game::{Game, at_any_rate, time};

const COOLDOWNS: &str = r#"(
    stats: {"scale": (base: 1), "rate": (base: 1)},
    cooldowns: {
        "global": (duration: 1),
        "jab": (shares: ["global"]),
        "slam": (duration: 10, charges: 2, shares: ["global"]),
        "fireball": (duration: 5, scale: "scale"),
        "dash": (duration: 4, charges: 3),
    },
)"#;

fn state(game: &mut Game, id: &str) -> (u32, Duration) {
    let status = game.status("hero", id);
    (status.charges(), status.remaining())
}

fn waits(refusal: Result<(), CooldownError>) -> (&'static str, Option<Duration>) {
    match refusal {
        Err(CooldownError::Cooling { id, wait, .. }) => (id.as_str(), wait),
        other => panic!("not cooling: {other:?}"),
    }
}

fn ready(game: &mut Game) -> Vec<(&'static str, u32, u32)> {
    let ready = game.take::<CooldownReady>();
    ready
        .iter()
        .map(|e| (e.id.as_str(), e.count, e.charges))
        .collect()
}

#[test]
fn a_use_while_cooling_says_how_long_to_wait_and_changes_nothing() {
    at_any_rate(COOLDOWNS, |game| {
        game.try_use("hero", "fireball").unwrap();
        game.play("2");
        assert_eq!(
            waits(game.try_use("hero", "fireball")),
            ("fireball", Some(time("3")))
        );
        assert_eq!(game.status("hero", "fireball").fraction_remaining(), 0.6);
        game.play("3");
        assert_eq!(
            (state(game, "fireball"), ready(game)),
            ((1, time("0")), vec![("fireball", 1, 1)])
        );
    });
}

#[test]
fn the_answer_holds_within_the_calling_system() {
    let mut game = Game::new(COOLDOWNS);
    let answers = game.cooldowns("hero", |cooldowns, hero| {
        let asked = cooldowns.check(hero, "fireball").is_ok();
        [
            asked,
            cooldowns.try_use(hero, "fireball").is_ok(),
            cooldowns.try_use(hero, "fireball").is_ok(),
        ]
    });
    assert_eq!(answers, [true, true, false]);
}

#[test]
fn it_can_be_started_shortened_and_reset() {
    let mut game = Game::new(COOLDOWNS);
    let start = |game: &mut Game, id| game.cooldowns("hero", move |all, hero| all.start(hero, id));
    start(&mut game, "slam").unwrap();
    assert_eq!(
        (state(&mut game, "slam").0, state(&mut game, "global").0),
        (1, 1)
    );
    start(&mut game, "slam").unwrap();
    game.play("3");
    start(&mut game, "slam").unwrap();
    assert_eq!(state(&mut game, "slam"), (0, time("10")));

    game.cooldowns("hero", |all, hero| all.shorten(hero, "slam", time("13")))
        .unwrap();
    assert_eq!(
        (state(&mut game, "slam"), ready(&mut game)),
        ((1, time("7")), vec![("slam", 1, 1)])
    );
    game.cooldowns("hero", |all, hero| all.reset(hero, "slam"))
        .unwrap();
    game.cooldowns("hero", |all, hero| all.reset(hero, "slam"))
        .unwrap();
    assert_eq!(
        (state(&mut game, "slam"), ready(&mut game)),
        ((2, time("0")), vec![("slam", 1, 2)])
    );
}

#[test]
fn mistakes_name_their_fix() {
    let mut game = Game::new(COOLDOWNS);
    assert!(
        game.try_use("hero", "firebal")
            .unwrap_err()
            .to_string()
            .contains(r#""fireball""#)
    );
    game.actor("hero").remove::<Cooldowns>();
    assert_eq!(
        game.try_use("hero", "fireball"),
        Err(CooldownError::NoCooldowns)
    );
}

#[test]
fn the_run_condition_follows_the_cooldown() {
    let mut game = Game::new(COOLDOWNS);
    let holds = |game: &mut Game| -> bool {
        game.world()
            .run_system_once(cooldown_ready::<SaveKey>("jab"))
            .unwrap()
    };
    game.try_use("hero", "slam").unwrap();
    assert!(!holds(&mut game));
    game.play("1");
    assert!(holds(&mut game));
}

#[test]
fn counting_down_and_refusals_trip_no_change_detection() {
    let mut game = Game::new(COOLDOWNS);
    let changed = |game: &mut Game| {
        game.actor("hero")
            .get_ref::<Cooldowns>()
            .unwrap()
            .last_changed()
    };
    game.try_use("hero", "fireball").unwrap();
    game.update();
    let used = changed(&mut game);
    game.play("4");
    game.try_use("hero", "fireball").unwrap_err();
    assert_eq!(changed(&mut game), used);
    game.play("1");
    assert_ne!(changed(&mut game), used);
}

#[test]
fn a_report_counts_down_to_full() {
    let mut game = Game::new(COOLDOWNS);
    (0..3).for_each(|_| game.try_use("hero", "dash").unwrap());
    game.play("3");
    game.away("2");
    let change = game.get::<AwayReport>("hero").changes[0];
    assert_eq!(
        (change.before, change.outcome),
        (Some(time("9")), Outcome::Shortened)
    );
    assert_eq!(change.to_string(), "dash cooldown: 7s left");
}
