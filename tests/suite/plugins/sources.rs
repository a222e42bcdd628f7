//! Adding, overlaying and removing definitions while the game runs.

use std::fs;

use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_asset_loader::prelude::*;
use bevy_buffs::{definition::DefinitionFile, prelude::*};

use super::{Burning, Damage, MOD, School, Team, assets, glow, in_a_fight, in_force, launch};
use crate::{
    files::{Watch, game_in, outcome},
    game::{Game, Heal, time},
};

fn burn(game: &mut Game) -> (f64, School, String, bool) {
    let burn = game.effect("hero", "burn");
    let school = burn.definition().unwrap().data::<Damage>().unwrap().school;
    let marked = game.actor("hero").contains::<Burning>();
    (
        game.stat("hero", "speed"),
        school,
        glow(game).unwrap(),
        marked,
    )
}

fn refusal(game: &mut Game) -> String {
    outcome_of_change(game).unwrap_err()
}

fn outcome_of_change(game: &mut Game) -> Result<(), String> {
    let outcome = std::cell::OnceCell::new();
    game.wait_until("a change or a refusal", |game| {
        let changed = game.take::<DefinitionsChanged>().pop().map(|_| Ok(()));
        let refused = game.take::<DefinitionsRefused>().pop();
        let seen = refused.map(|it| Err(it.error.to_string())).or(changed);
        seen.is_some_and(|seen| outcome.set(seen).is_ok())
    });
    outcome.into_inner().unwrap()
}

#[test]
fn a_mod_is_loaded_edited_and_removed_in_the_middle_of_a_fight() {
    let assets = assets(&[]);
    let mut game = in_a_fight(&assets);
    let original = (9.0, School::Fire, "red".to_owned(), true);
    assert_eq!(burn(&mut game), original);
    assert_eq!(game.take::<DefinitionsChanged>().len(), 1);

    game.world().commands().overlay_definitions("mod.buffs.ron");
    game.world().flush();
    outcome_of_change(&mut game).unwrap();
    assert!(in_force(&mut game, "mod.buffs.ron"));
    assert_eq!(
        burn(&mut game),
        (5.0, School::Shadow, "violet".into(), false)
    );
    game.apply("hero", "hex");
    game.play("1");

    fs::write(
        assets.path().join("mod.buffs.ron"),
        MOD.replace("violet", "black"),
    )
    .unwrap();
    game.wait_until("the edit", |game| glow(game).unwrap() == "black");

    game.world().remove_definitions("mod.buffs.ron");
    game.play("1");
    assert!(!in_force(&mut game, "mod.buffs.ron"));
    assert_eq!(burn(&mut game), original);
    assert!(game.effect("hero", "hex").definition().is_none());
    assert_eq!(game.ticks("hero", "burn"), (4, 65.0));
    assert_eq!(game.remaining("hero", "burn"), time("56"));
}

#[test]
fn actions_and_inherited_components_are_registered_by_their_own_plugins() {
    let assets = assets(&[]);
    let mut game = in_a_fight(&assets);
    game.delay("hero", "5", "hero", 1);
    game.away("0");
    outcome(&mut game).unwrap();
    game.actor("hero").insert(Team);
    game.update();
    assert_eq!(game.count::<Team>(), 3);
    game.play("5");
    assert_eq!(game.take::<Heal>().len(), 1);
}

#[test]
fn a_file_with_mistakes_changes_nothing_and_holds_up_no_other() {
    let assets = assets(&[
        (
            "bad.buffs.ron",
            r#"(effects: {"burn": (duration: 1, then: "hax")})"#,
        ),
        (
            "day.buffs.ron",
            r#"(effects: {"day": (duration: 1, then: "night")})"#,
        ),
        (
            "night.buffs.ron",
            r#"(effects: {"night": (duration: 1), "dusk": (duration: 1, then: "day")})"#,
        ),
    ]);
    let mut game = in_a_fight(&assets);
    game.take::<DefinitionsChanged>();
    game.world().overlay_definitions("bad.buffs.ron");
    assert!(refusal(&mut game).starts_with(r#"bad.buffs.ron:1:12: effect "burn": then:"#));
    assert_eq!(
        (in_force(&mut game, "bad.buffs.ron"), burn(&mut game).0),
        (false, 9.0)
    );

    (game.world().add_definitions("day.buffs.ron")).add_definitions("night.buffs.ron");
    game.wait_until("the level", |game| in_force(game, "day.buffs.ron"));
    game.apply("hero", "dusk");

    let mended = r#"(effects: {"burn": (duration: 1, then: "day")})"#;
    fs::write(assets.path().join("bad.buffs.ron"), mended).unwrap();
    game.wait_until("the mended file", |game| in_force(game, "bad.buffs.ron"));
    assert_eq!((game.stat("hero", "speed"), glow(&mut game)), (10.0, None));
}

#[test]
fn a_bad_mod_does_not_keep_the_game_from_starting() {
    let assets = assets(&[("mod.buffs.ron", "(oops")]);
    let mut game = launch(&assets, |app| _ = app.overlay_definitions("mod.buffs.ron"));
    assert!(outcome(&mut game).unwrap_err().starts_with("mod.buffs.ron"));
    game.apply("hero", "burn");
}

#[test]
fn a_source_that_others_need_is_not_removed_and_a_base_file_replaces_nothing() {
    let assets = assets(&[]);
    let mut game = in_a_fight(&assets);
    game.take::<DefinitionsChanged>();
    game.world().add_definitions("mod.buffs.ron");
    assert!(refusal(&mut game).contains("defined twice"));
    (game.world().remove_definitions("mod.buffs.ron")).remove_definitions("movement");
    assert!(refusal(&mut game).contains(r#"no stat "speed""#));
    assert!(in_force(&mut game, "movement"));
    assert_eq!(burn(&mut game).0, 9.0);
}

#[test]
fn a_loading_state_of_bevy_asset_loader_has_its_files_in_force_when_it_ends() {
    #[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
    enum Screen {
        #[default]
        Loading,
        Playing,
    }

    #[derive(AssetCollection, Resource)]
    struct Level {
        #[asset(path = "mod.buffs.ron")]
        definitions: Handle<DefinitionFile>,
    }

    #[derive(Resource)]
    struct SawItInForce;

    let assets = assets(&[]);
    let mut game = launch(&assets, |app| {
        let loading = LoadingState::new(Screen::Loading).continue_to_state(Screen::Playing);
        let add = |level: Res<Level>, mut commands: Commands| {
            commands.overlay_definitions(&level.definitions);
        };
        let spawn = |mut commands: Commands| _ = commands.spawn_empty().apply_effect("hex");
        let see = |mut commands: Commands| commands.insert_resource(SawItInForce);
        (app.add_plugins(StatesPlugin).init_state::<Screen>())
            .add_loading_state(loading.load_collection::<Level>())
            .add_systems(OnExit(Screen::Loading), add)
            .add_systems(OnEnter(Screen::Playing), spawn)
            .add_systems(Update, see.run_if(definitions_in_force("mod.buffs.ron")));
    });
    game.wait_until("play", |game| {
        game.world().contains_resource::<SawItInForce>()
    });
    assert_eq!(
        (game.count::<Effect>(), game.take::<EffectRefused>()),
        (1, vec![])
    );
}

fn level(entries: &str) -> String {
    format!("(effects: {{ {entries} }})")
}

#[test]
fn a_restore_waits_for_the_level_that_is_loading() {
    let crypt = level(r#""frozen": (duration: 60, offline: Freeze)"#);
    let assets = assets(&[("crypt.buffs.ron", &crypt)]);
    let mut game = launch(&assets, |_| {});
    outcome(&mut game).unwrap();
    game.world().add_definitions("crypt.buffs.ron");
    game.wait_until("the level", |game| in_force(game, "crypt.buffs.ron"));
    game.apply("hero", "frozen");
    let saved = game.save();
    // Whether the file arrives in time is a race, so it gets several chances not to.
    for _ in 0..10 {
        game.relaunch(game.now() + time("1h"));
        outcome(&mut game).unwrap();
        game.load(&saved);
        game.spawn("hero", ());
        game.world().add_definitions("crypt.buffs.ron");
        game.wait_until("the hero", |game| !game.take::<ActorReady>().is_empty());
        assert_eq!(game.remaining("hero", "frozen"), time("60"));
    }
}

#[test]
fn swapping_levels_leaves_no_gap() {
    let aura = level(r#""aura": (duration: 60, modifiers: [(stat: "speed", op: Flat(5))])"#);
    let assets = assets(&[("forest.buffs.ron", &aura), ("crypt.buffs.ron", &aura)]);
    let mut game = in_a_fight(&assets);
    game.world().add_definitions("forest.buffs.ron");
    game.wait_until("the forest", |game| in_force(game, "forest.buffs.ron"));
    game.apply("hero", "aura");
    (game.world().remove_definitions("forest.buffs.ron")).add_definitions("crypt.buffs.ron");
    game.wait_until("the crypt", |game| {
        assert_eq!(game.stat("hero", "speed"), 14.0);
        in_force(game, "crypt.buffs.ron")
    });
    assert!(!in_force(&mut game, "forest.buffs.ron"));
}

#[test]
fn refused_changes_neither_hide_later_mistakes_nor_hold_up_files_that_need_each_other() {
    let assets = assets(&[
        ("mod.buffs.ron", "(oops"),
        (
            "bad.buffs.ron",
            &level(r#""bad": (duration: 1, then: "nope")"#),
        ),
        (
            "day.buffs.ron",
            &level(r#""day": (duration: 1, then: "night")"#),
        ),
        (
            "night.buffs.ron",
            &level(r#""night": (duration: 1), "dusk": (duration: 1, then: "day")"#),
        ),
    ]);
    let mut game = in_a_fight(&assets);
    game.take::<DefinitionsChanged>();
    (game.world().overlay_definitions("mod.buffs.ron")).remove_definitions("movement");
    assert!(refusal(&mut game).contains("mod.buffs.ron"));
    game.world().add_definitions("bad.buffs.ron");
    assert!(refusal(&mut game).contains("nope"));
    (game.world().add_definitions("day.buffs.ron")).add_definitions("night.buffs.ron");
    game.wait_until("the level", |game| in_force(game, "day.buffs.ron"));
}

#[test]
fn a_set_is_in_force_at_once_for_actors_that_are_there() {
    let assets = assets(&[]);
    let mut game = in_a_fight(&assets);
    let sea = r#"(stats: {"air": (base: 3)}, cooldowns: {"dive": (duration: 1)})"#;
    (game.world()).add_definitions(DefinitionSet::from_ron("sea", sea).unwrap());
    game.try_use("hero", "dive").unwrap();
    assert_eq!(game.stat("hero", "air"), 3.0);
}

#[test]
fn an_overlay_that_is_laid_again_goes_on_top() {
    let assets = assets(&[("other.buffs.ron", &MOD.replace("violet", "white"))]);
    let mut game = in_a_fight(&assets);
    for (file, color) in [("mod", "violet"), ("other", "white"), ("mod", "violet")] {
        (game.world()).overlay_definitions(format!("{file}.buffs.ron"));
        game.wait_until(color, |game| glow(game).unwrap() == color);
    }
}

#[test]
fn a_file_stays_in_force_until_its_replacement_is_accepted() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("a.buffs.ron", r#"(effects: {"a": (duration: 1)})"#);
    let mut game = game_in(folder.path(), &["a.buffs.ron"], Watch::Off);
    outcome_of_change(&mut game).unwrap();
    game.world().remove_definitions("a.buffs.ron");
    // It is missing, then cut short, and then names what is not there.
    for broken in [
        "(effects: {",
        r#"(effects: {"b": (duration: 1, then: "c")})"#,
        r#"(effects: {"b": (duration: 1)})"#,
    ] {
        game.world().add_definitions("b.buffs.ron");
        refusal(&mut game);
        let other = DefinitionSet::new(format!("beside {broken}"));
        game.world().add_definitions(other).flush();
        game.take::<DefinitionsChanged>();
        assert!(game.definitions().effect("a").is_some());
        write("b.buffs.ron", broken);
    }
    game.world().add_definitions("b.buffs.ron");
    game.wait_until("the mended file", |game| in_force(game, "b.buffs.ron"));
    assert!(game.definitions().effect("a").is_none());
}

#[test]
fn a_set_that_replaces_another_can_be_mended_and_holds_up_no_later_removal() {
    let set = |name: &str, effect: &str| {
        DefinitionSet::from_ron(name, &format!("(effects: {{{effect}}})")).unwrap()
    };
    let mut game = Game::new("()");
    game.world()
        .add_definitions(set("a", r#""e": (duration: 1)"#))
        .add_definitions(set("c", ""));
    game.update();
    game.world()
        .remove_definitions("a")
        .add_definitions(set("b", r#""e": (duration: 2, then: "?")"#));
    game.update();
    game.world().remove_definitions("c");
    game.update();
    assert_eq!(
        ["a", "b", "c"].map(|it| in_force(&mut game, it)),
        [true, false, false]
    );
    game.world()
        .add_definitions(set("b", r#""e": (duration: 2)"#));
    assert_eq!(["a", "b"].map(|it| in_force(&mut game, it)), [false, true]);
}

#[test]
fn a_first_file_that_is_mended_and_added_again_loads_with_no_watcher() {
    for broken in [None, Some("(effects: ")] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.buffs.ron");
        broken
            .iter()
            .for_each(|text| fs::write(&path, text).unwrap());
        let mut game = game_in(folder.path(), &["a.buffs.ron"], Watch::Off);
        outcome(&mut game).unwrap_err();
        fs::write(&path, "()").unwrap();
        game.world().add_definitions("a.buffs.ron");
        game.wait_until("the mended file", |game| game.definitions().is_loaded());
    }
}

#[test]
fn a_broken_mod_holds_up_no_change_of_level() {
    let assets = assets(&[]);
    let mut game = game_in(assets.path(), &[], Watch::Off);
    let level =
        |name| DefinitionSet::from_ron(name, r#"(effects: {"fog": (duration: 1)})"#).unwrap();
    game.world().add_definitions(level("forest"));
    game.wait_until("the forest", |game| in_force(game, "forest"));
    game.world()
        .overlay_definitions("missing.buffs.ron")
        .remove_definitions("forest")
        .add_definitions(level("crypt"));
    game.wait_until("the crypt", |game| in_force(game, "crypt"));
    assert!(!in_force(&mut game, "forest"));
}

#[test]
fn a_refused_set_comes_into_force_with_a_later_one_of_its_name_that_has_what_it_lacked() {
    let mut game = Game::new("()");
    for effect in [r#""a": (duration: 1, then: "b")"#, r#""b": (duration: 1)"#] {
        let set = DefinitionSet::from_ron("x", &format!("(effects: {{{effect}}})"));
        game.world().add_definitions(set.unwrap());
        game.update();
    }
    assert!(
        ["a", "b"]
            .iter()
            .all(|&id| game.definitions().effect(id).is_some())
    );
}
