use bevy_buffs::{
    prelude::*,
    rule::{WorkCause, WorkLimitReached},
};

use super::{in_both_schedules, plain};
use crate::game::{Game, time};

const GUNS: &str = r#"(
    pools: {"heat": (), "ammo": (max: 1000, start: 0, regen: 1), "health": (max: 1000)},
    effects: {
        "hot": (duration: "permanent", on: [(when: Used("shot"), do: [Gain("heat", 1)])]),
        "jam": (duration: 1.01, tags: ["jam"]),
        "belt": (duration: "permanent", tick: (every: 0.13, amount: 2, fills: "ammo")),
    },
    cooldowns: {
        "shot": (duration: 0.21, blocked_by: ["jam"], do: [ToOther(Drain("health", 1))]),
        "burst": (duration: 0.01, cost: {"ammo": 3}),
        "free": (),
        "gift": (resets: Daily("12:00")),
    },
)"#;

fn at_each_rate(test: impl Fn(&mut Game)) {
    for fps in [1, 20, 144] {
        in_both_schedules(GUNS, plain, |game| {
            game.frame = time("1") / fps;
            test(game);
        });
    }
}

#[test]
fn a_held_cooldown_is_used_as_often_at_any_frame_rate_and_fires_its_rules() {
    at_each_rate(|game| {
        let foe = game.id("foe");
        game.apply("hero", "hot");
        game.command("hero", |it| {
            _ = it.hold_cooldown("shot", foe).hold_cooldown("shot", foe)
        });
        assert_eq!(game.pool("hero", "heat"), 1.0);
        game.play("21");
        game.command("hero", |it| _ = it.release_cooldown("shot"));
        game.play("1");
        assert_eq!(
            (
                game.take::<HeldCooldownUsed>().len(),
                game.pool("hero", "heat"),
                game.pool("foe", "health")
            ),
            (101, 101.0, 899.0)
        );
    });
}

#[test]
fn it_waits_for_its_cost_and_for_what_blocks_it() {
    at_each_rate(|game| {
        game.apply_all("hero", &["belt", "jam"]);
        ["burst", "shot", "gift"]
            .iter()
            .for_each(|&id| game.actor("hero").hold_cooldown(id, None).unwrap());
        game.play("2");
        let used = game.take::<HeldCooldownUsed>();
        assert_eq!(
            ["burst", "shot", "gift"].map(|id| used.iter().filter(|it| it.id == id).count()),
            [10, 5, 1]
        );
        assert_eq!(
            (
                game.pool("hero", "ammo"),
                game.status("hero", "shot").remaining()
            ),
            (2.0, time("0.06"))
        );
    });
}

#[test]
fn each_use_says_how_late_it_is_and_an_absence_has_none() {
    let mut game = Game::new(GUNS);
    game.actor("hero").hold_cooldown("shot", None).unwrap();
    game.step(time("0.5"));
    assert_eq!(
        Vec::from_iter(game.take::<HeldCooldownUsed>().iter().map(|it| it.late)),
        ["0", "0.29", "0.08"].map(time)
    );
    game.actor("hero").age(time("1h")).unwrap();
    assert_eq!(game.take::<HeldCooldownUsed>(), []);
    game.suspend("1h");
    assert_eq!(
        game.take::<HeldCooldownUsed>().len(),
        1,
        "it goes on in the first frame back"
    );
}

#[test]
fn one_that_takes_no_time_is_released_and_a_misspelt_one_is_refused() {
    let mut game = Game::new(GUNS);
    assert!(matches!(
        game.actor("hero").hold_cooldown("shoot", None),
        Err(CooldownError::Unknown(_))
    ));
    game.actor("hero").hold_cooldown("free", None).unwrap();
    game.play("1");
    assert_eq!(
        Vec::from_iter(game.take::<WorkLimitReached>().iter().map(|it| it.cause)),
        [WorkCause::Hold("free".into())]
    );
}
