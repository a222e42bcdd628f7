//! A timer that makes a quiet frame cost one subtraction.
//!
//! Its owner's real state stays as it was when the timer was started, and the timer counts down to
//! the owner's next tick, end or charge. The time charged since then is *pending*. Reads add it, so
//! they are always exact. The state is updated only when the timer is due, or when something edits
//! it.

use super::Span;

/// The nanoseconds until its owner is due. The default is due at once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DueTimer(i64);

/// What a [`DueTimer`] started at. It is stored apart, to keep small what each frame reads.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TimerLength(i64);

impl DueTimer {
    /// Leaves room to charge the longest [`Span`] past the end without overflow.
    const LONGEST: u64 = 1 << 62;

    #[inline]
    pub(crate) fn start(until_due: Option<Span>) -> (Self, TimerLength) {
        let length = until_due.map_or(Self::LONGEST, |span| span.nanos().min(Self::LONGEST));
        (
            Self(length.cast_signed()),
            TimerLength(length.cast_signed()),
        )
    }

    #[inline]
    pub(crate) fn charge(&mut self, span: Span) {
        self.0 = self.0.wrapping_sub_unsigned(span.nanos());
    }

    /// Undoes a [`charge`](Self::charge) of the same span, before or after it.
    #[inline]
    pub(crate) fn refund(&mut self, span: Span) {
        self.0 = self.0.wrapping_add_unsigned(span.nanos());
    }

    #[inline]
    pub(crate) fn is_due(self) -> bool {
        self.0 <= 0
    }

    #[inline]
    pub(crate) fn is_due_within(mut self, span: Span) -> bool {
        self.charge(span);
        self.is_due()
    }

    #[inline]
    pub(crate) fn elapsed(self, length: TimerLength) -> Span {
        length.0.wrapping_sub(self.0).cast_unsigned().into()
    }
}
