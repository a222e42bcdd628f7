//! Limits on the work of one step: against a loop at one instant, and as the last resort against a file that
//! asks for more than anyone would wait for.
//!
//! Past a limit, the actor's rules and levels rest and its ticks are summed until the step ends. That
//! is the one case in which its outcome depends on the steps.

use std::mem;

use super::walk::Walk;
use crate::event::{WorkCause, WorkLimitReached};

/// How many rules and levels one actor may have at one instant, beside one for each of its effects.
const AT_INSTANT: usize = 10_000;
/// And for each actor of the walk, since all of them may act on this one.
const PER_MEMBER: usize = 64;

#[derive(Default)]
pub(super) struct Work {
    at_instant: usize,
    /// How many effects the actor had at the first rule of this instant.
    effects: Option<usize>,
    pub(super) is_stopped: bool,
}

impl Work {
    #[inline]
    pub(super) fn start_instant(&mut self) {
        (self.at_instant, self.effects) = (0, None);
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
        let (work, engine) = (&mut self.step.work, &mut *self.engine);
        engine.timeline.work += 1;
        work.at_instant +=
            usize::from(!matches!(cause, WorkCause::Ticks(_) | WorkCause::Stacks(_)));
        if work.at_instant
            > AT_INSTANT + work.effects.unwrap_or(0) + PER_MEMBER * (engine.members.len() - 1)
        {
            // A loop through several actors is reported once.
            work.is_stopped |=
                !work.is_stopped && mem::replace(&mut engine.timeline.has_looped, true);
            self.stop_work(cause);
        } else if engine.timeline.work > engine.limits.step_work {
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
        let problem = match cause {
            WorkCause::Level { pool, effect } => {
                format!("\"{pool}\" keeps entering and leaving the level of \"{effect}\"")
            }
            WorkCause::Ticks(id) => format!("\"{id}\" has too many ticks that cannot be summed"),
            WorkCause::Stacks(id) => format!("\"{id}\" loses too many stacks, one by one"),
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
            left_out: self.step.before_end.into(),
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
