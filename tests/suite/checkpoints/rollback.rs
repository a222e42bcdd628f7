//! Real sessions of `bevy_ggrs`, each against a twin that never rolls back.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex},
    thread,
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_buffs::{
    ggrs::{BuffsGgrsPlugin, Confirmable, Confirmed},
    prelude::*,
    rule::RandomStream,
};
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, LocalInputs, LocalPlayers, RollbackFrameCount,
    ggrs::{DesyncDetection, Message, NonBlockingSocket},
    prelude::*,
};

use crate::game::{Heal, START, bare_app, plugin, time};

const MATCH: &str = r#"(
    links: ["owner"],
    stats: {"might": (base: 10, formula: "owner.might / 2"), "haste": (base: 1)},
    pools: {"health": (max: "40 * might", regen: 9, levels: [(at_most: 0.7, effect: "hurt")])},
    hits: {"damage": (drains: "health")},
    kinds: {"fighter": (pools: ["health"], effects: ["keen"]), "pet": (pools: ["health"], effects: ["loyal"])},
    effects: {
        "keen": (duration: "permanent", on: [(when: Dealing("fist"), chance: 0.4, do: [SetHit("2 * hit.amount"), ToOther(Apply("bleed"))])]),
        "loyal": (duration: "permanent", tick: (every: 0.05), on: [(when: Ticked, chance: 0.5, do: [To("owner", Gain("health", "might"))])]),
        "bleed": (duration: 0.12, max_stacks: 3, tick: (every: 0.04, amount: "source.might", hit: "damage")),
        "aura": (duration: "permanent", ends_with_source: true, capture: Live, modifiers: [(stat: "haste", op: Flat(0.5))], tick: (every: 0.1, amount: "source.might")),
        "curse": (duration: 0.3, per_source: true, modifiers: [(stat: "might", op: Flat(-1))], then: "stun"),
        "rust": (duration: 0.1, tags: ["stun"], on: [(when: Applied, chance: 0.5, do: [Apply("curse")])]),
        "stun": (duration: 0.06, tags: ["stun"]),
        "hurt": (duration: "permanent", modifiers: [(stat: "haste", op: Flat(1))]),
    },
    cooldowns: {
        "punch": (duration: 0.09, rate: "haste", do: [ToOther(Hit(kind: "damage", amount: "random(1, might)", tags: ["fist"]))]),
        "gift": (resets: Daily("00:00")),
    },
)"#;
const FRAMES: i32 = 400;

type Config = GgrsConfig<u8, usize>;

#[derive(Component, Clone, Copy, PartialEq, Debug)]
enum Role {
    Fighter(usize),
    Pet(usize),
    Sword(usize),
}

#[derive(Component, Default)]
struct Stunned;

#[derive(Resource, Default)]
struct Log {
    /// Of each frame, each time that it was played.
    checksums: BTreeMap<i32, Vec<u64>>,
    confirmed: Vec<(i32, String)>,
    mismatches: usize,
}

/// The same on every peer, and seldom what the last frame's predicts. The first is as predicted: a session that starts by
/// filling its whole window cannot roll back to frame 0.
fn read_inputs(players: Res<LocalPlayers>, frame: Res<RollbackFrameCount>, mut commands: Commands) {
    let input = |&handle: &usize| {
        (
            handle,
            ((frame.0 as u32 * (2 + handle as u32))
                .wrapping_mul(0x9E37_79B9)
                .rotate_left(13)
                .wrapping_mul(0x85EB_CA6B)
                >> 24) as u8
                % 24,
        )
    };
    commands.insert_resource(LocalInputs::<Config>(players.0.iter().map(input).collect()));
}

fn act(
    roles: Query<(Entity, &Role, Has<Stunned>)>,
    inputs: Res<PlayerInputs<Config>>,
    mut commands: Commands,
) {
    let find = |wanted| {
        roles
            .iter()
            .find(|&(_, &role, _)| role == wanted)
            .map(|(entity, ..)| entity)
    };
    for (handle, &(input, _)) in inputs.iter().enumerate() {
        let [own, foe] = [handle, 1 - handle].map(|handle| find(Role::Fighter(handle)).unwrap());
        let (pet, sword) = (find(Role::Pet(handle)), find(Role::Sword(handle)));
        match (input, pet, sword) {
            _ if roles.get(own).unwrap().2 => {}
            (12, _, Some(sword)) if roles.get(sword).unwrap().2 => {}
            (0 | 1, ..) => {
                _ = commands.entity(own).hold_cooldown(
                    "punch",
                    find(Role::Pet(1 - handle))
                        .filter(|_| input == 1)
                        .unwrap_or(foe),
                )
            }
            (2, ..) => {
                _ = commands
                    .entity(own)
                    .release_cooldown("punch")
                    .use_cooldown("gift")
            }
            (3..=8, None, _) => {
                let pet = commands
                    .spawn((
                        Rollback,
                        Role::Pet(handle),
                        ActorKind::new("pet"),
                        Links::new([("owner", own)]),
                    ))
                    .id();
                commands
                    .entity(own)
                    .apply_effect(Apply::new("aura").source(pet));
            }
            (3, Some(pet), _) => commands.entity(pet).despawn(),
            (4, Some(pet), _) => commands.entity(pet).despawn_rollback(),
            (5, Some(pet), _) => {
                _ = commands
                    .entity(pet)
                    .insert(Countdown::once(time("45ms")).with_despawn())
            }
            (6 | 7, Some(pet), _) => {
                _ = commands
                    .entity(foe)
                    .apply_effect(Apply::new("curse").source(pet))
            }
            (8, Some(pet), _) => {
                _ = commands
                    .entity(pet)
                    .link("owner", foe)
                    .use_cooldown_on("punch", own)
            }
            (9 | 10, _, None) => {
                let sword = commands.spawn((Rollback, Role::Sword(handle))).id();
                commands
                    .entity(own)
                    .add_modifier(sword, Modifier::new("might", Op::Flat(3.0)));
            }
            (9, _, Some(sword)) => commands.entity(sword).despawn(),
            (10, _, Some(sword)) => commands.entity(sword).despawn_rollback(),
            (11, _, Some(sword)) => _ = commands.entity(sword).apply_effect("curse"),
            (17, _, Some(sword)) => _ = commands.entity(sword).apply_effect("rust"),
            (18, _, Some(sword)) => {
                let heal = Heal {
                    entity: own,
                    amount: 2,
                };
                commands.spawn((
                    DelayedAction::new(time("70ms"), heal),
                    DelayedActionOf(sword),
                ));
            }
            (12 | 13, ..) => {
                _ = commands.spawn((
                    DelayedAction::new(
                        time("70ms"),
                        Heal {
                            entity: pet.unwrap_or(own),
                            amount: 9,
                        },
                    ),
                    DelayedActionOf(own),
                ))
            }
            (14, ..) => {
                let spark = || (Rollback, Countdown::once(time("50ms")).with_despawn());
                commands.entity(own).insert((
                    PeriodicSpawner::every(time("80ms")).unwrap(),
                    Spawns::new(spark),
                ));
            }
            (15, ..) => {
                _ = commands
                    .entity(own)
                    .remove::<PeriodicSpawner>()
                    .insert(TimeScale::new(0.7))
            }
            (16, ..) => {
                _ = commands
                    .entity(own)
                    .remove::<TimeScale>()
                    .advance(time("30ms"))
            }
            _ => {}
        }
    }
}

fn note_checksum(world: &mut World, actors: &mut QueryState<Entity, With<Rollback>>) {
    let (actors, frame) = (
        Vec::from_iter(actors.iter(world)),
        world.resource::<RollbackFrameCount>().0,
    );
    let checksum = Checkpoint::capture_actors(world, actors).checksum();
    world
        .resource_mut::<Log>()
        .checksums
        .entry(frame)
        .or_default()
        .push(checksum);
}

fn log<E: Confirmable>(app: &mut App, text: fn(&E) -> String) {
    app.add_observer(move |event: On<Confirmed<E>>, mut log: ResMut<Log>| {
        log.confirmed
            .push((event.frame, text(&event.event().event)))
    });
}

/// `litter` is how many other actors it has, whose ids and ages its peers do not know of.
fn peer(session: Session<Config>, litter: usize) -> App {
    let mut app = bare_app(START);
    app.add_plugins((
        plugin(MATCH).marker::<Stunned>("stun"),
        GgrsPlugin::<Config>::default(),
        BuffsGgrsPlugin::default().confirm::<Heal>(),
    ))
    .rollback_component_with_copy::<Role>()
    .init_resource::<Log>()
    .add_systems(ReadInputs, read_inputs)
    .add_systems(GgrsSchedule, act.after(BuffSystems::Reap))
    .add_systems(AdvanceWorld, note_checksum.after(AdvanceWorldSystems::Last))
    .add_observer(|heal: On<Heal>, mut commands: Commands| {
        _ = commands
            .entity(heal.entity)
            .gain_pool("health", f64::from(heal.amount))
    })
    .add_observer(|_: On<SyncTestMismatch>, mut log: ResMut<Log>| log.mismatches += 1);
    log(&mut app, HitLanded::to_string);
    log(&mut app, |applied: &EffectApplied| {
        format!("applied {}", applied.id)
    });
    log(&mut app, |ended: &EffectEnded| {
        format!("{} {:?}", ended.id, ended.reason)
    });
    log(&mut app, |changed: &StatChanged| {
        format!("{} {}", changed.id, changed.new)
    });
    log(&mut app, |due: &SpawnDue| format!("spawned {}", due.count));
    log(&mut app, |_: &Heal| "healed".into());
    (0..litter).for_each(|_| _ = app.world_mut().spawn(ActorKind::new("pet")));
    // A game that was played alone has left state for the key.
    let alone = (SaveKey::new("hero"), KeepOnDespawn, ActorKind::new("pet"));
    let alone = (litter > 0).then(|| app.world_mut().spawn(alone).id());
    app.update();
    alone
        .into_iter()
        .for_each(|hero| _ = app.world_mut().despawn(hero));
    // The first has a key and is on the wall clock, neither of which may count.
    app.world_mut().spawn((
        Rollback,
        Role::Fighter(0),
        ActorKind::new("fighter"),
        SaveKey::new("hero"),
        OnWallClock,
    ));
    app.world_mut()
        .spawn((Rollback, Role::Fighter(1), ActorKind::new("fighter")));
    app.insert_resource(session)
        .insert_resource(TimeUpdateStrategy::ManualDuration(time("1") / 60));
    app
}

fn frame(app: &App) -> i32 {
    app.world().resource::<RollbackFrameCount>().0
}

fn sync_test(distance: usize) -> App {
    let session = SessionBuilder::<Config>::new()
        .with_check_distance(distance)
        .start_synctest_session()
        .unwrap();
    let mut app = peer(Session::SyncTest(session), distance);
    for _ in 0..FRAMES + 20 {
        app.world_mut()
            .resource_mut::<WallClock>()
            .advance(time("1h") * distance as u32);
        app.update();
    }
    app
}

fn confirmed(app: &App) -> Vec<&(i32, String)> {
    app.world()
        .resource::<Log>()
        .confirmed
        .iter()
        .filter(|&&(frame, _)| frame <= FRAMES)
        .collect()
}

/// Returns how many frames were played in all.
fn assert_agrees(app: &App, twin: &App) -> usize {
    let [log, twins] = [app, twin].map(|app| app.world().resource::<Log>());
    for (own, expected) in confirmed(app).into_iter().zip(confirmed(twin)) {
        assert_eq!(own, expected);
    }
    (1..=FRAMES).for_each(|frame| {
        assert_eq!(
            log.checksums[&frame].last(),
            twins.checksums[&frame].last(),
            "frame {frame}"
        )
    });
    assert_eq!(
        (confirmed(app).len(), log.mismatches),
        (confirmed(twin).len(), 0)
    );
    log.checksums.values().map(Vec::len).sum()
}

#[test]
fn a_sync_test_agrees_in_every_frame_with_a_twin_that_never_rolls_back() {
    let twin = sync_test(0);
    for text in [
        "aura SourceGone",
        "loyal ActorDespawned",
        "applied stun",
        "applied bleed",
        "applied hurt",
        "spawned 1",
        "healed",
        "might 13",
    ] {
        assert!(
            confirmed(&twin).iter().any(|(_, own)| own == text),
            "the match has no {text}"
        );
    }
    for distance in [1, 3, 7] {
        let mut app = sync_test(distance);
        assert!(assert_agrees(&app, &twin) > FRAMES as usize * distance);
        let listed: usize = app
            .world_mut()
            .query::<&Effects>()
            .iter(app.world())
            .map(|list| list.len())
            .sum();
        assert_eq!(
            app.world_mut().query::<&Effect>().iter(app.world()).count(),
            listed
        );
    }
}

#[test]
fn an_actor_outside_the_match_plays_each_frame_once_and_the_seed_is_the_games() {
    let session = SessionBuilder::<Config>::new()
        .with_check_distance(7)
        .start_synctest_session()
        .unwrap();
    let mut app = peer(Session::SyncTest(session), 0);
    let timer = app.world_mut().spawn(Countdown::once(time("10"))).id();
    (0..60).for_each(|_| app.update());
    assert_eq!(
        app.world().get::<Countdown>(timer).unwrap().remaining(),
        time("10") - time("1") / 60 * 60
    );
    let streams = [1, 2].map(|seed| {
        let mut app = bare_app(START);
        app.add_plugins((
            plugin(MATCH),
            GgrsPlugin::<Config>::default(),
            BuffsGgrsPlugin::default(),
        ))
        .insert_resource(RandomSeed::new(seed));
        app.world_mut()
            .spawn((Rollback, Stats::default()))
            .get::<RandomStream>()
            .cloned()
            .unwrap()
    });
    assert_ne!(streams[0], streams[1]);
}

/// Each way of a link, with the update at which each message arrives.
#[derive(Default)]
struct Wire {
    now: u32,
    sent: u32,
    inboxes: [VecDeque<(u32, Message)>; 2],
}

struct Socket(usize, Arc<Mutex<Wire>>);

impl NonBlockingSocket<usize> for Socket {
    /// It takes 3 to 5 updates, and 30% are lost.
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let mut wire = self.1.lock().unwrap();
        wire.sent += 1;
        let (luck, now) = (wire.sent.wrapping_mul(0x9E37_79B9) >> 16, wire.now);
        wire.inboxes[to].extend((luck % 10 >= 3).then(|| (now + 3 + luck % 3, message.clone())));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut wire = self.1.lock().unwrap();
        let now = wire.now;
        std::iter::from_fn(|| wire.inboxes[self.0].pop_front_if(|&mut (due, _)| due <= now))
            .map(|(_, message)| (1 - self.0, message))
            .collect()
    }
}

#[test]
fn two_peers_agree_over_a_link_with_delay_and_loss() {
    play_as_peers(DesyncDetection::On { interval: 1 });
}

#[test]
fn a_session_that_saves_sparsely_confirms_each_event_once() {
    play_as_peers(DesyncDetection::Off);
}

/// Without detection, they save sparsely.
fn play_as_peers(detection: DesyncDetection) {
    let wire = Arc::new(Mutex::new(Wire::default()));
    let mut peers = [0, 1].map(|own| {
        let builder = SessionBuilder::<Config>::new()
            .with_desync_detection_mode(detection)
            .with_sparse_saving_mode(detection == DesyncDetection::Off)
            .with_disconnect_timeout(time("10m"));
        let builder = builder
            .add_player(PlayerType::Local, own)
            .unwrap()
            .add_player(PlayerType::Remote(1 - own), 1 - own)
            .unwrap();
        peer(
            Session::P2P(
                builder
                    .start_p2p_session(Socket(own, wire.clone()))
                    .unwrap(),
            ),
            3 * own,
        )
    });
    while peers.iter().any(|app| frame(app) < FRAMES + 20) {
        let before = peers.each_ref().map(frame);
        wire.lock().unwrap().now += 1;
        assert!(
            wire.lock().unwrap().now < 20_000,
            "the peers are stuck at {before:?}"
        );
        for app in &mut peers {
            app.update();
            let Session::P2P(session) = app
                .world_mut()
                .resource_mut::<Session<Config>>()
                .into_inner()
            else {
                unreachable!()
            };
            assert!(
                !session
                    .events()
                    .any(|event| matches!(event, GgrsEvent::DesyncDetected { .. }))
            );
        }
        // A session sends again by the real clock.
        if peers.each_ref().map(frame) == before {
            thread::sleep(time("2ms"));
        }
    }
    let twin = sync_test(0);
    peers
        .iter()
        .for_each(|app| assert!(assert_agrees(app, &twin) > FRAMES as usize * 2));
}
