//! Where an actor's links point.

use std::fmt;

use bevy::ecs::entity::{Entity, EntityMapper, MapEntities};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::definition::LinkId;
use crate::engine::effect::known;
use crate::format::v3;
use crate::time::Binding;

/// The actors that an actor's `links` point to. [`LinkedBy`](crate::link::LinkedBy) lists those that point to it.
///
/// Give it to an actor at spawn, and change it later with [`link`](crate::actor::ActorCommandsExt::link) and
/// [`unlink`](crate::actor::ActorCommandsExt::unlink). A link that was saved replaces the one that the actor was
/// spawned with, also if it had been cleared.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn spawn_pet(In(hunter): In<Entity>, mut commands: Commands) {
///     commands.spawn((ActorKind::new("wolf"), Links::new([("owner", hunter)])));
/// }
///
/// fn owner_of(pet: &Links) -> Option<Entity> {
///     pet.get("owner")
/// }
/// ```
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "v3::Links", into = "v3::Links")]
pub struct Links {
    /// One that has been cleared stays, so that a restore clears it too.
    pub(crate) ends: SmallVec<[(LinkId, Option<Entity>); 1]>,
    /// Whether they were given at spawn, and their `Linked` rules have yet to fire.
    pub(crate) is_new: bool,
    /// It is bound if the engine has written them.
    pub(crate) binding: Binding,
}

impl Links {
    /// These links. If a name is given twice, the last counts.
    pub fn new(links: impl IntoIterator<Item = (impl Into<LinkId>, Entity)>) -> Self {
        let mut all = Self {
            is_new: true,
            ..Self::default()
        };
        links
            .into_iter()
            .for_each(|(link, end)| all.set(link.into(), Some(end)));
        all
    }

    /// The actor that a link points to. `None` also while that has a key and is not spawned.
    #[inline]
    pub fn get(&self, link: impl Into<LinkId>) -> Option<Entity> {
        known(self.end(link.into()))
    }

    /// Each link that points to an actor, with that.
    pub fn iter(&self) -> impl Iterator<Item = (LinkId, Entity)> {
        self.ends
            .iter()
            .filter_map(|&(link, end)| Some((link, known(end)?)))
    }

    /// It may be a stand-in.
    #[inline]
    pub(crate) fn end(&self, link: LinkId) -> Option<Entity> {
        self.ends.iter().find(|&&(own, _)| own == link)?.1
    }

    pub(crate) fn set(&mut self, link: LinkId, end: Option<Entity>) {
        match self.ends.iter_mut().find(|(own, _)| *own == link) {
            Some((_, old)) => *old = end,
            None => self.ends.push((link, end)),
        }
    }
}

/// Every load and clone maps entities, and neither fires a rule.
impl MapEntities for Links {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for (_, end) in &mut self.ends {
            *end = known(*end).map(|end| mapper.get_mapped(end)).or(*end);
        }
        (self.is_new, self.binding) = (false, Binding::default());
    }
}

impl From<Links> for v3::Links {
    fn from(links: Links) -> Self {
        Self(links.iter().collect())
    }
}

impl From<v3::Links> for Links {
    fn from(saved: v3::Links) -> Self {
        Self {
            is_new: false,
            ..Self::new(saved.0)
        }
    }
}

impl fmt::Debug for Links {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Links ")?;
        f.debug_map().entries(self.iter()).finish()
    }
}
