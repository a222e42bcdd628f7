//! A client sees an effect exactly while it sees the actor.

use super::*;

fn move_hero(network: &mut Network, zone: usize) {
    network.server.actor("hero").insert(Zone(zone as u8));
    network.run(time("0.1"), Link::Good);
    network.find_actors(zone);
    assert_eq!(view(&mut network.clients[zone]), view(&mut network.server));
    assert_eq!(network.clients[1 - zone].count::<Effect>(), 0);
}

#[test]
fn effects_follow_their_actor_between_zones_with_or_without_inherit() {
    for inherits in [false, true] {
        let mut network = Network::new(2);
        if inherits {
            network.server.app.register_inherited::<Zone>();
        }
        fight(&mut network.server);
        for zone in [0, 1, 0, 1] {
            move_hero(&mut network, zone);
            network.server.apply("hero", "charm");
        }
        network.run(time("0.1"), Link::Good);
        assert_eq!(network.clients[0].count::<Effect>(), 0);
    }
}

#[test]
fn an_inherited_component_follows_a_change() {
    let mut game = peer();
    game.app.register_inherited::<Zone>();
    let jog = game.apply("hero", "jog");
    for zone in 0..2 {
        game.actor("hero").insert(Zone(zone));
        game.update();
        assert_eq!(game.world().get::<Zone>(jog).map(|it| it.0), Some(zone));
    }
    game.actor("hero").remove::<Zone>().insert(Zone(7));
    game.update();
    assert_eq!(game.world().get::<Zone>(jog).map(|it| it.0), Some(7));
}

#[test]
fn an_inherited_component_follows_within_a_frame_and_leaves_an_effects_own_value() {
    let mut game = peer();
    game.app.register_inherited::<Zone>();
    let mut hero = game.actor("hero");
    let [jog, weak] = ["jog", "weak"].map(|id| hero.insert(Zone(0)).apply_effect(id).unwrap());
    game.world().entity_mut(weak).insert(Zone(9));
    for zone in 1..3 {
        game.actor("hero").insert(Zone(zone));
        game.update();
        assert_eq!(
            [jog, weak].map(|it| game.world().get::<Zone>(it).unwrap().0),
            [zone, 9]
        );
    }
}

#[test]
fn an_effect_with_a_filter_of_its_own_stays_hidden() {
    let mut network = Network::new(2);
    let jog = network.server.apply("hero", "jog");
    network.server.world().entity_mut(jog).insert(Zone(1));
    network.run(time("1"), Link::Good);
    let counts = network.clients.iter_mut().map(Game::count::<Effect>);
    assert_eq!(Vec::from_iter(counts), [0, 1]);
    for zone in [1, 0] {
        network.server.actor("hero").insert(Zone(zone));
        network.run(time("1"), Link::Good);
    }
    assert_eq!(network.clients[0].count::<Effect>(), 0);
}

#[test]
fn a_source_that_comes_back_into_view_is_the_source_again() {
    let mut network = Network::new(1);
    fight(&mut network.server);
    for zone in [0, 1, 0] {
        network.server.actor("spider").insert(Zone(zone));
        network.run(time("0.1"), Link::Good);
    }
    network.find_actors(0);
    network.assert_in_step();
}

#[test]
fn what_ends_while_an_actor_is_not_replicated_is_gone_afterwards() {
    let mut network = Network::new(1);
    fight(&mut network.server);
    network.run(time("1"), Link::Good);
    network.server.actor("hero").remove::<Replicated>();
    network.run(time("9"), Link::Good);
    assert_eq!(network.clients[0].ids("hero"), ["jog"]);
    network.join(peer());
    assert_eq!(network.clients[1].count::<Effect>(), 0);
    network.server.actor("hero").insert(Replicated);
    network.run(time("1"), Link::Good);
    network.find_actors(1);
    network.assert_in_step();
}
