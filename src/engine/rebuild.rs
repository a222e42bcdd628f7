//! Making all that is not saved again: after a load, a clone, or new definitions.

use std::sync::Arc;

use bevy::ecs::entity::{Entity, EntityHashSet};

use super::{
    actor::{Actor, Role},
    chain::Chain,
    walk::Walk,
};
use crate::definition::KindDefinition;
use crate::engine::effect::Instance;
use crate::time::Binding;

/// What an actor is rebuilt from, beside its components.
#[derive(Default)]
pub(crate) struct Rebuild {
    pub(crate) binding: Binding,
    pub(crate) kind: Option<Arc<KindDefinition>>,
    /// The instances that stay as they are. Any other that the actor has had ends, and fires no rule.
    pub(crate) kept: EntityHashSet,
    /// Those that have come from a save or a clone.
    pub(crate) adopted: Vec<Instance>,
    /// The sources of its effects and the ends of its links that are no longer there.
    pub(crate) gone: Vec<Entity>,
}

impl Walk<'_> {
    /// It crosses no level by itself, so that gear and effects which a new actor gets next still count.
    pub(super) fn rebuild(&mut self, rebuild: Rebuild) {
        let binding = &rebuild.binding;
        let (definitions, missing) = (self.definitions, &mut self.engine.outbox.missing);
        if let Some(stats) = &mut self.actor.stats {
            stats.bind(definitions, rebuild.kind.clone(), missing);
            stats.binding = binding.share();
        }
        self.actor.effects.bind(binding);
        self.bind_instances(&rebuild.kept, rebuild.adopted);
        let Actor {
            stats,
            pools,
            cooldowns,
            ..
        } = &mut *self.actor;
        stats.iter_mut().for_each(|stats| stats.forget_changed());
        let (stats, missing) = (stats.as_ref(), &mut self.engine.outbox.missing);
        if let Some(pools) = pools {
            pools.bind(definitions, rebuild.kind.as_deref(), stats, missing);
            pools.0.bind(binding);
        }
        if let Some(cooldowns) = cooldowns {
            cooldowns.bind(definitions, stats, missing);
            cooldowns.0.bind(binding);
        }
        let changed = &mut self.step.changed;
        (changed.stats, changed.pools, changed.cooldowns) = (true, true, true);
        self.bind_links(&rebuild.gone);
        match self.actor.role {
            Role::Ready => self.lose_sources(&rebuild.gone),
            // A source that a restore cannot find was lost while the player was away.
            Role::Held => self.in_chain(Chain::NeverRuns, |walk| walk.lose_sources(&rebuild.gone)),
            Role::Replica | Role::Predicted => return,
        }
        if self.is_behind_patch() {
            self.engine.outbox.behind_patch.push(self.actor.id);
        }
    }
}
