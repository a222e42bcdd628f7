//! How `Stats` meets the rest of the plugin: the definitions, the effects and the events.

use std::mem;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    Bases, Grant, Origin, Stats,
    sheet::{News, Sheet},
};
use crate::{
    actor::{MissingDefinition, report_missing},
    definition::{Definitions, Modifier, StatId},
    time::Rate,
};

/// A stat's final value has changed.
///
/// It is sent after [`BuffSystems::Reap`](crate::BuffSystems::Reap) and again in [`PostUpdate`],
/// once for the net change since the last one. Swapping a buff for an equal one sends none, and
/// nor do the values that an actor is spawned with.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StatChanged {
    /// The actor.
    pub entity: Entity,
    /// The stat.
    pub id: StatId,
    /// Its value before.
    pub old: f64,
    /// Its value now.
    pub new: f64,
    /// Whether the change is saved state coming back, with what the absence did to it, or the
    /// reset for another save slot. Do not show it as a gain or a loss.
    pub restored: bool,
}

impl Stats {
    pub(crate) fn is_linked(&self) -> bool {
        self.linked
    }

    pub(crate) fn newest_serial(&self) -> u64 {
        self.newest
    }

    /// Adds an effect's modifiers. Call [`recompute`](Self::recompute) when done.
    pub(crate) fn grant(&mut self, modifiers: &[Modifier], grant: Grant) {
        self.newest = self.newest.max(grant.serial);
        if let Some(sheet) = &mut self.sheet {
            for modifier in modifiers {
                sheet.add(modifier, grant);
            }
        }
    }

    /// Removes an effect's modifiers. Call [`recompute`](Self::recompute) when done.
    pub(crate) fn revoke(&mut self, instance: Entity) {
        if let Some(sheet) = &mut self.sheet {
            sheet.remove(Origin::Effect(instance));
        }
    }

    pub(crate) fn recompute(&mut self) {
        if let Some(sheet) = &mut self.sheet {
            sheet.recompute();
        }
    }

    /// Whether a stat that paces ticks has changed since this was last asked.
    pub(crate) fn take_tick_rates_changed(&mut self) -> bool {
        let sheet = self.sheet.as_mut();
        sheet.is_some_and(|sheet| mem::take(&mut sheet.news.tick_rates))
    }

    /// The same for a stat that paces cooldowns.
    pub(crate) fn take_recharge_rates_changed(&mut self) -> bool {
        let sheet = self.sheet.as_mut();
        sheet.is_some_and(|sheet| mem::take(&mut sheet.news.recharge_rates))
    }

    /// Whether anything is left to follow up on or to announce.
    pub(crate) fn has_news(&self) -> bool {
        let news = self.sheet.as_ref().map(|sheet| sheet.news);
        !self.linked
            || self.restored
            || self.has_new_gear()
            || news.is_some_and(|news| news != News::default())
    }

    /// Shows the values that a restore is about to give, and changes no saved state. `effects` are
    /// the modifiers of those that will act. Linking the actor ends the preview.
    pub(crate) fn preview<'a>(
        &mut self,
        definitions: &Definitions,
        bases: Option<Bases>,
        effects: impl Iterator<Item = (&'a [Modifier], Grant)>,
    ) {
        let own_bases = bases.map(|bases| mem::replace(&mut self.bases, bases));
        self.bind(definitions);
        let own_newest = self.newest;
        effects.for_each(|(modifiers, grant)| self.grant(modifiers, grant));
        self.recompute();
        (self.previews_bases, self.newest) = (own_bases.is_some(), own_newest);
        if let Some(own_bases) = own_bases {
            self.bases = own_bases;
        }
        (self.linked, self.restored) = (false, true);
    }

    /// Computes afresh from the bases and the gear, and returns the stats that are not defined.
    fn bind(&mut self, definitions: &Definitions) -> Vec<StatId> {
        self.previews_bases = false;
        let mut sheet = Sheet::new(definitions.clone());
        let mut missing = Vec::new();
        let mut resolve = |stat| {
            let index = definitions.stat_index(stat);
            missing.extend(index.is_none().then_some(stat));
            index
        };
        if let Some(old) = &self.sheet {
            sheet.succeed(old);
        }
        for (saved, base) in mem::take(&mut self.bases.0) {
            let stat = definitions.current_stat(saved);
            // Where a save has both names, today's wins.
            if stat == saved || !self.bases.0.contains_key(&stat) {
                self.bases.0.insert(stat, base);
            }
        }
        for (&stat, &base) in &self.bases.0 {
            if let Some(index) = resolve(stat) {
                sheet.set_base(index, base);
            }
        }
        for gear in &mut self.gear {
            gear.modifier.stat = definitions.current_stat(gear.modifier.stat);
            resolve(gear.modifier.stat);
            sheet.add(&gear.modifier, gear.grant());
            self.newest = self.newest.max(gear.grant().serial);
        }
        sheet.recompute();
        if self.sheet.is_none() {
            // An actor's first values are no change.
            sheet.take_changes().for_each(drop);
        }
        self.sheet = Some(sheet);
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
    let definitions = world.get_resource::<Definitions>().cloned();
    if let Some(mut stats) = world.get_mut::<Stats>(context.entity) {
        stats.linked = false;
        if let Some(definitions) = definitions.filter(Definitions::is_loaded) {
            stats.bind(&definitions);
        }
    }
    let entity = context.entity;
    world.commands().trigger(StatsInserted { entity });
}

/// Recomputes an actor's stats without its effects, which the caller grants next.
pub(crate) fn bind_stats(world: &mut World, actor: Entity, definitions: &Definitions) {
    let Some(mut stats) = world.get_mut::<Stats>(actor) else {
        return;
    };
    stats.linked = true;
    for stat in stats.bind(definitions) {
        report_missing(world, MissingDefinition::Stat(stat));
    }
}

/// The events for what has changed since the last call.
pub(crate) fn announce_changes(entity: Entity, stats: &mut Stats, events: &mut Vec<StatChanged>) {
    let restored = mem::take(&mut stats.restored);
    let changes = stats.sheet.iter_mut().flat_map(Sheet::take_changes);
    events.extend(changes.map(|(id, old, new)| StatChanged {
        entity,
        id,
        old,
        new,
        restored,
    }));
}

/// A `scale` or `rate` stat as a factor on time. An actor without `Stats` has the defined value.
#[inline]
pub(crate) fn factor(
    stat: Option<StatId>,
    stats: Option<&Stats>,
    definitions: &Definitions,
) -> Rate {
    let Some(stat) = stat else { return Rate::ONE };
    let own = stats.and_then(|stats| stats.sheet.as_ref());
    let value = match own {
        Some(sheet) => (sheet.definitions.stat_index(stat)).map(|index| sheet.value(index)),
        None => (definitions.stat_index(stat)).map(|index| definitions.node(index).untouched),
    };
    value.map_or(Rate::ONE, Rate::new)
}
