//! How bevy_buffs grows: a mixed fight at three sizes, saving and ageing, and one crowded actor.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_buffs::prelude::*;
use bevy_buffs_bench::*;

/// Each actor has one effect of each name. "frost" keeps expiring into "thaw".
const FIGHT: &str = r#"(
    stats: {"strength": (base: 20), "health": (base: 50, from: {"strength": 2.5}), "haste": (base: 1)},
    effects: {
        "poison": (duration: "1h", tick: (every: 1, amount: 5), max_stacks: 5),
        "burn": (duration: "1h", tick: (every: 2, rate: "haste"), offline: Run),
        "bleed": (duration: "1h", modifiers: [(stat: "strength", op: Flat(-1))], max_stacks: 3),
        "frost": (duration: 1, modifiers: [(stat: "haste", op: PercentAdd(-0.2))], then: "thaw", tags: ["cold"]),
        "thaw": (duration: "1h", modifiers: [(stat: "haste", op: PercentAdd(0.1))], tags: ["cold"]),
        "curse": (duration: "permanent", modifiers: [(stat: "health", op: PercentMult(-0.1))]),
    },
    cooldowns: {"strike": (duration: 1.5, rate: "haste", charges: 2)},
)"#;

const START: WallTime = WallTime::from_unix(Duration::from_secs(1_800_000_000));

fn main() {
    println!("a mixed fight, with 1% of the effects replaced each frame");
    // In turn, so that a busy spell of the machine slows every size alike.
    let mut fights = [10_000, 100_000, 1_000_000].map(|size| (size, fight(size), Vec::new()));
    for _ in 0..9 {
        for (effects, app, samples) in &mut fights {
            samples.push(frame_nanos(app));
            assert_eq!(count::<Effect>(app), *effects);
        }
    }
    let mut smaller = None;
    for (effects, _, samples) in fights {
        let each = median(samples) / effects as f64;
        let growth = smaller
            .replace(each)
            .map(|smaller| format!(", {:.2}x the size before", each / smaller));
        let frame = each * effects as f64 / 1e6;
        println!(
            "{effects:>9} effects: {frame:.2} ms a frame, {each:.1} ns an effect{}",
            growth.unwrap_or_default()
        );
    }
    saves();
    crowded();
}

fn populate(
    app: &mut App,
    actors: usize,
    extra: impl Fn(&mut EntityCommands, usize),
) -> Vec<Entity> {
    let mut commands = app.world_mut().commands();
    let spawn = |number| {
        let mut actor = commands.spawn((Stats::default(), Cooldowns::default()));
        extra(&mut actor, number);
        actor.id()
    };
    let actors = (0..actors).map(spawn).collect();
    app.world_mut().flush();
    actors
}

fn afflict(actor: &mut EntityCommands) {
    NAMES
        .iter()
        .for_each(|&name| _ = actor.apply_effect(Apply::new(name).stacks(2)));
}

fn fight(effects: usize) -> App {
    let mut app = app(buffs(FIGHT));
    let actors = populate(&mut app, effects / PER_ACTOR, |actor, _| afflict(actor));
    let mut random = 1_u64;
    app.add_systems(
        Update,
        move |mut commands: Commands, mut cooldowns: CooldownsMut| {
            for _ in 0..effects / 100 {
                random = random
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1);
                let number = (random >> 33) as usize % effects;
                let (actor, name) = (actors[number / PER_ACTOR], NAMES[number % PER_ACTOR]);
                _ = cooldowns.try_use(actor, "strike");
                let mut actor = commands.entity(actor);
                match name {
                    "frost" => actor.dispel("cold"),
                    _ => actor.remove_effect(name),
                };
                actor.apply_effect(Apply::new(name).stacks(2));
            }
        },
    );
    // Until the phases have scattered.
    (0..180).for_each(|_| app.update());
    app
}

fn keyed_app(now: WallTime, then: fn(&mut EntityCommands)) -> App {
    let mut app = app(buffs(FIGHT));
    app.insert_resource(WallClock::manual(now))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    populate(&mut app, ACTORS, |actor, number| {
        then(actor.insert((
            SaveKey::new(format!("actor {number}")),
            OfflineDecay::uncapped(),
        )));
    });
    app
}

fn saves() {
    let mut old = keyed_app(START, afflict);
    old.update();
    let snapshot = Snapshot::capture(old.world()).unwrap();
    let text = snapshot.to_ron().unwrap();
    let milliseconds =
        |sample: &mut dyn FnMut() -> f64| median((0..7).map(|_| sample()).collect()) / 1e6;
    let restore_after = |away: Duration| {
        milliseconds(&mut || {
            let mut app = keyed_app(START + away, |_| {});
            let restoring = nanos(|| {
                snapshot.restore(app.world_mut(), Restore::Aged).unwrap();
                app.update();
            });
            assert_eq!(
                count::<Effect>(&mut app),
                ACTORS,
                "only the permanent ones are left"
            );
            restoring
        })
    };
    let capture = milliseconds(&mut || {
        nanos(|| assert_eq!(Snapshot::capture(old.world()).unwrap().keys().len(), ACTORS))
    });
    let write =
        milliseconds(&mut || nanos(|| assert_eq!(snapshot.to_ron().unwrap().len(), text.len())));
    let read = milliseconds(&mut || {
        nanos(|| assert_eq!(Snapshot::from_ron(&text).unwrap().keys().len(), ACTORS))
    });
    let (day, decade) = (
        restore_after(Duration::from_hours(24)),
        restore_after(Duration::from_hours(87_660)),
    );
    println!("{THINGS} effects");
    println!(
        "  capture {capture:.0} ms, restore and age by a day {day:.0} ms: {:.0} ms together",
        capture + day
    );
    println!(
        "  restore and age by ten years {decade:.0} ms: {:.2}x a day",
        decade / day
    );
    println!(
        "  to RON {write:.0} ms, from RON {read:.0} ms, {:.1} MB",
        text.len() as f64 / 1e6
    );
}

/// Applies instances that each end at an instant of their own, and ages them all out.
fn crowded() {
    println!("one actor, from the first application to the last end");
    let modifier = r#"modifiers: [(stat: "s", op: Flat(1))]"#;
    for (kind, fields) in [("plain", ""), ("all modifying one stat", modifier)] {
        let text = format!(
            r#"(stats: {{"s": ()}}, effects: {{"e": (duration: 1, stacking: Separate, {fields})}})"#
        );
        let [fewer, most] = [4096, 16_384].map(|effects| {
            let mut app = app(buffs(&text));
            let mut actor = app.world_mut().spawn(Stats::default());
            nanos(|| {
                for seconds in 1..=effects {
                    actor
                        .apply_effect(Apply::new("e").duration(Duration::from_secs(seconds)))
                        .unwrap();
                }
                assert_eq!(
                    actor.age(Duration::from_hours(5)).unwrap().changes.len() as u64,
                    effects
                );
            }) / 1e6
        });
        println!("  {kind}: 4096 effects {fewer:.0} ms, 16384 effects {most:.0} ms");
    }
}
