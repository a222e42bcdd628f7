//! Real numbers for players, from a live instance or for a caster.

use bevy_buffs::effect::EffectError;

use crate::game::{Game, time};

const SPELLS: &str = r#"(
    stats: {"power": (), "haste": (base: 1), "taken": (base: 1), "speed": (base: 100)},
    effects: {
        "rot": (
            duration: 6, scale: "1 + source.power / 1000", max_stacks: 2,
            tick: (every: 1, amount: "(10 + 0.1 * source.power) * taken", rate: "source.haste"),
        ),
        "slow": (duration: 6, magnitude: "source.power / 250", modifiers: [(stat: "speed", op: PercentAdd(-0.1))]),
        "zap": (duration: 0, tick: (amount: "100 / 3")),
        "rent": (duration: "permanent", tick: (every: "90m", amount: 0.001)),
    },
)"#;

#[test]
fn a_live_instance_tells_what_it_does_now() {
    let mut game = Game::new(SPELLS);
    game.set_base("mage", "power", 500.0);
    game.apply_from("hero", "rot", "mage");
    let says = |game: &mut Game| game.effect("hero", "rot").describe_tick().unwrap();
    assert_eq!(says(&mut game), "60 every second");
    game.set_base("mage", "haste", 0.75);
    game.apply_from("hero", "rot", "mage");
    game.set_base("hero", "taken", 0.25);
    game.update();
    assert_eq!(says(&mut game), "30 every 1.33 seconds");
}

#[test]
fn a_preview_tells_what_a_caster_would_do() {
    let mut game = Game::new(SPELLS);
    game.set_base("mage", "power", 500.0);
    game.set_base("hero", "taken", 0.5);
    let (mage, hero, all) = (game.get("mage"), game.get("hero"), game.definitions());
    let says = |id, source, target| all.preview(id, source, target).unwrap().describe_tick();
    assert_eq!(says("rot", None, None).unwrap(), "10 every second");
    assert_eq!(says("rot", Some(&mage), None).unwrap(), "60 every second");
    assert_eq!(
        says("rot", Some(&mage), Some(&hero)).unwrap(),
        "30 every second"
    );
    assert_eq!(says("zap", None, None).unwrap(), "33.33 at once");
    assert_eq!(says("rent", None, None).unwrap(), "0.001 every 1h 30m");
    assert_eq!(says("slow", None, None), None);
    let preview = |id| all.preview(id, Some(&mage), None);
    assert_eq!(preview("rot").unwrap().duration(), Some(time("9")));
    assert_eq!(preview("slow").unwrap().describe(all), ["-20% speed"]);
    assert!(matches!(preview("rut"), Err(EffectError::Unknown(_))));
}
