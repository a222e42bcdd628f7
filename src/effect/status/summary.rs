//! Keeping the `EffectSummary` that cooldowns read.

use std::mem;

use bevy::prelude::*;

use crate::{
    actor::{EffectSummary, SummarizedEffect},
    definition::EffectFilter,
    effect::{Effect, EffectContext, instance::state::Status},
    time::Span,
};

impl EffectContext<'_> {
    #[inline]
    pub(crate) fn update_summary(&mut self) {
        if mem::take(&mut self.walk.summary_changed) {
            self.write_summary();
        }
    }

    fn write_summary(&mut self) {
        let summarize = |(_, effect): (Entity, &Effect)| {
            let state = &effect.state;
            let is_seen = state.is_summarized() && state.status != Status::Frozen;
            Some(SummarizedEffect {
                definition: state.definition().filter(|_| is_seen)?.clone(),
                stacks: state.stacks,
                is_acting: effect.is_acting(),
                until_end: effect.remaining_at_rate().map(Span::from),
            })
        };
        let effects = Vec::from_iter(self.effects(EffectFilter::SUMMARIZED).filter_map(summarize));
        let Ok(mut actor) = self.world.get_entity_mut(self.step.actor) else {
            return;
        };
        if let Some(mut summary) = actor.get_mut::<EffectSummary>() {
            summary.0 = effects;
        } else if !effects.is_empty() {
            actor.insert(EffectSummary(effects));
        }
    }
}
