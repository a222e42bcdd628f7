use std::time::Duration;

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{
    CooldownError, CooldownOperation, CooldownStatus, CooldownUser, Cooldowns, LeftToDo,
    inputs::{Inputs, SeenEffect},
};
use crate::{
    actor::{
        EventTime, Held, IdChecker, Replica, Unavailable, announce, announce_direct_change,
        is_alive, log_error_once,
    },
    definition::{CooldownId, Definitions},
    effect::{Effect, Effects},
    pool::{Pools, report_direct_change},
    stat::Stats,
    step::{Consequence, ConsequencesPending},
};

type Asked = (
    &'static Cooldowns,
    Option<&'static Stats>,
    Option<&'static Pools>,
    Has<Held>,
);

#[derive(SystemParam)]
struct Instances<'w, 's> {
    lists: Query<'w, 's, &'static Effects, Allow<Disabled>>,
    effects: Query<'w, 's, &'static Effect, Allow<Disabled>>,
}

impl Instances<'_, '_> {
    #[inline]
    fn seen_on(&self, actor: Entity) -> Vec<SeenEffect> {
        SeenEffect::all(self.lists.get(actor).ok(), |it| self.effects.get(it).ok())
    }
}

/// Asks about the cooldowns of any actor. A misspelt id is logged once. It reads [`Stats`], [`Pools`] and
/// effects.
#[derive(SystemParam)]
pub struct CooldownsRef<'w, 's> {
    actors: Query<'w, 's, Asked, Allow<Disabled>>,
    instances: Instances<'w, 's>,
    id_checker: IdChecker<'w>,
}

impl CooldownsRef<'_, '_> {
    /// Whether [`CooldownsMut::try_use`] would succeed.
    ///
    /// # Errors
    ///
    /// With why not, and how long to wait.
    pub fn check(&self, actor: Entity, id: impl Into<CooldownId>) -> Result<(), CooldownError> {
        let (cooldowns, stats, pools, held) =
            self.actors.get(actor).or(Err(CooldownError::NoCooldowns))?;
        let effects = &self.instances.seen_on(actor);
        check(
            cooldowns,
            held,
            id.into(),
            Inputs {
                stats,
                effects,
                pools,
            },
        )
        .inspect_err(|error| {
            if let CooldownError::Unknown(unknown) = *error {
                self.id_checker.check(|_| Some(unknown));
            }
        })
    }

    /// The actor's [`Cooldowns::status`].
    ///
    /// # Errors
    ///
    /// As for that, or if the actor has no [`Cooldowns`].
    pub fn status(
        &self,
        actor: Entity,
        id: impl Into<CooldownId>,
    ) -> Result<CooldownStatus, CooldownError> {
        let (cooldowns, stats, ..) = self.actors.get(actor).or(Err(CooldownError::NoCooldowns))?;
        cooldowns.status(id, stats)
    }
}

fn check(
    cooldowns: &Cooldowns,
    held: bool,
    id: CooldownId,
    inputs: Inputs,
) -> Result<(), CooldownError> {
    if held {
        return Err(Unavailable::NotReady.into());
    }
    cooldowns.check(&[id], inputs).map(drop)
}

type Actor = (CooldownUser, Has<Held>, Has<Replica>);

/// Uses and changes the cooldowns of any actor, with the answer inside the calling system.
///
/// It reads [`Stats`] and effects, so a system that also has `&mut Stats` needs a [`ParamSet`]. It pays costs
/// from [`Pools`], so a system that also reads or changes those takes [`Combat`](crate::actor::Combat) instead.
/// Mistakes such as a misspelt id are logged once, as well as returned.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// # #[derive(Component)] struct Player;
/// fn cast(mut cooldowns: CooldownsMut, hero: Single<Entity, With<Player>>) {
///     match cooldowns.try_use(*hero, "fireball") {
///         Ok(()) => info!("whoosh"),
///         Err(why) => info!("{why}"),
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct CooldownsMut<'w, 's> {
    actors: Query<'w, 's, Actor, Allow<Disabled>>,
    instances: Instances<'w, 's>,
    commands: Commands<'w, 's>,
}

impl CooldownsMut<'_, '_> {
    /// Spends a charge of the cooldown and of each that it shares, and pays their costs: all or nothing.
    /// Its `do` and the `Used` rules follow when the system's commands are applied, before time passes.
    ///
    /// # Errors
    ///
    /// With why not, and how long to wait.
    pub fn try_use(
        &mut self,
        actor: Entity,
        id: impl Into<CooldownId>,
    ) -> Result<(), CooldownError> {
        self.change(actor, id.into(), CooldownOperation::Use(None))
    }

    /// As [`try_use`](Self::try_use), with a target for the `ToOther` of its `do` and of `Used` rules.
    ///
    /// # Errors
    ///
    /// With why not, and how long to wait.
    pub fn try_use_on(
        &mut self,
        actor: Entity,
        id: impl Into<CooldownId>,
        target: Entity,
    ) -> Result<(), CooldownError> {
        self.change(actor, id.into(), CooldownOperation::Use(Some(target)))
    }

    /// Whether [`try_use`](Self::try_use) would succeed.
    ///
    /// # Errors
    ///
    /// With why not, and how long to wait.
    pub fn check(&self, actor: Entity, id: impl Into<CooldownId>) -> Result<(), CooldownError> {
        let (user, held, _) = self.actors.get(actor).or(Err(CooldownError::NoCooldowns))?;
        check(
            user.cooldowns,
            held,
            id.into(),
            Inputs {
                stats: user.stats,
                effects: &self.instances.seen_on(actor),
                pools: user.pools,
            },
        )
    }

    /// The actor's [`Cooldowns::status`].
    ///
    /// # Errors
    ///
    /// As for that, or if the actor has no [`Cooldowns`].
    pub fn status(
        &self,
        actor: Entity,
        id: impl Into<CooldownId>,
    ) -> Result<CooldownStatus, CooldownError> {
        let (user, ..) = self.actors.get(actor).or(Err(CooldownError::NoCooldowns))?;
        user.cooldowns.status(id, user.stats)
    }

    /// Starts a cooldown without a use: spends a charge, or with none left starts the recharge
    /// over. It pays no cost, and those that it shares are neither checked nor spent.
    ///
    /// # Errors
    ///
    /// If the cooldown is not defined, or the actor is unavailable or has no [`Cooldowns`].
    pub fn start(&mut self, actor: Entity, id: impl Into<CooldownId>) -> Result<(), CooldownError> {
        self.change(actor, id.into(), CooldownOperation::Start)
    }

    /// Gives every charge back.
    ///
    /// # Errors
    ///
    /// As for [`start`](Self::start).
    pub fn reset(&mut self, actor: Entity, id: impl Into<CooldownId>) -> Result<(), CooldownError> {
        self.change(actor, id.into(), CooldownOperation::Reset)
    }

    /// Takes time off, before the rate. A surplus carries into the next charge. It does nothing to one
    /// that has `resets`.
    ///
    /// # Errors
    ///
    /// As for [`start`](Self::start).
    pub fn shorten(
        &mut self,
        actor: Entity,
        id: impl Into<CooldownId>,
        by: Duration,
    ) -> Result<(), CooldownError> {
        self.change(actor, id.into(), CooldownOperation::Shorten(by))
    }

    fn change(
        &mut self,
        actor: Entity,
        id: CooldownId,
        operation: CooldownOperation,
    ) -> Result<(), CooldownError> {
        let result = match self.actors.get_mut(actor) {
            Err(_) => Err(CooldownError::NoCooldowns),
            Ok((.., true)) => Err(Unavailable::Remote.into()),
            Ok((_, true, _)) => Err(Unavailable::NotReady.into()),
            Ok((mut user, ..)) => user
                .operate(actor, id, operation, &self.instances.seen_on(actor))
                .map(|left| (left, user.has_paid())),
        };
        let commands = &mut self.commands;
        let (left, has_paid) = result.inspect_err(|&error| {
            if error.is_mistake() {
                commands.queue(move |world: &mut World| log_cooldown_mistake(world, actor, error));
            }
        })?;
        match left {
            Some(LeftToDo::Used(used)) => commands.trigger(ConsequencesPending {
                entity: actor,
                consequences: vec![Consequence::Used(used)],
            }),
            Some(LeftToDo::Ready(ready)) => commands.queue(move |world: &mut World| {
                announce_direct_change(world, actor, |world| {
                    announce(world, EventTime::NOW, ready)
                });
            }),
            None if has_paid => {
                commands.queue(move |world: &mut World| report_direct_change(world, actor))
            }
            None => {}
        }
        Ok(())
    }
}

/// Errors are logged as well as returned, because the usual `try_use(..).is_ok()` hides them.
pub(crate) fn log_cooldown_mistake(world: &World, actor: Entity, error: CooldownError) {
    if !world.contains_resource::<Definitions>() {
        log_error_once(world, Unavailable::NoPlugin);
    } else if is_alive(world, actor) && error != Unavailable::NotReady.into() {
        log_error_once(
            world,
            format_args!("a cooldown was not used or changed: {error}"),
        );
    }
}

/// A run condition: some actor with the component `C` could use this cooldown.
pub fn cooldown_ready<C: Component>(
    id: impl Into<CooldownId>,
) -> impl FnMut(Query<Entity, With<C>>, CooldownsRef) -> bool + Clone {
    let id = id.into();
    move |actors, cooldowns| {
        actors
            .iter()
            .any(|actor| cooldowns.check(actor, id).is_ok())
    }
}
