//! What passes from one actor to another.

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::game::{Game, at_any_rate};

const FIGHT: &str = r#"(
    stats: {"power": (base: 0)},
    pools: {"health": (max: 100, start: 50), "mana": (max: 30)},
    effects: {
        "kindling": (duration: "permanent", on: [
            (when: Signal("hit"), cooldown: "kindling", do: [ToOther(ApplyWith(effect: "burn", magnitude: "0.1 * signal.amount"))]),
            (when: Signal("hit"), chance: 0, do: [Remove("kindling")]),
            (when: Signal("taunt"), do: [ToOther(Emit("taunted")), ToOther(Drain("health", 5)), Gain("mana", "pool.health")]),
            (when: Signal("boast"), do: [ToOther(Apply("burn")), Apply("mighty")]),
        ]),
        "mighty": (duration: 9, modifiers: [(stat: "power", op: Flat(100))]),
        "burn": (duration: 2, stacking: Separate, tick: (every: 1, amount: "source.power")),
        "leech": (duration: 3, tick: (every: 1, amount: 10, drains: "health"), on: [(when: Ticked, do: [ToSource(Gain("health", 5))])]),
    },
    cooldowns: {"kindling": (duration: 3), "leech": (cost: {"mana": 20}, do: [ToOther(Apply("leech"))])},
)"#;

#[test]
fn a_proc_scales_from_its_owner_and_from_the_hit() {
    at_any_rate(FIGHT, |game| {
        game.set_base("hero", "power", 7.0);
        game.apply("hero", "kindling");
        game.signal_about("hero", "hit", "foe", 20.0);
        game.signal_about("hero", "hit", "foe", 90.0);
        assert_eq!(
            (game.ids("foe"), game.effect("foe", "burn").source()),
            (vec!["burn"], Some(game.id("hero")))
        );
        game.play("3");
        game.signal_about("hero", "hit", "foe", 10.0);
        assert_eq!(
            (game.ticks("foe", "burn").1, game.ids("foe")),
            (28.0, vec!["burn"])
        );
    });
}

#[test]
fn a_use_reaches_its_target_and_a_drain_heals_the_caster() {
    at_any_rate(FIGHT, |game| {
        game.use_on("hero", "leech", "foe").unwrap();
        assert!(game.use_on("hero", "leech", "imp").is_err());
        game.play("4");
        assert_eq!(
            ["foe", "imp", "hero"].map(|name| game.pool(name, "health")),
            [20.0, 50.0, 65.0]
        );
        let healed = game
            .take::<PoolChanged>()
            .into_iter()
            .find(|it| it.amount > 0.0);
        assert_eq!(healed.unwrap().source, Some(game.id("foe")));
    });
}

#[test]
fn the_stats_of_the_source_are_those_at_the_action() {
    let mut game = Game::new(FIGHT);
    game.apply("hero", "kindling");
    game.signal_about("hero", "boast", "foe", 0.0);
    assert_eq!(
        (
            game.effect("foe", "burn").tick_amount(),
            game.stat("hero", "power")
        ),
        (Some(0.0), 100.0)
    );
}

#[test]
fn an_action_for_the_actor_itself_is_done_at_once_and_one_for_nobody_is_not() {
    let mut game = Game::new(FIGHT).with_all_pools();
    game.apply("hero", "kindling");
    game.drain("hero", "mana", 30.0);
    game.drain("hero", "health", 40.0);
    game.signal_about("hero", "taunt", "hero", 0.0);
    assert_eq!(game.pool("hero", "mana"), 5.0);
    game.signal("hero", "taunt");
    let gone = game.id("foe");
    game.despawn("foe");
    game.signal("hero", Signal::new("taunt").other(gone));
    assert_eq!(
        (game.pool("hero", "mana"), game.emitted()),
        (15.0, vec!["taunted"])
    );
}

#[test]
fn an_action_waits_for_a_target_that_is_not_ready() {
    let mut game = Game::new(FIGHT).with_all_pools();
    game.apply("hero", "kindling");
    let (hero, foe) = (game.id("hero"), game.spawn("foe", ()));
    game.signal_about("hero", "taunt", "foe", 0.0);
    assert_eq!(game.take::<Emitted>(), []);
    game.update();
    let emitted = game.take::<Emitted>().remove(0);
    assert_eq!(
        (emitted.entity, emitted.source, game.pool("foe", "health")),
        (foe, Some(hero), 45.0)
    );
}

#[test]
fn observers_find_the_other_actor_changed() {
    #[derive(Resource)]
    struct Saw(f64);
    let mut game = Game::new(FIGHT).with_all_pools();
    let hero = game.id("hero");
    game.app.add_observer(
        move |_: On<EffectTicked>, pools: Query<&Pools>, mut commands: Commands| {
            commands.insert_resource(Saw(pools.get(hero).unwrap().get("health").unwrap().value()));
        },
    );
    game.apply_from("foe", "leech", "hero");
    game.play("1.05");
    assert_eq!(game.world().resource::<Saw>().0, 55.0);
}

#[test]
fn the_do_of_a_use_has_run_for_the_next_system() {
    let mut game = Game::new(FIGHT).with_all_pools();
    let (hero, foe) = (game.id("hero"), game.id("foe"));
    let cast = move |mut combat: Combat| combat.cooldowns().try_use_on(hero, "leech", foe).unwrap();
    let look = move |effects: EffectsRef| assert!(effects.has_effect(foe, "leech"));
    game.app.add_systems(Update, (cast, look).chain());
    game.update();
    assert_eq!(game.pool("hero", "mana"), 10.0);
}

#[test]
fn a_rules_own_effect_is_one_instance_on_its_actor_and_all_of_them_on_another() {
    let mut game = Game::new(
        r#"(effects: {
        "link": (duration: 9, stacking: Separate, on: [(when: Signal("cut"), if: "this.magnitude == 2", do: [ToOther(Remove("link"))])]),
    })"#,
    );
    for name in ["hero", "foe"] {
        [1.0, 2.0]
            .iter()
            .for_each(|&it| _ = game.apply(name, Apply::new("link").magnitude(it)));
    }
    game.signal_about("hero", "cut", "foe", 0.0);
    game.signal_about("hero", "cut", "hero", 0.0);
    assert_eq!((game.ids("hero"), game.ids("foe")), (vec!["link"], vec![]));
}
