//! The clock that makes a quiet frame cost one subtraction.
//!
//! Each timed thing stays as it was at some [`Moment`], and knows the moment at which it is next due.
//! Its owner's clock counts down to the soonest of those. Reads add the time since, so they are always
//! exact. The thing itself is brought up to date only when it is due, or when something changes it. A
//! clock may be due too early, which costs a needless look. It is never late.

use std::sync::atomic::Ordering;
use std::{
    mem,
    num::NonZeroU32,
    ops::{Deref, DerefMut},
    sync::atomic::AtomicU32,
};

use crate::time::Span;

/// An instant of one [`Clocked`] value's own time. It wraps, so only differences count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Moment(u64);

impl Moment {
    /// The longest wait. It leaves room to charge the longest [`Span`] past its end.
    const LONGEST: u64 = 1 << 62;

    /// When a wait that starts now is over. A longer or an endless one is cut short, and taken up again.
    #[inline]
    pub(crate) fn after(self, wait: Option<Span>) -> Self {
        let wait = wait.map_or(Self::LONGEST, |span| span.nanos().min(Self::LONGEST));
        Self(self.0.wrapping_add(wait))
    }

    /// However long that is.
    pub(crate) fn after_any(self, span: Span) -> Self {
        Self(self.0.wrapping_add(span.nanos()))
    }

    #[inline]
    pub(crate) fn since(self, earlier: Self) -> Span {
        self.0.wrapping_sub(earlier.0).into()
    }

    /// Zero if that has come.
    #[inline]
    pub(crate) fn until(self, due: Self) -> Span {
        let wait = due.0.wrapping_sub(self.0).cast_signed();
        wait.max(0).cast_unsigned().into()
    }
}

/// Tells a value that the plugin has bound to its actor from one that the game has put in its place.
///
/// An assignment, as in `*stats = old`, runs no hook. So an actor and each of its parts hold a binding
/// that is unique to one rebuild. A clone or a loaded value has none, and a moved one has another.
#[derive(Debug, Default)]
pub(crate) struct Binding(Option<NonZeroU32>);

impl Binding {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        // It wraps, but only recent ones are compared.
        let next = NEXT.fetch_add(1, Ordering::Relaxed);
        Self(Some(NonZeroU32::MIN.saturating_add(next)))
    }

    pub(crate) fn share(&self) -> Self {
        Self(self.0)
    }

    #[inline]
    pub(crate) fn is_bound(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub(crate) fn matches(&self, other: &Self) -> bool {
        self.is_bound() && self.0 == other.0
    }
}

impl Clone for Binding {
    fn clone(&self) -> Self {
        Self(None)
    }
}

/// Timed state with its clock. A new value or a clone is due at once, so that the next frame binds it.
pub(crate) struct Clocked<T> {
    /// The nanoseconds until `alarm`.
    left: i64,
    rest: Lendable<Rest<T>>,
}

/// Boxed, so that a frame reads 16 bytes of each clock. It is empty only while the engine has it.
struct Lendable<T>(Option<Box<T>>);

impl<T> Deref for Lendable<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("nothing reads what is lent")
    }
}

impl<T> DerefMut for Lendable<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("nothing changes what is lent")
    }
}

impl<T: Default> Default for Clocked<T> {
    fn default() -> Self {
        Self::new(T::default(), Moment::default())
    }
}

struct Rest<T> {
    alarm: Moment,
    binding: Binding,
    state: T,
}

impl<T> Clocked<T> {
    #[inline]
    pub(crate) fn new(state: T, now: Moment) -> Self {
        let rest = Rest {
            alarm: now,
            binding: Binding::default(),
            state,
        };
        Self {
            left: 0,
            rest: Lendable(Some(Box::new(rest))),
        }
    }

    /// What stands in the place of a value that is lent. It must not be read.
    #[inline]
    pub(crate) const fn lent() -> Self {
        Self {
            left: 0,
            rest: Lendable(None),
        }
    }

    #[inline]
    pub(crate) fn lend(&mut self) -> Self {
        mem::replace(self, Self::lent())
    }

    #[inline]
    pub(crate) fn now(&self) -> Moment {
        Moment(self.rest.alarm.0.wrapping_sub(self.left.cast_unsigned()))
    }

    #[inline]
    pub(crate) fn charge(&mut self, span: Span) {
        self.left = self.left.wrapping_sub_unsigned(span.nanos());
    }

    /// Undoes a [`charge`](Self::charge) of the same span, before or after it.
    #[inline]
    pub(crate) fn refund(&mut self, span: Span) {
        self.left = self.left.wrapping_add_unsigned(span.nanos());
    }

    /// Puts the clock back to the moment at which it came due.
    pub(crate) fn refund_overdue(&mut self) {
        self.left = self.left.max(0);
    }

    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        self.left <= 0
    }

    #[inline]
    pub(crate) fn is_due_within(&self, span: Span) -> bool {
        self.left <= span.nanos().cast_signed()
    }

    /// Sets the clock to `now`, due after this wait.
    #[inline]
    pub(crate) fn start(&mut self, now: Moment, wait: Option<Span>) {
        self.rest.alarm = now.after(wait);
        self.left = now.until(self.rest.alarm).nanos().cast_signed();
    }

    /// Makes it due after this wait. One that is not bound stays due.
    #[inline]
    pub(crate) fn restart(&mut self, wait: Option<Span>) {
        if self.rest.binding.is_bound() {
            self.start(self.now(), wait);
        }
    }

    /// Makes it due no later than this.
    #[inline]
    pub(crate) fn wake_by(&mut self, due: Moment) {
        let now = self.now();
        if !self.is_due_within(now.until(due)) {
            self.start(now, Some(now.until(due)));
        }
    }

    #[inline]
    pub(crate) fn binding(&self) -> &Binding {
        &self.rest.binding
    }

    pub(crate) fn bind(&mut self, binding: &Binding) {
        self.rest.binding = binding.share();
    }

    pub(crate) fn unbind(&mut self) {
        self.rest.binding = Binding::default();
        self.start(self.now(), Some(Span::ZERO));
    }
}

impl<T: Clone> Clocked<T> {
    /// Unlike a clone, it is bound and due as this one is.
    pub(crate) fn exact_copy(&self) -> Self {
        let Rest {
            alarm,
            binding,
            state,
        } = &*self.rest;
        let rest = Rest {
            alarm: *alarm,
            binding: binding.share(),
            state: state.clone(),
        };
        Self {
            left: self.left,
            rest: Lendable(Some(Box::new(rest))),
        }
    }
}

impl<T: Clone> Clone for Clocked<T> {
    fn clone(&self) -> Self {
        Self::new(self.rest.state.clone(), self.now())
    }
}

impl<T> Deref for Clocked<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.rest.state
    }
}

impl<T> DerefMut for Clocked<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.rest.state
    }
}

/// Charges a frame to each clock of one table, and lists the rows that are then due.
#[inline]
pub(crate) fn charge_table<Row, T>(
    rows: &mut [Row],
    clock: impl Fn(&mut Row) -> &mut Clocked<T>,
    frame: Span,
    due_rows: &mut Vec<usize>,
) {
    /// Few are due, so a block is first charged without branches.
    const BLOCK: usize = 8;
    due_rows.clear();
    let (blocks, rest) = rows.as_chunks_mut::<BLOCK>();
    let rest_start = blocks.len() * BLOCK;
    let mut charge = |start: usize, block: &mut [Row]| {
        // The sign bit is set if any is at zero or below.
        let mut signs = 0;
        for row in &mut *block {
            let clock = clock(row);
            clock.charge(frame);
            signs |= clock.left.wrapping_sub(1);
        }
        if signs < 0 {
            list_due(start, block, &clock, due_rows);
        }
    };
    for (index, block) in blocks.iter_mut().enumerate() {
        charge(index * BLOCK, block);
    }
    charge(rest_start, rest);
}

#[inline(never)]
fn list_due<Row, T>(
    start: usize,
    block: &mut [Row],
    clock: impl Fn(&mut Row) -> &mut Clocked<T>,
    due_rows: &mut Vec<usize>,
) {
    let rows = (start..).zip(block);
    due_rows.extend(rows.filter_map(|(at, row)| clock(row).is_due().then_some(at)));
}
