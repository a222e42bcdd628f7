//! What a client may work out for its own actor, ahead of the server.
//!
//! The actor plays as usual, but reaches no other. A rule or an action that would need a roll or another actor is left
//! out, and so is the hit or the application that it answers. The server's next report brings what came of those.

use std::mem;

use super::{actor::Role, rule::Context, walk::Walk};
use crate::definition::{Formula, Variable, When};

impl Walk<'_> {
    #[inline]
    pub(super) fn is_predicted(&self) -> bool {
        cfg!(feature = "replicon") && self.actor.role == Role::Predicted
    }

    pub(super) fn can_predict(&self, formula: &Formula, context: &Context) -> bool {
        formula.variables().all(|variable| match variable {
            Variable::Roll | Variable::State(Some(_), _) => false,
            Variable::Other(_) | Variable::OtherState(_) => {
                context.cause.other == Some(self.actor.id)
            }
            Variable::Source(_) => !context.captured().is_withheld(),
            _ => true,
        })
    }

    #[inline]
    pub(super) fn take_has_guessed(&mut self) -> bool {
        cfg!(feature = "replicon") && mem::take(&mut self.step.has_guessed)
    }

    /// For a rule that has guessed.
    pub(super) fn leave_to_server(&mut self, when: When) {
        if when.stage().is_some() {
            self.engine.passages.drop_innermost();
        }
    }
}

#[cfg(all(test, feature = "replicon"))]
mod tests {
    use crate::engine::{Role, rig::Rig};

    const DUEL: &str = r#"(
        stats: {"might": (base: 5)},
        pools: {"health": (max: 100, start: 50)},
        hits: {"heal": (fills: "health")},
        effects: {
            "rage": (duration: 2, then: "tired"), "tired": (duration: 9), "lucky": (duration: 9), "unlucky": (duration: 9),
            "hex": (duration: 9, tags: ["curse"]),
            "gamble": (duration: 9, on: [(when: Applied, chance: 0.5, do: [Apply("lucky")], else: [Apply("unlucky")])]),
            "ward": (duration: 9, on: [
                (when: Receiving("curse"), chance: 0.5, do: [Refuse]),
                (when: Taking("heal"), do: [SetHit("hit.amount * random(1, 2)")]),
            ]),
        },
        cooldowns: {
            "roar": (do: [Gain("health", "random(1, 9)"), Gain("health", "other.might"), ToOther(Apply("hex")), Apply("gamble"), Apply("rage")]),
            "pact": (do: [Hit(kind: "heal", amount: "might"), Apply("hex")]),
        },
    )"#;

    fn predicted(effects: &[&str]) -> Rig {
        let mut rig = Rig::new(DUEL);
        effects.iter().for_each(|&id| _ = rig.apply("hero", id));
        rig.actor("hero").role = Role::Predicted;
        rig
    }

    #[test]
    fn it_leaves_out_rolls_and_other_actors_and_plays_the_rest() {
        let mut rig = predicted(&[]);
        rig.use_on("hero", "roar", "foe").unwrap();
        rig.play("3");
        assert_eq!(
            (rig.ids("hero"), rig.pool("hero", "health"), rig.ids("foe")),
            (vec!["gamble", "tired"], 50.0, vec![])
        );
    }

    #[test]
    fn it_leaves_out_a_hit_or_an_application_that_a_roll_may_change() {
        for (before, after, health) in [(vec![], "hex", 55.0), (vec!["ward"], "ward", 50.0)] {
            let mut rig = predicted(&before);
            rig.use_on("hero", "pact", "foe").unwrap();
            assert_eq!(
                (rig.ids("hero"), rig.pool("hero", "health")),
                (vec![after], health)
            );
        }
    }
}
