//! One frame of played time.
//!
//! The frame is charged to every clock alike, table by table, which is all that happens to most actors.
//! Those that come due by it have it taken off again, and are walked through it: first each that is alone,
//! oldest first, and then all that are tied to others, together.

use bevy::{
    ecs::{component::Mutable, entity::EntityHashSet, query::ArchetypeFilter, system::SystemState},
    prelude::*,
};

use super::{
    backlog::Job,
    bridge::{Bridge, Simulated, with_engine},
    budget::Patience,
    clocks::Replica,
    disabled::WithDisabled,
    host::Terms,
    log::log_error_once,
    shares::{Clock, SharePass, Shares, WallSpans},
    source::{Tied, affected_actors},
    spawn_order::SpawnOrder,
    stats::ChangedStats,
    unwalked::UnwalkedPass,
};
use crate::{
    ecs::{
        effect::{Effect, Effects, Unbound},
        reaction::work_in_time_order,
        timer::{CountdownPass, SpawnerPass},
    },
    engine::{
        Progress, Share,
        cooldown::{Cooldowns, Holds},
        pool::Pools,
    },
    time::{Clocked, TimeMode, charge_table},
};

/// The actors that are walked in this frame.
#[derive(Default)]
struct Due {
    alone: Vec<(SpawnOrder, Entity)>,
    tied: Vec<(SpawnOrder, Entity)>,
    /// Those that are tied for this frame only, by a held cooldown or by a source that it despawns.
    guests: EntityHashSet,
    rows: Vec<usize>,
}

impl Due {
    fn list(&mut self, is_tied: bool) -> &mut Vec<(SpawnOrder, Entity)> {
        if is_tied {
            &mut self.tied
        } else {
            &mut self.alone
        }
    }

    fn sort(&mut self, world: &World) {
        if !self.guests.is_empty() {
            self.alone.retain(|(_, actor)| !self.guests.contains(actor));
            self.tied.extend(
                self.guests
                    .drain()
                    .filter_map(|actor| Some((*world.get(actor)?, actor))),
            );
        }
        for list in [&mut self.alone, &mut self.tied] {
            list.sort_unstable();
            list.dedup();
        }
    }
}

/// How many actors are walked before their news is written: few enough to be in the cache still.
const BATCH: usize = 32;

type Clocks<C, F = ()> = QueryState<(Entity, &'static mut C, &'static SpawnOrder, Has<Tied>), F>;

#[derive(FromWorld)]
pub(crate) struct FramePass {
    shares: Shares,
    share_pass: SharePass,
    due: Due,
    /// The actors of one walk.
    walked: Vec<Entity>,
    unwalked: UnwalkedPass,
    changed_stats: ChangedStats,
    instances: Clocks<Simulated, With<Effects>>,
    pools: Clocks<Pools>,
    cooldowns: Clocks<Cooldowns>,
    holding: QueryState<(Entity, &'static Holds, &'static SpawnOrder, Has<Tied>), Without<Replica>>,
    copies: SystemState<(
        Query<'static, 'static, (Entity, &'static mut Effect, Has<Replica>)>,
        Query<'static, 'static, &'static Effects>,
        ResMut<'static, Unbound>,
    )>,
    spawners: SpawnerPass,
    countdowns: CountdownPass,
}

/// The system of `BuffSystems::Tick`. It is exclusive so that no command runs in the middle.
pub(crate) fn tick(world: &mut World, mut pass: Local<WithDisabled<FramePass>>) {
    match world.get_resource::<Time>().map(Time::delta) {
        Some(length) => pass.run(world, Clock::Game(length.into())),
        None => log_error_once(
            world,
            "no time passes: add `TimePlugin` or `MinimalPlugins`",
        ),
    }
}

/// The system of `BuffSystems::TickWallClock`. It is a frame in which all other actors stand still.
pub(crate) fn tick_wall_clock(world: &mut World, mut pass: Local<WithDisabled<FramePass>>) {
    if !world.resource::<WallSpans>().0.is_empty() {
        pass.run(world, Clock::Wall);
    }
}

/// The system of `BuffSystems::Tick` in a match. All other actors stand still.
#[cfg(feature = "ggrs")]
pub(crate) fn tick_match(world: &mut World, mut pass: Local<WithDisabled<FramePass>>) {
    let length = world.resource::<Time>().delta();
    pass.run(world, Clock::Match(length.into()));
}

impl FramePass {
    fn run(&mut self, world: &mut World, clock: Clock) {
        work_in_time_order(world, |world| {
            with_engine(world, |bridge| self.play(bridge, clock))
        });
    }

    fn play(&mut self, bridge: &mut Bridge, clock: Clock) -> Option<()> {
        // The copies that this writes are from before the frame, and must be charged with the rest.
        let few = (clock == Clock::Wall).then(|| bridge.world.resource::<WallSpans>().actors());
        self.changed_stats.settle(bridge, few);
        bridge.write_back();
        bridge.start_step();
        self.share_pass.run(bridge.world, clock, &mut self.shares);
        self.countdowns.pass(bridge.world, &self.shares);
        self.find_departures(bridge.world);
        self.charge_copies(bridge);
        let (shares, due) = (&self.shares, &mut self.due);
        bridge.charge(&mut self.instances, |own| &mut own.0, shares, due);
        bridge.charge(&mut self.pools, |own| &mut own.0, shares, due);
        bridge.charge(&mut self.cooldowns, |own| &mut own.0, shares, due);
        for (actor, holds, &order, is_tied) in self
            .holding
            .iter(bridge.world)
            .filter(|(_, holds, ..)| !holds.is_empty())
        {
            due.list(is_tied).push((order, actor));
            due.guests
                .extend(holds.targets().flat_map(|target| [actor, target]));
        }
        due.sort(bridge.world);
        let unfinished = self.walk_due(bridge);
        self.spawners.play(bridge, &self.shares);
        self.countdowns.finish(bridge.world);
        for rest in unfinished {
            _ = bridge.start(rest);
        }
        Some(())
    }

    /// An actor whose countdown despawns it plays only until then.
    fn find_departures(&mut self, world: &World) {
        for (actor, early) in self.countdowns.departures() {
            let affected = affected_actors(world, actor);
            let is_actor = world.get::<Simulated>(actor).is_some() || !affected.is_empty();
            if let Some(mut tempo) = self.shares.of(actor).tempo().filter(|_| is_actor) {
                tempo.length = tempo.length - early;
                self.shares.exceptions.insert(actor, Share::RunsOut(tempo));
                self.due
                    .guests
                    .extend(affected.iter().flat_map(|&other| [actor, other]));
            }
        }
    }

    /// Returns what is left of the walks that have run out of time.
    fn walk_due(&mut self, bridge: &mut Bridge) -> Vec<Job> {
        let (Due { alone, tied, .. }, shares, mut unfinished) =
            (&mut self.due, &self.shares, Vec::new());
        let mut walk = |bridge: &mut Bridge, actors: &[_], walked: &[_]| {
            self.walked.clear();
            self.walked.extend(
                actors
                    .iter()
                    .map(|&(_, actor)| actor)
                    .filter(|&actor| shares.of(actor) != Share::Outside),
            );
            let (&first, others) = self.walked.split_first()?;
            bridge.walk_on(first, Terms::Frame(shares, walked), |walk| {
                walk.begin(TimeMode::Played, shares.length, others);
                if walk.run() == Progress::Unfinished {
                    let (length, actors) = walk.cut_frame();
                    unfinished.push(Job::new(TimeMode::Played, length, actors, Patience::Budget));
                }
            })
        };
        for batch in alone.chunks(BATCH) {
            for &actor in batch {
                if self.unwalked.play(bridge, shares, actor).is_none() {
                    walk(bridge, &[actor], &[]);
                }
            }
            bridge.write_quietly();
        }
        walk(bridge, tied, alone);
        alone.clear();
        tied.clear();
        unfinished
    }

    /// A copy is due only if the game has put it there. No time passes for it until it is bound,
    /// except on a client, since the server's time goes on.
    fn charge_copies(&mut self, bridge: &mut Bridge) {
        let Ok((mut copies, lists, mut unbound)) = self.copies.get_mut(bridge.world) else {
            return;
        };
        let mut come_due = |entity, copy: &mut Effect, is_replica| {
            if copy.is_bound() || is_replica {
                let (now, copy) = (copy.0.now(), &mut copy.0);
                copy.pass_to(now);
                copy.restart(None);
            } else {
                copy.0.refund_overdue();
                unbound.instances.insert(entity);
            }
        };
        let are_few = self.shares.few().is_some();
        for (&actor, &own) in &self.shares.exceptions {
            for &instance in lists.get(actor).into_iter().flatten() {
                if let Ok((_, mut copy, is_replica)) = copies.get_mut(instance) {
                    let copy = copy.bypass_change_detection();
                    self.shares.correct(&mut copy.0, own);
                    if are_few && copy.0.is_due() {
                        come_due(instance, copy, is_replica);
                    }
                }
            }
        }
        if are_few {
            return;
        }
        for (entities, mut table, are_replicas) in
            copies.contiguous_iter_mut().into_iter().flatten()
        {
            let table = table.bypass_change_detection();
            charge_table(
                table,
                |copy| &mut copy.0,
                self.shares.usual_span(),
                &mut self.due.rows,
            );
            for &row in &self.due.rows {
                come_due(entities[row], &mut table[row], are_replicas);
            }
        }
    }
}

impl Bridge<'_> {
    fn charge<C: Component<Mutability = Mutable>, F: ArchetypeFilter, T>(
        &mut self,
        clocks: &mut Clocks<C, F>,
        clock: impl Fn(&mut C) -> &mut Clocked<T> + Copy,
        shares: &Shares,
        due: &mut Due,
    ) {
        let mut clocks = clocks.query_mut(&mut *self.world);
        let are_few = shares.few().is_some();
        for (&actor, &own) in &shares.exceptions {
            if let Ok((_, mut part, &order, is_tied)) = clocks.get_mut(actor) {
                let clock = clock(part.bypass_change_detection());
                shares.correct(clock, own);
                if are_few && clock.is_due() {
                    due.list(is_tied).push((order, actor));
                }
            }
        }
        if are_few {
            return;
        }
        for (actors, mut table, orders, are_tied) in
            clocks.contiguous_iter_mut().into_iter().flatten()
        {
            charge_table(
                table.bypass_change_detection(),
                clock,
                shares.usual_span(),
                &mut due.rows,
            );
            let list = if are_tied {
                &mut due.tied
            } else {
                &mut due.alone
            };
            list.extend(due.rows.iter().map(|&row| (orders[row], actors[row])));
        }
    }
}
