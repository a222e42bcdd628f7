//! All definitions in force, and the ways to look them up.

use std::{fmt, mem, ops::Deref, sync::Arc};

use bevy::prelude::*;

use super::{
    linker::parse_formulas,
    stat_node::StatNode,
    tables::{LoadState, Tables},
};
use crate::definition::{
    CooldownDefinition, CooldownId, DefinitionError, DefinitionSet, EffectDefinition, EffectId,
    Formula, FormulaError, HitDefinition, HitId, KindDefinition, KindId, LinkId, Mistake, Modifier,
    PoolAddress, PoolDefinition, PoolId, ReadLink, ResetSchedule, Scope, SignalId, StatDefinition,
    StatId, StatIndex, StatLink, Tag, UnknownId, Variable, When, Writer,
    check::{
        error::unknown,
        validate::validate,
        warnings::{Counts, find_warnings},
    },
    schema::set::Sections,
};

/// Every stat, effect, cooldown, pool, kind and hit that the game knows, checked against each other.
///
/// The plugin builds this resource from files and sets, and a game only reads it.
/// [`DefinitionsExt`](crate::definition::DefinitionsExt) adds, overlays and removes those.
#[derive(Resource)]
pub struct Definitions {
    tables: Arc<Tables>,
    /// Changes have been gathered that it does not have yet.
    pub(crate) is_outdated: bool,
}

/// [`Definitions`] outside a world, which this dereferences to. A clone is cheap.
#[derive(Debug)]
pub struct CheckedDefinitions(pub(in crate::definition) Definitions);

impl Deref for CheckedDefinitions {
    type Target = Definitions;

    #[inline]
    fn deref(&self) -> &Definitions {
        &self.0
    }
}

impl Clone for CheckedDefinitions {
    #[inline]
    fn clone(&self) -> Self {
        self.share()
    }
}

/// A run condition: the [`Definitions`] have loaded, so stats can be read.
pub fn definitions_loaded(definitions: Option<Res<Definitions>>) -> bool {
    definitions.is_some_and(|definitions| definitions.is_loaded())
}

impl Definitions {
    fn of(tables: Arc<Tables>) -> Self {
        Self {
            tables,
            is_outdated: false,
        }
    }

    /// Joins sets, which may refer to each other, with no `App`: for a tool or a test.
    ///
    /// # Errors
    ///
    /// With every unknown reference, duplicate id, cycle and impossible value.
    pub fn check(
        sets: impl IntoIterator<Item = DefinitionSet>,
    ) -> Result<CheckedDefinitions, DefinitionError> {
        let mut sets = Vec::from_iter(sets);
        parse_formulas(&mut sets);
        let orders = validate(&sets)?;
        let mut all = Sections::default();
        let empty = |mut set: DefinitionSet| {
            let counts = Counts::of(&set.sections);
            all.append(mem::take(&mut set.sections));
            (set, counts)
        };
        let sets = Vec::from_iter(sets.into_iter().map(empty));
        let built = Self::of(Arc::new(Tables::new(all, &orders, LoadState::Loaded)));
        built
            .tables
            .warnings
            .get_or_init(|| find_warnings(&built, &sets));
        Ok(CheckedDefinitions(built))
    }

    /// Parses and checks the text of one file, with no asset server.
    ///
    /// # Errors
    ///
    /// Those of [`DefinitionSet::from_ron`] and [`Definitions::check`].
    pub fn from_ron(text: &str) -> Result<CheckedDefinitions, DefinitionError> {
        Self::check([DefinitionSet::from_ron("definitions", text)?])
    }

    /// Stands in for definitions that are still on their way. Commands wait until it is replaced.
    pub(crate) fn pending() -> Self {
        Self::of(Arc::new(Tables::new(
            default(),
            &default(),
            LoadState::Pending,
        )))
    }

    /// Whether the definitions have arrived.
    #[inline]
    pub fn is_loaded(&self) -> bool {
        self.tables.state == LoadState::Loaded
    }

    /// What is legal but surely not meant, such as `PercentAdd(20)` for 20%, each with its likely fix. The
    /// plugin logs them too. There are at most 100.
    ///
    /// | Warning | Likely fix |
    /// |---|---|
    /// | A percent op of 10 or more, with either sign, or a `Pandemic` over 1 | Write a fraction: 0.2 is 20% |
    /// | An `Extend` below the duration | Write the longest total time, not the time to add |
    /// | A tick that can never come | Give `every` a unit. A plain number means seconds |
    /// | Modifiers on an instant effect | Give it a duration |
    /// | A `scale` that is 0 with the default stats | Give the stat `base: 1`, because a scale multiplies |
    /// | A pool with a `delay` and no positive `regen` | Remove it. To pause a negative `regen`, let an effect modify a stat that it reads |
    /// | A `Shift` pool with a level that lowers its `max` | Use `Keep`, or leaving the level can heal |
    /// | A tag that no effect has | Check the spelling, unless a later file adds the tag |
    /// | A `ToOther` under `Lost`, or a `signal.amount` under no signal | Use `ToSource`, or `this.magnitude` |
    /// | A signal, or the kind or tag of a hit, that differs by one letter from another. It is also logged when the game sends such a signal | Check the spelling |
    /// | Only percentages modify a stat whose base is 0, or a `rate` is 0 and nothing raises it | Give the stat `base: 1` |
    /// | An `ApplyWith` with more stacks than `max_stacks` | Raise that |
    /// | A rule that cannot fire: `Expired` on a permanent effect, one that waits on an instant effect, or an `else` with no check | Give the effect a duration, or the rule a check |
    /// | Two rules that each deal a hit which the other answers on the same side | Let them wait for a tag that these hits lack, or they multiply |
    pub fn warnings(&self) -> &[Mistake] {
        self.tables.warnings.get().map_or(&[], Vec::as_slice)
    }

    /// The stat with this id.
    pub fn stat(&self, id: impl Into<StatId>) -> Option<&StatDefinition> {
        self.tables.stats.get(id.into()).map(Arc::as_ref)
    }

    /// The effect with this id.
    pub fn effect(&self, id: impl Into<EffectId>) -> Option<&EffectDefinition> {
        self.tables.effects.get(id.into()).map(Arc::as_ref)
    }

    /// The cooldown with this id.
    pub fn cooldown(&self, id: impl Into<CooldownId>) -> Option<&CooldownDefinition> {
        self.tables.cooldowns.get(id.into()).map(Arc::as_ref)
    }

    /// The pool with this id.
    pub fn pool(&self, id: impl Into<PoolId>) -> Option<&PoolDefinition> {
        self.shared_pool(id.into()).map(Arc::as_ref)
    }

    /// The kind of actor with this id.
    pub fn kind(&self, id: impl Into<KindId>) -> Option<&KindDefinition> {
        self.tables.kinds.get(id.into()).map(Arc::as_ref)
    }

    /// The kind of hit with this id.
    #[inline]
    pub fn hit(&self, id: impl Into<HitId>) -> Option<&HitDefinition> {
        self.tables.hits.get(id.into()).map(Arc::as_ref)
    }

    /// Every stat, as written, except that each comes after those it is derived from.
    pub fn stats(&self) -> impl ExactSizeIterator<Item = &StatDefinition> {
        self.tables.stats.iter()
    }

    /// Every effect, as written.
    pub fn effects(&self) -> impl ExactSizeIterator<Item = &EffectDefinition> {
        self.tables.effects.iter()
    }

    /// Every cooldown, as written.
    pub fn cooldowns(&self) -> impl ExactSizeIterator<Item = &CooldownDefinition> {
        self.tables.cooldowns.iter()
    }

    /// Every pool, as written.
    pub fn pools(&self) -> impl ExactSizeIterator<Item = &PoolDefinition> {
        self.tables.pools.iter()
    }

    /// Every kind of actor, as written.
    pub fn kinds(&self) -> impl ExactSizeIterator<Item = &KindDefinition> {
        self.tables.kinds.iter()
    }

    /// Every kind of hit, as written.
    pub fn hits(&self) -> impl ExactSizeIterator<Item = &HitDefinition> {
        self.tables.hits.iter()
    }

    /// The name of every link, as written.
    pub fn links(&self) -> impl ExactSizeIterator<Item = LinkId> {
        self.tables.links.all.keys().copied()
    }

    /// A modifier as text for players, with the stat's `name`: "+20% strength".
    pub fn describe(&self, modifier: &Modifier) -> String {
        Writer::new(self).modifier(modifier)
    }

    /// A handle to keep while the world changes.
    #[inline]
    pub(crate) fn share(&self) -> CheckedDefinitions {
        CheckedDefinitions(Self::of(self.tables.clone()))
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tables, &other.tables)
    }

    #[inline]
    pub(crate) fn stat_index(&self, id: StatId) -> Option<StatIndex> {
        self.tables.stats.position(id).map(StatIndex)
    }

    /// The index of a stat that a formula reads, even if that was linked to other definitions.
    #[inline]
    pub(crate) fn linked_index(&self, stat: &StatLink) -> Option<StatIndex> {
        if stat.build == Some(self.tables.build) {
            Some(stat.index)
        } else {
            self.stat_index(self.current_stat(stat.id))
        }
    }

    /// As [`linked_index`](Self::linked_index), for the copy of a stat that is read through a link.
    #[inline]
    pub(crate) fn copy_index(&self, link: LinkId, stat: &StatLink) -> Option<StatIndex> {
        if stat.build == Some(self.tables.build) {
            return Some(stat.index);
        }
        let original = self.linked_index(stat)?;
        let mut read = self.read_link(link)?.stats.iter();
        read.find_map(|&(stat, copy)| (stat == original).then_some(copy))
    }

    /// `None` if no link has this name.
    #[inline]
    pub(crate) fn read_link(&self, link: LinkId) -> Option<&ReadLink> {
        self.tables.links.all.get(&link)
    }

    #[inline]
    pub(crate) fn has_links(&self) -> bool {
        !self.tables.links.all.is_empty()
    }

    pub(crate) fn unknown_link(&self, link: LinkId) -> UnknownId<LinkId> {
        unknown(link, self.links())
    }

    /// Whose pool an id in a definition means.
    #[inline]
    pub(crate) fn address(&self, id: PoolId) -> PoolAddress {
        self.tables.links.address(id)
    }

    /// Parses, checks and links a game's own formula.
    pub(crate) fn link(
        &self,
        mut formula: Formula,
        arguments: &[&str],
    ) -> Result<Formula, FormulaError> {
        if !self.is_loaded() {
            let fix = "the definitions have not loaded: wait for `definitions_loaded`";
            return Err(FormulaError::of_whole(fix));
        }
        formula.parse(|text| self.tables.stats.id_of(text), arguments);
        let mistakes = formula.mistakes(|variable| match variable {
            Variable::Stat(it) | Variable::Source(it) if self.stat(it.id).is_none() => {
                Err(self.unknown_stat(it.id).to_string())
            }
            _ => Scope::Game.check(variable),
        });
        for variable in formula.variables_mut() {
            if let Variable::Stat(stat) | Variable::Source(stat) = variable
                && let Some(index) = self.stat_index(stat.id)
            {
                stat.link(self.tables.build, index, self.node(index).default_value);
            }
        }
        mistakes.into_iter().next().map_or(Ok(formula), Err)
    }

    /// The cooldowns that have this id, or have it as a tag.
    pub(crate) fn cooldowns_named(&self, name: CooldownId) -> &[CooldownId] {
        self.tables
            .rules
            .cooldowns
            .get(&name)
            .map_or(&[], Vec::as_slice)
    }

    pub(crate) fn reset_schedules(&self) -> &[ResetSchedule] {
        &self.tables.reset_schedules
    }

    #[inline]
    pub(crate) fn has_resizing_levels(&self) -> bool {
        self.tables.has_resizing_levels
    }

    pub(crate) fn has_live_captures(&self) -> bool {
        self.tables.has_live_captures
    }

    /// Whether some rule waits for this.
    #[inline]
    pub(crate) fn is_awaited(&self, when: When) -> bool {
        self.tables.rules.awaited.contains(&when)
    }

    #[inline]
    pub(crate) fn reads_paid(&self) -> bool {
        self.tables.rules.reads_paid
    }

    #[inline]
    pub(crate) fn hears_dealers(&self) -> bool {
        self.tables.rules.hears_dealers
    }

    /// For a signal that no rule waits for: one that differs by a letter, and that some rule does.
    pub(crate) fn signal_meant_by(&self, id: SignalId) -> Option<SignalId> {
        (!self.is_awaited(When::Signal(id)))
            .then(|| self.tables.rules.signals.near(id))
            .flatten()
    }

    /// Whether some rule has a `chance`, or some action rolls.
    pub(crate) fn has_chance(&self) -> bool {
        self.tables.rules.has_chance
    }

    #[inline]
    pub(crate) fn node(&self, index: StatIndex) -> &StatNode {
        &self.tables.nodes[index.position()]
    }

    /// Without the copies of linked stats.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = (StatIndex, &StatNode)> {
        (0..)
            .map(StatIndex)
            .zip(&self.tables.nodes)
            .take(self.stats().len())
    }

    #[inline]
    pub(crate) fn is_copy(&self, index: StatIndex) -> bool {
        index.position() >= self.stats().len()
    }

    #[inline]
    pub(crate) fn shared_effect(&self, id: EffectId) -> Option<&Arc<EffectDefinition>> {
        self.tables.effects.get(id)
    }

    pub(crate) fn shared_pool(&self, id: PoolId) -> Option<&Arc<PoolDefinition>> {
        self.tables.pools.get(id)
    }

    /// It follows `formerly`.
    pub(crate) fn shared_kind(&self, saved: KindId) -> Option<&Arc<KindDefinition>> {
        self.tables.kinds.get(self.tables.kinds.current(saved))
    }

    pub(crate) fn unknown_pool(&self, id: PoolId) -> UnknownId<PoolId> {
        self.tables.pools.unknown(id)
    }

    pub(crate) fn unknown_hit(&self, id: HitId) -> UnknownId<HitId> {
        self.tables.hits.unknown(id)
    }

    pub(crate) fn current_hit(&self, saved: HitId) -> HitId {
        self.tables.hits.current(saved)
    }

    pub(crate) fn unknown_kind(&self, id: KindId) -> UnknownId<KindId> {
        self.tables.kinds.unknown(id)
    }

    pub(crate) fn current_pool(&self, saved: PoolId) -> PoolId {
        self.tables.pools.current(saved)
    }

    pub(crate) fn unknown_stat(&self, id: StatId) -> UnknownId<StatId> {
        self.tables.stats.unknown(id)
    }

    pub(crate) fn unknown_effect(&self, id: EffectId) -> UnknownId<EffectId> {
        self.tables.effects.unknown(id)
    }

    pub(crate) fn unknown_cooldown(&self, id: CooldownId) -> UnknownId<CooldownId> {
        self.tables.cooldowns.unknown(id)
    }

    /// `Some` if no effect has this tag.
    pub(crate) fn unknown_tag(&self, tag: Tag) -> Option<UnknownId<Tag>> {
        let tags = &self.tables.tags;
        (!tags.contains(&tag)).then(|| self.tables.nearest_tags.get(tag, tags.iter().copied()))
    }

    pub(crate) fn current_stat(&self, saved: StatId) -> StatId {
        self.tables.stats.current(saved)
    }

    pub(crate) fn current_effect(&self, saved: EffectId) -> EffectId {
        self.tables.effects.current(saved)
    }

    pub(crate) fn current_cooldown(&self, saved: CooldownId) -> CooldownId {
        self.tables.cooldowns.current(saved)
    }
}

impl fmt::Debug for Definitions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Definitions")
            .field("loaded", &self.is_loaded())
            .field("stats", &self.stats().len())
            .field("effects", &self.effects().len())
            .field("cooldowns", &self.cooldowns().len())
            .field("pools", &self.pools().len())
            .field("kinds", &self.kinds().len())
            .finish()
    }
}
