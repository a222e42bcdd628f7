use bevy::prelude::*;

use super::{Consequence, Frame, Step, TimerState};
use crate::{
    actor::Phase,
    definition::{Definitions, Readers},
    time::Span,
};

/// A kind of thing that runs on an actor's time, such as its effects or its cooldowns.
///
/// A value holds that kind's working state for one walk of one actor, and `timeline/walk.rs` calls
/// it. For an instant in which no time passes, `begin`, `freeze`, `plan`, `advance` and `end` are not
/// called.
pub(crate) trait TimedKind: Default {
    type FastPass: FastPass;

    /// What it keeps that is computed from stats.
    const READERS: Readers = Readers::NONE;

    /// Makes it ready for another actor. It may keep its buffers.
    fn reset(&mut self) {
        *self = Self::default();
    }

    /// Prepares for the whole step, which is `step.before_end` long.
    fn begin(&mut self, world: &mut World, step: &mut Step);

    /// Sets aside what an absence freezes. It follows `begin`, which has ended what is dropped.
    fn freeze(&mut self, _: &mut World, _: &mut Step) {}

    /// Finds its first breakpoint, now that every kind has begun.
    fn plan(&mut self, _: &mut World, _: &mut Step) {}

    /// The next instant at which the walk must stop, as the time from it to the end of the step.
    /// A kind needs one where it changes what others read, or reads what others change.
    fn next_breakpoint(&self) -> Option<Span> {
        None
    }

    /// Lets `span` pass at the current rates. No breakpoint lies inside it.
    fn advance(&mut self, _: &mut World, _: &mut Step, _span: Span) {}

    /// Does what is due in one phase of the current instant. It may be called again for the same
    /// phase, and must then do only what has come due since.
    fn resolve(&mut self, _: &mut World, _: &mut Step, _: Phase) {}

    /// Carries out a consequence, if it concerns this kind.
    fn carry_out(&mut self, _: &mut World, _: &mut Step, _: &Consequence) {}

    /// Closes a step that `begin` opened.
    fn end(&mut self, _: &mut World, _: &mut Step) {}

    /// Sends the events that it has gathered.
    fn announce(&mut self, _: &mut World, _: &mut Step) {}

    /// Reads its live formulas again, if stats that they read have changed.
    fn follow_stats(&mut self, _: &mut World, _: &mut Step) {}

    /// As `follow_stats`, with no look-up unless it is among the readers in `changed`.
    #[inline]
    fn follow_stats_for(&mut self, world: &mut World, step: &mut Step, changed: Readers) {
        if changed.has_any(Self::READERS) {
            self.follow_stats(world, step);
        }
    }

    /// Rebuilds all that is not saved, after a load, a clone or new definitions.
    fn rebuild(&mut self, _: &mut World, _: &mut Step, _: &Definitions) {}

    /// Lists what is running, for the report of a skip or an absence.
    fn report(world: &World, actor: Entity, timers: &mut Vec<TimerState>);
}

/// One played frame of a kind, for all actors at once. It must give the same result as a walk, and
/// leaves out the actors that are walked. It keeps its queries and buffers between frames.
pub(crate) trait FastPass: FromWorld + Send + 'static {
    /// Asks for a walk of each actor that has a breakpoint in this frame, before any kind plays it.
    fn find_walks(&mut self, _: &mut World, _: &mut Frame) {}

    fn play(&mut self, world: &mut World, frame: &Frame);
}

/// Two kinds as one, called in order. Nesting it lists all the kinds, with static dispatch.
#[derive(Default)]
pub(crate) struct Both<A, B>(pub(crate) A, pub(crate) B);

impl<A: TimedKind, B: TimedKind> TimedKind for Both<A, B> {
    type FastPass = BothPasses<A::FastPass, B::FastPass>;

    fn reset(&mut self) {
        self.0.reset();
        self.1.reset();
    }

    fn begin(&mut self, world: &mut World, step: &mut Step) {
        self.0.begin(world, step);
        self.1.begin(world, step);
    }

    fn freeze(&mut self, world: &mut World, step: &mut Step) {
        self.0.freeze(world, step);
        self.1.freeze(world, step);
    }

    fn plan(&mut self, world: &mut World, step: &mut Step) {
        self.0.plan(world, step);
        self.1.plan(world, step);
    }

    #[inline]
    fn next_breakpoint(&self) -> Option<Span> {
        self.0.next_breakpoint().max(self.1.next_breakpoint())
    }

    fn advance(&mut self, world: &mut World, step: &mut Step, span: Span) {
        self.0.advance(world, step, span);
        self.1.advance(world, step, span);
    }

    #[inline(always)]
    fn resolve(&mut self, world: &mut World, step: &mut Step, phase: Phase) {
        self.0.resolve(world, step, phase);
        self.1.resolve(world, step, phase);
    }

    fn carry_out(&mut self, world: &mut World, step: &mut Step, consequence: &Consequence) {
        self.0.carry_out(world, step, consequence);
        self.1.carry_out(world, step, consequence);
    }

    fn end(&mut self, world: &mut World, step: &mut Step) {
        self.0.end(world, step);
        self.1.end(world, step);
    }

    fn announce(&mut self, world: &mut World, step: &mut Step) {
        self.0.announce(world, step);
        self.1.announce(world, step);
    }

    fn follow_stats(&mut self, world: &mut World, step: &mut Step) {
        self.0.follow_stats(world, step);
        self.1.follow_stats(world, step);
    }

    fn follow_stats_for(&mut self, world: &mut World, step: &mut Step, changed: Readers) {
        self.0.follow_stats_for(world, step, changed);
        self.1.follow_stats_for(world, step, changed);
    }

    fn rebuild(&mut self, world: &mut World, step: &mut Step, definitions: &Definitions) {
        self.0.rebuild(world, step, definitions);
        self.1.rebuild(world, step, definitions);
    }

    fn report(world: &World, actor: Entity, timers: &mut Vec<TimerState>) {
        A::report(world, actor, timers);
        B::report(world, actor, timers);
    }
}

pub(crate) struct BothPasses<A, B>(A, B);

impl<A: FastPass, B: FastPass> FromWorld for BothPasses<A, B> {
    fn from_world(world: &mut World) -> Self {
        Self(A::from_world(world), B::from_world(world))
    }
}

impl<A: FastPass, B: FastPass> FastPass for BothPasses<A, B> {
    fn find_walks(&mut self, world: &mut World, frame: &mut Frame) {
        self.0.find_walks(world, frame);
        self.1.find_walks(world, frame);
    }

    fn play(&mut self, world: &mut World, frame: &Frame) {
        self.0.play(world, frame);
        self.1.play(world, frame);
    }
}
