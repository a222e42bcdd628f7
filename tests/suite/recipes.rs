//! Each recipe in the docs does what it says.

use bevy_buffs::{effect::EffectError, prelude::*};

use crate::{
    docs::{read, ron_blocks},
    game::{Game, plugin, time},
};

fn recipe(heading: &str) -> Game {
    let page = read("docs/recipes.md");
    let (_, section) = page.split_once(&format!("### {heading}")).unwrap();
    let definitions = ron_blocks(section).next().unwrap().to_owned();
    Game::custom(move |app| {
        _ = app
            .add_plugins(plugin(&definitions))
            .insert_resource(RandomSeed::new(1))
    })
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
    game.play("2");
    assert_eq!(
        game.actor("hero").hit(Hit::new("heal", 9.0)).unwrap().moved,
        0.0
    );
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
fn the_armor_recipe_reads_both_actors() {
    let mut game = recipe("Damage with armor").with_all_pools();
    game.set_base("hero", "power", 60.0);
    game.set_base("ogre", "armor", 50.0);
    game.use_on("hero", "strike", "ogre").unwrap();
    assert_eq!(game.pool("ogre", "health"), 60.0);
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
        (0..hits).for_each(|_| _ = game.strike("hero", 25.0, "ogre"));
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

#[test]
fn the_proc_recipe_burns_by_the_hit_and_at_most_every_three_seconds() {
    let mut game = recipe("A proc").with_all_pools();
    game.apply("hero", "kindling");
    for _ in 0..6 {
        (0..60).for_each(|_| _ = game.strike("foe", 50.0, "hero"));
        game.play("1");
    }
    assert_eq!(game.ticks("foe", "burn"), (4, 20.0));
}

#[test]
fn the_bad_luck_recipe_never_misses_ten_times_in_a_row() {
    let mut game = recipe("Bad-luck protection").with_all_pools();
    game.apply("hero", "keen");
    let hits = Vec::from_iter((0..2000).map(|_| {
        game.strike("foe", 1.0, "hero");
        game.emitted().is_empty()
    }));
    let longest = hits.split(|&missed| !missed).map(<[_]>::len).max().unwrap();
    assert!((6..10).contains(&longest), "{longest}");
}

#[test]
fn the_diminishing_returns_recipe_counts_from_the_end_of_the_last_stun() {
    let mut game = recipe("Diminishing returns");
    game.apply("hero", "resolve");
    for (length, wait) in [("10", "23"), ("5", "5"), ("2.5", "0")] {
        game.apply("hero", "stun");
        assert_eq!(game.remaining("hero", "stun"), time(length));
        game.play(wait);
    }
    game.actor("hero").dispel("stun").unwrap();
    game.play("14");
    assert_eq!(
        game.actor("hero").apply_effect("stun"),
        Err(EffectError::ConditionFalse)
    );
    game.play("1");
    game.apply("hero", "stun");
    assert_eq!(game.remaining("hero", "stun"), time("10"));
}

#[test]
fn the_cheat_death_recipe_saves_once_a_minute() {
    let mut game = recipe("Cheat death").with_all_pools();
    game.apply("hero", "angel");
    for (wait, is_dead) in [("0", false), ("60", false), ("59", true)] {
        game.play(wait);
        assert_eq!(game.strike("hero", 999.0, "ogre").emptied, is_dead);
    }
    assert_eq!(game.take::<PoolEmptied>().len(), 1);
}

#[test]
fn the_crit_recipe_doubles_a_hit_and_tags_it() {
    let mut game = recipe("A critical hit").with_all_pools();
    game.apply("hero", "keen");
    game.set_base("hero", "crit", 1.0);
    let hit = game.strike("ogre", 10.0, "hero");
    assert_eq!((hit.moved, hit.tags.has("crit")), (20.0, true));
}

#[test]
fn the_thorns_and_lifesteal_recipe_answers_what_really_landed() {
    let mut game = recipe("Thorns and lifesteal").with_all_pools();
    game.apply("ogre", "thorns");
    game.apply("hero", "vampire");
    game.drain("hero", "health", 50.0);
    game.strike("ogre", 500.0, "hero");
    assert_eq!(game.pool("hero", "health"), 57.0);
}

#[test]
fn the_aura_recipe_reaches_whoever_follows_the_paladin() {
    let mut game = recipe("An aura");
    game.link("hero", "leader", "paladin");
    game.apply("paladin", "devotion");
    assert_eq!(game.stat("hero", "armor"), 10.0);
    game.actor("hero").unlink("leader").unwrap();
    assert_eq!(game.stat("hero", "armor"), 0.0);
}

#[test]
fn the_cast_recipe_lands_unless_it_is_interrupted_and_its_channel_keeps_its_ticks() {
    let mut game = recipe("A cast and a channel").with_all_pools();
    game.set_base("mage", "haste", 1.3);
    game.use_on("mage", "fireball", "ogre").unwrap();
    assert!(game.use_on("mage", "ray", "ogre").is_err());
    game.apply("mage", "stun");
    assert!(game.use_on("mage", "fireball", "ogre").is_err());
    for spell in ["fireball", "ray"] {
        game.play("5");
        game.use_on("mage", spell, "ogre").unwrap();
    }
    game.play("5");
    assert_eq!(game.pool("ogre", "health"), 100.0 - 30.0 - 5.0 * 8.0);
}

#[test]
fn the_toggle_recipe_goes_out_by_its_button_or_without_mana() {
    let mut game = recipe("A toggle").with_all_pools();
    for (wait, speed) in [("1", 130.0), ("1", 100.0), ("4", 130.0)] {
        game.try_use("hero", "sprint").unwrap();
        game.play(wait);
        assert_eq!(game.stat("hero", "speed"), speed);
    }
    game.play("1");
    assert_eq!(game.stat("hero", "speed"), 100.0);
}

#[test]
fn the_crafting_recipe_makes_the_same_while_away() {
    let mut game = recipe("A crafting queue").with_all_pools();
    ["sword", "nail", "sword", "nail"]
        .into_iter()
        .for_each(|id| game.try_use("smith", id).unwrap());
    game.away("15m");
    assert_eq!(
        ["swords", "nails", "iron"].map(|id| game.pool("smith", id)),
        [1.0, 1.0, 8.0]
    );
    assert_eq!(game.remaining("smith", "forging_sword"), time("6m"));
}

#[test]
fn the_area_aura_recipe_lingers_and_only_the_strongest_acts() {
    let mut game = recipe("An area aura");
    game.apply("squire", "devotion");
    game.apply("paladin", Apply::new("devotion").magnitude(3.0));
    game.signal_about("paladin", "ally_near", "hero", 0.0);
    for armor in [30.0, 30.0, 30.0, 10.0] {
        game.signal_about("squire", "ally_near", "hero", 0.0);
        assert_eq!(game.stat("hero", "armor"), armor);
        game.play("1");
    }
    game.play("2");
    assert_eq!(game.stat("hero", "armor"), 0.0);
}

#[test]
fn the_turn_recipe_clears_block_and_credits_a_kill_to_the_poisoner() {
    let mut game = recipe("Turn phases").with_all_pools();
    let hero = game.id("hero");
    game.apply_all("toad", &["fighter", "plating"]);
    game.apply("toad", Apply::new("poison").stacks(50).source(hero));
    game.signal("toad", "turn_end");
    game.take::<PoolEmptied>();
    game.signal("toad", "turn_start");
    let emptied = Vec::from_iter(
        game.take::<PoolEmptied>()
            .iter()
            .map(|it| (it.id.as_str(), it.source)),
    );
    assert_eq!(
        emptied,
        [("block", Some(game.id("toad"))), ("health", Some(hero))]
    );
}

#[test]
fn the_turn_recipe_acts_only_in_its_phases() {
    let mut game = recipe("Turn phases").with_all_pools();
    game.apply("hero", Apply::new("poison").stacks(2));
    game.apply("hero", Apply::new("plating").stacks(3));
    game.signal("hero", "turn_start");
    assert_eq!(
        ["health", "block"].map(|id| game.pool("hero", id)),
        [48.0, 0.0]
    );
    game.signal("hero", "turn_end");
    game.drain("hero", "block", 5.0);
    game.away("1h");
    (0..2).for_each(|_| game.signal("hero", "turn_start"));
    assert_eq!(
        (game.pool("hero", "health"), game.ids("hero")),
        (45.0, vec!["plating"])
    );
}

fn with_account(game: Game) -> Game {
    let pools = Pools::new(game.definitions().pools().map(|it| it.id()));
    game.outfitted((pools, OnWallClock, OfflineDecay::uncapped()))
}

#[test]
fn the_daily_reward_recipe_pays_once_a_day_and_more_for_a_streak() {
    let mut game = with_account(recipe("A daily reward"));
    game.id("account");
    for (away, gems) in [
        ("0", 10.0),
        ("19h", 10.0),
        ("1h", 30.0),
        ("1d", 60.0),
        ("3d", 70.0),
    ] {
        game.away(away);
        _ = game.try_use("account", "gift");
        assert_eq!(game.pool("account", "gems"), gems);
    }
}

#[test]
fn the_pass_recipe_lasts_a_week_while_earnings_stop_after_eight_hours() {
    let mut game = with_account(recipe("A week's pass"));
    game.apply("account", "pass");
    game.away("6d 21h");
    assert_eq!(
        (
            game.pool("account", "gold"),
            game.remaining("account", "pass")
        ),
        (960.0, time("3h"))
    );
    game.frame = time("1m");
    game.pause("1h");
    game.away("1d");
    assert_eq!(
        (game.pool("account", "gold"), game.ids("account")),
        (960.0 + 360.0 + 360.0, vec![])
    );
}
