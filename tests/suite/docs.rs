//! The RON in the docs. Their Rust is compiled as doctests.

use std::{fs, path::Path};

use bevy_buffs::prelude::*;

use crate::game::{Game, time};

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn ron_blocks(page: &str) -> impl Iterator<Item = &str> {
    let blocks = page.split("```ron").skip(1);
    blocks.map(|rest| rest.split("```").next().unwrap())
}

fn recipe(heading: &str) -> Game {
    let page = read("docs/recipes.md");
    let (_, section) = page.split_once(&format!("## {heading}")).unwrap();
    Game::new(ron_blocks(section).next().unwrap())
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
    let files = ["rpg", "arena", "idle"].map(|name| read(format!("assets/{name}.buffs.ron")));
    let sets = files
        .iter()
        .map(|text| DefinitionSet::from_ron("asset", text).unwrap());
    let all = Definitions::new(sets).unwrap();
    let icons = all
        .effects()
        .map(|e| e.icon())
        .chain(all.cooldowns().map(|c| c.icon()));
    for icon in icons.flatten() {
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
fn the_poison_recipe_stacks_and_is_cured() {
    let mut game = recipe("Poison");
    (0..6).for_each(|_| _ = game.apply("hero", "poison"));
    game.play("1");
    game.apply("hero", "antidote");
    assert!(game.actor("hero").apply_effect("poison").is_err());
    assert_eq!(
        (game.ticks("hero", "poison").1, game.ids("hero")),
        (25.0, vec!["antidote"])
    );
}

#[test]
fn the_stun_recipe_cannot_be_chained() {
    let mut game = recipe("A stun");
    game.apply("hero", "stun");
    for speed in [0.0, 100.0, 100.0] {
        assert!(game.actor("hero").apply_effect("stun").is_err());
        assert_eq!(game.stat("hero", "speed"), speed);
        game.play("2");
    }
    game.apply("hero", "stun");
}

#[test]
fn the_shield_recipe_breaks_when_it_is_used_up() {
    let mut game = recipe("A shield");
    game.apply("hero", Apply::new("shield").stacks(40));
    for left in [vec![15], vec![]] {
        game.command("hero", |hero| {
            _ = hero.adjust_effect("shield", Adjust::RemoveStacks(25))
        });
        assert_eq!(
            Vec::from_iter(game.effects("hero").iter().map(Effect::stacks)),
            left
        );
    }
}

#[test]
fn the_food_recipe_is_one_meal_at_a_time() {
    let mut game = recipe("Food");
    for meal in ["salad", "stew", "stew"] {
        game.apply("hero", meal);
    }
    game.away("8h");
    assert_eq!(
        (game.ids("hero"), game.remaining("hero", "stew")),
        (vec!["stew"], time("1h"))
    );
}

#[test]
fn the_combo_recipe_falls_off_one_by_one() {
    let mut game = recipe("A combo");
    (0..3).for_each(|_| _ = game.apply("hero", "combo"));
    for damage in [13.0, 12.0, 11.0, 10.0] {
        assert_eq!(game.stat("hero", "damage"), damage);
        game.play("2");
    }
}

#[test]
fn the_cursed_item_recipe_lasts_as_long_as_the_item() {
    let mut game = recipe("A cursed item");
    game.apply_from("hero", "cursed_blade", "blade");
    game.away("1d");
    assert!(game.actor("hero").apply_effect("heal").is_err());
    game.despawn("blade");
    game.apply("hero", "heal");
    assert_eq!(game.stat("hero", "strength"), 20.0);
}
