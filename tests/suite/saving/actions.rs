//! Delayed actions whose events cannot be written, or read.

use std::path::Path;

use bevy::{ecs::entity::MapEntities, prelude::*};
use bevy_buffs::{actor::MissingDefinition, prelude::*, save::SaveError, timer::Payload};
use serde::{Deserialize, Serialize};

use super::{POTIONS, folder, open, reports, save};
use crate::{
    game::{Game, Heal, plugin, time},
    log::complaints,
};

#[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize, TypePath)]
struct PatchedHeal {
    #[entities]
    entity: Entity,
    amount: u32,
    critical: bool,
}

fn patched(path: &Path) -> Game {
    let saves = SaveFilePlugin::new(path);
    Game::custom(move |app| {
        let set = DefinitionSet::from_ron("test", POTIONS).unwrap();
        let buffs = BuffsPlugin::default().define(set);
        app.add_plugins((buffs.delayed_action::<PatchedHeal>("heal"), saves.clone()));
    })
}

#[test]
fn an_event_that_a_patch_has_changed_is_reported_and_carried_and_the_rest_is_restored() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    game.apply("hero", "potion");
    game.delay("hero", "10", "hero", 30);
    save(&mut game);

    let mut game = patched(&path);
    let log = complaints(|| assert_eq!(game.ids("hero"), ["potion"]));
    assert!(log[0].contains("critical"), "{log:?}");
    assert_eq!(
        game.take::<MissingDefinition>(),
        [MissingDefinition::DelayedAction("heal".into())]
    );
    save(&mut game);
    assert_eq!(reports(&mut game), "Restored Saved");

    let mut game = open(&path);
    let entity = game.id("hero");
    game.play("10");
    assert_eq!(game.take::<Heal>(), [Heal { entity, amount: 30 }]);
}

/// Saves a hero with a potion, a good action and this one. Returns what the capture says.
fn assert_reported_and_all_else_comes_back<E: Payload>(
    event: fn(Entity) -> E,
) -> Result<Snapshot, SaveError> {
    let (_folder, path) = folder();
    let mut game = Game::custom(move |app| {
        let buffs = plugin(POTIONS).delayed_action::<E>("odd");
        app.add_plugins((buffs, SaveFilePlugin::new(&path)));
    });
    game.apply("hero", "potion");
    game.delay("hero", "10", "hero", 30);
    let hero = game.id("hero");
    let action = DelayedAction::new(time("1h"), event(hero));
    game.world().spawn((action, DelayedActionOf(hero)));
    let log = complaints(|| (0..2).for_each(|_| save(&mut game)));
    assert!(log.len() == 1 && log[0].contains(r#""odd""#), "{log:?}");
    assert_eq!(reports(&mut game), "Incomplete Saved Incomplete Saved");
    let captured = Snapshot::capture(game.world());

    game.relaunch(game.now());
    assert_eq!(game.ids("hero"), ["potion"]);
    game.play("10");
    assert_eq!(game.take::<Heal>().len(), 1);
    captured
}

#[test]
fn an_event_that_skips_a_field_it_needs_is_reported_when_it_is_saved() {
    #[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize, TypePath)]
    struct Loot {
        #[entities]
        entity: Entity,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        items: Vec<u32>,
    }

    let event = |entity| Loot {
        entity,
        items: Vec::new(),
    };
    assert!(assert_reported_and_all_else_comes_back(event).is_ok());
}

#[test]
fn an_event_that_ron_cannot_read_back_is_reported_when_it_is_saved() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Gold(u32);

    #[derive(Clone, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Reward {
        Coins { amount: Gold },
    }

    #[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize, TypePath)]
    struct Pay {
        #[entities]
        entity: Entity,
        reward: Reward,
    }

    let event = |entity| Pay {
        entity,
        reward: Reward::Coins { amount: Gold(5) },
    };
    assert!(assert_reported_and_all_else_comes_back(event).is_ok());
}

#[test]
fn an_event_that_cannot_be_written_does_not_stop_the_save_file() {
    #[derive(EntityEvent, Clone, MapEntities, Serialize, Deserialize, TypePath)]
    struct Careless(Entity);

    assert!(assert_reported_and_all_else_comes_back(Careless).is_err());
}
