//! Reading and writing a registered value where its type is not known.

use std::{
    any::{TypeId, type_name},
    sync::Arc,
};

use bevy::{ecs::world::DeferredWorld, prelude::*};
use serde::{Serialize, de::DeserializeOwned};

use super::Holder;
use crate::{
    ecs::numbered::{NumberedText, Renumber, read_numbered, write_numbered},
    save::file::progress::{watch_component, watch_resource},
};

/// A component or a resource that can be [saved with the game](crate::BuffsAppExt::register_saved_component). Derive
/// the traits, and mark each field that has an `Entity` `#[entities]`. A resource derives `MapEntities` for that.
///
/// - **Entities go by key.** One without a key comes back as `Entity::PLACEHOLDER`. While a key is not spawned, and
///   until the next `PreUpdate` unless `spawn_saved` has spawned it, the field has an id of no entity. A
///   relationship is left off for that long.
/// - **Give `#[serde(default)]` to a new field.** A value that does not fit its type, or that nobody has
///   registered, is reported as a `MissingDefinition`, and all else is restored. It stays in later saves, and a
///   build that can read it gets it back. If the game has changed the value that it had instead, that one counts,
///   and the old one is only kept in the file.
/// - **Avoid `serde(tag)`, `untagged` and `flatten`.** A value is stored as RON, which cannot always read those back.
///   A capture logs this problem.
pub trait SavedValue: Component + Clone + Serialize + DeserializeOwned {}

impl<T: Component + Clone + Serialize + DeserializeOwned> SavedValue for T {}

/// Gives a holder a copy of some value.
pub(super) type Put = Arc<dyn Fn(&mut World, Holder) + Send + Sync>;

/// A copy, after each of its entities has been mapped.
type CopyValue = fn(&World, Holder, &mut dyn FnMut(Entity) -> Entity) -> Option<Put>;

#[derive(Clone)]
pub(super) struct ValueKind {
    /// The first is written, and all are read.
    pub(super) names: Vec<&'static str>,
    type_id: TypeId,
    /// It can be on an entity only while its target is there.
    pub(super) is_relationship: bool,
    pub(super) write:
        fn(&World, Holder, &dyn Fn(Entity) -> bool) -> Option<Result<NumberedText, String>>,
    pub(super) read: fn(&str, &[Entity]) -> Result<Put, String>,
    pub(super) copy: CopyValue,
    pub(super) remove: fn(&mut World, Holder),
}

/// Where the values of one type are.
trait Home<T>: 'static {
    fn get(world: &World, holder: Holder) -> Option<&T>;
    fn set(world: &mut World, holder: Holder, value: Option<T>);
}

struct InWorld;

impl<R: Resource> Home<R> for InWorld {
    fn get(world: &World, _: Holder) -> Option<&R> {
        world.get_resource()
    }

    fn set(world: &mut World, _: Holder, value: Option<R>) {
        match value {
            Some(value) => world.insert_resource(value),
            None => _ = world.remove_resource::<R>(),
        }
    }
}

struct OnActor;

impl<C: Component> Home<C> for OnActor {
    fn get(world: &World, holder: Holder) -> Option<&C> {
        world.get(holder.actor()?)
    }

    fn set(world: &mut World, holder: Holder, value: Option<C>) {
        if let Some(mut actor) = holder
            .actor()
            .and_then(|actor| world.get_entity_mut(actor).ok())
        {
            match value {
                Some(value) => _ = actor.insert(value),
                None if actor.contains::<C>() => _ = actor.remove::<C>(),
                None => {}
            }
        }
    }
}

impl ValueKind {
    fn of<T: SavedValue, H: Home<T>>() -> Self {
        fn map<T: SavedValue>(value: &mut T, map: &mut Renumber) {
            Component::map_entities(value, map);
        }
        fn put<T: SavedValue, H: Home<T>>(value: T) -> Put {
            Arc::new(move |world, holder| H::set(world, holder, Some(value.clone())))
        }
        Self {
            names: Vec::new(),
            type_id: TypeId::of::<T>(),
            is_relationship: is_relationship::<T>(),
            write: |world, holder, listed| {
                Some(write_numbered(H::get(world, holder)?.clone(), map, listed))
            },
            read: |text, entities| read_numbered(text, map, entities).map(put::<T, H>),
            copy: |world, holder, mapper| {
                let mut value = H::get(world, holder)?.clone();
                map(&mut value, &mut Renumber(mapper));
                Some(put::<T, H>(value))
            },
            remove: |world, holder| H::set(world, holder, None),
        }
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.names.contains(&name)
    }
}

/// The registered types, in the order of their registration.
#[derive(Resource, Default)]
pub(crate) struct ValueKinds {
    resources: Arc<Vec<ValueKind>>,
    components: Arc<Vec<ValueKind>>,
}

impl ValueKinds {
    pub(crate) fn add_resource<R: Resource + SavedValue>(app: &mut App, name: &'static str) {
        if add::<R, InWorld>(
            &mut app.world_mut().get_resource_or_init::<Self>().resources,
            name,
        ) {
            watch_resource::<R>(app);
        }
    }

    pub(crate) fn add_component<C: SavedValue>(app: &mut App, name: &'static str) {
        if add::<C, OnActor>(
            &mut app.world_mut().get_resource_or_init::<Self>().components,
            name,
        ) {
            watch_component::<C>(app);
            if is_relationship::<C>() {
                app.add_observer(move |gone: On<Remove, C>, world: DeferredWorld| {
                    Holder::withhold_from_kept(world, gone.entity, name)
                });
            }
        }
    }

    pub(in crate::save) fn has_components(&self) -> bool {
        !self.components.is_empty()
    }

    pub(super) fn of(&self, holder: Holder) -> &Arc<Vec<ValueKind>> {
        match holder {
            Holder::Game => &self.resources,
            Holder::Actor(_) => &self.components,
        }
    }
}

fn is_relationship<C: Component>() -> bool {
    C::relationship_accessor().is_some()
}

/// Returns whether the type is new.
fn add<T: SavedValue, H: Home<T>>(kinds: &mut Arc<Vec<ValueKind>>, name: &'static str) -> bool {
    let kinds = Arc::make_mut(kinds);
    if kinds
        .iter()
        .any(|kind| kind.is_named(name) && kind.type_id != TypeId::of::<T>())
    {
        error!(
            "{} is not saved: another type has the name \"{name}\", so pick another",
            type_name::<T>()
        );
        return false;
    }
    let known = kinds
        .iter()
        .position(|kind| kind.type_id == TypeId::of::<T>());
    match known {
        Some(at) => &mut kinds[at],
        None => kinds.push_mut(ValueKind::of::<T, H>()),
    }
    .names
    .push(name);
    known.is_none()
}
