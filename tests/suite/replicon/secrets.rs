//! A client gets nothing of what it does not see, and is right about the rest.

use bevy_buffs::stat::Origin;

use super::*;

/// The first client sees the hero, and the second both actors.
fn with_hidden_spider() -> Network {
    let all = [
        Forward::Applied,
        Forward::Ticked,
        Forward::Ended,
        Forward::Hit,
        Forward::Emitted,
    ];
    let mut network = Network::around(peer_with(BuffsRepliconPlugin::new().forward(all)), 2);
    network.server.actor("hero").insert(ActorKind::new("sloth"));
    network.server.actor("spider").insert(Zone(1));
    network.run(time("9"), Link::Good);
    network.transcript.clear();
    network
}

fn was_sent(network: &Network, bytes: &[u8]) -> bool {
    network
        .transcript
        .windows(bytes.len())
        .any(|sent| sent == bytes)
}

#[test]
fn the_stats_and_the_id_of_a_hidden_source_stay_on_the_server_until_it_is_seen() {
    let mut network = with_hidden_spider();
    let spider = network.server.id("spider");
    let id = postcard::to_allocvec(&spider).unwrap();
    network.server.set_base("spider", "haste", 3.0);
    network.server.set_base("spider", "speed", 7.0);
    network.server.apply_from("hero", "hex", "spider");
    network.server.link("hero", "owner", "spider");
    network
        .server
        .actor("hero")
        .add_modifier(spider, Modifier::new("speed", Op::Flat(1.0)));
    network
        .server
        .actor("hero")
        .hit(Hit::new("burn", 2.0).dealer(spider))
        .unwrap();
    network.run(time("2"), Link::Good);
    let seen = |client: &mut Game| {
        let (hex, owner) = (
            client.effect("hero", "hex"),
            client
                .actor("hero")
                .get::<Links>()
                .and_then(|all| all.get("owner")),
        );
        assert_eq!(
            (hex.tick_amount(), client.stat("hero", "pace")),
            (Some(7.0), 3.5)
        );
        let gear = client
            .get::<Stats>("hero")
            .breakdown("speed")
            .unwrap()
            .modifiers[0]
            .origin;
        (
            hex.source(),
            owner,
            gear,
            hex.source_stat("haste"),
            hex.remaining(),
        )
    };
    let hidden = Origin::Source(Entity::PLACEHOLDER);
    assert_eq!(
        seen(&mut network.clients[0]),
        (None, None, hidden, None, Some(time("54")))
    );
    assert!(!was_sent(&network, &3.0_f64.to_le_bytes()) && !was_sent(&network, &id));
    let dealers = |client: &mut Game| {
        Vec::from_iter(
            client
                .take::<HitLanded>()
                .iter()
                .map(|hit| (hit.dealer, hit.moved)),
        )
    };
    let known = network.copy_of("spider", 1);
    assert_eq!(
        [0, 1].map(|number| dealers(&mut network.clients[number])),
        [[(None, 2.0)], [(known, 2.0)]]
    );

    network.server.actor("spider").insert(Zone(0));
    network.run(time("1"), Link::Good);
    let known = network.copy_of("spider", 0);
    assert_eq!(
        seen(&mut network.clients[0]),
        (
            known,
            known,
            Origin::Source(known.unwrap()),
            Some(3.0),
            Some(time("51"))
        )
    );
    assert!(was_sent(&network, &3.0_f64.to_le_bytes()) && was_sent(&network, &id));
    assert_eq!(
        seen(&mut network.clients[1]),
        (None, None, hidden, None, Some(time("51")))
    );
}

#[test]
fn a_source_with_a_hidden_component_is_named_and_keeps_its_stats() {
    let mut network = Network::new(1);
    network.server.actor("spider").insert(Secretive);
    network.server.apply_from("hero", "hex", "spider");
    network.run(time("1"), Link::Good);
    let hex = network.clients[0].effect("hero", "hex");
    assert_eq!(
        (hex.source(), hex.source_stat("speed"), hex.tick_amount()),
        (network.copy_of("spider", 0), None, Some(100.0))
    );
}

#[test]
fn an_observer_of_a_new_effect_finds_its_source() {
    #[derive(Resource)]
    struct Found(Option<Entity>);

    let mut network = Network::new(1);
    network.clients[0].app.add_observer(
        |new: On<Add, Effect>, effects: Query<&Effect>, mut commands: Commands| {
            commands.insert_resource(Found(effects.get(new.entity).unwrap().source()));
        },
    );
    let spider = network.copy_of("spider", 0);
    network.server.apply_from("hero", "poison", "spider");
    network.run(time("1"), Link::Good);
    assert_eq!(network.clients[0].app.world().resource::<Found>().0, spider);
}

#[test]
fn entities_that_only_the_server_has_leave_nothing_on_a_client() {
    let mut network = Network::around(
        peer_with(BuffsRepliconPlugin::new().forward([Forward::Applied])),
        1,
    );
    let count = |game: &mut Game| game.world().entities().count_spawned();
    let before = count(&mut network.clients[0]);
    for _ in 0..100 {
        let arrow = network.server.world().spawn_empty().id();
        network
            .server
            .apply("hero", Apply::new("poison").source(arrow).target(arrow));
        network
            .server
            .actor("hero")
            .add_modifier(arrow, Modifier::new("speed", Op::Flat(1.0)));
        network.frame(time("0.01"), Link::Good);
        network.server.world().despawn(arrow);
    }
    network
        .server
        .actor("hero")
        .remove_effect("poison")
        .unwrap();
    network.run(time("1"), Link::Good);
    assert_eq!(
        (
            count(&mut network.clients[0]),
            network.clients[0].take::<EffectApplied>().len()
        ),
        (before, 100)
    );
}

#[test]
fn an_actor_that_is_always_present_has_no_effects_or_events_until_it_is_seen() {
    let mut network = with_hidden_spider();
    network.server.actor("hero").insert(Region(1));
    network.server.apply("hero", "weak");
    network.run(time("1"), Link::Good);
    let news = |client: &mut Game| {
        (
            client.ids("hero").contains(&"weak"),
            client
                .take::<EffectApplied>()
                .iter()
                .any(|event| event.id == "weak"),
        )
    };
    assert_eq!(
        [0, 1].map(|number| news(&mut network.clients[number])),
        [(false, false), (true, true)]
    );
    assert!(!was_sent(&network, b"weak"));
    network.server.actor("hero").insert(Region(0));
    network.run(time("1"), Link::Good);
    assert_eq!(network.clients[0].remaining("hero", "weak"), time("58"));
}

#[test]
fn a_hidden_effect_and_a_hidden_actor_that_is_despawned_send_no_events() {
    let mut network = with_hidden_spider();
    let poison = network.server.apply("hero", "poison");
    network.server.world().entity_mut(poison).insert(Zone(1));
    network.server.apply("spider", "poison");
    network.server.despawn("spider");
    network.run(time("9"), Link::Good);
    assert!(!was_sent(&network, b"poison") && was_sent(&network, b"weak"));
    assert_eq!(network.clients[1].ticks("hero", "poison").0, 8);
}

#[test]
fn no_event_names_the_rule_of_a_hidden_effect_or_actor() {
    let mut network = with_hidden_spider();
    let omen = network.server.apply("hero", "omen");
    network.server.world().entity_mut(omen).insert(Zone(1));
    network.server.use_on("spider", "ambush", "hero").unwrap();
    network.run(time("2"), Link::Good);
    assert!(!was_sent(&network, b"omen") && !was_sent(&network, b"ambush"));
    let heard = |client: &mut Game| (client.emitted(), client.take::<HitLanded>().len());
    assert_eq!(
        [0, 1].map(|number| heard(&mut network.clients[number])),
        [(vec![], 2), (vec!["chill"], 2)]
    );
}
