//! Checkpoints, trials and rollback. `properties` has their laws.

mod brawl;
#[cfg(feature = "ggrs")]
mod rollback;
mod trials;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_buffs::prelude::*;

use crate::game::{Game, Heal, time};

const FIGHT: &str = r#"(
    links: ["owner"],
    stats: {"might": (base: 10, formula: "owner.might / 2")},
    pools: {
        "health": (max: 100),
        "belly": (max: 100, regen: -10, per: "1h", offline: Run, levels: [(at_most: 0.25, effect: "hungry")]),
        "energy": (max: 10, start: 0, regen: 1, per: "1h"),
    },
    hits: {"damage": (drains: "health")},
    effects: {
        "rage": (duration: 5, modifiers: [(stat: "might", op: Flat(4))]),
        "curse": (duration: 60, ends_with_source: true, tick: (every: 1, drains: "health")),
        "stun": (duration: 1, tags: ["stun"]),
        "hungry": (duration: "permanent"),
        "nap": (duration: "2h"),
        "feed": (duration: "4h", offline: Run, tick: (every: "1h", amount: 5, fills: "owner.belly")),
    },
    cooldowns: {
        "bash": (duration: 3, do: [ToOther(Hit(kind: "damage", amount: "might + floor(random(0, 50))")), ToOther(Apply("stun"))]),
        "snack": (cost: {"health": 40}),
    },
)"#;

#[derive(Component, Default)]
struct Stunned;

fn fight() -> Game {
    let mut game = Game::with(FIGHT, |plugin| plugin.marker::<Stunned>("stun")).with_all_pools();
    ["hero", "foe"]
        .into_iter()
        .for_each(|name| _ = game.id(name));
    game
}

#[test]
fn a_load_is_exact_and_silent_and_keeps_the_entities_of_instances() {
    let mut game = fight();
    let rage = game.apply("hero", "rage");
    game.use_on("foe", "bash", "hero").unwrap();
    game.delay("hero", "1", "hero", 7);
    game.play("0.5");
    let checkpoint = Checkpoint::capture(game.world());
    game.play("1");
    game.use_on("hero", "bash", "foe").unwrap();
    game.link("hero", "owner", "foe");
    game.delay("hero", "1", "hero", 99);
    game.update();
    let heard = |game: &mut Game| {
        game.ends().len()
            + game.take::<EffectApplied>().len()
            + game.take::<StatChanged>().len()
            + game.take::<Heal>().len()
    };
    assert_ne!(
        (
            heard(&mut game),
            Checkpoint::capture(game.world()).checksum()
        ),
        (0, checkpoint.checksum())
    );

    for _ in 0..2 {
        checkpoint.load(game.world());
        assert_eq!(
            Checkpoint::capture(game.world()).checksum(),
            checkpoint.checksum()
        );
        assert_eq!(
            (
                game.get::<Effects>("hero")[0],
                game.remaining("hero", "stun"),
                game.stat("hero", "might")
            ),
            (rage, time("0.5"), 14.0)
        );
        assert_eq!(
            ["hero", "foe"].map(|name| game.actor(name).contains::<Stunned>()),
            [true, false]
        );
        game.update();
        assert_eq!((heard(&mut game), game.count::<Effect>()), (0, 2));
        game.play("2");
        assert_eq!(
            Vec::from_iter(game.take::<Heal>().iter().map(|heal| heal.amount)),
            [7]
        );
        assert_eq!(game.ends(), [("stun", EndReason::Expired)]);
    }
}

#[test]
fn a_checkpoint_of_some_leaves_the_others_and_an_actor_can_come_back_under_another_id() {
    let mut game = fight();
    game.apply_from("hero", "curse", "foe");
    let (hero, foe) = (game.id("hero"), game.id("foe"));
    let checkpoint = Checkpoint::capture_actors(game.world(), [hero, foe]);
    game.apply("bystander", "rage");
    game.despawn("foe");
    let new = game.world().spawn_empty().id();
    checkpoint.load_mapped(game.world(), EntityHashMap::from_iter([(foe, new)]));
    game.play("2");
    assert_eq!(
        (
            game.effect("hero", "curse").source(),
            game.pool("hero", "health"),
            game.ids("bystander")
        ),
        (Some(new), 98.0, vec!["rage"])
    );
    game.world().despawn(new);
    assert_eq!(game.ids("hero"), [""; 0]);

    // Without it, what ends with its source does so in the next frame.
    checkpoint.load(game.world());
    game.play("2");
    assert_eq!(
        (game.ids("hero"), game.pool("hero", "health")),
        (vec![], 100.0)
    );
}

#[test]
fn a_load_from_an_observer_waits_for_the_events_and_one_after_a_patch_follows_it() {
    let mut game = fight();
    game.apply("hero", "rage");
    let checkpoint = Checkpoint::capture(game.world());
    game.redefine(&FIGHT.replace("Flat(4)", "Flat(5)"));
    game.app
        .add_observer(move |_: On<HitLanded>, mut commands: Commands| {
            let checkpoint = checkpoint.clone();
            commands.queue(move |world: &mut World| checkpoint.load(world));
        });
    game.use_on("foe", "bash", "hero").unwrap();
    game.update();
    assert_eq!(
        (
            game.take::<EffectApplied>().len(),
            game.pool("hero", "health"),
            game.stat("hero", "might")
        ),
        (2, 100.0, 15.0)
    );
}

#[test]
fn a_checksum_depends_on_no_id_and_no_frame_rate() {
    for (litter, frame) in [(0, "50ms"), (17, "200ms")] {
        assert_eq!(brawl::play(litter, time(frame)).unwrap(), brawl::CHECKSUM);
    }
}

#[test]
fn a_checkpoint_from_the_frame_of_a_spawn_has_its_rolls_and_repeats_no_event() {
    let mut game = fight();
    let foe = game.id("foe");
    let outfit = (Stats::default(), Cooldowns::default());
    let hero = game.world().spawn(outfit).id();
    game.adopt("new", hero);
    game.actor("new").apply_effect("rage").unwrap();
    let checkpoint = Checkpoint::capture_actors(game.world(), [hero, foe]);
    game.update();
    game.take::<StatChanged>();
    for _ in 0..5 {
        checkpoint.load(game.world());
        game.update();
        game.use_on("new", "bash", "foe").unwrap();
    }
    let hits = game.take::<HitLanded>();
    assert!(hits.len() == 5 && hits.iter().all(|hit| hit.moved == hits[0].moved));
    assert_eq!(game.take::<StatChanged>(), []);
}

#[test]
fn a_load_wins_over_the_state_that_was_kept_at_a_despawn() {
    let mut game = fight();
    let (hero, checkpoint) = (game.id("hero"), Checkpoint::capture(game.world()));
    game.drain("hero", "health", 70.0);
    game.actor("hero").insert(KeepOnDespawn);
    game.despawn("hero");
    let new = game.world().spawn(SaveKey::new("hero")).id();
    game.adopt("hero", new);
    checkpoint.load_mapped(game.world(), EntityHashMap::from_iter([(hero, new)]));
    game.play("1");
    assert_eq!(game.pool("hero", "health"), 100.0);
}

#[test]
fn a_load_cancels_the_newer_action_of_an_owner_that_is_no_actor() {
    let mut game = fight();
    let bomb = game.world().spawn_empty().id();
    game.adopt("bomb", bomb);
    let checkpoint = Checkpoint::capture(game.world());
    game.delay("bomb", "1", "hero", 7);
    checkpoint.load(game.world());
    game.play("2");
    assert_eq!(game.take::<Heal>().len(), 0);
}
