//! Taking in the clients' requests, and deciding on them.
//!
//! A use is never made before the actor can make it. A request that is a little early waits, and is then made at the
//! very instant. So no time is forgiven, and nothing that a client says about time can gain it any.

use std::{collections::VecDeque, time::Duration};

use bevy::{
    ecs::{lifecycle::HookContext, system::SystemState, world::DeferredWorld},
    prelude::*,
};
use bevy_replicon::prelude::*;

use super::{
    PredictedBy, Rejection, UseAccepted, UseRequested,
    client::use_own,
    protocol::{Answer, GRACE, MOST_PENDING, Packet, RATE, Request},
    report::{Handled, Reported},
};
use crate::{
    actor::ActorCommandsExt,
    cooldown::CooldownError,
    definition::{Definitions, hash_of},
    ecs::{
        effect::instances,
        reaction::{announce, defer, deliver},
    },
    effect::Effect,
    engine::cooldown::{Holds, SingleUse},
    link::Links,
    replicon::sight::Sight,
};

/// On a client's entity.
#[derive(Component, Default)]
#[component(on_remove = drop_waiting)]
pub(in crate::replicon) struct Inbox {
    /// The highest number that has been taken in.
    received: u32,
    /// Each with when it arrived. All times are by `Time<Real>`.
    queue: VecDeque<(Request, Duration)>,
    /// When those that have been taken in are paid for, at the [`RATE`].
    paid_until: Duration,
    /// How much lost packets have lately delayed a request, and when. The next seems early by as much.
    lateness: (Duration, Duration),
    /// Present while the first of the queue waits, with until when.
    waiting: Option<(UseAccepted, Duration)>,
}

impl Inbox {
    const MOST_LATENESS: Duration = Duration::from_millis(400);
    const LATELY: Duration = Duration::from_secs(3);

    /// What is over a limit is not taken in. A client sends it again.
    fn take_in(&mut self, request: Request, now: Duration) {
        let cost = Duration::from_secs(1) / RATE;
        let has_room =
            self.queue.len() < MOST_PENDING && self.paid_until < now + cost * MOST_PENDING as u32;
        if request.number > self.received && has_room {
            (self.received, self.paid_until) = (request.number, self.paid_until.max(now) + cost);
            self.queue.push_back((request, now));
            let age = Duration::from_millis(request.age.into()).min(Self::MOST_LATENESS);
            if age >= self.lateness(now) {
                self.lateness = (age, now);
            }
        }
    }

    fn lateness(&self, now: Duration) -> Duration {
        let (lateness, since) = self.lateness;
        if now - since < Self::LATELY {
            lateness
        } else {
            Duration::ZERO
        }
    }
}

fn drop_waiting(mut world: DeferredWorld, client: HookContext) {
    if let Some((used, _)) = world
        .get(client.entity)
        .and_then(|inbox: &Inbox| inbox.waiting)
    {
        defer(&mut world.commands(), move |world| release(world, used));
    }
}

fn release(world: &mut World, UseAccepted { entity, id, .. }: UseAccepted) {
    if world
        .get_mut::<Holds>(entity)
        .and_then(|mut holds| holds.1.take())
        == Some(SingleUse::Awaited(id))
    {
        _ = world.entity_mut(entity).release_cooldown(id);
    }
}

pub(in crate::replicon) fn serve_requests(
    world: &mut World,
    clients: &mut QueryState<(Entity, &Inbox)>,
    sight: &mut SystemState<Sight<'static, 'static>>,
) {
    let now = world.resource::<Time<Real>>().elapsed();
    for FromClient { client_id, message } in
        Vec::from_iter(world.resource_mut::<Messages<FromClient<Packet>>>().drain())
    {
        if let Some(Ok(mut client)) = client_id
            .entity()
            .map(|client| world.get_entity_mut(client))
            && client.contains::<AuthorizedClient>()
        {
            let mut inbox = client.entry::<Inbox>().or_default().into_mut();
            message
                .0
                .into_iter()
                .for_each(|request| inbox.take_in(request, now));
        }
    }
    let mut busy = Vec::from_iter(
        clients
            .iter(world)
            .filter_map(|(client, inbox)| Some((inbox.queue.front()?.1, client))),
    );
    busy.sort_unstable();
    for (_, client) in busy {
        let mut judge = Judge {
            world,
            sight,
            client,
            now,
        };
        while judge.serve_next().is_some() {}
    }
}

struct Judge<'a> {
    world: &'a mut World,
    sight: &'a mut SystemState<Sight<'static, 'static>>,
    client: Entity,
    now: Duration,
}

impl Judge<'_> {
    /// `None` if there is none, or it must wait. The game's observers may drop the client at any point.
    fn serve_next(&mut self) -> Option<()> {
        let inbox = self.world.get::<Inbox>(self.client)?;
        let (&(request, arrived), grace) = (inbox.queue.front()?, GRACE + inbox.lateness(self.now));
        let verdict = match inbox.waiting {
            Some((used, deadline)) => self.stop_waiting(request, used, deadline)?,
            None => match self.admit(request).map(|used| (used, self.make(used))) {
                Ok((used, Err(error)))
                    if error.wait().is_some_and(|wait| wait <= grace) && self.hold(used) =>
                {
                    self.world.get_mut::<Inbox>(self.client)?.waiting =
                        Some((used, self.now + grace));
                    return None;
                }
                Ok((used, made)) => made
                    .map(|()| used)
                    .map_err(|error| self.explain(used.entity, error)),
                Err(rejection) => Err(rejection),
            },
        };
        let number = request.number;
        if self.owns(request.actor) {
            let handled = Handled { number, arrived };
            self.world
                .entity_mut(request.actor)
                .insert(Reported::with(self.client, handled));
        }
        let verdict = verdict.map(|used| announce(self.world, used));
        deliver(self.world);
        let mut inbox = self.world.get_mut::<Inbox>(self.client)?;
        inbox.queue.pop_front();
        inbox.waiting = None;
        let targets = SendTargets::Single(self.client.into());
        self.world.write_message(ToClients {
            targets,
            message: Answer { number, verdict },
        });
        Some(())
    }

    fn owns(&self, actor: Entity) -> bool {
        self.world.get(actor) == Some(&PredictedBy(self.client))
    }

    fn sees(&mut self, entity: Entity) -> bool {
        self.sight
            .get_mut(self.world)
            .is_ok_and(|mut sight| sight.sees(self.client, entity))
    }

    /// All checks but those of the use itself.
    fn admit(
        &mut self,
        Request {
            actor: entity,
            cooldown,
            target,
            ..
        }: Request,
    ) -> Result<UseAccepted, Rejection> {
        if !self.owns(entity) {
            return Err(Rejection::NotOwner);
        }
        let ids = self
            .world
            .resource::<Definitions>()
            .cooldowns()
            .map(|own| own.id());
        let id = { ids }
            .find(|id| hash_of(id.as_str()) == cooldown)
            .ok_or(Rejection::Unknown)?;
        if !target.is_none_or(|target| self.sees(target)) {
            return Err(Rejection::Unseen);
        }
        let mut request = UseRequested {
            entity,
            client: self.client,
            id,
            target,
            refusal: None,
        };
        self.world.trigger_ref(&mut request);
        self.world.flush();
        request
            .refusal
            .map_or(Ok(UseAccepted { entity, id, target }), |reason| {
                Err(Rejection::Game(reason))
            })
    }

    fn make(
        &mut self,
        UseAccepted { entity, id, target }: UseAccepted,
    ) -> Result<(), CooldownError> {
        use_own(self.world, entity, id, target)
    }

    /// It does not if the game itself holds that cooldown.
    fn hold(&mut self, UseAccepted { entity, id, target }: UseAccepted) -> bool {
        let Ok(mut actor) = self.world.get_entity_mut(entity) else {
            return false;
        };
        let is_free = actor
            .get::<Holds>()
            .is_none_or(|holds| holds.iter().all(|held| held.id != id));
        let is_held = is_free && actor.hold_cooldown(id, target).is_ok();
        let holds = self.world.get_mut::<Holds>(entity).filter(|_| is_held);
        holds
            .map(|mut holds| holds.1 = Some(SingleUse::Awaited(id)))
            .is_some()
    }

    /// `None` while it goes on. The checks must hold until then, or a client could ask early from a better place.
    fn stop_waiting(
        &mut self,
        request: Request,
        used: UseAccepted,
        deadline: Duration,
    ) -> Option<Result<UseAccepted, Rejection>> {
        let single = self
            .world
            .get(used.entity)
            .and_then(|holds: &Holds| holds.1);
        let is_made = single == Some(SingleUse::Made);
        let verdict = if is_made {
            Ok(used)
        } else {
            self.admit(request)
        };
        if !is_made && single.is_some() && verdict.is_ok() && self.now < deadline {
            return None;
        }
        release(self.world, used);
        Some(verdict.and_then(|used| {
            match is_made {
                true => Ok(used),
                false => self
                    .make(used)
                    .map(|()| used)
                    .map_err(|error| self.explain(used.entity, error)),
            }
        }))
    }

    /// A refusal must not tell of an effect or a pool that the client may not see.
    fn explain(&mut self, actor: Entity, error: CooldownError) -> Rejection {
        let (world, client) = (&*self.world, self.client);
        let is_seen = match error {
            CooldownError::Blocked { by, .. } => {
                let all = instances(world, actor).iter().copied();
                let blocking = Vec::from_iter(
                    all.filter(|&instance| world.get(instance).map(Effect::id) == Some(by)),
                );
                blocking.into_iter().all(|instance| self.sees(instance))
            }
            CooldownError::Insufficient { pool, .. } => {
                let link = world.resource::<Definitions>().address(pool).link;
                let payer = link.and_then(|link| world.get::<Links>(actor)?.get(link));
                payer.is_none_or(|payer| {
                    self.sight
                        .get_mut(self.world)
                        .is_ok_and(|sight| sight.sees_all_of(client, payer))
                })
            }
            _ => true,
        };
        if is_seen {
            error.into()
        } else {
            Rejection::Unseen
        }
    }
}
