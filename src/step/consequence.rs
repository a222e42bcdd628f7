use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    definition::{CooldownId, EffectDefinition, EffectId, Rule, RuleId},
    stat::CapturedStats,
};

/// Something that the definitions say must happen at the instant of its cause.
#[derive(Clone, Debug)]
pub(crate) enum Consequence {
    /// The `then` of an instance that has expired, with what that had.
    FollowUp {
        id: EffectId,
        source: Option<Entity>,
        magnitude: f64,
        captured: CapturedStats,
    },
    /// A pool has entered a level that names this effect.
    EnterLevel(EffectId),
    /// The last level that names this effect has been left.
    LeaveLevel(EffectId),
    /// A rule's turn to be checked, and to fire.
    Rule(RuleTurn),
    /// The game has spent a cooldown. Its `do` and the `Used` rules have yet to be queued.
    Used(Use),
    /// The `do` of a cooldown.
    Do(Use),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Use {
    pub(crate) id: CooldownId,
    pub(crate) target: Option<Entity>,
}

#[derive(Clone, Debug)]
pub(crate) struct RuleTurn {
    pub(crate) owner: RuleOwner,
    pub(crate) index: usize,
    pub(crate) payload: SignalPayload,
}

/// An instance as it was at the cause of one of its rules. It may have ended since.
#[derive(Clone, Debug)]
pub(crate) struct RuleOwner {
    pub(crate) definition: Arc<EffectDefinition>,
    pub(crate) instance: Entity,
    pub(crate) source: Option<Entity>,
    pub(crate) stacks: u32,
    pub(crate) magnitude: f64,
    pub(crate) captured: CapturedStats,
}

/// What a signal or a use carries.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SignalPayload {
    pub(crate) other: Option<Entity>,
    pub(crate) amount: f64,
}

/// A lower layer has caused these outside a walk. The timeline carries them out.
#[derive(EntityEvent)]
pub(crate) struct ConsequencesPending {
    pub(crate) entity: Entity,
    pub(crate) consequences: Vec<Consequence>,
}

impl RuleTurn {
    pub(crate) fn rule(&self) -> &Rule {
        &self.owner.definition.rules[self.index]
    }

    pub(crate) fn id(&self) -> RuleId {
        RuleId::Effect {
            id: self.owner.definition.id(),
            index: self.index,
        }
    }
}
