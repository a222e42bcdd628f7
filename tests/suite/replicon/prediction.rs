//! A server and clients that predict, over a bad link.

use bevy_buffs::replicon::*;
use bevy_replicon::bytes::Bytes;
use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};

use super::{
    wire::{Quality, Wire},
    *,
};

const DUEL: &str = r#"(
    links: ["owner"],
    stats: {"speed": (base: 100)},
    pools: {"health": (max: 1000), "mana": (max: 100, regen: 7), "rage": (max: 10, start: 10, regen: 10)},
    hits: {"damage": (drains: "health")},
    kinds: {"mage": (pools: ["health", "mana", "rage"])},
    effects: {
        "swift": (duration: 0.6, tags: ["moving"], modifiers: [(stat: "speed", op: Flat(50))]),
        "ward": (duration: 60, data: {"aura": (7)}),
        "stun": (duration: 1.5, tags: ["stun"]),
        "chant": (duration: 1, tags: ["stun"], then: "ward"),
        "lucky": (duration: 60),
        "gamble": (duration: 0, on: [(when: Applied, chance: 0.999, do: [Apply("lucky")])]),
    },
    cooldowns: {
        "dash": (duration: 1, cost: {"mana": 8}, blocked_by: ["stun"], do: [Apply("swift"), Emit("whoosh")]),
        "slam": (cost: {"rage": 10}, do: [Emit("whoosh")]),
        "chant": (blocked_by: ["stun"], do: [Apply("chant"), Emit("whoosh")]),
        "bolt": (duration: 5, do: [Apply("ward"), Apply("gamble"), ToOther(Hit(kind: "damage", amount: 9))]),
        "beg": (cost: {"owner.health": 100}, do: [Apply("ward")]),
        "wave": (do: [Emit("wave")]),
    },
)"#;

const fn link(round_trip: u64, jitter: u64, percent_lost: u32) -> Quality {
    Quality {
        round_trip: Duration::from_millis(round_trip),
        jitter: Duration::from_millis(jitter),
        percent_lost,
    }
}

const CLEAN: Quality = link(200, 0, 0);
const BAD: [Quality; 3] = [link(0, 30, 30), link(200, 30, 30), link(800, 30, 30)];
/// The server has a frame for every third of a client's, and no cooldown is a whole number of those.
const FRAME: Duration = Duration::from_millis(11);

struct Player {
    game: Game,
    connection: Entity,
    up: Wire,
    down: Wire,
}

struct Match {
    server: Game,
    players: Vec<Player>,
    frames: u32,
}

fn side() -> Game {
    Game::custom(|app| add_plugins(app).finish())
}

fn add_plugins(app: &mut App) -> &mut App {
    let replicon = RepliconPlugins.set(ServerPlugin::new(PostUpdate));
    let forward = BuffsRepliconPlugin::new().forward([
        Forward::Applied,
        Forward::Ended,
        Forward::Emitted,
        Forward::Hit,
    ]);
    app.add_plugins((
        StatesPlugin,
        replicon,
        plugin(DUEL).marker::<Moving>("moving"),
        forward,
    ))
    .register_data_component::<Aura>("aura")
    .add_visibility_filter::<Zone>()
    .init_resource::<Seen>()
    .add_observer(|event: On<UseRejected>, mut seen: ResMut<Seen>| {
        seen.rejections.push(event.reason.clone())
    })
    .add_observer(|_: On<UseAccepted>, mut seen: ResMut<Seen>| seen.accepted += 1)
    .add_observer(|_: On<Add, Effect>, mut seen: ResMut<Seen>| seen.instances += 1)
    .add_observer(|_: On<Add, Moving>, mut seen: ResMut<Seen>| seen.markers += 1)
}

#[derive(Resource, Default)]
struct Seen {
    rejections: Vec<Rejection>,
    accepted: usize,
    instances: usize,
    markers: usize,
}

fn seen(game: &Game) -> &Seen {
    game.app.world().resource()
}

impl Match {
    /// The first player has the hero.
    fn new(quality: Quality, seed: u64) -> Self {
        let mut all = Self {
            server: side(),
            players: Vec::new(),
            frames: 0,
        };
        all.server.app.insert_resource(RandomSeed::new(seed));
        for name in ["hero", "spider"] {
            all.server
                .actor(name)
                .insert((Replicated, ActorKind::new("mage")));
        }
        all.join(quality, seed, "hero");
        all
    }

    fn join(&mut self, quality: Quality, seed: u64, actor: &str) {
        let mut game = side();
        game.update();
        self.server.update();
        self.server.app.connect_client(&mut game.app);
        let connection = **game.world().resource::<TestClientEntity>();
        self.server.actor(actor).insert(PredictedBy(connection));
        self.players.push(Player {
            game,
            connection,
            up: Wire::new(quality, seed),
            down: Wire::new(quality, !seed),
        });
        while self.players.last_mut().unwrap().game.count::<Predicted>() == 0 {
            self.frame();
        }
        let game = &mut self.players.last_mut().unwrap().game;
        for name in ["hero", "spider"] {
            let copy =
                game.world().resource::<ServerEntityMap>().to_client()[&self.server.id(name)];
            game.adopt(name, copy);
        }
    }

    fn client(&mut self) -> &mut Game {
        &mut self.players[0].game
    }

    fn frame(&mut self) {
        self.frames += 1;
        let (now, world) = (FRAME * self.frames, self.server.world());
        let channels = world.resource::<RepliconChannels>().clone();
        let sent = Vec::from_iter(world.resource_mut::<ServerMessages>().drain_sent());
        for Player {
            game,
            connection,
            up,
            down,
        } in &mut self.players
        {
            for (_, channel, message) in sent.iter().filter(|(to, ..)| to == connection) {
                down.send(now, channels.server_channels(), *channel, message.clone());
            }
            let mut own = game.world().resource_mut::<ClientMessages>();
            down.receive(now)
                .for_each(|(channel, message)| own.insert_received(channel, message));
            game.step(FRAME);
            for (channel, message) in game.world().resource_mut::<ClientMessages>().drain_sent() {
                up.send(now, channels.client_channels(), channel, message);
            }
            let mut servers = world.resource_mut::<ServerMessages>();
            up.receive(now).for_each(|(channel, message)| {
                servers.insert_received(*connection, channel, message)
            });
        }
        if self.frames.is_multiple_of(3) {
            self.server.step(FRAME * 3);
        }
    }

    fn run(&mut self, length: &str) {
        self.run_with(length, |_| {});
    }

    fn run_with(&mut self, length: &str, mut each: impl FnMut(&mut Self)) {
        for _ in 0..time(length).div_duration_f64(FRAME) as u32 {
            each(self);
            self.frame();
        }
    }

    /// Returns how many uses the client has made.
    fn spam(&mut self, id: &str, length: &str) -> usize {
        let mut count = 0;
        self.run_with(length, |all| {
            count += usize::from(all.client().actor("hero").predict_use(id).is_ok())
        });
        count
    }

    /// Waits until the link is quiet, and the pools are full.
    #[track_caller]
    fn assert_agree(&mut self) {
        self.run("12");
        let state = |game: &mut Game| {
            ["hero", "spider"].map(|name| {
                let pools = ["health", "mana", "rage"].map(|id| game.pool(name, id));
                (
                    game.ids(name),
                    pools,
                    game.stat(name, "speed"),
                    game.status(name, "dash").charges(),
                )
            })
        };
        let expected = (state(&mut self.server), self.server.count::<Effect>());
        for Player { game, .. } in &mut self.players {
            assert_eq!((state(game), game.count::<Effect>()), expected);
        }
    }

    /// As a client that has been tampered with would.
    fn forge(&mut self, player: usize, packet: impl Into<Bytes>) {
        let world = self.server.world();
        let channels = world.resource::<RepliconChannels>().client_channels();
        let channel = channels
            .iter()
            .rposition(|&kind| kind == Channel::Unreliable)
            .unwrap();
        world.resource_mut::<ServerMessages>().insert_received(
            self.players[player].connection,
            channel,
            packet,
        );
    }

    fn request(&mut self, number: u32, actor: &str, id: &str, age: u16) -> Vec<u8> {
        #[derive(serde::Serialize)]
        struct Request(
            u32,
            #[serde(with = "bevy_replicon::compact_entity")] Entity,
            u64,
            Option<Entity>,
            u16,
        );
        let hash = id.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        postcard::to_allocvec(&vec![Request(
            number,
            self.server.id(actor),
            hash,
            None,
            age,
        )])
        .unwrap()
    }
}

#[test]
fn every_possible_use_is_made_whether_a_charge_a_cost_or_a_cast_limits_it() {
    for (quality, seed) in BAD.into_iter().zip(0..) {
        for id in ["dash", "slam", "chant"] {
            let mut all = Match::new(quality, seed);
            let made = all.spam(id, "19.9");
            all.assert_agree();
            let counts = (
                made,
                seen(&all.server).accepted,
                all.client().emitted().len(),
                &seen(&all.players[0].game).rejections,
            );
            assert_eq!(counts, (20, 20, 20, &vec![]), "{id} at {quality:?}");
        }
    }
}

#[test]
fn a_use_shows_at_once_never_flickers_and_has_its_events_once() {
    for (quality, seed) in BAD.into_iter().chain([CLEAN]).zip(0..) {
        let mut all = Match::new(quality, seed);
        for round in 1..=3 {
            let client = all.client();
            let mana = client.pool("hero", "mana");
            client.actor("hero").predict_use("dash").unwrap();
            let shown = (
                client.status("hero", "dash").remaining(),
                client.pool("hero", "mana"),
                client.stat("hero", "speed"),
            );
            assert_eq!(shown, (time("1"), mana - 8.0, 150.0));
            let mut left = time("1");
            all.run_with("6", |all| {
                let now = all.client().status("hero", "dash").remaining();
                assert!(
                    now <= left + time("50ms") && now + time("150ms") >= left,
                    "{left:?} to {now:?} at {quality:?}"
                );
                left = now;
            });
            assert_eq!(
                (seen(all.client()).instances, seen(all.client()).markers),
                (round, round)
            );
        }
        all.assert_agree();
        let client = all.client();
        let speeds = Vec::from_iter(client.take::<StatChanged>().iter().map(|change| change.new));
        assert_eq!(
            (
                speeds,
                client.take::<EffectApplied>().len(),
                client.ends().len()
            ),
            ([150.0, 100.0].repeat(3), 3, 3)
        );
    }
}

#[test]
fn a_roll_and_another_actor_wait_for_the_server_and_an_instance_keeps_its_entity() {
    let mut all = Match::new(CLEAN, 0);
    let client = all.client();
    let spider = client.id("spider");
    client.command("hero", |hero| _ = hero.predict_use_on("bolt", spider));
    let ward = client.get::<Effects>("hero")[0];
    assert_eq!(
        (
            client.ids("hero"),
            client.pool("spider", "health"),
            client.count::<Aura>()
        ),
        (vec!["ward"], 1000.0, 1)
    );
    all.run("1");
    let client = all.client();
    assert_eq!(
        (client.ids("hero"), client.pool("spider", "health")),
        (vec!["ward", "lucky"], 991.0)
    );
    assert_eq!(
        (
            client.take::<EffectApplied>()[0].instance,
            client.effect("hero", "ward").target()
        ),
        (ward, Some(spider))
    );
    assert_eq!(
        (
            client.get::<Effects>("hero")[0],
            client.take::<HitLanded>().len(),
            client.count::<RandomStream>()
        ),
        (ward, 1, 0)
    );
}

#[test]
fn a_cost_in_another_actors_pool_is_checked_at_once_and_paid_by_the_server() {
    let mut all = Match::new(CLEAN, 0);
    all.server.link("hero", "owner", "spider");
    all.run("1");
    let client = all.client();
    client.actor("hero").predict_use("beg").unwrap();
    assert_eq!(
        (client.ids("hero"), client.pool("spider", "health")),
        (vec!["ward"], 1000.0)
    );
    all.assert_agree();
    assert_eq!(all.server.pool("spider", "health"), 900.0);
}

#[test]
fn a_use_that_a_stun_overtakes_is_undone() {
    for (quality, seed) in BAD.into_iter().zip(0..) {
        let mut all = Match::new(quality, seed);
        all.client().actor("hero").predict_use("dash").unwrap();
        all.server.apply("hero", "stun");
        while seen(all.client()).rejections.is_empty() {
            all.frame();
        }
        let client = all.client();
        assert!(
            matches!(seen(client).rejections[..], [Rejection::Cooldown(CooldownError::Blocked { by, .. })] if by == "stun")
        );
        let state = (
            client.status("hero", "dash").charges(),
            client.pool("hero", "mana"),
            client.stat("hero", "speed"),
        );
        assert_eq!(state, (1, 100.0, 100.0));
        all.assert_agree();
        assert_eq!(
            (
                all.client().emitted().len(),
                seen(all.client()).rejections.len()
            ),
            (0, 1)
        );
    }
}

#[test]
fn the_game_can_refuse_and_nothing_hidden_is_told_or_targeted() {
    let mut all = Match::new(CLEAN, 0);
    all.server
        .app
        .add_observer(|mut request: On<UseRequested>| {
            if request.id == "slam" {
                request.refuse("too far");
            }
        });
    let stun = all.server.apply("hero", "stun");
    all.server.world().entity_mut(stun).insert(Zone(9));
    all.run("0.3");
    all.server.actor("spider").insert(Zone(9));
    let spider = all.client().id("spider");
    for (id, target) in [("slam", None), ("dash", None), ("bolt", Some(spider))] {
        all.client()
            .actor("hero")
            .predict_use_on(id, target)
            .unwrap();
    }
    all.run("0.5");
    assert_eq!(
        seen(all.client()).rejections,
        [
            Rejection::Game("too far".into()),
            Rejection::Unseen,
            Rejection::Unseen
        ]
    );
    assert_eq!(
        (all.client().count::<Effect>(), seen(&all.server).accepted),
        (0, 0)
    );
}

#[test]
fn a_late_joiner_predicts_its_own_actor_and_can_take_over_another() {
    let mut all = Match::new(BAD[1], 1);
    all.server.apply("spider", "ward");
    all.spam("dash", "2.5");
    all.join(BAD[2], 2, "spider");
    let second = &mut all.players[1].game;
    assert_eq!(
        (
            second.ids("spider"),
            second.actor("hero").predict_use("dash")
        ),
        (vec!["ward"], Err(Unavailable::Remote.into()))
    );
    second.actor("spider").predict_use("dash").unwrap();
    all.server.apply("hero", "ward");
    all.assert_agree();

    let connection = all.players[1].connection;
    all.client().actor("hero").predict_use("dash").unwrap();
    all.server.actor("hero").insert(PredictedBy(connection));
    all.server.actor("spider").remove::<PredictedBy>();
    all.assert_agree();
    assert_eq!(
        (
            &seen(&all.players[0].game).rejections,
            seen(&all.server).accepted
        ),
        (&vec![Rejection::NotOwner], 4)
    );
    all.players[1]
        .game
        .actor("hero")
        .predict_use("bolt")
        .unwrap();
    all.server.drain("spider", "health", 5.0);
    all.assert_agree();
    assert_eq!(
        [0, 1].map(|number| all.players[number].game.count::<Predicted>()),
        [0, 1]
    );
}

#[test]
fn a_client_that_asks_early_and_lies_about_time_gains_nothing() {
    for (every, age) in [(84, 0), (1, 0), (60, u16::MAX)] {
        let mut all = Match::new(CLEAN, 0);
        let mut frames = 0..;
        all.run_with("20", |all| {
            let frame: u32 = frames.next().unwrap();
            if frame.is_multiple_of(every) {
                let request = all.request(frame + 1, "hero", "dash", age);
                all.forge(0, request);
            }
        });
        assert!(
            (10..=20).contains(&seen(&all.server).accepted),
            "{}",
            seen(&all.server).accepted
        );
    }
}

#[test]
fn nonsense_changes_nothing_and_a_flood_is_cut_to_the_rate() {
    let mut all = Match::new(CLEAN, 0);
    all.join(CLEAN, 1, "spider");
    let mut dice = Pcg32::seed_from_u64(0);
    let oversized = [all.request(1, "spider", "wave", 0), vec![0; 1200]].concat();
    for packet in [
        all.request(1, "hero", "dash", 0),
        all.request(2, "spider", "made up", 0),
        oversized,
        vec![0xff; 9],
        vec![],
    ] {
        all.forge(1, packet);
    }
    all.run_with("2", |all| {
        all.forge(
            1,
            Vec::from_iter((0..dice.next_u32() % 40).map(|_| dice.next_u32() as u8 % 4)),
        )
    });
    assert_eq!(
        (seen(&all.server).accepted, all.server.emitted().len()),
        (0, 0)
    );

    let mut numbers = 100..;
    all.run_with("2", |all| {
        for number in numbers.by_ref().take(50) {
            let request = all.request(number, "spider", "wave", 0);
            (0..2).for_each(|_| all.forge(1, request.clone()));
        }
    });
    assert!(
        (128..=128 + 33).contains(&seen(&all.server).accepted),
        "{}",
        seen(&all.server).accepted
    );
    all.assert_agree();
}

#[test]
fn a_client_that_gets_no_answer_stops_at_32_uses_and_loses_none() {
    let mut all = Match::new(CLEAN, 0);
    all.players[0].up.quality = link(200, 0, 90);
    let made = Vec::from_iter((0..33).map(|_| all.client().actor("hero").predict_use("wave")));
    assert_eq!(
        (made[31], made[32]),
        (Ok(()), Err(Unavailable::Unanswered.into()))
    );
    all.assert_agree();
    assert_eq!(all.client().emitted().len(), 32);
}

#[test]
fn a_predicted_actor_keeps_the_servers_pace_and_plays_on_for_a_new_host() {
    let mut all = Match::new(CLEAN, 0);
    all.server.actor("hero").insert(TimeScale::new(4.0));
    all.server
        .world()
        .resource_mut::<Time<Virtual>>()
        .set_relative_speed(0.5);
    all.run("1");
    assert_eq!(all.spam("dash", "4.9"), 10);
    all.run("1");
    assert_eq!(
        (
            seen(&all.server).accepted,
            seen(all.client()).rejections.len()
        ),
        (10, 0)
    );

    let Player { game: mut host, .. } = all.players.remove(0);
    host.actor("hero").predict_use("chant").unwrap();
    all.server.app.disconnect_client(&mut host.app);
    host.actor("hero").remove::<Remote>();
    host.play("1");
    host.actor("hero").predict_use("dash").unwrap();
    assert_eq!(
        (host.ids("hero"), host.ends(), seen(&host).accepted),
        (
            vec!["ward", "swift"],
            [
                vec![("swift", EndReason::Expired); 10],
                vec![("chant", EndReason::Expired)]
            ]
            .concat(),
            1
        )
    );
}

/// It prints the figures of docs/multiplayer.md.
#[test]
fn an_idle_actor_sends_nothing_and_a_busy_one_little() {
    let mut all = Match::new(CLEAN, 0);
    all.join(CLEAN, 1, "spider");
    all.server.apply("hero", "ward");
    all.run("2");
    let totals = |all: &Match| {
        [
            all.players[0].up.bytes,
            all.players[0].down.bytes,
            all.players[1].down.bytes,
        ]
    };
    let before = totals(&all);
    all.run("10");
    assert_eq!(totals(&all), before);
    all.spam("dash", "20");
    let [up, to_owner, to_other] = [0, 1, 2].map(|at| (totals(&all)[at] - before[at]) / 20);
    println!(
        "bytes a second: {up} from the owner, {to_owner} to the owner, {to_other} to another client"
    );
    assert!(up < 600 && to_owner < 1000 && to_other < 1500);
}

#[test]
fn an_end_names_its_instance_however_many_reports_come_between() {
    let mut all = Match::new(link(800, 0, 0), 0);
    all.client().actor("hero").predict_use("chant").unwrap();
    let chant = all.client().get::<Effects>("hero")[0];
    all.run_with("3", |all| _ = all.server.drain("hero", "health", 1.0));
    assert_eq!(all.client().take::<EffectEnded>()[0].instance, chant);
}

#[test]
fn a_long_frame_or_late_definitions_leave_the_times_right() {
    let stalls: [fn(&mut Match); 2] = [
        |all| {
            let Player { game, .. } = &mut all.players[0];
            for _ in 0..20 {
                all.server.drain("hero", "health", 1.0);
                all.server.step(time("0.1"));
                all.server.app.exchange_with_client(&mut game.app);
            }
            game.step(time("2"));
        },
        |all| {
            let mut late = Game::custom(|app| {
                add_plugins(app);
                app.add_definitions(
                    DefinitionSet::from_ron("late", r#"(stats: {"": ()})"#).unwrap(),
                )
                .finish();
            });
            late.update();
            all.server.update();
            all.server.app.connect_client(&mut late.app);
            let connection = **late.world().resource::<TestClientEntity>();
            all.server.actor("hero").insert(PredictedBy(connection));
            all.players[0] = Player {
                game: late,
                connection,
                up: Wire::new(CLEAN, 0),
                down: Wire::new(CLEAN, 0),
            };
            all.run("5");
            all.client().app.remove_definitions("late");
            all.run("0.1");
            let hero = all.players[0]
                .game
                .world()
                .resource::<ServerEntityMap>()
                .to_client()[&all.server.id("hero")];
            all.client().adopt("hero", hero);
        },
    ];
    for stall in stalls {
        let mut all = Match::new(CLEAN, 0);
        all.server.apply("hero", "ward");
        all.run("1");
        stall(&mut all);
        all.run("1");
        all.server.drain("hero", "health", 1.0);
        all.run("1");
        let (own, servers) = (
            all.client().remaining("hero", "ward"),
            all.server.remaining("hero", "ward"),
        );
        assert!(
            own.abs_diff(servers) < time("0.2"),
            "{own:?} against {servers:?}"
        );
    }
}

#[test]
fn a_request_that_waits_is_dropped_if_its_check_fails_or_its_client_leaves() {
    let changes: [fn(&mut Match); 2] = [
        |all| {
            _ = all
                .server
                .app
                .add_observer(|mut request: On<UseRequested>| request.refuse("too far"))
        },
        |all| {
            let connection = all.players.remove(0).connection;
            all.server.world().despawn(connection);
        },
    ];
    for change in changes {
        let mut all = Match::new(CLEAN, 0);
        all.server.try_use("hero", "dash").unwrap();
        all.run("0.6");
        let request = all.request(1, "hero", "dash", 400);
        all.forge(0, request);
        all.run("0.1");
        change(&mut all);
        all.run("1");
        assert_eq!(all.server.emitted(), ["whoosh"]);
    }
}

#[test]
fn a_new_host_does_not_pass_its_own_report_on() {
    let mut all = Match::new(CLEAN, 0);
    let Player { game: mut host, .. } = all.players.remove(0);
    all.server.app.disconnect_client(&mut host.app);
    for name in ["hero", "spider"] {
        host.actor(name).remove::<Remote>().insert(Replicated);
    }
    all.server = host;
    all.join(CLEAN, 0, "spider");
    all.run("1");
    assert_eq!(all.client().count::<Predicted>(), 1);
}
