//! The rules between effects.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_buffs::{
    effect::{EffectError, any_with_effect, any_with_tag},
    prelude::*,
};

use crate::game::{Game, at_any_rate};

const RULES: &str = r#"(
    stats: {"speed": (base: 100), "haste": (base: 1), "tenacity": (base: 1)},
    effects: {
        "burn": (duration: 5, tick: (every: 1)),
        "beam": (duration: 5, tick: (every: 1), ends_with_source: true, then: "tired"),
        "root": (duration: 4, scale: "tenacity", modifiers: [(stat: "speed", op: Override(0))], tick: (every: 1), tags: ["stun", "bad"]),
        "pie": (duration: 9, tags: ["food"], removes: ["food"], max_stacks: 2),
        "sprint": (duration: 2.5, modifiers: [(stat: "speed", op: PercentAdd(0.4))], exclusive: (group: "pace", rank: 2)),
        "jog": (duration: 60, modifiers: [(stat: "speed", op: PercentAdd(0.2))], tick: (every: 1), blocks: ["stun"], tags: ["moving"], exclusive: (group: "pace", rank: 1)),
        "tired": (duration: 60),
    },
)"#;

#[test]
fn an_effect_outlives_its_source_unless_it_is_tied_to_it() {
    at_any_rate(RULES, |game| {
        let imp = game.id("imp");
        game.apply_from("hero", "burn", "imp");
        game.apply_from("hero", "beam", "imp");
        game.play("2.5");
        game.despawn("imp");
        assert_eq!(game.ends(), [("beam", EndReason::SourceGone)]);
        assert_eq!(game.effect("hero", "burn").source(), None);
        game.play("3");
        assert_eq!(
            (game.ticks("hero", "burn").0, game.ticks("hero", "beam").0),
            (5, 2)
        );
        let late = game
            .actor("hero")
            .apply_effect(Apply::new("beam").source(imp));
        assert_eq!(late, Err(EffectError::SourceGone));
        assert!(game.ids("hero").is_empty());
    });
}

#[derive(Component, Default)]
struct Stunned;

#[derive(Component, Default)]
struct Busy;

#[test]
fn a_marker_is_there_exactly_while_an_acting_effect_has_its_tag() {
    let mut game = Game::with(RULES, |plugin| {
        (plugin.marker::<Stunned>("stun").marker::<Busy>("moving")).marker::<Busy>("food")
    });
    game.apply("hero", "root");
    assert!(game.actor("hero").contains::<Stunned>());
    game.away("1");
    assert!(game.actor("hero").contains::<Stunned>());
    game.play("3");
    assert!(!game.actor("hero").contains::<Stunned>());

    let pie = game.apply("hero", "pie");
    game.apply("hero", "jog");
    game.world().despawn(pie);
    assert!(game.actor("hero").contains::<Busy>());
    game.apply("hero", "sprint");
    assert!(!game.actor("hero").contains::<Busy>());
    game.play("2.5");
    assert!(game.actor("hero").contains::<Busy>());
}

#[test]
fn a_game_can_ask_for_an_effect_or_a_tag() {
    let mut game = Game::new(RULES);
    let hero = game.id("hero");
    game.apply("hero", "jog");
    let ask = |game: &mut Game| {
        let world = game.world();
        let direct = move |e: EffectsRef| (e.has_effect(hero, "jog"), e.has_tag(hero, "moving"));
        let direct: (bool, bool) = world.run_system_once(direct).unwrap();
        let effect = world
            .run_system_once(any_with_effect::<SaveKey>("jog"))
            .unwrap();
        let tag = world
            .run_system_once(any_with_tag::<SaveKey>("moving"))
            .unwrap();
        assert_eq!(direct, (effect, tag));
        direct
    };
    assert_eq!(ask(&mut game), (true, true));
    game.apply("hero", "sprint");
    assert_eq!(ask(&mut game), (true, false));
    game.actor("hero").remove_effect("jog").unwrap();
    assert_eq!(ask(&mut game), (false, false));
}
