//! Building an actor's stat cache from the definitions, its gear and its effects.

use std::{mem, sync::Arc};

use super::{cache::StatCache, evaluate::ModifierOwner, state::Stats};
use crate::definition::{Definitions, KindDefinition, Modifier};
use crate::engine::effect::{Instance, InstanceList};
use crate::event::MissingDefinition;
use crate::format::v1::Bases;
use crate::time::Binding;

impl Stats {
    pub(in crate::engine) fn newest_serial(&self) -> u64 {
        self.newest
    }

    /// Replaces the modifiers of one instance.
    #[inline]
    pub(in crate::engine) fn set_effect_modifiers(
        &mut self,
        modifiers: &[Modifier],
        owner: ModifierOwner,
    ) {
        self.cache
            .iter_mut()
            .for_each(|cache| cache.remove(owner.origin));
        self.add_effect_modifiers([(modifiers, owner)]);
    }

    #[inline]
    pub(in crate::engine) fn add_effect_modifiers<'a>(
        &mut self,
        effects: impl IntoIterator<Item = (&'a [Modifier], ModifierOwner)>,
    ) {
        if let Some(cache) = &mut self.cache {
            for (modifiers, owner) in effects {
                self.newest = self.newest.max(owner.serial);
                modifiers
                    .iter()
                    .for_each(|modifier| cache.add(modifier, owner));
            }
            cache.recompute();
        }
    }

    /// Shows the values that a restore is about to give, and changes no saved state. Rebuilding the actor
    /// ends the preview.
    pub(crate) fn preview(
        &mut self,
        definitions: &Definitions,
        kind: Option<Arc<KindDefinition>>,
        bases: Option<Bases>,
        instances: Vec<Instance>,
    ) {
        let own_bases = bases.map(|bases| mem::replace(&mut self.bases, bases));
        self.bind(definitions, kind, &mut Vec::new());
        let own_newest = self.newest;
        self.add_effect_modifiers(InstanceList::bound(instances, definitions).modifiers());
        (self.previews_bases, self.newest) = (own_bases.is_some(), own_newest);
        if let Some(own_bases) = own_bases {
            self.bases = own_bases;
        }
        (self.binding, self.restored) = (Binding::default(), true);
    }

    /// Computes afresh from the bases and the gear.
    pub(crate) fn bind(
        &mut self,
        definitions: &Definitions,
        kind: Option<Arc<KindDefinition>>,
        missing: &mut Vec<MissingDefinition>,
    ) {
        self.previews_bases = false;
        let mut cache = StatCache::new(definitions.share());
        let mut resolve = |stat| {
            let index = definitions.stat_index(stat);
            missing.extend(index.is_none().then_some(MissingDefinition::Stat(stat)));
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
        #[cfg(feature = "replicon")]
        self.received
            .iter()
            .for_each(|one| _ = one.write_to(&mut cache));
        cache.recompute();
        if self.cache.is_none() {
            // An actor's first values are not announced.
            cache.take_changes().for_each(drop);
        }
        self.cache = Some(cache);
    }

    /// Takes the bases of the kind that the actor now has. A preview must be made again instead.
    pub(crate) fn set_kind(&mut self, kind: Option<Arc<KindDefinition>>) {
        if let Some(cache) = self.cache.as_mut().filter(|_| !self.previews_bases) {
            cache.set_kind(kind, &self.bases);
            cache.recompute();
        }
    }
}
