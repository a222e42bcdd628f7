//! Rules that run in place, on a hit or an application that is on its way.
//!
//! Such a rule may deal a hit of its own, or bring a pool to a level, and all of that comes before the next rule. So a
//! passage is a state that the walk takes up again, and not a call: one death may lead to thousands.

use super::{causes::RuleTurn, context::Cause};
use crate::definition::{Key, Stage, Tag};
use crate::engine::{Done, InPlace, Member, Refusal, Slot, Walk, effect::Reception, hit::Flight};

pub(in crate::engine) enum Passing {
    Hit(Flight),
    Application(Reception),
}

/// Whether the game waits for what comes of something.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::engine) enum Asker {
    Game,
    Nobody,
}

struct Passage {
    what: Passing,
    asker: Asker,
    /// Whose rules are having their turns.
    answerer: Member,
    /// Where those start among the candidates.
    first: usize,
    /// Whether a prediction cannot know what comes of it.
    is_dropped: bool,
}

#[derive(Default)]
pub(in crate::engine) struct Passages {
    /// The innermost is last.
    open: Vec<Passage>,
    /// The rules that have yet to get their turn, the next one last: each by its order, its instance and its place there.
    candidates: Vec<(i32, Slot, usize)>,
    pub(in crate::engine) answer: Option<Result<Done, Refusal>>,
}

impl Passages {
    /// What a rule that runs in place acts on.
    #[inline]
    pub(in crate::engine) fn innermost(&mut self) -> Option<&mut Passing> {
        self.open.last_mut().map(|passage| &mut passage.what)
    }

    pub(in crate::engine) fn drop_innermost(&mut self) {
        self.open
            .last_mut()
            .into_iter()
            .for_each(|passage| passage.is_dropped = true);
    }
}

impl Passing {
    /// `None` unless a rule that waits for this name may answer it now.
    #[inline]
    fn cause_for(&self, name: Tag) -> Option<Cause> {
        match self {
            Self::Hit(flight) => flight.cause_for(name),
            Self::Application(reception) => reception.cause_for(name),
        }
    }
}

impl Walk<'_> {
    pub(in crate::engine) fn open_passage(&mut self, what: Passing, asker: Asker) {
        let passages = &mut self.engine.passages;
        passages.open.push(Passage {
            what,
            asker,
            answerer: self.member,
            first: passages.candidates.len(),
            is_dropped: false,
        });
        self.go_on_passing();
    }

    /// Lets the rules of the actor that the walk is at answer the innermost passage: by their order, then the oldest
    /// instance first, and then as listed.
    #[inline]
    pub(in crate::engine) fn call_rules(&mut self, stage: Stage) {
        let Passages {
            open, candidates, ..
        } = &mut self.engine.passages;
        let Some(passage) = open.last_mut().filter(|_| !self.step.work.is_stopped) else {
            return;
        };
        passage.answerer = self.member;
        for (slot, instance) in self.actor.effects.find(Key::Answers(stage)) {
            let rules = instance
                .definition()
                .into_iter()
                .flat_map(|own| own.rules.iter().enumerate());
            let called =
                rules.filter(|(_, rule)| rule.when.stage().is_some_and(|(own, _)| own == stage));
            candidates.extend(called.map(|(index, rule)| (rule.order, slot, index)));
        }
        candidates[passage.first..].sort_unstable_by(|a, b| b.cmp(a));
    }

    /// Takes the innermost passage on, until it is over or something must come first.
    pub(in crate::engine) fn go_on_passing(&mut self) {
        while !self.is_interrupted() {
            let Passages {
                open, candidates, ..
            } = &mut self.engine.passages;
            let Some(passage) = open.last_mut() else {
                return;
            };
            if passage.is_dropped {
                candidates.truncate(passage.first);
                open.pop();
                return;
            }
            if candidates.len() > passage.first
                && let Some((_, slot, index)) = candidates.pop()
            {
                let answerer = passage.answerer;
                self.on(answerer, |walk| walk.answer(slot, index));
                continue;
            }
            let is_over = match passage.what {
                Passing::Hit(_) => self.fly_on(),
                Passing::Application(_) => self.receive_on(),
            };
            if is_over {
                return self.close_passage();
            }
        }
        self.interrupt(InPlace::Passage);
    }

    fn close_passage(&mut self) {
        let Some(Passage { what, asker, .. }) = self.engine.passages.open.pop() else {
            return;
        };
        let answer = match what {
            Passing::Hit(flight) => Ok(Done::Hit(self.finish_hit(&flight))),
            Passing::Application(reception) => self
                .finish_reception(reception)
                .map(Done::Instance)
                .map_err(Into::into),
        };
        if asker == Asker::Game {
            self.engine.passages.answer = Some(answer);
        }
    }

    /// Whether a rule matches is decided here, at its turn.
    fn answer(&mut self, slot: Slot, index: usize) {
        let (effects, passage) = (&self.actor.effects, self.engine.passages.open.last());
        let name = effects[slot]
            .acting()
            .and_then(|own| own.rules[index].when.stage());
        if let Some(cause) = passage
            .zip(name)
            .and_then(|(passage, (_, name))| passage.what.cause_for(name))
            && let Some(owner) = self.rule_owner(slot)
        {
            let (turn, lineage) = (RuleTurn { owner, index }, self.engine.timeline.lineage);
            if let Some(chain) = self.admit_turn(&turn) {
                self.in_chain(chain, |walk| walk.take_turn(turn, cause));
            }
            self.engine.timeline.lineage = lineage;
        }
    }
}
