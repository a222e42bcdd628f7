//! A server and two clients, joined by replicon's in-memory test backend.

mod convergence;
mod drift;
mod forwarding;
mod links;
mod prediction;
mod secrets;
mod visibility;
mod wire;

use std::time::Duration;

use bevy::{ecs::entity_disabling::Disabled, prelude::*, state::app::StatesPlugin};
use bevy_buffs::{
    actor::Unavailable,
    prelude::*,
    replicon::{BuffsRepliconPlugin, Forward},
    rule::RandomStream,
};
use bevy_replicon::{
    prelude::*,
    shared::{backend::channels::ServerChannel, server_entity_map::ServerEntityMap},
    test_app::{ServerTestAppExt, TestClientEntity},
};

use crate::game::{Game, plugin, time};

const SHARED: &str = r#"(
    links: ["owner"],
    stats: {"speed": (base: 100), "haste": (base: 1), "pace": (formula: "owner.speed / 2")},
    effects: {
        "poison": (duration: 8, tick: (every: 1), max_stacks: 5, modifiers: [(stat: "speed", op: Flat(-10))], then: "weak"),
        "weak": (duration: 60, data: {"aura": (7)}),
        "jog": (duration: 60, modifiers: [(stat: "speed", op: Flat(1))], exclusive: (group: "pace", rank: 1), tags: ["moving"]),
        "sprint": (duration: 2, modifiers: [(stat: "haste", op: Flat(1))], exclusive: (group: "pace", rank: 2)),
        "hex": (duration: 60, rate: "source.haste * haste", tick: (every: 1, amount: "source.speed")),
        "charm": (duration: "1h", tick: (every: 0.5), stacking: Separate),
        "zap": (duration: 0, tick: (amount: 1, drains: "mana")),
        "stun": (duration: 1.5, tags: ["stun"], ends_with_source: true),
        "tower": (duration: 60, modifiers: [(stat: "speed", op: Flat(900))], on: [(when: Applied, do: [Gain("mana", 800)])]),
        "omen": (duration: 1, on: [(when: Applied, do: [Emit("chill")]), (when: Expired, do: [Hit(kind: "burn", amount: 1)])]),
        "thorns": (duration: 30, on: [(when: Signal("hit"), chance: 0.5, do: [ToOther(Apply("poison")), Emit("prick")])]),
    },
    pools: {"mana": (max: "speed", start: 0, regen: "haste", levels: [(at_least: 0.5, effect: "charm")])},
    hits: {"burn": (drains: "mana")},
    kinds: {"sloth": (bases: {"speed": 10}, pools: ["mana"])},
    cooldowns: {
        "ambush": (do: [ToOther(Hit(kind: "burn", amount: 1))]),
        "dash": (duration: 10, rate: "haste"),
        "bolt": (duration: 1, cost: {"mana": "2 * haste"}, blocked_by: ["stun"], do: [ToOther(Apply("hex")), Emit("flash")]),
    },
)"#;

#[derive(Component, Default)]
struct Moving;

#[derive(Component, Clone, serde::Deserialize)]
struct Aura(u32);

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Good,
    /// Loses every message on the unreliable channel.
    Lossy,
    /// Nothing arrives for now.
    Stalled,
}

struct Network {
    server: Game,
    clients: Vec<Game>,
    /// What the server has sent since it was last reset.
    bytes: usize,
    /// All that it has sent to the first client.
    transcript: Vec<u8>,
}

/// An entity is seen by the clients in its zone.
#[derive(Component, Clone, Copy, PartialEq)]
#[component(immutable)]
struct Zone(u8);

impl VisibilityFilter for Zone {
    type ClientComponent = Self;
    type Scope = Entity;

    fn is_visible(&self, _: Entity, client: Option<&Self>) -> bool {
        client == Some(self)
    }
}

/// No client sees the cooldowns of its entity.
#[derive(Component)]
#[component(immutable)]
struct Secretive;

impl VisibilityFilter for Secretive {
    type ClientComponent = Zone;
    type Scope = SingleComponent<Cooldowns>;

    fn is_visible(&self, _: Entity, _: Option<&Zone>) -> bool {
        false
    }
}

/// A client has its entity from the start, but gets its updates only in the same region.
#[derive(Component, Clone, Copy, PartialEq)]
#[component(immutable)]
struct Region(u8);

impl VisibilityFilter for Region {
    type ClientComponent = Zone;
    type Scope = Entity;
    const LIFETIME: ScopeLifetime = ScopeLifetime::AlwaysPresent;

    fn is_visible(&self, _: Entity, client: Option<&Zone>) -> bool {
        client == Some(&Zone(self.0))
    }
}

fn peer() -> Game {
    peer_with(BuffsRepliconPlugin::new())
}

fn peer_with(buffs_replicon: BuffsRepliconPlugin) -> Game {
    Game::custom(move |app| app.add_plugins(networked(buffs_replicon.clone())).finish())
}

fn networked(buffs_replicon: BuffsRepliconPlugin) -> impl Plugin {
    move |app: &mut App| {
        let replicon = RepliconPlugins.set(ServerPlugin::new(PostUpdate));
        let buffs = plugin(SHARED).marker::<Moving>("moving");
        app.add_plugins((StatesPlugin, replicon, buffs, buffs_replicon.clone()))
            .register_data_component::<Aura>("aura")
            .add_visibility_filter::<Zone>()
            .add_visibility_filter::<Region>()
            .add_visibility_filter::<Secretive>();
    }
}

impl Network {
    fn new(clients: usize) -> Self {
        Self::around(peer(), clients)
    }

    /// Each client is in the zone of its number.
    fn around(server: Game, clients: usize) -> Self {
        let mut network = Self {
            server,
            clients: Vec::new(),
            bytes: 0,
            transcript: Vec::new(),
        };
        network.server.actor("hero").insert(Replicated);
        network.server.actor("spider").insert(Replicated);
        (0..clients).for_each(|_| network.join(peer()));
        network
    }

    fn join(&mut self, client: Game) {
        self.clients.push(client);
        self.connect(self.clients.len() - 1);
        self.run(Duration::ZERO, Link::Good);
        self.find_actors(self.clients.len() - 1);
    }

    fn connect(&mut self, number: usize) {
        let client = &mut self.clients[number];
        for game in [&mut self.server, client] {
            game.update();
        }
        self.server.app.connect_client(&mut client.app);
        let connection = **client.world().resource::<TestClientEntity>();
        self.server
            .world()
            .entity_mut(connection)
            .insert(Zone(number as u8));
    }

    /// A client's copy of one of the server's actors, if it sees it.
    fn copy_of(&mut self, name: &str, number: usize) -> Option<Entity> {
        let world = self.clients[number].app.world();
        let copy = world
            .resource::<ServerEntityMap>()
            .to_client()
            .get(&self.server.id(name));
        copy.copied()
            .filter(|&copy| world.get::<Stats>(copy).is_some())
    }

    /// An actor that comes back into view is a new entity.
    fn find_actors(&mut self, number: usize) {
        for name in ["hero", "spider"] {
            if let Some(copy) = self.copy_of(name, number) {
                self.clients[number].adopt(name, copy);
            }
        }
    }

    /// What the server sends in one frame reaches the clients in their next.
    fn frame(&mut self, length: Duration, link: Link) {
        let first = self
            .clients
            .first()
            .and_then(|first| first.app.world().get_resource())
            .map(|own: &TestClientEntity| **own);
        let mut sent = self.server.world().resource_mut::<ServerMessages>();
        self.transcript.extend(
            sent.iter_sent()
                .filter(|&(to, ..)| Some(to) == first)
                .flat_map(|(.., bytes)| bytes),
        );
        sent.retain_sent(|&(_, channel, _)| {
            link != Link::Lossy || channel != ServerChannel::Mutations as usize
        });
        self.bytes += sent
            .iter_sent()
            .map(|(.., message)| message.len())
            .sum::<usize>();
        for client in &mut self.clients {
            if link != Link::Stalled {
                self.server.app.exchange_with_client(&mut client.app);
            }
            client.step(length);
        }
        self.server.step(length);
    }

    fn run(&mut self, length: Duration, link: Link) {
        self.frame(Duration::ZERO, link);
        (0..10).for_each(|_| self.frame(length / 10, link));
        self.frame(Duration::ZERO, link);
    }

    #[track_caller]
    fn assert_in_step(&mut self) {
        let expected = view(&mut self.server);
        self.clients
            .iter_mut()
            .for_each(|client| assert_eq!(view(client), expected));
    }
}

fn view(game: &mut Game) -> String {
    let spider = Some(game.id("spider"));
    let state = |e: Effect| {
        (
            e.id(),
            e.remaining(),
            e.duration(),
            e.stacks(),
            e.is_suppressed(),
            e.source() == spider,
        )
    };
    let effects = Vec::from_iter(game.effects("hero").into_iter().map(state));
    let stats = Vec::from_iter(game.get::<Stats>("hero").iter());
    let moving = game.actor("hero").contains::<Moving>();
    format!(
        "{effects:?} {stats:?} {:?} {moving}",
        game.status("hero", "dash")
    )
}

fn fight(server: &mut Game) {
    server.apply_from("hero", "poison", "spider");
    server.apply("hero", "jog");
    server.apply("hero", "sprint");
    server.try_use("hero", "dash").unwrap();
    let spider = server.id("spider");
    server.command("hero", |hero| {
        hero.set_base("speed", 150.0)
            .add_modifier(spider, Modifier::new("speed", Op::Flat(7.0)));
    });
}

#[test]
fn clients_follow_the_server_and_never_tick_or_end_anything_themselves() {
    let mut network = Network::new(2);
    fight(&mut network.server);
    for _ in 0..10 {
        network.run(time("1"), Link::Good);
        network.assert_in_step();
    }
    assert_eq!(network.server.ids("hero"), ["jog", "weak"]);
    let changes = network.server.take::<StatChanged>().len();
    for client in &mut network.clients {
        assert_eq!(
            (client.ticks("hero", "poison").0, client.ends()),
            (0, vec![])
        );
        assert_eq!(
            (
                client.take::<CooldownReady>(),
                client.take::<StatChanged>().len()
            ),
            (vec![], changes)
        );
    }
}

#[test]
fn a_late_joiner_sees_the_right_times() {
    let mut network = Network::new(1);
    fight(&mut network.server);
    network.run(time("1.5"), Link::Good);
    network.join(peer());
    assert_eq!(network.clients[1].remaining("hero", "poison"), time("6.5"));
    network.assert_in_step();
}

#[test]
fn a_client_whose_definitions_come_late_loses_no_time() {
    let mut network = Network::new(0);
    network.server.apply("hero", "weak");
    network.server.try_use("hero", "dash").unwrap();
    let slow = Game::custom(|app| {
        app.add_plugins(networked(BuffsRepliconPlugin::new()));
        let broken = DefinitionSet::from_ron("late", r#"(stats: {"": ()})"#).unwrap();
        app.add_definitions(broken).finish();
    });
    assert!(!slow.definitions().is_loaded());
    network.join(slow);
    network.run(time("3"), Link::Good);
    network.clients[0].app.remove_definitions("late");
    network.run(time("1"), Link::Good);
    network.assert_in_step();
}

#[test]
fn lost_messages_are_made_good() {
    let mut network = Network::new(2);
    fight(&mut network.server);
    network.run(time("3"), Link::Good);
    network.server.apply("hero", "poison");
    network.server.actor("hero").insert(TimeScale::new(0.5));
    network.run(time("1"), Link::Good);
    network.server.apply("hero", "poison");
    network.server.actor("hero").insert(TimeScale::new(2.0));
    network.run(time("1"), Link::Lossy);
    assert_eq!(network.clients[0].effect("hero", "poison").stacks(), 2);
    network.run(time("1"), Link::Good);
    assert_eq!(network.clients[0].effect("hero", "poison").stacks(), 3);
    network.assert_in_step();
}

#[test]
fn a_client_that_hears_nothing_waits_at_zero_and_is_not_aged() {
    let mut network = Network::new(2);
    fight(&mut network.server);
    network.run(time("1"), Link::Good);
    network.run(time("20"), Link::Stalled);
    let client = &mut network.clients[0];
    client.actor("hero").insert(OfflineDecay::default());
    client.suspend("1h");
    assert_eq!(
        (client.ids("hero"), client.remaining("hero", "poison")),
        (vec!["poison", "jog", "sprint"], time("0"))
    );
    assert_eq!(
        (
            client.remaining("hero", "jog"),
            client.status("hero", "dash").charges()
        ),
        (time("39"), 0)
    );
    client.actor("hero").remove::<OfflineDecay>();
    network.run(time("1"), Link::Good);
    let expected = network.server.ids("hero");
    assert_eq!(network.clients[0].ids("hero"), expected);
}

#[test]
fn a_client_may_not_change_the_servers_actors_but_may_have_its_own() {
    let mut network = Network::new(1);
    let client = &mut network.clients[0];
    assert_eq!(
        client.actor("hero").apply_effect("jog"),
        Err(Unavailable::Remote.into())
    );
    assert_eq!(
        client.try_use("hero", "dash"),
        Err(Unavailable::Remote.into())
    );
    client.apply("pet", "poison");
    network.run(time("2"), Link::Good);
    assert_eq!(network.clients[0].ticks("pet", "poison").0, 2);
}

#[test]
fn a_client_stands_still_with_an_actor_that_is_disabled() {
    let mut network = Network::new(1);
    fight(&mut network.server);
    network.run(time("1"), Link::Good);
    network.server.actor("hero").insert(Disabled);
    network.run(time("5"), Link::Good);
    network.assert_in_step();
    network.server.actor("hero").remove::<Disabled>();
    network.run(time("0.5"), Link::Good);
    network.assert_in_step();
}

#[test]
fn a_client_that_becomes_the_host_plays_on() {
    let mut network = Network::new(1);
    fight(&mut network.server);
    network.run(time("1"), Link::Good);
    let mut host = network.clients.remove(0);
    network.server.app.disconnect_client(&mut host.app);
    let world = host.world();
    for entity in Vec::from_iter(world.query_filtered::<Entity, With<Remote>>().iter(world)) {
        world.entity_mut(entity).remove::<Remote>();
    }
    host.play("8");
    assert_eq!(
        (host.ids("hero"), host.ticks("hero", "poison").0),
        (vec!["jog", "weak"], 7)
    );
}

#[test]
fn a_thousand_effects_that_only_count_down_send_nothing() {
    let mut network = Network::new(2);
    (0..1000).for_each(|_| _ = network.server.apply("hero", "charm"));
    network.server.try_use("hero", "dash").unwrap();
    network.run(time("1"), Link::Good);
    assert!(std::mem::take(&mut network.bytes) > 2 * 1000);
    network.run(time("5"), Link::Good);
    assert_eq!(
        (network.bytes, network.server.ticks("hero", "charm").0),
        (0, 12_000)
    );
    network.assert_in_step();
}

#[test]
fn a_client_has_the_data_of_an_instance_in_its_first_observer() {
    #[derive(Resource)]
    struct SeenAura(u32);

    let mut network = Network::new(1);
    let look = |add: On<Add, Effect>, auras: Query<&Aura>, mut commands: Commands| {
        commands.insert_resource(SeenAura(auras.get(add.entity).unwrap().0));
    };
    network.clients[0].app.add_observer(look);
    network.server.apply("hero", "weak");
    network.run(time("1"), Link::Good);
    assert_eq!(network.clients[0].world().resource::<SeenAura>().0, 7);
}

#[test]
fn a_client_has_the_captured_stats_and_counts_down_at_their_rate() {
    let mut network = Network::new(1);
    network.server.set_base("spider", "haste", 3.0);
    network.server.set_base("spider", "speed", 7.0);
    network.server.apply_from("hero", "hex", "spider");
    network.run(time("2"), Link::Good);
    let hex = network.clients[0].effect("hero", "hex");
    assert_eq!(
        (hex.remaining(), hex.tick_amount()),
        (Some(time("54")), Some(7.0))
    );
}

#[test]
fn a_client_has_the_kind_and_regenerates_its_pools_by_itself() {
    let mut network = Network::new(1);
    network.server.actor("hero").insert(ActorKind::new("sloth"));
    for (seconds, mana, effects) in [("2", 2.0, 0), ("4", 6.0, 1)] {
        network.run(time(seconds), Link::Good);
        let client = &mut network.clients[0];
        assert_eq!(
            (client.stat("hero", "speed"), client.pool("hero", "mana")),
            (10.0, mana)
        );
        assert_eq!(client.ids("hero").len(), effects);
    }
}

#[test]
fn a_client_fires_no_rules_and_has_no_random_stream() {
    let mut network = Network::new(1);
    network.server.apply("hero", "thorns");
    network.run(time("1"), Link::Good);
    (0..20).for_each(|_| network.server.signal_about("hero", "hit", "spider", 1.0));
    network.run(time("1"), Link::Good);
    assert!(network.server.actor("hero").contains::<RandomStream>());
    assert_ne!(network.server.take::<RuleFired>(), []);
    let client = &mut network.clients[0];
    assert_eq!(client.ids("spider"), ["poison"]);
    assert_eq!(
        (client.count::<RandomStream>(), client.take::<RuleFired>()),
        (0, vec![])
    );
}

#[test]
fn steady_regeneration_sends_nothing_and_moves_in_each_frame() {
    let mut network = Network::new(1);
    network.server.actor("hero").insert(ActorKind::new("sloth"));
    network.run(time("1"), Link::Good);
    network.bytes = 0;
    for eighths in 1..=16 {
        network.frame(time("0.125"), Link::Good);
        assert_eq!(
            network.clients[0].pool("hero", "mana"),
            1.0 + f64::from(eighths) / 8.0
        );
    }
    assert_eq!(network.bytes, 0);
}

#[test]
fn a_replicated_component_may_require_offline_decay() {
    #[derive(Component, Default)]
    #[require(OfflineDecay)]
    struct Player;

    let mut network = Network::new(0);
    network.server.actor("hero").insert(Player);
    let mut client = peer();
    client.app.register_required_components::<Stats, Player>();
    network.join(client);
    fight(&mut network.server);
    network.run(time("3"), Link::Good);
    assert!(network.clients[0].actor("hero").contains::<OfflineDecay>());
    network.assert_in_step();
}

#[test]
fn a_pool_that_arrives_with_the_effect_that_raises_its_max_is_not_cut() {
    let mut network = Network::new(1);
    network.server.actor("hero").insert(ActorKind::new("sloth"));
    network.run(time("1"), Link::Good);
    network.server.apply("hero", "tower");
    network.run(time("1"), Link::Good);
    assert_eq!(network.clients[0].pool("hero", "mana"), 802.0);
}
