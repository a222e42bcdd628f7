//! A save that is opened with other definitions, field by field.

use std::collections::BTreeSet;

use bevy_buffs::{definition::Lifetime, prelude::*};

use crate::{
    docs,
    game::{Game, time},
};

/// Each `$name` is replaced by the fields of a case, or by nothing.
const TEMPLATE: &str = r#"(
    stats: {"s": ($stat), "one": (base: 1), "two": (base: 2)},
    effects: {"e": ($effect), "x": (duration: "permanent", tags: ["x"], $other), "y": (duration: 900)},
    cooldowns: {"c": ($cooldown), "d": (duration: 900)},
    pools: {"p": ($pool), "q": (max: 100)},
    hits: {"h": (drains: "q")},
    kinds: {"k": (pools: ["p", "q"], $kind), "parent": (bases: {"s": 4})},
)"#;

/// One entry, before and after a patch. The hero plays ten seconds, and comes back ten later.
struct Patch {
    entry: &'static str,
    before: &'static str,
    after: &'static str,
    play: fn(&mut Game),
    /// What is seen afterwards, and what it should be.
    read: fn(&mut Game) -> f64,
    wanted: f64,
}

fn text(entry: &str, fields: &str) -> String {
    let needs_duration = entry == "effect" && !fields.contains("duration");
    let duration = if needs_duration {
        "duration: 100, "
    } else {
        ""
    };
    let text = TEMPLATE.replace(&format!("${entry}"), &format!("{duration}{fields}"));
    let rest = ["$stat", "$other", "$cooldown", "$pool", "$kind"];
    (rest.iter()).fold(text.replace("$effect", "duration: 100"), |text, it| {
        text.replace(it, "")
    })
}

fn hero(definitions: &str) -> Game {
    Game::new(definitions).outfitted(ActorKind::new("k"))
}

fn nothing(_: &mut Game) {}
fn one(game: &mut Game) {
    game.apply("hero", "e");
}
fn three(game: &mut Game) {
    game.apply_all("hero", &["e"; 3]);
}
fn with_x(game: &mut Game) {
    game.apply_all("hero", &["e", "x"]);
}
fn from_two(game: &mut Game) {
    ["a", "b"]
        .iter()
        .for_each(|it| _ = game.apply_from("hero", "e", it));
}
fn from_unkeyed(game: &mut Game) {
    let source = game.world().spawn_empty().id();
    game.apply("hero", Apply::new("e").source(source));
}
fn used(game: &mut Game) {
    while game.try_use("hero", "c").is_ok() {}
}
fn half(game: &mut Game) {
    game.actor("hero").set_pool("p", 50.0).unwrap();
}

fn stat(game: &mut Game) -> f64 {
    game.stat("hero", "s")
}
/// Infinite if it is permanent.
fn left(game: &mut Game) -> f64 {
    (game.effect("hero", "e").remaining()).map_or(f64::INFINITY, |it| it.as_secs_f64())
}
fn count(game: &mut Game) -> f64 {
    game.effects("hero").len() as f64
}
fn acting(game: &mut Game) -> f64 {
    game.effects("hero")
        .iter()
        .filter(|it| it.is_acting())
        .count() as f64
}
fn stacks(game: &mut Game) -> f64 {
    game.effect("hero", "e").stacks().into()
}
fn ticks_in_ten(game: &mut Game) -> f64 {
    game.play("10");
    game.ticks("hero", "e").1
}
fn count_at_end(game: &mut Game) -> f64 {
    game.step(time("80"));
    count(game)
}
fn wait(game: &mut Game) -> f64 {
    game.status("hero", "c").remaining().as_secs_f64()
}
fn is_usable(game: &mut Game) -> f64 {
    game.try_use("hero", "c").is_ok().into()
}
fn pool(game: &mut Game) -> f64 {
    game.pool("hero", "p")
}

type Row = (
    &'static str,
    &'static str,
    fn(&mut Game),
    fn(&mut Game) -> f64,
    f64,
);

const STATS: &[Row] = &[
    ("base: 1", "base: 5", nothing, stat, 5.0),
    (
        "base: 1",
        "base: 5",
        |game| game.set_base("hero", "s", 3.0),
        stat,
        3.0,
    ),
    ("", r#"from: {"two": 2}"#, nothing, stat, 4.0),
    ("", r#"formula: "two * 3""#, nothing, stat, 6.0),
    (
        "",
        "min: 7",
        |game| game.set_base("hero", "s", 3.0),
        stat,
        7.0,
    ),
    (
        "",
        "max: 2",
        |game| game.set_base("hero", "s", 3.0),
        stat,
        2.0,
    ),
];

const PERMANENT: &str = r#"duration: "permanent""#;

#[rustfmt::skip]
const EFFECTS: &[Row] = &[
    ("", "duration: 500", one, left, 80.0),
    ("", "duration: 5", one, left, 80.0),
    (PERMANENT, r#"duration: "1h""#, one, left, 3600.0),
    (PERMANENT, r#"duration: 60, scale: "two""#, one, left, 120.0),
    (PERMANENT, "duration: 0", one, count, 0.0),
    ("duration: 15", PERMANENT, one, left, f64::INFINITY),
    ("", PERMANENT, |game| _ = game.apply("hero", Apply::new("e").duration(time("50"))), left, 30.0),
    ("", "duration: 60", |game| _ = game.apply("hero", Apply::new("e").duration(Lifetime::Permanent)), left, f64::INFINITY),
    (PERMANENT, PERMANENT, |game| { one(game); _ = game.actor("hero").adjust_effect("e", Adjust::SetRemaining(time("50").into())) }, left, 30.0),
    ("", r#"if: "0""#, one, count, 1.0),
    ("", "magnitude: 3", one, |game| game.effect("hero", "e").magnitude(), 1.0),
    ("", "scale: 3", one, left, 80.0),
    ("", "rate: 3", one, left, 60.0),
    ("", r#"modifiers: [(stat: "s", op: Flat(2))]"#, one, stat, 2.0),
    ("max_stacks: 3", r#"max_stacks: 3, stack_modifiers: false, modifiers: [(stat: "s", op: Flat(2))]"#, three, stat, 2.0),
    ("", "tick: (every: 2)", one, ticks_in_ten, 5.0),
    ("tick: (every: 90)", "tick: (every: 5, amount: 3, rate: 2)", one, ticks_in_ten, 12.0),
    ("tick: (every: 90)", "tick: (every: 90, on_apply: true, restart: true)", one, ticks_in_ten, 0.0),
    ("tick: (every: 80)", "tick: (every: 80, partial: true)", one, |game| { game.step(time("80")); game.ticks("hero", "e").1 }, 1.25),
    ("tick: (every: 1)", r#"tick: (every: 1, drains: "q", fills: "p")"#, one, |game| { game.play("5"); pool(game) + 2.0 * game.pool("hero", "q") }, 195.0),
    ("tick: (every: 1)", r#"tick: (every: 1, hit: "h")"#, one, |game| { game.play("5"); game.pool("hero", "q") }, 95.0),
    ("stacking: Separate", r#"stacking: Separate, exclusive: (group: "g", queue: true)"#, three, count_at_end, 2.0),
    ("stacking: Separate", "max_stacks: 2", three, stacks, 2.0),
    ("stacking: Separate", "stacking: Keep", three, count, 1.0),
    ("max_stacks: 3", "stacking: Separate", three, stacks, 3.0),
    ("max_stacks: 3", "max_stacks: 2", three, stacks, 2.0),
    ("stacking: Separate", "stacking: Separate, max_stacks: 2", three, count, 2.0),
    ("max_stacks: 3", "max_stacks: 3, expiry: OneStack", three, count_at_end, 1.0),
    ("per_source: true", "", from_two, count, 1.0),
    ("per_source: true", "per_source: true", from_two, count, 2.0),
    (r#"tick: (every: 1, amount: "source.two")"#, r#"capture: Live, tick: (every: 1, amount: "source.two")"#, |game| { game.apply_from("hero", "e", "a"); game.set_base("a", "two", 5.0) }, ticks_in_ten, 50.0),
    ("", "ends_with_source: true", from_unkeyed, count, 0.0),
    ("", r#"tags: ["t"]"#, one, |game| game.actor("hero").dispel("t").unwrap() as f64, 1.0),
    ("", r#"blocks: ["x"]"#, with_x, acting, 2.0),
    ("", r#"blocks: ["x"]"#, one, |game| game.actor("hero").apply_effect("x").is_ok().into(), 0.0),
    ("", r#"removes: ["x"]"#, with_x, acting, 2.0),
    ("", r#"suppresses: ["x"]"#, with_x, acting, 1.0),
    ("", r#"requires: ["x"]"#, one, acting, 0.0),
    ("stacking: Separate", r#"stacking: Separate, exclusive: (group: "g")"#, three, acting, 1.0),
    ("", r#"then: "y""#, one, count_at_end, 1.0),
    ("", r#"on: [(when: Applied, do: [Apply("x")]), (when: Expired, do: [Apply("y")])]"#, one, count_at_end, 1.0),
    ("", "hidden: true", one, |game| game.effect("hero", "e").definition().unwrap().hidden().into(), 1.0),
    ("", r#"name: "Ale", description: "Dark", icon: "ale.png""#, one, |game| (game.effect("hero", "e").definition().unwrap().name() == "Ale").into(), 1.0),
    ("", "offline: Freeze", one, left, 90.0),
];

#[rustfmt::skip]
const COOLDOWNS: &[Row] = &[
    ("duration: 100", "duration: 500", used, wait, 80.0),
    ("duration: 100", "duration: 30", used, wait, 20.0),
    ("duration: 100, charges: 3", "duration: 100", used, |game| { game.step(time("80")); wait(game) }, 0.0),
    ("duration: 100", "duration: 100, charges: 3", used, |game| game.status("hero", "c").charges().into(), 2.0),
    ("duration: 100", "duration: 100, scale: 3", used, wait, 80.0),
    ("duration: 100", "duration: 100, rate: 3", used, |game| { game.step(time("20")); wait(game) }, 0.0),
    ("duration: 100", r#"resets: Daily("09:00")"#, used, wait, 3580.0),
    ("", r#"shares: ["d"]"#, |game| game.try_use("hero", "d").unwrap(), is_usable, 0.0),
    ("", "if: 0", nothing, is_usable, 0.0),
    ("", r#"cost: {"p": 1}"#, nothing, is_usable, 0.0),
    ("", r#"blocked_by: ["x"]"#, with_x, is_usable, 0.0),
    ("", r#"do: [Apply("y")], tags: ["t"]"#, nothing, |game| is_usable(game) + count(game), 2.0),
    ("duration: 100", "duration: 100, offline: Freeze", used, wait, 90.0),
];

#[rustfmt::skip]
const POOLS: &[Row] = &[
    ("max: 100", "max: 30", half, pool, 30.0),
    ("max: 100", "max: 200", half, pool, 50.0),
    ("max: 100", "max: 200, resize: Ratio", half, pool, 100.0),
    ("max: 100", "max: 200, resize: Shift", half, pool, 150.0),
    (r#"max: 100, start: 0, levels: [(at_most: 0.2, until: 0.9, effect: "x")]"#, r#"max: 100, levels: [(at_most: 0.2, until: 0.4, effect: "x")]"#, half, count, 0.0),
    ("max: 100", "max: 30, overfill: true", half, pool, 50.0),
    ("start: 5", "start: 9", nothing, pool, 5.0),
    ("", "regen: 3, per: 2", half, pool, 65.0),
    ("max: 100, regen: 1, delay: 90", "max: 100, regen: 1, delay: 4", |game| _ = game.drain("hero", "p", 50.0), pool, 56.0),
    ("", r#"spill: "q""#, half, |game| { game.drain("hero", "p", 60.0); game.pool("hero", "q") }, 90.0),
    ("max: 100", r#"max: 100, levels: [(at_most: 0.5, effect: "x")]"#, half, count, 1.0),
    (r#"max: 100, levels: [(at_most: 0.5, effect: "x")]"#, "max: 100", half, count, 0.0),
    ("", "regen: -1, offline: Run", half, pool, 40.0),
    ("", "regen: 1, runs_for: 4", half, pool, 54.0),
];

#[rustfmt::skip]
const KINDS: &[Row] = &[
    ("", r#"bases: {"s": 3}"#, nothing, stat, 3.0),
    ("", r#"extends: "parent""#, nothing, stat, 4.0),
    ("", r#"effects: ["e"]"#, nothing, left, 100.0),
    (r#"effects: ["x"]"#, r#"effects: ["x", "e"]"#, |game| _ = game.actor("hero").remove_effect("x"), count, 1.0),
    (r#"effects: ["x", "e"]"#, "", nothing, count, 1.0),
];

fn patches() -> impl Iterator<Item = Patch> {
    let tables = [
        ("stat", STATS),
        ("effect", EFFECTS),
        ("cooldown", COOLDOWNS),
        ("pool", POOLS),
        ("kind", KINDS),
    ];
    tables.into_iter().flat_map(|(entry, rows)| {
        rows.iter()
            .map(move |&(before, after, play, read, wanted)| Patch {
                entry,
                before,
                after,
                play,
                read,
                wanted,
            })
    })
}

#[test]
fn each_field_comes_out_as_the_table_in_the_manual_says() {
    let wrong = patches().filter_map(
        |Patch {
             entry,
             before,
             after,
             play,
             read,
             wanted,
         }| {
            let mut game = hero(&text(entry, before));
            game.id("hero");
            play(&mut game);
            game.step(time("10"));
            let mut game = game.patched(&text(entry, after), "10");
            // A second launch must change nothing more.
            game.away("0");
            let got = read(&mut game);
            (got != wanted).then(|| format!("{entry} ({before}) to ({after}): {got}, not {wanted}"))
        },
    );
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

#[test]
fn every_field_of_the_reference_has_a_patch() {
    let reference = docs::read_until("docs/ron-format.md", "## Formulas");
    let cells = reference
        .lines()
        .filter_map(|row| row.strip_prefix("| `")?.split('|').next());
    let words = cells.flat_map(|cell| cell.split(['`', ',', ' ']));
    let is_field =
        |word: &&str| !word.is_empty() && word.chars().all(|it| it.is_lowercase() || it == '_');
    let mut fields = BTreeSet::from_iter(words.filter(is_field));
    fields.retain(|field| !patches().any(|it| it.after.contains(&format!("{field}:"))));
    // These have tests of their own: below, in `plugins` and in `pools::patches`.
    assert_eq!(fields, BTreeSet::from(["data", "formerly", "pools"]));
}

#[test]
fn a_renamed_kind_and_a_renamed_passive_are_not_given_again() {
    let mut game = hero(&text("kind", r#"effects: ["x"]"#));
    game.actor("hero").remove_effect("x").unwrap();
    let patch = r#"(
        effects: {"z": (duration: "permanent", formerly: ["x"]), "new": (duration: 5)},
        kinds: {"l": (formerly: ["k"], effects: ["z", "new"])},
    )"#;
    assert_eq!(game.patched(patch, "1h").ids("hero"), ["new"]);
}

#[test]
fn a_hot_reload_is_a_patch_too_and_a_change_of_kind_is_none() {
    let mut game = hero(&text("effect", PERMANENT));
    one(&mut game);
    let patch = text("kind", r#"effects: ["x"]"#)
        .replace(r#""parent": ("#, r#""parent": (effects: ["y"], "#);
    game.redefine(&patch);
    assert_eq!((game.ids("hero"), left(&mut game)), (vec!["e", "x"], 100.0));
    game.actor("hero").insert(ActorKind::new("parent"));
    let mut game = game
        .outfitted(ActorKind::new("parent"))
        .patched(&patch, "0");
    assert_eq!(game.ids("hero"), ["e", "x"]);
}

#[test]
fn a_gift_that_a_kind_lists_again_is_not_given_again_and_a_passive_is() {
    let (with, without) = (text("kind", r#"effects: ["e", "x"]"#), text("kind", ""));
    let mut game = hero(&with);
    game.id("hero");
    let mut game = game.patched(&without, "1h");
    assert_eq!(game.ids("hero"), [""; 0]);
    assert_eq!(game.patched(&with, "1h").ids("hero"), ["x"]);
}
