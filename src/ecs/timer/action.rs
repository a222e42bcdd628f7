//! Delayed actions, and their tie to an owner.

use std::{ops::Deref, time::Duration};

use bevy::{
    ecs::{
        entity::{EntityHashSet, MapEntities},
        lifecycle::HookContext,
        world::DeferredWorld,
    },
    prelude::*,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::action_kind::ActionKind;
use crate::{
    ecs::{SpawnOrder, WithDisabled, inherit_from, reaction::on_entity},
    engine::timer::Countdown,
    format::v1,
    time::Offline,
};

/// An event that a [`DelayedAction`] can carry. Derive the traits, and mark each `Entity` field
/// `#[entities]`, so that it points to the right entity after a load.
pub trait Payload:
    EntityEvent
    + for<'a> Event<Trigger<'a>: Default>
    + Clone
    + MapEntities
    + Serialize
    + DeserializeOwned
    + TypePath
{
}

impl<E> Payload for E where
    E: EntityEvent
        + for<'a> Event<Trigger<'a>: Default>
        + Clone
        + MapEntities
        + Serialize
        + DeserializeOwned
        + TypePath
{
}

/// Triggers the game's own event after a delay, unless the event's target is gone by then.
///
/// Spawn it on an entity of its own, which is despawned once it has fired; despawn that entity to
/// cancel it. The entity gets a [`Countdown`], to read or pause. With [`DelayedActionOf`] it runs
/// on its owner's time and is saved with it, if `E` was given to
/// [`BuffsPlugin::delayed_action`](crate::BuffsPlugin::delayed_action).
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
/// use bevy::ecs::entity::MapEntities;
/// use serde::{Deserialize, Serialize};
///
/// #[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize, TypePath)]
/// struct Heal {
///     #[entities]
///     entity: Entity,
///     amount: f64,
/// }
///
/// # fn pray(mut commands: Commands, priest: Entity, ally: Entity) {
/// let heal = Heal { entity: ally, amount: 30.0 };
/// commands.spawn((DelayedAction::new(Duration::from_secs(2), heal), DelayedActionOf(priest)));
/// # }
/// ```
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[component(on_add = start_countdown::<E>)]
#[require(ActionKind = ActionKind::of::<E>())]
#[reflect(opaque, Component, Clone, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
#[serde(
    bound = "",
    from = "v1::DelayedAction<E>",
    into = "v1::DelayedAction<E>"
)]
pub struct DelayedAction<E: Payload> {
    #[entities]
    pub(crate) event: E,
    /// Only to start the `Countdown` from, which is what gets saved.
    start: Countdown,
}

impl<E: Payload> DelayedAction<E> {
    /// With a delay of zero, it fires in the next step.
    pub fn new(delay: Duration, event: E) -> Self {
        let start = Countdown::once(delay);
        Self { event, start }
    }

    /// Sets what happens to it while the game is closed. Under `Age` and `Run`, one that came due
    /// fires once after the load. `Drop` cancels it.
    #[must_use]
    pub fn with_offline(mut self, offline: Offline) -> Self {
        self.start.offline = offline;
        self
    }

    /// Starts it this far into its delay, as [`Countdown::with_elapsed`] does. See [`DelayedActionLateness`].
    #[must_use]
    pub fn with_elapsed(mut self, elapsed: Duration) -> Self {
        self.start = self.start.with_elapsed(elapsed);
        self
    }

    /// The event that it will trigger.
    pub fn event(&self) -> &E {
        &self.event
    }
}

impl<E: Payload> From<DelayedAction<E>> for v1::DelayedAction<E> {
    fn from(DelayedAction { event, .. }: DelayedAction<E>) -> Self {
        Self { event }
    }
}

impl<E: Payload> From<v1::DelayedAction<E>> for DelayedAction<E> {
    fn from(saved: v1::DelayedAction<E>) -> Self {
        Self::new(Duration::ZERO, saved.event)
    }
}

/// Tells the observers of a [`DelayedAction`]'s event how long ago it came due, in its own time: the rest
/// of the frame, the skip or the absence. At any other time it is zero.
///
/// # Chains of timers
///
/// The game learns that a timer has finished at the end of the step. After an absence, that can be hours late. If
/// the game starts the next timer then, those hours are lost. So each event says how late it is, in the actor's
/// own time:
///
/// | What finished | How late it is |
/// |---|---|
/// | A `Countdown` | `CountdownFinished::late` |
/// | An effect | `EffectEnded::late` |
/// | A `DelayedAction` | The resource `DelayedActionLateness`, in the observers of its event |
///
/// Pass that value to `with_elapsed` of the next `Countdown` or `DelayedAction`. If the new timer's time is
/// already over, it finishes at once. So the whole chain catches up before the `AwayReport` is sent.
///
/// ```
/// use bevy::{ecs::entity::MapEntities, prelude::*};
/// use bevy_buffs::prelude::*;
/// use serde::{Deserialize, Serialize};
/// use std::time::Duration;
///
/// #[derive(Component)]
/// struct Items(u32);
///
/// #[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize, TypePath)]
/// struct Crafted {
///     #[entities]
///     entity: Entity,
/// }
///
/// fn craft(smith: Entity, elapsed: Duration) -> impl Bundle {
///     let action = DelayedAction::new(Duration::from_mins(1), Crafted { entity: smith });
///     (action.with_elapsed(elapsed), DelayedActionOf(smith))
/// }
///
/// fn start_next(done: On<Crafted>, late: Res<DelayedActionLateness>, mut items: Single<&mut Items>, mut commands: Commands) {
///     items.0 += 1;
///     commands.spawn(craft(done.entity, late.get()));
/// }
///
/// let mut app = App::new();
/// app.add_plugins((MinimalPlugins, BuffsPlugin::default().delayed_action::<Crafted>("crafted")))
///     .add_observer(start_next);
/// # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO));
/// let smith = app.world_mut().spawn((SaveKey::new("smith"), Items(0))).id();
/// app.world_mut().spawn(craft(smith, Duration::ZERO));
/// app.update();
///
/// app.world_mut().resource_mut::<WallClock>().advance(Duration::from_mins(10));
/// app.update();
/// assert_eq!(app.world().get::<Items>(smith).unwrap().0, 10);
/// ```
///
/// At most 100,000 timers catch up at once. The rest catch up in the next frames, and a save does not keep the
/// time that they are still behind. To chain effects, use `then`, a [rule](crate::manual::rules) or a
/// [queue](crate::manual::recipes#a-crafting-queue). Those lose no time.
#[derive(Resource, Debug, Default)]
pub struct DelayedActionLateness(pub(crate) Duration);

impl DelayedActionLateness {
    /// Give it to [`DelayedAction::with_elapsed`] of the action that follows.
    pub fn get(&self) -> Duration {
        self.0
    }
}

/// On a [`DelayedAction`]'s entity: its owner.
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[relationship(relationship_target = DelayedActions)]
#[component(on_add = inherit_from_owner)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
pub struct DelayedActionOf(#[entities] pub Entity);

impl DelayedActionOf {
    /// The owner.
    pub fn owner(&self) -> Entity {
        self.0
    }
}

/// On an owner: the entities of its delayed actions. Despawning it cancels them.
///
/// They are listed oldest first. Only while some of more than 256 are firing, the order may differ.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[relationship_target(relationship = DelayedActionOf, linked_spawn)]
#[require(SpawnOrder)]
#[reflect(opaque, Component, Clone, Debug, Default, Serialize, Deserialize)]
#[type_path = "bevy_buffs"]
pub struct DelayedActions(Vec<Entity>);

impl Deref for DelayedActions {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        &self.0
    }
}

fn start_countdown<E: Payload>(mut world: DeferredWorld, context: HookContext) {
    if let Some(action) = world.get::<DelayedAction<E>>(context.entity) {
        let countdown = action.start.clone();
        (world.commands().entity(context.entity)).try_insert_if_new(countdown);
    }
}

fn inherit_from_owner(world: DeferredWorld, context: HookContext) {
    on_entity(world, context, |action| {
        if let Some(&DelayedActionOf(owner)) = action.get() {
            inherit_from(action, owner);
        }
    });
}

/// Cancels the actions that owners gained after a save, once a load has overwritten their lists.
pub(crate) fn cancel_unlisted_actions(world: &mut World, owners: &EntityHashSet) {
    if owners.is_empty() {
        return;
    }
    let mut actions = WithDisabled::<QueryState<(Entity, &DelayedActionOf)>>::from_world(world);
    let lists = owners
        .iter()
        .filter_map(|&it| world.get::<DelayedActions>(it));
    let listed: EntityHashSet = lists.flat_map(DelayedActions::iter).collect();
    let unlisted = actions.iter(world).filter_map(|(action, of)| {
        (owners.contains(&of.owner()) && !listed.contains(&action)).then_some(action)
    });
    for action in Vec::from_iter(unlisted) {
        _ = world.try_despawn(action);
    }
}
