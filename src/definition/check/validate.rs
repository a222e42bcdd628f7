//! Joining sets, and finding every mistake in them.

use std::{collections::BTreeSet, fmt::Display};

use bevy::platform::collections::{HashMap, HashSet};

use super::{
    error::unknown, graph::LONGEST_CHAIN, links::check_links, suppression::order_suppression,
};
use crate::definition::{
    CauseValue, CooldownDefinition, CooldownId, DefinitionError, DefinitionSet, EffectDefinition,
    Formula, HitDefinition, Id, KindDefinition, LinkId, Mistake, Place, PoolDefinition,
    StatDefinition, State, UnknownId, Variable,
    schema::{entry::Entry, lifetime::WrittenTime, set::Sections},
    syntax::{
        excerpt::{Excerpt, position_of},
        file_text::Subject,
    },
};

/// Finding a line or a nearest name reads everything, so only this many mistakes get them.
const DETAILED_MISTAKES: usize = 100;

const LONGEST_ID: usize = 4096;

/// Each kind that is in use reads all of its ancestors.
const MOST_ANCESTORS: usize = 256;

/// The orders that checking has found. Positions count through all the sets.
#[derive(Default)]
pub(crate) struct Orders {
    /// Each stat comes after those that it is derived from.
    pub(crate) stats: Vec<usize>,

    /// Each kind comes after the one that it extends.
    pub(crate) kinds: Vec<usize>,
    /// For each effect.
    pub(crate) suppression: Vec<Option<Place>>,
}

pub(super) struct AllListed<'a> {
    pub(super) stats: Listed<'a, StatDefinition>,
    pub(super) effects: Listed<'a, EffectDefinition>,
    pub(super) cooldowns: Listed<'a, CooldownDefinition>,
    pub(super) pools: Listed<'a, PoolDefinition>,
    pub(super) hits: Listed<'a, HitDefinition>,
    pub(super) kinds: Listed<'a, KindDefinition>,
    /// The ids and the tags of cooldowns.
    pub(super) cooldown_names: BTreeSet<CooldownId>,
    pub(super) links: BTreeSet<LinkId>,
}

/// A drain visits each pool that it spills through, so a chain must be short.
const LONGEST_SPILL: usize = 32;

/// Checks sets against each other. Their formulas must have been parsed.
pub(crate) fn validate(sets: &[DefinitionSet]) -> Result<Orders, DefinitionError> {
    let mut mistakes = Vec::new();
    let cooldowns = sets.iter().flat_map(|set| &set.sections.cooldowns);
    let all = AllListed {
        cooldown_names: cooldowns.flat_map(CooldownDefinition::names).collect(),
        links: check_links(sets, &mut mistakes),
        stats: Listed::new(sets, |sections| &sections.stats, &mut mistakes),
        effects: Listed::new(sets, |sections| &sections.effects, &mut mistakes),
        cooldowns: Listed::new(sets, |sections| &sections.cooldowns, &mut mistakes),
        pools: Listed::new(sets, |sections| &sections.pools, &mut mistakes),
        hits: Listed::new(sets, |sections| &sections.hits, &mut mistakes),
        kinds: Listed::new(sets, |sections| &sections.kinds, &mut mistakes),
    };
    (all.stats).check_each(&mut mistakes, |check| check.stat(&all));
    (all.effects).check_each(&mut mistakes, |check| check.effect(&all));
    (all.cooldowns).check_each(&mut mistakes, |check| check.cooldown(&all));
    (all.pools).check_each(&mut mistakes, |check| check.pool(&all));
    (all.hits).check_each(&mut mistakes, |check| check.hit(&all));
    (all.kinds).check_each(&mut mistakes, |check| check.kind(&all));
    (all.pools).sort(
        |_| "spill",
        |it| Vec::from_iter(it.spill),
        LONGEST_SPILL,
        &mut mistakes,
    );

    let inputs = |stat: &StatDefinition| {
        let read = stat.formula.iter().flat_map(Formula::stats).map(|it| it.id);
        stat.from.0.iter().map(|&(id, _)| id).chain(read).collect()
    };
    let inputs_field = |stat: &StatDefinition| match (&stat.formula, &stat.from.0[..]) {
        (None, _) => "from",
        (Some(_), []) => "formula",
        (Some(_), _) => "from and formula",
    };
    let follow_ups = |effect: &EffectDefinition| Vec::from_iter(effect.then);
    let stats = all
        .stats
        .sort(inputs_field, inputs, LONGEST_CHAIN, &mut mistakes);
    all.effects
        .sort(|_| "then", follow_ups, LONGEST_CHAIN, &mut mistakes);
    let orders = Orders {
        stats,
        kinds: (all.kinds).sort(
            |_| "extends",
            |it| Vec::from_iter(it.extends),
            MOST_ANCESTORS,
            &mut mistakes,
        ),
        suppression: order_suppression(&all.effects, &mut mistakes),
    };
    if mistakes.is_empty() {
        Ok(orders)
    } else {
        Err(DefinitionError(mistakes))
    }
}

/// The entries of one kind, from every set.
pub(crate) struct Listed<'a, E: Entry> {
    pub(super) entries: Vec<(&'a DefinitionSet, &'a E)>,
    positions: HashMap<E::Id, usize>,
}

impl<'a, E: Entry> Listed<'a, E> {
    fn new(
        sets: &'a [DefinitionSet],
        section: fn(&Sections) -> &Vec<E>,
        mistakes: &mut Vec<Mistake>,
    ) -> Self {
        let of_set = |set: &'a DefinitionSet| section(&set.sections).iter().map(move |e| (set, e));
        let entries: Vec<_> = sets.iter().flat_map(of_set).collect();
        let mut positions = HashMap::new();
        for (position, &(set, entry)) in entries.iter().enumerate() {
            let first = *positions.entry(entry.id()).or_insert(position);
            if first != position {
                let file = &entries[first].0.name;
                Check::new(set, entry, mistakes)
                    .fail(format_args!("it is defined twice, first in {file}"));
            }
        }
        let listed = Self { entries, positions };
        listed.check_names(mistakes);
        listed
    }

    fn check_names(&self, mistakes: &mut Vec<Mistake>) {
        let mut successors = HashMap::new();
        self.check_each(mistakes, |check| {
            let id = check.entry.id();
            if id.as_ref().is_empty() {
                check.fail("an id cannot be empty");
            } else if id.as_ref().len() > LONGEST_ID {
                check.fail(format_args!(
                    "an id cannot be longer than {LONGEST_ID} bytes"
                ));
            }
            for &old in check.entry.formerly() {
                let successor = *successors.entry(old).or_insert(id);
                if self.positions.contains_key(&old) {
                    check.fail(format_args!("formerly: \"{old}\" is still defined"));
                } else if successor != id {
                    check.fail(format_args!(
                        "formerly: \"{successor}\" claims \"{old}\" too"
                    ));
                }
            }
        });
    }

    fn check_each(&self, mistakes: &mut Vec<Mistake>, mut check: impl FnMut(&mut Check<E>)) {
        for &(set, entry) in &self.entries {
            check(&mut Check::new(set, entry, mistakes));
        }
    }

    /// Finding the nearest name reads every entry, so only a `detailed` error has it.
    pub(super) fn find(&self, id: E::Id, detailed: bool) -> Result<&'a E, UnknownId<E::Id>> {
        let found = self.positions.get(&id).map(|&at| self.entries[at].1);
        found.ok_or_else(|| {
            let known = self.entries.iter().map(|(_, entry)| entry.id());
            unknown(id, known.take(if detailed { usize::MAX } else { 0 }))
        })
    }

    fn sort(
        &self,
        field: impl Fn(&E) -> &'static str,
        needs: impl Fn(&E) -> Vec<E::Id>,
        most: usize,
        mistakes: &mut Vec<Mistake>,
    ) -> Vec<usize> {
        let known = |id| self.positions.get(&id).copied();
        let positions =
            |&(_, entry): &(_, &E)| needs(entry).into_iter().filter_map(known).collect();
        let needs = Vec::from_iter(self.entries.iter().map(positions));
        let sorted = super::graph::sort(&needs);
        if let Some(at) = sorted.too_deep(&needs, needs.len(), most) {
            let (set, entry) = self.entries[at];
            Check::new(set, entry, mistakes).too_deep(field(entry), most);
        }
        for cycle in sorted.cycles {
            let name = |&at: &usize| format!("\"{}\"", self.entries[at].1.id());
            let names: Vec<_> = cycle.iter().chain(&cycle[..1]).map(name).collect();
            let (set, entry) = self.entries[cycle[0]];
            let field = field(entry);
            Check::new(set, entry, mistakes)
                .fail(format_args!("{field}: a circle: {}", names.join(" -> ")));
        }
        sorted.order
    }
}

/// Collects the mistakes of one entry.
pub(crate) struct Check<'a, E> {
    set: &'a DefinitionSet,
    pub(crate) entry: &'a E,
    mistakes: &'a mut Vec<Mistake>,
}

impl<'a, E: Entry> Check<'a, E> {
    pub(super) fn new(
        set: &'a DefinitionSet,
        entry: &'a E,
        mistakes: &'a mut Vec<Mistake>,
    ) -> Self {
        Self {
            set,
            entry,
            mistakes,
        }
    }

    pub(super) fn is_detailed(&self) -> bool {
        self.mistakes.len() < DETAILED_MISTAKES
    }

    /// The problem starts with the path of its field, if it has one.
    pub(crate) fn fail(&mut self, problem: impl Display) {
        self.fail_at(Subject::Named, problem, None);
    }

    fn fail_at(&mut self, subject: Subject, problem: impl Display, help: Option<&str>) {
        let (id, problem) = (self.entry.id(), problem.to_string());
        let mut mistake = Mistake::new(
            &self.set.name,
            None,
            format_args!("{} \"{id}\": {problem}", E::Id::KIND),
        );
        if let Some(file) = self.set.text.as_deref().filter(|_| self.is_detailed())
            && let Some((entry, span)) = file.locate(id, &problem, subject)
        {
            mistake.position = Some(position_of(&file.text, entry));
            mistake.excerpt = Some(Excerpt::new(&file.text, span));
        }
        mistake.help = help.map(str::to_owned);
        self.mistakes.push(mistake);
    }

    pub(super) fn too_deep(&mut self, field: &str, most: usize) {
        self.fail(format_args!(
            "{field}: the chain is over the limit of {most} steps: shorten it"
        ));
    }

    pub(crate) fn require(&mut self, holds: bool, problem: &str) {
        if !holds {
            self.fail(problem);
        }
    }

    pub(crate) fn finite(&mut self, field: &str, value: impl Into<Option<f64>>) {
        if let Some(value) = value.into().filter(|value| !value.is_finite()) {
            self.fail(format_args!("{field}: {value} is not a finite number"));
        }
    }

    /// A time that may be permanent.
    pub(crate) fn lifetime(&mut self, field: &str, time: &WrittenTime) {
        if let Some(fault) = time.fault() {
            self.fail_at(
                Subject::Named,
                format_args!("{field}: {fault}"),
                Some(r#"for no end, write "permanent""#),
            );
        }
    }

    pub(crate) fn duration(&mut self, field: &str, time: &WrittenTime) {
        let permanent = time
            .span()
            .is_none()
            .then_some("it cannot be \"permanent\"");
        if let Some(fault) = time.fault().or(permanent) {
            self.fail(format_args!("{field}: {fault}"));
        }
    }

    pub(crate) fn refers<'b, T: Entry>(
        &mut self,
        field: &str,
        id: impl Into<Option<T::Id>>,
        listed: &Listed<'b, T>,
    ) -> Option<&'b T> {
        let found = listed.find(id.into()?, self.is_detailed());
        found
            .map_err(|unknown| self.fail(format_args!("{field}: {unknown}")))
            .ok()
    }

    pub(super) fn formulas(&mut self, all: &AllListed) {
        for (field, scope, formula) in self.entry.formulas() {
            let mut count = self.mistakes.len();
            let check = |variable: &Variable| {
                scope.check(variable)?;
                let detailed = count < DETAILED_MISTAKES;
                let unknown = match *variable {
                    _ if let Some(Err(why)) =
                        variable.link().map(|link| all.find_link(link, detailed)) =>
                    {
                        Some(format!("{why}. An id that has a dot goes in single quotes"))
                    }
                    Variable::Stat(it)
                    | Variable::Source(it)
                    | Variable::Other(it)
                    | Variable::Linked(_, it) => {
                        all.stats.find(it.id, detailed).err().map(|unknown| {
                            let is_pool = all.pools.find(it.id.as_str().into(), false).is_ok();
                            match variable.meant(is_pool, |name| scope.check(name).is_ok()) {
                                Some(meant) => {
                                    format!("there is no stat \"{}\": write `{meant}`", it.id)
                                }
                                None => unknown.to_string(),
                            }
                        })
                    }
                    Variable::State(_, State::Pool(id))
                    | Variable::OtherState(State::Pool(id))
                    | Variable::Cause(CauseValue::Paid(id)) => {
                        (all.pools.find(id, detailed).err()).map(|it| it.to_string())
                    }
                    Variable::State(_, State::Stacks(id))
                    | Variable::OtherState(State::Stacks(id)) => {
                        (all.effects.find(id, detailed).err()).map(|it| it.to_string())
                    }
                    _ => None,
                };
                count += usize::from(unknown.is_some());
                unknown.map_or(Ok(()), Err)
            };
            for mistake in formula.mistakes(check) {
                let subject = formula.as_text().map_or(Subject::Named, |text| {
                    Subject::Formula(text, mistake.position())
                });
                self.fail_at(subject, format_args!("{field}: {mistake}"), None);
            }
        }
    }

    pub(crate) fn distinct<I: Id>(&mut self, field: &str, ids: impl Iterator<Item = I>) {
        let mut seen = HashSet::new();
        for id in ids.filter(|&id| !seen.insert(id)) {
            self.fail(format_args!("{field}: \"{id}\" is given twice"));
        }
    }
}
