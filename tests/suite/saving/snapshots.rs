use bevy::prelude::*;
use bevy_buffs::{
    actor::MissingDefinition,
    definition::Lifetime,
    prelude::*,
    save::{SaveError, Unclaimed},
};

use crate::game::{Game, START, plugin, time};

const SAVED: &str = r#"(
    stats: {"str": (base: 20)},
    effects: {
        "potion": (duration: "10m", modifiers: [(stat: "str", op: Flat(10))], max_stacks: 3),
        "poison": (duration: 60, tick: (every: 2)),
        "beam": (duration: 60, ends_with_source: true),
    },
    cooldowns: {"dash": (duration: 60)},
)"#;

fn busy_game() -> Game {
    let mut game = Game::new(SAVED);
    game.apply("hero", Apply::new("potion").stacks(2).magnitude(1.5));
    game.apply_from("hero", "poison", "spider");
    game.command("hero", |hero| _ = hero.set_base("str", 25.0));
    game.try_use("hero", "dash").unwrap();
    game.delay("hero", "30", "spider", 1);
    game.actor("spider").insert(Countdown::once(time("9")));
    game.play("1.5");
    game
}

#[test]
fn everything_comes_back() {
    let mut game = busy_game();
    let saved = game.save();
    game.away("0");
    assert_eq!((game.save(), game.stat("hero", "str")), (saved, 55.0));
    game.play("0.5");
    assert_eq!(game.ticks("hero", "poison").0, 1);
}

#[test]
fn a_snapshot_embeds_in_any_serde_format() {
    let snapshot = Snapshot::capture(busy_game().world()).unwrap();
    let json = serde_json::to_string(&(7, &snapshot)).unwrap();
    assert_eq!(
        serde_json::from_str::<(u8, Snapshot)>(&json).unwrap().1,
        snapshot
    );
    let bytes = postcard::to_allocvec(&(7_u8, &snapshot)).unwrap();
    assert_eq!(
        postcard::from_bytes::<(u8, Snapshot)>(&bytes).unwrap().1,
        snapshot
    );
    assert_eq!(
        ron::from_str::<Snapshot>(&ron::to_string(&snapshot).unwrap()).unwrap(),
        snapshot
    );
}

#[test]
fn a_snapshot_embeds_in_toml_which_has_no_none() {
    let mut game = busy_game();
    game.apply("spider", Apply::new("beam").duration(Lifetime::Permanent));
    let unkeyed = game.world().spawn_empty().id();
    game.adopt("unkeyed", unkeyed);
    game.delay("hero", "1h", "unkeyed", 2);
    let spawner = PeriodicSpawner::every(time("1")).unwrap();
    game.actor("nest").insert(spawner.with_burst(u64::MAX));
    game.world().spawn(SaveKey::new("bare"));
    game.update();
    let snapshot = Snapshot::capture(game.world()).unwrap();
    let text = toml::to_string(&snapshot).unwrap();
    assert_eq!(toml::from_str::<Snapshot>(&text).unwrap(), snapshot);
}

#[test]
fn loading_over_live_state_gives_exactly_the_saved_state_even_twice() {
    let mut game = busy_game();
    let saved = game.save();
    game.apply("hero", "beam");
    game.apply("spider", "potion");
    game.try_use("spider", "dash").unwrap();
    game.command("spider", |spider| _ = spider.set_base("str", 1.0));
    game.delay("spider", "5", "hero", 2);
    game.actor("hero")
        .insert(PeriodicSpawner::every(time("1")).unwrap());
    for loads in [1, 2] {
        (0..loads).for_each(|_| game.load(&saved));
        game.update();
        assert_eq!((game.save(), game.count::<Effect>()), (saved.clone(), 2));
        assert_eq!(
            (game.stat("hero", "str"), game.stat("spider", "str")),
            (55.0, 20.0)
        );
    }
    assert!(
        game.ends()
            .iter()
            .all(|&(_, reason)| reason == EndReason::Replaced)
    );
}

#[test]
fn actor_ready_tells_a_new_game_from_a_restored_one() {
    let mut game = Game::new(SAVED);
    game.id("hero");
    assert!(!game.take::<ActorReady>()[0].restored);
    game.spawn("never ready", ());
    game.away("1");
    let ready = Vec::from_iter(
        game.take::<ActorReady>()
            .iter()
            .map(|e| (e.entity, e.restored)),
    );
    assert_eq!(
        ready,
        [(game.id("hero"), true), (game.id("never ready"), false)]
    );
}

#[test]
fn an_unclaimed_key_waits_and_is_carried_with_its_absence() {
    let mut game = busy_game();
    for _ in 0..2 {
        let saved = game.save();
        game.relaunch(game.now() + time("10"));
        game.load(&saved);
        game.spawn_alone("spider");
    }
    let waiting = Vec::from_iter(game.world().resource::<Unclaimed>().keys().cloned());
    assert_eq!(
        (waiting, game.count::<SaveKey>()),
        (vec![SaveKey::new("hero")], 1)
    );
    assert_eq!(game.remaining("hero", "potion"), time("578.5"));
}

#[test]
fn an_unclaimed_key_can_be_forgotten_and_another_save_replaces_it() {
    let saved = busy_game().save();
    let mut game = Game::new(SAVED);
    let empty = game.save();
    game.load(&saved);
    assert!(
        game.world()
            .resource_mut::<Unclaimed>()
            .forget(&SaveKey::new("hero"))
    );
    assert!(game.ids("hero").is_empty());
    game.load(&empty);
    assert_eq!(game.world().resource::<Unclaimed>().keys().len(), 0);
}

#[test]
fn a_source_that_is_spawned_later_is_found_unless_the_effect_is_tied_to_it() {
    let mut game = busy_game();
    game.apply_from("hero", "beam", "spider");
    for _ in 0..2 {
        let saved = game.save();
        game.relaunch(game.now());
        game.load(&saved);
        game.spawn_alone("hero");
        assert_eq!(
            (game.ids("hero"), game.effect("hero", "poison").source()),
            (vec!["potion", "poison"], None)
        );
    }
    let spider = game.id("spider");
    assert_eq!(game.effect("hero", "poison").source(), Some(spider));
}

#[test]
fn a_source_without_a_key_is_lost_and_no_source_is_no_loss() {
    let mut game = Game::new(SAVED);
    let trap = game.world().spawn_empty().id();
    game.apply("hero", Apply::new("poison").source(trap));
    game.apply("hero", Apply::new("beam").source(trap));
    game.apply("foe", "beam");
    game.away("1");
    assert_eq!(
        (game.ends(), game.ids("foe")),
        (vec![("beam", EndReason::SourceGone)], vec!["beam"])
    );
    assert_eq!(game.effect("hero", "poison").source(), None);
}

#[test]
fn a_checkpoint_of_one_actor_skips_ageing_and_leaves_the_others() {
    let mut game = busy_game();
    let hero = game.id("hero");
    let checkpoint = Snapshot::capture_actor(game.world(), hero).unwrap();
    game.play("3");
    checkpoint.restore(game.world(), Restore::Unaged).unwrap();
    game.update();
    assert_eq!(game.remaining("hero", "potion"), time("598.5"));
    assert_eq!(game.get::<Countdown>("spider").remaining(), time("4.5"));
}

#[test]
fn a_save_cut_short_at_any_byte_is_refused() {
    let saved = busy_game().save();
    for end in 0..saved.len() {
        let cut = Snapshot::from_ron(&saved[..end]);
        assert!(
            matches!(cut, Err(SaveError::Malformed(_))),
            "cut at {end}: {cut:?}"
        );
    }
}

#[test]
fn bad_saves_are_refused_with_their_cause_and_leave_the_world_untouched() {
    let mut game = busy_game();
    let saved = game.save();
    for (good, bad, cause) in [
        (
            "version: 3,",
            "version: 4, rollback: Frames(3),",
            "format 4",
        ),
        (
            r#"key: "spider""#,
            r#"key: "hero""#,
            r#""hero" is there twice"#,
        ),
        ("magnitude: 1.5", "magnitude: NaN", "NaN"),
        (r#""str": 25.0"#, r#""str": inf"#, "inf"),
        ("stacks: 2", "stacks: 0", "nonzero"),
        ("stacks: 2", "stack: 2", "stack"),
        ("remaining: 598500000000, ", "", "remaining"),
        ("carry: 0", "carry: 1000000000", "carry"),
    ] {
        assert!(saved.contains(good), "{good} is not in {saved}");
        let restored = Snapshot::from_ron(&saved.replace(good, bad))
            .and_then(|snapshot| snapshot.restore(game.world(), Restore::Aged));
        let error = restored.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        game.update();
        assert_eq!((game.save(), game.ends()), (saved.clone(), vec![]));
    }
}

#[test]
fn an_embedded_snapshot_is_checked_too() {
    let mut game = busy_game();
    let json = serde_json::to_string(&Snapshot::capture(game.world()).unwrap()).unwrap();
    let newer = serde_json::from_str::<Snapshot>(&json.replace(r#""version":3"#, r#""version":9"#));
    assert!(newer.unwrap_err().to_string().contains("format 9"));
    let twice: Snapshot = serde_json::from_str(&json.replace("spider", "hero")).unwrap();
    assert!(matches!(
        twice.restore(game.world(), Restore::Aged),
        Err(SaveError::DuplicateKey(_))
    ));
}

#[test]
fn two_entities_with_one_key_are_an_error() {
    let mut game = busy_game();
    game.world().spawn(SaveKey::new("hero"));
    assert!(matches!(
        Snapshot::capture(game.world()),
        Err(SaveError::DuplicateKey(_))
    ));
}

#[test]
fn ids_without_definitions_are_reported_once_and_carried() {
    let mut game = busy_game();
    let mut stripped = Game::custom(|app| _ = app.add_plugins(plugin("()")));
    stripped.relaunch(game.now());
    stripped.spawn("spider", ());
    for _ in 0..2 {
        stripped.load(&game.save());
        stripped.id("hero");
        stripped.update();
    }
    let missing = stripped.take::<MissingDefinition>();
    assert_eq!(missing.len(), 4, "{missing:?}");
    assert!(missing.contains(&MissingDefinition::Effect("potion".into())));
    stripped.play("4");
    assert_eq!(stripped.ticks("hero", "poison").0, 0);

    game.relaunch(stripped.now());
    game.load(&stripped.save());
    game.spawn_alone("hero");
    assert_eq!(
        (game.stat("hero", "str"), game.remaining("hero", "potion")),
        (55.0, time("594.5"))
    );
    assert_eq!(game.status("hero", "dash").remaining(), time("54.5"));
}

#[test]
fn formerly_maps_renamed_ids() {
    let saved = busy_game().save();
    let mut game = Game::new(
        r#"(
            stats: {"might": (formerly: ["str"])},
            effects: {"elixir": (duration: "10m", formerly: ["potion"], modifiers: [(stat: "might", op: Flat(10))], max_stacks: 3)},
            cooldowns: {"roll": (duration: 60, formerly: ["dash"])},
        )"#,
    );
    game.relaunch(START + time("1.5"));
    game.load(&saved);
    game.spawn_alone("hero");
    assert_eq!(
        (game.stat("hero", "might"), game.ids("hero")),
        (55.0, vec!["elixir", "poison"])
    );
    assert_eq!(game.status("hero", "roll").remaining(), time("58.5"));
    assert!(!game.save().contains("potion"));
}

#[test]
fn two_cooldowns_renamed_to_one_keep_the_longer_wait() {
    let mut game = Game::new(r#"(cooldowns: {"a": (duration: 1), "b": (duration: 100)})"#);
    ["a", "b"]
        .iter()
        .for_each(|id| game.try_use("hero", id).unwrap());
    let merged = r#"(cooldowns: {"c": (duration: 500, formerly: ["a", "b"])})"#;
    game.redefine(merged);
    assert_eq!(game.status("hero", "c").remaining(), time("100"));
}
