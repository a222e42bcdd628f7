//! Building an actor's stat cache from the definitions, its gear and its effects.

use std::{mem, sync::Arc};

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{ModifierOwner, Origin, Stats, check_gear_sources};
use crate::{
    actor::{CacheVersion, MissingDefinition, is_replica, kind_of, report_missing},
    definition::{Definitions, KindDefinition, Modifier, StatId},
    engine::stat::StatCache,
    format::v1::Bases,
};

impl Stats {
    pub(crate) fn is_built(&self) -> bool {
        self.built.0.is_some()
    }

    pub(crate) fn newest_serial(&self) -> u64 {
        self.newest
    }

    /// Adds an effect's modifiers. Call [`recompute`](Self::recompute) when done.
    pub(crate) fn add_effect_modifiers(&mut self, modifiers: &[Modifier], owner: ModifierOwner) {
        self.newest = self.newest.max(owner.serial);
        if let Some(cache) = &mut self.cache {
            for modifier in modifiers {
                cache.add(modifier, owner);
            }
        }
    }

    /// Removes an effect's modifiers. Call [`recompute`](Self::recompute) when done.
    pub(crate) fn remove_effect_modifiers(&mut self, instance: Entity) {
        if let Some(cache) = &mut self.cache {
            cache.remove(Origin::Effect(instance));
        }
    }

    pub(crate) fn recompute(&mut self) {
        if let Some(cache) = &mut self.cache {
            cache.recompute();
        }
    }

    /// Shows the values that a restore is about to give, and changes no saved state. `effects` are
    /// the modifiers of those that will act. Rebuilding the actor ends the preview.
    pub(crate) fn preview<'a>(
        &mut self,
        definitions: &Definitions,
        kind: Option<Arc<KindDefinition>>,
        bases: Option<Bases>,
        effects: impl Iterator<Item = (&'a [Modifier], ModifierOwner)>,
    ) {
        let own_bases = bases.map(|bases| mem::replace(&mut self.bases, bases));
        self.bind(definitions, kind);
        let own_newest = self.newest;
        effects.for_each(|(modifiers, owner)| self.add_effect_modifiers(modifiers, owner));
        self.recompute();
        (self.previews_bases, self.newest) = (own_bases.is_some(), own_newest);
        if let Some(own_bases) = own_bases {
            self.bases = own_bases;
        }
        (self.built, self.restored) = (default(), true);
    }

    /// Computes afresh from the bases and the gear, and returns the stats that are not defined.
    fn bind(
        &mut self,
        definitions: &Definitions,
        kind: Option<Arc<KindDefinition>>,
    ) -> Vec<StatId> {
        self.previews_bases = false;
        let mut cache = StatCache::new(definitions.share());
        let mut missing = Vec::new();
        let mut resolve = |stat| {
            let index = definitions.stat_index(stat);
            missing.extend(index.is_none().then_some(stat));
            index
        };
        if let Some(old) = &self.cache {
            cache.inherit_announced(old);
        }
        for (saved, base) in mem::take(&mut self.bases.0) {
            let stat = definitions.current_stat(saved);
            // Where a save has both names, today's wins.
            if stat == saved || !self.bases.0.contains_key(&stat) {
                self.bases.0.insert(stat, base);
            }
        }
        cache.set_kind(kind, &self.bases);
        for (&stat, &base) in &self.bases.0 {
            if let Some(index) = resolve(stat) {
                cache.set_base(index, base);
            }
        }
        self.gear.edit_each(|gear| {
            gear.modifier.stat = definitions.current_stat(gear.modifier.stat);
            resolve(gear.modifier.stat);
            cache.add(&gear.modifier, gear.owner());
            self.newest = self.newest.max(gear.owner().serial);
        });
        cache.recompute();
        if self.cache.is_none() {
            // An actor's first values are not announced.
            cache.take_changes().for_each(drop);
        }
        self.cache = Some(cache);
        missing
    }
}

/// An actor has been given `Stats`. Saved state that is on its way to it must show in them.
#[derive(EntityEvent)]
pub(crate) struct StatsInserted {
    pub(crate) entity: Entity,
}

/// Lets a new actor's stats be read in the frame of its spawn.
pub(super) fn bind_on_insert(mut world: DeferredWorld, context: HookContext) {
    let definitions = world.get_resource::<Definitions>().map(Definitions::share);
    let kind = kind_of(&world, context.entity).cloned();
    if let Some(mut stats) = world.get_mut::<Stats>(context.entity) {
        stats.built = default();
        if let Some(definitions) = definitions.filter(|it| it.is_loaded()) {
            stats.bind(&definitions, kind);
        }
    }
    let entity = context.entity;
    world.commands().trigger(StatsInserted { entity });
}

/// Recomputes an actor's stats without its effects, which the caller adds next.
pub(crate) fn rebuild_stats(world: &mut World, actor: Entity, definitions: &Definitions) {
    let built = CacheVersion::<Stats>::renew(world.get_mut(actor));
    let kind = kind_of(world, actor).cloned();
    let Some(mut stats) = world.get_mut::<Stats>(actor) else {
        return;
    };
    stats.built = built;
    for stat in stats.bind(definitions, kind) {
        report_missing(world, MissingDefinition::Stat(stat));
    }
    // On a client, only the server removes gear.
    if !is_replica(world, actor) {
        check_gear_sources(world, actor);
    }
}

/// Gives an actor the bases of the kind that it now has.
pub(crate) fn follow_kind(world: &mut World, entity: Entity) {
    let kind = kind_of(world, entity).cloned();
    let Some(mut stats) = world.get_mut::<Stats>(entity) else {
        return;
    };
    let Stats {
        cache,
        bases,
        previews_bases,
        ..
    } = &mut *stats;
    if *previews_bases {
        world.trigger(StatsInserted { entity });
    } else if let Some(cache) = cache {
        cache.set_kind(kind, bases);
        cache.recompute();
    }
}
