use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_replicon::{
    bytes::Bytes,
    prelude::*,
    shared::replication::{
        deferred_entity::DeferredEntity,
        registry::{ctx::WriteCtx, receive_fns::default_remove, rule_fns::DeserializeFn},
    },
};

use crate::{
    actor::{ActorKind, Replica, TimeScale, work},
    cooldown::{Cooldowns, bind_cooldowns},
    effect::{Effect, EffectOf, Effects, Unbound, insert_received_data},
    pool::{Pools, bind_pools},
    save::inherit,
    stat::Stats,
    time::BuffSystems,
    timeline::rebuild_actor,
};

/// Replicates the effects, stats, cooldowns, pools, kind, [`TimeScale`] and [`OnWallClock`] of each
/// actor that has `Replicated`.
///
/// Add it on the server and on every client, after `RepliconPlugins`, and give them the same
/// definitions. A client counts down by itself, so data is sent only when something changes. It
/// never ticks, ends or ages what it receives, and refuses to change it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BuffsRepliconPlugin;

impl BuffsRepliconPlugin {
    /// The plugin.
    pub fn new() -> Self {
        Self
    }
}

impl Plugin for BuffsRepliconPlugin {
    fn build(&self, app: &mut App) {
        inherit::<Replicated>(app);
        app.register_required_components::<Remote, Replica>()
            .replicate::<Effect>()
            .set_receive_fns::<Effect>(write_effect, default_remove::<Effect>)
            .replicate::<EffectOf>()
            .replicate::<Cooldowns>()
            .replicate::<Pools>()
            .replicate::<ActorKind>()
            .replicate::<TimeScale>()
            .replicate::<OnWallClock>()
            .replicate::<LatestReset>()
            .replicate_with(RuleFns::<Stats>::default().with_in_place(update_stats))
            .add_systems(
                PreUpdate,
                (note_updates, take_authority)
                    .chain()
                    .in_set(BuffSystems::Receive)
                    .after(ClientSystems::Receive)
                    .before(BuffSystems::Restore),
            )
            .add_systems(
                PostUpdate,
                resend
                    .in_set(BuffSystems::Send)
                    .after(BuffSystems::Inherit)
                    .before(ServerSystems::Send),
            );
    }
}

fn write_effect(
    context: &mut WriteCtx,
    rules: &RuleFns<Effect>,
    instance: &mut DeferredEntity,
    message: &mut Bytes,
) -> Result {
    if let Some(mut effect) = instance.get_mut::<Effect>() {
        return rules.deserialize_in_place(context, &mut effect, message);
    }
    let effect = rules.deserialize(context, message)?;
    insert_received_data(instance, &effect);
    instance.insert(effect);
    Ok(())
}

/// Keeps the announced values, so that a client's `StatChanged` is only for real changes.
fn update_stats(
    deserialize: DeserializeFn<Stats>,
    context: &mut WriteCtx,
    stats: &mut Stats,
    message: &mut Bytes,
) -> Result {
    stats.take_over(deserialize(context, message)?);
    Ok(())
}

/// An update overwrites a component in place, which runs no hook.
fn note_updates(
    effects: Query<(Entity, &Effect), (Changed<Effect>, With<Replica>)>,
    cooldowns: Query<(Entity, &Cooldowns), (Changed<Cooldowns>, With<Replica>)>,
    pools: Query<(Entity, &Pools), (Changed<Pools>, With<Replica>)>,
    mut unbound: ResMut<Unbound>,
    mut commands: Commands,
) {
    let updated = effects.iter().filter(|(_, effect)| effect.is_unbound());
    unbound
        .instances
        .extend(updated.map(|(instance, _)| instance));
    for (actor, _) in cooldowns.iter().filter(|(_, own)| !own.is_bound()) {
        commands.queue(move |world: &mut World| bind_cooldowns(world, actor));
    }
    for (actor, _) in pools.iter().filter(|(_, own)| !own.is_bound()) {
        commands.queue(move |world: &mut World| bind_pools(world, actor));
    }
}

/// A client that becomes the host removes `Remote`, and from then on the actors are its own.
fn take_authority(mut adopted: RemovedComponents<Remote>, mut commands: Commands) {
    let adopted = Vec::from_iter(adopted.read());
    for &entity in &adopted {
        commands.entity(entity).try_remove::<Replica>();
    }
    for actor in adopted {
        commands.queue(move |world: &mut World| work(world, |world| rebuild_actor(world, actor)));
    }
}

/// A client learns of a new speed late, and of `Disabled` never, so the exact times are sent again.
fn resend(
    rescaled: Query<Entity, (Changed<TimeScale>, With<Replicated>)>,
    mut unscaled: RemovedComponents<TimeScale>,
    mut enabled: RemovedComponents<Disabled>,
    mut actors: Query<AnyOf<(&Effects, &mut Cooldowns, &mut Pools)>, With<Replicated>>,
    mut effects: Query<&mut Effect>,
) {
    for actor in rescaled.iter().chain(unscaled.read()).chain(enabled.read()) {
        let Ok((instances, cooldowns, pools)) = actors.get_mut(actor) else {
            continue;
        };
        cooldowns.into_iter().for_each(|mut own| own.set_changed());
        pools.into_iter().for_each(|mut own| own.set_changed());
        for &instance in instances.into_iter().flatten() {
            (effects.get_mut(instance).into_iter()).for_each(|mut effect| effect.set_changed());
        }
    }
}
