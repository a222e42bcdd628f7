//! One frame of all effects. An instance that ticks or expires with no consequences is handled here.
//! Any other hands its actor to the walk.

use std::mem;

use bevy::{ecs::system::SystemState, prelude::*};

use super::pending::charge_frame;
use crate::{
    actor::{EventTime, Phase, Replica, announce_each},
    definition::WalkAtExpiry,
    effect::{
        Effect, EffectOf, EffectTicked, Effects, EndReason, Markers, Unbound,
        end::retire::{EndCause, retire},
        instance::state::Status,
    },
    step::{ActorTime, FastPass, Frame},
    time::Span,
};

type Instance = (Entity, &'static mut Effect, &'static EffectOf, Has<Replica>);

/// How many states are read at a time: few enough to stay in the cache until they are used.
const READ_AHEAD: usize = 128;

#[derive(FromWorld)]
pub(crate) struct EffectPass {
    queries: SystemState<(
        Query<'static, 'static, Instance>,
        Query<'static, 'static, &'static Effects>,
        Option<Res<'static, Markers>>,
        ResMut<'static, Unbound>,
    )>,
    due_rows: Vec<usize>,
    /// The serial and the status of each of the rows that have been read ahead.
    due_states: Vec<(u64, Status)>,
    /// Instances with their serials.
    due: Vec<(u64, Entity)>,
    /// How many of those expire.
    expiring: usize,
    ticks: Vec<(EventTime, EffectTicked)>,
    /// For each end: the time from it to the end of the frame, its serial, and its place among the ends.
    order: Vec<(Span, u64, usize)>,
}

impl FastPass for EffectPass {
    fn find_walks(&mut self, world: &mut World, frame: &mut Frame) {
        let Ok((mut all, lists, markers, mut unbound)) = self.queries.get_mut(world) else {
            return;
        };
        for (actor, time) in frame.exceptions() {
            for &instance in lists.get(actor).into_iter().flatten() {
                if let Ok((_, mut effect, ..)) = all.get_mut(instance) {
                    let own = time.span().unwrap_or_default();
                    (effect.bypass_change_detection()).charge_own_time(frame.length(), own);
                }
            }
        }
        let tables = all.contiguous_iter_mut().into_iter().flatten();
        for (instances, mut effects, actors, replicas) in tables {
            let effects = effects.bypass_change_detection();
            charge_frame(effects, frame.length(), &mut self.due_rows);
            for rows in self.due_rows.chunks(READ_AHEAD) {
                // Read apart, so that the cache misses of the states overlap.
                let states = rows.iter().map(|&row| &effects[row].state);
                (self.due_states).extend(states.map(|state| (state.serial, state.status)));
                for (&row, (serial, status)) in rows.iter().zip(self.due_states.drain(..)) {
                    let effect = &mut effects[row];
                    if replicas {
                        // A client has no ticks, and at zero it waits for the server.
                        effect.catch_up(Span::ZERO, |_, _| {});
                    } else if status == Status::Unbound {
                        // A load that overwrites a component in place runs no hook.
                        effect.refund_while_unbound();
                        unbound.instances.insert(instances[row]);
                    } else if needs_walk(effect, markers.as_deref()) {
                        frame.request_walk(actors[row].actor(), serial);
                    } else {
                        self.due.push((serial, instances[row]));
                        self.expiring += usize::from(effect.expiry().is_some());
                    }
                }
            }
        }
    }

    fn play(&mut self, world: &mut World, frame: &Frame) {
        let Ok((mut all, ..)) = self.queries.get_mut(world) else {
            return;
        };
        let mut ends = Vec::with_capacity(mem::take(&mut self.expiring));
        self.due.sort_unstable_by_key(|&(serial, _)| serial);
        for (serial, instance) in self.due.drain(..) {
            if let Ok((_, mut effect, &EffectOf(actor), ..)) = all.get_mut(instance)
                && let ActorTime::Plays(_) = frame.time_of(actor)
            {
                let expiry = effect.expiry();
                let quiet = effect.bypass_change_detection();
                let ticked = quiet.catch_up(Span::ZERO, |state, ticks| {
                    let ticked = ticks.and_then(|ticks| ticks.event(state, actor, instance));
                    if let Some(at) = expiry {
                        self.order.push((at, serial, ends.len()));
                        ends.push(state.end(actor, instance));
                    }
                    ticked
                });
                self.ticks.extend(ticked);
                if expiry.is_some() {
                    effect.set_changed();
                }
            }
        }
        if !self.ticks.is_empty() {
            // Copied, which is cheaper than a `Drain`.
            announce_each(world, self.ticks.iter().map(|(at, it)| (*at, it.clone())));
            self.ticks.clear();
        }
        self.order.sort_unstable();
        // Ends are reaped in batches, unless one from a walk might belong between them.
        let may_batch = |a: u64, b: u64| !frame.has_walks() || a.saturating_add(1) == b;
        for together in (self.order).chunk_by(|a, b| a.0 == b.0 && may_batch(a.1, b.1)) {
            let (late, serial, _) = together[0];
            let at = EventTime::new(late, Phase::Ends).with_serial(serial);
            let cause = EndCause {
                reason: EndReason::Expired,
                by: None,
                late,
            };
            let batch = match together.len() == ends.len() {
                true => mem::take(&mut ends),
                false => together.iter().map(|&(.., place)| ends[place]).collect(),
            };
            retire(world, at, cause, batch);
        }
        self.order.clear();
    }
}

#[inline]
fn needs_walk(effect: &Effect, markers: Option<&Markers>) -> bool {
    let Some(definition) = effect.definition() else {
        return false;
    };
    let expiry_needs_walk = || match definition.derived.walk_at_expiry {
        WalkAtExpiry::Never => false,
        WalkAtExpiry::IfMarked => markers.is_some_and(|markers| markers.follow(definition)),
        WalkAtExpiry::Always => true,
    };
    definition.derived.walks_ticks || effect.expiry().is_some() && expiry_needs_walk()
}
