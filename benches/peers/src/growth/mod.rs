//! Each case at two sizes. Ten times the size should cost at most fifteen times as much.

mod effects;
mod idle;
mod pools;
mod rest;
mod world;

use crate::*;
use bevy::prelude::*;

/// Sets a case up at a size, times its work, and asserts the result.
pub type Work = fn(usize) -> f64;

/// Each with its smaller size.
pub const CASES: [(&str, usize, Work); 38] = [
    (
        "minions apply a bleed to one boss",
        500,
        effects::minions_apply,
    ),
    ("they apply it again", 500, effects::minions_reapply),
    ("they all die, and the bleeds stay", 500, |size| {
        effects::minions_die(size, "bleed", size)
    }),
    ("they all die, and the bleeds end", 500, |size| {
        effects::minions_die(size, "leech", 0)
    }),
    ("effects on one actor start and end", 1600, |size| {
        effects::start_and_end(size, "plain")
    }),
    ("the same, all modifying one stat", 1600, |size| {
        effects::start_and_end(size, "modifying")
    }),
    (
        "one signal fires many rules of one actor",
        500,
        effects::one_signal,
    ),
    ("many signals to one actor", 500, |size| {
        effects::signals(size, Spread::OneActor)
    }),
    ("a signal to each of many actors", 500, |size| {
        effects::signals(size, Spread::ManyActors)
    }),
    (
        "one actor's ticks fire rules in a skip",
        500,
        effects::ticking_rules,
    ),
    ("one actor drains each of its pools", 500, pools::many_pools),
    ("many drains on one actor", 500, |size| {
        pools::drains(size, Spread::OneActor)
    }),
    ("a drain on each of many actors", 500, |size| {
        pools::drains(size, Spread::ManyActors)
    }),
    (
        "many effects tick into one actor's pool",
        500,
        pools::many_tickers,
    ),
    ("one actor crosses levels many times", 500, |size| {
        pools::levels(size, Spread::OneActor)
    }),
    ("many actors cross levels", 500, |size| {
        pools::levels(size, Spread::ManyActors)
    }),
    (
        "one owner's delayed actions fire together",
        5000,
        rest::delayed_actions,
    ),
    ("`add_modifier` commands on one actor", 500, rest::add_gear),
    ("their sources are despawned", 500, rest::despawn_gear),
    ("one actor uses every cooldown", 500, rest::cooldowns),
    (
        "keyed entities are spawned, with as many awaited",
        5000,
        rest::spawn_keyed,
    ),
    (
        "keyed actors are restored one by one",
        5000,
        rest::restore_each,
    ),
    (
        "a day away with recipes, each with a cost",
        10,
        idle::recipes,
    ),
    ("with levels that cycle", 5, idle::cycling_levels),
    ("with chance rules that apply a buff", 5, idle::chance_buffs),
    (
        "with generators that fill capped pools",
        50,
        idle::generators,
    ),
    ("with levels on one pool", 30, idle::ladder),
    ("with rules on one effect", 200, idle::rules_of_one_effect),
    ("with live tick formulas", 200, idle::live_formulas),
    ("a chain of `requires`", 50, idle::chain_of_requires),
    (
        "effects that all require one tag",
        200,
        idle::one_required_tag,
    ),
    ("costs on one cooldown", 200, idle::costs_of_one_cooldown),
    ("buildings are linked to one owner", 500, world::link),
    ("they follow a stat of it", 500, world::follow_owner),
    ("they pay it, in play", 500, world::pay_owner),
    ("hits on one actor with thorns", 500, |size| {
        world::hits(size, Spread::OneActor)
    }),
    ("a hit on each of many", 500, |size| {
        world::hits(size, Spread::ManyActors)
    }),
    (
        "a checkpoint of a colony is saved and loaded",
        500,
        world::checkpoint,
    ),
];

pub fn run() {
    println!("ten times the size");
    for (name, size, work) in CASES {
        // In turn, so that a busy spell of the machine slows both alike.
        let (small, large) = (0..9).map(|_| (work(size), work(size * 10))).unzip();
        let (small, large) = (median(small), median(large));
        let growth = large / small;
        let verdict = if growth > 15.0 {
            "  MORE THAN LINEAR"
        } else {
            ""
        };
        println!(
            "  {name:<50}{size:>5}: {:>7.2} ms, then {:>7.2} ms:{growth:>5.1}x{verdict}",
            small / 1e6,
            large / 1e6
        );
    }
}

/// Who gets the work.
#[derive(Clone, Copy)]
enum Spread {
    OneActor,
    ManyActors,
}

impl Spread {
    /// The actor for each piece of work.
    fn actors(self, size: usize, mut spawn: impl FnMut() -> Entity) -> Vec<Entity> {
        match self {
            Self::OneActor => vec![spawn(); size],
            Self::ManyActors => (0..size).map(|_| spawn()).collect(),
        }
    }
}

/// In an order that has nothing to do with their age.
fn shuffled(mut entities: Vec<Entity>) -> Vec<Entity> {
    let mut random = Random::default();
    (1..entities.len()).for_each(|at| entities.swap(at, random.below(at + 1)));
    entities
}

fn spawn_empty(app: &mut App, size: usize) -> Vec<Entity> {
    (0..size)
        .map(|_| app.world_mut().spawn_empty().id())
        .collect()
}

/// The time of a command for each of the entities.
fn for_each(
    app: &mut App,
    entities: &[Entity],
    mut command: impl FnMut(&mut Commands, Entity),
) -> f64 {
    nanos(|| {
        let mut commands = app.world_mut().commands();
        entities
            .iter()
            .for_each(|&entity| command(&mut commands, entity));
        app.world_mut().flush();
    })
}

fn messages<M: Message>(app: &App) -> usize {
    app.world().resource::<Messages<M>>().len()
}

/// A section of a definition file, with `size` entries that are named by number.
fn numbered(section: &str, size: usize, entry: &str) -> (App, Vec<String>) {
    let names = Vec::from_iter((0..size).map(|number| format!("n{number}")));
    let entries = String::from_iter(names.iter().map(|name| format!("\"{name}\": {entry},")));
    (app(buffs(&format!("({section}: {{ {entries} }})"))), names)
}
