//! The game's commands, on an actor of a trial.

use bevy::prelude::*;

use super::{
    ActorCommandsExt, EffectCommandsExt,
    perform::Equip,
    receiver::{Answer, Outfit, Receiver, Reply, Request},
};
use crate::{
    ecs::trial::TrialActor,
    engine::{
        Author, Done, Operation, Refusal,
        cooldown::{OnRefusal, Quantity},
    },
    error::{CooldownError, Unavailable},
};

impl TrialActor<'_, '_> {
    fn try_out(&mut self, operation: Operation) -> Result<Done, Refusal> {
        let (trial, actor) = (&mut *self.trial, self.actor);
        trial.check(actor)?;
        match operation {
            Operation::Skip(time, mode) => {
                return Ok(Done::Skipped(
                    trial
                        .skip([actor], time, mode)?
                        .pop()
                        .ok_or(Unavailable::Despawned)?
                        .into(),
                ));
            }
            Operation::Hold(_) => trial.edit(actor, |copy| _ = copy.holds.get_or_insert_default()),
            Operation::Buy(_, Quantity::Exactly(count)) if count > Quantity::LIMIT => {
                return Err(CooldownError::TooMany.into());
            }
            Operation::Buy(id, Quantity::Exactly(count @ 2..)) => {
                let bill = trial
                    .fork()
                    .walk(actor, |walk| walk.use_many(id, count, OnRefusal::Stop))
                    .ok_or(Unavailable::NotReady)??;
                bill.refusal.map_or(Ok(()), Err)?;
            }
            _ => {}
        }
        let done = trial.walk(actor, |walk| {
            let captured = walk.capture_of(&operation);
            walk.perform(
                operation,
                &Author {
                    rule: None,
                    captured,
                },
            )
        });
        done.unwrap_or(Err(Unavailable::NotReady.into()))
    }
}

impl Receiver for TrialActor<'_, '_> {
    type Outcome<'a, T, E>
        = Result<T, E>
    where
        Self: 'a;

    fn perform<T, E>(&mut self, Request(operation): Request) -> Result<T, E>
    where
        Result<T, E>: Answer,
    {
        Answer::of(Reply(self.try_out(operation)))
    }

    fn equip(&mut self, Outfit(change): Outfit) -> &mut Self {
        self.trial
            .edit(self.actor, |copy| match (change, &mut copy.stats) {
                (Equip::AddModifier(source, modifier), Some(stats)) => {
                    stats
                        .add_modifier(source, modifier)
                        .unwrap_or_else(|error| {
                            error_once!("a stat was not changed in a trial: {error}")
                        });
                }
                (Equip::RemoveModifiers(source), Some(stats)) => _ = stats.remove_modifiers(source),
                (Equip::Pool(id, is_own), _) => {
                    copy.pools.get_or_insert_default().set_own(id, is_own);
                    copy.effects.unbind();
                }
                (_, None) => {}
            });
        self
    }
}

impl ActorCommandsExt for TrialActor<'_, '_> {}

impl EffectCommandsExt for TrialActor<'_, '_> {}
