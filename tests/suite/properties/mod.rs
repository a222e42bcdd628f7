//! The laws as a game sees them, over random definitions and scripts. `src/engine/laws.rs` has the
//! simulation's own. The seed is fixed. Set both `PROPTEST_CASES` and `PROPTEST_RNG_SEED` to search further, as
//! `.ci/run` does.

mod generate;
mod pools;
mod rules;
mod run;

use std::time::Duration;

use bevy_buffs::{
    checkpoint::Trial,
    offline::{Outcome, Timed},
    prelude::*,
};
pub use generate::config;
use generate::{
    ACTORS, ALL_POLICIES, Act, EFFECTS, LEVELS, LINKS, Rules, STATS, definitions, definitions_with,
    frames, held_cooldown, script, span,
};
use pools::PoolFields;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
};
use run::{Encoding, Run};

use crate::game::{Game, Listen, START, time};

const NO_DROP: &[Offline] = &[Offline::Age, Offline::Freeze, Offline::Run];
const NO_RUN: &[Offline] = &[Offline::Age, Offline::Freeze, Offline::Drop];
const SAVE: &str = include_str!("../../fixtures/format-1.save.ron");
const SAVED_DEFINITIONS: &str = include_str!("../../fixtures/format-1.buffs.ron");

/// Replaces some of the numbers in a text with awkward ones.
fn edits() -> impl Strategy<Value = Vec<(Index, &'static str)>> {
    const NUMBERS: &[&str] = &[
        "0",
        "1",
        "-1",
        "None",
        "999999999",
        "4294967295",
        "9223372036854775807",
        "18446744073709551615",
        "1e308",
        "-1e308",
        "1e-308",
        "NaN",
    ];
    vec((any::<Index>(), select(NUMBERS)), 1..3)
}

fn edit(text: &str, edits: &[(Index, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (place, number)| {
        let after_colon = text.match_indices(": ").chain(text.match_indices('('));
        let starts = after_colon.map(|(at, mark)| at + mark.len());
        let starts = Vec::from_iter(starts.filter(|&at| text[at..].starts_with(char::is_numeric)));
        let start = *place.get(&starts);
        let length = text[start..].find([',', ')', '}']).unwrap();
        format!("{}{number}{}", &text[..start], &text[start + length..])
    })
}

/// Gives the hero every effect, and then a rough time.
fn assert_plays_on(game: &mut Game) {
    let pools = Pools::new(game.definitions().pools().map(|it| it.id()));
    game.spawn("hero", (TimeScale::new(0.7), pools));
    ["spider", "nest"].iter().for_each(|name| _ = game.id(name));
    let ids = Vec::from_iter(
        game.world()
            .resource::<Definitions>()
            .effects()
            .map(|e| e.id()),
    );
    ids.iter()
        .for_each(|&id| _ = game.actor("hero").apply_effect(id));
    _ = game.try_use("hero", "dash");
    game.step(time("100"));
    let played = game.effects("hero");
    assert!(!game.take::<EffectApplied>().is_empty());
    assert!(
        played
            .iter()
            .all(|it| it.remaining() <= it.duration() && it.stacks() > 0)
    );
    game.away("1y");
    assert_eq!(game.get::<AwayReport>("hero").applied, time("1d"));
    let saved = game.save();
    assert_eq!(Snapshot::from_ron(&saved).unwrap().to_ron().unwrap(), saved);
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn any_cutting_into_frames_gives_the_same_outcome(
        set in definitions(ALL_POLICIES), script in script(ALL_POLICIES), frames in frames(),
    ) {
        let mut whole = Run::of(&set, &script);
        let mut cut = Run::new(&set, frames, Listen::Observers);
        cut.follow(&script);
        prop_assert_eq!(whole.outcome(), cut.outcome());
        whole.play(time("6"));
        cut.play(time("6"));
        prop_assert_eq!(whole.outcome(), cut.outcome());
    }

    #[test]
    fn a_forecast_equals_the_absence_itself(set in definitions(ALL_POLICIES), script in script(ALL_POLICIES), gap in span()) {
        let (mut run, gap) = (Run::of(&set, &script), gap * 3);
        run.game.update();
        let hero = run.game.id("hero");
        let state = |trial: &Trial, hero| {
            let effects = Vec::from_iter(trial.effects(hero).map(|it| (it.id(), it.remaining(), it.stacks(), it.magnitude(), it.is_acting())));
            let (stats, pools) = (trial.stats(hero).unwrap(), Vec::from_iter(trial.pools(hero).unwrap().iter()));
            (effects, Vec::from_iter(stats.iter()), pools, Vec::from_iter(trial.cooldowns(hero).unwrap().iter(Some(stats))))
        };
        let (foreseen, forecast, ends) = run.game.with_trials(|trials| {
            let mut trial = trials.begin();
            trial.away(hero, gap).unwrap();
            let ends = trial.events::<EffectEnded>().filter(|end| end.entity == hero).map(|end| (end.id, end.reason, end.late));
            (state(&trial, hero), trials.forecast(hero, gap).unwrap(), Vec::from_iter(ends))
        });
        let speed = run.game.actor("hero").get::<TimeScale>().map_or(1.0, TimeScale::factor);
        run.away(gap);
        let hero = run.game.id("hero");
        let real_ends = run.game.take::<EffectEnded>().into_iter().filter(|end| end.entity == hero).map(|end| (end.id, end.reason, end.late));
        prop_assert_eq!(&ends, &Vec::from_iter(real_ends));
        prop_assert_eq!(foreseen, run.game.with_trials(|trials| state(&trials.begin(), hero)));
        for id in EFFECTS.into_iter().filter(|_| speed > 0.0) {
            prop_assert_eq!(forecast.until_ended(id), ends.iter().find(|end| end.0 == id).map(|end| gap - end.2));
        }
    }

    #[test]
    fn after_a_load_all_goes_as_if_nothing_had_come_between(
        set in definitions(ALL_POLICIES), before in script(ALL_POLICIES), between in script(ALL_POLICIES), after in script(ALL_POLICIES),
    ) {
        let [mut plain, mut undone] = [(); 2].map(|()| Run::of(&set, &before));
        let checkpoint = Checkpoint::capture(undone.game.world());
        undone.follow(&between);
        checkpoint.load(undone.game.world());
        prop_assert_eq!(Checkpoint::capture(undone.game.world()).checksum(), checkpoint.checksum());
        let [plain, undone] = [&mut plain, &mut undone].map(|run| {
            run.forget_history();
            run.follow(&after);
            run.play(time("3"));
            (run.outcome(), Checkpoint::capture(run.game.world()).checksum())
        });
        prop_assert_eq!(plain, undone);
    }

    #[test]
    fn a_held_cooldown_is_used_at_the_same_instants_in_any_frames(
        set in definitions(ALL_POLICIES), held in held_cooldown(), script in script(ALL_POLICIES), frames in frames(),
    ) {
        let set = set.with_cooldown(held);
        let [whole, cut] = [vec![Duration::MAX], frames].map(|frames| {
            let mut run = Run::new(&set, frames, Listen::Observers);
            run.game.actor("hero").hold_cooldown("held", None).unwrap();
            run.follow(&script);
            run.play(time("6"));
            (run.outcome(), run.game.status("hero", "held"))
        });
        prop_assert_eq!(whole, cut);
    }

    #[test]
    fn a_save_and_restore_with_no_gap_changes_nothing(
        set in definitions(NO_DROP), before in script(NO_DROP), after in script(NO_DROP),
        encoding in select(Encoding::ALL),
    ) {
        let [mut plain, mut reloaded] = [(); 2].map(|()| Run::of(&set, &before));
        reloaded.away_in(Duration::ZERO, encoding);
        prop_assert_eq!(plain.outcome(), reloaded.outcome());
        plain.follow(&after);
        reloaded.follow(&after);
        prop_assert_eq!(plain.outcome(), reloaded.outcome());
    }

    #[test]
    fn with_no_gap_only_drop_effects_end(
        set in definitions_with(ALL_POLICIES, PoolFields::Steady, Rules::None), script in script(NO_DROP),
    ) {
        let mut run = Run::of(&set, &script);
        let kept = |effect: &Effect| effect.definition().unwrap().offline() != Offline::Drop;
        let state = |effect: Effect| (effect.id(), effect.remaining(), effect.stacks());
        let before = Vec::from_iter(run.game.effects("hero").into_iter().filter(kept).map(state));
        run.away(Duration::ZERO);
        prop_assert_eq!(before, Vec::from_iter(run.game.effects("hero").into_iter().map(state)));
    }

    #[test]
    fn running_while_away_is_as_if_played(
        set in definitions(&[Offline::Run]), script in script(&[Offline::Run]), gap in span(),
    ) {
        let [mut played, mut away] = [(); 2].map(|()| Run::of(&set, &script).at_normal_speed());
        played.play(gap * 2);
        away.away(gap * 2);
        let facts = |run: &mut Run| run.outcome().join("\n").replace("AgedOut", "Expired");
        prop_assert_eq!(facts(&mut played), facts(&mut away));
    }

    #[test]
    fn a_game_that_only_reads_messages_sees_the_same(
        set in definitions(ALL_POLICIES), script in script(ALL_POLICIES), frames in frames(), gap in span(),
    ) {
        let [observed, read] = [Listen::Observers, Listen::Messages].map(|listen| {
            let mut run = Run::new(&set, frames.clone(), listen);
            run.follow(&script);
            let before = run.outcome();
            run.away(gap);
            run.play(time("4"));
            (before, run.outcome(), run.game.count::<Effect>())
        });
        prop_assert_eq!(observed, read);
    }

    #[test]
    fn ageing_never_adds_time_or_ticks(
        set in definitions_with(NO_RUN, PoolFields::All, Rules::None), script in script(NO_RUN), gap in span(), back: bool,
    ) {
        let mut game = Run::of(&set, &script).game;
        let ticks = |game: &mut Game| ACTORS.map(|name| EFFECTS.map(|id| game.ticks(name, id)));
        let before = ticks(&mut game);
        game.away_until(if back { game.now() - gap } else { game.now() + gap });
        prop_assert_eq!((ticks(&mut game), game.take::<SpawnDue>()), (before, vec![]));

        let renewed = Vec::from_iter(game.take::<EffectApplied>().iter().map(|e| e.instance));
        for change in game.take::<AwayReport>().iter().flat_map(|report| &report.changes) {
            let followed_up = matches!(change.what, Timed::Effect { instance, .. } if renewed.contains(&instance));
            prop_assert!(change.outcome != Outcome::Started || followed_up, "{change:?}");
        }
    }

    #[test]
    fn stats_return_bit_for_bit_and_each_instance_ends_once(
        set in definitions_with(ALL_POLICIES, PoolFields::All, Rules::None), mut script in script(ALL_POLICIES),
    ) {
        script.retain(|(_, act)| !matches!(act, Act::Base(..)));
        let mut game = Run::of(&set, &script).game;
        for name in ACTORS {
            LINKS.iter().for_each(|&link| game.actor(name).unlink(link).unwrap());
            EFFECTS.iter().chain(&LEVELS).for_each(|&id| _ = game.actor(name).remove_effect(id).unwrap());
            let untouched = game.world().spawn(Stats::default()).id();
            game.adopt("untouched", untouched);
            let mut bits = |name| STATS.map(|stat| game.stat(name, stat).to_bits());
            prop_assert_eq!(bits(name), bits("untouched"));
        }
        let applied = game.take::<EffectApplied>().into_iter().filter(|e| !e.reapplied);
        let mut started = Vec::from_iter(applied.map(|e| e.instance));
        let mut ended = Vec::from_iter(game.take::<EffectEnded>().iter().map(|e| e.instance));
        started.sort();
        ended.sort();
        prop_assert_eq!((started, game.count::<Effect>()), (ended, 0));
    }

    #[test]
    fn arbitrary_bytes_are_refused(noise in vec(any::<u8>(), 1..64), place: Index) {
        let file = tempfile::NamedTempFile::new().unwrap();
        let start = &SAVE.as_bytes()[..place.index(SAVE.len() - 64)];
        for bytes in [noise.clone(), [start, &noise].concat()] {
            std::fs::write(file.path(), &bytes).unwrap();
            prop_assert!(Snapshot::read_file(file.path()).is_err());
            let as_definitions = Definitions::from_ron(&String::from_utf8_lossy(&bytes));
            prop_assert!(as_definitions.unwrap_err().mistakes()[0].position.is_some());
        }
    }

    #[test]
    fn an_edited_save_that_is_accepted_plays_on(edits in edits()) {
        let mut game = Game::new(SAVED_DEFINITIONS);
        game.relaunch(START + time("10"));
        let restored = Snapshot::from_ron(&edit(SAVE, &edits))
            .and_then(|snapshot| snapshot.restore(game.world(), Restore::Aged));
        // A refused one does not count as a case.
        prop_assume!(restored.is_ok());
        assert_plays_on(&mut game);
    }

    #[test]
    fn edited_definitions_that_are_accepted_play_on(edits in edits()) {
        let text = edit(include_str!("../../../assets/rpg.buffs.ron"), &edits);
        prop_assume!(Definitions::from_ron(&text).is_ok());
        assert_plays_on(&mut Game::new(&text));
    }
}
