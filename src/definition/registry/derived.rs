//! What is worked out once about each effect, when the definitions are built.

use bevy::platform::collections::HashSet;

use crate::definition::{EffectDefinition, EffectMask, Expiry, Tag, TickDefinition};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Derived {
    /// Whether some effect blocks one of its tags. Others need not look for a blocker.
    pub(crate) blockable: bool,
    pub(crate) mask: EffectMask,
    pub(crate) walk_at_expiry: WalkAtExpiry,
}

/// Whether an instance's expiry has consequences, so that the fast pass must leave it to the walk.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum WalkAtExpiry {
    Never,
    /// If the game has bound a marker to one of its tags.
    IfMarked,
    #[default]
    Always,
}

impl Derived {
    /// `blocked` has the tags that some effect blocks.
    pub(crate) fn of(effect: &EffectDefinition, blocked: &HashSet<Tag>) -> Self {
        Self {
            blockable: effect.tags.iter().any(|tag| blocked.contains(tag)),
            mask: EffectMask::of(effect),
            walk_at_expiry: WalkAtExpiry::of(effect),
        }
    }
}

impl WalkAtExpiry {
    /// Every field is named, so that a new one does not compile until it has been decided here.
    fn of(effect: &EffectDefinition) -> Self {
        let EffectDefinition {
            modifiers,
            tick,
            expiry,
            tags,
            exclusive,
            then,
            // Read when an effect is applied.
            duration: _,
            scale: _,
            stacking: _,
            max_stacks: _,
            per_source: _,
            blocks: _,
            removes: _,
            // Not read while played time passes.
            ends_with_source: _,
            offline: _,
            id: _,
            name: _,
            description: _,
            icon: _,
            formerly: _,
            data: _,
            derived: _,
        } = effect;
        let ticks_at_expiry = |tick: &TickDefinition| {
            let TickDefinition {
                partial,
                every: _,
                amount: _,
                rate: _,
                on_apply: _,
                restart: _,
            } = tick;
            *partial
        };
        let starts_again = match expiry {
            Expiry::Clear => false,
            Expiry::OneStack => true,
        };
        let affects_others = !modifiers.is_empty() || exclusive.is_some() || then.is_some();
        if affects_others || starts_again || tick.as_ref().is_some_and(ticks_at_expiry) {
            Self::Always
        } else if tags.is_empty() {
            Self::Never
        } else {
            Self::IfMarked
        }
    }
}
