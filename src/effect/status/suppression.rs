//! Suppression: which instances act, given exclusive groups, `suppresses` and `requires`.
//!
//! A suppressed instance counts down, but has no modifiers, ticks, immunities or markers. The
//! definitions give each effect a place after all that can suppress it or meet its requirements, so
//! one pass in that order decides every status. A group has one place. Of its members that tags
//! allow, the highest rank acts, then the strongest, and then the newest.
//!
//! A new member of a group that no tag touches is only compared with the acting one.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    definition::{EffectDefinition, EffectFilter, Suppression, Tag},
    effect::{
        EffectContext,
        context::{Access, Instances},
        instance::state::{EffectState, Status},
    },
};

/// An instance, or an application, whose status is to be decided.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    definition: &'a EffectDefinition,
    magnitude: f64,
}

impl<'a> Candidate<'a> {
    pub(crate) fn of(state: &'a EffectState) -> Option<Self> {
        let (definition, magnitude) = (state.definition()?, state.magnitude);
        let takes_part = definition.derived.suppression != Suppression::None
            && matches!(state.status, Status::Acting | Status::Suppressed);
        takes_part.then_some(Self {
            definition,
            magnitude,
        })
    }

    fn place(&self) -> (Suppression, Option<Tag>) {
        (
            self.definition.derived.suppression,
            self.definition.exclusive_group(),
        )
    }

    /// In a group, the greatest acts.
    fn priority(&self) -> (Option<i32>, f64) {
        let counts = self.definition.exclusive_strongest();
        (
            self.definition.exclusive_rank(),
            if counts { self.magnitude } else { 0.0 },
        )
    }
}

/// The status of each candidate. They come oldest first.
pub(crate) fn decide_statuses(candidates: &[Candidate]) -> Vec<Status> {
    let mut order = Vec::from_iter(candidates.iter().enumerate());
    order.sort_by_key(|(_, candidate)| candidate.place());
    let mut statuses = vec![Status::Suppressed; candidates.len()];
    let (mut suppressed, mut present) = (Vec::<Tag>::new(), Vec::<Tag>::new());
    for together in order.chunk_by(|a, b| a.1.place() == b.1.place()) {
        let allowed = together.iter().filter(|(_, Candidate { definition, .. })| {
            !definition.tags.iter().any(|tag| suppressed.contains(tag))
                && definition.requires.iter().all(|tag| present.contains(tag))
        });
        let acting: SmallVec<[_; 4]> = match together[0].1.definition.exclusive {
            Some(_) => {
                let best = allowed.reduce(|a, b| {
                    if a.1.priority() > b.1.priority() {
                        a
                    } else {
                        b
                    }
                });
                best.into_iter().collect()
            }
            None => allowed.collect(),
        };
        // Those that act together are instances of one effect.
        if let Some((_, Candidate { definition, .. })) = acting.first()
            && definition.derived.suppression != Suppression::ByRank
        {
            suppressed.extend(&definition.suppresses);
            present.extend(&definition.tags);
        }
        acting
            .iter()
            .for_each(|&&(at, _)| statuses[at] = Status::Acting);
    }
    statuses
}

/// In words, given the effects that act on its actor.
pub(crate) fn why_suppressed<'a>(
    definition: &EffectDefinition,
    acting: impl Iterator<Item = &'a EffectDefinition>,
) -> String {
    let acting = Vec::from_iter(acting);
    let suppressor = acting.iter().find_map(|by| {
        Some((
            by.id(),
            by.suppresses
                .iter()
                .find(|tag| definition.tags.contains(tag))?,
        ))
    });
    let missing = definition
        .requires
        .iter()
        .find(|tag| acting.iter().all(|it| !it.tags.contains(tag)));
    let group = definition.exclusive_group();
    match (
        suppressor,
        missing,
        acting
            .iter()
            .find(|it| it.exclusive_group() == group)
            .zip(group),
    ) {
        (Some((by, tag)), ..) => format!("\"{by}\" suppresses the tag \"{tag}\""),
        (_, Some(tag), _) => format!("it requires the tag \"{tag}\""),
        (.., Some((by, group))) => format!("\"{}\" outranks it in \"{group}\"", by.id()),
        _ => String::new(),
    }
}

impl EffectContext<'_> {
    fn candidates(&self) -> impl DoubleEndedIterator<Item = (Entity, Status, Candidate<'_>)> {
        self.effects(EffectFilter::SUPPRESSION)
            .filter_map(|(instance, effect)| {
                Some((instance, effect.state.status, Candidate::of(&effect.state)?))
            })
    }

    /// Returns the status of a new instance, and changes those of the others to fit. An instant
    /// effect changes no other.
    #[inline]
    pub(crate) fn status_of_new(
        &mut self,
        definition: &EffectDefinition,
        magnitude: f64,
        is_instant: bool,
    ) -> Status {
        let new = Candidate {
            definition,
            magnitude,
        };
        let (status, changes) = match definition.derived.suppression {
            Suppression::None => return Status::Acting,
            Suppression::ByRank => self.compare_with_acting(new),
            Suppression::ByTags(_) => self.decide_with(Some(new)),
        };
        if status == Status::Suppressed {
            debug!(
                "{}: \"{}\" is suppressed: {}",
                self.step.actor,
                definition.id(),
                why_suppressed(
                    definition,
                    self.candidates()
                        .filter(|it| it.1 == Status::Acting)
                        .map(|it| it.2.definition)
                )
            );
        }
        if !is_instant {
            changes.into_iter().for_each(|it| self.toggle(it));
        }
        status
    }

    /// The status of the new instance, and the instances whose status it changes.
    fn compare_with_acting(&self, new: Candidate) -> (Status, Instances) {
        let acting = (self.candidates().rev())
            .find(|(_, status, other)| *status == Status::Acting && other.place() == new.place());
        match acting {
            Some((.., other)) if other.priority() > new.priority() => {
                (Status::Suppressed, default())
            }
            _ => (Status::Acting, acting.iter().map(|it| it.0).collect()),
        }
    }

    /// As [`compare_with_acting`](Self::compare_with_acting), deciding every status again.
    fn decide_with(&self, new: Option<Candidate>) -> (Status, Instances) {
        let live = Vec::from_iter(self.candidates());
        let statuses = decide_statuses(&Vec::from_iter(live.iter().map(|it| it.2).chain(new)));
        let changed = live
            .iter()
            .zip(&statuses)
            .filter(|(old, new)| old.1 != **new);
        let own = statuses.get(live.len()).copied().unwrap_or(Status::Acting);
        (own, changed.map(|(old, _)| old.0).collect())
    }

    /// Decides every status again.
    pub(crate) fn update_suppression(&mut self) {
        let (_, changes) = self.decide_with(None);
        changes.into_iter().for_each(|it| self.toggle(it));
    }

    fn toggle(&mut self, instance: Entity) {
        let acts = self
            .state(instance)
            .is_some_and(|it| it.status == Status::Acting);
        self.set_status(
            instance,
            if acts {
                Status::Suppressed
            } else {
                Status::Acting
            },
        );
    }

    pub(crate) fn set_status(&mut self, instance: Entity, status: Status) {
        let actor = self.step.actor;
        self.edit(instance, Access::Change, |state| {
            debug!("{actor}: \"{}\" ({instance}) is now {status:?}", state.id());
            state.status = status;
        });
        self.propagate(instance);
    }
}
