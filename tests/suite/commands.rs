//! The smaller operations and questions: cooldown commands, selectors, resets, pauses and getters.

use bevy::prelude::*;
use bevy_buffs::{effect::EffectSelector, prelude::*};

use crate::game::{Game, time};

const SMALL: &str = r#"(
    stats: {"str": (base: 20), "max": (from: {"str": 2}, formerly: ["hp"])},
    effects: {
        "bleed": (
            duration: 9, per_source: true, ends_with_source: true, scale: "str", expiry: OneStack,
            tags: ["cut"], blocks: ["heal"], removes: ["heal"], exclusive: (group: "wound", rank: 3),
            then: "scar", tick: (every: 1, rate: "str", on_apply: true, restart: true),
        ),
        "scar": (duration: 1, tags: ["heal"]),
    },
    cooldowns: {
        "dash": (duration: 10, charges: 2),
        "roar": (duration: 5, scale: "str", rate: "max", offline: Freeze),
    },
)"#;

#[test]
fn cooldowns_are_used_and_changed_by_commands_and_on_the_world() {
    let mut game = Game::new(SMALL);
    game.spawn("hero", ());
    game.command("hero", |hero| {
        hero.use_cooldown("dash")
            .start_cooldown("dash")
            .use_cooldown("dash");
        hero.shorten_cooldown("dash", time("4"));
    });
    game.update();
    let all = game.get::<Cooldowns>("hero");
    let all = Vec::from_iter(
        all.iter(None)
            .map(|(id, it)| (id.as_str(), it.charges(), it.remaining())),
    );
    assert_eq!(all, [("dash", 0, time("6")), ("roar", 1, time("0"))]);

    let mut hero = game.actor("hero");
    assert!(matches!(
        hero.use_cooldown("dash"),
        Err(CooldownError::Cooling { .. })
    ));
    assert!(matches!(
        hero.start_cooldown("dahs"),
        Err(CooldownError::Unknown(_))
    ));
    hero.shorten_cooldown("dash", time("6")).unwrap();
    hero.use_cooldown("dash").unwrap();
    hero.reset_cooldown("dash").unwrap();
    let counts = Vec::from_iter(game.take::<CooldownReady>().iter().map(|it| it.count));
    assert_eq!(counts, [1, 2]);
    let bare = game.world().spawn_empty().use_cooldown("dash");
    assert_eq!(bare, Err(CooldownError::NoCooldowns));
}

#[test]
fn an_effect_is_found_and_removed_by_its_id_and_source() {
    let mut game = Game::new(SMALL);
    let [_, second] = ["wolf", "bear"].map(|source| game.apply_from("hero", "bleed", source));
    let (hero, bear) = (game.id("hero"), game.id("bear"));
    let bears = EffectSelector::from_source("bleed", bear);
    let find = |In((hero, which)): In<(Entity, EffectSelector)>, effects: EffectsRef| {
        effects.find(hero, which).map(|(instance, _)| instance)
    };
    assert_eq!(
        game.world()
            .run_system_cached_with(find, (hero, bears))
            .unwrap(),
        Some(second)
    );
    assert_eq!(game.actor("hero").remove_effect(bears), Ok(1));
    assert_eq!(game.effect("hero", "bleed").source(), Some(game.id("wolf")));
}

#[test]
fn a_base_that_is_reset_follows_the_definition_again() {
    let mut game = Game::new(SMALL);
    game.command("hero", |hero| {
        _ = hero.set_base("str", 1.0).reset_base("str")
    });
    assert_eq!(game.stat("hero", "max"), 40.0);
    game.redefine(&SMALL.replace("base: 20", "base: 7"));
    assert_eq!(game.stat("hero", "str"), 7.0);
}

#[test]
fn a_countdowns_remaining_time_can_be_set() {
    let mut game = Game::new(SMALL);
    game.actor("bell")
        .insert(Countdown::looping(time("2")).unwrap());
    game.actor("bomb").insert(Countdown::once(time("1")));
    game.play("1");
    for name in ["bell", "bomb"] {
        game.actor(name)
            .get_mut::<Countdown>()
            .unwrap()
            .set_remaining(time("5"));
    }
    game.play("1");
    let [bell, bomb] = ["bell", "bomb"].map(|name| game.get::<Countdown>(name));
    assert_eq!(
        (bell.remaining(), bomb.remaining(), bomb.duration()),
        (time("1"), time("4"), time("5"))
    );
}

#[test]
fn a_paused_spawner_stands_still_in_play_and_over_a_save() {
    let mut game = Game::new(SMALL);
    let spawner = PeriodicSpawner::every(time("2"))
        .unwrap()
        .with_offline(Offline::Run);
    game.actor("nest").insert(spawner);
    game.play("1");
    game.actor("nest").insert(SpawnerPaused);
    game.play("5");
    game.away("1h");
    game.actor("nest").advance(time("5")).unwrap();
    assert_eq!(game.take::<SpawnDue>(), []);
    game.actor("nest").remove::<SpawnerPaused>();
    game.play("1");
    assert_eq!(game.take::<SpawnDue>()[0].count, 1);
}

#[test]
fn gear_pools_and_bases_can_be_given_with_the_world_too() {
    let mut game = Game::new(r#"(stats: {"str": (base: 1)}, pools: {"mana": (max: "str")})"#);
    let belt = game.world().spawn_empty().id();
    assert_eq!(
        game.world().entity_mut(belt).set_base("str", 2.0),
        Err(StatError::NoStats)
    );
    (game.actor("hero").add_pool("mana")).add_modifier(belt, Modifier::new("str", Op::Flat(3.0)));
    game.actor("hero").set_base("str", 2.0).unwrap();
    assert_eq!(game.pool("hero", "mana"), 5.0);
}

#[test]
fn a_query_can_leave_out_actors_that_are_not_ready() {
    #[derive(Resource, Default)]
    struct Counts(Vec<usize>);

    let mut game = Game::new(SMALL);
    let count = |ready: Query<&Stats, IsReady>, mut counts: ResMut<Counts>| {
        counts.0.push(ready.iter().count());
    };
    let around = (
        count.before(BuffSystems::Restore),
        count.after(BuffSystems::Ready),
    );
    game.app
        .init_resource::<Counts>()
        .add_systems(PreUpdate, around);
    game.world().spawn(Stats::default());
    game.id("hero");
    assert_eq!(game.world().resource::<Counts>().0, [1, 2]);
}
