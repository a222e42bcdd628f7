//! What is legal, but surely not meant.

use bevy::{platform::collections::HashSet, prelude::*};

use super::{rule_warnings::Usage, validate::Check};
use crate::{
    definition::{
        CooldownDefinition, DefinitionSet, Definitions, EffectDefinition, Expiry, Formula, Mistake,
        Modifier, Op, PoolDefinition, Resize, Stacking, StatId, State, Tag, Variable,
        describe::describe_time,
        round_significant,
        schema::{entry::Entry, set::Sections},
    },
    time::Span,
};

/// Finding a nearest tag reads them all.
const MOST_WARNINGS: usize = 100;

/// How many entries a set had.
pub(crate) struct Counts {
    effects: usize,
    cooldowns: usize,
    pools: usize,
    hits: usize,
}

impl Counts {
    pub(crate) fn of(sections: &Sections) -> Self {
        Self {
            effects: sections.effects.len(),
            cooldowns: sections.cooldowns.len(),
            pools: sections.pools.len(),
            hits: sections.hits.len(),
        }
    }
}

pub(crate) fn find_warnings(all: &Definitions, sets: &[(DefinitionSet, Counts)]) -> Vec<Mistake> {
    let (mut effects, mut cooldowns, mut found) = (all.effects(), all.cooldowns(), Vec::new());
    let (mut pools, mut hits, mut usage, raised) =
        (all.pools(), all.hits(), Usage::of(all), raised_stats(all));
    for (set, counts) in sets {
        for effect in effects.by_ref().take(counts.effects) {
            if found.len() < MOST_WARNINGS {
                let mut check = Check::new(set, effect, &mut found);
                check.warn_of_effect(all);
                check.warn_of_zeros(&raised);
                check.warn_of_rules(all, &mut usage);
            }
        }
        for cooldown in cooldowns.by_ref().take(counts.cooldowns) {
            if found.len() < MOST_WARNINGS {
                let mut check = Check::new(set, cooldown, &mut found);
                check.warn_of_cooldown(all);
                check.warn_of_actions(all, "do", &cooldown.actions);
            }
        }
        for pool in pools.by_ref().take(counts.pools) {
            Check::new(set, pool, &mut found).warn_of_pool(all);
        }
        for hit in hits.by_ref().take(counts.hits) {
            Check::new(set, hit, &mut found).warn_of_hit(all, &usage);
        }
    }
    found.truncate(MOST_WARNINGS);
    found
}

/// The stats that the definitions can make other than 0, without a percentage.
fn raised_stats(all: &Definitions) -> HashSet<StatId> {
    let modifiers = all
        .effects()
        .flat_map(|effect| &effect.modifiers)
        .filter(|it| matches!(it.op, Op::Flat(_) | Op::Override(_)));
    let bases = all
        .kinds()
        .flat_map(|kind| &kind.bases.0)
        .map(|&(stat, _)| stat);
    let derived = all.nodes().filter(|(_, node)| {
        node.default_value != 0.0 || node.formula.is_some() || !node.inputs.is_empty()
    });
    modifiers
        .map(|modifier| modifier.stat)
        .chain(bases)
        .chain(derived.map(|(_, node)| node.id))
        .collect()
}

pub(crate) fn log_new_warnings(old: Option<&Definitions>, new: &Definitions) {
    let is_known = |it: &Mistake| {
        old.iter()
            .flat_map(|old| old.warnings())
            .any(|known| (&known.file, &known.message) == (&it.file, &it.message))
    };
    new.warnings()
        .iter()
        .filter(|it| !is_known(it))
        .for_each(|warning| warn!("{warning:#}"));
}

impl Check<'_, EffectDefinition> {
    fn warn_of_effect(&mut self, all: &Definitions) {
        let effect = self.entry;
        let duration = effect.duration.span();
        for (number, modifier) in (1..).zip(&effect.modifiers) {
            if let op @ (Op::PercentAdd(value) | Op::PercentMult(value)) = modifier.op
                && value.abs() >= 10.0
            {
                self.fail(format_args!(
                    "modifiers: modifier {number}: op: this is {op}: {}",
                    as_percent(value)
                ));
            }
        }
        self.require(
            effect.modifiers.is_empty() || duration != Some(Span::ZERO),
            "modifiers: they never act, since the effect is instant: give it a `duration`",
        );
        match effect.stacking() {
            Stacking::Pandemic(share) if share > 1.0 => {
                self.fail(format_args!("stacking: Pandemic takes a share of the duration: {}", as_percent(share)));
            }
            Stacking::Extend(max) if effect.scale.is_none() && max < effect.duration() => self.fail(
                "stacking: Extend takes the longest total, and this is below the duration, so applying it again adds little or nothing: raise it",
            ),
            _ => {}
        }
        self.warn_of_tick();
        self.warn_of_scale(effect.scale.as_ref());
        for (field, tags) in [
            ("blocks", &effect.blocks),
            ("removes", &effect.removes),
            ("suppresses", &effect.suppresses),
            ("requires", &effect.requires),
        ] {
            self.warn_of_tags(all, field, tags.iter().copied());
        }
        self.warn_of_tags_in_formulas(all);
    }

    fn warn_of_tick(&mut self) {
        let effect = self.entry;
        let Some(tick) = effect
            .tick
            .as_ref()
            .filter(|it| !it.on_apply && !it.partial)
        else {
            return;
        };
        let stacks_lengthen =
            effect.stacking() == Stacking::PerStack || effect.expiry == Expiry::OneStack;
        let longest = match (effect.duration.span(), effect.stacking()) {
            (Some(Span::ZERO), _) => return,
            (Some(duration), Stacking::Extend(max)) => max.span().map(|max| max.max(duration)),
            (duration, Stacking::Pandemic(share)) => duration.map(|it| it.scaled(1.0 + share)),
            (duration, _) => duration.map(|it| {
                it * if stacks_lengthen {
                    effect.max_stacks()
                } else {
                    1
                }
            }),
        };
        let scale = effect
            .scale
            .as_ref()
            .map_or(Some(1.0), Formula::as_number)
            .filter(|&scale| scale > 0.0);
        // The limit of `Extend` is not scaled.
        let scale = scale
            .filter(|&scale| scale == 1.0 || !matches!(effect.stacking(), Stacking::Extend(_)));
        let longest = longest
            .zip(scale)
            .map(|(longest, scale)| longest.scaled(scale));
        let has_other_pace = tick.rate.is_some() || effect.rate.is_some();
        if let Some((longest, every)) = longest
            .zip(tick.span())
            .filter(|(longest, every)| every > longest && !has_other_pace)
        {
            let [longest, every] = [longest, every].map(|it| describe_time(it.into()));
            self.fail(format_args!(
                "tick: every: the effect is over after {longest}, and its first tick is after {every}: a number is seconds, so write a unit as in \"500ms\", or set `on_apply`"
            ));
        }
    }

    fn warn_of_zeros(&mut self, raised: &HashSet<StatId>) {
        let effect = self.entry;
        for (number, Modifier { stat, .. }) in (1..)
            .zip(&effect.modifiers)
            .filter(|(_, it)| !raised.contains(&it.stat))
        {
            self.fail(format_args!(
                "modifiers: modifier {number}: \"{stat}\" has a base of 0 and only percentages modify it, so it stays 0: give it `base: 1`, or use `Flat`"
            ));
        }
        for (field, rate, result) in [
            ("rate", effect.rate.as_ref(), "its time never runs"),
            ("tick: rate", effect.tick_rate(), "no tick ever comes"),
        ] {
            let is_raised = |variable: &Variable| matches!(variable, Variable::Stat(it) | Variable::Source(it) if raised.contains(&it.id));
            match rate.filter(|rate| is_zero_by_default(rate) && !rate.variables().any(is_raised)) {
                Some(rate) if rate.as_number().is_some() => self.fail(format_args!("{field}: at this rate {result}: leave it out")),
                Some(rate) => self.fail(format_args!(
                    "{field}: \"{rate}\" is zero by default, so {result}: a rate multiplies, so give its stat `base: 1`, or write \"1 + ...\""
                )),
                None => {}
            }
        }
    }
}

impl Check<'_, CooldownDefinition> {
    fn warn_of_cooldown(&mut self, all: &Definitions) {
        self.warn_of_scale(self.entry.scale.as_ref());
        if let Some(rate) = self.entry.rate.as_ref().filter(|it| is_zero_by_default(it)) {
            self.fail(format_args!("rate: \"{rate}\" is zero by default, so it never recharges: a rate multiplies, so give its stat `base: 1`, or write \"1 + ...\""));
        }
        self.warn_of_tags(all, "blocked_by", self.entry.blocked_by.iter().copied());
        self.warn_of_tags_in_formulas(all);
    }
}

impl Check<'_, PoolDefinition> {
    fn warn_of_pool(&mut self, all: &Definitions) {
        let lowers = |modifier: &Modifier| {
            !matches!(modifier.op, Op::Override(_)) && modifier.op.split().1 < 0.0
        };
        for (level, rung) in self
            .entry
            .ladder
            .iter()
            .filter(|_| self.entry.resize == Resize::Shift)
        {
            if rung.changes_max
                && all
                    .effect(level.effect)
                    .is_some_and(|effect| effect.modifiers.iter().any(lowers))
            {
                self.fail(format_args!("levels: \"{}\" lowers `max`, and under `Shift` a value stops at 1, so leaving the level can heal: use `resize: Keep`", level.effect));
            }
        }
        let never_rises = self
            .entry
            .regen
            .as_ref()
            .is_none_or(|it| it.as_number().is_some_and(|regen| regen <= 0.0));
        self.require(!never_rises || self.entry.delay_span().is_zero(), "delay: only a positive `regen` waits, so this does nothing: to pause a drain, let an effect modify a stat that `regen` reads");
    }
}

impl<E: Entry> Check<'_, E> {
    fn warn_of_scale(&mut self, scale: Option<&Formula>) {
        if let Some(scale) = scale.filter(|it| is_zero_by_default(it)) {
            self.fail(format_args!(
                "scale: \"{scale}\" is zero by default, which leaves no time at all: a scale multiplies, so give its stat `base: 1`, or write \"1 + ...\""
            ));
        }
    }

    /// It is no mistake, since a file with the tag may be added later.
    pub(super) fn warn_of_tags(
        &mut self,
        all: &Definitions,
        field: &str,
        tags: impl IntoIterator<Item = Tag>,
    ) {
        for unknown in tags
            .into_iter()
            .filter_map(|tag| all.unknown_tag(tag))
            .take(MOST_WARNINGS)
        {
            let fix = unknown
                .nearest
                .map_or("add it to the `tags` of one".into(), |it| {
                    format!("the nearest is \"{it}\"")
                });
            self.fail(format_args!(
                "{field}: no effect has the tag \"{}\"; {fix}",
                unknown.id
            ));
        }
    }

    fn warn_of_tags_in_formulas(&mut self, all: &Definitions) {
        for (field, _, formula) in self.entry.formulas() {
            let tags = formula.variables().filter_map(|variable| match *variable {
                Variable::State(_, State::Tag(tag)) | Variable::OtherState(State::Tag(tag)) => {
                    Some(tag)
                }
                _ => None,
            });
            self.warn_of_tags(all, field, tags);
        }
    }
}

/// One that reads a pool, stacks, a tag or a link is meant to vary.
fn is_zero_by_default(formula: &Formula) -> bool {
    !formula
        .variables()
        .any(|variable| variable.is_state() || variable.link().is_some())
        && formula.default_value() <= 0.0
}

fn as_percent(value: f64) -> String {
    format!("for {value}%, write {}", round_significant(value / 100.0))
}
