//! Modifiers that the game adds under a source entity.

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::game::{Game, time};

const GEAR: &str = r#"(
    stats: {"str": (base: 20), "work": (base: 1)},
    effects: {
        "frog": (duration: 9, modifiers: [(stat: "str", op: Override(1))]),
        "mine": (duration: "permanent", tick: (every: 10, rate: "work"), offline: Run),
    },
)"#;

fn equip(game: &mut Game, stat: &str, op: Op) -> Entity {
    let item = game.world().spawn_empty().id();
    game.command("hero", |hero| {
        _ = hero.add_modifier(item, Modifier::new(stat, op))
    });
    item
}

#[test]
fn two_copies_of_a_ring_keep_their_own_bonuses() {
    let mut game = Game::new(GEAR);
    let left = equip(&mut game, "str", Op::Flat(5.0));
    let right = equip(&mut game, "str", Op::Flat(5.0));
    assert_eq!(game.stat("hero", "str"), 30.0);
    game.command("hero", |hero| _ = hero.remove_modifiers(left));
    assert_eq!(game.stat("hero", "str"), 25.0);
    game.world().despawn(right);
    assert_eq!(game.stat("hero", "str"), 20.0);
}

#[test]
fn gear_added_on_the_component_comes_off_with_its_source_too() {
    let mut game = Game::new(GEAR);
    let [kept, lost_at_once] = [(); 2].map(|()| game.world().spawn_empty().id());
    let bonus = Modifier::new("str", Op::Flat(5.0));
    for item in [kept, lost_at_once] {
        (game
            .actor("hero")
            .get_mut::<Stats>()
            .unwrap()
            .add_modifier(item, bonus))
        .unwrap();
    }
    game.world().despawn(lost_at_once);
    game.update();
    assert_eq!(game.stat("hero", "str"), 25.0);
    game.world().despawn(kept);
    assert_eq!(game.stat("hero", "str"), 20.0);
}

#[test]
fn between_gear_and_effects_the_newest_override_wins() {
    let mut game = Game::new(GEAR);
    equip(&mut game, "str", Op::Override(7.0));
    game.apply("hero", "frog");
    assert_eq!(game.stat("hero", "str"), 1.0);
    equip(&mut game, "str", Op::Override(9.0));
    assert_eq!(game.stat("hero", "str"), 9.0);
}

#[test]
fn a_snapshot_neither_saves_nor_removes_gear() {
    let mut game = Game::new(GEAR);
    game.id("hero");
    let bare = game.save();
    equip(&mut game, "str", Op::Flat(5.0));
    game.load(&bare);
    game.update();
    assert_eq!(game.stat("hero", "str"), 25.0);
    game.away("1");
    assert_eq!(game.stat("hero", "str"), 20.0);
}

#[test]
fn gear_put_on_at_spawn_counts_for_the_time_away() {
    let mut game = Game::new(GEAR);
    game.apply("hero", "mine");
    let saved = game.save();
    game.relaunch(game.now() + time("100"));
    game.load(&saved);
    game.spawn("hero", ());
    equip(&mut game, "work", Op::Flat(1.0));
    game.update();
    assert_eq!(game.ticks("hero", "mine").0, 20);
}

#[test]
fn a_direct_edit_of_a_rate_counts_from_the_next_frame_on() {
    let mut game = Game::new(GEAR);
    game.apply("hero", "mine");
    game.play("5");
    (game
        .actor("hero")
        .get_mut::<Stats>()
        .unwrap()
        .set_base("work", 5.0))
    .unwrap();
    game.play("0.999");
    assert_eq!(game.ticks("hero", "mine").0, 0);
    game.play("1ms");
    assert_eq!(game.ticks("hero", "mine").0, 1);
}
