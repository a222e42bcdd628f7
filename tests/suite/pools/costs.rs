use bevy::prelude::*;
use bevy_buffs::{effect::EffectError, prelude::*};

use super::game;
use crate::game::Game;

const CASTER: &str = r#"(
    stats: {"thrift": (base: 0)},
    pools: {"mana": (max: 100, regen: 10, delay: 2), "focus": (max: 10), "health": (max: 100, levels: [(at_most: 0.5, effect: "hurt")])},
    effects: {
        "hurt": (duration: "permanent"),
        "finisher": (duration: 1, if: "pool.health < 30"),
    },
    cooldowns: {
        "bolt": (cost: {"mana": 40}, tags: ["spell"]),
        "pact": (cost: {"health": "pool.health / 2", "mana": "120 - thrift"}),
    },
)"#;

#[test]
fn a_cost_is_a_formula_and_its_levels_follow_at_the_flush() {
    let mut game = game(CASTER);
    let hero = game.id("hero");
    let check = move |cooldowns: CooldownsRef, _: Query<&Stats>| cooldowns.check(hero, "pact");
    let check = game
        .world()
        .register_system::<_, Result<(), CooldownError>, _>(check);
    let refusal = game.world().run_system(check).unwrap().unwrap_err();
    assert!(
        matches!(refusal, CooldownError::Insufficient { wait: None, .. }),
        "{refusal}"
    );
    game.set_base("hero", "thrift", 90.0);
    assert_eq!(game.world().run_system(check).unwrap(), Ok(()));
    game.try_use("hero", "pact").unwrap();
    assert_eq!(
        (game.pool("hero", "health"), game.ids("hero")),
        (50.0, vec!["hurt"])
    );

    assert_eq!(
        game.actor("hero").apply_effect("finisher"),
        Err(EffectError::ConditionFalse)
    );
    game.try_use("hero", "pact").unwrap();
    game.apply("hero", "finisher");
}

#[test]
fn an_actor_cannot_pay_from_a_pool_that_it_lacks() {
    let mut game = Game::new(CASTER);
    game.spawn("rat", Pools::new(["health"]));
    game.update();
    for name in ["rat", "chair"] {
        assert_eq!(
            game.try_use(name, "bolt"),
            Err(CooldownError::LacksPool("mana".into()))
        );
    }
    assert_eq!(game.actor("rat").gain_pool("mana", 5.0), Ok(0.0));
}

#[test]
fn one_system_uses_cooldowns_and_drains_pools() {
    let mut game = game(CASTER);
    let (hero, orc) = (game.id("hero"), game.id("orc"));
    let fight = move |mut combat: Combat| {
        let mut left = Vec::new();
        while combat.cooldowns().try_use(hero, "bolt").is_ok() {
            combat
                .pools()
                .drain(orc, "health", Transfer::new(30.0).source(hero))
                .unwrap();
            left.push(combat.pools().get(orc, "health").unwrap().value());
        }
        left
    };
    let fight = game.world().register_system(fight);
    assert_eq!(game.world().run_system(fight).unwrap(), [70.0, 40.0]);
    assert_eq!(
        (game.ids("orc"), game.take::<PoolChanged>().len()),
        (vec!["hurt"], 4)
    );
}
