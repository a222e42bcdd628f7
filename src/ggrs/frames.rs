//! Saving and loading the frames of a match.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_ggrs::{
    ChecksumFlag, ChecksumPart, GgrsComponentSnapshots, GgrsSnapshots, Rollback,
    RollbackFrameCount, RollbackId, SaveWorld,
};

use super::{confirmed::Unconfirmed, entities::clear_actor};
use crate::{
    checkpoint::Checkpoint,
    ecs::{Gone, QueryAll, SpawnOrder, checkpoint::Silence},
};

type Checkpoints = GgrsSnapshots<Checkpoint>;

type Simulating<'s> = QueryAll<'s, Entity, (With<Rollback>, With<SpawnOrder>, Without<Gone>)>;

/// Present during a load, whose despawns and insertions are no events.
#[derive(Resource)]
struct Loading(Silence);

pub(super) fn register(app: &mut App) {
    let tidy = (Checkpoints::sync_depth, Checkpoints::discard_old_snapshots).chain();
    app.init_resource::<Checkpoints>()
        .add_systems(SaveWorld, tidy.before(save));
    app.world_mut().spawn((
        ChecksumPart::default(),
        ChecksumFlag::<Checkpoint>::default(),
    ));
}

pub(super) fn save(
    world: &mut World,
    mut actors: Simulating,
    part: &mut QueryState<&mut ChecksumPart, With<ChecksumFlag<Checkpoint>>>,
) {
    let actors = Vec::from_iter(actors.iter(world));
    let (checkpoint, frame) = (
        Checkpoint::capture_actors(world, actors),
        world.resource::<RollbackFrameCount>().0,
    );
    part.iter_mut(world)
        .for_each(|mut part| part.0 = checkpoint.checksum().into());
    world.resource_mut::<Checkpoints>().push(frame, checkpoint);
}

pub(super) fn fall_silent(world: &mut World) {
    if let Some(silence) = Silence::begin(world) {
        world.insert_resource(Loading(silence));
    }
}

pub(super) fn load(
    world: &mut World,
    mut actors: Simulating,
    mut all: QueryAll<(&RollbackId, Entity)>,
) {
    let Some(Loading(silence)) = world.remove_resource() else {
        return;
    };
    let frame = world.resource::<RollbackFrameCount>().0;
    let checkpoint = world
        .resource_mut::<Checkpoints>()
        .rollback(frame)
        .get()
        .clone();
    // `RollbackEntityMap` knows only of this load's spawns, and not of those of an earlier one.
    let current = HashMap::<_, _>::from_iter(all.iter(world).map(|(&id, entity)| (id, entity)));
    let saved = world
        .resource::<GgrsComponentSnapshots<Entity>>()
        .get()
        .iter();
    let mut moved = EntityHashMap::from_iter(
        saved
            .filter_map(|(id, &old)| Some((old, *current.get(id)?)))
            .filter(|(old, new)| old != new),
    );
    let were_actors =
        EntityHashSet::from_iter(checkpoint.entities().map(|old| moved.get_mapped(old)));
    for newer in Vec::from_iter(
        actors
            .iter(world)
            .filter(|actor| !were_actors.contains(actor)),
    ) {
        clear_actor(world, newer);
    }
    checkpoint.load_silently(world, &mut moved, silence);
    world
        .resource_mut::<Unconfirmed>()
        .roll_back(frame, &mut moved);
}
