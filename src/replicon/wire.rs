//! Effects and stats on the network. They name no other entity, which [ties](super::ties) do.

use bevy::prelude::*;
use bevy_replicon::{
    bytes::Bytes,
    postcard_utils::{from_buf, to_extend_mut},
    prelude::*,
    shared::replication::{
        deferred_entity::DeferredEntity,
        registry::{ctx::WriteCtx, receive_fns::default_remove},
    },
};
use serde::{Deserialize, Serialize};

use super::{
    ties::{tie_gear, tie_instance, ties_of},
    unconfirmed::note_sent,
};
use crate::{
    ecs::effect::insert_received_data,
    effect::Effect,
    engine::{
        effect::{Instance, LiveValues},
        stat::CapturedStats,
    },
    stat::Stats,
};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SentEffect {
    effect: Effect,
    /// Present if it has captured stats, without which a client could not work these out.
    live: Option<LiveValues>,
}

impl From<&Effect> for SentEffect {
    fn from(effect: &Effect) -> Self {
        let mut instance = effect.to_instance(Entity::PLACEHOLDER);
        let live = (!instance.captured().is_empty()).then(|| instance.live_values());
        instance.source = None;
        instance.set_target(None);
        instance.set_captured(CapturedStats::NONE);
        Self {
            effect: Effect::new(instance),
            live,
        }
    }
}

impl SentEffect {
    pub(super) fn to_instance(&self) -> Instance {
        let mut instance = self.effect.to_instance(Entity::PLACEHOLDER);
        if let Some(live) = self.live {
            instance.set_captured(&CapturedStats::withheld());
            instance.set_live_values(live);
        }
        instance
    }
}

pub(super) fn register(app: &mut App) {
    let effects = RuleFns::<Effect>::new(
        |context, effect, message| {
            note_sent::<Effect>(context);
            Ok(to_extend_mut(&SentEffect::from(effect), message)?)
        },
        |_, message| {
            Ok(Effect::new(
                from_buf::<SentEffect, _>(message)?.to_instance(),
            ))
        },
    );
    let stats = RuleFns::<Stats>::new(
        |context, stats, message| {
            note_sent::<Stats>(context);
            Ok(to_extend_mut(&stats.to_sent(), message)?)
        },
        |_, message| {
            let mut stats = Stats::default();
            stats.receive(from_buf(message)?);
            Ok(stats)
        },
    );
    app.replicate_with(effects)
        .set_receive_fns::<Effect>(write_effect, default_remove::<Effect>)
        .replicate_with(stats)
        .set_receive_fns::<Stats>(write_stats, default_remove::<Stats>);
}

fn write_effect(
    context: &mut WriteCtx,
    rules: &RuleFns<Effect>,
    entity: &mut DeferredEntity,
    message: &mut Bytes,
) -> Result {
    let mut effect = rules.deserialize(context, message)?;
    tie_instance(&mut effect.0, &ties_of(entity.world(), entity.id()));
    if let Some(mut old) = entity.get_mut::<Effect>() {
        *old = effect;
    } else {
        insert_received_data(entity, &effect);
        entity.insert(effect);
    }
    Ok(())
}

fn write_stats(
    context: &mut WriteCtx,
    rules: &RuleFns<Stats>,
    actor: &mut DeferredEntity,
    message: &mut Bytes,
) -> Result {
    let ties = ties_of(actor.world(), actor.id());
    if let Some(mut stats) = actor.get_mut::<Stats>() {
        stats.receive(from_buf(message)?);
        tie_gear(&mut stats, &ties);
    } else {
        let mut stats = rules.deserialize(context, message)?;
        tie_gear(&mut stats, &ties);
        actor.insert(stats);
    }
    Ok(())
}
