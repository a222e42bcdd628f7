//! Loading costs what the files are long. The measure is the bytes that it allocates, which no other
//! load on the machine changes.

use bevy_buffs::prelude::*;

use crate::game::Game;

fn each(count: usize, entry: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| entry(number) + ",").collect()
}

#[track_caller]
fn assert_linear(size: usize, bytes_for: impl Fn(usize) -> u64) {
    let (small, large) = (bytes_for(size), bytes_for(10 * size));
    assert!(large <= 15 * small, "{small} bytes, and then {large}");
}

fn bytes_to_check(text: &str) -> u64 {
    allocation_counter::measure(|| _ = Definitions::from_ron(text).unwrap()).bytes_total
}

fn mod_number(number: usize, then: &str) -> DefinitionSet {
    let text = format!(r#"(effects: {{"e{number}": (duration: 1, then: "{then}")}})"#);
    DefinitionSet::from_ron(format!("mod {number}"), &text).unwrap()
}

const BASE: &str = r#"(effects: {"end": (duration: 1)})"#;

#[test]
fn many_mods_in_one_frame() {
    // Which of them have a typo.
    let broken: [fn(usize) -> bool; 3] = [|_| false, |it| it == 3, |it| it % 2 == 1];
    for is_broken in broken {
        assert_linear(40, |count| {
            let mut game = Game::new(BASE);
            let mods =
                (0..count).map(|it| mod_number(it, if is_broken(it) { "edn" } else { "end" }));
            let mods = Vec::from_iter(mods);
            let cost = allocation_counter::measure(|| {
                mods.into_iter()
                    .for_each(|set| _ = game.world().overlay_definitions(set));
                game.update();
            });
            let good = (0..count).filter(|&it| !is_broken(it)).count();
            assert_eq!(game.definitions().effects().len(), 1 + good);
            cost.bytes_total
        });
    }
}

#[test]
fn the_last_of_many_sets_is_there_for_a_command_and_for_startup() {
    let mut game = Game::custom(|app| {
        app.add_plugins(crate::game::plugin(BASE));
        (0..40).for_each(|it| _ = app.add_definitions(mod_number(it, "end")));
        let check = |all: bevy::prelude::Res<Definitions>| assert_eq!(all.effects().len(), 41);
        app.add_systems(bevy::prelude::Startup, check);
    });
    game.id("hero");
    (40..80).for_each(|it| _ = game.world().add_definitions(mod_number(it, "end")));
    game.apply("hero", "e79");
    assert_eq!(game.ids("hero"), ["e79"]);
}

fn neighbours(count: usize) -> String {
    let effect = |it: usize| {
        let (left, right) = (it.saturating_sub(1), (it + 1).min(count - 1));
        format!(
            r#""e{it}": (duration: 9, tick: (every: 1, amount: "source.s{it}"),
                on: [(when: Expired, do: [Apply("e{left}"), Apply("e{right}")])])"#
        )
    };
    let stats = each(count, |it| format!(r#""s{it}": ()"#));
    format!("(stats: {{{stats}}}, effects: {{{}}})", each(count, effect))
}

#[test]
fn effects_that_hand_their_sources_stats_to_their_neighbours() {
    assert_linear(40, |count| bytes_to_check(&neighbours(count)));
    let mut game = Game::new(&neighbours(100));
    game.set_base("mage", "s99", 7.0);
    game.apply_from("hero", "e0", "mage");
    assert_eq!(game.effect("hero", "e0").source_stat("s99"), Some(7.0));
}

#[test]
fn many_kinds_that_extend_a_large_one() {
    assert_linear(300, |count| {
        let stats = each(count, |it| format!(r#""s{it}": ()"#));
        let bases = each(count, |it| format!(r#""s{it}": 1"#));
        let kinds = each(count, |it| format!(r#""k{it}": (extends: "large")"#));
        bytes_to_check(&format!(
            r#"(stats: {{{stats}}}, kinds: {{"large": (bases: {{{bases}}}), {kinds}}})"#
        ))
    });
}

#[test]
fn a_chain_may_reach_its_limit_and_no_further() {
    for (section, link, last, limit) in [
        ("kinds", r#"extends: "NEXT""#, "", 256),
        ("pools", r#"spill: "NEXT""#, "", 32),
        ("stats", r#"from: {"NEXT": 1}"#, "", 16_384),
        (
            "effects",
            r#"duration: 1, then: "NEXT""#,
            "duration: 1",
            16_384,
        ),
        (
            "effects",
            r#"duration: 1, tags: ["SELF"], requires: ["NEXT"]"#,
            r#"duration: 1, tags: ["SELF"]"#,
            16_384,
        ),
    ] {
        let chain = |steps: usize| {
            let entries = each(steps + 1, |it| {
                let fields = if it < steps { link } else { last };
                let fields = fields.replace("NEXT", &format!("n{}", it + 1));
                format!(
                    r#""n{it}": ({})"#,
                    fields.replace("SELF", &format!("n{it}"))
                )
            });
            Definitions::from_ron(&format!("({section}: {{{entries}}})"))
        };
        chain(limit).unwrap();
        let error = chain(limit + 1).unwrap_err().to_string();
        assert!(
            error.contains(&format!("over the limit of {limit} steps")),
            "{error}"
        );
    }
}

#[test]
fn a_source_past_the_limit_is_refused_and_the_others_stay() {
    let mut game = Game::new(BASE);
    (1..=10_000).for_each(|it| _ = game.world().add_definitions(mod_number(it, "end")));
    game.update();
    assert_eq!(game.definitions().effects().len(), 10_000);
    let error = game
        .take::<DefinitionsRefused>()
        .remove(0)
        .error
        .to_string();
    assert!(
        error.starts_with("mod 10000: it is over the limit of 10000"),
        "{error}"
    );
}
