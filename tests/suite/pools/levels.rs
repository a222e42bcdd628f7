use bevy_buffs::prelude::*;

use super::game;
use crate::game::Game;

const NEEDS: &str = r#"(
    pools: {"food": (max: 9, levels: [(at_most: 0, effect: "weak")]), "water": (max: 9, levels: [(at_most: 0, effect: "weak")])},
    effects: {"weak": (duration: "permanent", tags: ["debuff"]), "ward": (duration: 9, blocks: ["debuff"])},
)"#;

#[test]
fn a_level_is_left_when_its_pool_goes_or_a_patch_takes_it_away() {
    let ways: [fn(&mut Game); 5] = [
        |game| game.command("hero", |hero| _ = hero.remove_pool("food")),
        |game| _ = game.actor("hero").remove::<Pools>(),
        |game| _ = game.actor("hero").insert(Pools::new(["food"])),
        |game| game.redefine(&NEEDS.replacen(r#"(at_most: 0, effect: "weak")"#, "", 1)),
        |game| game.redefine(&NEEDS.replace("food", "bread")),
    ];
    for way in ways {
        let mut game = game(NEEDS);
        game.drain("hero", "food", 9.0);
        way(&mut game);
        assert_eq!(game.ends(), [("weak", EndReason::Removed)]);
    }
}

#[test]
fn a_patch_that_moves_or_renames_a_level_does_not_enter_it_again() {
    let mut game = game(NEEDS);
    game.drain("hero", "food", 9.0);
    let patch = NEEDS
        .replace("at_most: 0,", "at_most: 0.5,")
        .replace(r#""weak""#, r#""faint""#);
    game.redefine(&patch.replace(
        "(duration: \"permanent\"",
        r#"(formerly: ["weak"], duration: "permanent""#,
    ));
    assert_eq!(
        (game.ids("hero"), game.take::<EffectApplied>().len()),
        (vec!["faint"], 1)
    );
    game.gain("hero", "food", 5.0);
    assert!(game.ids("hero").is_empty());
}
