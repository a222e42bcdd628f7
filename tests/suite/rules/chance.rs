//! Rolls: how often they succeed, and what they depend on.

use bevy_buffs::{prelude::*, rule::RandomStream};

use crate::game::{Game, plugin, time};

const DICE: &str = r#"(
    pools: {"wins": (), "bits": ()},
    effects: {
        "fifth": (duration: "permanent", tick: (every: 1), on: [(when: Ticked, chance: 0.2, do: [Gain("wins", 1)])]),
        "coin": (duration: 40, offline: Run, tick: (every: 1), on: [
            (when: Ticked, do: [Gain("bits", "pool.bits")]),
            (when: Ticked, chance: "1 / 2", do: [Gain("bits", 1)]),
        ]),
    },
)"#;

fn seeded(seed: Option<u64>) -> Game {
    Game::custom(move |app| {
        app.add_plugins(plugin(DICE));
        seed.into_iter()
            .for_each(|seed| _ = app.insert_resource(RandomSeed::new(seed)));
    })
    .with_all_pools()
}

/// The actor's next forty rolls, as bits.
fn rolls(game: &mut Game, name: &str) -> f64 {
    game.actor(name).set_pool("bits", 0.0).unwrap();
    game.apply(name, "coin");
    game.actor(name).advance(time("40")).unwrap();
    game.pool(name, "bits")
}

#[test]
fn a_hundred_thousand_rolls_at_a_fifth_land_within_a_hundredth() {
    let mut game = seeded(Some(1));
    game.apply("hero", "fifth");
    game.actor("hero").advance(time("100000")).unwrap();
    let wins = game.pool("hero", "wins");
    assert!((19_800.0..=20_200.0).contains(&wins), "{wins}");
}

#[test]
fn rolls_depend_on_the_seed_and_the_key_and_not_on_other_actors() {
    let (mut first, mut second) = (seeded(Some(1)), seeded(Some(1)));
    let [hero, foe] = ["hero", "foe"].map(|name| rolls(&mut first, name));
    assert_eq!(
        ["foe", "hero"].map(|name| rolls(&mut second, name)),
        [foe, hero]
    );
    assert_ne!(hero, foe);
    assert_ne!(hero, rolls(&mut seeded(Some(2)), "hero"));
    // Saves and replays depend on the algorithm, so it must never change.
    assert_eq!(hero, 162_478_565_213.0);
}

#[test]
fn one_seed_rolls_the_same_played_skipped_and_away() {
    let skipped = rolls(&mut seeded(Some(3)), "hero");
    let mut game = seeded(Some(3));
    game.apply("hero", "coin");
    game.play("12.5");
    game.away("20");
    game.step(time("10"));
    assert_eq!(game.pool("hero", "bits"), skipped);
}

#[test]
fn without_a_seed_each_game_differs_and_a_save_from_before_the_first_roll_does_not_roll_again() {
    let mut game = seeded(None);
    game.id("hero");
    let saved = game.save();
    let first = rolls(&mut game, "hero");
    let mut other = seeded(None);
    assert_ne!(rolls(&mut other, "hero"), first);
    other.load(&saved);
    other.update();
    assert_eq!(rolls(&mut other, "hero"), first);
}

#[test]
fn actors_without_keys_differ_and_repeat_even_in_the_frame_of_their_spawn() {
    let [first, again] = [(); 2].map(|()| {
        let mut game = seeded(Some(1));
        let [a, b, c] = [(); 3].map(|()| {
            game.world()
                .spawn((Stats::default(), Pools::new(["bits"])))
                .id()
        });
        [("a", a), ("b", b), ("c", c)]
            .into_iter()
            .for_each(|(name, it)| game.adopt(name, it));
        let early = rolls(&mut game, "a");
        game.update();
        [early, rolls(&mut game, "b"), rolls(&mut game, "c")]
    });
    assert!(
        first == again && first[0] != first[1] && first[1] != first[2],
        "{first:?} {again:?}"
    );
}

#[test]
fn an_actor_may_have_a_seed_of_its_own_and_a_clone_gets_another() {
    let mut game = seeded(None);
    game.spawn("a", RandomStream::new(5));
    game.spawn("b", RandomStream::new(5));
    game.update();
    let clone = game
        .actor("b")
        .clone_and_spawn_with_opt_out(|it| _ = it.deny::<SaveKey>());
    game.adopt("clone", clone);
    game.update();
    let [a, b, clone] = ["a", "b", "clone"].map(|name| rolls(&mut game, name));
    assert!(a == b && b != clone);
}

#[test]
fn a_new_game_in_the_same_launch_has_its_own_rolls() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.ron");
    let mut game =
        Game::custom(move |app| _ = app.add_plugins((plugin(DICE), SaveFilePlugin::new(&path))))
            .with_all_pools();
    game.id("hero");
    let first = game.get::<RandomStream>("hero");
    game.world().start_new_game("other.ron");
    (0..3).for_each(|_| game.update());
    assert_ne!(game.get::<RandomStream>("hero"), first);
}
