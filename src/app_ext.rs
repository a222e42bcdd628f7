//! What any of a game's plugins can register.

use bevy::prelude::*;
use serde::de::DeserializeOwned;

use crate::{
    definition::{DataName, Tag, edit_sources},
    ecs::effect::{DataComponents, Markers},
    save::{ActionKinds, OnLoss, SavedValue, ValueKinds, inherit, inherit_disabled},
    sealed::Sealed,
    timer::{DelayedAction, Payload},
};

/// Lets each of a game's plugins register its own things, before or after [`BuffsPlugin`](crate::BuffsPlugin)
/// is added. [`DefinitionsExt`](crate::definition::DefinitionsExt) does the same for files and sets.
pub trait BuffsAppExt: Sealed {
    /// Gives an actor the component `C` exactly while one of its acting effects has this tag. `C`
    /// may be bound to several tags.
    fn register_marker<C: Component + Default>(&mut self, tag: impl Into<Tag>) -> &mut Self;

    /// Lets [`DelayedAction<E>`] be saved, under a name that must stay the same in later versions
    /// of the game. If `E` is given several names, the first is written and all are read.
    fn register_delayed_action<E: Payload>(&mut self, name: &'static str) -> &mut Self;

    /// Saves a resource in each [`Snapshot`](crate::save::Snapshot) of the world, and so in the save file, under a name
    /// that must stay the same in later versions of the game. If `R` is given several names, the first is written and all
    /// are read.
    ///
    /// A restore inserts it at once. A new game goes back to the value that it had after `Startup`.
    /// See [the game's own data](crate::manual::saving#the-games-own-data).
    fn register_saved_resource<R: Resource + SavedValue>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;

    /// The same for a component of the entities that have a [`SaveKey`](crate::save::SaveKey). It is back before
    /// [`ActorReady`](crate::offline::ActorReady).
    fn register_saved_component<C: SavedValue>(&mut self, name: &'static str) -> &mut Self;

    /// Copies an actor's component `C` to the entities of its effects and delayed actions. Save
    /// and network crates pick entities by such a marker. Those entities are then also `Disabled`
    /// while their actor is, so that such a crate sees all of an actor or none of it.
    ///
    /// A copy follows the actor's value, unless the game has inserted another in its place.
    fn register_inherited<C: Component + Clone>(&mut self) -> &mut Self;

    /// Gives the type of what entries have under this name in `data`. Values are checked when the definitions
    /// load, and are read by type, as with [`EffectDefinition::data`](crate::definition::EffectDefinition::data).
    ///
    /// Each type can have only one name.
    ///
    /// ```
    /// # use {bevy::prelude::*, bevy_buffs::prelude::*, serde::Deserialize};
    /// // An effect has `data: {"damage": (school: Fire)}`.
    /// #[derive(Debug, Deserialize)]
    /// enum School { Fire, Shadow }
    ///
    /// #[derive(Deserialize)]
    /// struct Damage { school: School }
    ///
    /// fn combat(app: &mut App) {
    ///     app.register_data::<Damage>("damage").add_observer(hurt);
    /// }
    ///
    /// fn hurt(tick: On<EffectTicked>, definitions: Res<Definitions>) {
    ///     if let Some(damage) = definitions.effect(tick.id).and_then(|effect| effect.data::<Damage>()) {
    ///         info!("{} {:?} damage", tick.amount, damage.school);
    ///     }
    /// }
    /// ```
    fn register_data<T>(&mut self, name: impl Into<DataName>) -> &mut Self
    where
        T: DeserializeOwned + Send + Sync + 'static;

    /// As [`register_data`](Self::register_data), and also puts an effect's value on the entity of
    /// each instance, before its [`Effect`](crate::effect::Effect).
    ///
    /// This works in play, after a load, and on a client. An observer of `EffectApplied` would miss loads, and by
    /// default also clients. A relationship with `linked_spawn` despawns the visual with the instance.
    ///
    /// ```
    /// # use {bevy::prelude::*, bevy_buffs::prelude::*, serde::Deserialize};
    /// #[derive(Component, Clone, Deserialize)]
    /// struct Glow { image: String }
    ///
    /// #[derive(Component)]
    /// #[relationship(relationship_target = Visuals)]
    /// struct VisualOf(Entity);
    ///
    /// #[derive(Component)]
    /// #[relationship_target(relationship = VisualOf, linked_spawn)]
    /// struct Visuals(Vec<Entity>);
    ///
    /// fn visuals(app: &mut App) {
    ///     app.register_data_component::<Glow>("glow").add_systems(Update, show_glows);
    ///     // A hot reload or a mod can take the glow off a live effect.
    ///     app.add_observer(|gone: On<Remove, Glow>, visuals: Query<&Visuals>, mut commands: Commands| {
    ///         for visual in visuals.get(gone.entity).into_iter().flat_map(|all| all.iter()) {
    ///             commands.entity(visual).try_despawn();
    ///         }
    ///     });
    /// }
    ///
    /// /// `Changed` covers new instances, and hot reloads too.
    /// fn show_glows(glows: Query<(Entity, &Glow, &EffectOf), Changed<Glow>>, mut commands: Commands) {
    ///     for (instance, glow, of) in &glows {
    ///         commands.entity(instance).despawn_related::<Visuals>();
    ///         // A real game adds a sprite here.
    ///         commands.spawn((Name::new(glow.image.clone()), VisualOf(instance), ChildOf(of.actor())));
    ///     }
    /// }
    /// ```
    ///
    /// - To use an observer instead of that system, observe when `Effect` is added. When `Glow` is added, the
    ///   instance has no `Effect` or `EffectOf` yet.
    /// - New definitions replace the component's value. Keep any state that changes in another component.
    /// - If a world is loaded before the definitions, its instances get the components when the definitions have
    ///   loaded.
    fn register_data_component<C>(&mut self, name: impl Into<DataName>) -> &mut Self
    where
        C: Component + Clone + DeserializeOwned;

    /// Passes over `data` that has no registered type, which is otherwise a mistake. It is for tools
    /// and servers that lack some of the game's types.
    fn skip_unregistered_data(&mut self) -> &mut Self;
}

impl BuffsAppExt for App {
    fn register_marker<C: Component + Default>(&mut self, tag: impl Into<Tag>) -> &mut Self {
        (self.world_mut().get_resource_or_init::<Markers>()).bind::<C>(tag.into());
        self
    }

    fn register_delayed_action<E: Payload>(&mut self, name: &'static str) -> &mut Self {
        (self.world_mut().get_resource_or_init::<ActionKinds>()).register::<E>(name);
        self.register_type::<DelayedAction<E>>()
    }

    fn register_saved_resource<R: Resource + SavedValue>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        ValueKinds::add_resource::<R>(self, name);
        self
    }

    fn register_saved_component<C: SavedValue>(&mut self, name: &'static str) -> &mut Self {
        ValueKinds::add_component::<C>(self, name);
        self
    }

    fn register_inherited<C: Component + Clone>(&mut self) -> &mut Self {
        inherit::<C>(self, OnLoss::Remove);
        inherit_disabled(self);
        self
    }

    fn register_data<T>(&mut self, name: impl Into<DataName>) -> &mut Self
    where
        T: DeserializeOwned + Send + Sync + 'static,
    {
        edit_sources(self.world_mut(), |_, data| data.register::<T>(name.into()));
        self
    }

    fn register_data_component<C>(&mut self, name: impl Into<DataName>) -> &mut Self
    where
        C: Component + Clone + DeserializeOwned,
    {
        (self.world_mut().get_resource_or_init::<DataComponents>()).add::<C>();
        self.register_data::<C>(name)
    }

    fn skip_unregistered_data(&mut self) -> &mut Self {
        edit_sources(self.world_mut(), |_, data| data.skips_unregistered = true);
        self
    }
}
