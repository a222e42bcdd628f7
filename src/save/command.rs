//! Commands that wait for their actor, in a snapshot.

use super::restore::Restorer;
use bevy::{platform::collections::HashSet, prelude::*};

use super::{
    KeyIndex, SaveKey,
    capture::key_of,
    record::{CommandRecord, SourceRecord},
};
use crate::{
    definition::{Definitions, Lifetime, RuleId},
    ecs::reaction::{ReactionQueue, Task, Ticket},
    effect::{Apply, Effect, EffectSelector, Effects},
    engine::{
        Author, Operation,
        cooldown::{CooldownOperation, Quantity},
        effect::{LOST_SOURCE, known},
        pool::PoolOperation,
    },
    format::v3::{self, Command, Selector},
    hit::Hit,
    pool::Transfer,
    rule::Signal,
    time::TimeMode,
};

/// One that would be refused or do nothing after a restore is left out.
pub(super) fn capture_commands(
    world: &World,
    actor: Entity,
) -> impl Iterator<Item = CommandRecord> {
    let waiting = world.resource::<ReactionQueue>().waiting_operations(actor);
    waiting.filter_map(|(ticket, operation, rule)| record_of(world, ticket, operation, rule))
}

pub(super) fn record_of(
    world: &World,
    Ticket(ticket): Ticket,
    operation: Operation,
    rule: Option<RuleId>,
) -> Option<CommandRecord> {
    let (command, other) = to_saved(world, operation)?;
    Some(CommandRecord {
        ticket,
        command,
        other: SourceRecord::of(world, other),
        rule: rule.map(Into::into),
    })
}

impl Restorer<'_> {
    /// It must come after the actor's effects have been restored.
    pub(super) fn restore_commands(&mut self, saved: &[CommandRecord]) {
        if saved.is_empty() {
            return;
        }
        let (world, actor) = (&mut *self.world, self.actor);
        let waiting = world.resource::<ReactionQueue>().waiting_operations(actor);
        let waiting = HashSet::<_>::from_iter(waiting.map(|(Ticket(ticket), ..)| ticket));
        let lacking = saved
            .iter()
            .filter(|command| !waiting.contains(&command.ticket));
        let operations = lacking.filter_map(|saved| {
            let operation = to_live(world, actor, saved)?;
            let task = match saved.rule {
                Some(rule) => Task::Owed(
                    operation,
                    Author {
                        rule: Some(rule.into()),
                        ..default()
                    },
                ),
                None => Task::Operation(operation),
            };
            Some((Ticket(saved.ticket), task))
        });
        let operations = operations.collect();
        world
            .resource_mut::<ReactionQueue>()
            .resume_waiting(actor, operations);
    }
}

fn to_saved(world: &World, operation: Operation) -> Option<(Command<SaveKey>, Option<Entity>)> {
    // JSON could not read any other number back.
    let finite = |number: f64| number.is_finite().then_some(number);
    let selector = |which| match which {
        EffectSelector::Id(id) => Some(Selector::Id(id)),
        EffectSelector::Instance(it) => Some(Selector::Serial(world.get::<Effect>(it)?.0.serial)),
        EffectSelector::FromSource { id, source } => {
            Some(Selector::FromSource(id, key_of(world, source)?.clone()))
        }
    };
    Some(match operation {
        Operation::Apply(apply) => {
            let command = Command::Apply {
                id: apply.id,
                stacks: apply.stacks,
                magnitude: finite(apply.magnitude)?,
                duration: apply.duration.and_then(Lifetime::span),
                is_permanent: apply.duration == Some(Lifetime::Permanent),
                target: SourceRecord::of(world, apply.target),
            };
            (command, apply.source)
        }
        Operation::Hit(hit) => (
            Command::Hit(hit.kind, finite(hit.amount)?, hit.tags),
            hit.dealer,
        ),
        Operation::Remove(which, by) => (Command::Remove(selector(which)?), by),
        Operation::Adjust(which, how, by) => (Command::Adjust(selector(which)?, how.into()), by),
        Operation::Dispel(tag, count, by) => (
            Command::Dispel(tag, count.try_into().unwrap_or(u32::MAX)),
            by,
        ),
        Operation::Pool(id, how, Transfer { amount, source }) => {
            let command = match how {
                PoolOperation::Gain => Command::Gain,
                PoolOperation::Drain => Command::Drain,
                PoolOperation::Set => Command::Set,
                PoolOperation::Spend => Command::Spend,
            };
            (command(id, finite(amount)?), source)
        }
        Operation::Cooldown(id, how) => match how {
            CooldownOperation::Use(target) => (Command::Use(id), target),
            CooldownOperation::Start => (Command::Start(id), None),
            CooldownOperation::Reset => (Command::Reset(id), None),
            CooldownOperation::Shorten(by) => (Command::Shorten(id, by.into()), None),
        },
        Operation::Buy(id, Quantity::Exactly(count)) => {
            (Command::Buy(id, v3::Quantity::Exactly(count)), None)
        }
        Operation::Buy(id, quantity) => {
            (Command::Buy(id, v3::Quantity::UpTo(quantity.most())), None)
        }
        // A hold is input.
        Operation::Hold(_) | Operation::Release(_) => return None,
        Operation::Emit(id, source, other) => {
            (Command::Emit(id, SourceRecord::of(world, other)), source)
        }
        Operation::Link(link, end) => (Command::Link(link), end),
        Operation::Signal(Signal { id, payload }) => {
            (Command::Signal(id, finite(payload.amount)?), payload.other)
        }
        Operation::Skip(time, TimeMode::Aged) => (Command::Age(time.into()), None),
        Operation::Skip(time, _) => (Command::Advance(time.into()), None),
        Operation::Base(stat, Some(base)) => (Command::SetBase(stat, finite(base)?), None),
        Operation::Base(stat, None) => (Command::ResetBase(stat), None),
    })
}

fn to_live(world: &mut World, actor: Entity, saved: &CommandRecord) -> Option<Operation> {
    let source = saved.other.find(world);
    let target = match &saved.command {
        Command::Apply { target, .. } => target.find(world),
        _ => None,
    };
    let find = |key| world.resource::<KeyIndex>().get(key);
    let other = known(source);
    let selector = |which| match which {
        &Selector::Id(id) => Some(id.into()),
        &Selector::Serial(serial) => (world.get::<Effects>(actor)?.iter())
            .find(|&it| {
                world
                    .get(it)
                    .is_some_and(|Effect(copy)| copy.serial == serial)
            })
            .map(EffectSelector::from),
        Selector::FromSource(id, key) => Some(EffectSelector::from_source(*id, find(key)?)),
    };
    let pool = |id, how, amount| Operation::Pool(id, how, Transfer::new(amount).source(other));
    Some(match saved.command {
        Command::Apply {
            id,
            stacks,
            magnitude,
            duration,
            is_permanent,
            ..
        } => {
            let timed = duration.map(|span| Lifetime::Timed(span.into()));
            let duration = timed.or(is_permanent.then_some(Lifetime::Permanent));
            Operation::Apply(Apply {
                id,
                source,
                target,
                magnitude,
                duration,
                stacks,
            })
        }
        Command::Hit(kind, amount, tags) => Operation::Hit(
            Hit::new(world.resource::<Definitions>().current_hit(kind), amount)
                .dealer(source)
                .tags(tags),
        ),
        Command::Remove(ref which) => Operation::Remove(selector(which)?, other),
        Command::Adjust(ref which, how) => Operation::Adjust(selector(which)?, how.into(), other),
        Command::Dispel(tag, count) => Operation::Dispel(tag, count as usize, other),
        Command::Gain(id, amount) => pool(id, PoolOperation::Gain, amount),
        Command::Drain(id, amount) => pool(id, PoolOperation::Drain, amount),
        Command::Set(id, amount) => pool(id, PoolOperation::Set, amount),
        Command::Spend(id, amount) => pool(id, PoolOperation::Spend, amount),
        Command::Use(id) => Operation::Cooldown(id, CooldownOperation::Use(other)),
        Command::Buy(id, v3::Quantity::Exactly(count)) => {
            Operation::Buy(id, Quantity::Exactly(count))
        }
        Command::Buy(id, v3::Quantity::UpTo(count)) => Operation::Buy(id, Quantity::UpTo(count)),
        Command::Start(id) => Operation::Cooldown(id, CooldownOperation::Start),
        Command::Reset(id) => Operation::Cooldown(id, CooldownOperation::Reset),
        Command::Shorten(id, by) => Operation::Cooldown(id, CooldownOperation::Shorten(by.into())),
        Command::Signal(id, amount) => {
            Operation::Signal(Signal::new(id).other(other).amount(amount))
        }
        Command::Age(time) => Operation::Skip(time.into(), TimeMode::Aged),
        Command::Advance(time) => Operation::Skip(time.into(), TimeMode::Advanced),
        Command::SetBase(stat, base) => Operation::Base(stat, Some(base)),
        Command::ResetBase(stat) => Operation::Base(stat, None),
        Command::Link(link) => {
            Operation::Link(link, (source != Some(LOST_SOURCE)).then_some(source)?)
        }
        Command::Emit(id, ref about) => Operation::Emit(id, other, about.key().and_then(find)),
    })
}
