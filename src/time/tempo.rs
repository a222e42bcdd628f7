//! How one actor's time relates to that of a step which it shares with others.
//!
//! An actor's instants are whole nanoseconds of its own time. Under a time scale they fall between those of
//! the step, so an instant of the step has a fraction. It depends only on the scale and its carry, and is
//! therefore the same wherever frames are cut.

use super::{Carry, Rate, Span, div_rem, rate::WIDE_BILLION};

/// An instant of a step, as the time since its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StepTime {
    nanos: u64,
    /// In units of 2^-64 nanoseconds.
    fraction: u64,
}

impl StepTime {
    #[inline]
    pub(crate) fn after(self, span: Span) -> Self {
        Self {
            nanos: self.nanos.saturating_add(span.nanos()),
            ..self
        }
    }

    /// The time since the start, rounded up.
    #[inline]
    pub(crate) fn span(self) -> Span {
        self.nanos.saturating_add((self.fraction > 0).into()).into()
    }
}

impl From<Span> for StepTime {
    #[inline]
    fn from(span: Span) -> Self {
        Self::default().after(span)
    }
}

/// An actor's time stands still until `start`, runs at `rate`, and stands still again once it has had its
/// `length`. The default never runs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tempo {
    start: Span,
    rate: Rate,
    carry: Carry,
    /// In the actor's own time.
    pub(crate) length: Span,
}

impl Tempo {
    #[inline]
    pub(crate) fn plain(length: Span) -> Self {
        Self {
            length,
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn starting(self, start: Span) -> Self {
        Self { start, ..self }
    }

    /// A plain one at this rate. It moves the carry on to the end of the step.
    pub(crate) fn scaled(self, rate: Rate, carry: &mut Carry) -> Self {
        let before = *carry;
        let length = Span::from_nanos(rate.convert(self.length, carry));
        Self {
            rate,
            carry: before,
            length,
            ..self
        }
    }

    pub(crate) fn rate(self) -> Rate {
        self.rate
    }

    /// What is left of it after this much of the step, as a step of its own.
    pub(crate) fn rest_after(self, cut: Span) -> Self {
        let mut carry = self.carry;
        let had = Span::from_nanos(self.rate.convert(cut - self.start, &mut carry));
        Self {
            start: self.start - cut,
            carry,
            length: self.length - had,
            ..self
        }
    }

    /// How much of its own time the actor has had by then.
    #[inline]
    pub(crate) fn own_time(self, at: StepTime) -> Span {
        let Some(nanos) = at.nanos.checked_sub(self.start.nanos()) else {
            return Span::ZERO;
        };
        if self.rate == Rate::ONE {
            return self.length.min(nanos.into());
        }
        let rate = u128::from(self.rate.billionths());
        let billionths = u128::from(nanos) * rate
            + ((u128::from(at.fraction) * rate) >> u64::BITS)
            + u128::from(self.carry.0);
        self.length
            .min(Span::from_nanos(div_rem(billionths, WIDE_BILLION).0))
    }

    /// The first instant by which it has had this much, which must be within its length.
    #[inline]
    pub(crate) fn step_time(self, own: Span) -> StepTime {
        if self.rate == Rate::ONE || own.is_zero() {
            return StepTime::from(self.start).after(own);
        }
        let rate = u128::from(self.rate.billionths().max(1));
        let (nanos, rest) = div_rem(own.wide() * WIDE_BILLION - u128::from(self.carry.0), rate);
        let fraction = (rest << u64::BITS).div_ceil(rate) as u64;
        StepTime {
            nanos: self.start.nanos(),
            fraction,
        }
        .after(Span::from_nanos(nanos))
    }

    /// For an instant that is given as its own time until its end: the time from there to the end of the step.
    #[inline]
    pub(crate) fn before_end_of(self, step: Span, own_before_end: Span) -> Span {
        step - self.step_time(self.length - own_before_end).span()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scaled(factor: f64, nanos: u64, carry: &mut Carry) -> Tempo {
        Tempo::plain(nanos.into()).scaled(Rate::new(factor), carry)
    }

    #[test]
    fn an_instant_is_the_first_by_which_the_actor_has_had_that_time() {
        for factor in [0.3, 1.0, 1.0 / 3.0, 2.5, 1e6] {
            let tempo = scaled(factor, 1000, &mut Carry(123_456_789)).starting(7.into());
            for own in (0..=tempo.length.nanos().min(500)).map(Span::from) {
                assert_eq!(tempo.own_time(tempo.step_time(own)), own);
            }
        }
    }

    #[test]
    fn the_instants_of_two_speeds_keep_their_order_in_a_later_frame() {
        let order = |skipped: u64| {
            let [slow, fast] = [(0.3, 30), (0.7, 70)].map(|(factor, own)| {
                let whole = scaled(factor, 1000, &mut Carry::default());
                let rest = whole.rest_after(skipped.into());
                [own - 1, own]
                    .map(|own| rest.step_time(Span::from(own) - (whole.length - rest.length)))
            });
            [slow[0].cmp(&fast[0]), slow[1].cmp(&fast[1])]
        };
        for skipped in 0..90 {
            assert_eq!(
                order(skipped),
                [std::cmp::Ordering::Less, std::cmp::Ordering::Equal]
            );
        }
    }
}
