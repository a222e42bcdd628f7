//! Times that go wrong on a client are put right within a second.

use super::*;

fn fighting() -> Network {
    let mut network = Network::new(1);
    network.server.actor("hero").insert(ActorKind::new("sloth"));
    network.server.apply("hero", "charm");
    fight(&mut network.server);
    network.run(time("1"), Link::Good);
    network
}

fn game_time(game: &mut Game) -> Mut<'_, Time<Virtual>> {
    game.world().resource_mut()
}

#[test]
fn after_a_hidden_tab() {
    let wakings: [fn(&mut Game); 2] = [|tab| tab.step(time("90")), |tab| tab.suspend("90")];
    for wake in wakings {
        let mut network = fighting();
        let mut tab = network.clients.remove(0);
        game_time(&mut tab).set_max_delta(time("0.25"));
        for _ in 0..90 {
            network.server.step(time("1"));
            network.server.app.exchange_with_client(&mut tab.app);
        }
        wake(&mut tab);
        network.clients.push(tab);
        network.run(time("1"), Link::Good);
        network.assert_in_step();
    }
}

#[test]
fn during_and_after_a_pause_of_the_server() {
    let mut network = fighting();
    game_time(&mut network.server).pause();
    for _ in 0..10 {
        network.run(time("1"), Link::Good);
        let on_client = network.clients[0].remaining("hero", "jog");
        assert!(time("59") - on_client < time("1"), "{on_client:?}");
    }
    game_time(&mut network.server).unpause();
    network.run(time("1"), Link::Good);
    network.assert_in_step();
}

#[test]
fn after_a_long_frame_of_the_server() {
    let mut network = fighting();
    game_time(&mut network.server).set_max_delta(time("0.25"));
    network.frame(time("5"), Link::Good);
    network.run(time("1"), Link::Good);
    network.assert_in_step();
}

#[test]
fn a_speed_that_both_sides_have_sends_nothing() {
    let mut network = fighting();
    network
        .server
        .actor("hero")
        .remove_effect("poison")
        .unwrap();
    for game in [&mut network.server, &mut network.clients[0]] {
        game_time(game).set_relative_speed(0.25);
    }
    network.run(time("1"), Link::Good);
    network.bytes = 0;
    network.run(time("2"), Link::Good);
    assert_eq!(network.bytes, 0);
    network.assert_in_step();
}
