//! What is worked out once about each effect, when the definitions are built.

use super::{
    captures::find_reaches,
    key::{find_basins, keys_of},
    links::LinkIndex,
    rule_index::RuleIndex,
};
use crate::definition::check::validate::Orders;
use std::sync::Arc;

use bevy::platform::collections::{HashMap, HashSet};

use crate::definition::{
    Basin, EffectDefinition, HitId, Key, Place, PoolAddress, PoolDefinition, StatLink, Tag, Tags,
    When,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Derived {
    /// Whether it or a follow-up has a formula to read. Others are applied without reading stats.
    pub(crate) has_formulas: bool,
    /// The stats of its source that it, or whatever it can lead to, may read. Sorted by index.
    pub(crate) captures: Arc<[StatLink]>,
    /// The tags with which the effects that get those stats from it read them.
    pub(crate) heirs_tags: Box<[Tags]>,
    /// `None` if nothing has a say in whether it acts, and it has a say in nothing.
    pub(crate) place: Option<Place>,
    /// That of the pools which its ticks move.
    pub(crate) basin: Option<Basin>,
    pub(crate) drains: Option<PoolAddress>,
    pub(crate) fills: Option<PoolAddress>,
    /// Whether it and its source must share a timeline.
    pub(crate) is_tied_to_source: bool,
    pub(crate) is_tied_to_target: bool,
    /// What its ticks deal.
    pub(crate) hit: Option<HitId>,
    /// Those of its hits, with which it also reads its source's stats.
    pub(crate) tags: Tags,
    /// Whether a `Receiving` rule waits for one of them.
    pub(crate) is_screened: bool,
    pub(crate) has_tick_rules: bool,
    /// Whether a rule of its own, or of another effect, waits for its application.
    pub(crate) causes_rules_on_apply: bool,
    pub(crate) causes_rules_on_end: bool,
    /// Those of its tags that some effect blocks.
    pub(crate) blockable_tags: Box<[Tag]>,
    /// How many levels name it.
    pub(crate) levels: usize,
    pub(crate) keys: Box<[Key]>,
}

impl Derived {
    /// Whether each of its ticks matters at its own instant: it moves a pool, hits, or fires a rule.
    #[inline]
    pub(crate) fn walks_ticks(&self) -> bool {
        self.has_tick_rules || self.basin.is_some() || self.hit.is_some()
    }
}

/// The formulas must have been linked.
pub(super) fn derive_all(
    effects: &mut [EffectDefinition],
    pools: &mut [PoolDefinition],
    rules: &RuleIndex,
    links: &LinkIndex,
    orders: &Orders,
) {
    let blocked = HashSet::<_>::from_iter(effects.iter().flat_map(|it| &it.blocks).copied());
    let mut levels = HashMap::<_, usize>::new();
    for level in pools.iter().flat_map(|pool| &pool.levels) {
        *levels.entry(level.effect).or_default() += 1;
    }
    let (reaches, basins) = (find_reaches(effects), find_basins(pools, effects, links));
    for (at, (effect, reaches)) in effects.iter_mut().zip(reaches).enumerate() {
        let tags = || effect.tags.iter().copied();
        let is_awaited =
            |when: fn(Tag) -> When| tags().any(|tag| rules.awaited.contains(&when(tag)));
        let has_rule = |wanted: fn(When) -> bool| effect.rules.iter().any(|rule| wanted(rule.when));
        let live = [
            effect.rate.as_ref(),
            effect.tick_rate(),
            effect.live_tick_amount(),
        ];
        let read_once = [&effect.condition, &effect.magnitude, &effect.scale];
        let tick = effect.tick.as_ref();
        let [drains, fills] = [
            tick.and_then(|own| own.drains),
            tick.and_then(|own| own.fills),
        ]
        .map(|id| Some(links.address(id?)));
        effect.derived = Derived {
            has_formulas: live.iter().any(Option::is_some)
                || read_once.iter().any(|formula| formula.is_some())
                || !reaches.captures.is_empty(),
            captures: reaches.captures,
            heirs_tags: reaches.heirs_tags,
            place: orders.suppression[at],
            basin: drains.or(fills).map(|address| basins[&address.pool]),
            drains,
            fills,
            is_tied_to_source: reaches.source,
            is_tied_to_target: reaches.target,
            hit: tick.and_then(|own| own.hit),
            tags: tags().collect(),
            is_screened: is_awaited(When::Receiving),
            has_tick_rules: has_rule(|when| when == When::Ticked),
            causes_rules_on_apply: has_rule(|when| when == When::Applied)
                || is_awaited(When::Received),
            causes_rules_on_end: has_rule(|when| matches!(when, When::Expired | When::Ended))
                || is_awaited(When::Lost),
            blockable_tags: tags().filter(|tag| blocked.contains(tag)).collect(),
            levels: levels.get(&effect.id()).copied().unwrap_or(0),
            keys: Box::default(),
        };
        effect.derived.keys = keys_of(effect);
    }
}
