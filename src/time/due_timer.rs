use super::Span;

/// The one number that a quiet frame touches: the time until its owner has something to do.
///
/// The owner's real state stands as it was when the fuse was lit. [`elapsed`](Self::burnt) says how
/// far behind that is, so reading is exact at any moment and the state is brought up to date only
/// when something is due. A default fuse is due at once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DueTimer(i64);

/// How long a [`DueTimer`] was when lit. Kept apart, to keep the data of the frame's pass small.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TimerLength(i64);

impl DueTimer {
    /// Leaves room to burn the longest [`Span`] past the end without ambiguity.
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

    /// Undoes a [`burn`](Self::burn) of the same span, before or after it.
    #[inline]
    pub(crate) fn refund(&mut self, span: Span) {
        self.0 = self.0.wrapping_add_unsigned(span.nanos());
    }

    #[inline]
    pub(crate) fn is_due(self) -> bool {
        self.0 <= 0
    }

    #[inline]
    pub(crate) fn elapsed(self, length: TimerLength) -> Span {
        length.0.wrapping_sub(self.0).cast_unsigned().into()
    }
}
