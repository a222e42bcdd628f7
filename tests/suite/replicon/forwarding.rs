//! Events reach the clients that see their actor.

use super::*;

fn forwarding(events: &[Forward]) -> Network {
    let server = peer_with(BuffsRepliconPlugin::new().forward(events.to_vec()));
    Network::around(server, 2)
}

#[test]
fn each_event_arrives_once_with_the_clients_own_entities() {
    let mut network = forwarding(&[Forward::Applied, Forward::Ticked, Forward::Ended]);
    network.server.apply_from("hero", "poison", "spider");
    network.run(time("1"), Link::Good);
    network.run(time("8"), Link::Lossy);
    assert_eq!(network.server.ticks("hero", "poison").0, 8);
    for client in &mut network.clients {
        let (hero, spider) = (client.id("hero"), Some(client.id("spider")));
        let applied = client.take::<EffectApplied>();
        let [poison, weak] = &applied[..] else {
            panic!("{applied:?}")
        };
        assert_eq!(
            (poison.entity, poison.source, weak.id),
            (hero, spider, "weak".into())
        );
        assert!(client.world().get::<Effect>(weak.instance).is_some());
        assert_eq!(client.ticks("hero", "poison").0, 8);
        let ended = client.take::<EffectEnded>().into_iter();
        let ended = Vec::from_iter(ended.map(|it| (it.instance, it.reason)));
        assert_eq!(ended, [(poison.instance, EndReason::Expired)]);
    }
}

#[test]
fn only_the_chosen_events_go_and_only_to_those_who_see_the_actor() {
    let mut network = forwarding(&[Forward::Emitted]);
    network
        .server
        .actor("hero")
        .insert((ActorKind::new("sloth"), Zone(0), Secretive));
    network.server.actor("spider").insert(Zone(1));
    network.run(time("3"), Link::Good);
    network.server.use_on("hero", "bolt", "spider").unwrap();
    network.run(time("1"), Link::Good);
    let hero = network.clients[0].id("hero");
    let seen = network.clients[0].take::<Emitted>().into_iter();
    assert_eq!(
        Vec::from_iter(seen.map(|it| (it.entity, it.other))),
        [(hero, None)]
    );
    assert_eq!(network.clients[1].emitted(), [""; 0]);
    assert_eq!(network.clients[1].take::<EffectApplied>(), []);
}

#[test]
fn events_keep_their_order_across_actors_when_they_arrive_together() {
    let mut network = forwarding(&[Forward::Applied]);
    let order = [
        ("hero", "jog"),
        ("spider", "zap"),
        ("hero", "sprint"),
        ("spider", "weak"),
    ];
    for pair in order.chunks(3) {
        pair.iter()
            .for_each(|&(actor, id)| network.server.command(actor, |it| _ = it.apply_effect(id)));
        network.run(time("0.1"), Link::Stalled);
    }
    network.run(time("0.1"), Link::Good);
    let applied = network.clients[0].take::<EffectApplied>();
    assert_eq!(
        Vec::from_iter(applied.iter().map(|it| it.id.as_str())),
        order.map(|it| it.1)
    );
    assert_eq!(applied[1].instance, Entity::PLACEHOLDER);
}

#[test]
fn a_client_that_could_become_the_host_gets_events_and_a_hidden_source_is_none() {
    let mut network = forwarding(&[Forward::Applied]);
    let mut client = Game::custom(|app| {
        app.register_required_components::<Remote, Replicated>()
            .add_plugins(networked(default()))
            .finish()
    });
    client.update();
    network.server.actor("spider").insert(Zone(0));
    network.join(client);
    network.server.apply_from("hero", "poison", "spider");
    network.run(time("0.1"), Link::Good);
    let applied = network.clients[2].take::<EffectApplied>();
    assert_eq!(Vec::from_iter(applied.iter().map(|it| it.source)), [None]);
}
