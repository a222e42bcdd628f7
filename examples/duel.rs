//! Two bots duel in a rollback session. It is a sync test, which plays each frame again seven times and compares the
//! checksums. For a real match, start a peer-to-peer session in its place: nothing else changes.
//!
//! ```sh
//! cargo run --example duel --features ggrs
//! ```

mod common;

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::{
    ggrs::{BuffsGgrsPlugin, Confirmed},
    prelude::*,
};
use bevy_ggrs::{LocalInputs, LocalPlayers, RollbackFrameCount, prelude::*};
use serde::{Deserialize, Serialize};

type Config = GgrsConfig<Option<Move>>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Move {
    Thrust,
    Cut,
    Parry,
}

#[derive(Component)]
struct Player(usize);

#[derive(Resource, Default)]
struct Counts {
    played: u32,
    confirmed: u32,
    mismatches: u32,
}

fn main() -> Result {
    let mut app = common::start(BuffsPlugin::default().load("duel.buffs.ron"), |app| {
        app.add_plugins((GgrsPlugin::<Config>::default(), BuffsGgrsPlugin::default()))
            .insert_resource(RandomSeed::new(7))
            .init_resource::<Counts>()
            .add_systems(ReadInputs, choose_moves)
            .add_systems(GgrsSchedule, make_moves.after(BuffSystems::Reap))
            .add_observer(|_: On<HitLanded>, mut counts: ResMut<Counts>| counts.played += 1)
            .add_observer(|_: On<SyncTestMismatch>, mut counts: ResMut<Counts>| {
                counts.mismatches += 1
            })
            .add_observer(tell_of_hit)
            .add_observer(|end: On<Confirmed<Emitted>>, names: Query<&Name>| {
                println!("{} yields.", names.get(end.entity).map_or("", Name::as_str))
            });
    })?;
    for (handle, name) in ["Ada", "Bo"].into_iter().enumerate() {
        app.world_mut().spawn((
            Rollback,
            Player(handle),
            Name::new(name),
            ActorKind::new("duellist"),
        ));
    }
    let session = SessionBuilder::<Config>::new()
        .with_check_distance(7)
        .start_synctest_session()?;
    app.insert_resource(Session::SyncTest(session));
    common::play(&mut app, Duration::from_secs(12), Duration::from_millis(50));
    let Counts {
        played,
        confirmed,
        mismatches,
    } = app.world().resource();
    println!("{confirmed} hits were played {played} times, with {mismatches} mismatches.");
    Ok(())
}

fn choose_moves(
    players: Res<LocalPlayers>,
    frame: Res<RollbackFrameCount>,
    mut commands: Commands,
) {
    let choose = |&handle: &usize| {
        let beat = frame.0 as usize / (11 + 6 * handle);
        (
            handle,
            [Some(Move::Thrust), None, Some(Move::Parry), Some(Move::Cut)][beat % 4],
        )
    };
    commands.insert_resource(LocalInputs::<Config>(
        players.0.iter().map(choose).collect(),
    ));
}

fn make_moves(
    players: Query<(Entity, &Player)>,
    inputs: Res<PlayerInputs<Config>>,
    mut commands: Commands,
) {
    // The order of a query may differ between peers.
    let duellists = Vec::from_iter(
        players
            .iter()
            .sort_by_key::<&Player, _>(|player| player.0)
            .map(|(entity, _)| entity),
    );
    for (handle, &(chosen, _)) in inputs.iter().enumerate() {
        let id = match chosen {
            Some(Move::Thrust) => "thrust",
            Some(Move::Cut) => "cut",
            Some(Move::Parry) => "parry",
            None => continue,
        };
        commands
            .entity(duellists[handle])
            .use_cooldown_on(id, duellists[1 - handle]);
    }
}

fn tell_of_hit(
    hit: On<Confirmed<HitLanded>>,
    names: Query<&Name>,
    mut counts: ResMut<Counts>,
) -> Result {
    counts.confirmed += 1;
    println!(
        "{:5.2}s  {} is {}",
        f64::from(hit.frame) / 60.0,
        names.get(hit.entity)?,
        hit.event().event
    );
    Ok(())
}
