//! Writing an actor's readout.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{Readout, event_log::EventLog};
use crate::{
    actor::ActorKind,
    cooldown::{CooldownError, CooldownStatus, Cooldowns, CooldownsRef},
    definition::{CooldownId, FullNumber, PoolId, StatId, describe_time, for_display},
    effect::{Effect, Effects, EffectsRef},
    engine::effect::why_suppressed,
    link::Links,
    pool::{PoolStatus, Pools},
    save::SaveKey,
    stat::{Origin, Stats},
};

pub(crate) type IsInspectable = (
    Or<(With<Effects>, With<Cooldowns>, With<Pools>)>,
    Allow<Disabled>,
);

type Parts = (
    Option<&'static Stats>,
    Option<&'static Pools>,
    Option<&'static Cooldowns>,
    Option<&'static Links>,
    Option<&'static EventLog>,
);
type Names = (
    Option<&'static Name>,
    Option<&'static SaveKey>,
    Option<&'static ActorKind>,
);

#[derive(SystemParam)]
pub(crate) struct ReadoutWriter<'w, 's> {
    actors: Query<'w, 's, Parts, Allow<Disabled>>,
    names: Query<'w, 's, Names, Allow<Disabled>>,
    instances: Query<'w, 's, &'static Effect, Allow<Disabled>>,
    effects: EffectsRef<'w, 's>,
    cooldowns: CooldownsRef<'w, 's>,
}

impl ReadoutWriter<'_, '_> {
    /// Its `Name`, its key, or its kind with its entity.
    pub(crate) fn name(&self, entity: Entity) -> String {
        match self.names.get(entity).unwrap_or_default() {
            (Some(name), ..) => name.to_string(),
            (_, Some(key), _) => key.to_string(),
            (.., Some(kind)) => format!("{} {entity}", kind.id()),
            _ => entity.to_string(),
        }
    }

    pub(crate) fn readout(&self, actor: Entity) -> Readout {
        let (stats, pools, cooldowns, links, log) = self.actors.get(actor).unwrap_or_default();
        let events = log.into_iter().flat_map(|log| log.0.iter().rev());
        let cooldowns = cooldowns.into_iter().flat_map(|it| it.iter(stats));
        Readout {
            effects: self
                .effects
                .iter(actor)
                .map(|(_, it)| self.effect(actor, it))
                .collect(),
            stats: stats
                .iter()
                .flat_map(|all| all.iter().filter_map(|(id, _)| self.stat(all, id)))
                .collect(),
            pools: pools.into_iter().flat_map(Pools::iter).map(pool).collect(),
            cooldowns: cooldowns
                .filter_map(|it| self.cooldown(actor, it))
                .collect(),
            links: links
                .into_iter()
                .flat_map(Links::iter)
                .map(|(link, end)| format!("{link}: {}", self.name(end)))
                .collect(),
            events: events
                .map(|(at, line)| format!("{:.1}s {line}", at.as_secs_f64()))
                .collect(),
        }
    }

    fn effect(&self, actor: Entity, effect: &Effect) -> String {
        let mut parts = vec![effect.remaining().map_or("permanent".into(), describe_time)];
        parts.extend((effect.stacks() > 1).then(|| format!("x{}", effect.stacks())));
        parts.extend(
            (effect.magnitude() != 1.0).then(|| format!("magnitude {}", shown(effect.magnitude()))),
        );
        parts.extend(effect.describe_tick());
        parts.extend(
            effect
                .source()
                .map(|source| format!("from {}", self.name(source))),
        );
        parts.extend(
            effect
                .target()
                .map(|target| format!("at {}", self.name(target))),
        );
        match effect.definition() {
            None => parts.push("not defined".into()),
            Some(_) if effect.is_suppressed() => {
                let acting = self.effects.iter(actor).filter(|(_, it)| it.is_acting());
                parts.push(format!(
                    "suppressed: {}",
                    why_suppressed(&effect.0, acting.filter_map(|(_, it)| it.definition()))
                ));
            }
            Some(_) => {}
        }
        format!("{}: {}", effect.id(), parts.join(", "))
    }

    fn stat(&self, stats: &Stats, id: StatId) -> Option<String> {
        let breakdown = stats.breakdown(id).ok()?;
        let mut parts = vec![format!("base {}", shown(breakdown.base))];
        parts.extend(
            breakdown
                .inputs
                .iter()
                .map(|it| format!("{:+} from {}", shown(it.amount), it.id)),
        );
        parts.extend(
            breakdown
                .formula
                .map(|it| format!("{:+} by formula", shown(it))),
        );
        parts.extend(breakdown.modifiers.iter().map(|part| match part.origin {
            Origin::Effect(instance) => format!(
                    "{} {}",
                    part.op,
                    self.instances
                        .get(instance)
                        .map_or("", |it| it.id().as_str())
                ),
            Origin::Source(source) => format!("{} {}", part.op, self.name(source)),
        }));
        parts.extend(
            (breakdown.unclamped != breakdown.value)
                .then(|| format!("limited from {}", shown(breakdown.unclamped))),
        );
        let value = shown(breakdown.value);
        Some(if parts.len() == 1 {
            format!("{id}: {value}")
        } else {
            format!("{id}: {value} ({})", parts.join(", "))
        })
    }

    fn cooldown(
        &self,
        actor: Entity,
        (id, status): (CooldownId, CooldownStatus),
    ) -> Option<String> {
        let (charges, most) = (status.charges(), status.max_charges());
        let mut parts = Vec::from_iter((charges < most).then(|| {
            format!(
                "{charges} of {most}, next in {}",
                describe_time(status.remaining())
            )
        }));
        parts.extend(match self.cooldowns.check(actor, id) {
            Err(CooldownError::Blocked { by, .. }) => Some(format!("blocked by {by}")),
            Err(CooldownError::Insufficient { pool, missing, .. }) => {
                Some(format!("lacks {} {pool}", shown(missing.to_f64())))
            }
            Err(CooldownError::ConditionFalse(_)) => {
                Some("its `if` is false with no target".into())
            }
            Err(CooldownError::LacksLink(link)) => Some(format!("has no {link}")),
            _ => None,
        });
        (!parts.is_empty()).then(|| format!("{id}: {}", parts.join(", ")))
    }
}

fn pool((id, status): (PoolId, PoolStatus)) -> String {
    let mut line = format!("{id}: {}", shown(status.value()));
    line.extend(status.max().map(|max| format!(" of {}", shown(max))));
    let regen = shown(status.regen_per_second());
    line.extend((regen.0 != 0.0).then(|| format!(", {regen:+} a second")));
    line.extend(
        (!status.delay().is_zero()).then(|| format!(" after {}", describe_time(status.delay()))),
    );
    line
}

fn shown(number: f64) -> FullNumber {
    FullNumber(for_display(number))
}
