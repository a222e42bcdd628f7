//! A game with a save file, on the real wall clock. `page.js` plays it.

#[path = "../../suite/checkpoints/brawl.rs"]
mod brawl;

use std::{io::ErrorKind, time::Duration};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_buffs::{
    prelude::*,
    save::{SaveError, SaveSlot},
};
use wasm_bindgen::prelude::*;

const SLOT: &str = "save.ron";
const DEFINITIONS: &str = r#"(
    stats: {"strength": (base: 20)},
    effects: {
        "potion": (duration: "10m", modifiers: [(stat: "strength", op: Flat(10))]),
        "sip": (duration: 0.5, modifiers: [(stat: "strength", op: Flat(1))]),
    },
)"#;

#[wasm_bindgen]
pub struct Game {
    app: App,
    hero: Entity,
}

#[derive(Resource, Default)]
struct Reports(Vec<String>);

fn note(report: On<SaveFileReport>, mut reports: ResMut<Reports>) {
    reports.0.push(match report.event() {
        SaveFileReport::Refused { kept_as, .. } => format!("Refused {}", kept_as.display()),
        SaveFileReport::Failed(SaveError::Io(error)) => match error.kind() {
            ErrorKind::StorageFull => "Full".into(),
            ErrorKind::PermissionDenied => "Forbidden".into(),
            _ => error.to_string(),
        },
        other => format!("{other:?}"),
    });
}

#[wasm_bindgen]
impl Game {
    #[wasm_bindgen(constructor)]
    pub fn launch() -> Result<Self, JsError> {
        let buffs = BuffsPlugin::default().define(DefinitionSet::from_ron("web", DEFINITIONS)?);
        let file = SaveFilePlugin::in_data_folder("game").open(SLOT);
        let mut app = App::new();
        // With no time played, all that the potion loses is the wall clock's doing.
        app.add_plugins((MinimalPlugins, buffs, file))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
            .init_resource::<Reports>()
            .add_observer(note);
        let hero = app
            .world_mut()
            .spawn((SaveKey::new("hero"), Stats::default()))
            .id();
        Ok(Self { app, hero })
    }

    /// Runs a frame, and returns the reports since the last.
    pub fn frame(&mut self) -> String {
        self.app.update();
        std::mem::take(&mut self.app.world_mut().resource_mut::<Reports>().0).join(", ")
    }

    pub fn apply(&mut self, effect: &str) -> Result<(), JsError> {
        self.app
            .world_mut()
            .entity_mut(self.hero)
            .apply_effect(effect)?;
        Ok(())
    }

    pub fn request_save(&mut self) {
        self.app.world_mut().write_message(SaveRequest::default());
    }

    pub fn delete_slot(&mut self) {
        self.app.world_mut().delete_slot(SLOT);
    }

    pub fn listed(&self) -> String {
        let slots = self.app.world().resource::<SaveSlots>();
        let names = String::from_iter(slots.list().iter().map(SaveSlot::to_string));
        format!("{names}, {} earlier", slots.earlier_games().len())
    }

    /// In milliseconds since 1970.
    pub fn written_at(&self) -> Option<f64> {
        let time = self.app.world().resource::<SaveSlots>().written_at(SLOT)?;
        Some(time.to_unix().as_secs_f64() * 1000.0)
    }

    pub fn strength(&self) -> Option<f64> {
        self.app
            .world()
            .get::<Stats>(self.hero)?
            .get("strength")
            .ok()
    }

    /// The seconds left on each effect.
    pub fn times(&mut self) -> Vec<f64> {
        let world = self.app.world_mut();
        let mut effects = world.query::<&Effect>();
        let times = effects.iter(world).filter_map(Effect::remaining);
        times.map(|time| time.as_secs_f64()).collect()
    }
}

/// Whether a fight ends with the checksum that it has natively.
#[wasm_bindgen]
pub fn brawl_agrees() -> bool {
    brawl::play(0, Duration::from_millis(50)).is_ok_and(|checksum| checksum == brawl::CHECKSUM)
}
