//! The rules between effects.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_buffs::{
    effect::{EffectError, any_with_effect, any_with_tag},
    prelude::*,
};

use crate::game::{Game, at_any_rate, time};

const RULES: &str = r#"(
    stats: {"speed": (base: 100), "haste": (base: 1), "tenacity": (base: 1)},
    effects: {
        "rot": (duration: 10, stacking: Pandemic(0.3)),
        "drunk": (duration: 60, stacking: Extend("150s")),
        "mark": (duration: 10, stacking: Keep, max_stacks: 3),
        "heat": (duration: 2, scale: "tenacity", max_stacks: 5, expiry: OneStack, tick: (every: 1), then: "tired"),
        "bleed": (duration: 10, max_stacks: 3, per_source: true, tick: (every: 1, amount: 2)),
        "burn": (duration: 5, tick: (every: 1)),
        "beam": (duration: 5, tick: (every: 1), ends_with_source: true, then: "tired"),
        "mend": (duration: 6, tick: (every: 2, amount: 10, rate: "haste", partial: true)),
        "even": (duration: 10, tick: (every: 3, rate: "haste")),
        "quick": (duration: 20, modifiers: [(stat: "haste", op: PercentAdd(0.2))]),
        "rush": (duration: 1.5, modifiers: [(stat: "haste", op: PercentAdd(1))]),
        "zap": (duration: 12, tick: (every: 3, on_apply: true, restart: true)),
        "heal": (duration: 0, tick: (amount: 50), then: "tired"),
        "bomb": (duration: 1, stacking: Separate, then: "heal"),
        "root": (duration: 4, scale: "tenacity", modifiers: [(stat: "speed", op: Override(0))], tick: (every: 1), tags: ["stun", "bad"]),
        "boots": (duration: "permanent", modifiers: [(stat: "tenacity", op: PercentMult(-0.25))]),
        "poison": (duration: 8, tags: ["toxin", "bad"], stacking: Separate),
        "antidote": (duration: 5, removes: ["toxin"], blocks: ["toxin"]),
        "pie": (duration: 9, tags: ["food"], removes: ["food"], max_stacks: 2),
        "soup": (duration: 9, tags: ["food"], removes: ["food"]),
        "sprint": (duration: 2.5, modifiers: [(stat: "speed", op: PercentAdd(0.4))], exclusive: (group: "pace", rank: 2)),
        "jog": (duration: 60, modifiers: [(stat: "speed", op: PercentAdd(0.2))], tick: (every: 1), blocks: ["stun"], tags: ["moving"], exclusive: (group: "pace", rank: 1)),
        "trot": (duration: 1, modifiers: [(stat: "speed", op: PercentAdd(0.1))], exclusive: (group: "pace", rank: 1)),
        "frenzy": (duration: 1.3, then: "tired"),
        "tired": (duration: 60),
        "ward": (duration: 1, blocks: ["toxin"]),
        "spores": (duration: 1, then: "poison"),
    },
)"#;

#[test]
fn pandemic_carries_a_share_over() {
    let mut game = Game::new(RULES);
    game.apply("hero", "rot");
    game.apply("hero", "rot");
    assert_eq!(game.remaining("hero", "rot"), time("13"));
    game.play("12");
    game.apply("hero", "rot");
    assert_eq!(game.remaining("hero", "rot"), time("11"));
}

#[test]
fn extend_stops_at_its_cap_and_never_shortens() {
    let mut game = Game::new(RULES);
    for expected in ["60", "120", "150", "150"] {
        game.apply("hero", "drunk");
        assert_eq!(game.remaining("hero", "drunk"), time(expected));
    }
    game.apply("foe", Apply::new("drunk").duration(time("1h")));
    game.apply("foe", "drunk");
    assert_eq!(game.remaining("foe", "drunk"), time("1h"));
}

#[test]
fn keep_adds_a_stack_and_no_time() {
    let mut game = Game::new(RULES);
    game.apply("hero", "mark");
    game.play("4");
    game.apply("hero", "mark");
    let mark = game.effect("hero", "mark");
    assert_eq!((mark.stacks(), mark.remaining()), (2, Some(time("6"))));
}

#[test]
fn stacks_fall_off_one_at_a_time_and_only_the_last_has_a_follow_up() {
    at_any_rate(RULES, |game| {
        game.apply("hero", Apply::new("heat").stacks(3));
        game.play("3");
        assert_eq!(game.effect("hero", "heat").stacks(), 2);
        assert_eq!(game.ids("hero"), ["heat"]);
        game.play("4");
        assert_eq!(game.ticks("hero", "heat"), (6, 12.0));
        assert_eq!(game.remaining("hero", "tired"), time("59"));
    });
}

#[test]
fn each_source_stacks_on_its_own_or_takes_the_shared_one_over() {
    let mut game = Game::new(RULES);
    for source in ["wolf", "wolf", "bear"] {
        game.apply_from("hero", "bleed", source);
        game.apply_from("hero", "burn", source);
    }
    assert_eq!(game.ids("hero"), ["bleed", "burn", "bleed"]);
    assert_eq!(game.effect("hero", "burn").source(), Some(game.id("bear")));
    game.play("1");
    assert_eq!(game.ticks("hero", "bleed"), (2, 6.0));
}

#[test]
fn an_effect_outlives_its_source_unless_it_is_tied_to_it() {
    at_any_rate(RULES, |game| {
        let imp = game.id("imp");
        game.apply_from("hero", "burn", "imp");
        game.apply_from("hero", "beam", "imp");
        game.play("2.5");
        game.despawn("imp");
        assert_eq!(game.ends(), [("beam", EndReason::SourceGone)]);
        assert_eq!(game.effect("hero", "burn").source(), None);
        game.play("3");
        assert_eq!(
            (game.ticks("hero", "burn").0, game.ticks("hero", "beam").0),
            (5, 2)
        );
        let late = game
            .actor("hero")
            .apply_effect(Apply::new("beam").source(imp));
        assert_eq!(late, Err(EffectError::SourceGone));
        assert!(game.ids("hero").is_empty());
    });
}

#[test]
fn haste_adds_ticks_and_the_remainder_pays_in_part() {
    at_any_rate(RULES, |game| {
        game.apply("foe", "mend");
        for id in ["quick", "mend", "even"] {
            game.apply("hero", id);
        }
        game.play("11");
        assert_eq!(game.ticks("foe", "mend"), (3, 30.0));
        assert_eq!(game.ticks("hero", "mend"), (4, 36.0));
        assert_eq!(game.ticks("hero", "even").0, 4);
    });
}

#[test]
fn a_haste_buff_stops_speeding_ticks_at_the_instant_it_ends() {
    at_any_rate(RULES, |game| {
        game.apply("hero", "rush");
        game.apply("hero", "mend");
        game.play("7");
        assert_eq!(game.ticks("hero", "mend"), (4, 37.5));
    });
}

#[test]
fn on_apply_ticks_for_a_new_instance_and_restart_starts_the_period_over() {
    at_any_rate(RULES, |game| {
        game.apply("hero", "zap");
        assert_eq!(game.ticks("hero", "zap").0, 1);
        game.play("2");
        game.apply("hero", "zap");
        game.play("2.999");
        assert_eq!(game.ticks("hero", "zap").0, 1);
        game.play("1ms");
        assert_eq!(game.ticks("hero", "zap").0, 2);
    });
}

#[test]
fn an_instant_effect_pays_once_for_each_application() {
    at_any_rate(RULES, |game| {
        game.apply("hero", "heal");
        assert_eq!(
            (game.ticks("hero", "heal"), game.ids("hero")),
            ((1, 50.0), vec!["tired"])
        );
        game.apply("hero", "bomb");
        game.apply("hero", "bomb");
        game.play("2");
        assert_eq!(game.ticks("hero", "heal"), (3, 150.0));
    });
}

#[test]
fn a_scale_multiplies_the_duration_and_at_zero_gives_immunity() {
    let mut game = Game::new(RULES);
    game.apply("hero", "boots");
    game.apply("hero", "root");
    assert_eq!(
        (game.remaining("hero", "root"), game.stat("hero", "speed")),
        (time("3"), 0.0)
    );
    game.play("3");
    assert_eq!(game.stat("hero", "speed"), 100.0);

    game.command("titan", |titan| {
        _ = titan.set_base("tenacity", -2.0).apply_effect("root")
    });
    assert_eq!(
        (game.ids("titan"), game.ticks("titan", "root").0),
        (vec![], 0)
    );
}

#[test]
fn an_antidote_cures_and_protects_and_says_so() {
    let mut game = Game::new(RULES);
    game.apply("hero", "poison");
    game.apply("hero", "antidote");
    assert_eq!(game.ends(), [("poison", EndReason::Dispelled)]);
    game.command("hero", |hero| _ = hero.apply_effect("poison"));
    let refused = game.take::<EffectRefused>().remove(0).error;
    assert!(
        matches!(refused, EffectError::Blocked { by, tag, .. } if by == "antidote" && tag == "toxin")
    );
    game.play("5");
    game.apply("hero", "poison");
}

#[test]
fn an_effect_that_removes_its_own_tag_still_stacks() {
    let mut game = Game::new(RULES);
    for id in ["soup", "pie", "pie"] {
        game.apply("hero", id);
    }
    assert_eq!(
        (game.ids("hero"), game.effect("hero", "pie").stacks()),
        (vec!["pie"], 2)
    );
}

#[test]
fn a_dispel_takes_all_or_the_newest() {
    let mut game = Game::new(RULES);
    let oldest = game.apply("hero", "poison");
    game.apply("hero", "root");
    game.apply("hero", "poison");
    assert_eq!(game.actor("hero").dispel_newest("bad", 2), Ok(2));
    assert_eq!(*game.get::<Effects>("hero"), [oldest]);
    game.command("hero", |hero| _ = hero.dispel("toxin"));
    assert!(game.ids("hero").is_empty());
}

#[test]
fn a_suppressed_effect_counts_down_but_does_not_modify_tick_or_block() {
    at_any_rate(RULES, |game| {
        game.apply("hero", "sprint");
        game.apply("hero", "jog");
        assert!(game.effect("hero", "jog").is_suppressed());
        assert_eq!(game.stat("hero", "speed"), 140.0);
        game.apply("hero", "root");
        game.play("5");
        assert_eq!(
            (game.stat("hero", "speed"), game.remaining("hero", "jog")),
            (120.0, time("55"))
        );
        assert_eq!(game.ticks("hero", "jog").0, 3);
        assert!(game.actor("hero").apply_effect("root").is_err());
    });
}

#[test]
fn on_a_tie_the_newest_acts_and_reapplying_does_not_renew() {
    let mut game = Game::new(RULES);
    game.apply("hero", "jog");
    let trot = game.apply("hero", "trot");
    game.apply("hero", "jog");
    assert_eq!(game.stat("hero", "speed"), 110.0);
    game.world().despawn(trot);
    assert_eq!(game.stat("hero", "speed"), 120.0);
}

#[test]
fn a_follow_up_starts_at_the_instant_of_expiry_with_its_source_and_magnitude() {
    at_any_rate(RULES, |game| {
        let shaman = game.id("shaman");
        game.apply("hero", Apply::new("frenzy").source(shaman).magnitude(2.0));
        game.play("2");
        let tired = game.effect("hero", "tired");
        assert_eq!(tired.remaining(), Some(time("59.3")));
        assert_eq!((tired.source(), tired.magnitude()), (Some(shaman), 2.0));

        game.apply("imp", "frenzy");
        game.actor("imp").remove_effect("frenzy").unwrap();
        game.apply("foe", "frenzy");
        game.away("31.3");
        assert_eq!(
            (game.remaining("foe", "tired"), game.ids("imp")),
            (time("30"), vec![])
        );
    });
}

#[test]
fn at_one_instant_every_end_comes_before_any_follow_up() {
    at_any_rate(RULES, |game| {
        game.apply("hero", "spores");
        game.apply("hero", "ward");
        game.play("2");
        assert_eq!(game.remaining("hero", "poison"), time("7"));
    });
}

#[derive(Component, Default)]
struct Stunned;

#[derive(Component, Default)]
struct Busy;

#[test]
fn a_marker_is_there_exactly_while_an_acting_effect_has_its_tag() {
    let mut game = Game::with(RULES, |plugin| {
        (plugin.marker::<Stunned>("stun").marker::<Busy>("moving")).marker::<Busy>("food")
    });
    game.apply("hero", "root");
    assert!(game.actor("hero").contains::<Stunned>());
    game.away("1");
    assert!(game.actor("hero").contains::<Stunned>());
    game.play("3");
    assert!(!game.actor("hero").contains::<Stunned>());

    let pie = game.apply("hero", "pie");
    game.apply("hero", "jog");
    game.world().despawn(pie);
    assert!(game.actor("hero").contains::<Busy>());
    game.apply("hero", "sprint");
    assert!(!game.actor("hero").contains::<Busy>());
    game.play("2.5");
    assert!(game.actor("hero").contains::<Busy>());
}

#[test]
fn a_game_can_ask_for_an_effect_or_a_tag() {
    let mut game = Game::new(RULES);
    let hero = game.id("hero");
    game.apply("hero", "jog");
    let ask = |game: &mut Game| {
        let world = game.world();
        let direct = move |e: EffectsRef| (e.has_effect(hero, "jog"), e.has_tag(hero, "moving"));
        let direct: (bool, bool) = world.run_system_once(direct).unwrap();
        let effect = world
            .run_system_once(any_with_effect::<SaveKey>("jog"))
            .unwrap();
        let tag = world
            .run_system_once(any_with_tag::<SaveKey>("moving"))
            .unwrap();
        assert_eq!(direct, (effect, tag));
        direct
    };
    assert_eq!(ask(&mut game), (true, true));
    game.apply("hero", "sprint");
    assert_eq!(ask(&mut game), (true, false));
    game.actor("hero").remove_effect("jog").unwrap();
    assert_eq!(ask(&mut game), (false, false));
}

#[test]
fn a_new_champion_reads_its_scale_and_rate_without_the_one_it_suppresses() {
    let mut game = Game::new(
        r#"(
            stats: {"haste": (base: 1)},
            effects: {
                "quick": (duration: 100, modifiers: [(stat: "haste", op: Flat(1))], exclusive: (group: "g", rank: 1)),
                "mend": (duration: 10, scale: "haste", tick: (every: 1, rate: "haste"), exclusive: (group: "g", rank: 2)),
            },
        )"#,
    );
    game.apply("hero", "quick");
    game.apply("hero", "mend");
    game.play("5");
    assert_eq!(
        (game.ticks("hero", "mend").0, game.remaining("hero", "mend")),
        (5, time("5"))
    );

    game.command("titan", |titan| {
        _ = titan
            .set_base("haste", 0.0)
            .apply_effect("quick")
            .apply_effect("mend")
    });
    assert_eq!(
        (game.ids("titan"), game.stat("titan", "haste")),
        (vec!["quick"], 1.0)
    );
}

#[test]
fn a_tied_follow_up_does_not_start_once_its_source_is_gone() {
    let mut game = Game::new(
        r#"(effects: {"charge": (duration: 2, then: "beam"), "beam": (duration: 9, ends_with_source: true)})"#,
    );
    game.apply_from("hero", "charge", "imp");
    game.apply("foe", "charge");
    game.despawn("imp");
    game.away("1");
    game.play("1");
    assert_eq!((game.ids("hero"), game.ids("foe")), (vec![], vec!["beam"]));
}
