use bevy::prelude::*;

use super::{
    SaveError, SaveKey,
    action::capture_actions,
    claim::AwaitedSource,
    record::{ActorRecord, SourceRecord},
};
use crate::{
    actor::Held,
    cooldown::Cooldowns,
    effect::{Effect, EffectRecord, Effects},
    offline::{OfflineDecay, Stamp},
    stat::Stats,
    time::TimeScale,
};

/// `None` for an actor that has never been ready.
pub(super) fn capture_actor(
    world: &World,
    key: &SaveKey,
    actor: Entity,
) -> Result<Option<ActorRecord>, SaveError> {
    let entity = world.entity(actor);
    let decay = entity.get::<OfflineDecay>();
    if decay.is_some_and(|decay| decay.stamp == Stamp::New) && entity.contains::<Held>() {
        return Ok(None);
    }
    let instances = entity.get::<Effects>().into_iter().flatten();
    let scale = entity.get::<TimeScale>();
    Ok(Some(ActorRecord {
        key: key.clone(),
        stamp: decay.and_then(OfflineDecay::last_seen),
        time_carry: scale.map(|scale| scale.carry).unwrap_or_default(),
        bases: entity.get::<Stats>().map(|stats| stats.bases().clone()),
        effects: (instances.filter_map(|&instance| capture_effect(world, instance))).collect(),
        cooldowns: entity.get::<Cooldowns>().cloned().map(Into::into),
        countdown: entity.get().cloned(),
        spawner: entity.get().cloned(),
        actions: capture_actions(world, actor)?,
    }))
}

fn capture_effect(world: &World, instance: Entity) -> Option<EffectRecord<SourceRecord>> {
    let effect = world.get::<Effect>(instance)?;
    Some(EffectRecord::new(effect, |source| {
        let key = match effect.source() {
            Some(source) => world.get::<SaveKey>(source),
            None => world.get(instance).map(|AwaitedSource(key)| key),
        };
        match (source, key) {
            (None, _) => SourceRecord::Nobody,
            (Some(_), None) => SourceRecord::Unkeyed,
            (Some(_), Some(key)) => SourceRecord::Key(key.clone()),
        }
    }))
}
