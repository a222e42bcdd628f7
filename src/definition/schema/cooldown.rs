use std::time::Duration;

use super::{entry::entry, lifetime::WrittenTime};
use crate::{
    definition::{CooldownId, Lifetime, StatId},
    time::{Offline, Span},
};

entry! {
    /// A cooldown. Each `with_` method sets the RON field of the same name.
    CooldownDefinition(CooldownId) {
        #[serde(default)]
        duration: WrittenTime,
        charges: Option<u32>,
        scale: Option<StatId>,
        rate: Option<StatId>,
        #[serde(default)]
        offline: Offline,
        #[serde(default)]
        shares: Vec<CooldownId>,
    }
}

impl CooldownDefinition {
    /// A cooldown with one charge.
    pub fn new(id: impl Into<CooldownId>, duration: Duration) -> Self {
        let duration = Lifetime::Timed(duration).into();
        let blank = Self::blank(id.into());
        Self { duration, ..blank }
    }

    /// Sets the number of charges. They come back one at a time.
    #[must_use]
    pub fn with_charges(mut self, charges: u32) -> Self {
        self.charges = Some(charges);
        self
    }

    /// Names the stat that multiplies the duration as each recharge starts.
    #[must_use]
    pub fn with_scale(mut self, stat: impl Into<StatId>) -> Self {
        self.scale = Some(stat.into());
        self
    }

    /// Names the stat that sets how fast it recharges.
    #[must_use]
    pub fn with_rate(mut self, stat: impl Into<StatId>) -> Self {
        self.rate = Some(stat.into());
        self
    }

    /// Sets what happens while the game is closed: [`Offline::Age`] or [`Offline::Freeze`].
    #[must_use]
    pub fn with_offline(mut self, offline: Offline) -> Self {
        self.offline = offline;
        self
    }

    /// Adds a cooldown that must be ready too, and is spent with this one.
    #[must_use]
    pub fn with_shares(mut self, cooldown: impl Into<CooldownId>) -> Self {
        self.shares.push(cooldown.into());
        self
    }

    /// How long one charge takes to come back, before any scale or rate.
    pub fn duration(&self) -> Duration {
        self.span().into()
    }

    /// The number of charges when full.
    pub fn charges(&self) -> u32 {
        self.charges.unwrap_or(1)
    }

    /// The cooldowns that must be ready too.
    pub fn shares(&self) -> &[CooldownId] {
        &self.shares
    }

    /// The stat that multiplies the duration as each recharge starts.
    pub fn scale(&self) -> Option<StatId> {
        self.scale
    }

    /// The stat that sets how fast it recharges.
    pub fn rate(&self) -> Option<StatId> {
        self.rate
    }

    /// What happens to it while the game is closed.
    pub fn offline(&self) -> Offline {
        self.offline
    }

    pub(crate) fn span(&self) -> Span {
        self.duration.span().unwrap_or_default()
    }
}
