//! The RON in the docs. Their Rust is compiled as doctests.

use std::{fs, path::Path};

use bevy_buffs::prelude::*;

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

pub fn ron_blocks(page: &str) -> impl Iterator<Item = &str> {
    let blocks = page.split("```ron").skip(1);
    blocks.map(|rest| rest.split("```").next().unwrap())
}

#[test]
fn every_ron_sample_loads_and_every_page_is_listed_and_tested() {
    let (readme, doctests) = (read("README.md"), read("src/lib.rs"));
    let mut pages = vec![readme.clone()];
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")).unwrap() {
        let name = format!("docs/{}", entry.unwrap().file_name().display());
        if name.ends_with(".md") {
            let page = read(&name);
            assert!(readme.contains(&name), "the README does not list {name}");
            assert_eq!(doctests.contains(&name), page.contains("```rust"), "{name}");
            pages.push(page);
        }
    }
    let samples = Vec::from_iter(pages.iter().flat_map(|page| ron_blocks(page)));
    assert!(samples.len() >= 10);
    for sample in samples {
        if sample.contains("version:") {
            Snapshot::from_ron(sample).unwrap();
        } else {
            Definitions::from_ron(sample).unwrap();
        }
    }
}

#[test]
fn the_assets_load_together_use_every_field_and_have_their_icons() {
    let files = ["rpg", "idle", "pet"].map(|name| read(format!("assets/{name}.buffs.ron")));
    let sets = files
        .iter()
        .map(|text| DefinitionSet::from_ron("asset", text).unwrap());
    let all = Definitions::new(sets).unwrap();
    let arena = read("assets/arena.buffs.ron");
    let icons = all
        .effects()
        .map(|e| e.icon())
        .chain(all.cooldowns().map(|c| c.icon()));
    for icon in icons
        .flatten()
        .chain(arena.split('"').filter(|text| text.ends_with(".png")))
    {
        assert!(
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("assets")
                .join(icon)
                .exists(),
            "{icon}"
        );
    }

    let reference = read("docs/ron-format.md");
    let rows = reference.lines().filter_map(|row| row.strip_prefix("| `"));
    let words = Vec::from_iter(rows.map(|row| row.split(['`', '(']).next().unwrap()));
    assert!(words.len() > 40);
    // The default need not be spelt out, and data needs the types of a game.
    for word in words
        .into_iter()
        .filter(|word| !["Refresh", "data"].contains(word))
    {
        assert!(files[0].contains(word), "rpg.buffs.ron does not use {word}");
    }
}

#[test]
fn the_assets_use_every_cause_and_every_action() {
    let assets = ["rpg", "caster", "cards"]
        .map(|name| read(format!("assets/{name}.buffs.ron")))
        .concat();
    let reference = read("docs/rules.md");
    let rows = reference.lines().filter_map(|row| row.strip_prefix("| `"));
    let words = Vec::from_iter(rows.map(|row| row.split(['`', '(']).next().unwrap()));
    assert!(words.len() > 20);
    assert_eq!(
        Vec::from_iter(words.into_iter().filter(|word| !assets.contains(word))),
        [""; 0]
    );
}
