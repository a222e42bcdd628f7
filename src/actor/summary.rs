use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    definition::{EffectDefinition, Variable},
    time::Span,
};

/// The actor's effects that some cooldown depends on, oldest first, without frozen ones.
///
/// `CooldownsMut` reads this cache. If it read the effects themselves, it would conflict with
/// queries that games already have beside it. An actor gets one with its first such effect.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct EffectSummary(pub(crate) Vec<SummarizedEffect>);

pub(crate) struct SummarizedEffect {
    pub(crate) definition: Arc<EffectDefinition>,
    pub(crate) stacks: u32,
    pub(crate) is_acting: bool,
    /// The time until it ends at its current rate, if it will.
    pub(crate) until_end: Option<Span>,
}

impl EffectSummary {
    pub(crate) fn count_down(&mut self, span: Span) {
        for until_end in self.0.iter_mut().flat_map(|it| &mut it.until_end) {
            *until_end = *until_end - span;
        }
    }

    /// The value of a `stacks.` or `tag.` name.
    pub(crate) fn value(&self, variable: &Variable) -> f64 {
        let mut effects = self.0.iter();
        match variable {
            Variable::Stacks(id) => (effects.filter(|it| it.definition.id() == *id))
                .map(|it| f64::from(it.stacks))
                .sum(),
            Variable::Tag(tag) => {
                (effects.any(|it| it.is_acting && it.definition.tags.contains(tag))).into()
            }
            other => other.default_value(),
        }
    }
}
