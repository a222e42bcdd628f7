use std::mem;

use smallvec::SmallVec;

use super::term::{Grant, Origin, Term, evaluate};
use crate::definition::{Definitions, Modifier, StatId, StatIndex};

/// One actor's computed stats. It holds only those that the actor has touched, and reads the rest
/// from the shared definitions.
#[derive(Clone, Debug)]
pub(super) struct Sheet {
    pub(super) definitions: Definitions,
    /// Sorted by stat.
    slots: Vec<Slot>,
    /// Sorted by [`Term::key`].
    terms: Vec<Term>,
    stale: Stale,
    pub(super) news: News,
}

/// What has changed since those who care last looked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct News {
    pub(super) values: bool,
    pub(super) tick_rates: bool,
    pub(super) recharge_rates: bool,
}

/// Stats to compute, with the lowest last: each is then computed once, after all its inputs.
#[derive(Clone, Debug, Default)]
struct Stale(SmallVec<[StatIndex; 4]>);

impl Stale {
    #[inline]
    fn add(&mut self, stat: StatIndex) {
        if let Err(at) = self.0.binary_search_by(|other| stat.cmp(other)) {
            self.0.insert(at, stat);
        }
    }
}

#[derive(Clone, Debug)]
struct Slot {
    stat: StatIndex,
    base: f64,
    value: f64,
    /// The value that the game was last told of.
    announced: f64,
}

impl Sheet {
    pub(super) fn new(definitions: Definitions) -> Self {
        Self {
            definitions,
            slots: Vec::new(),
            terms: Vec::new(),
            stale: Stale::default(),
            news: News::default(),
        }
    }

    #[inline]
    fn find(&self, stat: StatIndex) -> Result<usize, usize> {
        self.slots.binary_search_by_key(&stat, |slot| slot.stat)
    }

    #[inline]
    fn slot(&self, stat: StatIndex) -> Option<&Slot> {
        self.slots.get(self.find(stat).ok()?)
    }

    fn touch(&mut self, stat: StatIndex) -> &mut Slot {
        let at = self.find(stat).unwrap_or_else(|at| {
            let node = self.definitions.node(stat);
            let slot = Slot {
                stat,
                base: node.base,
                value: node.untouched,
                announced: node.untouched,
            };
            insert_tightly(&mut self.slots, at, slot);
            at
        });
        &mut self.slots[at]
    }

    #[inline]
    pub(super) fn value(&self, stat: StatIndex) -> f64 {
        let untouched = || self.definitions.node(stat).untouched;
        self.slot(stat).map_or_else(untouched, |slot| slot.value)
    }

    pub(super) fn base(&self, stat: StatIndex) -> f64 {
        let declared = || self.definitions.node(stat).base;
        self.slot(stat).map_or_else(declared, |slot| slot.base)
    }

    #[inline]
    pub(super) fn terms(&self, stat: StatIndex) -> &[Term] {
        let rest = &self.terms[self.terms.partition_point(|term| term.stat < stat)..];
        &rest[..rest.partition_point(|term| term.stat == stat)]
    }

    pub(super) fn set_base(&mut self, stat: StatIndex, base: f64) {
        self.touch(stat).base = base;
        self.stale.add(stat);
    }

    /// Leaves out a modifier of a stat that is not defined.
    pub(super) fn add(&mut self, modifier: &Modifier, grant: Grant) {
        if let Some(stat) = self.definitions.stat_index(modifier.stat) {
            self.add_term(Term::new(stat, modifier, grant));
        }
    }

    #[inline]
    pub(super) fn add_term(&mut self, term: Term) {
        let at = self
            .terms
            .partition_point(|other| other.key() <= term.key());
        insert_tightly(&mut self.terms, at, term);
        self.stale.add(term.stat);
    }

    pub(super) fn remove(&mut self, origin: Origin) {
        let mut from = 0;
        while let Some(found) = self.terms[from..]
            .iter()
            .position(|term| term.origin() == origin)
        {
            from += found;
            self.stale.add(self.terms.remove(from).stat);
        }
    }

    /// Computes every stale stat from its base, and then those derived from the ones that changed.
    pub(super) fn recompute(&mut self) {
        while let Some(stat) = self.stale.0.pop() {
            let node = self.definitions.node(stat);
            let slot = self.slot(stat).map(|slot| (slot.base, slot.value));
            let (base, old) = slot.unwrap_or((node.base, node.untouched));
            let start = node.start(base, |input| self.value(input));
            let value = node.finish(evaluate(start, self.terms(stat), |_, _| {}));
            if value != old {
                self.news.values = true;
                self.news.tick_rates |= node.paces_ticks;
                self.news.recharge_rates |= node.paces_recharges;
                for &dependent in node.dependents.iter().rev() {
                    self.stale.add(dependent);
                }
                self.touch(stat).value = value;
            }
        }
    }

    /// Each stat that differs from what the game was last told, with its old and new values.
    pub(super) fn take_changes(&mut self) -> impl Iterator<Item = (StatId, f64, f64)> {
        self.news.values = false;
        let changed = (self.slots.iter_mut()).filter(|slot| slot.value != slot.announced);
        changed.map(|slot| {
            let old = mem::replace(&mut slot.announced, slot.value);
            (self.definitions.node(slot.stat).id, old, slot.value)
        })
    }

    /// Takes over what the game was told by the sheet that this one replaces.
    pub(super) fn succeed(&mut self, old: &Self) {
        self.news.values = true;
        if old.definitions.is(&self.definitions) {
            for slot in &old.slots {
                self.touch(slot.stat).announced = slot.announced;
            }
            return;
        }
        for (index, node) in old.definitions.nodes() {
            let told = old
                .slot(index)
                .map_or(node.untouched, |slot| slot.announced);
            if let Some(stat) = self.definitions.stat_index(node.id)
                && told != self.definitions.node(stat).untouched
            {
                self.touch(stat).announced = told;
            }
        }
    }
}

/// Grows by a quarter, not double: most actors have a handful of entries, and there are many actors.
fn insert_tightly<T>(list: &mut Vec<T>, at: usize, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 4 + 1);
    }
    list.insert(at, item);
}
