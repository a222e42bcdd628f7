//! A server and a client in one process, over TCP on loopback. The server poisons a hero, and the client counts down by
//! itself. The client dashes twice without waiting for the server, which refuses the second dash.
//!
//! ```sh
//! cargo run --example multiplayer --features demo_net
//! ```

use std::{thread, time::Duration};

use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_buffs::{prelude::*, replicon::*};
use bevy_replicon::prelude::*;
use bevy_replicon_example_backend::{ExampleClient, ExampleServer, RepliconExampleBackendPlugins};

const DEFINITIONS: &str = r#"(
    stats: {"speed": (base: 100)},
    effects: {
        "poison": (duration: 2, tick: (every: 1, amount: 5), modifiers: [(stat: "speed", op: PercentAdd(-0.3))]),
        "swift": (duration: 0.3, modifiers: [(stat: "speed", op: Flat(100))]),
        "rooted": (duration: 0.5, tags: ["root"]),
    },
    cooldowns: {"dash": (duration: 0.5, blocked_by: ["root"], do: [Apply("swift")])},
)"#;

fn main() -> Result {
    let listener = ExampleServer::new(0)?;
    let address = listener.local_addr()?;
    let mut server = app("server")?;
    server.insert_resource(listener);
    let mut hero = server
        .world_mut()
        .spawn((Replicated, Stats::default(), Cooldowns::default()));
    hero.apply_effect("poison")?;
    let hero = hero.id();
    server.add_observer(
        move |client: On<Add, AuthorizedClient>, mut commands: Commands| {
            commands.entity(hero).insert(PredictedBy(client.entity));
        },
    );

    let mut client = app("client")?;
    client.insert_resource(ExampleClient::new(address)?);
    println!("the client connects to {address}");

    for frame in 1..=150 {
        server.update();
        client.update();
        if frame == 100 {
            println!("server: the hero is rooted, which the client has yet to hear of");
            server.world_mut().entity_mut(hero).apply_effect("rooted")?;
        }
        if frame == 30 || frame == 100 {
            client.world_mut().run_system_cached(dash)?;
        }
        if frame % 50 == 0 {
            client.world_mut().run_system_cached(show)?;
        }
        thread::sleep(Duration::from_millis(16));
    }
    Ok(())
}

fn app(side: &'static str) -> Result<App> {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        StatesPlugin,
        RepliconPlugins,
        RepliconExampleBackendPlugins,
    ))
    .add_plugins(BuffsPlugin::default().define(DefinitionSet::from_ron("net", DEFINITIONS)?))
    .add_plugins(BuffsRepliconPlugin::new())
    .add_observer(move |tick: On<EffectTicked>| {
        println!("{side}: {} deals {}", tick.id, tick.amount)
    })
    .add_observer(move |stat: On<StatChanged>| println!("{side}: {} is now {}", stat.id, stat.new))
    .add_observer(move |used: On<UseAccepted>| println!("{side}: {} is accepted", used.id))
    .add_observer(move |used: On<UseRejected>| println!("{side}: undone, since {}", used.reason))
    .finish();
    Ok(app)
}

fn dash(hero: Single<Entity, With<Predicted>>, mut commands: Commands) {
    println!("client: the player dashes");
    commands.entity(*hero).predict_use("dash");
}

fn show(effects: Query<&Effect>) {
    for effect in effects {
        println!(
            "client: {} has {:.1?} left",
            effect.id(),
            effect.remaining().unwrap_or_default()
        );
    }
}
