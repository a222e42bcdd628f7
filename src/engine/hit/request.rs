//! A hit as the game asks for it.

use bevy::ecs::entity::Entity;

use crate::definition::{HitId, Tags};

/// One hit, before any rule has seen it.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// # fn scorch(mut commands: Commands, mage: Entity, ogre: Entity) {
/// commands.entity(ogre).hit(Hit::new("damage", 30.0).dealer(mage).tags(["fire", "spell"]));
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Hit {
    /// Its kind.
    pub kind: HitId,
    /// Its amount.
    pub amount: f64,
    /// Its tags.
    pub tags: Tags,
    /// Who deals it.
    pub dealer: Option<Entity>,
}

impl Hit {
    /// With no tag, from no dealer.
    pub fn new(kind: impl Into<HitId>, amount: f64) -> Self {
        Self {
            kind: kind.into(),
            amount,
            tags: Tags::NONE,
            dealer: None,
        }
    }

    /// Says who deals it.
    pub fn dealer(mut self, dealer: impl Into<Option<Entity>>) -> Self {
        self.dealer = dealer.into();
        self
    }

    /// Gives it these tags, in place of any that it has.
    pub fn tags(mut self, tags: impl Into<Tags>) -> Self {
        self.tags = tags.into();
        self
    }
}
