//! The case against leafwing_abilities: a frame in which every cooldown is running.

use std::time::Duration;

use bevy::prelude::*;
use bevy_buffs::prelude::{Cooldowns, CooldownsMut};
use bevy_buffs_bench::*;
use leafwing_abilities::prelude::*;
use leafwing_input_manager::prelude::Actionlike;

use crate::Sample;

const LENGTH: Duration = Duration::from_hours(1);

#[derive(Actionlike, Abilitylike, Clone, Copy, Debug, Hash, PartialEq, Eq, Reflect)]
pub enum Ability {
    Poison,
    Burn,
    Bleed,
    Frost,
    Curse,
}

fn sample<C: Component>(mut app: App, count_with: fn(&C, Duration) -> usize) -> Sample {
    let mut left = LENGTH;
    Box::new(move || {
        let frame = frame_nanos(&mut app);
        left -= FRAME * 60;
        let world = app.world_mut();
        let mut actors = world.query::<&C>();
        assert_eq!(
            actors
                .iter(world)
                .map(|all| count_with(all, left))
                .sum::<usize>(),
            THINGS
        );
        frame
    })
}

pub fn ours() -> Sample {
    let mut app = app(buffs(&five("cooldowns", r#"(duration: "1h")"#)));
    let world = app.world_mut();
    let actors: Vec<_> = (0..ACTORS)
        .map(|_| world.spawn(Cooldowns::default()).id())
        .collect();
    let use_all = |In(actors): In<Vec<Entity>>, mut cooldowns: CooldownsMut| {
        for actor in actors {
            NAMES
                .iter()
                .for_each(|&name| cooldowns.try_use(actor, name).unwrap());
        }
    };
    world.run_system_cached_with(use_all, actors).unwrap();
    sample::<Cooldowns>(app, |all, left| {
        NAMES
            .iter()
            .filter(|&&name| all.status(name, None).unwrap().remaining() == left)
            .count()
    })
}

pub fn peer() -> Sample {
    use Ability::*;
    let mut app = app(AbilityPlugin::<Ability>::default());
    let abilities = [Poison, Burn, Bleed, Frost, Curse];
    for _ in 0..ACTORS {
        let mut state =
            CooldownState::new(abilities.map(|ability| (ability, Cooldown::new(LENGTH))));
        abilities
            .iter()
            .for_each(|ability| state.trigger(ability).unwrap());
        app.world_mut().spawn(state);
    }
    sample::<CooldownState<Ability>>(app, |all, left| {
        all.iter()
            .filter(|cooldown| cooldown.remaining() == left)
            .count()
    })
}
