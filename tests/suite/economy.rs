//! Prices, purchases and income.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_buffs::{
    cooldown::Quote,
    pool::{Income, IncomeSource},
    prelude::*,
};

use crate::game::{Game, time};

const TOWN: &str = r#"(
    links: ["owner"],
    stats: {"boost": (base: 1), "armor": (base: 1)},
    pools: {"gold": (start: 100, regen: 0.5), "ore": (max: 50, start: 0), "gems": (max: 5, start: 0, regen: 1), "health": (max: 100), "coal": ()},
    hits: {"damage": (drains: "health", amount: "hit.amount / (1 + armor)")},
    effects: {
        "mine": (duration: "permanent", max_stacks: 99, tick: (every: 2, amount: 3, rate: "owner.boost", fills: "owner.gold")),
        "rent": (duration: "permanent", tick: (every: 10, amount: 5, drains: "gold")),
        "dig": (duration: "permanent", tick: (every: 4, fills: "owner.ore")),
        "smelt": (duration: "permanent", tick: (every: 2), on: [(when: Ticked, cost: {"owner.ore": 2}, do: [To("owner", Gain("gold", "4 * paid.ore"))])]),
        "forge": (duration: "permanent", tick: (every: 1), on: [(when: Ticked, cost: {"owner.ore": 9, "coal": 1})]),
        "luck": (duration: "permanent", tick: (every: 1), on: [(when: Ticked, chance: 0.25, do: [Gain("gold", "random(2, 6)")])]),
        "burn": (duration: 9, tick: (every: 1, amount: 4, hit: "damage")),
        "strike": (duration: 9, suppresses: ["work"]),
        "toil": (duration: "permanent", tags: ["work"], tick: (every: 1, fills: "gold")),
    },
    cooldowns: {
        "mine": (if: "stacks.mine < 8", cost: {"owner.gold": "10 * 2 ^ stacks.mine"}, do: [Apply("mine")]),
        "crown": (duration: 30, cost: {"gold": 50, "gems": 2}),
        "throne": (cost: {"gems": 6}),
    },
)"#;

fn town() -> Game {
    let mut game = Game::new(TOWN).with_all_pools();
    game.link("shaft", "owner", "account");
    game
}

fn ask<T: 'static>(
    game: &mut Game,
    name: &str,
    question: impl Fn(&Economy, Entity) -> T + Send + Sync + 'static,
) -> T {
    let actor = game.id(name);
    game.world()
        .run_system_once::<_, T, _>(move |economy: Economy| question(&economy, actor))
        .unwrap()
}

fn price(game: &mut Game, name: &str, id: &'static str, count: u32) -> Quote {
    ask(game, name, move |economy, actor| {
        economy.price_of(actor, id, count).unwrap()
    })
}

fn income(game: &mut Game, id: &'static str) -> Income {
    ask(game, "account", move |economy, actor| {
        economy.income(actor, id).unwrap()
    })
}

#[test]
fn a_quote_has_each_cost_what_is_missing_and_the_wait() {
    let mut game = town();
    let crown = price(&mut game, "account", "crown", 1);
    let costs = Vec::from_iter(
        crown
            .costs
            .iter()
            .map(|cost| (cost.pool.as_str(), cost.amount, cost.missing)),
    );
    assert_eq!(
        (costs, crown.can_buy(), crown.wait()),
        (
            vec![("gold", 50.0, 0.0), ("gems", 2.0, 2.0)],
            false,
            Some(time("2"))
        )
    );
    game.play("3");
    assert_eq!(price(&mut game, "account", "crown", 2).wait(), None);
    game.try_use("account", "crown").unwrap();
    assert_eq!(
        price(&mut game, "account", "crown", 1).wait(),
        Some(time("30"))
    );
    assert_eq!(price(&mut game, "account", "throne", 1).wait(), None);
}

#[test]
fn the_price_of_many_rises_with_each_and_asking_changes_nothing() {
    let mut game = town();
    let (before, account) = (game.save(), game.id("account"));
    let four = price(&mut game, "shaft", "mine", 4);
    assert_eq!(
        (
            four.costs[0].payer,
            four.costs[0].amount,
            four.costs[0].missing,
            four.wait()
        ),
        (account, 150.0, 50.0, Some(time("100")))
    );
    assert_eq!(
        price(&mut game, "shaft", "mine", 9).refusal,
        Some(CooldownError::ConditionFalse("mine".into()))
    );
    assert_eq!(
        ask(&mut game, "shaft", |economy, actor| economy
            .affordable(actor, "mine")),
        Ok(3)
    );
    assert_eq!(
        (game.save(), game.take::<EffectApplied>()),
        (before, vec![])
    );
}

#[test]
fn an_exact_quantity_is_all_or_nothing_and_the_others_take_what_they_can() {
    let mut game = town();
    let refusal = game.actor("shaft").buy("mine", 4).unwrap_err();
    assert_eq!(
        (
            refusal.to_string().contains("lacks 50"),
            game.pool("account", "gold"),
            game.ids("shaft")
        ),
        (true, 100.0, vec![])
    );
    assert_eq!(
        game.actor("shaft").buy("mine", 2).unwrap().paid,
        [("owner.gold".into(), 30.0)]
    );
    game.command("shaft", |actor| _ = actor.buy("mine", Quantity::UpTo(5)));
    assert!(game.actor("shaft").buy("mine", Quantity::Most).is_err());
    assert_eq!(
        Vec::from_iter(game.take::<Purchased>().iter().map(|it| it.count)),
        [2, 1]
    );
    assert_eq!(
        (
            game.pool("account", "gold"),
            game.effect("shaft", "mine").stacks()
        ),
        (30.0, 3)
    );
    assert_eq!(
        game.actor("shaft").buy("mine", u32::MAX),
        Err(CooldownError::TooMany)
    );

    // 80 for the next, at 0.5 + 3 * 1.5 a second.
    assert_eq!(
        price(&mut game, "shaft", "mine", 1).wait(),
        Some(time("10"))
    );
    game.play("10");
    assert!(price(&mut game, "shaft", "mine", 1).can_buy());
}

#[test]
fn a_purchase_that_waits_for_its_actor_is_saved() {
    let mut game = town();
    let account = game.id("account");
    game.spawn("pit", ());
    game.command("pit", |actor| {
        _ = actor.link("owner", account).buy("mine", 2)
    });
    game.away("0");
    assert_eq!(game.take::<Purchased>().len(), 1);
}

#[test]
fn income_has_each_source_and_is_what_play_brings() {
    let mut game = town();
    game.apply("shaft", Apply::new("mine").stacks(2));
    game.apply_all("account", &["rent", "toil"]);
    game.set_base("account", "boost", 2.0);
    let (account, shaft) = (game.id("account"), game.id("shaft"));
    game.actor("shaft").insert(TimeScale::new(0.5));
    let ticks = |actor, id: &str| IncomeSource::Ticks {
        actor,
        effect: id.into(),
    };
    let gold = income(&mut game, "gold");
    let parts = Vec::from_iter(gold.parts.iter().map(|part| (part.source, part.per_second)));
    assert_eq!(
        parts,
        [
            (IncomeSource::Regen, 0.5),
            (ticks(account, "rent"), -0.5),
            (ticks(account, "toil"), 1.0),
            (ticks(shaft, "mine"), 3.0)
        ]
    );
    game.play("20");
    assert_eq!(game.pool("account", "gold"), 100.0 + 20.0 * gold.per_second);
    game.apply_all("account", &["strike", "luck", "burn"]);
    assert_eq!(
        (
            income(&mut game, "gold").per_second,
            income(&mut game, "health").per_second
        ),
        (4.0, -2.0)
    );
}

#[test]
fn a_converter_that_has_run_out_goes_as_fast_as_its_input_comes() {
    let mut game = town();
    let rates = |game: &mut Game| ["gold", "ore"].map(|id| income(game, id).per_second);
    game.apply("shaft", "smelt");
    assert_eq!(rates(&mut game), [0.5, 0.0]);
    game.apply_all("shaft", &["dig", "forge"]);
    assert_eq!(rates(&mut game), [1.5, 0.0]);
    game.play("80");
    assert_eq!(game.pool("account", "gold"), 100.0 + 80.0 * 1.5);
    game.gain("account", "ore", 40.0);
    assert_eq!(rates(&mut game), [4.5, -0.75]);
}
