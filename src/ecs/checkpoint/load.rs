//! Putting a checkpoint back.
//!
//! Inserting or removing a component runs hooks, which take it for the game's doing. So each entity first gets the right
//! set of components, and then their values are written in place. What the hooks have queued is forgotten.

use std::collections::BTreeMap;

use bevy::{
    ecs::{
        component::Mutable,
        entity::{EntityHashMap, EntityHashSet},
    },
    prelude::*,
};

use super::{Checkpoint, Scope, copy::EntityCopy};
use crate::{
    definition::Definitions,
    ecs::{
        ActorKind, Backlog, Simulated, WithDisabled,
        effect::{Effect, Effects, Markers, Started, instances, spawn_instance, sync_markers},
        interrupt,
        reaction::{Held, ReactionQueue, deliver},
        source::{GoneSources, Tied, is_alive, watch_source},
        timer::{ActionKind, DelayedActionOf, DelayedActions, SpawnerPaused},
    },
    engine::{
        ActorState, ExactCopy,
        cooldown::Cooldowns,
        effect::{Instances, Status},
        link::Links,
        pool::Pools,
        stat::Stats,
    },
    save::{SaveKey, Unclaimed},
    time::Binding,
};

/// While there is one, nothing that happens to actors is told or acted on.
pub(crate) struct Silence(());

impl Silence {
    /// The game must have heard of all that has happened before.
    pub(crate) fn begin(world: &mut World) -> Option<Self> {
        world.flush();
        deliver(world);
        world.get_resource_mut::<ReactionQueue>()?.is_working = true;
        Some(Self(()))
    }

    fn end(self, world: &mut World, loaded: &EntityHashSet) {
        world.flush();
        world.remove_resource::<GoneSources>();
        let mut queue = world.resource_mut::<ReactionQueue>();
        queue.forget_work();
        queue.cancel_waiting(loaded);
    }
}

impl Checkpoint {
    /// It adds the instances and actions that get new ids to `moved`.
    pub(crate) fn load_silently(
        &self,
        world: &mut World,
        moved: &mut EntityHashMap<Entity>,
        silence: Silence,
    ) {
        let mut loaded = EntityHashSet::with_capacity(self.copies.len());
        for copy in &*self.copies {
            let has_owner = |&(_, owner): &(_, Option<Entity>)| {
                owner.is_none_or(|owner| is_alive(world, moved.get_mapped(owner)))
            };
            let needs_entity = copy.action.as_ref().is_some_and(has_owner);
            if needs_entity && !is_alive(world, moved.get_mapped(copy.entity)) {
                moved.insert(copy.entity, world.spawn_empty().id());
            }
            loaded.insert(moved.get_mapped(copy.entity));
        }
        self.cancel_newer_actions(world, &loaded);
        let is_current = self.definitions.is(world.resource::<Definitions>());
        for copy in &*self.copies {
            let entity = moved.get_mapped(copy.entity);
            if is_alive(world, entity) {
                Loader {
                    world,
                    entity,
                    moved,
                }
                .load(copy, is_current);
            }
        }
        silence.end(world, &loaded);
    }

    fn cancel_newer_actions(&self, world: &mut World, loaded: &EntityHashSet) {
        let mut actions = match self.scope {
            Scope::World => {
                let mut all = WithDisabled::<
                    QueryState<(Entity, Option<&DelayedActionOf>), With<ActionKind>>,
                >::from_world(world);
                // An actor that it does not have keeps its actions, like the rest of its state.
                let is_actor = |of: &DelayedActionOf| world.get::<Simulated>(of.owner()).is_some();
                let all = all.iter(world).filter(|(_, of)| !of.is_some_and(is_actor));
                all.map(|(action, _)| action).collect()
            }
            Scope::Some => Vec::new(),
        };
        actions.extend(
            loaded
                .iter()
                .filter_map(|&owner| world.get::<DelayedActions>(owner))
                .flat_map(DelayedActions::iter),
        );
        actions.retain(|action| !loaded.contains(action));
        actions
            .into_iter()
            .for_each(|action| _ = world.try_despawn(action));
    }
}

/// The game's observers run at each insertion, and may despawn the entity at any point.
struct Loader<'a> {
    world: &'a mut World,
    entity: Entity,
    moved: &'a mut EntityHashMap<Entity>,
}

impl Loader<'_> {
    fn load(&mut self, copy: &EntityCopy, is_current: bool) {
        interrupt(self.world, self.entity);
        if !self.world.resource::<Backlog>().missed.is_empty() {
            self.world
                .resource_mut::<Backlog>()
                .missed
                .remove(&self.entity);
        }
        // An entity that has been spawned again is about to get the state that was kept at the despawn.
        if let Some(key) = self
            .world
            .get::<SaveKey>(self.entity)
            .filter(|_| self.world.get::<Held>(self.entity).is_some())
            .cloned()
        {
            self.world.resource_mut::<Unclaimed>().forget(&key);
        }
        let (mut state, unspawned) = (
            copy.state.exact_copy(),
            self.match_instances(copy.state.effects.as_ref()),
        );
        state
            .stats
            .iter_mut()
            .for_each(|stats| stats.take_changes(self.entity).for_each(drop));
        if !self.moved.is_empty() {
            state.follow_moved(self.moved);
        }
        let mut are_all_here = true;
        for other in state.others() {
            are_all_here &= is_alive(self.world, other);
            watch_source(self.world, other, self.entity);
        }
        state
            .effects
            .iter_mut()
            .filter(|_| !is_current || !are_all_here)
            .for_each(Instances::unbind);
        self.load_action(copy);
        self.load_immutable(copy, &state);
        self.load_state(state, copy, &unspawned);
        self.put(Some(copy.order));
        self.put(copy.countdown.clone());
        self.put(copy.kind_effects.clone());
        self.put(copy.scale.clone());
        self.put(copy.resets.0);
        self.put(copy.resets.1.clone());
        self.put(copy.spawns.clone());
        if self.world.contains_resource::<Markers>() {
            self.world
                .get_entity_mut(self.entity)
                .into_iter()
                .for_each(sync_markers);
        }
    }

    /// Despawns the instances that the copy lacks, and returns new ids for those that the actor lacks.
    fn match_instances(&mut self, saved: Option<&Instances>) -> Vec<Entity> {
        let saved = || {
            saved
                .into_iter()
                .flat_map(|all| all.alive())
                .map(|(_, instance)| instance)
        };
        let listed = instances(self.world, self.entity);
        if saved()
            .map(|instance| instance.entity)
            .eq(listed.iter().copied())
        {
            return Vec::new();
        }
        // An earlier load may have given one another entity.
        let read = |&entity: &Entity| {
            self.world
                .get(entity)
                .map(|Effect(copy)| ((copy.serial, copy.id()), entity))
        };
        let (mut current, mut unspawned) = (
            BTreeMap::from_iter(listed.iter().filter_map(read)),
            Vec::new(),
        );
        for instance in saved() {
            let entity = current.remove(&(instance.serial, instance.id()));
            let entity = entity
                .unwrap_or_else(|| *unspawned.push_mut(self.world.entity_allocator().alloc()));
            self.moved
                .extend((entity != instance.entity).then_some((instance.entity, entity)));
        }
        for newer in current.into_values() {
            self.world
                .get_mut::<Effect>(newer)
                .into_iter()
                .for_each(|mut copy| copy.0.status = Status::Ended);
            _ = self.world.try_despawn(newer);
        }
        unspawned
    }

    fn load_action(&mut self, copy: &EntityCopy) -> Option<()> {
        let (action, owner) = copy.action.as_ref()?;
        let mut entity = self.world.get_entity_mut(self.entity).ok()?;
        action.insert(&mut entity, self.moved);
        // It goes to the end of its owner's list, which leaves that oldest first.
        entity.insert(DelayedActionOf(self.moved.get_mapped((*owner)?)));
        Some(())
    }

    fn load_immutable(&mut self, copy: &EntityCopy, state: &ActorState) {
        let kind = |kind: &ActorKind| (kind.id(), kind.is_started, kind.is_restored);
        if self.world.get(self.entity).map(kind) != copy.kind.as_ref().map(kind) {
            self.replace(copy.kind);
        }
        if self
            .world
            .get::<Links>(self.entity)
            .map(|links| &links.ends)
            != state.links.as_ref().map(|links| &links.ends)
        {
            self.replace(state.links.clone());
        }
        if copy.is_tied && self.world.get::<Tied>(self.entity).is_none() {
            self.replace(Some(Tied));
        }
    }

    fn load_state(&mut self, state: ActorState, copy: &EntityCopy, unspawned: &[Entity]) {
        self.have::<Stats>(state.stats.is_some());
        self.have::<Pools>(state.pools.is_some());
        self.have::<Cooldowns>(state.cooldowns.is_some());
        self.have::<Effects>(copy.has_list);
        self.have::<Simulated>(state.effects.is_some());
        self.have::<SpawnerPaused>(
            state
                .spawner
                .as_ref()
                .is_some_and(|&(_, is_paused)| is_paused),
        );
        self.put(state.spawner.map(|(spawner, _)| spawner));
        self.put(state.holds);
        self.put(state.random);
        self.put(state.stats);
        self.put(state.pools);
        self.put(state.cooldowns);
        let Some(effects) = state.effects else { return };
        let (binding, mut started) = (Binding::new(), Vec::new());
        let mut unspawned = unspawned.iter().peekable();
        for (_, instance) in effects.alive() {
            let copy = Effect::of(instance, effects.now(), &binding);
            match unspawned.next_if_eq(&&instance.entity) {
                Some(_) => started.push(Started {
                    actor: self.entity,
                    copy,
                }),
                None => self
                    .world
                    .get_mut(instance.entity)
                    .into_iter()
                    .zip([copy])
                    .for_each(|(mut old, copy)| *old = copy),
            }
        }
        let (listed, binding) = (
            Vec::from_iter(effects.alive().map(|(_, instance)| instance.entity)),
            effects.binding().share(),
        );
        self.put(Some(Simulated(effects)));
        started
            .into_iter()
            .for_each(|started| spawn_instance(self.world, started));
        if let Some(mut list) = self.world.get_mut::<Effects>(self.entity) {
            list.0 = listed.into();
            list.0.binding = binding;
        }
    }

    fn have<C: Component + Default>(&mut self, is_wanted: bool) {
        if self.world.get::<C>(self.entity).is_some() != is_wanted {
            self.replace(is_wanted.then(C::default));
        }
    }

    /// In place, if it can.
    fn put<C: Component<Mutability = Mutable>>(&mut self, saved: Option<C>) {
        match (self.world.get_mut::<C>(self.entity), saved) {
            (Some(mut current), Some(saved)) => *current = saved,
            (None, None) => {}
            (_, saved) => self.replace(saved),
        }
    }

    fn replace<C: Component>(&mut self, saved: Option<C>) {
        match (self.world.get_entity_mut(self.entity), saved) {
            (Ok(mut entity), Some(saved)) => _ = entity.insert(saved),
            (Ok(mut entity), None) => _ = entity.remove::<C>(),
            (Err(_), _) => {}
        }
    }
}
