//! The cases of pools against leafwing_abilities. Each actor has one pool, as the peer's does.

use bevy::prelude::*;
use bevy_buffs::prelude::{Cooldowns, CooldownsMut, Pools};
use bevy_buffs_bench::*;
use leafwing_abilities::{
    prelude::*,
    premade_pools::mana::{Mana, ManaPool},
    systems::regenerate_resource_pool,
};

use crate::{Sample, cooldowns::Ability};

const MAX: f32 = 1000.0;
const COST: f32 = 2.0;

fn our_mana(pools: &Pools) -> f64 {
    pools.get("mana").unwrap().value()
}

fn peer_mana(pool: &ManaPool) -> f64 {
    pool.current().0.into()
}

/// Times some work, and checks that it has moved every pool by `change`.
fn sample<C: Component>(
    mut app: App,
    mana: fn(&C) -> f64,
    (mut expected, change): (f64, f64),
    work: fn(&mut App) -> f64,
) -> Sample {
    Box::new(move || {
        let time = work(&mut app);
        expected += change;
        let world = app.world_mut();
        let mut pools = world.query::<&C>();
        // The peer sums in `f32`.
        let right = pools
            .iter(world)
            .filter(|&pool| (mana(pool) - expected).abs() < 0.01);
        assert_eq!(right.count(), THINGS);
        time
    })
}

pub fn our_regen() -> Sample {
    let mut app = app(buffs(&format!(
        r#"(pools: {{"mana": (max: {MAX}, start: 0, regen: 1)}})"#
    )));
    (0..THINGS).for_each(|_| _ = app.world_mut().spawn(Pools::new(["mana"])));
    sample(app, our_mana, (0.0, 1.0), frame_nanos)
}

pub fn peer_regen() -> Sample {
    let mut app = app(());
    app.add_systems(Update, regenerate_resource_pool::<ManaPool>);
    let pool = ManaPool::new(Mana(0.0), Mana(MAX), Mana(1.0));
    (0..THINGS).for_each(|_| _ = app.world_mut().spawn(pool.clone()));
    sample(app, peer_mana, (0.0, 1.0), frame_nanos)
}

/// The ability is ready again in the next frame.
fn spending<C: Component>(app: App, mana: fn(&C) -> f64) -> Sample {
    let each_use = |app: &mut App| nanos(|| app.update()) / THINGS as f64;
    sample(app, mana, (MAX.into(), (-COST).into()), each_use)
}

pub fn our_spend() -> Sample {
    let mut app = app(buffs(&format!(
        r#"(pools: {{"mana": (max: {MAX})}}, cooldowns: {{"burn": (duration: 0.01, cost: {{"mana": {COST}}})}})"#
    )));
    let spawn = |_| {
        app.world_mut()
            .spawn((Cooldowns::default(), Pools::new(["mana"])))
            .id()
    };
    let actors = Vec::from_iter((0..THINGS).map(spawn));
    app.update();
    app.add_systems(Update, move |mut cooldowns: CooldownsMut| {
        actors
            .iter()
            .for_each(|&actor| cooldowns.try_use(actor, "burn").unwrap());
    });
    spending(app, our_mana)
}

pub fn peer_spend() -> Sample {
    type Caster = (
        &'static mut ChargeState<Ability>,
        &'static mut CooldownState<Ability>,
        &'static mut ManaPool,
        &'static AbilityCosts<Ability, ManaPool>,
    );
    let mut app = app(AbilityPlugin::<Ability>::default());
    let spawn = |_| {
        let caster = (
            ChargeState::<Ability>::default(),
            CooldownState::new([(Ability::Burn, Cooldown::from_secs(0.01))]),
            ManaPool::new(Mana(MAX), Mana(MAX), Mana(0.0)),
            AbilityCosts::<Ability, ManaPool>::new([(Ability::Burn, Mana(COST))]),
        );
        app.world_mut().spawn(caster).id()
    };
    let actors = Vec::from_iter((0..THINGS).map(spawn));
    app.update();
    app.add_systems(Update, move |mut casters: Query<Caster>| {
        for &actor in &actors {
            let (mut charges, mut cooldowns, mut pool, costs) = casters.get_mut(actor).unwrap();
            Ability::Burn
                .trigger(&mut charges, &mut cooldowns, Some(&mut *pool), Some(costs))
                .unwrap();
        }
    });
    spending(app, peer_mana)
}
