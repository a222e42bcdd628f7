//! Runs each case for bevy_buffs and for its peer, in turn, and prints medians and ratios.
//!
//! Arguments: `--json`, and the names of the cases to run, by default all.

mod cooldowns;
mod effects;
mod pools;
mod stats;

use std::env;

use bevy_buffs_bench::median;
use effects::{Alchemy, Buffs};

const ROUNDS: usize = 15;

/// Does a case's work once, asserts its result, and returns the nanoseconds.
type Sample = Box<dyn FnMut() -> f64>;

struct Case {
    name: &'static str,
    peer_name: &'static str,
    ours: fn() -> Sample,
    peer: fn() -> Sample,
}

const fn case(
    name: &'static str,
    peer_name: &'static str,
    ours: fn() -> Sample,
    peer: fn() -> Sample,
) -> Case {
    Case {
        name,
        peer_name,
        ours,
        peer,
    }
}

const CASES: [Case; 13] = [
    case(
        "quiet",
        "bevy_alchemy",
        effects::quiet::<Buffs>,
        effects::quiet::<Alchemy>,
    ),
    case(
        "ticking",
        "bevy_alchemy",
        effects::ticking::<Buffs>,
        effects::ticking::<Alchemy>,
    ),
    case(
        "apply",
        "bevy_alchemy",
        effects::apply::<Buffs>,
        effects::apply::<Alchemy>,
    ),
    case(
        "reapply",
        "bevy_alchemy",
        effects::reapply::<Buffs>,
        effects::reapply::<Alchemy>,
    ),
    case(
        "expire",
        "bevy_alchemy",
        effects::expire::<Buffs>,
        effects::expire::<Alchemy>,
    ),
    case(
        "cooldowns",
        "leafwing_abilities",
        cooldowns::ours,
        cooldowns::peer,
    ),
    case(
        "modifier",
        "bevy_gauge",
        stats::our_modifier,
        stats::peer_modifier,
    ),
    case("read", "bevy_gauge", stats::our_read, stats::peer_read),
    case(
        "reapply_plain",
        "bevy_alchemy",
        effects::reapply_plain::<Buffs>,
        effects::reapply_plain::<Alchemy>,
    ),
    case(
        "read_by_id",
        "bevy_gauge",
        stats::our_read_by_id,
        stats::peer_read_by_id,
    ),
    case(
        "regen",
        "leafwing_abilities",
        pools::our_regen,
        pools::peer_regen,
    ),
    case(
        "spend",
        "leafwing_abilities",
        pools::our_spend,
        pools::peer_spend,
    ),
    case(
        "formula",
        "bevy_gauge",
        stats::our_formula,
        stats::peer_formula,
    ),
];

fn main() {
    let (flags, names): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|word| word == "--json");
    if let Some(unknown) = names
        .iter()
        .find(|&name| CASES.iter().all(|case| case.name != name))
    {
        eprintln!(
            "{unknown} is none of --json, {:?}",
            CASES.map(|case| case.name)
        );
        std::process::exit(2);
    }
    let json = !flags.is_empty();
    if !json {
        println!(
            "{:<14}{:>12}{:>12}{:>9}  peer",
            "case", "ours, ns", "peer, ns", "ratio"
        );
    }
    for Case {
        name,
        peer_name,
        ours,
        peer,
    } in CASES
    {
        if !names.is_empty() && !names.iter().any(|wanted| wanted == name) {
            continue;
        }
        let (mut ours, mut peer) = (ours(), peer());
        // The first round warms both up.
        let (ours, peer) = (0..=ROUNDS).map(|_| (ours(), peer())).skip(1).unzip();
        let (ours, peer) = (median(ours), median(peer));
        if json {
            println!(r#"{{"case": "{name}", "ours_ns": {ours:.1}, "peer_ns": {peer:.1}}}"#);
        } else {
            println!(
                "{name:<14}{ours:>12.1}{peer:>12.1}{:>8.1}x  {peer_name}",
                peer / ours
            );
        }
    }
}
