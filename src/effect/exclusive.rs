//! Which instances act: exclusive groups, and those set aside for an absence.

use std::iter;

use bevy::prelude::*;

use super::{
    Bearer, Effect, EndReason,
    bearer::Visit,
    state::{Standing, State},
};
use crate::definition::{Clue, EffectDefinition, Exclusive, Tag};

impl Bearer<'_> {
    /// The instance of a group that acts, with its rank.
    fn champion(&self, group: Tag) -> Option<(Entity, i32)> {
        self.effects(Clue::EXCLUSIVE)
            .rev()
            .find_map(|(instance, effect)| {
                let exclusive = effect.state.acting()?.exclusive?;
                (exclusive.group == group).then_some((instance, exclusive.rank))
            })
    }

    /// Where a new instance stands in its group. One that only passes through unseats nobody.
    #[inline]
    pub(super) fn challenge(&mut self, definition: &EffectDefinition, fleeting: bool) -> Standing {
        let Some(own) = definition.exclusive else {
            return Standing::Acting;
        };
        match self.champion(own.group) {
            Some((_, rank)) if rank > own.rank => return Standing::Suppressed,
            Some((champion, _)) if !fleeting => self.set_standing(champion, Standing::Suppressed),
            _ => {}
        }
        Standing::Acting
    }

    /// In each group, lets the highest rank act, the newest on a tie, and suppresses the others.
    pub(super) fn elect(&mut self) {
        let member = |(instance, effect): (Entity, &Effect)| {
            let exclusive = effect.definition()?.exclusive?;
            let competes = effect.is_acting() || effect.is_suppressed();
            competes.then_some((exclusive, (instance, effect.state.standing)))
        };
        let members = self.effects(Clue::EXCLUSIVE).filter_map(member).collect();
        rank_members(members, |(instance, old), new| {
            if old != new {
                self.set_standing(instance, new);
            }
        });
    }

    pub(super) fn set_standing(&mut self, instance: Entity, standing: Standing) {
        self.visit(instance, Visit::Change, |state| state.standing = standing);
        self.propagate(instance);
    }

    /// Begins an absence: ends what it drops, and sets aside what it freezes.
    pub(crate) fn leave(&mut self) {
        let passage = self.passage;
        self.end_where(EndReason::Dropped, |state| passage.drops(state.offline()));
        self.move_all(Standing::Aside, |state| passage.freezes(state.offline()));
    }

    /// Ends an absence: what was set aside takes its place again.
    pub(crate) fn come_back(&mut self) {
        self.move_all(Standing::Acting, |state| state.standing == Standing::Aside);
    }

    fn move_all(&mut self, standing: Standing, wanted: impl Fn(&State) -> bool) {
        let found = self.find(Clue::ANY, wanted);
        for &instance in &found {
            self.set_standing(instance, standing);
        }
        if !found.is_empty() {
            self.elect();
        }
    }
}

/// Takes the members of exclusive groups, oldest first, and tells `each` whether it acts.
pub(super) fn rank_members<T: Copy>(
    mut members: Vec<(Exclusive, T)>,
    mut each: impl FnMut(T, Standing),
) {
    members.sort_by_key(|(exclusive, _)| (exclusive.group, exclusive.rank));
    for group in members.chunk_by(|a, b| a.0.group == b.0.group) {
        let standings = iter::once(Standing::Acting).chain(iter::repeat(Standing::Suppressed));
        for (&(_, member), standing) in group.iter().rev().zip(standings) {
            each(member, standing);
        }
    }
}
