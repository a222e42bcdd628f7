//! Starting a new instance.

use bevy::ecs::entity::Entity;
use bevy::log::trace;

use super::{
    apply::{Accepted, is_scaled_to_zero},
    instance::{Defined, Instance, News, Status},
    request::Apply,
};
use crate::definition::{Definitions, EffectDefinition, Lifetime, Stacking};
use crate::engine::{
    Actor, Chain, Inputs, Slot, Walk,
    stat::{CapturedStats, Stats},
};
use crate::error::EffectError;
use crate::event::EndReason;
use crate::format::v3::Permanence;
use crate::time::{Cycle, Rate, Span};

impl Instance {
    /// An acting instance that has yet to [begin](Self::begin).
    #[inline]
    fn new(
        &Accepted {
            definition,
            apply,
            captured,
        }: &Accepted,
    ) -> Self {
        let mut instance = Self {
            source: apply.source,
            magnitude: apply.magnitude,
            stacks: definition.clamp_stacks(apply.stacks),
            offline: definition.offline,
            defined_as: Some(Permanence::of(definition)),
            status: Status::Acting,
            ..Self::blank(Defined::Yes(definition.clone()))
        };
        instance.set_own_duration(apply.duration.and_then(Lifetime::span));
        instance.set_captured(captured);
        instance.set_target(apply.target);
        instance
    }

    /// `duration` is that of one stack, after its scale.
    #[inline]
    fn begin(
        &mut self,
        definition: &EffectDefinition,
        duration: Option<Span>,
        stats: Option<&Stats>,
    ) {
        let copies = if definition.stacking() == Stacking::PerStack {
            self.stacks
        } else {
            1
        };
        self.restart(duration.map(|each| each * copies));
        self.set_given_duration(definition, duration);
        self.tick = definition
            .period()
            .map(|period| Cycle::new(period, Rate::ONE));
        if definition.derived.has_formulas {
            self.set_live_values(self.read_live_values(stats));
        }
    }

    /// The one that an application would start on an actor with these stats, and nothing else.
    pub(crate) fn preview(
        definitions: &Definitions,
        apply: Apply,
        source: Option<&Stats>,
        target: Option<&Stats>,
    ) -> Result<Self, EffectError> {
        let definition = apply.check(definitions)?;
        let captured = &CapturedStats::of(Inputs::of_stats(source), definition);
        let inputs = Inputs::of_stats(target).with_source(captured);
        let apply = apply.magnitude(inputs.magnitude(definition, apply.magnitude));
        let mut instance = Self::new(&Accepted {
            definition,
            apply,
            captured,
        });
        let duration = inputs.duration(definition, apply.unscaled_duration(definition));
        instance.begin(definition, duration, target);
        Ok(instance)
    }
}

impl Walk<'_> {
    /// `earlier` is the duration that decided whether to displace others. Whether that was zero stands,
    /// so an application neither passes the cap, nor displaces one for nothing.
    #[inline]
    pub(super) fn start(&mut self, accepted: &Accepted, earlier: Option<Span>) -> Entity {
        let &Accepted {
            definition,
            apply,
            captured,
        } = accepted;
        let (mode, policy) = (self.step.mode, definition.offline);
        let unscaled = apply.unscaled_duration(definition);
        let is_instant = unscaled.is_some_and(Span::is_zero);
        let slot = self.push_instance(accepted);
        // Suppress first, so that the scale and the rate are read without the suppressed effect.
        if mode.freezes(policy) && !is_instant {
            self.actor.effects[slot].status = Status::Frozen;
        } else if definition.derived.place.is_some() {
            self.admit(slot, is_instant || mode.drops(policy));
        }
        let inputs = Inputs {
            starting: Some(slot),
            ..self.inputs().with_source(captured)
        };
        let scaled = inputs.duration(definition, unscaled);
        let duration = earlier
            .filter(|first| first.is_zero() || scaled == Some(Span::ZERO))
            .or(scaled);
        self.actor.effects[slot].begin(definition, duration, self.actor.stats.as_ref());
        let entity = self.tell_applied(slot, apply.source, false);
        trace!("{}: \"{}\" started as {entity}", self.actor.id, apply.id);

        let at_once = match duration {
            Some(Span::ZERO) => Some(self.expired()),
            _ => mode.drops(policy).then_some(EndReason::Dropped),
        };
        if at_once.is_none() {
            self.stop_sums_of(slot);
            self.schedule(slot);
            self.propagate(slot);
            if self.actor.stats.is_none() && !definition.modifiers.is_empty() {
                let fix = "an effect's modifiers do nothing: add `Stats::default()` to the actor";
                self.engine.outbox.complain(fix);
            }
        }
        // One that is dropped as it starts fires no rules, and one that is resisted only those for its expiry.
        let takes_hold =
            !is_scaled_to_zero(unscaled, duration) && at_once != Some(EndReason::Dropped);
        if definition.derived.causes_rules_on_apply && takes_hold {
            self.queue_applied(slot);
        }
        // After its modifiers, so that this tick's amount is read as later ones are.
        if definition
            .tick
            .as_ref()
            .is_some_and(|tick| tick.on_apply || is_instant)
            && self.chain_through(policy) == Chain::Runs
        {
            self.in_chain(Chain::Runs, |walk| walk.tick_at_once(slot, takes_hold));
        }
        if let Some(reason) = at_once {
            let mut after = self.retire(slot, reason, None);
            after.has_taken_hold = takes_hold;
            self.queue_after_end(after);
        }
        entity
    }

    /// Its serial is above those of the actor's effects and its gear.
    #[inline]
    fn push_instance(&mut self, accepted: &Accepted) -> Slot {
        let is_untold = !self.may_tell();
        let Actor { effects, stats, .. } = &mut *self.actor;
        let of_gear = stats
            .as_ref()
            .filter(|_| !accepted.definition.modifiers.is_empty());
        let newest = effects
            .last()
            .map(|last| last.serial)
            .max(of_gear.map(|all| all.newest_serial()));
        let instance = Instance {
            entity: self
                .engine
                .outbox
                .unused
                .pop()
                .unwrap_or_else(|| self.host.new_entity()),
            is_untold,
            serial: self.engine.next_serial(newest.unwrap_or(0)),
            as_of: effects.now(),
            ..Instance::new(accepted)
        };
        let slot = effects.push(instance);
        self.touch(slot, News::Started);
        self.note_source(slot);
        slot
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::rig::{Rig, at_any_rate, time};

    const STARTS: &str = r#"(
        stats: {"speed": (base: 100), "haste": (base: 1), "tenacity": (base: 1)},
        effects: {
            "heal": (duration: 0, tick: (amount: 50), then: "tired"),
            "bomb": (duration: 1, stacking: Separate, then: "heal"),
            "root": (duration: 4, scale: "tenacity", modifiers: [(stat: "speed", op: Override(0))], tick: (every: 1), tags: ["stun", "bad"]),
            "boots": (duration: "permanent", modifiers: [(stat: "tenacity", op: PercentMult(-0.25))]),
            "tired": (duration: 60),
        },
    )"#;

    #[test]
    fn an_instant_effect_pays_once_for_each_application() {
        at_any_rate(STARTS, |rig| {
            rig.apply("hero", "heal");
            assert_eq!(
                (rig.ticks("hero", "heal"), rig.ids("hero")),
                ((1, 50.0), vec!["tired"])
            );
            rig.apply("hero", "bomb");
            rig.apply("hero", "bomb");
            rig.play("2");
            assert_eq!(rig.ticks("hero", "heal"), (3, 150.0));
        });
    }

    #[test]
    fn a_scale_multiplies_the_duration_and_at_zero_gives_immunity() {
        let mut rig = Rig::new(STARTS);
        rig.apply("hero", "boots");
        rig.apply("hero", "root");
        assert_eq!(
            (rig.remaining("hero", "root"), rig.stat("hero", "speed")),
            (time("3"), 0.0)
        );
        rig.play("3");
        assert_eq!(rig.stat("hero", "speed"), 100.0);

        rig.set_base("titan", "tenacity", -2.0);
        rig.apply("titan", "root");
        assert_eq!(
            (rig.ids("titan"), rig.ticks("titan", "root").0),
            (vec![], 0)
        );
    }
}
