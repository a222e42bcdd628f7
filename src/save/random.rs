//! Giving each actor its random stream before its first roll. A save from before that roll then has
//! the stream too, so loading it does not roll again.

use bevy::prelude::*;

use super::SaveKey;
use crate::{
    definition::Definitions,
    ecs::{QueryAll, Replica, SpawnOrder, new_stream, reaction::Held},
    effect::Effects,
    offline::OfflineDecay,
    rule::{RandomSeed, RandomStream},
};

type Actor = (
    Entity,
    &'static SpawnOrder,
    Option<&'static SaveKey>,
    Option<&'static Held>,
);
type Lacking = (
    Or<(With<Effects>, With<OfflineDecay>)>,
    Without<RandomStream>,
    Without<Replica>,
);

pub(crate) fn give_random_streams(world: &mut World, mut lacking: QueryAll<Actor, Lacking>) {
    if !world.resource::<Definitions>().has_chance() {
        return;
    }
    let mut actors = Vec::from_iter(
        lacking
            .iter(world)
            .filter(|it| !it.3.is_some_and(Held::awaits_state)),
    );
    if actors.is_empty() {
        return;
    }
    actors.sort_unstable_by_key(|&(_, &order, ..)| order);
    let mut seed = world.get_resource::<RandomSeed>().cloned();
    let streams = actors
        .iter()
        .map(|&(actor, _, key, _)| (actor, new_stream(seed.as_mut(), key.map(SaveKey::as_str))));
    _ = world.try_insert_batch(Vec::from_iter(streams));
    seed.into_iter()
        .for_each(|seed| world.insert_resource(seed));
}
