//! Cooldowns that the game holds down, as a player holds a button.
//!
//! Such an actor is walked in every frame. At each instant, once all else has settled, it uses what it
//! can. It has a breakpoint where regeneration will bring a cost. What else can refuse a use ends at a
//! breakpoint of its own.

use smallvec::SmallVec;

use super::spend::Use;
use crate::definition::CooldownId;
use crate::engine::{Consequence, Walk};
use crate::error::CooldownError;
use crate::event::{HeldCooldownUsed, WorkCause};
use crate::time::Span;

/// In the order in which they were pressed. Like any input, it is not saved.
#[derive(Clone, Default)]
pub(crate) struct Holds(SmallVec<[Use; 1]>);

impl Holds {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Walk<'_> {
    /// Holding one again changes only its target.
    pub(in crate::engine) fn hold(&mut self, held: Use) -> Result<(), CooldownError> {
        let both = self.actor.cooldowns.as_ref().zip(self.actor.holds.as_mut());
        let (cooldowns, Holds(holds)) = both.ok_or(CooldownError::NoCooldowns)?;
        cooldowns.look_up(held.id)?;
        match holds.iter_mut().find(|known| known.id == held.id) {
            Some(known) => *known = held,
            None => holds.push(held),
        }
        self.step.uses_holds = true;
        Ok(())
    }

    pub(in crate::engine) fn release(&mut self, id: CooldownId) {
        self.actor
            .holds
            .iter_mut()
            .for_each(|holds| holds.0.retain(|held| held.id != id));
    }

    fn holds(&self) -> SmallVec<[Use; 1]> {
        let holds = self
            .actor
            .holds
            .as_ref()
            .filter(|_| self.step.uses_holds && !self.step.work.is_stopped);
        holds.map(|holds| holds.0.clone()).unwrap_or_default()
    }

    /// Uses the first one that can be used, and returns whether there was one.
    pub(in crate::engine) fn use_held(&mut self) -> bool {
        let Some(held) = self
            .holds()
            .into_iter()
            .find(|held| self.check_use(&[held.id]).is_ok())
        else {
            return false;
        };
        let Use { id, target } = held;
        if !self.count_work(WorkCause::Hold(id)) {
            // It takes no time, and would do the same in every frame.
            self.release(id);
            return false;
        }
        self.use_together(&[id]);
        let late = self.step.before_end.into();
        self.tell(HeldCooldownUsed {
            entity: self.actor.id,
            id,
            target,
            late,
        });
        self.engine
            .lists
            .consequences
            .push_back(Consequence::Used(held));
        true
    }

    /// The first instant at which regeneration will have brought a cost, as the time from it to the end.
    #[inline]
    pub(in crate::engine) fn next_held_use(&mut self) -> Option<Span> {
        let before_end = self.step.before_end;
        let waits = self
            .holds()
            .into_iter()
            .filter_map(|held| match self.check_use(&[held.id]) {
                Err(CooldownError::Insufficient { wait, .. }) => wait.map(Span::from),
                _ => None,
            });
        waits
            .filter(|&wait| !wait.is_zero() && wait <= before_end)
            .min()
            .map(|wait| before_end - wait)
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::Operation;
    use crate::engine::cooldown::Use;
    use crate::engine::rig::{at_any_rate, time};
    use crate::event::HeldCooldownUsed;

    #[test]
    fn a_held_cooldown_is_used_at_each_instant_at_which_it_can_be_until_it_is_released() {
        const BOW: &str = r#"(
            pools: {"arrows": (max: 3, regen: 1, per: 2)},
            cooldowns: {"shoot": (duration: 0.5, cost: {"arrows": 1})},
        )"#;
        at_any_rate(BOW, |rig| {
            let id = "shoot".into();
            rig.perform("hero", Operation::Hold(Use { id, target: None }))
                .unwrap();
            rig.play("4.25");
            assert_eq!(rig.take::<HeldCooldownUsed>().len(), 5);
            assert_eq!(
                (rig.charges("hero", "shoot"), rig.pool("hero", "arrows")),
                ((0, time("0.25")), 0.125)
            );
            rig.perform("hero", Operation::Release(id)).unwrap();
            rig.play("9");
            assert_eq!(rig.take::<HeldCooldownUsed>(), []);
        });
    }
}
