//! The game's data as components on each instance.
//!
//! They are inserted before the `Effect`, however the instance comes about, so that an observer of
//! `Add, Effect` finds them. A rebuild inserts them again only if the definition is another one.

#[cfg(feature = "replicon")]
use bevy_replicon::shared::replication::deferred_entity::DeferredEntity;
use std::{any::TypeId, sync::Arc};

use bevy::{ecs::reflect::ReflectComponentFns, prelude::*};

use super::component::Effect;
use crate::definition::{Definitions, EffectDefinition};

#[derive(Resource, Clone, Default)]
pub(crate) struct DataComponents(Arc<Vec<DataComponent>>);

#[derive(Clone)]
struct DataComponent {
    id: TypeId,
    /// Inserts the definition's value, or removes the component if there is none.
    update: fn(&mut EntityWorldMut, Option<&EffectDefinition>),
    #[cfg(feature = "replicon")]
    insert_received: fn(&mut DeferredEntity, &EffectDefinition),
}

/// On an instance: the definition that its data components are from.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
struct DataFrom(Arc<EffectDefinition>);

impl DataComponents {
    pub(crate) fn add<C: Component + Clone>(&mut self) {
        if self.0.iter().all(|known| known.id != TypeId::of::<C>()) {
            Arc::make_mut(&mut self.0).push(DataComponent {
                id: TypeId::of::<C>(),
                update: |instance, definition| match definition.and_then(|it| it.data::<C>()) {
                    Some(value) => _ = instance.insert(value.clone()),
                    None => _ = instance.remove::<C>(),
                },
                #[cfg(feature = "replicon")]
                insert_received: |instance, definition| {
                    if let Some(value) = definition.data::<C>() {
                        instance.insert(value.clone());
                    }
                },
            });
        }
    }
}

impl Effect {
    #[inline]
    pub(super) fn definition_with_data(&self) -> Option<&Arc<EffectDefinition>> {
        self.0
            .definition()
            .filter(|definition| !definition.data.0.is_empty())
    }
}

pub(super) fn insert_data(instance: &mut EntityWorldMut, from: Option<Arc<EffectDefinition>>) {
    match from.clone() {
        Some(definition) => instance.insert(DataFrom(definition)),
        None => instance.remove::<DataFrom>(),
    };
    update_components(instance, from.as_deref());
}

/// Makes an instance's components follow its definition, after a load or a hot reload.
pub(crate) fn refresh_data(instance: &mut EntityWorldMut) {
    let wanted = instance.get().and_then(Effect::definition_with_data);
    let current = instance.get().map(|DataFrom(definition)| definition);
    if wanted.map(Arc::as_ptr) != current.map(Arc::as_ptr) {
        insert_data(instance, wanted.cloned());
    }
}

/// A save may have brought data components that a patch has since taken off the definition.
pub(crate) fn remove_saved_data(mut instance: EntityWorldMut) {
    if instance
        .get()
        .and_then(Effect::definition_with_data)
        .is_none()
    {
        update_components(&mut instance, None);
    }
}

fn update_components(instance: &mut EntityWorldMut, definition: Option<&EffectDefinition>) {
    let components = instance.get_resource::<DataComponents>().cloned();
    for component in components.iter().flat_map(|all| all.0.iter()) {
        if instance.is_spawned() {
            (component.update)(instance, definition);
        }
    }
}

fn definition_of(world: &World, saved: &Effect) -> Option<Arc<EffectDefinition>> {
    let definitions = world.get_resource::<Definitions>()?;
    let definition = definitions.shared_effect(definitions.current_effect(saved.id()))?;
    (!definition.data.0.is_empty()).then(|| definition.clone())
}

/// How world serialization inserts an `Effect`. A hook could add the data only after the observers.
pub(crate) fn reflect_effect_with_data() -> ReflectComponent {
    ReflectComponent::new(ReflectComponentFns {
        apply_or_insert_mapped: |instance, value, registry, mapper, mode| {
            let saved = value.try_downcast_ref::<Effect>();
            if let Some(definition) = saved.and_then(|it| definition_of(instance.world(), it)) {
                update_components(instance, Some(&definition));
            }
            let insert = ReflectComponentFns::new::<Effect>().apply_or_insert_mapped;
            insert(instance, value, registry, mapper, mode);
        },
        ..ReflectComponentFns::new::<Effect>()
    })
}

/// Adds the data to what a client is about to insert with a new instance.
#[cfg(feature = "replicon")]
pub(crate) fn insert_received_data(instance: &mut DeferredEntity, received: &Effect) {
    if let Some(definition) = definition_of(instance.world(), received)
        && let Some(components) = instance.world().get_resource::<DataComponents>().cloned()
    {
        (components.0.iter()).for_each(|it| (it.insert_received)(instance, &definition));
        instance.insert(DataFrom(definition));
    }
}

/// Spawns an unbound instance for a client's actor, its data first.
#[cfg(feature = "replicon")]
pub(crate) fn spawn_received(world: &mut World, actor: Entity, received: Effect) -> Entity {
    let definition = definition_of(world, &received);
    let mut instance = world.spawn(crate::ecs::Replica);
    insert_data(&mut instance, definition);
    if instance.is_spawned() {
        crate::ecs::inherit_from(instance.insert((received, super::EffectOf(actor))), actor);
    }
    instance.id()
}
