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
    let files =
        ["rpg", "arena", "idle", "pet"].map(|name| read(format!("assets/{name}.buffs.ron")));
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
fn the_health_recipe_stays_dead_until_it_is_revived() {
    let mut game = recipe("Health and death").with_all_pools();
    game.apply("hero", "mend");
    game.drain("hero", "health", 150.0);
    assert!(game.actor("hero").apply_effect("mend").is_err());
    game.away("1h");
    assert_eq!(
        (game.pool("hero", "health"), game.ids("hero")),
        (0.0, vec!["dead"])
    );
    game.gain("hero", "health", 10.0);
    game.play("1");
    assert_eq!(
        (game.pool("hero", "health"), game.ids("hero")),
        (11.0, vec![])
    );
}

#[test]
fn the_mana_recipe_says_how_long_to_wait() {
    let mut game = recipe("Mana").with_all_pools();
    game.try_use("hero", "fireball").unwrap();
    game.apply("hero", "silence");
    for wait in ["1", "2", "1"].map(time) {
        assert_eq!(
            game.try_use("hero", "fireball").unwrap_err().wait(),
            Some(wait)
        );
        game.play_for(wait);
    }
    game.try_use("hero", "fireball").unwrap();
}

#[test]
fn the_energy_recipe_is_full_when_it_said_it_would_be() {
    let mut game = recipe("Mobile energy").with_all_pools();
    game.try_use("hero", "level").unwrap();
    game.play("3");
    let wait = game
        .pool_status("hero", "energy")
        .time_until_full()
        .unwrap();
    game.away_until(game.now() + wait - time("1ns"));
    assert_eq!(game.pool("hero", "energy").floor(), 19.0);
    game.away("1ns");
    assert_eq!(game.pool("hero", "energy"), 20.0);
}

#[test]
fn the_hunger_recipe_starves_from_the_fifth_hour() {
    let mut game = recipe("Hunger").with_all_pools();
    game.id("pet");
    game.away("8h");
    assert_eq!(game.pool("pet", "health"), 40.0);
}

#[test]
fn the_shield_recipe_absorbs_until_it_is_used_up_or_over() {
    let mut game = recipe("A shield").with_all_pools();
    for (hits, wait, health) in [(2, "1", 90.0), (1, "1", 90.0), (1, "15", 65.0)] {
        game.apply("hero", "ward");
        game.play(wait);
        (0..hits).for_each(|_| _ = game.drain("hero", "shield", 25.0));
        assert_eq!(game.pool("hero", "health"), health);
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
