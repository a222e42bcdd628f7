//! What a walk keeps for each of its actors.

use bevy::platform::{collections::HashMap, hash::FixedHasher};
use indexmap::IndexMap;

use super::{
    actor::ChangedParts, by_id::Slot, chain::Chain, hit::HitSums, host::Share, jump::Before,
    members::Member, repeats::Repeats, work::Work,
};
use crate::definition::{CooldownId, RuleId};
use crate::event::EventTime;
use crate::time::{Span, StepTime, Tempo, TimeMode};

#[derive(Default)]
pub(super) struct Step {
    pub(super) share: Share,
    /// An actor outside the step counts as played.
    pub(super) mode: TimeMode,
    /// Whether it has entered a step of which it has a share.
    pub(super) is_in_step: bool,
    pub(super) tempo: Tempo,
    /// The instant that it has been brought up to.
    pub(super) as_of: StepTime,
    /// Its own time from there to the end of the step.
    pub(super) before_end: Span,
    /// Present until its countdown despawns it, if that comes in this step.
    pub(super) departure: Option<Chain>,
    pub(super) is_gone: bool,
    /// Whether the cooldowns that the game holds down are used.
    pub(super) uses_holds: bool,
    pub(super) is_hold_planned: bool,
    /// Whether all its pools have been planned.
    pub(super) has_planned_pools: bool,
    /// Whether the log of the pools may have entries.
    pub(super) has_touched_pools: bool,
    /// Whether the game has been sent something that it must not be sent twice.
    pub(super) paid_out: bool,
    /// Whether a prediction has read something that only the server knows.
    pub(super) has_guessed: bool,
    pub(super) is_retagged: bool,
    pub(super) spawns_due: u64,
    /// How many applications have had an event of their own.
    pub(super) told: u32,
    pub(super) changed: ChangedParts,
    pub(super) work: Work,
}

/// Each is empty between two walks, which share their memory.
#[derive(Default)]
pub(super) struct Lists {
    /// The instances that have news, or an event of ticks.
    pub(super) touched: Vec<Slot>,
    /// Ticks of the current instant that have been counted, and wait for their turn.
    pub(super) waiting_ticks: HashMap<Slot, u64>,
    /// The actors that wait to pay for a held cooldown from this one's pools.
    pub(super) waiting_holders: Vec<Member>,
    /// Recharges that wait to read their `scale`, each with the nanoseconds of its own time left over.
    pub(super) restarting: Vec<(Slot, u128)>,
    /// Charges that have come back.
    pub(super) regained: IndexMap<CooldownId, u32, FixedHasher>,
    /// With the time of the first firing.
    pub(super) fired: IndexMap<RuleId, (EventTime, u64), FixedHasher>,
    pub(super) hits: HitSums,
    pub(super) repeats: Option<Box<Repeats>>,
    pub(super) before: Option<Box<Before>>,
}
