//! Observers that set each other off: for ever, or only for a long time.

use bevy::prelude::*;
use bevy_buffs::{
    actor::{LoopStopped, Unavailable},
    effect::EffectError,
    prelude::*,
};

use crate::{
    game::{Game, time},
    log::complaints,
};

const CHAINS: &str = r#"(
    effects: {
        "ping": (duration: 0),
        "pong": (duration: 0),
        "long": (duration: 3),
        "ring": (duration: "permanent"),
        "fire": (duration: "permanent", stacking: Ignore),
    },
    cooldowns: {"dash": (duration: 1)},
)"#;

#[test]
fn two_observers_that_feed_each_other_get_an_error() {
    #[derive(Resource)]
    struct Refusal(EffectError);

    for fan_out in [1, 2] {
        let mut game = Game::new(CHAINS);
        for (heard, answer) in [("ping", "pong"), ("pong", "ping")] {
            game.app
                .add_observer(move |applied: On<EffectApplied>, mut commands: Commands| {
                    let actor = applied.entity;
                    for _ in (0..fan_out).filter(|_| applied.id == heard) {
                        commands.queue(move |world: &mut World| {
                            if let Err(error) = world.entity_mut(actor).apply_effect(answer) {
                                world.insert_resource(Refusal(error));
                            }
                        });
                    }
                });
        }
        game.apply("hero", "ping");
        assert_eq!(
            game.world().resource::<Refusal>().0,
            Unavailable::Runaway.into()
        );
        assert_eq!(game.take::<EffectApplied>().len(), game.ends().len());
        game.apply("hero", "ring");
    }
}

#[test]
fn one_event_may_set_off_a_crowd() {
    let mut game = Game::new(CHAINS);
    let crowd = Vec::from_iter((0..12_000).map(|_| game.world().spawn_empty().id()));
    game.app.add_observer(
        move |applied: On<EffectApplied>, mut commands: Commands| match applied.id.as_str() {
            "ping" => crowd
                .iter()
                .for_each(|&one| _ = commands.entity(one).apply_effect("pong")),
            "pong" => _ = commands.entity(applied.entity).apply_effect("long"),
            "long" => _ = commands.entity(applied.entity).apply_effect("ring"),
            _ => {}
        },
    );
    game.apply("hero", "ping");
    assert_eq!(game.count::<Effect>(), 24_000);
}

fn stopped_at(game: &mut Game) -> Vec<Entity> {
    game.take::<LoopStopped>()
        .iter()
        .map(|it| it.entity)
        .collect()
}

#[test]
fn a_command_that_the_guard_drops_is_refused_with_an_event_even_if_that_is_answered_too() {
    let mut game = Game::new(CHAINS);
    let again = |actor, mut commands: Commands| _ = commands.entity(actor).apply_effect("ping");
    (game.app)
        .add_observer(move |it: On<EffectApplied>, commands: Commands| again(it.entity, commands))
        .add_observer(move |it: On<EffectRefused>, commands: Commands| again(it.entity, commands));
    let log = complaints(|| _ = game.apply("hero", "ping"));
    let errors = Vec::from_iter(game.take::<EffectRefused>().iter().map(|it| it.error));
    assert_eq!(errors, [Unavailable::Runaway.into()]);
    assert_eq!(
        (stopped_at(&mut game), log.len()),
        (vec![game.id("hero")], 1)
    );
}

#[test]
fn a_cooldown_that_is_used_and_reset_whenever_it_is_ready_is_stopped() {
    let mut game = Game::new(CHAINS);
    (game.app).add_observer(|ready: On<CooldownReady>, mut cooldowns: CooldownsMut| {
        cooldowns.try_use(ready.entity, ready.id).unwrap();
        cooldowns.reset(ready.entity, ready.id).unwrap();
    });
    game.try_use("hero", "dash").unwrap();
    let log = complaints(|| game.step(time("1")));
    assert_eq!(
        (stopped_at(&mut game), log.len()),
        (vec![game.id("hero")], 1)
    );
}

#[test]
fn a_loop_that_spawns_an_actor_each_time_is_stopped() {
    let mut game = Game::new(CHAINS);
    (game.app).add_observer(|_: On<EffectApplied>, mut commands: Commands| {
        commands.spawn_empty().apply_effect("ring");
    });
    game.apply("hero", "ring");
    assert_eq!(stopped_at(&mut game).len(), 1);
}

#[test]
fn fire_spreads_over_the_whole_of_a_large_grid() {
    const SIDE: usize = 224;
    #[derive(Component)]
    struct Cell(usize);

    let mut game = Game::new(CHAINS);
    let grid = Vec::from_iter(game.world().spawn_batch((0..SIDE * SIDE).map(Cell)));
    let corner = grid[0];
    (game.app).add_observer(
        move |lit: On<EffectApplied>, cells: Query<&Cell>, mut commands: Commands| {
            let &Cell(at) = cells.get(lit.entity).unwrap();
            let (x, y) = (at % SIDE, at / SIDE);
            for (x, y) in [
                (x + 1, y),
                (x, y + 1),
                (x.wrapping_sub(1), y),
                (x, y.wrapping_sub(1)),
            ] {
                if x < SIDE && y < SIDE {
                    commands.entity(grid[y * SIDE + x]).apply_effect("fire");
                }
            }
        },
    );
    game.world()
        .entity_mut(corner)
        .apply_effect("fire")
        .unwrap();
    assert_eq!(
        (game.count::<Effect>(), stopped_at(&mut game)),
        (SIDE * SIDE, vec![])
    );
}

#[test]
fn a_chain_of_five_steps_reaches_every_one_of_50_000_minions() {
    let mut game = Game::new(CHAINS);
    let minions = Vec::from_iter((0..50_000).map(|_| game.world().spawn_empty().id()));
    // The magnitude counts the steps. The minions are reached only at the fourth.
    (game.app).add_observer(move |step: On<EffectApplied>, mut commands: Commands| {
        let next = Apply::new("ring").magnitude(step.magnitude + 1.0);
        match step.magnitude as u32 {
            3 => (minions.iter()).for_each(|&it| _ = commands.entity(it).apply_effect(next)),
            ..8 => _ = commands.entity(step.entity).apply_effect(next),
            _ => {}
        }
    });
    game.apply("hero", "ring");
    let last = game
        .take::<EffectApplied>()
        .into_iter()
        .filter(|it| it.magnitude == 8.0);
    assert_eq!((last.count(), stopped_at(&mut game)), (50_000, vec![]));
}
