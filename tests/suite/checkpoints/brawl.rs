//! A fight whose checksum must be the same everywhere. `scripts/check-web` plays it in a browser.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_buffs::prelude::*;

pub const CHECKSUM: u64 = 10_610_110_273_883_128_322;

const BRAWL: &str = r#"(
    links: ["pal"],
    stats: {"might": (base: 7), "power": (formula: "exp(might / 9) + log10(2 + pal.might) ^ 1.7"), "haste": (formula: "sqrt(power) / 3")},
    pools: {"health": (max: "1000 * power", regen: "power / 7"), "gold": (start: 1.5e30, regen: 3.3e28)},
    hits: {"damage": (drains: "health", amount: "hit.amount * other.power")},
    kinds: {"brawler": (pools: ["health", "gold"], effects: ["keen"])},
    effects: {
        "keen": (duration: "permanent", on: [(when: Dealing("fist"), chance: 0.3, do: [SetHit("hit.amount * random(1, 3)"), ToOther(Apply("bruise"))])]),
        "bruise": (duration: 2.2, max_stacks: 9, rate: "haste", modifiers: [(stat: "might", op: PercentMult(-0.07))], tick: (every: 0.3, amount: "source.power", hit: "damage")),
    },
    cooldowns: {"punch": (duration: 0.4, rate: "haste", do: [ToOther(Hit(kind: "damage", amount: 3, tags: ["fist"]))])},
)"#;

/// `litter` is how many other entities there are, which changes all ids.
pub fn play(litter: usize, frame: Duration) -> Result<u64> {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        BuffsPlugin::default().define(DefinitionSet::from_ron("brawl", BRAWL)?),
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(frame))
    .insert_resource(RandomSeed::new(5));
    let world = app.world_mut();
    (0..litter).for_each(|_| world.spawn(Stats::default()).despawn());
    let [a, b, c] = [(); 3].map(|()| world.spawn(ActorKind::new("brawler")).id());
    app.update();
    let world = app.world_mut();
    let ring = world.spawn_empty().id();
    world
        .entity_mut(a)
        .add_modifier(ring, Modifier::new("might", Op::PercentAdd(0.13)))
        .link("pal", c)?;
    for (brawler, foe) in [(a, b), (b, c), (c, a)] {
        world.entity_mut(brawler).hold_cooldown("punch", foe)?;
    }
    (0..20_000 / frame.as_millis()).for_each(|_| app.update());
    Ok(Checkpoint::capture(app.world_mut()).checksum())
}
