//! A mixed fight at three sizes.

use bevy::prelude::*;
use bevy_buffs::prelude::*;
use bevy_buffs_bench::*;

/// Each actor has one effect of each name. "frost" keeps expiring into "thaw".
pub const FIGHT: &str = r#"(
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

pub fn run() {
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
}

pub fn populate(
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

pub fn afflict(actor: &mut EntityCommands) {
    NAMES
        .iter()
        .for_each(|&name| _ = actor.apply_effect(Apply::new(name).stacks(2)));
}

fn fight(effects: usize) -> App {
    let mut app = app(buffs(FIGHT));
    let actors = populate(&mut app, effects / PER_ACTOR, |actor, _| afflict(actor));
    let mut random = Random::default();
    app.add_systems(
        Update,
        move |mut commands: Commands, mut cooldowns: CooldownsMut| {
            for _ in 0..effects / 100 {
                let number = random.below(effects);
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
