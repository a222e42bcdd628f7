//! Steps that are spread over frames. A budget of zero pauses each as often as it can be, on any machine.

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::{actor::Unavailable, offline::CatchUp, prelude::*, rule::WorkLimitReached};

use super::{COLONY, build};
use crate::game::{Game, time};

const NIGHT: &str = "8h";
const BARS: f64 = 28_800.0;

fn smelting() -> Game {
    let mut game = Game::with(COLONY, |plugin| plugin.work_budget(Duration::ZERO)).with_all_pools();
    build(&mut game, "forge", "smelt");
    game
}

fn progress(game: &mut Game) -> Option<f32> {
    game.world().resource::<CatchUp>().progress()
}

/// Returns the progress that each frame showed.
fn catch_up(game: &mut Game, frame: Duration) -> Vec<f32> {
    let mut shown = Vec::new();
    while let Some(done) = progress(game) {
        shown.push(done);
        assert!(shown.len() < 10_000);
        game.step(frame);
    }
    shown
}

#[test]
fn a_long_absence_holds_its_actors_shows_its_progress_and_is_exact() {
    let mut game = smelting();
    game.id("bystander");
    game.away(NIGHT);
    assert_eq!(game.take::<ActorReady>().len(), 1);
    assert_eq!(
        (game.pool("lord", "bars"), game.try_use("forge", "upgrade")),
        (0.0, Err(Unavailable::NotReady.into()))
    );
    game.command("lord", |lord| _ = lord.drain_pool("bars", 800.0));
    let shown = catch_up(&mut game, Duration::ZERO);
    assert!(
        shown.len() > 2 && shown.is_sorted() && shown[0] < 0.5 && shown[shown.len() - 1] <= 1.0,
        "{shown:?}"
    );
    assert_eq!(
        (game.pool("lord", "bars"), game.take::<ActorReady>().len()),
        (BARS - 800.0, 2)
    );
    let actors = Vec::from_iter(game.take::<ReturnReport>().iter().map(|it| it.actors));
    assert_eq!((actors, game.take::<WorkLimitReached>()), (vec![3], vec![]));
}

#[test]
fn the_frames_that_it_takes_are_played_afterwards() {
    let mut game = smelting();
    game.away(NIGHT);
    let frames = catch_up(&mut game, time("1")).len();
    assert_eq!(game.pool("lord", "bars"), BARS + frames as f64);
}

#[test]
fn a_save_in_the_middle_loses_nothing_and_pays_nothing_twice() {
    let starts: [fn(&mut Game); 4] = [
        |game| game.away(NIGHT),
        |game| game.suspend(NIGHT),
        |game| game.step(time(NIGHT)),
        |game| {
            let both = ["lord", "forge"].map(|name| game.id(name));
            game.world().commands().advance_together(both, time(NIGHT));
            game.world().flush();
        },
    ];
    for (number, start) in starts.into_iter().enumerate() {
        let mut game = smelting();
        start(&mut game);
        game.update();
        assert!(progress(&mut game).is_some(), "start {number}");
        game.away("100");
        catch_up(&mut game, Duration::ZERO);
        assert_eq!(game.pool("lord", "bars"), BARS + 100.0, "start {number}");
        game.away("0");
        assert_eq!(game.pool("lord", "bars"), BARS + 100.0, "start {number}");
    }
}

#[test]
fn a_load_in_the_middle_wins() {
    let mut game = smelting();
    let evening = Snapshot::capture(game.world()).unwrap();
    game.suspend(NIGHT);
    evening.restore(game.world(), Restore::Unaged).unwrap();
    game.update();
    game.play("2");
    assert_eq!(
        (progress(&mut game), game.pool("lord", "bars")),
        (None, 2.0)
    );
}

#[test]
fn the_others_finish_if_one_is_despawned_in_the_middle() {
    let mut game = smelting();
    build(&mut game, "shed", "smelt");
    game.away(NIGHT);
    game.despawn("shed");
    catch_up(&mut game, Duration::ZERO);
    assert_eq!(game.pool("lord", "bars"), BARS);
}

#[test]
fn gear_that_comes_or_goes_in_the_middle_counts_afterwards() {
    let mut game = smelting();
    let [old, new] = [(); 2].map(|()| game.world().spawn_empty().id());
    game.command("lord", |lord| {
        _ = lord.add_modifier(old, Modifier::new("power", Op::Flat(100.0)))
    });
    game.suspend(NIGHT);
    game.world().despawn(old);
    game.command("lord", |lord| {
        _ = lord.add_modifier(new, Modifier::new("power", Op::Flat(20.0)))
    });
    catch_up(&mut game, Duration::ZERO);
    assert_eq!(
        [
            game.stat("lord", "power"),
            game.stat("forge", "power"),
            game.pool("lord", "bars")
        ],
        [30.0, 25.0, BARS]
    );
}

#[test]
fn a_patch_in_the_middle_starts_the_absence_over() {
    let mut game = smelting();
    game.away(NIGHT);
    game.redefine(&COLONY.replace(r#""owner.bars", 1"#, r#""owner.bars", 2"#));
    catch_up(&mut game, Duration::ZERO);
    assert_eq!(game.pool("lord", "bars"), 2.0 * BARS);
}

#[test]
fn four_billion_stacks_of_a_nanosecond_do_not_freeze_a_frame() {
    let mut game = smelting();
    game.apply("hero", Apply::new("sand").stacks(4_000_000_000));
    game.step(time("5"));
    assert!(progress(&mut game).is_some());
    game.apply("bystander", "double");
    game.step(time("1h"));
    assert_eq!(game.remaining("bystander", "double"), time("1h"));
}

#[test]
fn past_the_last_resort_the_report_says_what_was_left_out() {
    let mut game = Game::with(COLONY, |plugin| plugin.max_step_work(200)).with_all_pools();
    build(&mut game, "forge", "smelt");
    game.away("1000");
    let [report] = &game.take::<WorkLimitReached>()[..] else {
        panic!("one report")
    };
    assert_eq!(
        (game.pool("lord", "bars"), report.left_out),
        (200.0, time("799"))
    );
}
