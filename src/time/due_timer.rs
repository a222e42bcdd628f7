//! A timer that makes a quiet frame cost one subtraction.
//!
//! Its owner's real state stays as it was when the timer was started, and the timer counts down to
//! the owner's next tick, end or charge. The time charged since then is *pending*. Reads add it, so
//! they are always exact. The state is updated only when the timer is due, or when something edits
//! it. A timer may be due too early, which costs only a needless look at its owner. It is never late.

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

    /// Makes it due no later than `until_due`. No time may be pending.
    #[inline]
    pub(crate) fn shorten_to(&mut self, length: &mut TimerLength, until_due: Option<Span>) {
        debug_assert!(self.elapsed(*length).is_zero());
        self.0 = self.0.min(Self::start(until_due).0.0);
        length.0 = self.0;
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

    /// Corrects for a `frame` of which its owner plays only `own`, before or after [`charge_table`].
    #[inline]
    pub(crate) fn charge_own_time(&mut self, frame: Span, own: Span) {
        self.refund(frame);
        self.charge(own);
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

/// Charges a frame to each timer of one table, and lists the rows that are then due.
#[inline]
pub(crate) fn charge_table<T>(
    rows: &mut [T],
    timer: impl Fn(&mut T) -> &mut DueTimer,
    frame: Span,
    due_rows: &mut Vec<usize>,
) {
    /// Few are due, so a block is first charged without branches.
    const BLOCK: usize = 8;
    due_rows.clear();
    let (blocks, rest) = rows.as_chunks_mut::<BLOCK>();
    let rest_start = blocks.len() * BLOCK;
    let mut charge = |start: usize, block: &mut [T]| {
        // The sign bit is set if any is at zero or below.
        let mut signs = 0;
        for row in &mut *block {
            let timer = timer(row);
            timer.charge(frame);
            signs |= timer.0.wrapping_sub(1);
        }
        if signs < 0 {
            list_due(start, block, &timer, due_rows);
        }
    };
    for (index, block) in blocks.iter_mut().enumerate() {
        charge(index * BLOCK, block);
    }
    charge(rest_start, rest);
}

#[inline(never)]
fn list_due<T>(
    start: usize,
    block: &mut [T],
    timer: impl Fn(&mut T) -> &mut DueTimer,
    due_rows: &mut Vec<usize>,
) {
    let due = (start..)
        .zip(block)
        .filter_map(|(at, row)| timer(row).is_due().then_some(at));
    due_rows.extend(due);
}
