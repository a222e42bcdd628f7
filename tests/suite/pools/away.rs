use bevy_buffs::{actor::MissingDefinition, prelude::*};

use super::game;
use crate::game::{Game, time};

const PET: &str = r#"(
    stats: {"healing": (base: 0)},
    pools: {
        "hunger": (max: 100, regen: -20, per: "1h", offline: Run, levels: [(at_most: 0, effect: "starving")]),
        "health": (max: 100, regen: "healing", per: "1h", offline: Run),
    },
    effects: {"starving": (duration: "permanent", modifiers: [(stat: "healing", op: Flat(-20))])},
)"#;

#[test]
fn the_pet_starves_while_away_and_the_report_says_so() {
    let mut game = game(PET);
    assert_eq!(game.pool("pet", "hunger"), 100.0);
    game.away("8h");
    assert_eq!(
        (game.pool("pet", "health"), game.ids("pet")),
        (40.0, vec!["starving"])
    );
    let report = game.get::<AwayReport>("pet");
    let pools = Vec::from_iter(
        report
            .pools
            .iter()
            .map(|it| (it.id.as_str(), it.before, it.after)),
    );
    assert_eq!(pools, [("health", 100.0, 40.0), ("hunger", 100.0, 0.0)]);
    game.gain("pet", "hunger", 0.5);
    assert!(game.ids("pet").is_empty());
}

#[test]
fn it_starves_likewise_in_a_turn_or_a_suspension_but_not_in_a_rest() {
    let mut game = game(PET);
    game.actor("pet").advance(time("8h")).unwrap();
    game.actor("cat").age(time("8h")).unwrap();
    assert_eq!(
        [game.pool("pet", "health"), game.pool("cat", "hunger")],
        [40.0, 100.0]
    );
    game.suspend("8h");
    assert_eq!(game.pool("cat", "health"), 40.0);
}

#[test]
fn by_default_an_absence_refills_and_never_drains() {
    let mut game = game(
        r#"(
            pools: {
                "mana": (max: 100, start: 0, regen: 1),
                "water": (max: 100, regen: -1),
                "rage": (max: 100, start: 10, regen: 1, offline: Freeze, spill: "health"),
                "health": (max: 100),
            },
            effects: {
                "poison": (duration: 60, tick: (every: 1, amount: 5, drains: "health")),
                "calm": (duration: 60, tick: (every: 10, amount: 50, drains: "rage"), offline: Run),
            },
        )"#,
    );
    game.apply_all("hero", &["poison", "calm"]);
    game.play("2");
    game.away("30");
    let values =
        |game: &mut Game| ["mana", "water", "rage", "health"].map(|id| game.pool("hero", id));
    assert_eq!(values(&mut game), [32.0, 98.0, 12.0, 90.0]);
    game.actor("hero").age(time("5")).unwrap();
    assert_eq!(values(&mut game), [37.0, 98.0, 17.0, 90.0]);
}

#[test]
fn earnings_stop_after_eight_hours_and_the_report_totals_what_ran() {
    let mut game = game(
        r#"(
            stats: {"income": (base: 1)},
            pools: {"gold": (regen: "income", runs_for: "8h")},
            effects: {
                "boost": (duration: "1h", modifiers: [(stat: "income", op: PercentMult(1))]),
                "pass": (duration: "20h", tick: (every: "1h")),
                "hen": (duration: "2h", stacking: Separate, tick: (every: "1h", amount: 0.1), offline: Run, then: "soup"),
                "soup": (duration: 0, tick: (amount: 9), offline: Run),
            },
        )"#,
    );
    game.apply_all("hero", &["boost", "pass", "hen", "hen", "hen"]);
    game.away("12h");
    assert_eq!(
        (game.pool("hero", "gold"), game.remaining("hero", "pass")),
        (32_400.0, time("8h"))
    );
    let report = game.get::<AwayReport>("hero");
    let payouts = Vec::from_iter(
        report
            .payouts
            .iter()
            .map(|it| (it.id.as_str(), it.count, it.amount)),
    );
    assert_eq!(payouts, [("hen", 6, 0.6), ("soup", 3, 27.0)]);
    game.play("1");
    assert_eq!(game.pool("hero", "gold"), 32_401.0);
}

#[test]
fn a_max_that_a_frozen_effect_changes_is_held_for_the_absence() {
    let mut game = game(
        r#"(
            stats: {"top": (base: 100)},
            pools: {"health": (max: "top", regen: 1)},
            effects: {
                "curse": (duration: "1d", modifiers: [(stat: "top", op: PercentMult(-0.5))], offline: Freeze),
                "might": (duration: 60, modifiers: [(stat: "top", op: Flat(100))]),
            },
        )"#,
    );
    game.apply_all("hero", &["curse", "might"]);
    game.play("1");
    game.away("2m");
    assert_eq!(game.get::<AwayReport>("hero").pools[0].after, 50.0);
    game.actor("hero").remove_effect("curse").unwrap();
    assert_eq!(game.pool("hero", "health"), 100.0);
}

#[test]
fn a_saved_pool_is_carried_while_the_actor_lacks_it_or_it_is_not_defined() {
    let mut first = game(PET);
    first.drain("pet", "health", 30.0);
    let without = [
        Game::new(PET),
        Game::new(PET).outfitted(Pools::new(["hunger"])),
        game("()"),
    ];
    for mut between in without {
        between.load(&first.save());
        between.id("pet");
        between.away("1h");
        let mut last = game(PET);
        last.load(&between.save());
        assert_eq!(last.pool("pet", "health"), 70.0);
    }
}

#[test]
fn a_pool_that_comes_later_or_under_a_new_id_has_its_saved_value() {
    let mut first = game(PET);
    first.drain("pet", "health", 30.0);
    let mut later = Game::new(r#"(pools: {"life": (max: 100, formerly: ["health"])})"#);
    later.load(&first.save());
    later.command("pet", |pet| _ = pet.add_pool("life").add_pool("lifee"));
    assert_eq!(later.pool("pet", "life"), 70.0);
    assert!(
        later
            .take::<MissingDefinition>()
            .contains(&MissingDefinition::Pool("lifee".into()))
    );
}

#[test]
fn a_save_with_an_impossible_pool_is_refused() {
    let mut game = game(PET);
    game.drain("pet", "health", 30.0);
    game.drain("pet", "hunger", 1.0);
    let saved = game.save();
    for bad in ["-1", "1e3", "0.0000000001", "", &"9".repeat(309)] {
        let error = Snapshot::from_ron(&saved.replace(r#""70""#, &format!("{bad:?}"))).unwrap_err();
        assert!(error.to_string().contains("not an amount"), "{error}");
    }
    let error = Snapshot::from_ron(&saved.replace("hunger", "health")).unwrap_err();
    assert!(error.to_string().contains("twice"), "{error}");
}

#[test]
fn the_report_says_that_a_level_removed_its_effect() {
    let mut game = Game::new(
        r#"(
            pools: {"water": (max: 100, start: 0, regen: 30, per: "1h", offline: Run, levels: [(at_most: 0.1, effect: "fainted")])},
            effects: {"fainted": (duration: "permanent")},
        )"#).with_all_pools();
    game.id("pet");
    game.play("1");
    game.away("1h");
    let report = game.get::<AwayReport>("pet");
    assert_eq!(report.changes[0].to_string(), "fainted: removed");
}

#[test]
fn the_report_tells_what_was_removed_from_what_ran_out() {
    let mut game = Game::new(
        r#"(effects: {
            "curse": (duration: "20h", tags: ["evil"]),
            "mark": (duration: "permanent", offline: Run, on: [(when: Lost("holy"), do: [Adjust("mark", SetRemaining(15))])]),
            "prayer": (duration: "1h", offline: Run, tags: ["holy"], then: "blessing"),
            "blessing": (duration: 1, removes: ["evil"]),
        })"#,
    );
    game.apply_all("hero", &["curse", "mark", "prayer"]);
    game.away("3h");
    let report = game.get::<AwayReport>("hero");
    let lines = Vec::from_iter(report.changes.iter().map(ToString::to_string));
    assert_eq!(
        lines,
        ["curse: removed", "mark: ran out", "prayer: ran out"]
    );
}

#[test]
fn a_level_that_a_dropped_effect_brings_counts_as_ageing() {
    let mut game = Game::new(
        r#"(
            stats: {"top": (base: 100)},
            pools: {"gold": (max: 100), "health": (max: "top", start: 40, levels: [(at_most: 0.5, effect: "hurt")])},
            effects: {
                "tiny": (duration: "permanent", offline: Drop, modifiers: [(stat: "top", op: Flat(-50))]),
                "hurt": (duration: "permanent", offline: Run, on: [(when: Applied, do: [Drain("gold", 5)])]),
            },
        )"#,
    )
    .with_all_pools();
    game.apply("hero", "tiny");
    game.play("1");
    let gold = game.pool("hero", "gold");
    game.away("10");
    assert_eq!(
        (game.ids("hero"), game.pool("hero", "gold")),
        (vec!["hurt"], gold)
    );
}

#[test]
fn a_frozen_pool_keeps_the_value_that_it_showed() {
    let mut game = Game::new(
        r#"(
            stats: {"top": (base: 100)},
            pools: {"health": (max: "top", offline: Freeze)},
            effects: {"curse": (duration: 5, modifiers: [(stat: "top", op: Flat(-20))])},
        )"#,
    )
    .with_all_pools();
    game.apply("hero", "curse");
    game.away("1h");
    assert_eq!(game.pool("hero", "health"), 80.0);
}
