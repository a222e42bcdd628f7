use bevy::prelude::*;
use bevy_buffs::{effect::EffectError, pool::PoolCause, prelude::*};

use super::game;
use crate::game::{Game, at_any_rate, time};

const CASTER: &str = r#"(
    stats: {"thrift": (base: 0)},
    pools: {"mana": (max: 100, regen: 10, delay: 2), "focus": (max: 10), "health": (max: 100, levels: [(at_most: 0.5, effect: "hurt")])},
    effects: {
        "stun": (duration: 1, tags: ["stun"]),
        "hex": (duration: 3, tags: ["stun", "curse"]),
        "purity": (duration: 0.5, suppresses: ["curse"]),
        "hurt": (duration: "permanent"),
        "finisher": (duration: 1, if: "pool.health < 30"),
    },
    cooldowns: {
        "bolt": (cost: {"mana": 40}, tags: ["spell"]),
        "nova": (duration: 9, cost: {"mana": 40}),
        "global": (blocked_by: ["stun"], cost: {"focus": 1}),
        "shot": (duration: 5, shares: ["global"], cost: {"focus": 3}),
        "pact": (cost: {"health": "pool.health / 2", "mana": "120 - thrift"}),
    },
)"#;

#[test]
fn a_use_pays_all_or_nothing_and_delays_the_regeneration() {
    at_any_rate(CASTER, |game| {
        (0..2).for_each(|_| game.try_use("hero", "bolt").unwrap());
        let refusal = game.try_use("hero", "nova").unwrap_err();
        assert_eq!(refusal.to_string(), r#""mana" lacks 20 for 4s"#);
        assert_eq!(
            (
                game.pool("hero", "mana"),
                game.status("hero", "nova").charges()
            ),
            (20.0, 1)
        );
        assert_eq!(
            game.take::<PoolChanged>()[0].cause,
            PoolCause::Cost("bolt".into())
        );
        game.play("3");
        assert_eq!(game.pool("hero", "mana"), 30.0);
        game.play("1");
        game.actor("hero").use_cooldown("nova").unwrap();
        assert_eq!(game.pool("hero", "mana"), 0.0);
        game.play("20");
        assert_eq!(
            (game.pool("hero", "mana"), game.take::<PoolFilled>().len()),
            (100.0, 1)
        );
    });
}

#[test]
fn the_block_and_the_cost_of_a_shared_cooldown_count_too() {
    at_any_rate(CASTER, |game| {
        game.apply("hero", "stun");
        assert!(game.try_use("hero", "shot").is_err());
        assert_eq!(
            (
                game.pool("hero", "focus"),
                game.status("hero", "shot").charges()
            ),
            (10.0, 1)
        );
        game.play("1");
        game.try_use("hero", "shot").unwrap();
        assert_eq!(game.pool("hero", "focus"), 6.0);
    });
}

#[test]
fn a_refusal_names_the_acting_effect_that_blocks_longest() {
    at_any_rate(CASTER, |game| {
        let refusal = |game: &mut Game| game.try_use("hero", "shot").unwrap_err().to_string();
        game.apply_all("hero", &["stun", "hex", "purity"]);
        game.play("0.25");
        assert_eq!(refusal(game), r#""global" is blocked by "stun" for 750ms"#);
        game.play("0.5");
        assert_eq!(refusal(game), r#""global" is blocked by "hex" for 2.25s"#);
        game.away("1");
        assert_eq!(
            game.try_use("hero", "shot").unwrap_err().wait(),
            Some(time("1.25"))
        );
    });
}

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
