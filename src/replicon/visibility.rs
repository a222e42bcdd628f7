//! Hiding an actor's effects and delayed actions from the clients that do not see the actor.
//!
//! Before each tick is sent, an actor's bits are copied to what it owns. Bits that the game has set on an effect
//! itself are left alone.

use std::mem;

use bevy::{ecs::entity_disabling::Disabled, platform::collections::HashSet, prelude::*};
use bevy_replicon::{
    prelude::*,
    server::visibility::{client_visibility::ClientVisibility, filters_mask::FilterBit},
};

use super::{
    forward::Batch,
    predict::PredictedBy,
    sight::{Masks, Sight},
    ties::TieOf,
};
use crate::{effect::EffectOf, timer::DelayedActionOf};

type Owner = AnyOf<(&'static EffectOf, &'static DelayedActionOf)>;
type IsOwn = Or<(
    With<EffectOf>,
    With<DelayedActionOf>,
    With<Batch>,
    With<TieOf>,
)>;

/// Replicon sends no despawn of a hidden entity, even to a client that still has it.
pub(super) fn reveal_end(
    end: On<Despawn, Replicated>,
    own: Query<(), (IsOwn, Allow<Disabled>)>,
    clients: Query<(Entity, &mut ClientVisibility)>,
    mut masks: ResMut<Masks>,
) {
    for (client, mut visibility) in clients {
        let mask = visibility.get(end.entity);
        masks
            .of_despawned
            .extend((!mask.is_empty()).then_some(((client, end.entity), mask)));
        if own.contains(end.entity) {
            mask.iter()
                .for_each(|bit| visibility.set(end.entity, bit, true));
        }
    }
}

/// `copied` has the bits that were copied from an actor, and so are not the game's, by client and entity.
pub(super) fn follow_actors(
    owned: Query<(Entity, Owner), (With<Replicated>, Allow<Disabled>)>,
    predicted: Query<&PredictedBy, Allow<Disabled>>,
    mut sight: Sight,
    mut copied: Local<HashSet<(Entity, Entity, u8)>>,
) {
    let (before, bits) = (mem::take(&mut *copied), *sight.bits);
    for client in sight.clients() {
        for (entity, (effect_of, action_of)) in owned {
            let Some(actor) = effect_of.map(|of| of.0).or(action_of.map(|of| of.0)) else {
                continue;
            };
            let (own, actors) = (sight.mask(client, entity), sight.mask(client, actor));
            let was_copied = |bit: &FilterBit| before.contains(&(client, entity, **bit));
            for bit in own
                .iter()
                .filter(|bit| was_copied(bit) && !actors.contains(*bit))
            {
                sight.show(client, entity, bit, true);
            }
            for bit in bits
                .of_game(actors)
                .filter(|bit| was_copied(bit) || !own.contains(*bit))
            {
                sight.show(client, entity, bit, false);
                copied.insert((client, entity, *bit));
            }
            // An `AlwaysPresent` filter alone would let a new entity through.
            let is_seen = sight.sees(client, actor);
            sight.show(client, entity, bits.stale, is_seen);
            let is_reported =
                effect_of.is_some() && predicted.get(actor) == Ok(&PredictedBy(client));
            sight.show(client, entity, bits.withheld, !is_reported);
        }
    }
}
