//! A fight that uses everything: ticks that drain health, source formulas, costs, procs and levels.

use bevy::prelude::*;
use bevy_buffs::prelude::*;
use bevy_buffs_bench::*;

/// Each actor casts "curse" on another every two seconds or so, and is hit as often.
const FULL: &str = r#"(
    stats: {
        "power": (base: 10), "stamina": (base: 20), "haste": (base: 1),
        "max_health": (formula: "stamina * 10"),
    },
    pools: {
        "health": (max: "max_health", regen: 2, levels: [(at_most: 0.3, effect: "wounded"), (at_most: 0, effect: "revived")]),
        "mana": (max: 100, regen: 10),
    },
    effects: {
        "poison": (duration: "permanent", tick: (every: 1, amount: 5, drains: "health")),
        "curse": (duration: 6, tick: (every: 2, amount: "source.power * 2", drains: "health", rate: "haste")),
        "fury": (duration: "permanent", on: [(when: Signal("hit"), chance: 0.3, cooldown: "fury", do: [Apply("hasted")])]),
        "thorns": (duration: "permanent", on: [(when: Signal("hit"), do: [ToOther(Drain("health", "signal.amount / 4"))])]),
        "blessing": (duration: "permanent", modifiers: [(stat: "stamina", op: Flat(5))]),
        "hasted": (duration: 3, modifiers: [(stat: "haste", op: PercentAdd(0.25))]),
        "wounded": (duration: "permanent", modifiers: [(stat: "power", op: PercentAdd(0.5))]),
        "revived": (duration: 0, tick: (amount: 1000, fills: "health")),
    },
    cooldowns: {
        "curse": (duration: 1, rate: "haste", cost: {"mana": 10}, do: [ToOther(Apply("curse"))]),
        "fury": (duration: 4),
    },
)"#;

#[derive(Resource, Default)]
struct Counts {
    frames: usize,
    pool_changes: usize,
    rules: usize,
    deaths: usize,
}

fn count_events(
    mut counts: ResMut<Counts>,
    mut changes: MessageReader<PoolChanged>,
    mut rules: MessageReader<RuleFired>,
    mut emptied: MessageReader<PoolEmptied>,
) {
    counts.frames += 1;
    counts.pool_changes += changes.read().count();
    counts.rules += rules.read().count();
    counts.deaths += emptied.read().count();
}

pub fn run() {
    let mut app = app(buffs(FULL));
    let actor = || {
        (
            Stats::default(),
            Cooldowns::default(),
            Pools::new(["health", "mana"]),
        )
    };
    let actors = Vec::from_iter((0..ACTORS).map(|_| app.world_mut().spawn(actor()).id()));
    // Over one second, so that they do not all tick in the same frame.
    for some in actors.chunks(ACTORS.div_ceil(60)) {
        let mut commands = app.world_mut().commands();
        for &actor in some {
            commands
                .entity(actor)
                .apply_effect("poison")
                .apply_effect("fury")
                .apply_effect("thorns")
                .apply_effect("blessing");
        }
        app.world_mut().flush();
        app.update();
    }
    let mut random = Random::default();
    let attack = move |mut commands: Commands, mut cooldowns: CooldownsMut| {
        for _ in 0..ACTORS / 100 {
            let [attacker, victim] = [(); 2].map(|()| actors[random.below(ACTORS)]);
            _ = cooldowns.try_use_on(attacker, "curse", victim);
            commands
                .entity(victim)
                .drain_pool("health", 8.0)
                .signal(Signal::new("hit").other(attacker).amount(8.0));
        }
    };
    app.init_resource::<Counts>()
        .add_systems(Update, (attack, count_events));
    // Until the first have died.
    (0..1200).for_each(|_| app.update());
    app.insert_resource(Counts::default());
    let frame = median((0..9).map(|_| frame_nanos(&mut app)).collect()) / 1e6;
    let effects = count::<Effect>(&mut app);
    let counts = app.world().resource::<Counts>();
    let [changes, rules, deaths] =
        [counts.pool_changes, counts.rules, counts.deaths].map(|it| it / counts.frames);
    assert!(changes > 0 && rules > 0 && deaths > 0);
    println!("a full fight of {ACTORS} actors with {effects} effects: {frame:.2} ms a frame");
    println!("  with {changes} changes to pools, {rules} rules and {deaths} deaths in each");
}
