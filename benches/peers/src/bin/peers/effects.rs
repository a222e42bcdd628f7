//! The cases against bevy_alchemy. Each is written once, over what the two crates have in common.

use std::{mem, ops::Range, time::Duration};

use bevy::prelude::*;
use bevy_alchemy as alchemy;
use bevy_alchemy::{EffectCommandsExt as _, EffectTimer};
use bevy_buffs::prelude::{Effect, EffectCommandsExt as _, EffectTicked};
use bevy_buffs_bench::*;

use crate::Sample;

#[derive(Component)]
struct Damage(f64);

#[derive(Clone, Copy)]
pub struct Kind {
    duration: Duration,
    ticks: bool,
    /// Whether applying it again must find the live one. Without, the peer skips its search.
    refreshes: bool,
}

const LASTING: Kind = Kind {
    duration: Duration::from_hours(1),
    ticks: false,
    refreshes: false,
};

pub trait Side: 'static {
    type Instance: Component;

    fn app(kind: Kind) -> App;
    fn apply(actor: &mut EntityCommands, name: &'static str, kind: Kind);
    fn remaining(instance: &Self::Instance) -> Duration;
}

pub struct Buffs;

impl Side for Buffs {
    type Instance = Effect;

    fn app(kind: Kind) -> App {
        let tick = if kind.ticks {
            ", tick: (every: 1, amount: 5)"
        } else {
            ""
        };
        let entry = format!("(duration: \"{}ns\"{tick})", kind.duration.as_nanos());
        let mut app = app(buffs(&five("effects", &entry)));
        let hurt = |mut ticks: MessageReader<EffectTicked>, mut actors: Query<&mut Damage>| {
            for tick in ticks.read() {
                actors.get_mut(tick.entity).unwrap().0 += tick.amount;
            }
        };
        if kind.ticks {
            app.add_systems(Update, hurt);
        }
        app
    }

    fn apply(actor: &mut EntityCommands, name: &'static str, _: Kind) {
        actor.apply_effect(name);
    }

    fn remaining(effect: &Effect) -> Duration {
        effect.remaining().unwrap()
    }
}

pub struct Alchemy;

#[derive(Component, Clone)]
struct Poison(f64);

impl Side for Alchemy {
    type Instance = alchemy::Lifetime;

    fn app(kind: Kind) -> App {
        let mut app = app(alchemy::AlchemyPlugin);
        let hurt = |effects: Query<(&alchemy::Effecting, &alchemy::Delay, &Poison)>,
                    mut actors: Query<&mut Damage>| {
            for (actor, delay, poison) in effects {
                if delay.timer.is_finished() {
                    actors.get_mut(actor.0).unwrap().0 += poison.0;
                }
            }
        };
        if kind.ticks {
            app.add_systems(Update, hurt);
        }
        app
    }

    fn apply(actor: &mut EntityCommands, name: &'static str, kind: Kind) {
        let effect = (Name::new(name), alchemy::Lifetime::new(kind.duration));
        let ticks = (alchemy::Delay::from_seconds(1.0), Poison(5.0));
        match (kind.ticks, kind.refreshes) {
            (false, false) => actor.with_effect(effect),
            (true, false) => actor.with_effect((effect, ticks)),
            (false, true) => actor.with_effect((effect, alchemy::EffectMode::Insert)),
            // `Insert` would start the period over, and starve the ticks.
            (true, true) => actor.with_effect((effect, ticks, alchemy::EffectMode::Merge)),
        };
    }

    fn remaining(lifetime: &alchemy::Lifetime) -> Duration {
        lifetime.timer.remaining()
    }
}

/// The effects to apply in the next frame, by number.
#[derive(Resource)]
struct Orders {
    actors: Vec<Entity>,
    numbers: Range<usize>,
    stride: usize,
}

fn arena<S: Side>(kind: Kind) -> App {
    let mut app = S::app(kind);
    let actors = app
        .world_mut()
        .spawn_batch((0..ACTORS).map(|_| Damage(0.0)))
        .collect();
    let obey = move |mut orders: ResMut<Orders>, mut commands: Commands| {
        for number in mem::take(&mut orders.numbers).step_by(orders.stride) {
            let mut actor = commands.entity(orders.actors[number / PER_ACTOR]);
            S::apply(&mut actor, NAMES[number % PER_ACTOR], kind);
        }
    };
    let (numbers, stride) = (0..0, 1);
    app.insert_resource(Orders {
        actors,
        numbers,
        stride,
    })
    .add_systems(Update, obey);
    app
}

/// Runs a frame that applies every `stride`th effect from `first` on.
fn order(app: &mut App, first: usize, stride: usize) -> f64 {
    let mut orders = app.world_mut().resource_mut::<Orders>();
    (orders.numbers, orders.stride) = (first..THINGS, stride);
    nanos(|| app.update())
}

fn assert_all_have<S: Side>(app: &mut App, left: Duration) {
    let world = app.world_mut();
    let mut all = world.query::<&S::Instance>();
    assert_eq!(
        all.iter(world)
            .filter(|&one| S::remaining(one) == left)
            .count(),
        THINGS
    );
    assert_eq!(count::<S::Instance>(app), THINGS);
}

pub fn quiet<S: Side>() -> Sample {
    let mut app = arena::<S>(LASTING);
    order(&mut app, 0, 1);
    let mut left = LASTING.duration;
    Box::new(move || {
        let frame = frame_nanos(&mut app);
        left -= FRAME * 60;
        assert_all_have::<S>(&mut app, left);
        frame
    })
}

pub fn ticking<S: Side>() -> Sample {
    let mut app = arena::<S>(Kind {
        ticks: true,
        ..LASTING
    });
    let mut starts = Vec::new();
    for phase in 0..60 {
        order(&mut app, phase, 60);
        starts.push((
            (phase..THINGS).step_by(60).len(),
            app.world().resource::<Time>().elapsed(),
        ));
    }
    Box::new(move || {
        let frame = frame_nanos(&mut app);
        let now = app.world().resource::<Time>().elapsed();
        let ticks = starts
            .iter()
            .map(|&(effects, start)| effects as u64 * (now - start).as_secs());
        assert_eq!(damage_dealt(&mut app), 5.0 * ticks.sum::<u64>() as f64);
        frame
    })
}

/// Applies them all in one frame and lets them all expire in the next, and times both.
fn life_cycle<S: Side>(pick: fn(f64, f64) -> f64) -> Sample {
    let mut app = arena::<S>(Kind {
        duration: FRAME,
        ..LASTING
    });
    Box::new(move || {
        let applying = order(&mut app, 0, 1);
        assert_all_have::<S>(&mut app, FRAME);
        let expiring = nanos(|| app.update());
        assert_eq!(count::<S::Instance>(&mut app), 0);
        pick(applying, expiring) / THINGS as f64
    })
}

pub fn apply<S: Side>() -> Sample {
    life_cycle::<S>(|applying, _| applying)
}

pub fn expire<S: Side>() -> Sample {
    life_cycle::<S>(|_, expiring| expiring)
}

fn refresh<S: Side>(kind: Kind) -> Sample {
    let mut app = arena::<S>(Kind {
        refreshes: true,
        ..kind
    });
    order(&mut app, 0, 1);
    let start = app.world().resource::<Time>().elapsed();
    app.update();
    Box::new(move || {
        let frame = order(&mut app, 0, 1);
        assert_all_have::<S>(&mut app, kind.duration);
        if kind.ticks {
            // The ticks have kept their places. These frames also keep them out of the timed one.
            (1..60).for_each(|_| app.update());
            let seconds = (app.world().resource::<Time>().elapsed() - start).as_secs();
            assert_eq!(
                damage_dealt(&mut app),
                5.0 * (seconds as usize * THINGS) as f64
            );
        }
        frame / THINGS as f64
    })
}

/// Refreshes a poison, which keeps the phase of its ticks.
pub fn reapply<S: Side>() -> Sample {
    refresh::<S>(Kind {
        ticks: true,
        ..LASTING
    })
}

/// Refreshes an effect with no state to keep, which the peer can simply overwrite.
pub fn reapply_plain<S: Side>() -> Sample {
    refresh::<S>(LASTING)
}

fn damage_dealt(app: &mut App) -> f64 {
    let world = app.world_mut();
    world
        .query::<&Damage>()
        .iter(world)
        .map(|damage| damage.0)
        .sum()
}
