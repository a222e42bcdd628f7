//! What the game may do from inside an event, and the order in which it hears of things.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use bevy_buffs::prelude::*;

use crate::game::{Game, Listen, at_any_rate, plugin, time};

const CHAINS: &str = r#"(
    effects: {
        "ping": (duration: 0),
        "pong": (duration: 0),
        "short": (duration: 1, tick: (every: 1), then: "next"),
        "next": (duration: 1, tick: (every: 1, on_apply: true)),
        "middle": (duration: 1.5),
        "long": (duration: 3),
        "ring": (duration: "permanent"),
        "slow": (duration: "permanent", tick: (every: 3)),
    },
)"#;

#[derive(Resource, Default)]
struct Story(Vec<String>);

#[test]
fn observers_hear_of_things_in_order_of_time_across_actors() {
    at_any_rate(CHAINS, |game| {
        game.apply("hero", "long");
        game.apply("hero", "short");
        game.apply("foe", "middle");
        game.apply("foe", "slow");
        game.app
            .init_resource::<Story>()
            .add_observer(|e: On<EffectApplied>, mut s: ResMut<Story>| {
                s.0.push(format!("+{}", e.id))
            })
            .add_observer(|e: On<EffectTicked>, mut s: ResMut<Story>| {
                s.0.push(format!("~{}", e.id))
            })
            .add_observer(|e: On<EffectEnded>, mut s: ResMut<Story>| {
                s.0.push(format!("-{}", e.id))
            });
        game.play("4");
        let story = game.world().resource::<Story>().0.join(" ");
        assert_eq!(
            story,
            "~short -short +next ~next -middle ~next -next ~slow -long"
        );
    });
}

#[test]
fn an_observer_may_apply_and_remove_from_inside_any_event() {
    let mut game = Game::new(CHAINS);
    game.app
        .add_observer(|tick: On<EffectTicked>, mut commands: Commands| {
            commands
                .entity(tick.entity)
                .remove_effect(tick.instance)
                .apply_effect("middle");
        })
        .add_observer(|end: On<EffectEnded>, mut commands: Commands| {
            if end.id == "middle" {
                commands.entity(end.entity).apply_effect("ring");
            }
        });
    game.apply("hero", "next");
    assert_eq!(game.ids("hero"), ["middle"]);
    game.play("2");
    assert_eq!(game.ids("hero"), ["ring"]);
    assert_eq!(
        game.ends(),
        [("next", EndReason::Removed), ("middle", EndReason::Expired)]
    );
}

#[test]
fn an_actor_killed_by_its_last_tick_still_gets_one_end_for_each_effect() {
    let mut game = Game::new(CHAINS);
    game.apply("hero", "short");
    game.apply("hero", "ring");
    game.app
        .add_observer(|tick: On<EffectTicked>, mut commands: Commands| {
            commands.entity(tick.entity).try_despawn();
        });
    game.play("2");
    let gone = EndReason::ActorDespawned;
    assert_eq!(
        game.ends(),
        [
            ("short", EndReason::Expired),
            ("ring", gone),
            ("next", gone)
        ]
    );
    assert_eq!(game.count::<Effect>(), 0);
}

#[test]
fn a_command_from_a_hook_in_the_middle_of_a_step_runs_at_its_end() {
    #[derive(Component, Clone)]
    #[component(on_add = retaliate)]
    struct Watched;

    fn retaliate(mut world: DeferredWorld, context: HookContext) {
        if world
            .get::<Effect>(context.entity)
            .is_some_and(|e| e.id() == "next")
        {
            let actor = world.get::<EffectOf>(context.entity).unwrap().actor();
            world.commands().entity(actor).apply_effect("long");
        }
    }

    let mut game = Game::with(CHAINS, BuffsPlugin::inherit::<Watched>);
    game.actor("hero").insert(Watched);
    game.apply("hero", "short");
    game.step(time("1.5"));
    assert_eq!(game.effect("hero", "long").fraction_remaining(), 1.0);
}

#[test]
fn with_no_observer_a_crowd_of_ends_is_despawned_and_written_in_order_of_time() {
    let mut game = Game::listening(Listen::Messages, |app| _ = app.add_plugins(plugin(CHAINS)));
    let names = ["a", "b", "c"];
    for id in ["long", "middle", "ring"] {
        names.iter().for_each(|name| _ = game.apply(name, id));
    }
    game.apply("b", "short");
    game.step(time("4"));
    let ends = Vec::from_iter(game.take::<EffectEnded>().iter().map(|e| (e.id, e.entity)));
    let [a, b, c] = names.map(|name| game.id(name));
    let expected = [
        ("short", b),
        ("middle", a),
        ("middle", b),
        ("middle", c),
        ("next", b),
        ("long", a),
        ("long", b),
        ("long", c),
    ];
    assert_eq!(ends, expected.map(|(id, actor)| (id.into(), actor)));
    assert_eq!((game.count::<Effect>(), game.ticks("b", "next").0), (3, 2));
}

#[test]
fn observers_run_though_the_game_drains_the_messages_first() {
    let mut game = Game::new(CHAINS);
    let drain = |mut ticks: ResMut<Messages<EffectTicked>>| ticks.clear();
    let between = drain.after(BuffSystems::Tick).before(BuffSystems::Reap);
    game.app.add_systems(PreUpdate, between);
    game.apply("hero", "slow");
    game.play("6");
    assert_eq!(game.ticks("hero", "slow").0, 2);
}
