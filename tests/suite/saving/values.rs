//! The game's own resources and components in a save.

use std::{fs, path::Path};

use bevy::{ecs::entity::MapEntities, prelude::*};
use bevy_buffs::{
    actor::MissingDefinition,
    prelude::*,
    save::{SavedValue, TimePlayed},
};
use serde::{Deserialize, Serialize};

use super::{POTIONS, folder, reports, save};
use crate::game::{Game, plugin, time};

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Purse {
    gold: u32,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rank(u32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable)]
struct Friends(#[entities] Vec<Entity>);

#[derive(Resource, MapEntities, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Leader(#[entities] Entity);

fn launch<R: Resource + SavedValue>(path: &Path, purse: R) -> Game {
    let path = path.to_owned();
    Game::custom(move |app| {
        app.register_saved_resource::<R>("purse")
            .add_plugins((plugin(POTIONS), SaveFilePlugin::new(&path)))
            .insert_resource(purse.clone())
            .register_saved_resource::<Leader>("leader")
            .register_saved_component::<Rank>("rank")
            .register_saved_component::<Friends>("friends");
    })
}

fn open(path: &Path) -> Game {
    launch(path, Purse { gold: 5 })
}

fn gold(game: &mut Game) -> u32 {
    game.world().resource::<Purse>().gold
}

fn save_rich_hero(path: &Path) {
    let mut game = open(path);
    game.actor("hero")
        .insert(Rank(3))
        .apply_effect("ring")
        .unwrap();
    game.world().insert_resource(Purse { gold: 70 });
    game.play("90");
    save(&mut game);
}

#[test]
fn values_are_back_before_the_actor_is_ready() {
    let (_folder, path) = folder();
    save_rich_hero(&path);
    let mut game = open(&path);
    game.app.add_observer(
        |ready: On<ActorReady>, ranks: Query<&Rank>, mut purse: ResMut<Purse>| {
            purse.gold += ranks.get(ready.entity).unwrap().0
        },
    );
    game.spawn("hero", Rank(1));
    game.update();
    assert_eq!(
        (gold(&mut game), game.world().resource::<TimePlayed>().get()),
        (73, time("90"))
    );
}

#[test]
fn a_field_can_be_added_between_two_launches() {
    #[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct WithGems {
        gold: u32,
        #[serde(default)]
        gems: u32,
    }
    let (_folder, path) = folder();
    save_rich_hero(&path);
    let mut game = launch(&path, WithGems::default());
    assert_eq!(
        game.world().resource::<WithGems>(),
        &WithGems { gold: 70, gems: 0 }
    );
    game.world().resource_mut::<WithGems>().gems = 2;
    save(&mut game);
    assert_eq!(
        launch(&path, WithGems::default())
            .world()
            .resource::<WithGems>(),
        &WithGems { gold: 70, gems: 2 }
    );
}

#[test]
fn a_value_that_does_not_fit_is_reported_and_kept_and_all_else_is_restored() {
    #[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Broken {
        coins: u32,
    }
    let (_folder, path) = folder();
    save_rich_hero(&path);
    let mut game = launch(&path, Broken { coins: 0 });
    assert_eq!(
        game.take::<MissingDefinition>(),
        [MissingDefinition::SavedValue("purse".into())]
    );
    assert_eq!(
        (game.ids("hero"), game.get::<Rank>("hero")),
        (vec!["ring"], Rank(3))
    );
    save(&mut game);
    assert_eq!(gold(&mut open(&path)), 70);

    // Once the game goes on with another value, that one counts. The old one stays in the file.
    game.world().insert_resource(Broken { coins: 9 });
    save(&mut game);
    let mut game = launch(&path, Broken { coins: 0 });
    save(&mut game);
    assert_eq!(
        (
            game.world().resource::<Broken>().coins,
            game.take::<MissingDefinition>()
        ),
        (9, vec![])
    );
    assert!(fs::read_to_string(&path).unwrap().contains("(gold:70)"));
}

#[test]
fn values_that_nobody_has_registered_pass_through_a_build() {
    let (_folder, path) = folder();
    save_rich_hero(&path);
    let mut plain = super::open(&path);
    plain.apply("hero", "potion");
    assert_eq!(
        plain.take::<MissingDefinition>(),
        ["purse", "rank"].map(|name| MissingDefinition::SavedValue(name.into()))
    );
    save(&mut plain);
    let mut game = open(&path);
    assert_eq!(
        (
            gold(&mut game),
            game.get::<Rank>("hero"),
            game.ids("hero").len()
        ),
        (70, Rank(3), 2)
    );
}

#[test]
fn entities_go_by_key_also_if_they_come_late_or_leave_for_a_while() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    let (pal, stranger) = (game.id("pal"), game.world().spawn_empty().id());
    game.actor("hero").insert(Friends(vec![pal, stranger]));
    game.world().insert_resource(Leader(pal));
    save(&mut game);

    let mut game = open(&path);
    game.id("hero");
    save(&mut game);
    let mut game = open(&path);
    game.id("hero");
    for _ in 0..2 {
        let pal = game.id("pal");
        assert_eq!(
            (
                game.get::<Friends>("hero").0,
                game.world().resource::<Leader>().0
            ),
            (vec![pal, Entity::PLACEHOLDER], pal)
        );
        game.actor("pal").insert(KeepOnDespawn);
        game.despawn("pal");
        game.play("1");
    }
}

#[test]
fn a_kept_key_keeps_its_components_and_one_that_was_removed_stays_so() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    game.spawn("hero", (KeepOnDespawn, Rank(1)));
    game.update();
    game.actor("hero").remove::<Rank>().insert(Friends(vec![]));
    game.despawn("hero");
    game.spawn("hero", Rank(1));
    game.update();
    assert_eq!(
        (
            game.actor("hero").contains::<Rank>(),
            game.actor("hero").contains::<Friends>()
        ),
        (false, true)
    );
}

#[test]
fn a_checkpoint_takes_away_what_came_after_it_and_a_patch_can_add_a_component() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    game.id("hero");
    let checkpoint = game.save();
    game.actor("hero").insert(Rank(9));
    game.load(&checkpoint);
    game.update();
    assert!(!game.actor("hero").contains::<Rank>());
    save(&mut game);
    let mut game = open(&path);
    game.spawn("hero", Rank(1));
    game.update();
    assert_eq!(game.get::<Rank>("hero"), Rank(1));
}

#[test]
fn a_new_game_resets_them_and_a_menu_reads_them_from_the_earlier_game() {
    let (_folder, path) = folder();
    save_rich_hero(&path);
    let mut game = open(&path);
    let hero = game.spawn("hero", Rank(1));
    game.update();
    game.actor("hero").insert(Friends(vec![]));
    game.world().insert_resource(Leader(hero));
    game.world().start_new_game(&path);
    assert_eq!((gold(&mut game), game.get::<Rank>("hero")), (5, Rank(1)));
    assert!(
        !game.actor("hero").contains::<Friends>() && !game.world().contains_resource::<Leader>()
    );
    let slots = game.world().resource::<SaveSlots>();
    let [new, old] = [
        slots.summary(&path),
        slots.earlier_games_of(&path)[0].summary(),
    ]
    .map(Option::unwrap);
    assert_eq!(
        (new.played, old.played, old.resource("purse")),
        (time("0"), time("90"), Some(Purse { gold: 70 }))
    );
    assert!(
        old.written_at.is_some()
            && old.resource::<Rank>("purse").is_none()
            && slots.summary("none.ron").is_none()
    );
}

#[test]
fn a_summary_is_read_from_a_file_in_any_layout_and_else_from_the_backup() {
    let (_folder, path) = folder();
    save_rich_hero(&path);
    let (mut game, text) = (open(&path), fs::read_to_string(&path).unwrap());
    let utf_16 = Vec::from_iter(
        format!("\u{FEFF}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    save(&mut game);
    for bytes in [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace("\n ", "\n\t").into_bytes(),
        utf_16,
        b"(ver".into(),
    ] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(
            game.world()
                .resource::<SaveSlots>()
                .summary(&path)
                .unwrap()
                .resource("purse"),
            Some(Purse { gold: 70 })
        );
    }
}

#[test]
fn a_change_is_progress_and_a_restore_is_none() {
    let (_folder, path) = folder();
    save_rich_hero(&path);
    let mut game = open(&path);
    game.id("hero");
    game.play("10");
    assert_eq!(reports(&mut game), "Restored");
    game.world().resource_mut::<Purse>().gold += 1;
    game.play("4");
    assert_eq!(reports(&mut game), "Saved");
    game.actor("hero").insert(Rank(4));
    game.play("4");
    assert_eq!(reports(&mut game), "Saved");
}

#[test]
fn a_game_of_resources_alone_keeps_one_backup_and_is_not_lost_to_a_new_game() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    for gold in 1..4 {
        game.world().insert_resource(Purse { gold });
        save(&mut game);
    }
    let earlier = game
        .world()
        .start_new_game(&path)
        .resource::<SaveSlots>()
        .earlier_games_of(&path);
    assert_eq!(earlier.len(), 1);
    game.world().bring_back(&earlier[0]);
    assert_eq!(gold(&mut game), 3);
}

#[test]
fn a_snapshot_has_them_in_any_format() {
    let (_folder, path) = folder();
    save_rich_hero(&path);
    let snapshot = Snapshot::read_file(&path).unwrap();
    let json = serde_json::to_value(&snapshot).unwrap();
    assert_eq!(serde_json::from_value::<Snapshot>(json).unwrap(), snapshot);
    assert_eq!(
        postcard::from_bytes::<Snapshot>(&postcard::to_allocvec(&snapshot).unwrap()).unwrap(),
        snapshot
    );
    assert_eq!(
        toml::from_str::<Snapshot>(&toml::to_string(&snapshot).unwrap()).unwrap(),
        snapshot
    );
}

#[test]
fn a_relationship_waits_for_its_target_and_outlasts_its_being_kept() {
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[relationship(relationship_target = Tenants)]
    struct LivesIn(Entity);
    #[derive(Component)]
    #[relationship_target(relationship = LivesIn)]
    struct Tenants(Vec<Entity>);
    let mut game = Game::custom(|app| {
        _ = app
            .add_plugins(plugin(POTIONS))
            .register_saved_component::<LivesIn>("home")
    });
    let (house, tent) = (game.id("house"), game.world().spawn_empty().id());
    game.actor("house").insert(KeepOnDespawn);
    game.actor("hero").insert(LivesIn(house));
    game.actor("nomad").insert(LivesIn(tent));
    game.despawn("house");
    for _ in 0..2 {
        game.away("1");
        assert!(
            !game.actor("hero").contains::<LivesIn>() && !game.actor("nomad").contains::<LivesIn>()
        );
    }
    let house = game.id("house");
    assert_eq!(game.get::<LivesIn>("hero"), LivesIn(house));
}

#[test]
fn what_is_spawned_from_a_save_gets_each_value_once_and_keeps_what_the_game_adds() {
    let (_folder, path) = folder();
    let mut game = open(&path);
    let hero = game.actor("hero").insert(Rank(3)).id();
    game.world().insert_resource(Leader(hero));
    save(&mut game);
    let mut game = open(&path);
    game.app.add_observer(
        |new: On<Insert, Rank>, mut purse: ResMut<Purse>, mut commands: Commands| {
            purse.gold += 1;
            commands.entity(new.entity).insert(Friends(vec![]));
        },
    );
    let Leader(hero) = *game.world().spawn_saved(()).resource();
    assert_eq!(game.world().get(hero), Some(&Rank(3)));
    game.update();
    assert_eq!(
        (gold(&mut game), game.world().get(hero)),
        (6, Some(&Friends(vec![])))
    );
}
