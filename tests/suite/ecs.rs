//! Ordinary uses of Bevy's ECS on the plugin's components: assigning, cloning, clearing, disabling.

use std::mem;

use bevy::{ecs::entity::EntityHashMap, prelude::*, world_serialization::WorldAsset};
use bevy_buffs::{prelude::*, time::SkipError, timer::DelayedActions};

use crate::{
    game::{Game, Heal, plugin, time},
    log::complaints,
};

const ECS: &str = r#"(
    stats: {"str": (base: 20), "haste": (base: 1)},
    effects: {
        "potion": (duration: "10m", modifiers: [(stat: "str", op: Flat(10))], tags: ["strong"]),
        "rush": (duration: "10m", modifiers: [(stat: "haste", op: Flat(1))]),
        "flex": (duration: "10m", tags: ["strong"]),
        "beam": (duration: "10m", ends_with_source: true),
        "poison": (duration: "10m", tick: (every: 1)),
        "fragile": (duration: "10m", offline: Drop),
    },
    cooldowns: {"dash": (duration: "10m", rate: "haste")},
)"#;

#[derive(Component, Clone, Default)]
struct Strong;

fn game() -> Game {
    Game::with(ECS, |plugin| plugin.marker::<Strong>("strong"))
}

fn assign<C: Component<Mutability = bevy::ecs::component::Mutable>>(
    game: &mut Game,
    name: &str,
    value: C,
) -> C {
    let old = mem::replace(&mut *game.actor(name).get_mut::<C>().unwrap(), value);
    game.update();
    old
}

fn strength(game: &mut Game, name: &str) -> (f64, bool) {
    (
        game.stat(name, "str"),
        game.actor(name).contains::<Strong>(),
    )
}

#[test]
fn a_source_that_is_cleared_and_despawned_later_takes_its_gear_and_effects() {
    let strips: [fn(&mut EntityWorldMut); 2] = [|it| _ = it.clear(), |it| _ = it.retain::<Name>()];
    for strip in strips {
        let mut game = game();
        let source = game.world().spawn(Name::new("wand")).id();
        game.apply("hero", Apply::new("beam").source(source));
        let bonus = Modifier::new("str", Op::Flat(1.0));
        game.command("hero", |hero| _ = hero.add_modifier(source, bonus));
        strip(&mut game.world().entity_mut(source));
        game.update();
        assert_eq!(
            (game.stat("hero", "str"), game.ids("hero").len()),
            (21.0, 1)
        );
        game.world().despawn(source);
        assert_eq!(
            (game.stat("hero", "str"), game.ids("hero").len()),
            (20.0, 0)
        );
    }
}

#[test]
fn stats_that_are_assigned_follow_the_actors_own_effects() {
    let mut game = game();
    game.apply("hero", "potion");
    let [for_hero, for_pet] = [(); 2].map(|()| game.get::<Stats>("hero"));
    assign(&mut game, "pet", for_pet);
    let moved = assign(&mut game, "hero", Stats::default().with_base("str", 1.0));
    assert_eq!(
        (game.stat("pet", "str"), game.stat("hero", "str")),
        (20.0, 11.0)
    );
    game.actor("hero").remove_effect("potion").unwrap();
    for old in [for_hero, moved] {
        assign(&mut game, "hero", old);
        assert_eq!(game.stat("hero", "str"), 20.0);
    }
}

#[test]
fn cooldowns_that_are_assigned_run_at_the_actors_own_rate() {
    let mut game = game();
    game.apply("hero", "rush");
    game.try_use("hero", "dash").unwrap();
    let copy = game.get::<Cooldowns>("hero");
    *game.actor("pet").get_mut().unwrap() = copy;
    game.play("1");
    assert_eq!(game.status("pet", "dash").remaining(), time("599"));
}

#[test]
fn effects_that_are_not_on_an_assigned_list_end() {
    let mut game = game();
    game.apply("hero", "potion");
    let old = assign(&mut game, "hero", Effects::default());
    assert_eq!(game.ends(), [("potion", EndReason::Removed)]);
    assert_eq!(strength(&mut game, "hero"), (20.0, false));

    game.apply("hero", "potion");
    game.apply("pet", "potion");
    let heros = game.get::<Effects>("hero");
    assign(&mut game, "pet", heros);
    assert_eq!(
        (strength(&mut game, "pet"), game.ids("pet")),
        ((20.0, false), vec![])
    );
    assert_eq!(strength(&mut game, "hero"), (30.0, true));
    assign(&mut game, "hero", old);
    assert_eq!(
        (strength(&mut game, "hero"), game.count::<Effect>()),
        ((20.0, false), 0)
    );
}

#[test]
fn a_disabling_component_of_the_games_works_as_disabled_does() {
    #[derive(Component)]
    struct Asleep;

    let mut game = Game::custom(|app| {
        let world = app.add_plugins(plugin(ECS)).world_mut();
        world.register_disabling_component::<Asleep>();
    });
    game.apply("hero", "poison");
    game.try_use("hero", "dash").unwrap();
    game.delay("hero", "10m", "hero", 1);
    game.take::<ActorReady>();
    game.actor("hero").insert(Asleep);
    game.play("60");
    game.suspend("1h");
    assert_eq!(game.actor("hero").age(time("1")), Err(SkipError::Disabled));
    game.away("0");
    game.actor("hero").insert(Asleep);
    game.take::<ActorReady>();
    game.play("60");
    game.actor("hero").remove::<Asleep>();
    game.play("1");
    let action = game.get::<DelayedActions>("hero")[0];
    let left = [
        game.remaining("hero", "poison"),
        game.status("hero", "dash").remaining(),
        game.world().get::<Countdown>(action).unwrap().remaining(),
    ];
    assert_eq!(
        (left, game.ticks("hero", "poison").0),
        ([time("599"); 3], 1)
    );
    assert_eq!(game.take::<ActorReady>(), []);
}

#[test]
fn an_effect_cannot_be_moved_and_both_lists_stay_true() {
    let moves: [fn(&mut EntityWorldMut, Entity); 2] = [
        |to, instance| _ = to.add_related::<EffectOf>(&[instance]),
        |to, instance| _ = to.replace_related::<EffectOf>(&[instance]),
    ];
    for attempt in moves {
        let mut game = game();
        let instance = game.apply("hero", "potion");
        game.id("thief");
        let log = complaints(|| attempt(&mut game.actor("thief"), instance));
        assert!(log[0].contains("cannot be moved"), "{log:?}");
        let same = game.world().get::<EffectOf>(instance).unwrap().clone();
        assert_eq!(same.actor(), game.id("hero"));
        game.world().entity_mut(instance).insert(same);
        game.update();
        assert_eq!(
            (game.ids("hero"), game.ids("thief")),
            (vec!["potion"], vec![])
        );
        assert_eq!(
            (strength(&mut game, "hero"), game.ends()),
            ((30.0, true), vec![])
        );

        game.world().entity_mut(instance).remove::<EffectOf>();
        assert_eq!(game.ends(), [("potion", EndReason::Removed)]);
        assert_eq!(
            (strength(&mut game, "hero"), game.ids("hero")),
            ((20.0, false), vec![])
        );
    }
}

#[test]
fn a_clone_without_the_effects_loses_their_markers() {
    let mut game = game();
    let mut original = game.world().spawn_empty();
    original.apply_effect("flex").unwrap();
    let clone = original.clone_and_spawn();
    game.update();
    assert!(game.world().get::<Strong>(clone).is_none());
    assert_eq!(game.count::<Strong>(), 1);
}

#[test]
fn a_linked_clone_has_not_been_away() {
    let mut game = game();
    let original = game.world().spawn(OfflineDecay::default()).id();
    game.adopt("original", original);
    game.update();
    game.apply("original", "fragile");
    let clone =
        (game.actor("original")).clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true));
    game.adopt("clone", clone);
    game.play("1");
    assert_eq!(
        (
            game.remaining("clone", "fragile"),
            game.take::<AwayReport>()
        ),
        (time("599"), vec![])
    );
    game.suspend("1h");
    assert_eq!(game.count::<Effect>(), 0);
}

#[test]
fn a_world_asset_with_every_timed_component_spawns() {
    let mut scene = World::new();
    let spawner = PeriodicSpawner::every(time("1")).unwrap();
    let trap = (
        Stats::default(),
        Effects::default(),
        Cooldowns::default(),
        spawner,
    );
    let entity = scene
        .spawn((SaveKey::new("trap"), KeepOnDespawn, trap))
        .id();
    let action = DelayedAction::new(time("2"), Heal { entity, amount: 3 });
    scene.spawn((action, DelayedActionOf(entity)));

    let mut game = game();
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let mut entities = EntityHashMap::new();
    (WorldAsset::new(scene).write_to_world_with(game.world(), &mut entities, &registry)).unwrap();
    game.play("1.9");
    assert_eq!(game.take::<Heal>(), []);
    game.play("0.1");
    let entity = entities[&entity];
    assert_eq!(game.take::<Heal>(), [Heal { entity, amount: 3 }]);
}

const CURSES: &str = r#"(effects: {
    "curse": (duration: 5, on: [(when: Ended, do: [Emit("lifted")])]),
    "beam": (duration: "permanent", ends_with_source: true),
})"#;

#[test]
fn a_source_that_is_despawned_as_its_effect_is_spawned_ends_it() {
    let mut game = Game::new(CURSES);
    let trap = game.world().spawn_empty().id();
    (game.app).add_observer(move |_: On<Add, Effect>, mut commands: Commands| {
        commands.entity(trap).despawn();
    });
    game.apply("hero", Apply::new("beam").source(trap));
    assert_eq!(game.ends(), [("beam", EndReason::SourceGone)]);
}

#[test]
fn an_effect_that_is_applied_again_as_its_instance_is_despawned_starts_anew() {
    let mut game = Game::new(CURSES);
    let (hero, first) = (game.id("hero"), game.apply("hero", "curse"));
    let again = move |_: On<Remove, Effect>, mut commands: Commands| {
        commands.entity(hero).apply_effect("curse");
    };
    game.world().entity_mut(first).observe(again);
    game.world().despawn(first);
    assert_eq!(game.ends(), [("curse", EndReason::Removed)]);
    assert_eq!(game.ids("hero"), ["curse"]);
}

#[test]
fn a_despawned_instance_ends_once_if_an_observer_removes_it_and_despawns_its_actor() {
    let mut game = Game::new(CURSES);
    let (hero, curse) = (game.id("hero"), game.apply("hero", "curse"));
    let finish = move |_: On<Remove, Effect>, mut commands: Commands| {
        commands.entity(hero).remove_effect("curse").despawn();
    };
    game.world().entity_mut(curse).observe(finish);
    game.world().despawn(curse);
    assert_eq!(game.ends(), [("curse", EndReason::Removed)]);
}

#[test]
fn a_despawned_instance_fires_its_rule_just_after_its_actor_has_new_stats() {
    let mut game = Game::new(CURSES);
    let curse = game.apply("hero", "curse");
    game.actor("hero").insert(Stats::default());
    game.world().despawn(curse);
    assert_eq!(game.emitted(), ["lifted"]);
}

#[test]
fn effects_go_on_when_cooldowns_are_removed_with_what_they_require() {
    let mut game = Game::new(CURSES);
    game.apply("hero", "curse");
    game.play("2");
    game.actor("hero").remove_with_requires::<Cooldowns>();
    game.play("3");
    assert_eq!(game.ends(), [("curse", EndReason::Expired)]);
}
