//! Building the registry from checked entries.

use std::{
    collections::BTreeSet,
    num::NonZeroU32,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU32, Ordering},
    },
};

use bevy::platform::collections::HashMap;

use super::{
    derived::derive_all, link::Linker, rule_index::RuleIndex, stat_node::StatNode, table::Table,
};
use crate::definition::{
    CooldownDefinition, EffectDefinition, HasFormulas, KindDefinition, Ladder, Mistake,
    PoolDefinition, ResetSchedule, Scope, StatDefinition, Tag,
    check::{error::NearestNames, validate::Orders},
    schema::set::Sections,
};

pub(super) struct Tables {
    pub(super) state: LoadState,
    pub(super) build: BuildId,
    pub(super) stats: Table<StatDefinition>,
    pub(super) nodes: Vec<StatNode>,
    pub(super) effects: Table<EffectDefinition>,
    pub(super) cooldowns: Table<CooldownDefinition>,
    pub(super) pools: Table<PoolDefinition>,
    pub(super) kinds: Table<KindDefinition>,
    pub(super) rules: RuleIndex,
    /// They are found last, from the finished definitions.
    pub(super) warnings: OnceLock<Vec<Mistake>>,
    pub(super) reset_schedules: Vec<ResetSchedule>,
    /// Those that some effect has.
    pub(super) tags: BTreeSet<Tag>,
    pub(super) nearest_tags: NearestNames<Tag>,
}

/// Tells one build of the definitions from another, whose stats may have other indexes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BuildId(NonZeroU32);

impl BuildId {
    pub(super) fn new() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NonZeroU32::MIN.saturating_add(NEXT.fetch_add(1, Ordering::Relaxed)))
    }
}

impl Tables {
    pub(super) fn new(all: Sections, orders: &Orders, state: LoadState) -> Self {
        let Sections {
            stats,
            mut effects,
            mut cooldowns,
            mut pools,
            kinds,
        } = all;
        let mut stats = Vec::from_iter(orders.stats.iter().map(|&at| stats[at].clone()));
        let mut linker = Linker::new(&mut stats);
        for effect in &mut effects {
            linker.link(effect);
            let live = effect
                .formulas()
                .filter(|&(_, scope, _)| scope == Scope::LiveInEffect);
            linker.add_readers(live.map(|(.., formula)| formula), |readers| {
                readers.effects = true
            });
        }
        for cooldown in &mut cooldowns {
            linker.link(cooldown);
            cooldown.schedule = cooldown.resets.as_ref().and_then(|it| it.schedule().ok());
            linker.add_readers(&cooldown.rate, |readers| {
                readers.cooldowns.push(cooldown.id())
            });
        }
        for pool in &mut pools {
            linker.link(pool);
            pool.ladder = Ladder::new(&pool.levels);
            linker.add_readers(pool.max.iter().chain(&pool.regen), |readers| {
                readers.pools.push(pool.id())
            });
        }
        let mut joined = HashMap::<_, Arc<KindDefinition>>::new();
        for &at in &orders.kinds {
            let parent = kinds[at].extends.and_then(|id| joined.get(&id).cloned());
            // A clone of a kind that is in use may have been joined with other ancestors.
            let kind = KindDefinition {
                parent,
                whole: OnceLock::new(),
                ..kinds[at].clone()
            };
            joined.insert(kind.id(), Arc::new(kind));
        }
        let rules = RuleIndex::new(&mut effects, &mut cooldowns);
        derive_all(&mut effects, &mut pools, &rules, orders);
        Self {
            rules,
            warnings: OnceLock::new(),
            reset_schedules: cooldowns.iter().filter_map(|it| it.schedule).collect(),
            state,
            build: linker.build,
            nodes: linker.nodes,
            tags: effects.iter().flat_map(|e| &e.tags).copied().collect(),
            nearest_tags: NearestNames::new(),
            stats: Table::new(stats),
            effects: Table::new(effects),
            cooldowns: Table::new(cooldowns),
            pools: Table::new(pools),
            kinds: Table::new(kinds.iter().filter_map(|it| joined.remove(&it.id()))),
        }
    }
}

#[derive(PartialEq)]
pub(super) enum LoadState {
    Pending,
    Loaded,
}
