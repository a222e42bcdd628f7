//! Applying, stacking, ticking and ending.

use bevy::prelude::*;
use bevy_buffs::{effect::EffectError, prelude::*};

use crate::game::{Game, time};

const BASICS: &str = r#"(
    stats: {"power": (base: 1000)},
    effects: {
        "poison": (duration: 6, tick: (every: 1, amount: 4), max_stacks: 3),
        "ring": (duration: "permanent"),
        "fury": (duration: 10, modifiers: [(stat: "power", op: PercentAdd(0.18))], max_stacks: 2),
        "charm": (duration: 10, stacking: Separate, max_stacks: 2),
    },
)"#;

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
