//! Sending times again until the pace at which they count has surely arrived.
//!
//! Replicon sends a change in each tick until a client confirms it, and each entity may be in another packet. If a
//! time arrives and its new pace is lost, the client counts at the old one for a while. So a time that is on its
//! way together with its pace is sent in the next tick too. `sync_related_entities` would do, but sends a packet
//! in every tick of a quiet world.

use std::{marker::PhantomData, mem};

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use bevy_replicon::{
    prelude::*,
    shared::replication::registry::{
        ctx::SerializeCtx,
        rule_fns::{default_deserialize, default_serialize},
    },
};
use serde::{Serialize, de::DeserializeOwned};

use super::drift::mark_changed;
use crate::{
    actor::TimeScale,
    cooldown::Cooldowns,
    definition::EffectDefinition,
    effect::{Effect, EffectOf},
    pool::Pools,
    stat::Stats,
};

/// The entities whose `C` the last tick has sent.
struct Sent<C>(EntityHashSet, PhantomData<C>);

fn sent<C: Component>(storage: &mut ReplicationStorage) -> &mut EntityHashSet {
    &mut storage
        .global
        .get_or_init(|| Sent::<C>(default(), default()))
        .0
}

pub(super) fn note_sent<C: Component>(context: &mut SerializeCtx) {
    sent::<C>(context.storage).insert(context.entity);
}

/// The usual way to replicate a component, with [`note_sent`].
pub(super) fn noted<C: Component + Serialize + DeserializeOwned>() -> RuleFns<C> {
    RuleFns::new(
        |context, component, message| {
            note_sent::<C>(context);
            default_serialize(context, component, message)
        },
        default_deserialize,
    )
}

fn has_rate(effect: &EffectDefinition) -> bool {
    effect.rate.is_some() || effect.tick_rate().is_some()
}

pub(super) fn resend_unconfirmed(
    mut storage: ResMut<ReplicationStorage>,
    mut effects: Query<(&mut Effect, &EffectOf)>,
    (mut pools, mut cooldowns): (Query<&mut Pools>, Query<&mut Cooldowns>),
) {
    let [scales, stats, instances, of_pools, of_cooldowns] = [
        sent::<TimeScale>,
        sent::<Stats>,
        sent::<Effect>,
        sent::<Pools>,
        sent::<Cooldowns>,
    ]
    .map(|sent| mem::take(sent(&mut storage)));
    // One that has a rate itself would keep itself on its way for good.
    let modifies = |own: &EffectDefinition| !own.modifiers().is_empty() && !has_rate(own);
    let modified = effects
        .iter_many(&instances)
        .filter(|(effect, _)| effect.definition().is_some_and(modifies));
    let modified = EntityHashSet::from_iter(modified.map(|(_, of)| of.0));
    let mut instances = effects.iter_many_mut(&instances);
    while let Some((mut effect, EffectOf(actor))) = instances.fetch_next() {
        let follows_stats = || {
            effect.definition().is_some_and(has_rate)
                && (stats.contains(actor) || modified.contains(actor))
        };
        if scales.contains(actor) || follows_stats() {
            effect.set_changed();
        }
    }
    of_pools
        .intersection(&modified)
        .for_each(|&actor| mark_changed(pools.get_mut(actor).ok()));
    of_cooldowns
        .intersection(&modified)
        .for_each(|&actor| mark_changed(cooldowns.get_mut(actor).ok()));
}
