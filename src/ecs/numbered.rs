//! A value of the game's as RON, with each entity in it replaced by its number in a list, from 1.

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

pub(crate) struct NumberedText {
    pub(crate) ron: String,
    pub(crate) entities: Vec<Entity>,
}

/// The number of an entity that is not in the list, because no load could find it. The list then
/// needs no `None`, which TOML cannot write.
const UNLISTED: u64 = u32::MAX as u64;

pub(crate) struct Renumber<'a>(pub(crate) &'a mut dyn FnMut(Entity) -> Entity);

impl EntityMapper for Renumber<'_> {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        self.0(entity)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

/// Lists only the entities for which `listed` holds.
pub(crate) fn write_numbered<T: Serialize>(
    mut value: T,
    map: impl FnOnce(&mut T, &mut Renumber),
    listed: &dyn Fn(Entity) -> bool,
) -> Result<NumberedText, String> {
    let mut entities = Vec::new();
    // An entity is written as its bits, so the text says 1, 2, 3 in any version of Bevy.
    map(
        &mut value,
        &mut Renumber(&mut |entity| {
            if !listed(entity) {
                return Entity::from_bits(UNLISTED);
            }
            entities.push(entity);
            Entity::from_bits(entities.len() as u64)
        }),
    );
    let ron = ron::to_string(&value).map_err(|error| error.to_string())?;
    Ok(NumberedText { ron, entities })
}

pub(crate) fn read_numbered<T: DeserializeOwned>(
    text: &str,
    map: impl FnOnce(&mut T, &mut Renumber),
    entities: &[Entity],
) -> Result<T, String> {
    let mut value = ron::from_str::<T>(text).map_err(|error| error.to_string())?;
    map(
        &mut value,
        &mut Renumber(&mut |number: Entity| {
            let index = usize::try_from(number.to_bits() - 1).ok();
            index
                .and_then(|index| entities.get(index))
                .copied()
                .unwrap_or(Entity::PLACEHOLDER)
        }),
    );
    Ok(value)
}
