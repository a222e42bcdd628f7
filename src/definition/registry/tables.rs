//! Building the registry from checked entries.

use std::{
    collections::BTreeSet,
    num::NonZeroU32,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU32, Ordering},
    },
};

use bevy::platform::collections::{HashMap, HashSet};

use super::{
    derived::derive_all, linker::Linker, links::LinkIndex, rule_index::RuleIndex,
    stat_node::StatNode, table::Table,
};
use crate::definition::{
    Action, Amount, Capture, CooldownDefinition, EffectDefinition, EffectId, HasFormulas,
    HitDefinition, KindDefinition, Ladder, Mistake, PoolAddress, PoolDefinition, PoolId,
    ResetSchedule, Rule, Rung, Scope, StatDefinition, StatId, Tag,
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
    pub(super) hits: Table<HitDefinition>,
    pub(super) rules: RuleIndex,
    pub(super) links: LinkIndex,
    /// Whether the effect of some level changes the `max` of its own pool.
    pub(super) has_resizing_levels: bool,
    pub(super) has_live_captures: bool,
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
            mut hits,
            links,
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
        hits.iter_mut().for_each(|hit| linker.link(hit));
        for cooldown in &mut cooldowns {
            linker.link(cooldown);
            cooldown.schedule = cooldown.resets.as_ref().and_then(|it| it.schedule().ok());
            linker.add_readers(&cooldown.rate, |readers| {
                readers.cooldowns.push(cooldown.id())
            });
        }
        let by_id = effects
            .iter()
            .zip(&orders.suppression)
            .map(|(effect, place)| (effect.id(), (effect, place.is_some())))
            .collect();
        let placed = effects
            .iter()
            .zip(&orders.suppression)
            .filter(|(_, place)| place.is_some());
        let suppressible = placed
            .flat_map(|(effect, _)| &effect.modifiers)
            .map(|modifier| modifier.stat)
            .collect();
        for pool in &mut pools {
            linker.link(pool);
            pool.ladder = ladder_of(pool, &by_id, &suppressible, &linker);
            linker.add_readers(pool.max.iter().chain(&pool.regen), |readers| {
                readers.pools.push(pool.id())
            });
        }
        drop(by_id);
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
        let mut links = LinkIndex {
            all: links
                .into_iter()
                .map(|link| (link, Default::default()))
                .collect(),
            pools: pools_named_by(&effects, &cooldowns)
                .filter_map(|id| Some((id, PoolAddress::split(id)?)))
                .collect(),
        };
        pools
            .iter()
            .for_each(|pool| _ = links.pools.remove(&pool.id()));
        linker.add_copies(&mut links);
        derive_all(&mut effects, &mut pools, &rules, &links, orders);
        let live = effects
            .iter()
            .filter(|effect| effect.capture == Capture::Live);
        for stat in live.flat_map(|effect| effect.derived.captures.iter()) {
            linker.nodes[stat.index.position()].readers.captures = true;
        }
        Self {
            rules,
            links,
            has_live_captures: linker.nodes.iter().any(|node| node.readers.captures),
            has_resizing_levels: pools
                .iter()
                .flat_map(|pool| pool.ladder.values())
                .any(|rung| rung.changes_max),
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
            hits: Table::new(hits),
            kinds: Table::new(kinds.iter().filter_map(|it| joined.remove(&it.id()))),
        }
    }
}

/// Each effect comes with whether it has a say in which others act. `suppressible` are the stats that such
/// effects modify.
fn ladder_of(
    pool: &PoolDefinition,
    effects: &HashMap<EffectId, (&EffectDefinition, bool)>,
    suppressible: &HashSet<StatId>,
    linker: &Linker,
) -> Ladder {
    let max = pool.max.as_ref().filter(|_| !pool.levels.is_empty());
    let behind_max = max.map(|max| linker.stats_behind(max)).unwrap_or_default();
    let rungs = pool.levels.iter().map(|level| {
        let (effect, has_a_say) = effects[&level.effect];
        let changes_max = effect
            .modifiers
            .iter()
            .any(|modifier| behind_max.contains(&modifier.stat))
            || has_a_say && !behind_max.is_disjoint(suppressible);
        (
            level.checked(),
            Rung {
                until: level.until.map(Amount::new),
                changes_max,
            },
        )
    });
    rungs.collect()
}

/// Wherever a pool may be that of another actor.
fn pools_named_by<'a>(
    effects: &'a [EffectDefinition],
    cooldowns: &'a [CooldownDefinition],
) -> impl Iterator<Item = PoolId> {
    let rules = || effects.iter().flat_map(|effect| &effect.rules);
    let ticks = effects.iter().filter_map(|effect| effect.tick.as_ref());
    let costs = rules()
        .map(|rule| &rule.cost)
        .chain(cooldowns.iter().map(|own| &own.cost));
    let actions = rules()
        .flat_map(Rule::all_actions)
        .chain(cooldowns.iter().flat_map(|own| &own.actions));
    (ticks.flat_map(|tick| [tick.drains, tick.fills]).flatten())
        .chain(costs.flat_map(|cost| &cost.0).map(|&(id, _)| id))
        .chain(actions.filter_map(Action::pool))
}

#[derive(PartialEq)]
pub(super) enum LoadState {
    Pending,
    Loaded,
}
