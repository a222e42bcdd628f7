//! The actors of a walk. It starts with one, and borrows another when something reaches that.
//!
//! The walk is *at* one of them, and the engine's rules are written for that one alone. To act on another,
//! it turns to that, which brings it up to the current instant.

use std::mem;

use bevy::ecs::entity::{Entity, EntityHashMap};

use super::{
    actor::{Actor, Role},
    host::{Host, Loan, Presence},
    step::{Lists, Step},
    timeline::{Engine, Timeline},
    walk::Walk,
};
use crate::definition::Definitions;
use crate::time::TimeMode;

/// An actor's place in a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Member(u32);

impl Member {
    pub(super) const FIRST: Self = Self(0);
}

/// Boxed, so that turning to another actor moves three pointers.
#[derive(Default)]
struct Seat(Box<Actor>, Box<Step>, Box<Lists>);

#[derive(Default)]
pub(super) struct Members {
    /// That of the actor which the walk is at is empty.
    seats: Vec<Option<Seat>>,
    /// Filled once there are two.
    places: EntityHashMap<Member>,
    spare: Vec<Seat>,
}

impl Members {
    /// How many seats are kept from one walk to the next.
    const ORDINARY: usize = 2048;

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.seats.len()
    }

    #[inline]
    fn lend(&mut self, host: &mut dyn Host, id: Entity) -> Option<(Seat, Loan)> {
        let mut seat = self.spare.pop().unwrap_or_default();
        let Some(loan) = host.lend(id, &mut seat.0) else {
            self.spare.push(seat);
            return None;
        };
        *seat.1 = Step {
            share: loan.share,
            ..Step::default()
        };
        Some((seat, loan))
    }

    #[inline]
    fn parked(&self, member: Member) -> Option<&Seat> {
        self.seats[member.0 as usize].as_ref()
    }
}

/// Whether something can be done to an actor.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Here(Member),
    /// It is not ready, or has yet to be spawned.
    Later(Entity),
    Nowhere,
}

impl Engine {
    /// A walk that is at this actor. It must be [finished](Walk::finish).
    ///
    /// A level that the game has brought about by gear or by editing stats waits for a walk that moves a pool or
    /// [checks](Walk::check_levels). So swapping gear for equal gear crosses none.
    #[inline]
    pub(crate) fn walk<'a>(
        &'a mut self,
        definitions: &'a Definitions,
        host: &'a mut dyn Host,
        first: Entity,
    ) -> Option<Walk<'a>> {
        let (seat, loan) = self.members.lend(host, first)?;
        self.members.seats.push(Some(seat));
        self.timeline = Timeline {
            first_event: self.outbox.events.len(),
            defers_levels: true,
            ..Timeline::default()
        };
        let mut walk = self.resume(definitions, host)?;
        walk.take_in(loan);
        walk.settle();
        (
            walk.engine.timeline.defers_levels,
            walk.step.has_planned_pools,
        ) = (false, false);
        Some(walk)
    }

    /// Goes on with a walk that has been [paused](Walk::pause).
    #[inline]
    pub(crate) fn resume<'a>(
        &'a mut self,
        definitions: &'a Definitions,
        host: &'a mut dyn Host,
    ) -> Option<Walk<'a>> {
        let Seat(actor, step, lists) = self.members.seats.first_mut()?.take()?;
        Some(Walk {
            definitions,
            host,
            engine: self,
            member: Member::FIRST,
            actor,
            step,
            lists,
        })
    }
}

impl<'a> Walk<'a> {
    /// Leaves the actors with the engine, and returns which they are.
    pub(crate) fn pause(self) -> Vec<Entity> {
        let ids = self.actors();
        self.park();
        ids
    }

    pub(crate) fn actors(&self) -> Vec<Entity> {
        self.members()
            .map(|member| self.actor_at(member).id)
            .collect()
    }

    #[inline]
    fn park(self) -> (&'a mut Members, &'a mut dyn Host) {
        self.engine.members.seats[self.member.0 as usize] =
            Some(Seat(self.actor, self.step, self.lists));
        (&mut self.engine.members, self.host)
    }

    #[inline]
    pub(super) fn give_back(self) {
        let (
            Members {
                seats,
                places,
                spare,
            },
            host,
        ) = self.park();
        for mut seat in seats.drain(..).flatten() {
            host.take_back(&mut seat.0, seat.1.changed);
            if spare.len() < Members::ORDINARY {
                spare.push(seat);
            }
        }
        if !places.is_empty() {
            places.clear();
            places.shrink_to(Members::ORDINARY);
        }
    }

    /// Those that it has now.
    #[inline]
    pub(super) fn members(&self) -> impl Iterator<Item = Member> + use<> {
        (0..self.engine.members.len() as u32).map(Member)
    }

    /// Turns to each in turn, also to those that join meanwhile.
    #[inline]
    pub(super) fn each_member(&mut self, mut task: impl FnMut(&mut Self)) {
        let mut next = 0;
        while next < self.engine.members.len() {
            self.turn_to(Member(next as u32));
            task(self);
            next += 1;
        }
    }

    #[inline]
    pub(super) fn member_of(&self, entity: Entity) -> Option<Member> {
        match entity == self.actor.id {
            true => Some(self.member),
            false => self.engine.members.places.get(&entity).copied(),
        }
    }

    /// It may be behind the current instant, but its stats and its links are current.
    #[inline]
    pub(super) fn actor_at(&self, member: Member) -> &Actor {
        self.engine
            .members
            .parked(member)
            .map_or(&self.actor, |seat| &seat.0)
    }

    #[inline]
    pub(super) fn step_at(&self, member: Member) -> &Step {
        self.engine
            .members
            .parked(member)
            .map_or(&self.step, |seat| &seat.1)
    }

    /// Borrows an actor, unless the walk has it.
    #[inline]
    pub(super) fn join(&mut self, entity: Entity) -> Option<Member> {
        self.member_of(entity).or_else(|| self.admit_member(entity))
    }

    fn admit_member(&mut self, entity: Entity) -> Option<Member> {
        let (members, now) = (&mut self.engine.members, self.engine.timeline.now);
        let (mut seat, loan) = members.lend(self.host, entity)?;
        let member = Member(members.len() as u32);
        if members.places.is_empty() {
            members.places.insert(self.actor.id, self.member);
        }
        members.places.insert(entity, member);
        seat.1.as_of = now;
        members.seats.push(Some(seat));
        self.on(member, |walk| {
            walk.take_in(loan);
            if walk.engine.timeline.length.is_some() {
                walk.enter_step();
                walk.plan_all();
            }
        });
        Some(member)
    }

    #[inline]
    fn take_in(&mut self, loan: Loan) {
        if let Some(rebuild) = loan.rebuild {
            self.rebuild(*rebuild);
        }
        self.follow_stats();
    }

    #[inline]
    pub(super) fn presence(&self, entity: Entity) -> Presence {
        let has_left = || {
            self.member_of(entity)
                .is_some_and(|member| self.step_at(member).is_gone)
        };
        if self.engine.timeline.has_departures && has_left() {
            Presence::Gone
        } else {
            self.host.presence(entity)
        }
    }

    #[inline]
    pub(super) fn reach(&mut self, entity: Entity) -> Reach {
        match self.join(entity) {
            Some(member) if member == self.member => Reach::Here(member),
            _ if self.is_predicted() => Reach::Nowhere,
            Some(member) if self.step_at(member).is_gone => Reach::Nowhere,
            Some(member) if self.is_available(member) => Reach::Here(member),
            None if self.host.presence(entity) == Presence::Gone => Reach::Nowhere,
            _ => Reach::Later(entity),
        }
    }

    /// An actor that is held takes part only in its own absence.
    #[inline]
    pub(super) fn is_available(&self, member: Member) -> bool {
        match self.actor_at(member).role {
            Role::Ready => true,
            Role::Held => self.step_at(member).is_in_step,
            Role::Replica => false,
            Role::Predicted => member == self.member,
        }
    }

    #[inline]
    pub(super) fn on<R>(&mut self, member: Member, task: impl FnOnce(&mut Self) -> R) -> R {
        let back = self.member;
        self.turn_to(member);
        let result = task(self);
        self.turn_to(back);
        result
    }

    #[inline]
    pub(super) fn turn_to(&mut self, member: Member) {
        if member != self.member {
            self.change_seat(member);
        }
        if self.step.as_of != self.engine.timeline.now {
            self.bring_up();
        }
    }

    fn change_seat(&mut self, member: Member) {
        let seats = &mut self.engine.members.seats;
        seats.swap(self.member.0 as usize, member.0 as usize);
        if let Some(Seat(actor, step, lists)) = &mut seats[self.member.0 as usize] {
            mem::swap(actor, &mut self.actor);
            mem::swap(step, &mut self.step);
            mem::swap(lists, &mut self.lists);
        }
        self.member = member;
    }

    /// No stat of the actor has changed since it was last turned to, so its time passes by moving three
    /// clocks, however many ticks that is.
    pub(super) fn bring_up(&mut self) {
        let (step, now) = (&mut *self.step, self.engine.timeline.now);
        let before_end = step.tempo.length - step.tempo.own_time(now);
        let span = mem::replace(&mut step.before_end, before_end) - before_end;
        step.as_of = now;
        step.work.start_instant();
        let Actor {
            effects,
            pools,
            cooldowns,
            ..
        } = &mut *self.actor;
        effects.charge(span);
        pools.iter_mut().for_each(|pools| pools.0.charge(span));
        cooldowns.iter_mut().for_each(|all| all.0.charge(span));
        self.pass_spawner(span);
        if self.step.mode == TimeMode::Away {
            self.pass_resets(span);
        }
    }
}
