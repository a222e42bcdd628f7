use bevy_buffs::{
    cooldown::LatestReset,
    definition::{CooldownDefinition, Resets, Weekday},
    offline::Outcome,
    prelude::*,
};

use super::{in_both_schedules, plain};
use crate::game::{Game, time};

const GIFTS: &str = r#"(
    pools: {"gold": ()},
    effects: {"servant": (duration: "permanent", offline: Run, tick: (every: "1h"), on: [(when: Ticked, cooldown: "wage", do: [Gain("gold", 1)])])},
    cooldowns: {
        "gift": (resets: Daily("12:00"), charges: 2),
        "wage": (resets: Daily("12:00")),
        "raid": (resets: Weekly(Tue, "15:00")),
        "dash": (duration: 5),
    },
)"#;

fn charges(game: &mut Game, id: &str) -> u32 {
    game.status("hero", id).charges()
}

#[test]
fn a_daily_reset_minds_neither_pause_speed_nor_skips() {
    in_both_schedules(GIFTS, plain, |game| {
        game.actor("hero").insert(TimeScale::new(3.0));
        ["gift", "gift", "dash"]
            .iter()
            .for_each(|id| game.try_use("hero", id).unwrap());
        game.play("10");
        game.pause("10");
        game.actor("hero").advance(time("9h")).unwrap();
        game.actor("hero")
            .shorten_cooldown("gift", time("9h"))
            .unwrap();
        assert_eq!(
            game.try_use("hero", "gift").unwrap_err().wait(),
            Some(time("14380"))
        );
        assert_eq!(game.take::<CooldownReady>().len(), 1);
        game.away("14379");
        assert_eq!(charges(game, "gift"), 0);
        game.pause("1");
        assert_eq!(
            Vec::from_iter(
                game.take::<CooldownReady>()
                    .iter()
                    .map(|it| (it.count, it.charges))
            ),
            [(2, 2)]
        );
        game.try_use("hero", "gift").unwrap();
        let status = game.status("hero", "gift");
        assert_eq!(
            (status.remaining(), status.fraction_remaining()),
            (time("1d"), 1.0)
        );
        game.actor("hero").reset_cooldown("gift").unwrap();
        assert_eq!(charges(game, "gift"), 2);
    });
}

#[test]
fn a_weekly_reset_is_not_held_back_by_the_cap_or_by_ageing_that_is_off() {
    in_both_schedules(GIFTS, plain, |game| {
        game.try_use("hero", "raid").unwrap();
        game.away("4d");
        assert_eq!(game.status("hero", "raid").remaining(), time("7h"));
        game.away("2d");
        let change = game.get::<AwayReport>("hero").changes[0];
        assert_eq!(
            (charges(game, "raid"), change.outcome),
            (1, Outcome::Expired)
        );
        game.try_use("hero", "raid").unwrap();
        game.actor("hero").insert(OfflineDecay::off());
        game.update();
        game.suspend("7d");
        assert_eq!(charges(game, "raid"), 1);
    });
}

#[test]
fn turning_the_clock_back_earns_no_second_reset_even_if_it_was_full() {
    for spent_before in [0, 1] {
        in_both_schedules(GIFTS, plain, |game| {
            game.id("hero");
            (0..spent_before).for_each(|_| game.try_use("hero", "wage").unwrap());
            game.away("5h");
            game.away("-5h");
            game.try_use("hero", "wage").unwrap();
            assert_eq!(game.status("hero", "wage").remaining(), time("28h"));
            game.away("5h");
            assert_eq!(charges(game, "wage"), 0);
            game.away("23h");
            assert_eq!(charges(game, "wage"), 1);
        });
    }
}

#[test]
fn while_the_clock_is_unknown_no_reset_is_granted() {
    in_both_schedules(GIFTS, plain, |game| {
        game.id("hero");
        game.away("3h 59m 55s");
        game.try_use("hero", "wage").unwrap();
        let later = game.now() + time("10");
        game.world().insert_resource(WallClock::unknown());
        game.play("10");
        game.try_use("newcomer", "wage").unwrap();
        assert_eq!(
            (
                charges(game, "wage"),
                game.try_use("newcomer", "wage").unwrap_err().wait()
            ),
            (0, None)
        );
        game.world().insert_resource(WallClock::manual(later));
        game.update();
        assert_eq!(charges(game, "wage"), 1);
    });
}

#[test]
fn a_rule_finds_each_reset_of_an_absence_at_its_instant() {
    in_both_schedules(GIFTS, plain, |game| {
        game.actor("hero")
            .get_mut::<OfflineDecay>()
            .unwrap()
            .set_cap(None);
        game.apply("hero", "servant");
        game.suspend("3d");
        assert_eq!((game.pool("hero", "gold"), charges(game, "wage")), (4.0, 0));
    });
}

#[test]
fn a_patch_may_turn_a_duration_into_a_reset_and_back() {
    const BEFORE: &str = r#"(cooldowns: {"wage": (duration: "24h")})"#;
    let mut old = Game::new(BEFORE);
    old.try_use("hero", "wage").unwrap();
    for (away, left) in [("3h", "1h"), ("5h", "0")] {
        let mut game = Game::new(GIFTS);
        game.relaunch(old.now() + time(away));
        game.load(&old.save());
        game.id("hero");
        assert!(game.actor("hero").contains::<LatestReset>());
        game.redefine(BEFORE);
        game.play("1");
        assert_eq!(
            game.status("hero", "wage").remaining(),
            time(left).saturating_sub(time("1"))
        );
    }
}

#[test]
fn an_offset_moves_the_time_and_the_day() {
    for (resets, wait) in [
        (Resets::Daily("8:00".into()), "24h"),
        (Resets::Daily("04:00+09:00".into()), "11h"),
        (Resets::Daily("23:30-05:30".into()), "21h"),
        (Resets::Weekly(Weekday::Fri, "08:01Z".into()), "1m"),
        (Resets::Weekly(Weekday::Sat, "00:00+14:00".into()), "2h"),
        (Resets::Weekly(Weekday::Thu, "23:00-10:00".into()), "1h"),
        (Resets::Weekly(Weekday::Mon, "00:00".into()), "2d 16h"),
    ] {
        let cooldown = CooldownDefinition::new("gift", time("0")).with_resets(resets.clone());
        assert_eq!(cooldown.resets(), Some(&resets));
        let set = DefinitionSet::new("built").with_cooldown(cooldown);
        let mut game = Game::with("()", move |plugin| plugin.define(set.clone()));
        game.try_use("hero", "gift").unwrap();
        assert_eq!(
            game.status("hero", "gift").remaining(),
            time(wait),
            "{resets}"
        );
    }
}

#[test]
fn a_reset_excludes_other_clocks_and_needs_a_real_time_of_day() {
    let refusal = |fields: String| {
        Definitions::from_ron(&format!(r#"(cooldowns: {{"gift": ({fields})}})"#))
            .unwrap_err()
            .to_string()
    };
    for field in ["duration", "scale", "rate"] {
        let error = refusal(format!(r#"resets: Daily("04:00"), {field}: 5"#));
        assert!(
            error.contains(r#"cooldown "gift": resets:"#) && error.contains(field),
            "{error}"
        );
    }
    for text in [
        "",
        "4",
        "24:00",
        "04:60",
        "04:0",
        "4am",
        "04:00+9",
        "04:00 PST",
        "04:00Z1",
        "-04:00",
        "04:00++09:00",
        "０4:00",
    ] {
        assert!(
            refusal(format!("resets: Daily({text:?})")).contains("not a time of day"),
            "{text}"
        );
    }
}

fn set_clock(game: &mut Game, now: WallTime) {
    game.world().insert_resource(WallClock::manual(now));
    game.update();
}

#[test]
fn one_wrong_reading_of_the_clock_costs_at_most_two_days_of_gifts() {
    let wrong = |now: WallTime| {
        let ahead = ["20h", "47h", "1y"].map(|by| now + time(by));
        [
            &ahead[..],
            &[
                now - time("50y"),
                WallTime::from_unix(std::time::Duration::MAX),
            ],
        ]
        .concat()
    };
    for (reading, restart) in wrong(crate::game::START)
        .into_iter()
        .flat_map(|it| [(it, false), (it, true)])
    {
        let mut game = Game::new(GIFTS);
        game.try_use("hero", "wage").unwrap();
        let now = game.now();
        for now in [reading, now] {
            match restart {
                true => game.away_until(now),
                false => set_clock(&mut game, now),
            }
        }
        _ = game.try_use("hero", "wage");
        assert!(game.status("hero", "wage").remaining() <= time("2d"));
        let claims = (0..7).filter(|_| {
            game.away("1d");
            game.try_use("hero", "wage").is_ok()
        });
        assert!(claims.count() >= 6, "after {reading:?}");
    }
}

#[test]
fn a_day_on_and_back_gives_no_reset_twice_at_any_hour() {
    for hour in 0..24 {
        let mut game = Game::new(GIFTS);
        game.id("hero");
        game.away(&format!("{hour}h"));
        game.try_use("hero", "wage").unwrap();
        let claims = ["1d", "-1d"].repeat(3).into_iter().filter(|turn| {
            game.away(turn);
            game.try_use("hero", "wage").is_ok()
        });
        assert_eq!(claims.count(), 1);
    }
}

#[test]
fn a_patch_that_moves_a_reset_gives_at_most_one_a_period() {
    // The last reset was at 12:00, and it is 13:00.
    for (new_time, wait) in [("14:00", "25h"), ("10:00", "45h"), ("12:00", "23h")] {
        for (is_spent, is_hot) in [(true, true), (true, false), (false, true), (false, false)] {
            let mut game = Game::new(GIFTS);
            game.try_use("hero", "wage").unwrap();
            game.suspend("5h");
            if is_spent {
                game.try_use("hero", "wage").unwrap();
            }
            let patch = GIFTS.replace(
                r#""wage": (resets: Daily("12:00")"#,
                &format!(r#""wage": (resets: Daily("{new_time}")"#),
            );
            match is_hot {
                true => game.redefine(&patch),
                false => game = game.patched(&patch, "0"),
            }
            if !is_spent {
                game.try_use("hero", "wage").unwrap();
            }
            assert_eq!(game.status("hero", "wage").remaining(), time(wait));
            game.suspend("2h");
            assert_eq!(
                game.status("hero", "wage").remaining(),
                time(wait) - time("2h")
            );
        }
    }
}

/// How often the wage can be claimed again, with a try after each turn of the clock.
fn claims_after(mut game: Game, turns: &[&str], is_restarted: bool) -> usize {
    game.try_use("hero", "wage").unwrap();
    let claims = turns.iter().filter(|turn| {
        let now = match turn.strip_prefix('-') {
            Some(back) => game.now() - time(back),
            None => game.now() + time(turn),
        };
        match is_restarted {
            true => game.away_until(now),
            false => set_clock(&mut game, now),
        }
        game.try_use("hero", "wage").is_ok()
    });
    claims.count()
}

#[test]
fn a_clock_that_is_turned_far_back_and_corrected_gives_no_reset() {
    for is_restarted in [false, true] {
        let turns = ["-3d", "3d", "-1y", "1y", "1d"];
        assert_eq!(claims_after(Game::new(GIFTS), &turns, is_restarted), 1);
    }
}

#[test]
fn a_game_that_counts_time_once_forgets_no_reset() {
    for is_restarted in [false, true] {
        let game = Game::with(GIFTS, BuffsPlugin::count_time_once);
        let turns = ["-3d", "1d", "1d", "1d", "1d"];
        assert_eq!(claims_after(game, &turns, is_restarted), 1);
    }
}
