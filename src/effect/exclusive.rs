//! Which instances act: exclusive groups, and those set aside for an absence.

use bevy::prelude::*;

use super::{
    Bearer, Effect, EndReason,
    bearer::Visit,
    state::{Standing, State},
};
use crate::definition::{Clue, EffectDefinition, Tag};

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
            (effect.is_acting() || effect.is_suppressed()).then_some((
                exclusive.group,
                exclusive.rank,
                instance,
                effect.is_acting(),
            ))
        };
        let mut members = Vec::from_iter(self.effects(Clue::EXCLUSIVE).filter_map(member));
        members.sort_by_key(|&(group, rank, ..)| (group, rank));
        for group in members.chunk_by(|a, b| a.0 == b.0) {
            for (place, &(.., instance, acting)) in group.iter().rev().enumerate() {
                match (place, acting) {
                    (0, false) => self.set_standing(instance, Standing::Acting),
                    (1.., true) => self.set_standing(instance, Standing::Suppressed),
                    _ => {}
                }
            }
        }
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
