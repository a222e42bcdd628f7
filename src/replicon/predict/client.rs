//! Making a use on a client, and asking the server for it.

use std::time::Duration;

use bevy::prelude::*;
use bevy_replicon::shared::server_entity_map::ServerEntityMap;

use super::{
    Rejection, Report, UseAccepted, UseRejected,
    protocol::{Answer, MOST_PENDING, Packet, Request},
};
use crate::{
    actor::{ActorCommandsExt, Unavailable},
    cooldown::CooldownError,
    definition::{CooldownId, hash_of},
    ecs::{
        Predicted,
        command::log_refusal,
        is_replica,
        reaction::{after_work, announce, defer, deliver},
        walk,
    },
    engine::{Author, Operation, Refusal, cooldown::CooldownOperation},
    sealed::Sealed,
};

/// Uses the cooldowns of a [`Predicted`] actor. It is on [`EntityCommands`], and with a result on [`EntityWorldMut`].
///
/// On an actor that is the app's own, as a host's is, these are ordinary uses that send [`UseAccepted`].
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::replicon::*};
/// fn dash(hero: Single<Entity, With<Predicted>>, mut commands: Commands) {
///     commands.entity(*hero).predict_use("dash");
/// }
/// ```
pub trait PredictCommandsExt: Sealed {
    /// `&mut Self` on [`EntityCommands`], and `Result<(), CooldownError>` on [`EntityWorldMut`].
    type Outcome<'a>
    where
        Self: 'a;

    /// Makes the use at once, and asks the server for it. One that the client itself must refuse is not sent. If the
    /// server refuses it, it is undone, and [`UseRejected`] says why.
    fn predict_use(&mut self, id: impl Into<CooldownId>) -> Self::Outcome<'_> {
        self.predict_use_on(id, None)
    }

    /// The same, with a target. What it does to that waits for the server.
    fn predict_use_on(
        &mut self,
        id: impl Into<CooldownId>,
        target: impl Into<Option<Entity>>,
    ) -> Self::Outcome<'_>;
}

impl PredictCommandsExt for EntityCommands<'_> {
    type Outcome<'a>
        = &'a mut Self
    where
        Self: 'a;

    fn predict_use_on(
        &mut self,
        id: impl Into<CooldownId>,
        target: impl Into<Option<Entity>>,
    ) -> &mut Self {
        let (actor, id, target) = (self.id(), id.into(), target.into());
        let predict = move |world: &mut World| {
            if let Err(error) = predict(world, actor, id, target) {
                log_refusal(
                    world,
                    actor,
                    Operation::Cooldown(id, CooldownOperation::Use(target)),
                    error.into(),
                );
            }
        };
        defer(self.commands_mut(), move |world| after_work(world, predict));
        self
    }
}

impl PredictCommandsExt for EntityWorldMut<'_> {
    type Outcome<'a>
        = Result<(), CooldownError>
    where
        Self: 'a;

    fn predict_use_on(
        &mut self,
        id: impl Into<CooldownId>,
        target: impl Into<Option<Entity>>,
    ) -> Result<(), CooldownError> {
        let actor = self.id();
        self.world_scope(|world| predict(world, actor, id.into(), target.into()))
    }
}

/// Its entities are the client's.
pub(super) struct Pending {
    pub(super) actor: Entity,
    pub(super) id: CooldownId,
    pub(super) target: Option<Entity>,
    /// By the client's `Time<Real>`.
    pub(super) made: Duration,
    pub(super) request: Request,
    verdict: Option<Result<(), Rejection>>,
}

#[derive(Resource, Default)]
pub(in crate::replicon) struct Requests {
    count: u32,
    /// Oldest first.
    pub(super) pending: Vec<Pending>,
    /// Nanoseconds that turn a time of the server's into that at which a request was made that arrives then.
    pub(super) offset: Option<i128>,
}

fn predict(
    world: &mut World,
    actor: Entity,
    id: CooldownId,
    target: Option<Entity>,
) -> Result<(), CooldownError> {
    if !is_replica(world, actor) {
        use_own(world, actor, id, target)?;
        announce(
            world,
            UseAccepted {
                entity: actor,
                id,
                target,
            },
        );
        deliver(world);
        return Ok(());
    }
    let map = world.get_resource::<ServerEntityMap>();
    let on_server = |own| map?.to_server().get(&own).copied();
    let requests = world
        .get_resource::<Requests>()
        .ok_or(Unavailable::NoPlugin)?;
    let request = Request {
        number: requests.count + 1,
        actor: on_server(actor)
            .filter(|_| world.get::<Predicted>(actor).is_some())
            .ok_or(Unavailable::Remote)?,
        cooldown: hash_of(id.as_str()),
        target: target.map(|target| on_server(target).unwrap_or(Entity::PLACEHOLDER)),
        age: 0,
    };
    if requests.pending.len() >= MOST_PENDING {
        return Err(Unavailable::Unanswered.into());
    }
    let operation = Operation::Cooldown(id, CooldownOperation::Use(target));
    match walk(world, actor, |walk| {
        walk.perform(operation, &Author::default())
    }) {
        Some(Ok(_)) => {}
        Some(Err(Refusal::Cooldown(error))) => return Err(error),
        _ => return Err(Unavailable::NotReady.into()),
    }
    let made = world.resource::<Time<Real>>().elapsed();
    let mut requests = world.resource_mut::<Requests>();
    requests.count += 1;
    requests.pending.push(Pending {
        actor,
        id,
        target,
        made,
        request,
        verdict: None,
    });
    deliver(world);
    Ok(())
}

pub(super) fn use_own(
    world: &mut World,
    actor: Entity,
    id: CooldownId,
    target: Option<Entity>,
) -> Result<(), CooldownError> {
    let mut actor = world
        .get_entity_mut(actor)
        .or(Err(Unavailable::Despawned))?;
    match target {
        Some(target) => actor.use_cooldown_on(id, target),
        None => actor.use_cooldown(id),
    }
}

pub(in crate::replicon) fn send_requests(
    requests: Res<Requests>,
    time: Res<Time<Real>>,
    mut packets: MessageWriter<Packet>,
) {
    let aged = |pending: &Pending| Request {
        age: (time.elapsed() - pending.made)
            .as_millis()
            .try_into()
            .unwrap_or(u16::MAX),
        ..pending.request
    };
    let unanswered = Vec::from_iter(
        requests
            .pending
            .iter()
            .filter(|pending| pending.verdict.is_none())
            .map(aged),
    );
    if !unanswered.is_empty() {
        packets.write(Packet(unanswered));
    }
}

/// A request is over when both its answer and the report that covers it have come.
pub(in crate::replicon) fn read_answers(
    mut answers: MessageReader<Answer>,
    mut requests: ResMut<Requests>,
    reports: Query<&Report>,
    mut commands: Commands,
) {
    for answer in answers.read() {
        if let Some(pending) = requests
            .pending
            .iter_mut()
            .find(|own| own.request.number == answer.number)
        {
            pending.verdict = Some(answer.verdict.clone());
        }
    }
    let is_over = |pending: &mut Pending| {
        pending.verdict.is_some()
            && reports
                .get(pending.actor)
                .ok()
                .is_none_or(|report| report.covers(pending))
    };
    for Pending {
        actor: entity,
        id,
        target,
        verdict,
        ..
    } in requests.pending.extract_if(.., is_over)
    {
        if let Some(Err(reason)) = verdict {
            defer(&mut commands, move |world| {
                announce(
                    world,
                    UseRejected {
                        entity,
                        id,
                        target,
                        reason,
                    },
                )
            });
        }
    }
}
