//! The entries of one file.

use std::{fmt, marker::PhantomData, sync::Arc};

use bevy::{platform::collections::HashSet, prelude::*};
use serde::{Deserialize, Deserializer, de};

use super::entry::Entry;
use crate::definition::{
    CooldownDefinition, DefinitionError, EffectDefinition, Formula, HasFormulas, HitDefinition, Id,
    KindDefinition, Layer, LinkId, Mistake, PoolDefinition, StatDefinition,
    syntax::{file_text::FileText, repair::parse_sections},
};

/// The largest definition file, in bytes.
pub(crate) const MAX_FILE_SIZE: usize = 16 << 20;
pub(crate) const TOO_LARGE: &str = "it is over the limit of 16 MiB: split it into several files";

/// The entries of one file, or their like built in Rust. They may refer to those of other sets,
/// and are checked when the sets become [`Definitions`](crate::definition::Definitions).
///
/// Each field of an entry has a `with_` method and a getter.
/// In Rust, `if` is called `condition`, `on` is `rules`, `do` is `actions`, and `else` is `otherwise`.
/// `with_rule` and `with_action` each add one. The getter of `from` is `inputs`.
///
/// ```
/// use bevy_buffs::{EffectDefinition, StatDefinition, prelude::*};
/// use std::time::Duration;
///
/// let potion = EffectDefinition::new("potion", Duration::from_mins(10))
///     .with_modifier(Modifier::new("strength", Op::Flat(10.0)));
/// let set = DefinitionSet::new("my game").with_stat(StatDefinition::new("strength", 20.0)).with_effect(potion);
/// let plugin = BuffsPlugin::default().define(set);
/// ```
#[derive(Clone, Debug)]
pub struct DefinitionSet {
    pub(crate) name: String,
    /// The RON that it was read from, to find an entry's line in.
    pub(crate) text: Option<Arc<FileText>>,
    pub(crate) sections: Sections,
}

#[derive(Asset, TypePath, Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Definitions")]
pub(crate) struct Sections {
    #[serde(deserialize_with = "entries")]
    pub(crate) stats: Vec<StatDefinition>,
    #[serde(deserialize_with = "entries")]
    pub(crate) effects: Vec<EffectDefinition>,
    #[serde(deserialize_with = "entries")]
    pub(crate) cooldowns: Vec<CooldownDefinition>,
    #[serde(deserialize_with = "entries")]
    pub(crate) pools: Vec<PoolDefinition>,
    #[serde(deserialize_with = "entries")]
    pub(crate) kinds: Vec<KindDefinition>,
    #[serde(deserialize_with = "entries")]
    pub(crate) hits: Vec<HitDefinition>,
    pub(crate) links: Vec<LinkId>,
}

impl Sections {
    pub(crate) fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula> {
        (self.stats.iter_mut().flat_map(HasFormulas::formulas_mut))
            .chain(self.pools.iter_mut().flat_map(HasFormulas::formulas_mut))
            .chain(self.hits.iter_mut().flat_map(HasFormulas::formulas_mut))
            .chain(self.effects.iter_mut().flat_map(HasFormulas::formulas_mut))
            .chain(
                self.cooldowns
                    .iter_mut()
                    .flat_map(HasFormulas::formulas_mut),
            )
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.stats.extend(other.stats);
        self.effects.extend(other.effects);
        self.cooldowns.extend(other.cooldowns);
        self.pools.extend(other.pools);
        self.kinds.extend(other.kinds);
        self.hits.extend(other.hits);
        self.links.extend(other.links);
    }
}

impl DefinitionSet {
    /// An empty set. Errors use `name` where they would name a file.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: None,
            sections: Sections::default(),
        }
    }

    /// Parses the text of a `*.buffs.ron` file, with no asset server.
    ///
    /// # Errors
    ///
    /// If the text is over 16 MiB, or has a mistake of syntax or type.
    pub fn from_ron(name: impl Into<String>, text: &str) -> Result<Self, DefinitionError> {
        let name = name.into();
        if text.len() > MAX_FILE_SIZE {
            return Err(Mistake::new(&name, None, TOO_LARGE).into());
        }
        let text = text.trim_start_matches('\u{FEFF}');
        let sections = parse_sections(&name, text).map_err(|mistake| *mistake)?;
        Ok(Self {
            name,
            text: Some(FileText::new(text).into()),
            sections,
        })
    }

    /// Adds a stat.
    #[must_use]
    pub fn with_stat(mut self, stat: StatDefinition) -> Self {
        self.sections.stats.push(stat);
        self
    }

    /// Adds an effect.
    #[must_use]
    pub fn with_effect(mut self, effect: EffectDefinition) -> Self {
        self.sections.effects.push(effect);
        self
    }

    /// Adds a cooldown.
    #[must_use]
    pub fn with_cooldown(mut self, cooldown: CooldownDefinition) -> Self {
        self.sections.cooldowns.push(cooldown);
        self
    }

    /// Adds a pool.
    #[must_use]
    pub fn with_pool(mut self, pool: PoolDefinition) -> Self {
        self.sections.pools.push(pool);
        self
    }

    /// Adds a kind of actor.
    #[must_use]
    pub fn with_kind(mut self, kind: KindDefinition) -> Self {
        self.sections.kinds.push(kind);
        self
    }

    /// Adds a kind of hit.
    #[must_use]
    pub fn with_hit(mut self, hit: HitDefinition) -> Self {
        self.sections.hits.push(hit);
        self
    }

    /// Adds the name of a link. Several sets may add the same one.
    #[must_use]
    pub fn with_link(mut self, link: impl Into<LinkId>) -> Self {
        self.sections.links.push(link.into());
        self
    }
}

/// The ids that later overlays have.
#[derive(Default)]
pub(crate) struct Overlaid(HashSet<(&'static str, &'static str)>);

impl Overlaid {
    /// Takes the overlaid entries out of a set. Those of an overlay count from then on.
    pub(crate) fn filter(&mut self, set: &mut DefinitionSet, layer: Layer) {
        self.filter_entries(&mut set.sections.stats, layer);
        self.filter_entries(&mut set.sections.effects, layer);
        self.filter_entries(&mut set.sections.cooldowns, layer);
        self.filter_entries(&mut set.sections.pools, layer);
        self.filter_entries(&mut set.sections.kinds, layer);
        self.filter_entries(&mut set.sections.hits, layer);
    }

    fn filter_entries<E: Entry>(&mut self, entries: &mut Vec<E>, layer: Layer) {
        let key = |entry: &E| (E::Id::KIND, entry.id().name());
        entries.retain(|entry| !self.0.contains(&key(entry)));
        if layer == Layer::Overlay {
            self.0.extend(entries.iter().map(key));
        }
    }
}

fn entries<'de, D, E>(deserializer: D) -> Result<Vec<E>, D::Error>
where
    D: Deserializer<'de>,
    E: Entry<Id: Deserialize<'de>> + Deserialize<'de>,
{
    let pairs = Pairs::<E::Id, E>::deserialize(deserializer)?;
    let named = |(id, mut entry): (E::Id, E)| {
        entry.set_id(id);
        entry
    };
    Ok(pairs.0.into_iter().map(named).collect())
}

/// A map that keeps its order and its repeated keys, so that a check can report those.
#[derive(Clone, Debug)]
pub(crate) struct Pairs<I, V>(pub(crate) Vec<(I, V)>);

impl<I, V> Default for Pairs<I, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, I: Id + Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Pairs<I, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(PairsVisitor(PhantomData))
    }
}

struct PairsVisitor<I, V>(PhantomData<(I, V)>);

impl<'de, I: Id + Deserialize<'de>, V: Deserialize<'de>> de::Visitor<'de> for PairsVisitor<I, V> {
    type Value = Pairs<I, V>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a map with {} ids as its keys", I::KIND)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut pairs = Vec::new();
        while let Some(id) = map.next_key::<I>()? {
            pairs.push((id, map.next_value()?));
        }
        Ok(Pairs(pairs))
    }
}
