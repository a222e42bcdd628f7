//! Two sittings of a game, on the real wall clock. `run.js` keeps the save between them.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_buffs::prelude::*;
use wasm_bindgen::prelude::*;

const DEFINITIONS: &str = r#"(
    stats: {"strength": (base: 20)},
    effects: {
        "potion": (duration: "10m", modifiers: [(stat: "strength", op: Flat(10))]),
        "sip": (duration: 0.5, modifiers: [(stat: "strength", op: Flat(1))]),
    },
)"#;

fn open() -> Result<(App, Entity), JsError> {
    let buffs = BuffsPlugin::default().define(DefinitionSet::from_ron("web", DEFINITIONS)?);
    let mut app = App::new();
    // With no time played, all that the potion loses is the wall clock's doing.
    app.add_plugins((MinimalPlugins, buffs))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    let hero = app
        .world_mut()
        .spawn((SaveKey::new("hero"), Stats::default()))
        .id();
    Ok((app, hero))
}

/// Returns the save.
#[wasm_bindgen]
pub fn first_sitting() -> Result<String, JsError> {
    let (mut app, hero) = open()?;
    app.update();
    app.world_mut().entity_mut(hero).apply_effect("potion")?;
    app.world_mut().entity_mut(hero).apply_effect("sip")?;
    Ok(Snapshot::capture(app.world())?.to_ron()?)
}

/// Returns the hero's strength, and then the seconds left on each effect.
#[wasm_bindgen]
pub fn second_sitting(save: &str) -> Result<Vec<f64>, JsError> {
    let (mut app, _) = open()?;
    Snapshot::from_ron(save)?.restore(app.world_mut(), Restore::Aged)?;
    app.update();
    let world = app.world_mut();
    let mut numbers = vec![world.query::<&Stats>().single(world)?.get("strength")?];
    let mut effects = world.query::<&Effect>();
    numbers.extend(
        effects
            .iter(world)
            .filter_map(|effect| Some(effect.remaining()?.as_secs_f64())),
    );
    Ok(numbers)
}
