//! What an absence does.

use bevy::prelude::*;
use bevy_buffs::{offline::Outcome, prelude::*};

use crate::game::{Game, at_any_rate, time};

const AWAY: &str = r#"(
    stats: {"str": (base: 20), "work": (base: 1)},
    effects: {
        "potion": (duration: "10m", modifiers: [(stat: "str", op: Flat(10))]),
        "sip": (duration: "1m", modifiers: [(stat: "str", op: Flat(1))]),
        "charm": (duration: "10m", modifiers: [(stat: "str", op: Flat(1))], stacking: Separate),
        "poison": (duration: 8, tick: (every: 1, amount: 5), tags: ["toxin"]),
        "blessing": (duration: "7d"),
        "ring": (duration: "permanent"),
        "frozen": (duration: "10m", offline: Freeze, tags: ["toxin"], blocks: ["late"]),
        "fragile": (duration: "10m", offline: Drop),
        "mine": (duration: "permanent", tick: (every: 10, amount: 3, rate: "work"), offline: Run, exclusive: (group: "job", rank: 1)),
        "strike": (duration: "1h", offline: Freeze, exclusive: (group: "job", rank: 2)),
        "coffee": (duration: "1h", modifiers: [(stat: "work", op: PercentAdd(1))]),
        "iced": (duration: "1h", modifiers: [(stat: "work", op: PercentAdd(1))], offline: Freeze),
        "drip": (duration: "permanent", tick: (every: "1ms"), offline: Run),
        "brewing": (duration: "1m", then: "cure"),
        "cure": (duration: "1h", removes: ["toxin"], tags: ["late"]),
        "to_freeze": (duration: "1m", then: "iced"),
        "to_drop": (duration: "1m", then: "fragile"),
        "to_run": (duration: "1m", then: "mine"),
    },
)"#;

#[test]
fn the_ten_minute_potion_has_four_left_after_six() {
    let mut game = Game::new(AWAY);
    for id in ["potion", "sip", "ring"] {
        game.apply("hero", id);
    }
    game.away("6m");
    let potion = game.effect("hero", "potion");
    assert_eq!(
        (potion.remaining(), potion.duration()),
        (Some(time("4m")), Some(time("10m")))
    );
    assert_eq!(
        (game.stat("hero", "str"), game.ends()),
        (30.0, vec![("sip", EndReason::AgedOut)])
    );
    assert_eq!(game.take::<EffectApplied>(), []);

    let report = game.get::<AwayReport>("hero");
    assert_eq!(game.take::<AwayReport>(), std::slice::from_ref(&report));
    assert_eq!((report.away, report.applied), (time("6m"), time("6m")));
    assert!(!report.capped && !report.clock_went_back);
    let changes = Vec::from_iter(
        report
            .changes
            .iter()
            .map(|c| (c.outcome, c.before, c.after)),
    );
    assert!(report.changes[2].to_string().ends_with(": permanent"));
    let expected = [
        (Outcome::Shortened, Some(time("10m")), Some(time("4m"))),
        (Outcome::Expired, Some(time("1m")), None),
        (Outcome::Unaged, None, None),
    ];
    assert_eq!(changes, expected);
}

#[test]
fn logging_off_poisoned_does_no_damage() {
    at_any_rate(AWAY, |game| {
        game.apply("hero", "poison");
        game.play("2.5");
        game.away("6h");
        game.play("1");
        assert_eq!(
            (game.ticks("hero", "poison"), game.ids("hero")),
            ((2, 10.0), vec![])
        );
    });
}

#[test]
fn ticks_after_a_short_absence_keep_their_places() {
    at_any_rate(AWAY, |game| {
        game.apply_from("hero", "poison", "spider");
        game.play("2.5");
        game.away("3");
        assert_eq!(
            game.effect("hero", "poison").source(),
            Some(game.id("spider"))
        );
        game.play("0.499");
        assert_eq!(game.ticks("hero", "poison").0, 2);
        game.play("1ms");
        assert_eq!(game.ticks("hero", "poison").0, 3);
        game.play("3");
        assert_eq!(game.ticks("hero", "poison").0, 5);
    });
}

#[test]
fn a_clock_wound_back_adds_nothing_and_each_later_absence_counts_once() {
    let mut game = Game::new(AWAY);
    game.apply("hero", "potion");
    game.away("-8h");
    assert!(game.get::<AwayReport>("hero").clock_went_back);
    assert_eq!(game.remaining("hero", "potion"), time("10m"));
    game.away("1m");
    game.away("2");
    assert_eq!(game.remaining("hero", "potion"), time("8m 58s"));
}

#[test]
fn an_absence_is_capped_by_the_live_entity() {
    for (decay, left, capped) in [
        (OfflineDecay::default(), "6d", true),
        (OfflineDecay::capped(time("2d")), "5d", true),
        (OfflineDecay::uncapped(), "4d", false),
    ] {
        let mut game = Game::new(AWAY);
        game.apply("hero", "blessing");
        let saved = game.save();
        game.relaunch(game.now() + time("3d"));
        game.load(&saved);
        game.spawn("hero", decay);
        game.update();
        let report = game.get::<AwayReport>("hero");
        assert_eq!(
            (game.remaining("hero", "blessing"), report.away),
            (time(left), time("3d"))
        );
        assert_eq!(report.capped, capped);
    }
}

#[test]
fn with_decay_off_everything_comes_back_exactly_as_saved() {
    let mut game = Game::new(AWAY);
    game.apply("hero", "potion");
    game.apply("hero", "fragile");
    game.play("1");
    let saved = game.save();
    game.relaunch(game.now() + time("6m"));
    game.load(&saved);
    game.spawn("hero", OfflineDecay::off());
    game.update();
    game.suspend("1h");
    assert_eq!(game.remaining("hero", "potion"), time("599"));
    assert_eq!(game.remaining("hero", "fragile"), time("599"));
}

#[test]
fn ageing_ends_one_instance_and_spares_its_twin() {
    let mut game = Game::new(AWAY);
    game.apply("hero", "charm");
    game.away("5m");
    game.apply("hero", "charm");
    game.away("6m");
    assert_eq!(
        (game.remaining("hero", "charm"), game.stat("hero", "str")),
        (time("4m"), 21.0)
    );
}

#[test]
fn freeze_keeps_and_drop_ends() {
    let mut game = Game::new(AWAY);
    game.apply("hero", "frozen");
    game.apply("hero", "fragile");
    game.away("0");
    assert_eq!(game.ends(), [("fragile", EndReason::Dropped)]);
    game.away("6m");
    assert_eq!(game.remaining("hero", "frozen"), time("10m"));
}

#[test]
fn a_payout_is_split_at_the_boosters_expiry_and_comes_as_one_event() {
    let mut game = Game::new(AWAY);
    game.apply("camp", "mine");
    game.apply("camp", "coffee");
    game.away("8h");
    let paid = Vec::from_iter(
        game.take::<EffectTicked>()
            .iter()
            .map(|t| (t.count, t.amount)),
    );
    assert_eq!(paid, [(3240, 9720.0)]);
}

#[test]
fn what_is_frozen_neither_boosts_nor_suppresses_nor_blocks_nor_is_removed() {
    let mut game = Game::new(AWAY);
    for id in ["mine", "iced", "strike", "frozen", "brewing"] {
        game.apply("camp", id);
    }
    game.update();
    game.take::<StatChanged>();
    game.suspend("30m");
    assert_eq!(game.ticks("camp", "mine").0, 180);
    assert_eq!(
        game.ids("camp"),
        ["mine", "iced", "strike", "frozen", "cure"]
    );
    assert!(game.effect("camp", "mine").is_suppressed());
    assert_eq!(
        (game.stat("camp", "work"), game.take::<StatChanged>()),
        (2.0, vec![])
    );
}

#[test]
fn a_follow_up_that_starts_while_away_obeys_its_own_policy() {
    let mut game = Game::new(AWAY);
    for id in ["to_freeze", "to_drop", "to_run"] {
        game.apply("camp", id);
    }
    game.away("11m");
    assert_eq!(
        (game.ids("camp"), game.remaining("camp", "iced")),
        (vec!["iced", "mine"], time("1h"))
    );
    assert_eq!(game.ticks("camp", "mine").0, 60);
    assert_eq!(game.ends().last(), Some(&("fragile", EndReason::Dropped)));
    let report = game.get::<AwayReport>("camp");
    assert_eq!(
        report
            .changes
            .iter()
            .filter(|c| c.outcome == Outcome::Started)
            .count(),
        2
    );
}

#[test]
fn eighty_six_million_ticks_are_one_step() {
    let mut game = Game::new(AWAY);
    game.apply("camp", "drip");
    game.away("1d");
    assert_eq!(game.ticks("camp", "drip").0, 86_400_000);
}

#[test]
fn a_hidden_tab_is_an_absence_and_a_hiccup_is_not() {
    let mut game = Game::new(AWAY);
    for id in ["potion", "poison", "fragile"] {
        game.apply("hero", id);
    }
    game.play("1");
    game.take::<ActorReady>();
    game.suspend("2m");
    assert_eq!(
        (game.remaining("hero", "potion"), game.take::<AwayReport>()),
        (time("599"), vec![])
    );
    game.suspend("6m");
    assert_eq!(
        (
            game.remaining("hero", "potion"),
            game.ticks("hero", "poison").0
        ),
        (time("239"), 1)
    );
    assert_eq!(
        (game.ids("hero"), game.take::<ActorReady>()),
        (vec!["potion"], vec![])
    );
}

#[test]
fn what_the_first_frame_back_plays_is_not_also_away() {
    for speed in [1.0, 2.0] {
        let mut game = Game::new(AWAY);
        game.apply("hero", "potion");
        let mut virtual_time = game.world().resource_mut::<Time<Virtual>>();
        virtual_time.set_max_delta(time("250ms"));
        virtual_time.set_relative_speed_f64(speed);
        game.step(time("6m"));
        let played = game.world().resource::<Time<Virtual>>().delta();
        let away = time("6m") - played.div_f64(speed);
        assert!(played >= time("250ms") && played <= time("500ms"));
        assert_eq!(game.get::<AwayReport>("hero").away, away);
        assert_eq!(
            game.remaining("hero", "potion"),
            time("10m") - away - played
        );
    }
}

#[test]
fn a_game_that_is_paused_but_drawing_is_not_away() {
    let mut game = Game::new(AWAY);
    game.apply("hero", "potion");
    game.world().resource_mut::<Time<Virtual>>().pause();
    game.frame = time("1m");
    game.play("1h");
    game.away("0");
    assert_eq!(game.remaining("hero", "potion"), time("10m"));
}

#[test]
fn the_threshold_can_be_turned_off() {
    let mut game = Game::with(AWAY, |plugin| plugin.absence_threshold(None));
    game.apply("hero", "potion");
    game.suspend("6m");
    assert_eq!(game.remaining("hero", "potion"), time("10m"));
}
