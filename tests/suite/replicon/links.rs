//! Links on a client.

use bevy_buffs::prelude::*;

use super::{Link, Network};
use crate::game::time;

#[test]
fn a_link_reaches_the_client_with_the_stats_that_read_it() {
    let mut network = Network::new(1);
    network.server.link("spider", "owner", "hero");
    network.server.apply("hero", "poison");
    network.run(time("1"), Link::Good);
    let client = &mut network.clients[0];
    let [hero, spider] = ["hero", "spider"].map(|name| client.id(name));
    assert_eq!(
        (
            client.get::<Links>("spider").get("owner"),
            client.stat("spider", "pace")
        ),
        (Some(hero), 45.0)
    );
    assert!(
        client
            .actor("hero")
            .get::<LinkedBy>()
            .unwrap()
            .iter("owner")
            .eq([spider])
    );
    network.run(time("8"), Link::Good);
    assert_eq!(network.clients[0].stat("spider", "pace"), 50.0);
    network.server.actor("spider").unlink("owner").unwrap();
    network.run(time("1"), Link::Good);
    let client = &mut network.clients[0];
    assert_eq!(
        (
            client.get::<Links>("spider").get("owner"),
            client.stat("spider", "pace")
        ),
        (None, 0.0)
    );
}
