//! Limits on the work of one step, so that no definition can freeze the game.
//!
//! Past a limit, the actor's rules and levels rest and its ticks are summed until the step ends. That
//! is the one case in which its outcome depends on the steps.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use super::walk::Walk;
use crate::event::{WorkCause, WorkLimitReached};

/// How many rules and levels one instant may have, beside one for each effect.
const AT_INSTANT: usize = 10_000;

#[derive(Default)]
pub(super) struct Work {
    at_instant: usize,
    /// How many effects the actor had at the first rule of this instant.
    effects: Option<usize>,
    in_step: u64,
    pub(super) is_stopped: bool,
    /// Present once the step has sent an action to another actor, or if it does such an action.
    shared: Option<SharedWork>,
    is_remote: bool,
}

/// The allowance for all that the actions of one step cause on other actors, and those in turn.
#[derive(Clone)]
pub(crate) struct SharedWork(Arc<Allowance>);

struct Allowance {
    left: AtomicUsize,
    is_stopped: AtomicBool,
}

impl Work {
    /// For a step that does an action from another actor.
    pub(crate) fn remote(shared: SharedWork) -> Self {
        Self {
            is_stopped: shared.0.is_stopped.load(Relaxed),
            shared: Some(shared),
            is_remote: true,
            ..Self::default()
        }
    }

    pub(super) fn start_instant(&mut self) {
        (self.at_instant, self.effects) = (0, None);
    }

    /// The allowance to send along with an action. Each of the first step's actions adds to it, since a
    /// long absence may send very many.
    pub(crate) fn share(&mut self) -> SharedWork {
        const PER_ACTION: usize = 64;
        let shared = self.shared.get_or_insert_with(|| {
            SharedWork(Arc::new(Allowance {
                left: AT_INSTANT.into(),
                is_stopped: self.is_stopped.into(),
            }))
        });
        if !self.is_remote {
            shared.0.left.fetch_add(PER_ACTION, Relaxed);
        }
        shared.clone()
    }

    /// Returns whether that is still within the limits.
    fn add_one(&mut self, cause: WorkCause, limit: u64) -> bool {
        self.in_step += 1;
        self.at_instant += usize::from(!matches!(cause, WorkCause::Ticks(_)));
        let take_one = |SharedWork(all): &SharedWork| {
            all.left
                .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1))
                .is_ok()
        };
        self.at_instant <= AT_INSTANT + self.effects.unwrap_or(0)
            && self.in_step <= limit
            && self
                .shared
                .as_ref()
                .filter(|_| self.is_remote)
                .is_none_or(take_one)
    }
}

impl Walk<'_> {
    /// Each effect that the actor has before the first rule of an instant allows one more.
    pub(super) fn count_effects_once(&mut self) {
        self.step
            .work
            .effects
            .get_or_insert(self.actor.effects.living());
    }

    /// Counts one piece of work, and returns whether it may be done.
    #[inline]
    pub(super) fn count_work(&mut self, cause: WorkCause) -> bool {
        let work = &mut self.step.work;
        if !work.is_stopped && !work.add_one(cause, self.engine.limits.step_work) {
            self.stop_work(cause);
        }
        !self.step.work.is_stopped
    }

    /// Rests the actor's rules and levels until the step ends, and tells the game once.
    #[cold]
    pub(super) fn stop_work(&mut self, cause: WorkCause) {
        if mem::replace(&mut self.step.work.is_stopped, true) {
            return;
        }
        if let Some(SharedWork(all)) = &self.step.work.shared {
            all.is_stopped.store(true, Relaxed);
        }
        let problem = match cause {
            WorkCause::Level { pool, effect } => {
                format!("\"{pool}\" keeps entering and leaving the level of \"{effect}\"")
            }
            WorkCause::Ticks(id) => format!("\"{id}\" has too many ticks that cannot be summed"),
            WorkCause::Hold(id) => format!("\"{id}\" is held, and can be used without end"),
            WorkCause::Rule(rule) => format!("{rule} keeps being set off"),
        };
        let stopped = "an actor's rules and levels were stopped for one step";
        self.engine
            .outbox
            .complain(format_args!("{stopped}: {problem}"));
        self.tell(WorkLimitReached {
            entity: self.actor.id,
            cause,
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, time};
    use crate::event::{EffectApplied, WorkLimitReached};

    const LOOPS: &str = r#"(
        pools: {"count": ()},
        effects: {
            "honest": (duration: 1, stacking: Separate, on: [(when: Expired, do: [Gain("count", 1)]), (when: Signal("go"), do: [Gain("count", 1)])]),
            "tithe": (duration: "permanent", tick: (every: 1), on: [(when: Ticked, do: [ToSource(Apply("coin"))])]),
            "coin": (duration: 0, on: [(when: Applied, do: [Gain("count", 1)])]),
        },
        cooldowns: {"shout": ()},
    )"#;

    #[test]
    fn many_honest_effects_that_each_fire_a_rule_at_one_instant_all_fire() {
        for count in [5000, 12_000] {
            let mut rig = Rig::new(LOOPS);
            (0..count).for_each(|_| _ = rig.apply("hero", "honest"));
            rig.signal("hero", "go");
            rig.step(time("2"));
            assert_eq!(
                (rig.pool("hero", "count"), rig.take::<WorkLimitReached>()),
                (f64::from(count * 2), vec![])
            );
        }
    }

    #[test]
    fn a_long_skip_may_send_another_actor_many_actions() {
        let mut rig = Rig::new(LOOPS);
        rig.apply_from("serf", "tithe", "lord");
        rig.advance("serf", time("20000"));
        assert_eq!(
            (rig.pool("lord", "count"), rig.take::<WorkLimitReached>()),
            (20_000.0, vec![])
        );
    }

    #[test]
    fn past_the_limit_of_a_step_ticks_are_summed_and_fire_no_rules() {
        let mut rig = Rig::new(LOOPS);
        rig.limits().step_work = 100;
        rig.apply_from("serf", "tithe", "serf");
        rig.advance("serf", time("1y"));
        assert_eq!(
            (
                rig.pool("serf", "count"),
                rig.take::<WorkLimitReached>().len()
            ),
            (50.0, 1)
        );
        assert_eq!(rig.ticks("serf", "tithe").0, time("1y").as_secs());
    }

    #[test]
    fn effects_that_multiply_are_stopped_at_the_actors_limit() {
        const HYDRA: &str = r#"(effects: {"head": (duration: 1, stacking: Separate, on: [(when: Expired, do: [Apply("head"), Apply("head")])])})"#;
        let mut rig = Rig::new(HYDRA);
        rig.limits().effects = 100;
        rig.apply("hero", "head");
        rig.away("1d");
        assert!(
            rig.take::<WorkLimitReached>().len() == 1 && rig.take::<EffectApplied>().len() < 500
        );
    }
}
