//! With a `TimeScale` of 0 the clock does nothing, and `advance` makes a turn.

mod common;

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::prelude::*;

const TURN: Duration = Duration::from_secs(1);

const DEFINITIONS: &str = r#"(
    effects: {
        "poison": (duration: 3, tick: (every: 1, amount: 4)),
        "curse": (duration: 20, tick: (every: 2, amount: 1)),
    },
    cooldowns: {
        "smite": (duration: 2),
    },
)"#;

fn main() -> Result {
    let buffs = BuffsPlugin::default().define(DefinitionSet::from_ron("turns", DEFINITIONS)?);
    let mut app = common::start(buffs, |app| {
        app.add_observer(|tick: On<EffectTicked>| println!("  {} deals {}", tick.id, tick.amount))
            .add_observer(|end: On<EffectEnded>| println!("  {} wears off", end.id));
    })?;
    let knight = (
        Cooldowns::default(),
        TimeScale::new(0.0),
        OfflineDecay::off(),
    );
    let knight = app.world_mut().spawn(knight).id();
    let mut commands = app.world_mut().commands();
    commands
        .entity(knight)
        .apply_effect("poison")
        .apply_effect("curse");

    for turn in 1..=4 {
        println!("Turn {turn}");
        // However long the player thinks, nothing runs down.
        common::play(&mut app, 5);
        app.world_mut().run_system_cached_with(smite, knight)?;
        app.world_mut().entity_mut(knight).advance(TURN)?;
    }

    println!("A rest of 100 turns, in which nothing ticks");
    app.world_mut().entity_mut(knight).age(TURN * 100)?;
    Ok(())
}

fn smite(In(knight): In<Entity>, mut cooldowns: CooldownsMut) {
    match cooldowns.try_use(knight, "smite") {
        Ok(()) => println!("  the knight smites"),
        Err(CooldownError::Cooling {
            wait: Some(wait), ..
        }) => {
            println!("  smite is ready in {} turn", wait.as_secs());
        }
        Err(why) => println!("  {why}"),
    }
}
