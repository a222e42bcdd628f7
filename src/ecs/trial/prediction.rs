//! A trial in which a client replays its own actor.

use bevy::prelude::*;

use super::Trial;
use crate::{
    engine::{
        Actor, Host, Role, Share,
        effect::{Instance, Instances},
    },
    time::{Moment, Span, Tempo, TimeMode},
};

impl Trial<'_> {
    /// Starts an actor with these instances in place of its own. Returns the ids that they have in the trial.
    pub(crate) fn predict(
        &mut self,
        id: Entity,
        mut instances: Vec<Instance>,
    ) -> Option<Vec<Entity>> {
        let mut actor = Actor::default();
        self.copies.copy(id, &mut actor)?;
        for instance in &mut instances {
            (instance.entity, instance.as_of) = (self.copies.new_entity(), Moment::default());
        }
        let ids = instances.iter().map(|instance| instance.entity).collect();
        (actor.role, actor.effects) = (
            Role::Predicted,
            Instances::new(instances.into(), Moment::default()),
        );
        self.copies.actors.insert(id, actor);
        self.walk(id, |walk| walk.check_levels()).and(Some(ids))
    }

    pub(crate) fn play(&mut self, actor: Entity, span: Span) -> Option<()> {
        self.pass(
            TimeMode::Played,
            vec![(actor, Share::Runs(Tempo::plain(span)))],
        )
        .ok()
        .map(drop)
    }
}
