//! The engine on its own, for tests. It stands in for the ECS side: it knows the actors by name, and keeps
//! what the outbox tells.

use std::{collections::BTreeMap, mem, time::Duration};

use bevy::ecs::entity::Entity;

use super::{
    Author, Done, Engine, Jump, Limits, Notice, Noticed, Operation, Progress, Rebuild, Refusal,
    Role, Share, Walk,
    cooldown::{CooldownOperation, CooldownStatus},
    effect::{Apply, EffectSelector, Instance},
    hit::Hit,
    pool::{Ageing, PoolOperation, PoolStatus, Transfer},
    rule::Signal,
    stage::{OwnedActor, Stage},
};
use crate::definition::{Adjust, CheckedDefinitions, Definitions, EffectId};
use crate::error::{CooldownError, EffectError};
use crate::event::{EffectEnded, EffectTicked, Emitted, EndReason, HitLanded};
use crate::format::{v1, v3::EffectRecord, world_pools};
use crate::time::{Binding, Span, Tempo, TimeMode, parse_duration};

pub(super) fn time(text: &str) -> Duration {
    parse_duration(text).unwrap()
}

/// Runs a test at several frame rates, from one frame an hour up.
pub(super) fn at_any_rate(definitions: &str, test: impl Fn(&mut Rig)) {
    for frame in [time("1h"), time("1") / 7, time("1") / 60] {
        println!("with frames of {frame:?}");
        let mut rig = Rig::new(definitions);
        rig.frames = vec![frame];
        test(&mut rig);
    }
}

pub(super) struct Rig {
    /// Their lengths, used in turn.
    pub(super) frames: Vec<Duration>,
    definitions: CheckedDefinitions,
    engine: Engine,
    pub(super) stage: Stage,
    heard: Vec<Notice>,
    ticks: BTreeMap<(Entity, EffectId), (u64, f64)>,
}

impl Rig {
    pub(super) fn new(definitions: &str) -> Self {
        Self::of(Definitions::from_ron(definitions).unwrap())
    }

    pub(super) fn of(definitions: CheckedDefinitions) -> Self {
        Self {
            frames: vec![time("100ms")],
            definitions,
            engine: Engine::default(),
            stage: Stage::default(),
            heard: Vec::new(),
            ticks: BTreeMap::new(),
        }
    }

    pub(super) fn limits(&mut self) -> &mut Limits {
        &mut self.engine.limits
    }

    /// An actor exists once it is named.
    pub(super) fn actor(&mut self, name: &'static str) -> &mut OwnedActor {
        if self.stage.actors.iter().all(|actor| actor.name != name) {
            let id = self.stage.spawn(name, &self.definitions);
            self.lend(id, |_| {});
            self.step(Duration::ZERO);
        }
        self.stage
            .actors
            .iter_mut()
            .find(|actor| actor.name == name)
            .unwrap()
    }

    pub(super) fn id(&mut self, name: &'static str) -> Entity {
        self.actor(name).id
    }

    fn all(&self) -> Vec<Entity> {
        self.stage.actors.iter().map(|actor| actor.id).collect()
    }

    pub(super) fn despawn(&mut self, name: &'static str) {
        let gone = self.id(name);
        self.stage.actors.retain(|actor| actor.id != gone);
        for actor in self.all() {
            self.lend(actor, |walk| walk.lose_sources(&[gone]));
        }
    }

    /// It keeps the events in order of time.
    fn lend<R>(&mut self, actor: Entity, task: impl FnOnce(&mut Walk) -> R) -> R {
        let mut walk = self
            .engine
            .walk(&self.definitions, &mut self.stage, actor)
            .unwrap();
        let result = task(&mut walk);
        walk.finish();
        let mut events = mem::take(&mut self.engine.outbox.events);
        events.sort_by_key(|&(at, _)| at);
        self.heard
            .extend(events.into_iter().map(|(_, notice)| notice));
        self.engine.outbox.instances.clear();
        self.engine.outbox.sources.clear();
        result
    }

    pub(super) fn walk<R>(&mut self, name: &'static str, task: impl FnOnce(&mut Walk) -> R) -> R {
        let id = self.id(name);
        self.lend(id, task)
    }

    /// A step that starts with these actors. Each actor must have been given its share.
    fn pass(&mut self, mode: TimeMode, length: Span, actors: &[Entity]) -> Vec<Jump> {
        self.engine.renew_allowance();
        if let Some(&first) = actors.first() {
            self.lend(first, |walk| {
                walk.begin(mode, length, actors);
                while walk.run() == Progress::Unfinished {}
            });
        }
        mem::take(&mut self.engine.outbox.jumps)
    }

    /// One frame. As in a game, an actor is walked only if its clocks say so, or something reaches it.
    pub(super) fn step(&mut self, length: Duration) {
        let mut due = Vec::new();
        for own in &mut self.stage.actors {
            let tempo = Tempo::plain(length.into()).scaled(own.speed, &mut own.carry);
            own.share = Share::Runs(tempo);
            due.extend(own.is_due_within(tempo.length).then_some(own.id));
        }
        self.pass(TimeMode::Played, length.into(), &due);
        self.stage
            .actors
            .iter_mut()
            .for_each(OwnedActor::charge_share);
    }

    /// Several actors on one timeline.
    pub(super) fn skip(
        &mut self,
        names: &[&'static str],
        span: Duration,
        mode: TimeMode,
    ) -> Vec<Jump> {
        let actors = Vec::from_iter(names.iter().map(|name| self.id(name)));
        names
            .iter()
            .for_each(|name| self.actor(name).share = Share::Runs(Tempo::plain(span.into())));
        self.pass(mode, span.into(), &actors)
    }

    pub(super) fn play(&mut self, text: &str) {
        self.play_for(time(text));
    }

    pub(super) fn play_for(&mut self, mut left: Duration) {
        while !left.is_zero() {
            self.frames.rotate_left(1);
            let length = left.min(self.frames[0]);
            self.step(length);
            left -= length;
        }
    }

    pub(super) fn away(&mut self, text: &str) {
        self.reload(Some(time(text)));
    }

    /// Makes every actor again from its saved form, and ages it if there is a gap.
    pub(super) fn reload(&mut self, gap: Option<Duration>) {
        for own in &mut self.stage.actors {
            let effects = mem::take(&mut own.effects);
            let restore = |(_, instance): (_, &Instance)| {
                let mut restored =
                    EffectRecord::new(instance, effects.now(), |it| it).to_instance(|it| *it);
                restored.entity = instance.entity;
                restored
            };
            own.rebuild = Some(Box::new(Rebuild {
                binding: Binding::new(),
                adopted: effects.alive().map(restore).collect(),
                ..Rebuild::default()
            }));
            own.stats = v1::Stats::from(own.stats.clone()).into();
            own.pools = world_pools::Pools::from(own.pools.clone()).into();
            own.cooldowns = v1::Recharges::from(own.cooldowns.clone()).into();
            own.role = Role::Held;
        }
        for actor in self.all() {
            self.lend(actor, |_| {});
        }
        if let Some(gap) = gap {
            for own in &mut self.stage.actors {
                own.share =
                    Share::Runs(Tempo::plain(own.cap.map_or(gap, |cap| cap.min(gap)).into()));
            }
            self.pass(TimeMode::Away, gap.into(), &self.all());
        }
        for own in &mut self.stage.actors {
            (own.role, own.pools.0.ageing) = (Role::Ready, Ageing::Done);
        }
        self.step(Duration::ZERO);
    }
}

/// Operations.
impl Rig {
    pub(super) fn perform(
        &mut self,
        name: &'static str,
        operation: Operation,
    ) -> Result<Done, Refusal> {
        self.walk(name, |walk| {
            let captured = walk.capture_of(&operation);
            walk.perform(
                operation,
                &Author {
                    rule: None,
                    captured,
                },
            )
        })
    }

    pub(super) fn try_apply(
        &mut self,
        name: &'static str,
        apply: impl Into<Apply>,
    ) -> Result<Entity, EffectError> {
        match self.perform(name, Operation::Apply(apply.into())) {
            Ok(Done::Instance(instance)) => Ok(instance),
            Err(Refusal::Effect(error)) => Err(error),
            other => panic!("{other:?}"),
        }
    }

    #[track_caller]
    pub(super) fn apply(&mut self, name: &'static str, apply: impl Into<Apply>) -> Entity {
        self.try_apply(name, apply).unwrap()
    }

    #[track_caller]
    pub(super) fn apply_all(&mut self, name: &'static str, ids: &[&str]) {
        for &id in ids {
            self.apply(name, id);
        }
    }

    pub(super) fn apply_from(
        &mut self,
        name: &'static str,
        id: &str,
        source: &'static str,
    ) -> Entity {
        let source = self.id(source);
        self.apply(name, Apply::new(id).source(source))
    }

    pub(super) fn remove(&mut self, name: &'static str, which: impl Into<EffectSelector>) -> Done {
        self.perform(name, Operation::Remove(which.into(), None))
            .unwrap()
    }

    pub(super) fn adjust(&mut self, name: &'static str, id: &str, how: Adjust) {
        self.perform(name, Operation::Adjust(id.into(), how, None))
            .unwrap();
    }

    pub(super) fn set_base(&mut self, name: &'static str, stat: &str, base: f64) {
        self.perform(name, Operation::Base(stat.into(), Some(base)))
            .unwrap();
    }

    pub(super) fn change_pool(
        &mut self,
        name: &'static str,
        id: &str,
        how: PoolOperation,
        amount: impl Into<Transfer>,
    ) -> Result<Done, Refusal> {
        self.perform(name, Operation::Pool(id.into(), how, amount.into()))
    }

    pub(super) fn gain(&mut self, name: &'static str, id: &str, amount: f64) -> Done {
        self.change_pool(name, id, PoolOperation::Gain, amount)
            .unwrap()
    }

    pub(super) fn drain(
        &mut self,
        name: &'static str,
        id: &str,
        amount: impl Into<Transfer>,
    ) -> Done {
        self.change_pool(name, id, PoolOperation::Drain, amount)
            .unwrap()
    }

    pub(super) fn change_cooldown(
        &mut self,
        name: &'static str,
        id: &str,
        how: CooldownOperation,
    ) -> Result<(), CooldownError> {
        match self.perform(name, Operation::Cooldown(id.into(), how)) {
            Ok(_) => Ok(()),
            Err(Refusal::Cooldown(error)) => Err(error),
            Err(other) => panic!("{other:?}"),
        }
    }

    pub(super) fn try_use(&mut self, name: &'static str, id: &str) -> Result<(), CooldownError> {
        self.change_cooldown(name, id, CooldownOperation::Use(None))
    }

    pub(super) fn signal(&mut self, name: &'static str, signal: impl Into<Signal>) {
        self.perform(name, Operation::Signal(signal.into()))
            .unwrap();
    }

    #[track_caller]
    pub(super) fn hit(&mut self, name: &'static str, hit: Hit) -> HitLanded {
        match self.perform(name, Operation::Hit(hit)) {
            Ok(Done::Hit(landed)) => landed,
            other => panic!("{other:?}"),
        }
    }

    pub(super) fn use_on(
        &mut self,
        name: &'static str,
        id: &str,
        target: &'static str,
    ) -> Result<(), CooldownError> {
        let (_, target) = (self.id(name), self.id(target));
        self.change_cooldown(name, id, CooldownOperation::Use(Some(target)))
    }

    pub(super) fn advance(&mut self, name: &'static str, span: Duration) {
        self.skip(&[name], span, TimeMode::Advanced);
    }

    #[track_caller]
    pub(super) fn link(&mut self, name: &'static str, link: &str, end: &'static str) {
        let (_, end) = (self.id(name), self.id(end));
        self.perform(name, Operation::Link(link.into(), Some(end)))
            .unwrap();
    }
}

/// What can be seen.
impl Rig {
    /// As they are now, oldest first.
    pub(super) fn effects(&mut self, name: &'static str) -> Vec<Instance> {
        let effects = &self.actor(name).effects;
        let mut all = Vec::from_iter(effects.alive().map(|(_, instance)| instance.clone()));
        all.iter_mut()
            .for_each(|instance| _ = instance.pass_to(effects.now()));
        all
    }

    pub(super) fn ids(&mut self, name: &'static str) -> Vec<&'static str> {
        self.effects(name)
            .iter()
            .map(|instance| instance.id().as_str())
            .collect()
    }

    pub(super) fn instances(&mut self, name: &'static str) -> Vec<Entity> {
        self.effects(name)
            .iter()
            .map(|instance| instance.entity)
            .collect()
    }

    #[track_caller]
    pub(super) fn effect(&mut self, name: &'static str, id: &str) -> Instance {
        let found = self
            .effects(name)
            .into_iter()
            .find(|instance| instance.id() == id);
        found.expect("the actor has the effect")
    }

    #[track_caller]
    pub(super) fn remaining(&mut self, name: &'static str, id: &str) -> Duration {
        let instance = self.effect(name, id);
        instance.remaining_at(instance.as_of).unwrap().into()
    }

    pub(super) fn stat(&mut self, name: &'static str, stat: &str) -> f64 {
        self.actor(name).stats.get(stat).unwrap()
    }

    pub(super) fn pool_status(&mut self, name: &'static str, id: &str) -> PoolStatus {
        self.actor(name).pools.get(id).unwrap()
    }

    pub(super) fn pool(&mut self, name: &'static str, id: &str) -> f64 {
        self.pool_status(name, id).value()
    }

    pub(super) fn status(&mut self, name: &'static str, id: &str) -> CooldownStatus {
        let own = self.actor(name);
        own.cooldowns.status(id, Some(&own.stats)).unwrap()
    }

    /// A cooldown's charges, and the time until the next.
    pub(super) fn charges(&mut self, name: &'static str, id: &str) -> (u32, Duration) {
        let status = self.status(name, id);
        (status.charges(), status.remaining())
    }

    /// The events of one type since the last call.
    pub(super) fn take<E: Noticed + Clone>(&mut self) -> Vec<E> {
        let taken = self.heard.extract_if(.., |notice| E::of(notice).is_some());
        taken.filter_map(|notice| E::of(&notice).cloned()).collect()
    }

    /// The count and the total of an effect's ticks so far.
    pub(super) fn ticks(&mut self, name: &'static str, id: &str) -> (u64, f64) {
        let actor = self.id(name);
        for tick in self.take::<EffectTicked>() {
            let (count, total) = self.ticks.entry((tick.entity, tick.id)).or_default();
            (*count, *total) = (*count + tick.count, *total + tick.amount);
        }
        self.ticks
            .get(&(actor, id.into()))
            .copied()
            .unwrap_or_default()
    }

    pub(super) fn ends(&mut self) -> Vec<(&'static str, EndReason)> {
        self.take::<EffectEnded>()
            .iter()
            .map(|end| (end.id.as_str(), end.reason))
            .collect()
    }

    pub(super) fn emitted(&mut self) -> Vec<&'static str> {
        self.take::<Emitted>()
            .iter()
            .map(|it| it.id.as_str())
            .collect()
    }
}
