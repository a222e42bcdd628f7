//! Actors that come back together, or one after the other, and what the game is told.

use bevy::prelude::*;
use bevy_buffs::{prelude::*, rule::EffectRepeated};

use super::{COLONY, build, come_back, game};
use crate::game::{Game, Heal, at_any_rate, time};

fn tenancy() -> Game {
    let mut game = game();
    game.apply_from("tenant", "rent", "lord");
    game.apply_from("tenant", "lease", "lord");
    game.delay("tenant", "5m", "lord", 1);
    game
}

#[test]
fn a_lord_who_is_spawned_late_gets_his_due_and_within_30_frames_keeps_his_lease() {
    for frames in [0, 1, 29, 31, 100] {
        let mut game = tenancy();
        come_back(&mut game, "10m");
        game.spawn("tenant", ());
        (0..frames).for_each(|_| game.update());
        assert_eq!(game.take::<ActorReady>().len(), usize::from(frames > 30));
        let lord = game.id("lord");
        game.update();
        let healed = Vec::from_iter(game.take::<Heal>().iter().map(|it| it.entity));
        assert_eq!(
            (game.pool("lord", "gold"), healed, game.ids("tenant")),
            (
                50.0,
                vec![lord],
                ["rent", "lease"][..if frames > 30 { 1 } else { 2 }].to_vec()
            ),
            "{frames} frames"
        );
    }
}

#[test]
fn what_an_absent_key_is_owed_is_saved_in_one_sum_and_paid_once() {
    let mut game = game();
    game.apply_from("tenant", "rent", "lord");
    for _ in 0..2 {
        come_back(&mut game, "10m");
        game.spawn_alone("tenant");
        game.step(time("2m"));
    }
    assert_eq!(game.save().matches("Gain(").count(), 1);
    assert_eq!(game.pool("lord", "gold"), 120.0);
    game.away("0");
    assert_eq!(game.pool("lord", "gold"), 120.0);
}

#[test]
fn definitions_that_come_some_frames_late_still_pay_for_the_absence() {
    let mut game = game();
    build(&mut game, "bank", "mint");
    let mut later = Game::new("()").outfitted(Pools::new(["gold"]));
    later.relaunch(game.now() + time("1h"));
    later.load(&game.save());
    ["lord", "bank"]
        .into_iter()
        .for_each(|name| _ = later.spawn(name, ()));
    (0..3).for_each(|_| later.update());
    later.redefine(COLONY);
    assert_eq!(later.pool("lord", "gold"), 300.0);
}

#[test]
fn reports_have_the_true_gains_and_losses_and_one_sums_them_all() {
    let mut game = game();
    build(&mut game, "forge", "smelt");
    build(&mut game, "north", "mint");
    build(&mut game, "south", "mint");
    game.away("1h");
    let report = game.get::<AwayReport>("lord");
    let moved = |id: &str| {
        report
            .pools
            .iter()
            .find(|it| it.id == id)
            .map(|it| [it.after - it.before, it.gained, it.lost])
    };
    assert_eq!(moved("ore"), Some([-7200.0, 3600.0, 10_800.0]));
    assert_eq!(moved("gold"), Some([600.0, 600.0, 0.0]));

    let [whole] = &game.take::<ReturnReport>()[..] else {
        panic!("one for all")
    };
    assert_eq!(
        (whole.actors, whole.away, whole.capped),
        (4, time("1h"), false)
    );
    let mint = whole.payouts.iter().find(|it| it.id == "mint").unwrap();
    let bars = whole.pools.iter().find(|it| it.id == "bars").unwrap();
    assert_eq!((mint.count, mint.amount, bars.gained), (120, 600.0, 3600.0));
}

#[test]
fn the_older_actor_goes_first_in_whatever_order_they_are_spawned_again() {
    let mut game = game();
    build(&mut game, "zed", "mint");
    build(&mut game, "abe", "mint");
    come_back(&mut game, "1m");
    let [abe, _, zed] = ["abe", "lord", "zed"].map(|name| game.spawn(name, ()));
    game.update();
    assert_eq!(
        Vec::from_iter(game.take::<EffectTicked>().iter().map(|it| it.entity)),
        [zed, abe]
    );
}

#[test]
fn a_totems_aura_ends_at_the_instant_of_its_countdown() {
    at_any_rate(COLONY, |game| {
        game.id("hero");
        let totem = game
            .world()
            .spawn(Countdown::once(time("0.55")).with_despawn())
            .id();
        game.apply("hero", Apply::new("aura").source(totem));
        game.play("2");
        assert_eq!(
            (game.ticks("hero", "aura").0, game.ends()),
            (5, vec![("aura", EndReason::SourceGone)])
        );
    });
}

#[test]
fn a_party_skips_on_one_timeline() {
    let mut game = game();
    build(&mut game, "bank", "mint");
    game.apply("lord", "double");
    let both = ["lord", "bank"].map(|name| game.id(name));
    let skipped = game.world().advance_together(both, time("3h")).unwrap();
    assert_eq!((skipped.len(), game.pool("lord", "gold")), (2, 1500.0));
    game.world().commands().age_together(both, time("1h"));
    game.world().commands().advance_together(both, time("1h"));
    game.world().flush();
    assert_eq!(game.pool("lord", "gold"), 1800.0);
}

#[test]
fn swapping_gear_for_an_equal_piece_crosses_no_level() {
    let mut game = game();
    let [old, new] = [(); 2].map(|()| game.world().spawn_empty().id());
    let bonus = Modifier::new("top", Op::Flat(50.0));
    game.command("hero", |hero| {
        _ = hero.add_modifier(old, bonus).set_pool("health", 70.0)
    });
    game.play("1");
    game.take::<EffectApplied>();
    game.command("hero", |hero| {
        _ = hero.remove_modifiers(old).add_modifier(new, bonus)
    });
    game.play("1");
    assert_eq!(
        (game.ids("hero"), game.ends(), game.take::<EffectApplied>()),
        (vec!["hurt"], vec![], vec![])
    );
}

#[test]
fn the_memory_of_an_absence_does_not_grow_with_its_length() {
    let [short, long] = ["2h", "20h"].map(|away| {
        let mut game = game();
        (0..20).for_each(|number| _ = game.apply(&number.to_string(), "loop"));
        let peak = allocation_counter::measure(|| game.suspend(away)).bytes_max;
        let untold: u64 = game
            .take::<EffectRepeated>()
            .iter()
            .map(|it| it.instances)
            .sum();
        assert_eq!(untold + game.ends().len() as u64, 2 * time(away).as_secs());
        assert_eq!(game.count::<Effect>(), 20);
        peak
    });
    assert!(long < short * 3 / 2, "{short} bytes, and then {long}");
}

#[test]
fn a_large_amount_is_saved_with_every_digit() {
    let mut game = game();
    game.gain("lord", "gold", 1e300);
    game.gain("lord", "gold", 0.25);
    game.away("1");
    game.drain("lord", "gold", 4e299);
    assert_eq!(game.pool("lord", "gold"), 6e299);
    assert!(
        game.save()
            .contains(&format!("\"6{}.25\"", "0".repeat(299)))
    );
}
