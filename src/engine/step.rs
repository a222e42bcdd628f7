//! What a walk keeps while it lasts.

use std::collections::VecDeque;

use bevy::platform::{collections::HashMap, hash::FixedHasher};
use indexmap::IndexMap;

use super::{actor::ChangedParts, agenda::Agenda, by_id::Slot, work::Work};
use crate::definition::{Basin, CooldownId, EffectId, RuleId};
use crate::engine::{
    cooldown::Use, effect::Apply, pool::Sum, rule::RuleTurn, stat::CapturedStats,
    timer::OwnCountdown,
};
use crate::event::{EventTime, Phase};
use crate::time::{Offline, Span, TimeMode};

pub(super) struct Step {
    pub(super) mode: TimeMode,
    /// That of the whole step. `None` for an instant in which no time passes, as for a command.
    pub(super) length: Option<Span>,
    /// The current instant, as the time from it to the end of the step.
    pub(super) before_end: Span,
    /// Whether a consequence has been carried out at the current instant.
    pub(super) is_in_queue: bool,
    /// Whether the current instant follows from a restore or a `Drop` ending. Every effect then ages,
    /// whatever its policy.
    pub(super) ages_all: bool,
    /// Whether the cooldowns that the game holds down are used.
    pub(super) uses_holds: bool,
    /// Whether a pool has been moved or resized, so that levels must be checked.
    pub(super) checks_levels: bool,
    /// Whether the log of the pools may have entries.
    pub(super) has_touched_pools: bool,
    /// Whether the game has been sent something that it must not be sent twice.
    pub(super) paid_out: bool,
    pub(super) is_retagged: bool,
    pub(super) spawns_due: u64,
    /// Where its events start in the outbox.
    pub(super) first_event: usize,
    pub(super) changed: ChangedParts,
    pub(super) work: Work,
}

/// The lists of a step. Each is empty between two walks, which share their memory.
#[derive(Default)]
pub(super) struct Lists {
    pub(super) agenda: Agenda,
    /// What the current instant has caused so far. It is empty before time moves on.
    pub(super) consequences: VecDeque<Consequence>,
    /// The instances that have news, or an event of ticks.
    pub(super) touched: Vec<Slot>,
    pub(super) sums: HashMap<Basin, Sum>,
    /// Recharges that wait to read their `scale`, each with the nanoseconds of its own time left over.
    pub(super) restarting: Vec<(Slot, u128)>,
    /// Charges that have come back.
    pub(super) regained: IndexMap<CooldownId, u32, FixedHasher>,
    /// With the time of the first firing.
    pub(super) fired: IndexMap<RuleId, (EventTime, u64), FixedHasher>,
    pub(super) countdowns: Vec<OwnCountdown>,
}

/// Something that the definitions say must happen at the instant of its cause.
pub(super) enum Consequence {
    /// The `then` of an instance that has expired, with the stats of its source.
    FollowUp(Apply, CapturedStats),
    /// A pool has entered a level that names this effect.
    EnterLevel(EffectId),
    /// The last level that names this effect has been left.
    LeaveLevel(EffectId),
    /// A rule's turn to be checked, and to fire.
    Rule(RuleTurn),
    /// The game has spent a cooldown. Its `do` and the `Used` rules have yet to be queued.
    Used(Use),
    /// The `do` of a cooldown.
    Do(Use),
}

impl Step {
    #[inline]
    pub(super) fn instant(first_event: usize) -> Self {
        Self {
            mode: TimeMode::Played,
            length: None,
            before_end: Span::ZERO,
            is_in_queue: false,
            ages_all: false,
            uses_holds: false,
            checks_levels: false,
            has_touched_pools: false,
            paid_out: false,
            is_retagged: false,
            spawns_due: 0,
            first_event,
            changed: ChangedParts::default(),
            work: Work::default(),
        }
    }

    /// Whether an effect with this policy is played at the current instant, and not aged.
    #[inline]
    pub(super) fn plays(&self, policy: Offline) -> bool {
        self.mode.emits_ticks(policy) && !self.ages_all
    }

    #[inline]
    pub(super) fn event_time(&self, phase: Phase) -> EventTime {
        EventTime::new(self.before_end, phase)
    }
}
