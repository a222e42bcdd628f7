use bevy::{
    ecs::{entity::EntityHashSet, lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{Agenda, Moment, deliver};

/// Something that gave this actor an effect or a modifier has been despawned.
#[derive(EntityEvent)]
pub(crate) struct SourceGone {
    pub(crate) entity: Entity,
}

/// On a source: the actors to tell when it is despawned. A cache, rebuilt after a load.
#[derive(Component, Default)]
#[component(on_despawn = tell_actors)]
struct Influence {
    actors: EntityHashSet,
    /// A long-lived source outlives many actors, so the dead are swept out at this size.
    sweep_at: usize,
}

/// Sources that were despawned with their state kept. They count as present until the next
/// `BuffSystems::Restore`, so the order in which a scene is despawned does not matter.
#[derive(Resource, Default)]
pub(crate) struct LeavingSources(pub(crate) EntityHashSet);

pub(crate) fn is_source_gone(world: &World, source: Entity) -> bool {
    !is_alive(world, source) && !world.resource::<LeavingSources>().0.contains(&source)
}

/// The actors to which a source may have given an effect or a modifier.
pub(crate) fn influenced_by(world: &World, source: Entity) -> Vec<Entity> {
    let influence = world.get::<Influence>(source).into_iter();
    let mut actors = Vec::from_iter(influence.flat_map(|own| own.actors.iter().copied()));
    actors.sort_unstable();
    actors
}

pub(crate) fn is_alive(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_ok()
}

/// Arranges for [`SourceGone`] on `actor` when `source` is despawned.
pub(crate) fn link_source(world: &mut World, source: Entity, actor: Entity) {
    if source == actor {
        return;
    }
    let Ok(mut entity) = world.get_entity_mut(source) else {
        return;
    };
    let Some(mut influence) = entity.get_mut::<Influence>() else {
        let actors = EntityHashSet::from_iter([actor]);
        let sweep_at = 64;
        entity.insert(Influence { actors, sweep_at });
        return;
    };
    influence.actors.insert(actor);
    if influence.actors.len() >= influence.sweep_at {
        let mut swept = std::mem::take(&mut *influence);
        swept.actors.retain(|&actor| is_alive(world, actor));
        swept.sweep_at = swept.actors.len() * 2 + 64;
        world.entity_mut(source).insert(swept);
    }
}

fn tell_actors(mut world: DeferredWorld, context: HookContext) {
    let actors = influenced_by(&world, context.entity);
    // Only once the despawn is complete does the source count as gone.
    world.commands().queue(move |world: &mut World| {
        if let Some(mut agenda) = world.get_resource_mut::<Agenda>() {
            for actor in actors {
                agenda.visit(actor, Moment::NOW, |world, entity| {
                    world.trigger(SourceGone { entity });
                });
            }
        }
        deliver(world);
    });
}
