use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::{actor::LoopStopped, prelude::*, timer::DelayedActions};

use super::{ENERGY, in_both_schedules, plain};
use crate::game::{Game, Heal, time};

/// Each delayed action starts the next, until `amount` runs out.
fn queue_crafts(game: &mut Game, each: Duration) {
    game.app.add_observer(
        move |done: On<Heal>, late: Res<DelayedActionLateness>, mut commands: Commands| {
            if done.amount > 1 {
                let next = Heal {
                    entity: done.entity,
                    amount: done.amount - 1,
                };
                commands.spawn((
                    DelayedAction::new(each, next).with_elapsed(late.get()),
                    DelayedActionOf(done.entity),
                ));
            }
        },
    );
}

#[test]
fn a_chain_of_delayed_actions_makes_ten_however_the_time_passes() {
    let ways: [fn(&mut Game); 5] = [
        |game| game.play("1310"),
        |game| (0..131).for_each(|_| game.step(time("10"))),
        |game| game.suspend("1310"),
        |game| _ = game.actor("hero").advance(time("1310")),
        |game| {
            let (saved, later) = (game.save(), game.now() + time("1310"));
            game.relaunch(later);
            queue_crafts(game, time("130.07"));
            game.load(&saved);
            game.id("hero");
        },
    ];
    for pass_time in ways {
        in_both_schedules(ENERGY, plain, |game| {
            game.frame = time("1");
            queue_crafts(game, time("130.07"));
            game.delay("hero", "130.07", "hero", 99);
            pass_time(game);
            let next = game.get::<DelayedActions>("hero")[0];
            let left = game.world().get::<Countdown>(next).unwrap().remaining();
            assert_eq!(
                (game.take::<Heal>().len(), left),
                (10, time("130.07") * 11 - time("1310"))
            );
            assert_eq!(
                game.world().resource::<DelayedActionLateness>().get(),
                Duration::ZERO
            );
        });
    }
}

#[test]
fn a_long_chain_is_no_loop_and_past_the_limit_goes_on_in_the_next_frame() {
    let mut game = Game::new(ENERGY);
    queue_crafts(&mut game, time("0.5"));
    game.app
        .add_observer(|done: On<Heal>, mut commands: Commands| {
            _ = commands.entity(done.entity).gain_pool("energy", 0.0)
        });
    game.actor("hero").insert(Pools::new(["energy"]));
    game.delay("hero", "0.5", "hero", u32::MAX);
    game.suspend("14h");
    game.update();
    assert_eq!(
        (game.take::<Heal>().len(), game.take::<LoopStopped>()),
        (100_800, vec![])
    );
}

#[test]
fn a_chain_with_no_delay_takes_one_step_for_each() {
    let mut game = Game::new(ENERGY);
    queue_crafts(&mut game, Duration::ZERO);
    game.delay("hero", "0", "hero", u32::MAX);
    game.play("1");
    assert_eq!(game.take::<Heal>().len(), 10);
}

#[test]
fn countdowns_and_effects_tell_how_late_they_are() {
    for pass_time in [Game::play, Game::suspend] {
        in_both_schedules(ENERGY, plain, |game| {
            let next = |late| Countdown::once(time("17.03")).with_elapsed(late);
            game.app
                .add_observer(move |end: On<EffectEnded>, mut commands: Commands| {
                    _ = commands.entity(end.entity).insert(next(end.late))
                })
                .add_observer(move |done: On<CountdownFinished>, mut commands: Commands| {
                    _ = commands.entity(done.entity).insert(next(done.late))
                });
            game.apply("hero", Apply::new("crop").duration(time("19.99")));
            pass_time(game, "200");
            let left = time("19.99") + time("17.03") * 11 - time("200");
            assert_eq!(
                (
                    game.take::<CountdownFinished>().len(),
                    game.get::<Countdown>("hero").remaining()
                ),
                (10, left)
            );
        });
    }
}

#[test]
fn a_looping_countdown_that_starts_late_has_its_wraps_at_once() {
    let mut game = Game::new(ENERGY);
    game.actor("hero").insert(
        Countdown::looping(time("2"))
            .unwrap()
            .with_elapsed(time("6.5")),
    );
    let finished = game.take::<CountdownFinished>().remove(0);
    assert_eq!(
        (
            finished.count,
            finished.late,
            game.get::<Countdown>("hero").elapsed()
        ),
        (3, time("0.5"), time("0.5"))
    );
}
