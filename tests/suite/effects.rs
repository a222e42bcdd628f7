//! Applying, stacking, ticking and ending.

use bevy::prelude::*;
use bevy_buffs::{definition::Lifetime, effect::EffectError, prelude::*};

use crate::game::{Game, at_any_rate, time};

const BASICS: &str = r#"(
    stats: {"power": (base: 1000)},
    effects: {
        "poison": (duration: 6, tick: (every: 1, amount: 4), max_stacks: 3),
        "embers": (duration: 2, tick: (every: 0.1)),
        "venom": (duration: 9, tick: (every: 3)),
        "blessing": (duration: "7d"),
        "ring": (duration: "permanent"),
        "fury": (duration: 10, modifiers: [(stat: "power", op: PercentAdd(0.18))], max_stacks: 2),
        "shield": (duration: 10, stacking: Ignore),
        "combo": (duration: 3, stacking: PerStack, max_stacks: 4),
        "charm": (duration: 10, stacking: Separate, max_stacks: 2),
    },
)"#;

#[test]
fn the_last_tick_lands_on_the_end_and_none_follows() {
    at_any_rate(BASICS, |game| {
        game.apply("hero", "poison");
        game.play("5.999");
        assert_eq!(game.ticks("hero", "poison"), (5, 20.0));
        game.play("1ms");
        assert_eq!(game.ticks("hero", "poison"), (6, 24.0));
        assert_eq!(game.ends(), [("poison", EndReason::Expired)]);
        game.play("2");
        assert_eq!(game.ticks("hero", "poison").0, 6);
    });
}

#[test]
fn time_is_exact_for_tenths_and_for_weeks() {
    at_any_rate(BASICS, |game| {
        game.apply("hero", "embers");
        game.apply("hero", "blessing");
        game.play("3");
        assert_eq!(game.ticks("hero", "embers").0, 20);
        assert_eq!(game.remaining("hero", "blessing"), time("7d") - time("3"));
    });
}

#[test]
fn refreshing_keeps_the_phase_of_the_ticks() {
    at_any_rate(BASICS, |game| {
        for _ in 0..3 {
            game.apply("hero", "venom");
            game.play("2");
        }
        assert_eq!(game.ticks("hero", "venom").0, 2);
        assert_eq!(game.remaining("hero", "venom"), time("7"));
    });
}

#[test]
fn an_instance_tells_its_time_stacks_and_source() {
    let mut game = Game::new(BASICS);
    let (hero, spider) = (game.id("hero"), game.id("spider"));
    let bite = Apply::new("poison").source(spider).magnitude(1.5).stacks(2);
    let instance = game.apply("hero", bite.duration(time("8")));
    game.play("2");

    let poison = game.effect("hero", "poison");
    assert_eq!(
        (poison.remaining(), poison.duration()),
        (Some(time("6")), Some(time("8")))
    );
    assert_eq!(poison.fraction_remaining(), 0.75);
    assert_eq!((poison.stacks(), poison.source()), (2, Some(spider)));
    assert_eq!(
        game.world().get::<EffectOf>(instance).unwrap().actor(),
        hero
    );
    let tick = game.take::<EffectTicked>().remove(0);
    assert_eq!(
        (tick.instance, tick.source, tick.stacks),
        (instance, Some(spider), 2)
    );
    assert_eq!((tick.count, tick.magnitude, tick.amount), (1, 1.5, 12.0));
}

#[test]
fn stacks_rise_to_the_cap_and_refresh_at_it() {
    let mut game = Game::new(BASICS);
    game.apply("hero", "fury");
    assert_eq!(game.stat("hero", "power"), 1180.0);
    game.apply("hero", "fury");
    game.play("4");
    game.apply("hero", "fury");
    assert_eq!(game.stat("hero", "power"), 1360.0);
    assert_eq!(game.remaining("hero", "fury"), time("10"));
    let applied = game.take::<EffectApplied>();
    let applied = Vec::from_iter(applied.iter().map(|event| (event.stacks, event.reapplied)));
    assert_eq!(applied, [(1, false), (2, true), (2, true)]);
}

#[test]
fn the_latest_application_sets_the_magnitude() {
    let mut game = Game::new(BASICS);
    game.apply("hero", Apply::new("fury").magnitude(2.0));
    game.apply("hero", Apply::new("fury").magnitude(0.5));
    assert_eq!(game.stat("hero", "power"), 1180.0);
}

#[test]
fn ignore_refuses_and_keeps_the_first() {
    let mut game = Game::new(BASICS);
    game.apply("hero", "shield");
    game.play("4");
    assert_eq!(
        game.actor("hero").apply_effect("shield"),
        Err(EffectError::AlreadyActive)
    );
    assert_eq!(
        game.take::<EffectRefused>()[0].error,
        EffectError::AlreadyActive
    );
    assert_eq!(game.remaining("hero", "shield"), time("6"));
}

#[test]
fn per_stack_gives_one_duration_for_each_stack() {
    let mut game = Game::new(BASICS);
    game.apply("hero", Apply::new("combo").stacks(2));
    assert_eq!(game.remaining("hero", "combo"), time("6"));
    game.play("1");
    game.apply("hero", Apply::new("combo").stacks(9));
    assert_eq!(game.remaining("hero", "combo"), time("12"));
}

#[test]
fn at_the_cap_the_separate_instance_with_least_time_gives_way() {
    let mut game = Game::new(BASICS);
    let long = game.apply("hero", Apply::new("charm").duration(Lifetime::Permanent));
    game.apply("hero", "charm");
    let newest = game.apply("hero", "charm");
    assert_eq!(*game.get::<Effects>("hero"), [long, newest]);
    assert_eq!(game.ends(), [("charm", EndReason::Displaced)]);
}

#[test]
fn removal_goes_by_id_or_by_instance() {
    let mut game = Game::new(BASICS);
    let first = game.apply("hero", "charm");
    let second = game.apply("hero", "charm");
    let others = game.apply("foe", "charm");
    assert_eq!(game.actor("hero").remove_effect(others), Ok(0));
    assert_eq!(game.actor("hero").remove_effect(first), Ok(1));
    assert_eq!(*game.get::<Effects>("hero"), [second]);
    game.apply("hero", "charm");
    game.command("hero", |hero| _ = hero.remove_effect("charm"));
    assert_eq!(game.ends(), [("charm", EndReason::Removed); 3]);
    assert_eq!(game.count::<Effect>(), 1);
}

#[test]
fn despawning_an_instance_ends_it_once_and_takes_its_bonus_off() {
    let mut game = Game::new(BASICS);
    let fury = game.apply("hero", "fury");
    game.world().despawn(fury);
    assert_eq!(game.stat("hero", "power"), 1000.0);
    game.play("11");
    assert_eq!(game.ends(), [("fury", EndReason::Removed)]);
}

#[test]
fn cutting_the_relationship_ends_the_instances() {
    let mut game = Game::new(BASICS);
    game.apply("hero", "fury");
    game.actor("hero").remove::<Effects>();
    assert_eq!(game.stat("hero", "power"), 1000.0);
    assert_eq!(game.ends(), [("fury", EndReason::Removed)]);
    assert_eq!(game.count::<Effect>(), 0);
}

#[test]
fn despawning_an_actor_ends_its_effects_and_leaves_nothing() {
    let mut game = Game::new(BASICS);
    game.apply("warm-up", "fury");
    game.despawn("warm-up");
    game.ends();
    let before = game.world().entities().count_spawned();
    game.apply("hero", "fury");
    game.apply("hero", "ring");
    game.delay("hero", "5", "hero", 1);
    game.despawn("hero");
    assert_eq!(game.world().entities().count_spawned(), before);
    game.play("11");
    let reason = EndReason::ActorDespawned;
    assert_eq!(game.ends(), [("fury", reason), ("ring", reason)]);
}

#[test]
fn bad_applications_are_typed_errors_that_change_nothing() {
    let mut game = Game::new(BASICS);
    for magnitude in [-1.0, f64::NAN, f64::INFINITY] {
        let refused = game
            .actor("hero")
            .apply_effect(Apply::new("fury").magnitude(magnitude));
        assert!(matches!(refused, Err(EffectError::InvalidMagnitude(_))));
    }
    let refused = game
        .actor("hero")
        .apply_effect(Apply::new("fury").stacks(0));
    assert_eq!(refused, Err(EffectError::ZeroStacks));
    let misspelt = game
        .actor("hero")
        .apply_effect("posion")
        .unwrap_err()
        .to_string();
    assert_eq!(
        misspelt,
        r#"no effect "posion" is defined; the nearest is "poison""#
    );
    assert!(game.actor("hero").remove_effect("posion").is_err());
    assert!(game.ids("hero").is_empty());
}

#[test]
fn time_and_stacks_can_be_adjusted() {
    let mut game = Game::new(BASICS);
    game.apply("hero", "fury");
    game.apply("hero", "ring");
    let mut adjust = |id, adjust| {
        game.actor("hero").adjust_effect(id, adjust).unwrap();
        let effect = game.effect("hero", id);
        (
            effect.remaining(),
            effect.stacks(),
            game.stat("hero", "power"),
        )
    };
    assert_eq!(
        adjust("fury", Adjust::Lengthen(time("5"))),
        (Some(time("15")), 1, 1180.0)
    );
    assert_eq!(
        adjust("fury", Adjust::Shorten(time("7"))),
        (Some(time("8")), 1, 1180.0)
    );
    assert_eq!(
        adjust("fury", Adjust::AddStacks(5)),
        (Some(time("8")), 2, 1360.0)
    );
    assert_eq!(
        adjust("fury", Adjust::RemoveStacks(1)),
        (Some(time("8")), 1, 1180.0)
    );
    assert_eq!(adjust("ring", Adjust::Shorten(time("7"))).0, None);
    assert_eq!(
        adjust("ring", Adjust::SetRemaining(time("2").into())).0,
        Some(time("2"))
    );

    game.command("hero", |hero| {
        hero.adjust_effect("fury", Adjust::SetStacks(0))
            .adjust_effect("ring", Adjust::Shorten(time("1h")));
    });
    assert_eq!(
        game.ends(),
        [("fury", EndReason::Removed), ("ring", EndReason::Expired)]
    );
}

#[test]
fn counting_down_and_ticking_trip_no_change_detection() {
    #[derive(Resource, Default)]
    struct Changes(usize);
    type Any = Or<(
        Changed<Effect>,
        Changed<Stats>,
        Changed<OfflineDecay>,
        Changed<TimeScale>,
    )>;

    let mut game = Game::new(BASICS);
    game.app.init_resource::<Changes>();
    game.app.add_systems(
        Last,
        |changed: Query<(), Any>, mut changes: ResMut<Changes>| {
            changes.0 += changed.count();
        },
    );
    let changes = |game: &mut Game| {
        game.update();
        std::mem::take(&mut game.world().resource_mut::<Changes>().0)
    };
    game.actor("hero").insert(TimeScale::new(0.7));
    game.apply("hero", "poison");
    changes(&mut game);
    game.play("3");
    assert_eq!(changes(&mut game), 0);
    game.apply("hero", "poison");
    assert_eq!(changes(&mut game), 1);
    game.actor("hero").age(time("1")).unwrap();
    assert_eq!(changes(&mut game), 1);
}
