//! Definition and save files as people save them, through the asset server and the disk.

use std::{fs, path::Path};

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::game::{Game, time};

const TEA: &str =
    "// Thé\n(\n  /* 茶 */ effects: {\n    \"thé\": (name: \"茶\", duration: 90),\n  },\n)\n";

pub enum Watch {
    On,
    Off,
}

pub fn game_in(folder: &Path, files: &'static [&'static str], watch: Watch) -> Game {
    let file_path = folder.to_str().unwrap().to_owned();
    Game::custom(move |app| {
        let assets = AssetPlugin {
            file_path: file_path.clone(),
            watch_for_changes_override: Some(matches!(watch, Watch::On)),
            ..default()
        };
        let buffs = files
            .iter()
            .fold(BuffsPlugin::default(), |buffs, &file| buffs.load(file));
        app.add_plugins((assets, buffs));
    })
}

/// Waits for the outcome of loading.
pub fn outcome(game: &mut Game) -> Result<(), String> {
    let refusal = std::cell::OnceCell::new();
    game.wait_until("the definitions load or fail", |game| {
        if let Some(refused) = game.take::<DefinitionsRefused>().pop() {
            refusal.set(refused.error.to_string()).unwrap();
        }
        refusal.get().is_some() || game.world().resource::<Definitions>().is_loaded()
    });
    refusal.into_inner().map_or(Ok(()), Err)
}

pub fn load(bytes: &[u8]) -> Result<Game, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mes thés.buffs.ron"), bytes).unwrap();
    let mut game = game_in(folder.path(), &["mes thés.buffs.ron"], Watch::Off);
    outcome(&mut game).map(|()| game)
}

fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    vec![
        text.into(),
        format!("{text}\n// with no line end").into(),
        text.replace('\n', "\r").into(),
        windows.clone().into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
    ]
}

#[test]
fn a_definition_file_loads_the_same_however_it_was_saved() {
    for bytes in as_people_save(TEA) {
        let mut game = load(&bytes).unwrap();
        game.apply("hero", "thé");
        let tea = game.effect("hero", "thé");
        assert_eq!(
            (tea.definition().unwrap().name(), tea.remaining()),
            ("茶", Some(time("90")))
        );
    }
}

#[test]
fn a_save_file_loads_the_same_however_it_was_saved() {
    let mut game = Game::new(TEA);
    game.apply("héros", "thé");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ma partie d'été.ron");
    for bytes in as_people_save(&format!("// edited, by hand\n{}", game.save())) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(
            Snapshot::read_file(&path).unwrap().to_ron().unwrap(),
            game.save()
        );
    }
}

#[test]
fn a_mistake_names_the_file_the_place_and_the_entry() {
    for bytes in as_people_save(&TEA.replace("duration", "duraton")) {
        let error = load(&bytes).err().unwrap();
        assert!(
            error.starts_with(r#"mes thés.buffs.ron:4:24: effect "thé": "#),
            "{error}"
        );
    }
}

#[test]
fn another_encoding_is_refused_with_the_fix() {
    let error = load(b"(\n// Th\xE9\n)").err().unwrap();
    assert!(error.contains("line 2 is not UTF-8"), "{error}");
    let unmarked = Vec::from_iter("()".encode_utf16().flat_map(u16::to_le_bytes));
    assert!(
        load(&unmarked)
            .err()
            .unwrap()
            .contains("save the file as UTF-8")
    );
}

#[test]
fn a_special_space_between_any_two_words_is_named() {
    let text =
        r#"( effects : { "tea" : ( duration : 90 , tags : [ "hot" ] , stacking : Separate ) } ) "#;
    for (at, _) in text.match_indices(' ') {
        for space in ['\u{A0}', '\u{3000}', '\u{200B}'] {
            let pasted = format!("{}{space}{}", &text[..at], &text[at + 1..]);
            let error = DefinitionSet::from_ron("test", &pasted).unwrap_err();
            assert!(
                error.to_string().contains("special space"),
                "{pasted}: {error}"
            );
        }
    }
}

#[test]
fn files_refer_to_each_other() {
    let folder = tempfile::tempdir().unwrap();
    let potion = r#"(effects: {"potion": (duration: 9, modifiers: [(stat: "str", op: Flat(1))])})"#;
    fs::write(folder.path().join("a.buffs.ron"), potion).unwrap();
    fs::write(
        folder.path().join("b.buffs.ron"),
        r#"(stats: {"str": (base: 2)})"#,
    )
    .unwrap();
    let mut game = game_in(folder.path(), &["a.buffs.ron", "b.buffs.ron"], Watch::Off);
    game.command("hero", |hero| _ = hero.apply_effect("potion"));
    outcome(&mut game).unwrap();
    assert_eq!(game.stat("hero", "str"), 3.0);
}

#[test]
fn a_forgotten_file_or_asset_plugin_gets_one_message_that_names_the_fix() {
    let folder = tempfile::tempdir().unwrap();
    let no_file = game_in(folder.path(), &["typo.buffs.ron"], Watch::Off);
    let no_assets =
        Game::custom(|app| _ = app.add_plugins(BuffsPlugin::default().load("typo.buffs.ron")));
    for (mut game, fix) in [
        (no_file, "check the path"),
        (no_assets, "add `AssetPlugin`"),
    ] {
        let error = outcome(&mut game).unwrap_err();
        assert!(
            error.starts_with("typo.buffs.ron: ") && error.contains(fix),
            "{error}"
        );
        game.play("1");
        assert!(game.take::<DefinitionsRefused>().is_empty());
    }
}

#[test]
fn the_asset_plugin_may_come_after_ours() {
    let mut game = Game::custom(|app| {
        app.add_plugins((
            BuffsPlugin::default().load("rpg.buffs.ron"),
            AssetPlugin::default(),
        ));
        app.finish();
    });
    outcome(&mut game).unwrap();
    assert_eq!(game.stat("hero", "max_health"), 100.0);
}

#[test]
fn a_file_and_a_string_know_the_same_ron() {
    for text in [
        format!("#![schema = \"buffs.json\"]\n{TEA}"),
        TEA.replace("name: \"茶\"", "name: \"\\\n    茶\""),
    ] {
        let name = |all: &Definitions| all.effect("thé").unwrap().name().to_owned();
        assert_eq!(name(&Definitions::from_ron(&text).unwrap()), "茶");
        assert_eq!(name(load(text.as_bytes()).unwrap().definitions()), "茶");
    }
}

#[test]
fn a_file_that_is_too_deep_or_has_a_huge_id_gets_a_short_message_with_the_cause() {
    let deep = format!("{}Emit(\"a\"){}", "ToOther(".repeat(500), ")".repeat(500));
    let huge = "x".repeat(8 << 20);
    for (text, cause) in [
        (
            format!(r#"(cooldowns: {{"c": (do: [{deep}])}})"#),
            "nested too deeply",
        ),
        (
            format!(r#"(stats: {{"s": (data: {{"d": {}}})}})"#, "[".repeat(5000)),
            "nested too deeply",
        ),
        (
            format!(r#"(stats: {{"{huge}": ()}})"#),
            "cannot be longer than",
        ),
        (
            format!(r#"(stats: {{"{huge}": (base: "")}})"#),
            "Expected float",
        ),
        (
            format!(r#"(effects: {{"e": (duration: 1, then: "{huge}")}})"#),
            "is defined",
        ),
    ] {
        let message = load(text.as_bytes()).err().unwrap();
        assert!(
            message.len() < 1500 && message.contains(cause),
            "{message:.1500}"
        );
    }
}
