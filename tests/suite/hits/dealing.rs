//! Dealing hits by command, and from a system.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_buffs::{actor::Unavailable, hit::HitError, prelude::*};

use super::game;
use crate::{
    game::{Game, time},
    log::complaints,
};

#[derive(Component, Default)]
struct Dead;

fn melee(amount: f64, dealer: Entity) -> Hit {
    Hit::new("damage", amount).dealer(dealer).tags(["melee"])
}

fn deal(game: &mut Game, victim: Entity, hits: Vec<Hit>) -> Vec<Result<HitLanded, HitError>> {
    let system = move |mut all: Hits| Vec::from_iter(hits.iter().map(|&hit| all.deal(victim, hit)));
    game.world()
        .run_system_once::<_, Vec<_>, _>(system)
        .unwrap()
}

#[test]
fn a_system_gets_each_answer_at_once_and_the_game_the_same_as_by_commands() {
    let [by_system, by_commands] = [true, false].map(|is_direct| {
        let mut game = game();
        game.app.register_marker::<Dead>("dead");
        game.apply_all("ogre", &["ward", "thorns"]);
        let [ogre, hero] = ["ogre", "hero"].map(|name| game.id(name));
        let hits = [30.0, 30.0, 500.0].map(|amount| melee(amount, hero));
        if is_direct {
            let answers = deal(&mut game, ogre, hits.into()).into_iter().flatten();
            assert_eq!(
                Vec::from_iter(answers.map(|it| (it.absorbed, it.moved, it.emptied))),
                [(30.0, 0.0, false), (10.0, 20.0, false), (0.0, 80.0, true)]
            );
        } else {
            game.command("ogre", |ogre| {
                hits.into_iter().for_each(|hit| _ = ogre.hit(hit))
            });
        }
        assert_eq!(
            (
                game.pool("hero", "health"),
                game.ids("ogre"),
                game.count::<Dead>()
            ),
            (91.0, vec!["thorns", "dead"], 1)
        );
        (
            game.take::<HitLanded>(),
            game.take::<PoolChanged>(),
            game.ends(),
            game.save(),
        )
    });
    assert_eq!(by_system, by_commands);
}

#[test]
fn a_system_may_despawn_its_victim_and_each_instance_ends_once() {
    let mut game = game();
    game.apply_all("ogre", &["ward", "thorns"]);
    let [ogre, hero] = ["ogre", "hero"].map(|name| game.id(name));
    let kill = move |mut commands: Commands, mut hits: Hits| {
        assert!(hits.deal(ogre, melee(500.0, hero)).unwrap().emptied);
        commands.entity(ogre).despawn();
    };
    game.world().run_system_once(kill).unwrap();
    let mut ended = Vec::from_iter(game.ends().into_iter().map(|(id, _)| id));
    ended.sort_unstable();
    assert_eq!(
        (
            ended,
            game.take::<HitLanded>().len(),
            game.count::<Effect>()
        ),
        (vec!["dead", "thorns", "ward"], 2, 0)
    );
}

#[test]
fn a_command_that_comes_before_the_write_back_sees_what_the_hit_did() {
    let mut game = game();
    let [ogre, hero] = ["ogre", "hero"].map(|name| game.id(name));
    let both = move |mut commands: Commands, mut hits: Hits| {
        commands.entity(ogre).gain_pool("health", 5.0);
        hits.deal(ogre, melee(500.0, hero)).unwrap();
    };
    game.world().run_system_once(both).unwrap();
    assert_eq!(
        (
            game.pool("ogre", "health"),
            game.ends(),
            game.count::<Effect>()
        ),
        (5.0, vec![("dead", EndReason::Removed)], 0)
    );
}

#[test]
fn an_actor_can_be_hit_in_the_frame_of_its_spawn_and_by_a_dealer_that_is_no_actor() {
    let mut game = game();
    let golem = game.world().spawn(ActorKind::new("golem")).id();
    let rat = game
        .world()
        .spawn((Pools::new(["health"]), Stats::default()))
        .id();
    let arrow = game.world().spawn_empty().id();
    let moved = |game: &mut Game, victim, hits| {
        Vec::from_iter(deal(game, victim, hits).iter().map(|it| it.unwrap().moved))
    };
    assert_eq!(
        moved(
            &mut game,
            rat,
            vec![melee(30.0, golem), melee(50.0, arrow), melee(1.0, arrow)]
        ),
        [60.0, 40.0, 0.0]
    );
    assert_eq!(moved(&mut game, golem, vec![melee(50.0, rat)]), [10.0]);
    game.adopt("rat", rat);
    game.play("1");
    assert_eq!((game.ids("rat"), game.count::<Effect>()), (vec!["dead"], 1));
}

#[test]
fn a_refused_hit_says_why_and_a_mistake_is_logged() {
    let mut game = game();
    let (hero, wall) = (game.id("hero"), game.world().spawn(Stats::default()).id());
    let late = game.spawn("late", ());
    assert_eq!(
        deal(&mut game, late, vec![melee(1.0, hero)]),
        [Err(Unavailable::NotReady.into())]
    );
    let logged = complaints(|| {
        assert_eq!(
            deal(&mut game, wall, vec![melee(1.0, hero)]),
            [Err(HitError::NoPools)]
        );
        assert_eq!(
            deal(&mut game, hero, vec![melee(-1.0, hero)]),
            [Err(HitError::InvalidAmount(-1.0))]
        );
        game.command("hero", |hero| _ = hero.hit(Hit::new("damgae", 1.0)));
    });
    assert!(
        logged.len() == 3 && logged[2].contains(r#"nearest is "damage""#),
        "{logged:?}"
    );
    assert_eq!(game.take::<HitLanded>(), []);
}

#[test]
fn observers_that_hit_back_without_end_are_stopped() {
    let mut game = game();
    game.app.add_observer(|hit: On<HitLanded>, mut hits: Hits| {
        _ = hits.deal(hit.entity, Hit::new("damage", 0.0))
    });
    complaints(|| _ = game.strike("hero", 1.0, "foe"));
    assert_eq!(game.take::<bevy_buffs::LoopStopped>().len(), 1);
}

#[test]
fn a_system_checks_and_uses_a_cooldown_on_its_target() {
    let mut game = game();
    let foe = game.id("foe");
    let check = |game: &mut Game| {
        game.cooldowns("hero", move |all, hero| all.check_on(hero, "finish", foe))
    };
    assert_eq!(
        check(&mut game),
        Err(CooldownError::ConditionFalse("finish".into()))
    );
    assert!(game.use_on("hero", "finish", "foe").is_err());
    game.strike("foe", 50.0, "hero");
    assert_eq!(
        (check(&mut game), game.use_on("hero", "finish", "foe")),
        (Ok(()), Ok(()))
    );
}

#[test]
fn the_component_of_a_queued_instance_stands_still() {
    let mut game = game();
    game.apply_all("smith", &["sword"; 3]);
    game.play("14");
    let seen = Vec::from_iter(
        game.effects("smith")
            .iter()
            .map(|it| (it.remaining(), it.is_queued())),
    );
    assert_eq!(seen, [(Some(time("6")), false), (Some(time("10")), true)]);
}

#[test]
fn a_heal_after_a_hit_in_one_system_is_told_after_it() {
    let mut game = game();
    let ogre = game.id("ogre");
    let fight = move |mut both: ParamSet<(PoolsMut, Hits)>| {
        both.p1().deal(ogre, Hit::new("damage", 12.0)).unwrap();
        both.p0().gain(ogre, "health", 5.0).unwrap();
    };
    game.world().run_system_once(fight).unwrap();
    let values = Vec::from_iter(game.take::<PoolChanged>().iter().map(|it| it.value));
    assert_eq!(values, [88.0, 93.0]);
}
