use std::time::Duration;

use bevy::{
    ecs::{entity_disabling::Disabled, query::ROQueryItem, system::SystemParam},
    prelude::*,
};

use super::perform::queue_rest;
use crate::{
    definition::CooldownId,
    ecs::{IdChecker, Replica, Simulated, reaction::Held},
    engine::{
        Inputs, Operation, Refusal,
        cooldown::{CooldownOperation, CooldownStatus, CooldownUser, Cooldowns},
        pool::Pools,
        stat::Stats,
    },
    error::{CooldownError, Unavailable},
};

type Asked = (
    &'static Cooldowns,
    Option<&'static Pools>,
    Option<&'static Stats>,
    &'static Simulated,
    Has<Held>,
);

type User = (
    &'static mut Cooldowns,
    Option<&'static mut Pools>,
    Option<&'static Stats>,
    &'static Simulated,
    Has<Held>,
);

fn check(asked: Option<ROQueryItem<Asked>>, id: CooldownId) -> Result<(), CooldownError> {
    match asked.ok_or(CooldownError::NoCooldowns)? {
        (.., true) => Err(Unavailable::NotReady.into()),
        (cooldowns, pools, stats, Simulated(effects), _) => cooldowns.check(
            id,
            Inputs {
                effects: Some(effects),
                pools,
                ..Inputs::of_stats(stats)
            },
        ),
    }
}

/// Asks about the cooldowns of any actor. A misspelt id is logged once. It reads [`Stats`], [`Pools`] and
/// effects.
#[derive(SystemParam)]
pub struct CooldownsRef<'w, 's> {
    actors: Query<'w, 's, Asked, Allow<Disabled>>,
    id_checker: IdChecker<'w>,
}

impl CooldownsRef<'_, '_> {
    /// Whether [`CooldownsMut::try_use`] would succeed.
    ///
    /// # Errors
    ///
    /// With why not, and how long to wait.
    pub fn check(&self, actor: Entity, id: impl Into<CooldownId>) -> Result<(), CooldownError> {
        check(self.actors.get(actor).ok(), id.into()).inspect_err(|error| {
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
        let (cooldowns, _, stats, ..) =
            self.actors.get(actor).or(Err(CooldownError::NoCooldowns))?;
        cooldowns.status(id, stats)
    }
}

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
    actors: Query<'w, 's, (User, Has<Replica>), Allow<Disabled>>,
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
        check(self.actors.get(actor).ok().map(|(user, _)| user), id.into())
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
        let ((cooldowns, _, stats, ..), _) =
            self.actors.get(actor).or(Err(CooldownError::NoCooldowns))?;
        cooldowns.status(id, stats)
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
        let rest = match self.actors.get_mut(actor) {
            Err(_) => Err(CooldownError::NoCooldowns),
            Ok((_, true)) => Err(Unavailable::Remote.into()),
            Ok(((.., true), _)) => Err(Unavailable::NotReady.into()),
            Ok(((mut cooldowns, mut pools, stats, Simulated(effects), _), _)) => {
                let mut user = CooldownUser {
                    cooldowns: cooldowns.bypass_change_detection(),
                    pools: pools
                        .as_mut()
                        .map(DetectChangesMut::bypass_change_detection),
                    stats,
                    effects,
                };
                user.cooldowns.follow_changed(stats);
                user.pools
                    .iter_mut()
                    .for_each(|pools| _ = pools.follow_changed(stats));
                let left = user
                    .operate(id, operation)
                    .inspect(|_| cooldowns.set_changed());
                match pools.filter(|pools| left.is_ok() && pools.has_unannounced_events()) {
                    Some(mut paid) => paid.set_changed(),
                    None if matches!(left, Ok(None)) => return Ok(()),
                    None => {}
                }
                left
            }
        };
        let asked = (actor, Operation::Cooldown(id, operation));
        queue_rest(&mut self.commands, asked, rest.map_err(Refusal::from));
        rest.map(drop)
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
