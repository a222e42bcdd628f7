//! The system params that ask about cooldowns, and use them at once.

use std::time::Duration;

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::perform::queue_rest;
use crate::{
    definition::CooldownId,
    ecs::{IdChecker, Replica, Simulated, reaction::Held},
    engine::{
        Actors, Inputs, Operation, Refusal,
        cooldown::{CooldownOperation, CooldownStatus, Cooldowns, LeftToDo},
        link::Links,
        pool::Pools,
        stat::Stats,
    },
    error::{CooldownError, Unavailable},
    event::EventTime,
};

/// What a use reads, beside cooldowns and pools.
type Reading = (
    Option<&'static Stats>,
    Option<&'static Simulated>,
    Option<&'static Links>,
    Has<Held>,
);

/// One actor, with what it can read of others.
struct User<'a, 'w, 's> {
    actor: Entity,
    actors: &'a Query<'w, 's, Reading, Allow<Disabled>>,
    pools: &'a Query<'a, 'a, &'static Pools, Allow<Disabled>>,
}

impl User<'_, '_, '_> {
    #[inline]
    fn inputs(&self) -> Result<Inputs<'_>, CooldownError> {
        self.actors
            .get(self.actor)
            .or(Err(CooldownError::NoCooldowns))?;
        self.inputs_of(self.actor)
            .ok_or(Unavailable::NotReady.into())
    }

    fn check(
        &self,
        cooldowns: Option<&Cooldowns>,
        id: CooldownId,
        target: Option<Entity>,
    ) -> Result<(), CooldownError> {
        cooldowns
            .ok_or(CooldownError::NoCooldowns)?
            .check(id, self.inputs()?.about(target))
    }

    fn status(
        &self,
        cooldowns: Option<&Cooldowns>,
        id: CooldownId,
    ) -> Result<CooldownStatus, CooldownError> {
        let stats = self
            .actors
            .get(self.actor)
            .ok()
            .and_then(|(stats, ..)| stats);
        cooldowns
            .ok_or(CooldownError::NoCooldowns)?
            .status(id, stats)
    }
}

impl Actors for User<'_, '_, '_> {
    #[inline]
    fn inputs_of(&self, id: Entity) -> Option<Inputs<'_>> {
        let (stats, effects, links, is_held) = self.actors.get(id).ok()?;
        (!is_held).then(|| Inputs {
            id,
            effects: effects.map(|own| &own.0),
            pools: self.pools.get(id).ok(),
            links,
            actors: Some(self),
            ..Inputs::of_stats(stats)
        })
    }
}

/// Asks about the cooldowns of any actor. A misspelt id is logged once. It reads [`Stats`], [`Pools`] and
/// effects.
#[derive(SystemParam)]
pub struct CooldownsRef<'w, 's> {
    cooldowns: Query<'w, 's, &'static Cooldowns, Allow<Disabled>>,
    pools: Query<'w, 's, &'static Pools, Allow<Disabled>>,
    actors: Query<'w, 's, Reading, Allow<Disabled>>,
    id_checker: IdChecker<'w>,
}

impl CooldownsRef<'_, '_> {
    /// Whether [`CooldownsMut::try_use`] would succeed.
    ///
    /// # Errors
    ///
    /// With why not, and how long to wait.
    pub fn check(&self, actor: Entity, id: impl Into<CooldownId>) -> Result<(), CooldownError> {
        self.check_on(actor, id, None)
    }

    /// The same for a use on a target, which its `if` and its `cost` may read.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check).
    pub fn check_on(
        &self,
        actor: Entity,
        id: impl Into<CooldownId>,
        target: impl Into<Option<Entity>>,
    ) -> Result<(), CooldownError> {
        let user = User {
            actor,
            actors: &self.actors,
            pools: &self.pools.as_readonly(),
        };
        user.check(self.cooldowns.get(actor).ok(), id.into(), target.into())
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
        let user = User {
            actor,
            actors: &self.actors,
            pools: &self.pools.as_readonly(),
        };
        user.status(self.cooldowns.get(actor).ok(), id.into())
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
    cooldowns: Query<'w, 's, (&'static mut Cooldowns, Has<Replica>), Allow<Disabled>>,
    pools: Query<'w, 's, &'static mut Pools, Allow<Disabled>>,
    actors: Query<'w, 's, Reading, Allow<Disabled>>,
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
        self.check_on(actor, id, None)
    }

    /// The same for a use on a target, which its `if` and its `cost` may read.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check).
    pub fn check_on(
        &self,
        actor: Entity,
        id: impl Into<CooldownId>,
        target: impl Into<Option<Entity>>,
    ) -> Result<(), CooldownError> {
        let user = User {
            actor,
            actors: &self.actors,
            pools: &self.pools.as_readonly(),
        };
        user.check(
            self.cooldowns.get(actor).ok().map(|(own, _)| own),
            id.into(),
            target.into(),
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
        let user = User {
            actor,
            actors: &self.actors,
            pools: &self.pools.as_readonly(),
        };
        user.status(
            self.cooldowns.get(actor).ok().map(|(own, _)| own),
            id.into(),
        )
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
        let rest = self.change_directly(actor, id, operation);
        let result = rest.as_ref().map(drop).map_err(|error| *error);
        if let Some(rest) = rest.transpose() {
            queue_rest(
                &mut self.commands,
                (actor, Operation::Cooldown(id, operation)),
                rest.map_err(Refusal::from),
            );
        }
        result
    }

    /// Returns what is left for a walk to do, if the actor needs one.
    #[inline]
    fn change_directly(
        &mut self,
        actor: Entity,
        id: CooldownId,
        operation: CooldownOperation,
    ) -> Result<Option<Option<LeftToDo>>, CooldownError> {
        let (mut cooldowns, is_replica) = self
            .cooldowns
            .get_mut(actor)
            .or(Err(CooldownError::NoCooldowns))?;
        let (stats, _, links, is_held) =
            self.actors.get(actor).or(Err(CooldownError::NoCooldowns))?;
        if is_replica || is_held {
            return Err(if is_replica {
                Unavailable::Remote
            } else {
                Unavailable::NotReady
            }
            .into());
        }
        cooldowns.bypass_change_detection().follow_changed(stats);
        for owner in links
            .into_iter()
            .flat_map(Links::iter)
            .map(|(_, end)| end)
            .chain([actor])
        {
            if let Ok((stats @ Some(own), ..)) = self.actors.get(owner)
                && own.has_changes_to_follow()
            {
                self.pools.get_mut(owner).into_iter().for_each(|mut pools| {
                    _ = pools.bypass_change_detection().follow_changed(stats)
                });
            }
        }
        let user = User {
            actor,
            actors: &self.actors,
            pools: &self.pools.as_readonly(),
        };
        let purchase = cooldowns.price(id, operation, user.inputs()?)?;
        let (costs, left) = cooldowns.carry_out(purchase);
        let mut has_paid = false;
        for cost in costs {
            let payer = cost.payer.unwrap_or(actor);
            if let Ok(mut pools) = self.pools.get_mut(payer)
                && !pools
                    .bypass_change_detection()
                    .apply(cost.movement(EventTime::NOW))
                    .is_zero()
            {
                pools.set_changed();
                has_paid |= payer == actor;
                if payer != actor {
                    queue_rest(
                        &mut self.commands,
                        (payer, Operation::Cooldown(id, operation)),
                        Ok(None),
                    );
                }
            }
        }
        Ok((has_paid || left.is_some()).then_some(left))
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
