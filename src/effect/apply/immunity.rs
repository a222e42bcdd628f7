//! Immunity: an acting effect that `blocks` a tag refuses effects that have it.

use crate::{
    definition::{EffectDefinition, EffectFilter},
    effect::{EffectContext, EffectError},
};

impl EffectContext<'_> {
    #[inline]
    pub(crate) fn check_immunity(&self, definition: &EffectDefinition) -> Result<(), EffectError> {
        if !definition.derived.blockable {
            return Ok(());
        }
        let blockers = self.effects(EffectFilter::BLOCKS);
        for blocker in blockers.filter_map(|(_, effect)| effect.state.acting()) {
            if let Some(&tag) = (blocker.blocks.iter()).find(|tag| definition.tags.contains(tag)) {
                let by = blocker.id();
                return Err(EffectError::Blocked { by, tag });
            }
        }
        Ok(())
    }
}
