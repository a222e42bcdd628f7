//! The order of what happens at one instant must not depend on `Entity` or on table order.

use bevy::prelude::*;
use bevy_buffs::prelude::*;

use crate::game::{Game, Heal, time};

const TIES: &str = r#"(
    stats: {"str": (base: 1)},
    effects: {
        "a": (duration: 1, tick: (every: 1)),
        "b": (duration: 1, tick: (every: 1)),
        "c": (duration: 1, tick: (every: 1), modifiers: [(stat: "str", op: Flat(1))], then: "next"),
        "next": (duration: 9),
        "filler": (duration: 9, stacking: Separate),
    },
    cooldowns: {"dash": (duration: 1)},
)"#;

const NAMES: [&str; 4] = ["first", "second", "third", "fourth"];

#[derive(Component)]
struct Moved;

#[derive(Resource, Default)]
struct Story(Vec<String>);

fn tell<E: EntityEvent>(game: &mut Game, what: fn(&E) -> String) {
    (game.app).add_observer(
        move |event: On<E>, keys: Query<&SaveKey>, mut story: ResMut<Story>| {
            let key = keys.get(event.event_target()).unwrap();
            story.0.push(format!("{key} {}", what(&event)));
        },
    );
}

/// With `shuffled`, entities are reused in reverse, and rows are swapped in every table.
fn story(shuffled: bool) -> Vec<String> {
    let mut game = Game::new(TIES);
    if shuffled {
        let spare = Vec::from_iter((0..1000).map(|_| game.world().spawn_empty().id()));
        spare
            .into_iter()
            .for_each(|it| _ = game.world().despawn(it));
        (0..5).for_each(|_| _ = game.apply("bystander", "filler"));
    }
    for (number, name) in NAMES.into_iter().enumerate() {
        (["a", "b", "c"][..2 + number % 2].iter()).for_each(|&id| _ = game.apply(name, id));
        game.try_use(name, "dash").unwrap();
        let spawner = PeriodicSpawner::every(time("1")).unwrap();
        game.actor(name)
            .insert((Countdown::once(time("1")), spawner));
        game.delay(name, "1", name, 1);
    }
    if shuffled {
        game.despawn("bystander");
        NAMES
            .iter()
            .rev()
            .for_each(|name| _ = game.actor(name).insert(Moved));
    }
    game.update();
    game.app.init_resource::<Story>();
    tell::<EffectTicked>(&mut game, |it| format!("ticks {}", it.id));
    tell::<EffectEnded>(&mut game, |it| format!("ends {}", it.id));
    tell::<EffectApplied>(&mut game, |it| format!("gets {}", it.id));
    tell::<CooldownReady>(&mut game, |_| "ready".into());
    tell::<CountdownFinished>(&mut game, |_| "finishes".into());
    tell::<SpawnDue>(&mut game, |_| "spawns".into());
    tell::<Heal>(&mut game, |_| "heals".into());
    tell::<StatChanged>(&mut game, |_| "changes".into());
    tell::<AwayReport>(&mut game, |_| "returns".into());
    game.step(time("1"));
    game.suspend("1h");
    game.world().remove_resource::<Story>().unwrap().0
}

#[test]
fn events_at_one_instant_come_oldest_first_however_the_entities_are_stored() {
    let plain = story(false);
    let ticks = [
        "first ticks a",
        "first ticks b",
        "second ticks a",
        "second ticks b",
    ];
    assert_eq!(plain[..4], ticks);
    assert_eq!(plain, story(true));
}
