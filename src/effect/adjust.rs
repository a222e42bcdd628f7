//! Removing, dispelling and adjusting instances.

use bevy::prelude::*;

use super::{
    EffectContext, EffectError, EffectSelector, EndReason,
    context::Access,
    instance::state::{EffectState, Status},
};
use crate::{
    actor::log_error_once,
    definition::{Adjust, Definitions, EffectFilter, Tag},
};

impl Adjust {
    /// Changes the time, and returns the stacks that it should have.
    fn apply_to(self, state: &mut EffectState) -> u32 {
        let left = state.remaining;
        match self {
            Self::Lengthen(more) => state.set_remaining(left.map(|left| left + more.into())),
            Self::Shorten(less) => state.set_remaining(left.map(|left| left - less.into())),
            Self::SetRemaining(remaining) => state.set_remaining(remaining.span()),
            Self::AddStacks(more) => return state.stacks.saturating_add(more),
            Self::RemoveStacks(less) => return state.stacks.saturating_sub(less),
            Self::SetStacks(stacks) => return stacks,
        }
        state.stacks
    }
}

impl EffectContext<'_> {
    pub(crate) fn remove(
        &mut self,
        selector: EffectSelector,
        by: Option<Entity>,
    ) -> Result<usize, EffectError> {
        let found = self.select(selector)?;
        for &instance in &found {
            self.end_by(instance, EndReason::Removed, by);
        }
        Ok(found.len())
    }

    pub(crate) fn dispel(&mut self, tag: Tag, newest: usize, by: Option<Entity>) -> usize {
        let found = self.find(EffectFilter::any_tag(&[tag]), |state| {
            state.has_tag(tag) && state.status != Status::Frozen
        });
        if found.is_empty()
            && let Some(unknown) = self.world.resource::<Definitions>().unknown_tag(tag)
        {
            log_error_once(self.world, format_args!("nothing was dispelled: {unknown}"));
        }
        let chosen = &found[found.len().saturating_sub(newest)..];
        for &instance in chosen {
            self.end_by(instance, EndReason::Dispelled, by);
        }
        chosen.len()
    }

    pub(crate) fn adjust(
        &mut self,
        selector: EffectSelector,
        adjust: Adjust,
        by: Option<Entity>,
    ) -> Result<usize, EffectError> {
        let found = self.select(selector)?;
        for &instance in &found {
            let stacks = self.edit(instance, Access::Change, |state| {
                let wanted = adjust.apply_to(state);
                if wanted > 0 {
                    state.stacks =
                        (state.definition()).map_or(wanted, |it| it.clamp_stacks(wanted));
                }
                wanted
            });
            match stacks {
                Some(0) => self.end_by(instance, EndReason::Removed, by),
                _ => self.propagate(instance),
            }
        }
        Ok(found.len())
    }
}
