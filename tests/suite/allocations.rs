use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::game::{START, bare_app, plugin, single_threaded, time};

const BUSY: &str = r#"(
    stats: {"str": (base: 1), "haste": (base: 1.3)},
    effects: {
        "potion": (duration: "1h", modifiers: [(stat: "str", op: Flat(1))]),
        "poison": (duration: "1h", tick: (every: 0.25, rate: "haste")),
        "burn": (duration: "1h", tick: (every: 0.1, amount: 0.01, drains: "health")),
        "mend": (duration: "1h", tick: (every: 0.2, amount: 0.01, fills: "health")),
    },
    pools: {
        "mana": (max: 1000, start: 0, regen: "haste"),
        "health": (max: 1000, start: 500, regen: 1, levels: [(at_most: 0.1, effect: "potion")]),
    },
    cooldowns: {"dash": (duration: "1h", rate: "haste")},
)"#;

#[derive(Resource, Default)]
struct Ticks(u64);

fn allocations_in_100_frames(app: &mut App) -> u64 {
    single_threaded(app);
    // Message buffers swap only after a fixed step.
    app.insert_resource(Time::<Fixed>::from_duration(time("20ms")));
    let mut play = || {
        for _ in 0..100 {
            app.world_mut()
                .resource_mut::<WallClock>()
                .advance(time("20ms"));
            app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(time("20ms")));
            app.update();
        }
    };
    (0..3).for_each(|_| play());
    allocation_counter::measure(play).count_total
}

#[test]
fn frames_that_only_count_down_and_tick_allocate_nothing() {
    let mut app = bare_app(START);
    app.add_plugins(plugin(BUSY))
        .init_resource::<Ticks>()
        .add_observer(|tick: On<EffectTicked>, mut ticks: ResMut<Ticks>| ticks.0 += tick.count);
    for number in 0..50 {
        let timers = (
            Countdown::once(time("1h")),
            PeriodicSpawner::every(time("1")).unwrap(),
        );
        let actor = (
            SaveKey::new(number.to_string()),
            Stats::default(),
            Cooldowns::default(),
            Pools::new(["health", "mana"]),
            timers,
        );
        let mut commands = app.world_mut().commands();
        let mut actor = commands.spawn(actor);
        for id in ["potion", "poison", "burn", "mend"] {
            actor.apply_effect(id);
        }
        actor.insert_if(TimeScale::new(0.5), || number % 2 == 0);
    }
    let dash = |mut cooldowns: CooldownsMut, actors: Query<Entity, With<SaveKey>>| {
        actors
            .iter()
            .for_each(|actor| cooldowns.try_use(actor, "dash").unwrap());
    };
    app.world_mut().flush();
    app.update();
    app.world_mut().run_system_cached(dash).unwrap();

    let ours = allocations_in_100_frames(&mut app);
    assert_eq!(ours, allocations_in_100_frames(&mut bare_app(START)));
    assert_eq!(
        app.world().resource::<Ticks>().0,
        25 * (41 + 80 + 40) + 25 * (20 + 40 + 20)
    );
}

/// Finding the nearest name allocates for each definition, so none means that it was remembered.
#[test]
fn asking_again_for_an_unknown_name_does_not_search_for_the_nearest() {
    let mut app = bare_app(START);
    app.add_plugins(plugin(BUSY));
    app.world_mut()
        .spawn((Stats::default(), Cooldowns::default()));
    let ask = |hero: Single<(Entity, &Stats)>, effects: EffectsRef, cooldowns: CooldownsRef| {
        let (hero, stats) = *hero;
        let ask = || {
            assert!(
                matches!(stats.get("stt"), Err(StatError::Unknown(it)) if it.nearest == Some("str".into()))
            );
            assert!(!effects.has_effect(hero, "potoin") && !effects.has_tag(hero, "none"));
            assert!(cooldowns.check(hero, "dahs").is_err());
        };
        [(); 2].map(|()| allocation_counter::measure(ask).count_total)
    };
    let [first, again] = app.world_mut().run_system_cached(ask).unwrap();
    assert!(first > 0 && again == 0, "{first}, {again}");
}

#[test]
fn hits_through_a_crit_armor_and_a_shield_allocate_nothing() {
    const FIGHT: &str = r#"(
        stats: {"damage": (base: 1), "armor": (base: 20)},
        pools: {"health": (max: 1e9)},
        hits: {"damage": (drains: "health", amount: "hit.amount * other.damage * 100 / (100 + armor)")},
        effects: {
            "keen": (duration: "1h", modifiers: [(stat: "damage", op: Flat(1), tags: ["crit"])], on: [
                (when: Dealing("melee"), chance: 0.5, do: [SetHit("2 * hit.amount"), TagHit("crit")]),
            ]),
            "ward": (duration: "1h", magnitude: 1e9, on: [(when: Taking("damage"), do: [AbsorbUpTo("hit.amount / 2")])]),
            "burn": (duration: "1h", tick: (every: 0.1, hit: "damage")),
        },
    )"#;
    fn fight(actors: Query<Entity, With<Name>>, mut hits: Hits, mut count: ResMut<Ticks>) {
        for [a, b] in actors.iter_combinations() {
            count.0 += hits
                .deal(a, Hit::new("damage", 10.0).dealer(b).tags(["melee"]))
                .unwrap()
                .count;
        }
    }
    let [with, without] = [5, 0].map(|actors| {
        let mut app = bare_app(START);
        app.add_plugins(plugin(FIGHT))
            .init_resource::<Ticks>()
            .add_systems(Update, fight);
        app.update();
        for _ in 0..actors {
            let mut actor = app.world_mut().spawn((
                Name::new("fighter"),
                Stats::default(),
                Pools::new(["health"]),
            ));
            ["keen", "ward", "burn"]
                .into_iter()
                .for_each(|id| _ = actor.apply_effect(id).unwrap());
        }
        (
            allocations_in_100_frames(&mut app),
            app.world().resource::<Ticks>().0,
        )
    });
    assert_eq!(with, (without.0, 4000));
}
