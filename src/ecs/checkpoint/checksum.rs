//! What a checksum covers: the state that a save has, with gear and holds. It leaves out caches, due times, serials and
//! ids, which may differ between two runs that agree.

use std::cell::RefCell;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{copy::EntityCopy, digest::Digest};
use crate::{
    engine::effect::known,
    format::{v1, v3::EffectRecord},
};

pub(super) fn of(copies: &[EntityCopy]) -> u64 {
    let mut digest = Digest::default();
    // An entity goes by its place, or else by when it is first named.
    let numbers = RefCell::new(EntityHashMap::from_iter(
        copies.iter().map(|copy| copy.entity).zip(0_u32..),
    ));
    let number = |entity: Option<Entity>| {
        let mut numbers = numbers.borrow_mut();
        let next = numbers.len() as u32;
        known(entity).map(|entity| *numbers.entry(entity).or_insert(next))
    };
    for EntityCopy {
        state,
        kind,
        scale,
        countdown,
        action,
        ..
    } in copies
    {
        digest.add(&(
            kind.map(|kind| kind.id()),
            scale,
            countdown,
            &state.spawner,
            &state.random,
            &state.cooldowns,
        ));
        for (effects, (_, instance)) in state
            .effects
            .iter()
            .flat_map(|all| all.alive().map(move |one| (all, one)))
        {
            digest.add(&EffectRecord {
                serial: 0,
                ..EffectRecord::new(instance, effects.now(), number)
            });
        }
        if let Some(stats) = &state.stats {
            digest.add(stats.bases());
            stats
                .saved_gear()
                .for_each(|gear: v1::Gear| digest.add(&(number(Some(gear.source)), gear.modifier)));
        }
        state
            .pools
            .iter()
            .flat_map(|pools| pools.iter())
            .for_each(|(id, pool)| digest.add(&(id, pool.state())));
        state
            .links
            .iter()
            .flat_map(|links| links.iter())
            .for_each(|(link, end)| digest.add(&(link, number(Some(end)))));
        state
            .holds
            .iter()
            .flat_map(|holds| holds.iter())
            .for_each(|held| digest.add(&(held.id, number(held.target))));
        if let Some((text, owner)) = action
            .as_ref()
            .and_then(|(action, owner)| Some((action.text()?, *owner)))
        {
            digest.add(&(text.ron, number(owner)));
            text.entities
                .into_iter()
                .for_each(|entity| digest.add(&number(Some(entity))));
        }
    }
    digest.finish()
}
