//! Suppression: in each exclusive group one instance acts, and the others are suppressed.
//!
//! The highest rank acts, and the newest on a tie. A suppressed instance counts down, but has no
//! modifiers, ticks, immunities or markers. A new instance is only compared with the acting one.
//! Groups are ranked in full when an acting member ends, and after a load.

use std::iter;

use bevy::prelude::*;

use crate::{
    definition::{EffectDefinition, EffectFilter, Exclusive, Tag},
    effect::{Effect, EffectContext, context::Access, instance::state::Status},
};

impl EffectContext<'_> {
    /// The instance of a group that acts, with its rank.
    fn acting_member(&self, group: Tag) -> Option<(Entity, i32)> {
        self.effects(EffectFilter::EXCLUSIVE)
            .rev()
            .find_map(|(instance, effect)| {
                let exclusive = effect.state.acting()?.exclusive?;
                (exclusive.group == group).then_some((instance, exclusive.rank))
            })
    }

    /// Returns the status of a new instance, and suppresses the one that it outranks. An instant
    /// effect does not suppress the active one.
    #[inline]
    pub(crate) fn status_in_group(
        &mut self,
        definition: &EffectDefinition,
        is_instant: bool,
    ) -> Status {
        let Some(own) = definition.exclusive else {
            return Status::Acting;
        };
        match self.acting_member(own.group) {
            Some((acting, rank)) if rank > own.rank => {
                let (actor, id, group) = (self.step.actor, definition.id(), own.group);
                debug!("{actor}: \"{id}\" is suppressed: {acting} outranks it in \"{group}\"");
                return Status::Suppressed;
            }
            Some((acting_member, _)) if !is_instant => {
                self.set_status(acting_member, Status::Suppressed)
            }
            _ => {}
        }
        Status::Acting
    }

    /// Ranks every group again.
    pub(crate) fn update_suppression(&mut self) {
        let member = |(instance, effect): (Entity, &Effect)| {
            let exclusive = effect.definition()?.exclusive?;
            let competes = effect.is_acting() || effect.is_suppressed();
            competes.then_some((exclusive, (instance, effect.state.status)))
        };
        let members = self
            .effects(EffectFilter::EXCLUSIVE)
            .filter_map(member)
            .collect();
        rank_members(members, |(instance, old), new| {
            if old != new {
                self.set_status(instance, new);
            }
        });
    }

    pub(crate) fn set_status(&mut self, instance: Entity, status: Status) {
        let actor = self.step.actor;
        self.edit(instance, Access::Change, |state| {
            debug!("{actor}: \"{}\" ({instance}) is now {status:?}", state.id);
            state.status = status;
        });
        self.propagate(instance);
    }
}

/// Takes the members of exclusive groups, oldest first, and tells `each` whether it acts.
pub(crate) fn rank_members<T: Copy>(
    mut members: Vec<(Exclusive, T)>,
    mut each: impl FnMut(T, Status),
) {
    members.sort_by_key(|(exclusive, _)| (exclusive.group, exclusive.rank));
    for group in members.chunk_by(|a, b| a.0.group == b.0.group) {
        let statuses = iter::once(Status::Acting).chain(iter::repeat(Status::Suppressed));
        for (&(_, member), status) in group.iter().rev().zip(statuses) {
            each(member, status);
        }
    }
}
