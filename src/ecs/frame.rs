//! One frame of played time.
//!
//! The frame is charged to every clock alike, table by table, which is all that happens to most actors.
//! Those that come due by it have it taken off again, and are walked through it, oldest first.

use bevy::{
    ecs::{component::Mutable, entity::EntityHashMap, query::ArchetypeFilter, system::SystemState},
    prelude::*,
};

use super::{
    bridge::{Bridge, Simulated, with_engine},
    clocks::{OnWallClock, Replica, TimeScale},
    disabled::{WithDisabled, disables},
    log::log_error_once,
    spawn_order::SpawnOrder,
    stats::ChangedStats,
};
use crate::{
    ecs::{
        effect::{Effect, Effects, Unbound},
        reaction::{Held, work_in_time_order},
        timer::{CountdownPass, DelayedActionOf, DelayedActions, SpawnerPass},
    },
    engine::{
        cooldown::{Cooldowns, Holds},
        pool::Pools,
        timer::{Countdown, PeriodicSpawner},
    },
    time::{Clocked, Span, charge_table},
};

/// For each actor, time that `Time` is reporting late, and that ageing has counted already. The
/// next steps leave it out.
#[derive(Resource, Default)]
pub(crate) struct AlreadyAged(pub(crate) EntityHashMap<Span>);

/// What each actor on the wall clock has to play in this frame.
#[derive(Resource, Default)]
pub(crate) struct WallSpans(pub(crate) Vec<(Entity, Span)>);

/// How much of the current frame each actor plays. `None` if it is held, disabled, or on the other clock.
#[derive(Default)]
pub(super) struct Frame {
    usual: Option<Span>,
    exceptions: EntityHashMap<Option<Span>>,
}

impl Frame {
    fn begin(&mut self, usual: Option<Span>) {
        self.usual = usual;
        self.exceptions.clear();
    }

    fn length(&self) -> Span {
        self.usual.unwrap_or_default()
    }

    #[inline]
    pub(super) fn time_of(&self, actor: Entity) -> Option<Span> {
        self.exceptions.get(&actor).copied().unwrap_or(self.usual)
    }

    /// Whether an entity stands still whatever its owner does.
    #[inline]
    pub(super) fn stops(&self, entity: Entity) -> bool {
        self.exceptions.get(&entity) == Some(&None)
    }

    /// Makes up for the frame's length on a clock that plays only its own time.
    fn correct<T>(&self, clock: &mut Clocked<T>, own: Option<Span>) {
        clock.refund(self.length());
        clock.charge(own.unwrap_or_default());
    }
}

/// The actors that are walked in this frame.
#[derive(Default)]
pub(super) struct Due {
    actors: Vec<(SpawnOrder, Entity)>,
    rows: Vec<usize>,
}

impl Due {
    pub(super) fn contains(&self, order: SpawnOrder) -> bool {
        self.actors
            .binary_search_by_key(&order, |&(order, _)| order)
            .is_ok()
    }
}

/// How many actors are walked before their news is written: few enough to be in the cache still.
const BATCH: usize = 32;

type IsTimed = Or<(
    With<Simulated>,
    With<Countdown>,
    With<PeriodicSpawner>,
    With<DelayedActions>,
)>;
type Clocks<C, F = ()> = QueryState<(Entity, &'static mut C, &'static SpawnOrder), F>;

#[derive(FromWorld)]
pub(crate) struct FramePass {
    frame: Frame,
    due: Due,
    changed_stats: ChangedStats,
    timed: QueryState<(), IsTimed>,
    scales: QueryState<(Entity, &'static mut TimeScale)>,
    instances: Clocks<Simulated, With<Effects>>,
    pools: Clocks<Pools>,
    cooldowns: Clocks<Cooldowns>,
    holding: QueryState<(Entity, &'static Holds, &'static SpawnOrder), Without<Replica>>,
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
    let Some(length) = world
        .get_resource::<Time>()
        .map(|time| Span::from(time.delta()))
    else {
        return log_error_once(
            world,
            "no time passes: add `TimePlugin` or `MinimalPlugins`",
        );
    };
    pass.frame.begin(Some(length));
    world
        .resource_mut::<AlreadyAged>()
        .0
        .retain(|&actor, aged| {
            pass.frame.exceptions.insert(actor, Some(length - *aged));
            *aged = *aged - length;
            !aged.is_zero()
        });
    work_in_time_order(world, |world| {
        with_engine(world, |bridge| pass.play(bridge))
    });
}

/// The system of `BuffSystems::TickWallClock`. It is a frame in which all other actors stand still.
pub(crate) fn tick_wall_clock(world: &mut World, mut pass: Local<WithDisabled<FramePass>>) {
    if !world.resource::<WallSpans>().0.is_empty() {
        pass.frame.begin(None);
        let mut spans = world.resource_mut::<WallSpans>();
        pass.frame
            .exceptions
            .extend(spans.0.drain(..).map(|(actor, span)| (actor, Some(span))));
        work_in_time_order(world, |world| {
            with_engine(world, |bridge| pass.play(bridge))
        });
    }
}

impl FramePass {
    fn play(&mut self, bridge: &mut Bridge) -> Option<()> {
        // The copies that this writes are from before the frame, and must be charged with the rest.
        self.changed_stats.settle(bridge);
        bridge.write_back();
        self.stop_and_scale(bridge);
        self.charge_copies(bridge);
        let (frame, due) = (&self.frame, &mut self.due);
        bridge.charge(&mut self.instances, |own| &mut own.0, frame, due);
        bridge.charge(&mut self.pools, |own| &mut own.0, frame, due);
        bridge.charge(&mut self.cooldowns, |own| &mut own.0, frame, due);
        let holding = self
            .holding
            .iter(bridge.world)
            .filter(|(_, holds, _)| !holds.is_empty());
        due.actors
            .extend(holding.map(|(actor, _, &order)| (order, actor)));
        due.actors.sort_unstable_by_key(|&(order, _)| order);
        due.actors.dedup();
        self.spawners.play(bridge, frame, due);
        for batch in due.actors.chunks(BATCH) {
            for &(_, actor) in batch {
                if let Some(span) = frame.time_of(actor) {
                    bridge.lend(actor, span, &mut |walk| walk.play(span));
                }
            }
            bridge.write_quietly();
        }
        due.actors.clear();
        self.countdowns.play(bridge, frame);
        Some(())
    }

    fn stop_and_scale(&mut self, Bridge { world, .. }: &mut Bridge) {
        let frame = &mut self.frame;
        self.timed.update_archetypes(world);
        let held = world.component_id::<Held>();
        let (on_wall_clock, owned) = (
            world.component_id::<OnWallClock>(),
            world.component_id::<DelayedActionOf>(),
        );
        for archetype in self
            .timed
            .matched_archetypes()
            .map(|id| &world.archetypes()[id])
        {
            let has = |component: Option<_>| component.is_some_and(|id| archetype.contains(id));
            let is_on_other_clock = frame.usual.is_some() && has(on_wall_clock) && !has(owned);
            if has(held) || is_on_other_clock || disables(world, archetype) {
                frame.exceptions.extend(
                    archetype
                        .entities()
                        .iter()
                        .map(|entity| (entity.id(), None)),
                );
            }
        }
        for (actor, mut scale) in self.scales.iter_mut(world) {
            if let Some(span) = frame.time_of(actor) {
                frame
                    .exceptions
                    .insert(actor, Some(scale.bypass_change_detection().convert(span)));
            }
        }
    }

    /// A copy is due only if the game has put it there. No time passes for it until it is bound,
    /// except on a client, since the server's time goes on.
    fn charge_copies(&mut self, bridge: &mut Bridge) {
        let Ok((mut copies, lists, mut unbound)) = self.copies.get_mut(bridge.world) else {
            return;
        };
        for (&actor, &own) in &self.frame.exceptions {
            for &instance in lists.get(actor).into_iter().flatten() {
                if let Ok((_, mut copy, _)) = copies.get_mut(instance) {
                    self.frame
                        .correct(&mut copy.bypass_change_detection().0, own);
                }
            }
        }
        for (entities, mut table, are_replicas) in
            copies.contiguous_iter_mut().into_iter().flatten()
        {
            let table = table.bypass_change_detection();
            charge_table(
                table,
                |copy| &mut copy.0,
                self.frame.length(),
                &mut self.due.rows,
            );
            for &row in &self.due.rows {
                if table[row].is_bound() || are_replicas {
                    let (now, copy) = (table[row].0.now(), &mut table[row].0);
                    copy.pass_to(now);
                    copy.restart(None);
                } else {
                    table[row].0.refund_overdue();
                    unbound.instances.insert(entities[row]);
                }
            }
        }
    }
}

impl Bridge<'_> {
    fn charge<C: Component<Mutability = Mutable>, F: ArchetypeFilter, T>(
        &mut self,
        clocks: &mut Clocks<C, F>,
        clock: impl Fn(&mut C) -> &mut Clocked<T> + Copy,
        frame: &Frame,
        due: &mut Due,
    ) {
        let mut clocks = clocks.query_mut(self.world);
        for (&actor, &own) in &frame.exceptions {
            if let Ok((_, mut part, _)) = clocks.get_mut(actor) {
                frame.correct(clock(part.bypass_change_detection()), own);
            }
        }
        for (actors, mut table, orders) in clocks.contiguous_iter_mut().into_iter().flatten() {
            charge_table(
                table.bypass_change_detection(),
                clock,
                frame.length(),
                &mut due.rows,
            );
            due.actors
                .extend(due.rows.iter().map(|&row| (orders[row], actors[row])));
        }
    }
}
