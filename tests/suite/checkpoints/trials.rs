use bevy::{ecs::system::SystemState, prelude::*};
use bevy_buffs::{checkpoint::Forecast, prelude::*};

use super::fight;
use crate::game::{Game, time};

fn forecast(game: &mut Game, horizon: &str) -> Forecast {
    let hero = game.id("hero");
    game.with_trials(|trials| trials.forecast(hero, time(horizon)).unwrap())
}

#[test]
fn a_trial_has_the_events_of_the_real_thing_and_moves_nothing() {
    let mut game = fight();
    let (hero, foe, before) = (game.id("hero"), game.id("foe"), game.save());
    let mut changed = SystemState::<
        Query<(), Or<(Changed<Stats>, Changed<Pools>, Changed<Cooldowns>)>>,
    >::new(game.world());
    changed.get(game.world()).unwrap();
    let (hits, health) = game.with_trials(|trials| {
        let mut trial = trials.begin();
        trial.actor(hero).use_cooldown_on("bash", foe).unwrap();
        assert_eq!(
            trial
                .actor(hero)
                .use_cooldown_on("bash", foe)
                .unwrap_err()
                .wait(),
            Some(time("3"))
        );
        assert_eq!(
            Vec::from_iter(trial.effects(foe).map(|effect| effect.id())),
            ["stun"]
        );
        trial.advance_together([hero, foe], time("3")).unwrap();
        assert_eq!(
            (
                trial.effects(foe).count(),
                trial.events::<EffectEnded>().count(),
                trial.events::<CooldownReady>().count()
            ),
            (0, 1, 1)
        );
        (
            Vec::from_iter(trial.events::<HitLanded>().copied()),
            trial.pools(foe).unwrap().get("health").unwrap().value(),
        )
    });
    assert_eq!(
        (
            game.save(),
            changed.get(game.world()).unwrap().count(),
            game.take::<HitLanded>()
        ),
        (before, 0, vec![])
    );
    game.use_on("hero", "bash", "foe").unwrap();
    assert_eq!(
        (game.take::<HitLanded>(), game.pool("foe", "health")),
        (hits, health)
    );
}

#[test]
fn an_item_shows_what_it_would_change_also_through_a_link_of_the_trials_own() {
    let mut game = fight();
    let (hero, foe, sword) = (
        game.id("hero"),
        game.id("foe"),
        game.world().spawn_empty().id(),
    );
    game.with_trials(|trials| {
        let mut trial = trials.begin();
        trial.actor(foe).link("owner", hero).unwrap();
        trial
            .actor(hero)
            .add_modifier(sword, Modifier::new("might", Op::Flat(6.0)));
        let changes = Vec::from_iter(
            trial
                .events::<StatChanged>()
                .map(|change| (change.entity, change.old, change.new)),
        );
        assert_eq!(
            changes,
            [(foe, 10.0, 15.0), (hero, 10.0, 16.0), (foe, 15.0, 18.0)]
        );
        assert!(trial.actor(hero).buy("snack", 3).is_err());
        assert_eq!(
            trial.actor(hero).buy("snack", 2).unwrap().paid,
            [("health".into(), 80.0)]
        );
    });
}

#[test]
fn another_seed_gives_another_roll() {
    let mut game = fight();
    let (hero, foe) = (game.id("hero"), game.id("foe"));
    let rolls = game.with_trials(|trials| {
        [1, 2, 1].map(|seed| {
            let mut trial = trials.begin();
            trial
                .reseed(hero, seed)
                .actor(hero)
                .use_cooldown_on("bash", foe)
                .unwrap();
            trial
                .events::<HitLanded>()
                .map(|hit| hit.moved)
                .sum::<f64>()
        })
    });
    assert!(rolls[0] == rolls[2] && rolls[0] != rolls[1], "{rolls:?}");
}

#[test]
fn a_forecast_says_when_and_counts_what_linked_actors_do_meanwhile() {
    let mut game = fight();
    game.apply("hero", "nap");
    let alone = forecast(&mut game, "1d");
    let times = [
        alone.until_started("hungry"),
        alone.until_empty("belly"),
        alone.until_full("energy"),
        alone.until_ended("nap"),
        alone.until_full("health"),
    ];
    assert_eq!(
        times,
        ["450m", "10h", "10h", "2h", "0"].map(|text| Some(time(text)))
    );
    assert_eq!(
        (
            alone.until_empty("health"),
            forecast(&mut game, "9h").until_empty("belly")
        ),
        (None, None)
    );

    game.link("nurse", "owner", "hero");
    game.apply("nurse", "feed");
    assert_eq!(
        forecast(&mut game, "1d").until_empty("belly"),
        Some(time("12h"))
    );
    game.actor("nurse")
        .get_mut::<OfflineDecay>()
        .unwrap()
        .set_cap(Some(time("2h")));
    assert_eq!(
        forecast(&mut game, "1d").until_empty("belly"),
        Some(time("11h"))
    );
}
