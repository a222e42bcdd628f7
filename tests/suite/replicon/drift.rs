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
fn a_client_keeps_the_servers_pace_whatever_its_own_is() {
    for (server, client) in [(0.0, 1.0), (0.25, 1.0), (1.0, 0.0), (3.0, 2.0)] {
        let mut network = fighting();
        for (game, speed) in [
            (&mut network.server, server),
            (&mut network.clients[0], client),
        ] {
            game_time(game).set_relative_speed(speed);
        }
        network.run(time("1"), Link::Good);
        for _ in 0..25 {
            network.frame(time("0.125"), Link::Good);
            assert_eq!(
                network.clients[0].remaining("hero", "jog"),
                network.server.remaining("hero", "jog")
            );
        }
        game_time(&mut network.server).set_relative_speed(client);
        network.run(time("1"), Link::Good);
        network.assert_in_step();
    }
}

#[test]
fn a_client_stands_still_in_a_pause_in_which_the_server_sends_no_ticks() {
    let mut network = fighting();
    game_time(&mut network.server).pause();
    let ticks = ServerSystems::IncrementTick.run_if(|time: Res<Time<Virtual>>| !time.is_paused());
    network.server.app.configure_sets(PostUpdate, ticks);
    network.run(time("25"), Link::Good);
    assert_eq!(network.clients[0].remaining("hero", "jog"), time("59"));
}

#[test]
fn after_one_of_many_packets_with_a_new_time_scale_is_lost() {
    let mut network = Network::new(1);
    let crowd = Vec::from_iter((0..100).map(|_| {
        let mut actor =
            network
                .server
                .world()
                .spawn((Replicated, Stats::default(), TimeScale::new(1.0)));
        actor.apply_effect("jog").unwrap();
        actor.id()
    }));
    network.run(time("1"), Link::Good);
    for actor in crowd {
        network
            .server
            .world()
            .entity_mut(actor)
            .insert(TimeScale::new(3.0));
    }
    network.server.update();
    // The first packet of each tick is lost, for a second.
    for _ in 0..10 {
        let mut count = 0;
        network
            .server
            .world()
            .resource_mut::<ServerMessages>()
            .retain_sent(|&(_, channel, _)| {
                count += usize::from(channel == ServerChannel::Mutations as usize);
                count != 1
            });
        network.frame(time("0.1"), Link::Good);
    }
    network.run(time("1"), Link::Good);
    let client = network.clients[0].world();
    let times = Vec::from_iter(
        client
            .query::<&Effect>()
            .iter(client)
            .map(Effect::remaining),
    );
    assert_eq!(times, [Some(time("53")); 100]);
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
