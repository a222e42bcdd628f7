//! An actor with very many of one thing keeps an index of them. It must behave as one with few.

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::{prelude::*, timer::DelayedActions};

use crate::game::{Game, Heal};

const CROWD: &str = r#"(
    stats: {"flat": (base: 10), "added": (base: 10), "multiplied": (base: 3)},
    effects: {
        "all": (duration: "1h", stacking: Separate, modifiers: [
            (stat: "flat", op: Flat(0.1)),
            (stat: "added", op: PercentAdd(0.01)),
            (stat: "multiplied", op: PercentMult(0.01)),
        ]),
        "bleed": (duration: "1h", per_source: true, max_stacks: 9),
        "leech": (duration: "1h", per_source: true, ends_with_source: true),
        "mark": (duration: "1h", ends_with_source: true),
    },
)"#;

/// Each number below `count` once, in no order. `count` must not be a multiple of 37.
fn scattered(count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |number| number * 37 % count)
}

fn spawn_empty(game: &mut Game, count: usize) -> Vec<Entity> {
    (0..count)
        .map(|_| game.world().spawn_empty().id())
        .collect()
}

#[test]
fn many_modifiers_leave_no_trace_and_give_the_same_bits_after_a_load() {
    let mut game = Game::new(CROWD);
    for number in 0..100 {
        game.apply(
            "boss",
            Apply::new("all").magnitude(f64::from(number).sqrt()),
        );
    }
    let read = |game: &mut Game| Vec::from_iter(game.get::<Stats>("boss").iter());
    let before = read(&mut game);
    let huge = game.apply("boss", Apply::new("all").magnitude(1e300));
    assert_eq!(game.stat("boss", "flat"), 1e299);
    game.actor("boss").remove_effect(huge).unwrap();
    assert_eq!(read(&mut game), before);
    game.away("0");
    assert_eq!(read(&mut game), before);
}

#[test]
fn each_of_many_sources_finds_its_own_instance() {
    let mut game = Game::new(CROWD);
    let minions = spawn_empty(&mut game, 100);
    let from = |id, minion| Apply::new(id).source(minion);
    let pairs = Vec::from_iter(
        minions
            .iter()
            .map(|&it| ["bleed", "leech"].map(|id| game.apply("boss", from(id, it)))),
    );
    let mut expected = pairs.concat();
    for at in scattered(100) {
        let [bleed, leech] = pairs[at];
        assert_eq!(game.apply("boss", from("bleed", minions[at])), bleed);
        game.world().despawn(minions[at]);
        expected.retain(|&instance| instance != leech);
        assert_eq!(*game.get::<Effects>("boss"), expected);
        let bleed = game.world().get::<Effect>(bleed).unwrap();
        assert_eq!((bleed.source(), bleed.stacks()), (None, 2));
    }
    for at in scattered(100) {
        game.actor("boss").remove_effect(pairs[at][0]).unwrap();
        expected.retain(|&instance| instance != pairs[at][0]);
        assert_eq!(*game.get::<Effects>("boss"), expected);
    }
}

#[test]
fn an_application_with_no_source_finds_its_own_instance_among_many() {
    let mut game = Game::new(CROWD);
    for minion in spawn_empty(&mut game, 100) {
        game.apply("boss", Apply::new("bleed").source(minion));
    }
    let own = game.apply("boss", "bleed");
    assert_eq!(game.apply("boss", "bleed"), own);
    let stacks = game.world().get::<Effect>(own).unwrap().stacks();
    assert_eq!((stacks, game.get::<Effects>("boss").len()), (2, 101));
}

#[test]
fn an_instance_among_many_ends_with_its_latest_source() {
    let mut game = Game::new(CROWD);
    (0..100).for_each(|_| _ = game.apply("boss", "all"));
    game.apply_from("boss", "mark", "first");
    game.apply_from("boss", "mark", "second");
    game.despawn("first");
    assert_eq!(game.ends(), []);
    game.despawn("second");
    assert_eq!(game.ends(), [("mark", EndReason::SourceGone)]);
}

#[test]
fn many_actions_fire_in_order_and_the_rest_keep_theirs() {
    let mut game = Game::new(CROWD);
    let actions = Vec::from_iter(
        (0..600).map(|number| game.delay("boss", ["1", "2"][number as usize % 2], "boss", number)),
    );
    let (cancelled, late) = (actions[1], actions.iter().copied().skip(3).step_by(2));
    // An observer cancels one, and saves while the rest wait to fire.
    let (send, saves) = std::sync::mpsc::channel();
    game.app
        .add_observer(move |heal: On<Heal>, mut commands: Commands| {
            if heal.amount == 100 {
                let send = send.clone();
                commands.entity(cancelled).despawn();
                commands.queue(move |world: &mut World| {
                    send.send(Snapshot::capture(world).unwrap()).unwrap()
                });
            }
        });
    let fired = |game: &mut Game| Vec::from_iter(game.take::<Heal>().iter().map(|it| it.amount));
    game.play("1");
    assert_eq!(fired(&mut game), Vec::from_iter((0..600).step_by(2)));
    assert_eq!(*game.get::<DelayedActions>("boss"), Vec::from_iter(late));
    game.load(&saves.recv().unwrap().to_ron().unwrap());
    game.play("2");
    assert_eq!(
        fired(&mut game),
        Vec::from_iter((102..600).step_by(2).chain((3..600).step_by(2)))
    );
}

#[test]
fn each_of_many_cooldowns_and_pools_keeps_its_own_time() {
    let entries = |entry: fn(usize) -> String| {
        String::from_iter((0..50).map(|it| format!("\"n{it}\": {},", entry(it + 1))))
    };
    let cooldowns = entries(|seconds| format!("(duration: {seconds})"));
    let pools = entries(|_| "(max: 100, regen: 1)".into());
    let mut game =
        Game::new(&format!("(cooldowns: {{{cooldowns}}}, pools: {{{pools}}})")).with_all_pools();
    for at in scattered(50) {
        game.try_use("boss", &format!("n{at}")).unwrap();
        game.drain("boss", &format!("n{at}"), at as f64 + 1.0);
    }
    game.cooldowns("boss", |cooldowns, boss| {
        cooldowns.reset(boss, "n0").unwrap()
    });
    for at in 0..50 {
        if at == 20 {
            game.away("0");
        }
        game.play("1");
        let ready = Vec::from_iter(
            game.take::<CooldownReady>()
                .iter()
                .map(|it| it.id.to_string()),
        );
        let filled = Vec::from_iter(game.take::<PoolFilled>().iter().map(|it| it.id.to_string()));
        assert_eq!([ready, filled], [[format!("n{at}")], [format!("n{at}")]]);
    }
}

#[test]
fn sources_that_go_at_one_instant_lose_their_effects_oldest_source_first() {
    let mut game = Game::new(CROWD);
    game.id("boss");
    let totem = || Countdown::once(Duration::from_secs(1)).with_despawn();
    let [first, second] = [(); 2].map(|()| game.world().spawn(totem()).id());
    game.apply("boss", Apply::new("leech").source(second));
    game.apply("boss", Apply::new("mark").source(first));
    game.play("1");
    assert_eq!(
        game.ends(),
        ["mark", "leech"].map(|id| (id, EndReason::SourceGone))
    );
}

#[test]
fn the_breakdown_of_many_modifiers_shows_no_limit_that_is_not_there() {
    let mut game = Game::new(CROWD);
    game.set_base("boss", "flat", -99.9);
    (0..1000).for_each(|_| _ = game.apply("boss", "all"));
    let breakdown = game.get::<Stats>("boss").breakdown("flat").unwrap();
    assert_eq!((breakdown.unclamped, breakdown.value), (0.1, 0.1));
    assert_eq!(breakdown.modifiers.len(), 1000);
}
