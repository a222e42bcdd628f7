//! The stats of its source that an instance keeps.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::definition::{Definitions, EffectDefinition, StatId, StatLink, Tags};
use crate::engine::Inputs;
use crate::format::v1::Bases;

/// A copy of a few of an actor's stats. The others read as the definitions' own.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CapturedStats(Option<Arc<Views>>);

#[derive(Debug, PartialEq)]
struct Views {
    own: View,
    /// For the effects to which it is handed on, by their tags. Empty unless that makes a difference.
    heirs: Vec<(Tags, View)>,
}

/// Sorted by id.
type View = SmallVec<[(StatId, f64); 2]>;

fn view(values: impl IntoIterator<Item = (StatId, f64)>) -> View {
    let mut values = View::from_iter(values);
    values.sort_by_key(|&(id, _)| id);
    values.dedup_by_key(|&mut (id, _)| id);
    values
}

impl CapturedStats {
    pub(crate) const NONE: &Self = &Self(None);

    fn new(own: View, heirs: Vec<(Tags, View)>) -> Self {
        Self((!own.is_empty()).then(|| Arc::new(Views { own, heirs })))
    }

    /// On a client that does not see the source. The values of the instance's live formulas are then the server's.
    #[cfg(feature = "replicon")]
    pub(crate) fn withheld() -> Self {
        Self(Some(Arc::new(Views {
            own: View::new(),
            heirs: Vec::new(),
        })))
    }

    pub(crate) fn is_withheld(&self) -> bool {
        cfg!(feature = "replicon") && self.0.as_ref().is_some_and(|views| views.own.is_empty())
    }

    /// Those of a source that an effect reads, as a hit with its tags would see them.
    pub(crate) fn of(source: Inputs, effect: &EffectDefinition) -> Self {
        let seen_with = |tags| {
            let all = source.seen_with(tags);
            view(
                effect
                    .derived
                    .captures
                    .iter()
                    .filter_map(|stat| Some((stat.id, all.as_ref()?.value_of(stat)))),
            )
        };
        let own = seen_with(effect.derived.tags);
        let heirs = || {
            effect
                .derived
                .heirs_tags
                .iter()
                .map(|&tags| (tags, seen_with(tags)))
        };
        let heirs = if heirs().all(|(_, seen)| seen == own) {
            Vec::new()
        } else {
            heirs().collect()
        };
        Self::new(own, heirs)
    }

    /// As an effect gets them that this one's `then` or its own rules apply.
    pub(crate) fn handed_to(&self, heir: Option<&EffectDefinition>) -> Self {
        let found = self
            .heirs()
            .iter()
            .find(|(tags, _)| heir.is_some_and(|heir| heir.derived.tags == *tags));
        found.map_or_else(
            || self.clone(),
            |(_, seen)| Self::new(seen.clone(), self.heirs().to_vec()),
        )
    }

    fn heirs(&self) -> &[(Tags, View)] {
        self.0.as_ref().map_or(&[], |views| &views.heirs)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn get(&self, id: StatId) -> Option<f64> {
        let values = &self.0.as_ref()?.own;
        Some(values[values.binary_search_by_key(&id, |it| it.0).ok()?].1)
    }

    #[inline]
    pub(crate) fn value(&self, stat: &StatLink) -> f64 {
        self.get(stat.id).unwrap_or(stat.default_value)
    }

    /// Follows `formerly`.
    pub(crate) fn rename(&mut self, definitions: &Definitions) {
        let renamed = |all: &View| {
            view(
                all.iter()
                    .map(|&(id, value)| (definitions.current_stat(id), value)),
            )
        };
        if let Some(views) = self
            .0
            .as_ref()
            .filter(|views| renamed(&views.own) != views.own)
        {
            *self = Self::new(
                renamed(&views.own),
                views
                    .heirs
                    .iter()
                    .map(|(tags, seen)| (*tags, renamed(seen)))
                    .collect(),
            );
        }
    }

    pub(crate) fn saved(&self) -> Bases {
        Bases(
            self.0
                .iter()
                .flat_map(|views| views.own.iter().copied())
                .collect(),
        )
    }

    pub(crate) fn saved_for_heirs(&self) -> Vec<(Tags, Bases)> {
        self.heirs()
            .iter()
            .map(|(tags, seen)| (*tags, Bases(seen.iter().copied().collect())))
            .collect()
    }

    pub(crate) fn restored(own: &Bases, heirs: &[(Tags, Bases)]) -> Self {
        let read = |saved: &Bases| view(saved.0.iter().map(|(&id, &value)| (id, value)));
        Self::new(
            read(own),
            heirs
                .iter()
                .map(|(tags, seen)| (*tags, read(seen)))
                .collect(),
        )
    }
}
