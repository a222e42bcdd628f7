use bevy::prelude::*;
use bevy_buffs::{prelude::*, stat::Origin};

use crate::game::{Game, at_any_rate};

const STATS: &str = r#"(
    stats: {
        "rating": (from: {"str": 1, "power": 1}),
        "str": (name: "strength", base: 20),
        "power": (from: {"str": 2}),
        "armor": (base: 10, min: 0, max: 30),
    },
    effects: {
        "ring": (duration: "permanent", modifiers: [(stat: "str", op: Flat(10))]),
        "twin": (duration: "permanent", modifiers: [(stat: "str", op: Flat(10))]),
        "talents": (duration: "permanent", modifiers: [(stat: "str", op: PercentAdd(0.1)), (stat: "str", op: PercentAdd(0.15))]),
        "rage": (duration: 3, modifiers: [(stat: "str", op: PercentMult(0.2))], max_stacks: 99),
        "surge": (duration: 2, modifiers: [(stat: "armor", op: Flat(500))]),
        "frog": (duration: 9, modifiers: [(stat: "str", op: Override(1))]),
        "ox": (duration: 5, modifiers: [(stat: "str", op: Override(50))]),
    },
)"#;

fn changes(game: &mut Game) -> Vec<(&'static str, f64, f64)> {
    game.update();
    let changes = game.take::<StatChanged>();
    changes
        .iter()
        .map(|c| (c.id.as_str(), c.old, c.new))
        .collect()
}

#[test]
fn modifiers_come_and_go_with_their_effects() {
    at_any_rate(STATS, |game| {
        for id in ["rage", "talents", "ring"] {
            game.apply("hero", id);
        }
        assert_eq!(game.stat("hero", "str"), 45.0);
        game.play("3");
        assert_eq!(game.stat("hero", "str"), 37.5);
        game.actor("hero").remove_effect("ring").unwrap();
        assert_eq!(game.stat("hero", "str"), 25.0);
    });
}

#[test]
fn an_effects_stacks_and_magnitude_scale_its_modifiers() {
    let mut game = Game::new(STATS);
    game.apply("hero", Apply::new("rage").stacks(3).magnitude(2.5));
    assert_eq!(game.stat("hero", "str"), 67.5);
}

#[test]
fn the_newest_override_wins_and_reapplying_does_not_renew() {
    let mut game = Game::new(STATS);
    game.apply("hero", "frog");
    game.apply("hero", Apply::new("ox").magnitude(3.0));
    game.apply("hero", "frog");
    assert_eq!(game.stat("hero", "str"), 50.0);
    game.away("1");
    assert_eq!(game.stat("hero", "str"), 50.0);
    game.play("4");
    assert_eq!(game.stat("hero", "str"), 1.0);
}

#[test]
fn a_diamond_of_derived_stats_sends_one_event_for_each() {
    let mut game = Game::new(STATS);
    assert_eq!(game.stat("hero", "rating"), 60.0);
    assert_eq!(changes(&mut game), []);
    game.apply("hero", "ring");
    let expected = [
        ("str", 20.0, 30.0),
        ("power", 40.0, 60.0),
        ("rating", 60.0, 90.0),
    ];
    assert_eq!(changes(&mut game), expected);
}

#[test]
fn swapping_a_buff_for_an_equal_one_shows_no_dip() {
    let mut game = Game::new(STATS);
    game.apply("hero", "ring");
    changes(&mut game);
    let hero = game.id("hero");
    let swap = move |mut commands: Commands| {
        commands
            .entity(hero)
            .remove_effect("ring")
            .apply_effect("twin");
    };
    let look = |stats: Single<&Stats>| assert_eq!(stats.get("str"), Ok(30.0));
    game.app.add_systems(Update, (look, swap, look).chain());
    assert_eq!(changes(&mut game), []);
    assert_eq!(game.ids("hero"), ["twin"]);
}

#[test]
fn stats_are_right_when_observers_hear_of_a_change() {
    let mut game = Game::new(STATS);
    game.app
        .add_observer(|applied: On<EffectApplied>, stats: Query<&Stats>| {
            assert_eq!(stats.get(applied.entity).unwrap().get("rating"), Ok(72.0));
        })
        .add_observer(|ended: On<EffectEnded>, stats: Query<&Stats>| {
            assert_eq!(stats.get(ended.entity).unwrap().get("rating"), Ok(60.0));
        });
    game.apply("hero", "rage");
    game.play("3");
    assert_eq!(game.ends().len(), 1);
}

#[test]
fn an_unknown_stat_or_a_bad_base_is_an_error() {
    let mut game = Game::new(STATS);
    let mut stats = game.get::<Stats>("hero");
    let unknown = stats.get("armour").unwrap_err();
    assert!(unknown.to_string().contains(r#"the nearest is "armor""#));
    assert_eq!(stats.set_base("armour", 1.0), Err(unknown));
    assert!(matches!(
        stats.set_base("str", f64::NAN),
        Err(StatError::NotFinite(_))
    ));
    assert_eq!(stats.get("str"), Ok(20.0));
    assert_eq!(Stats::default().get("str"), Err(StatError::NotLoaded));
}

#[test]
fn stats_can_be_read_at_spawn_and_pick_up_effects_that_came_first() {
    let mut game = Game::new(STATS);
    let ogre = game.world().spawn(Stats::default().with_base("str", 40.0));
    assert_eq!(ogre.get::<Stats>().unwrap().get("power"), Ok(80.0));

    let mut late = game.world().spawn_empty();
    late.apply_effect("ring").unwrap();
    let late = late.insert(Stats::default()).id();
    game.update();
    assert_eq!(
        game.world().get::<Stats>(late).unwrap().get("str"),
        Ok(30.0)
    );
}

#[test]
fn a_breakdown_gives_each_part_with_its_origin() {
    let mut game = Game::new(STATS);
    let rage = game.apply("hero", "rage");
    let talents = game.apply("hero", "talents");
    let belt = game.world().spawn_empty().id();
    game.command("hero", |hero| {
        _ = hero.add_modifier(belt, Modifier::new("str", Op::Flat(10.0)))
    });
    game.apply("hero", "surge");

    let stats = game.get::<Stats>("hero");
    let strength = stats.breakdown("str").unwrap();
    let parts = Vec::from_iter(
        strength
            .modifiers
            .iter()
            .map(|m| (m.origin, m.op, m.amount)),
    );
    let expected = [
        (Origin::Source(belt), Op::Flat(10.0), 10.0),
        (Origin::Effect(talents), Op::PercentAdd(0.1), 3.0),
        (Origin::Effect(talents), Op::PercentAdd(0.15), 4.5),
        (Origin::Effect(rage), Op::PercentMult(0.2), 7.5),
    ];
    assert_eq!(
        (strength.base, &parts[..], strength.value),
        (20.0, &expected[..], 45.0)
    );
    let input = stats.breakdown("power").unwrap().inputs.remove(0);
    assert_eq!((input.id.as_str(), input.amount), ("str", 90.0));
    let armor = stats.breakdown("armor").unwrap();
    assert_eq!((armor.unclamped, armor.value), (510.0, 30.0));
}

#[test]
fn an_effect_describes_its_modifiers() {
    let mut game = Game::new(STATS);
    let definitions = Definitions::from_ron(STATS).unwrap();
    let mut describe = |apply: Apply| {
        let instance = game.apply("hero", apply);
        game.world()
            .get::<Effect>(instance)
            .unwrap()
            .describe(&definitions)
    };
    assert_eq!(
        describe(Apply::new("talents").magnitude(2.0)),
        ["+20% strength", "+30% strength"]
    );
    assert_eq!(describe(Apply::new("rage").stacks(2)), ["x1.44 strength"]);
    assert_eq!(describe("surge".into()), ["+500 armor"]);
    assert_eq!(describe("frog".into()), ["strength = 1"]);
}

#[test]
fn direct_edits_are_announced_for_whichever_of_many_actors_have_them() {
    let mut game = Game::new(STATS);
    let actors = Vec::from_iter((0..70).map(|_| game.world().spawn(Stats::default()).id()));
    game.update();
    for stride in 1..70_u8 {
        let edited = Vec::from_iter(actors.iter().copied().step_by(stride.into()));
        for &actor in &edited {
            let mut stats = game.world().get_mut::<Stats>(actor).unwrap();
            stats.set_base("str", 100.0 + f64::from(stride)).unwrap();
        }
        game.update();
        let changes = game.take::<StatChanged>().into_iter();
        let announced = changes.filter(|it| it.id == "str").map(|it| it.entity);
        assert_eq!(Vec::from_iter(announced), edited);
    }
}
