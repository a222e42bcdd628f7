//! Pools among the rest of an ordinary game.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_buffs::{
    actor::{LoopStopped, Unavailable},
    prelude::*,
};

use super::game;
use crate::game::{Game, time};

const MANA: &str = r#"(
    stats: {"top": (base: 100)},
    pools: {"mana": (max: "top", start: 0, regen: 1, levels: [(at_least: 0.5, effect: "glow")])},
    effects: {"glow": (duration: 100), "spark": (duration: 1)},
)"#;

#[test]
fn a_time_scale_speeds_a_pool_and_a_disabled_one_stands_still() {
    let mut game = game(MANA);
    game.actor("fast").insert(TimeScale::new(30.0));
    game.actor("asleep").insert(Disabled);
    game.play("2");
    assert_eq!(
        [game.pool("fast", "mana"), game.pool("asleep", "mana")],
        [60.0, 0.0]
    );
    assert_eq!(game.remaining("fast", "glow"), time("90"));
}

#[test]
fn regeneration_trips_no_change_detection() {
    #[derive(Resource, Default)]
    struct Changes(usize);
    let mut game = game(MANA);
    game.id("hero");
    let count = |changed: Query<(), Changed<Pools>>, mut changes: ResMut<Changes>| {
        changes.0 += changed.count()
    };
    game.app.init_resource::<Changes>().add_systems(Last, count);
    game.update();
    game.play("5");
    assert_eq!(game.world().resource::<Changes>().0, 1);
    game.gain("hero", "mana", 1.0);
    game.play("5");
    assert_eq!(game.world().resource::<Changes>().0, 2);
}

#[test]
fn a_hot_reload_keeps_the_value_and_changes_what_follows() {
    let mut game = game(MANA);
    game.id("hero");
    game.play("10");
    game.redefine(&MANA.replace("regen: 1", r#"regen: 30, per: "1m""#));
    game.play("10");
    assert_eq!(game.pool("hero", "mana"), 15.0);
    game.redefine(&MANA.replace("base: 100", "base: 12"));
    assert_eq!(
        (game.pool("hero", "mana"), game.ids("hero")),
        (12.0, vec!["glow"])
    );
}

#[test]
fn pools_need_no_stats_no_key_and_no_frame_before_they_are_used() {
    let mut game = Game::new(MANA);
    let mut well = game.world().spawn(Pools::new(["mana"]));
    assert_eq!(well.gain_pool("mana", 500.0), Ok(100.0));
    assert_eq!(well.get::<Effects>().unwrap().len(), 1);
}

#[test]
fn commands_wait_for_a_restore_and_the_param_says_that_it_must() {
    let mut game = game(MANA);
    game.gain("hero", "mana", 20.0);
    let saved = game.save();
    game.relaunch(game.now() + time("5"));
    game.load(&saved);
    let hero = game.spawn("hero", ());
    game.command("hero", |hero| _ = hero.drain_pool("mana", 22.0));
    let gain = game
        .world()
        .register_system(move |mut pools: PoolsMut| Some(pools.gain(hero, "mana", 1.0)));
    assert_eq!(
        game.world().run_system(gain).unwrap(),
        Some(Err(Unavailable::NotReady.into()))
    );
    game.update();
    assert_eq!(game.pool("hero", "mana"), 3.0);
}

#[test]
fn a_direct_edit_of_the_stats_counts_for_the_next_gain() {
    let mut game = game(MANA);
    game.actor("hero")
        .get_mut::<Stats>()
        .unwrap()
        .set_base("top", 7.0)
        .unwrap();
    assert_eq!(game.gain("hero", "mana", 20.0), 7.0);
}

#[test]
fn an_assigned_copy_follows_the_stats_of_the_actor_that_has_it() {
    let mut game = game(MANA);
    game.set_base("pet", "top", 1000.0);
    game.gain("hero", "mana", 40.0);
    game.play("1");
    let copy = game.get::<Pools>("hero");
    *game.actor("pet").get_mut::<Pools>().unwrap() = copy;
    game.play("100");
    assert_eq!(game.pool("pet", "mana"), 141.0);
}

#[test]
fn an_observer_may_change_another_actors_pool_in_the_middle_of_a_frame() {
    let mut game = game(MANA);
    let (hero, pet) = (game.id("hero"), game.id("pet"));
    game.gain("hero", "mana", 10.0);
    game.app.add_observer(
        move |added: On<Add, EffectOf>, of: Query<&EffectOf>, mut pools: PoolsMut| {
            if of.get(added.entity).unwrap().actor() == hero {
                pools.gain(pet, "mana", 1.0).unwrap();
            }
        },
    );
    game.step(time("60"));
    assert_eq!(
        [game.pool("hero", "mana"), game.pool("pet", "mana")],
        [70.0, 61.0]
    );
}

#[test]
fn observers_that_drain_and_gain_for_ever_are_stopped() {
    let mut game = game(MANA);
    game.app
        .add_observer(|changed: On<PoolChanged>, mut pools: PoolsMut| {
            _ = pools.set(changed.entity, "mana", 1.0 - changed.value);
        });
    game.gain("hero", "mana", 1.0);
    assert_eq!(game.take::<LoopStopped>().len(), 1);
}
