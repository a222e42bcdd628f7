//! Events as data: for a game to log, inspect or forward.

use std::{any::TypeId, fmt::Debug};

use bevy::{ecs::entity::MapEntities, prelude::*};
use bevy_buffs::{actor::MissingDefinition, prelude::*};
use serde::{Serialize, de::DeserializeOwned};

use crate::game::{Game, plugin, time};

const EVENTS: &str = r#"(
    stats: {"str": (base: 1)},
    effects: {"burn": (duration: 1, tick: (every: 1), modifiers: [(stat: "str", op: Flat(1))])},
    cooldowns: {"dash": (duration: 1)},
)"#;

fn assert_survives<E: Event + Reflect + Debug + Serialize + DeserializeOwned>(game: &mut Game) {
    let Some(event) = game.take::<E>().pop() else {
        panic!("no {} was sent", std::any::type_name::<E>());
    };
    let read: E = postcard::from_bytes(&postcard::to_allocvec(&event).unwrap()).unwrap();
    assert_eq!(format!("{read:?}"), format!("{event:?}"));
    let registry = game.world().resource::<AppTypeRegistry>().read();
    assert!(
        registry
            .get_type_data::<ReflectSerialize>(TypeId::of::<E>())
            .is_some()
    );
}

#[test]
fn events_are_reflected_and_survive_serde() {
    let mut game = Game::custom(|app| {
        let saves = SaveFilePlugin::in_folder("");
        app.add_plugins((plugin(EVENTS), saves));
    });
    game.apply_from("hero", "burn", "foe");
    _ = game.actor("hero").apply_effect("bunr");
    game.try_use("hero", "dash").unwrap();
    let spawner = PeriodicSpawner::every(time("1")).unwrap();
    game.actor("hero")
        .insert((Countdown::once(time("1")), spawner.with_rate("none")));
    game.delay("hero", "1d", "hero", 1);
    game.play("2");
    game.actor("hero").age(time("1")).unwrap();
    (game.world().add_definitions("missing.buffs.ron")).write_message(SaveRequest::default());
    game.suspend("1h");

    assert_survives::<ActorReady>(&mut game);
    assert_survives::<AwayReport>(&mut game);
    assert_survives::<CooldownReady>(&mut game);
    assert_survives::<CountdownFinished>(&mut game);
    assert_survives::<DefinitionsChanged>(&mut game);
    assert_survives::<DefinitionsRefused>(&mut game);
    assert_survives::<EffectApplied>(&mut game);
    assert_survives::<EffectEnded>(&mut game);
    assert_survives::<EffectRefused>(&mut game);
    assert_survives::<EffectTicked>(&mut game);
    assert_survives::<MissingDefinition>(&mut game);
    assert_survives::<SaveFileReport>(&mut game);
    assert_survives::<SpawnDue>(&mut game);
    assert_survives::<StatChanged>(&mut game);
    assert_survives::<TimeSkipped>(&mut game);
}

#[test]
fn an_event_maps_its_entities_for_another_world() {
    let mut game = Game::new(EVENTS);
    game.apply_from("hero", "burn", "foe");
    let (hero, foe) = (game.id("hero"), game.id("foe"));
    let mut applied = game.take::<EffectApplied>().remove(0);
    applied.map_entities(&mut (foe, hero));
    assert_eq!(applied.source, Some(hero));
}

/// An actor that is alone gets its ticks and its charges with no walk. One with `Links` is always walked.
#[test]
fn an_actor_hears_the_same_whether_it_is_walked_or_not() {
    const PLAIN: &str = r#"(
        stats: {"haste": (base: 1.3)},
        effects: {
            "slow": (duration: 5, tick: (every: 1, amount: 0.1), max_stacks: 3),
            "fast": (duration: 7, tick: (every: 0.07, rate: "haste", partial: true)),
        },
        cooldowns: {"roll": (duration: 0.3, charges: 4, rate: "haste"), "dash": (duration: 0.5, charges: 3, scale: "haste")},
    )"#;
    for frame in ["16ms", "230ms", "1.1"] {
        let [alone, tied] = [false, true].map(|is_tied| {
            let mut game = Game::new(PLAIN);
            game.frame = time(frame);
            if is_tied {
                game.actor("hero").insert(Links::default());
            }
            game.actor("hero").insert(TimeScale::new(0.9));
            game.apply_all("hero", &["slow", "slow", "fast"]);
            for id in ["roll", "dash"].repeat(3) {
                game.try_use("hero", id).unwrap();
            }
            game.play("9");
            let ticks = game
                .take::<EffectTicked>()
                .into_iter()
                .map(|it| (it.id, it.count, it.amount));
            let charges = game
                .take::<CooldownReady>()
                .into_iter()
                .map(|it| (it.id, it.count, it.charges));
            (Vec::from_iter(ticks), Vec::from_iter(charges))
        });
        assert_eq!(alone.1.iter().map(|&(_, count, _)| count).sum::<u32>(), 6);
        assert!(alone.0.len() > 5);
        assert_eq!(alone, tied, "frames of {frame}");
    }
}
