//! A faster `Changed<C>`, for the components that every frame must check on every actor.

use bevy::{ecs::change_detection::Tick, prelude::*};

use super::{CacheVersion, SpawnOrder, WithDisabled};

/// Few rows change in a frame, so a block of them is tested without branches, into one bit for each.
const BLOCK: usize = u32::BITS as usize;

type Row<C> = (
    Entity,
    Ref<'static, C>,
    Option<&'static CacheVersion<C>>,
    Option<&'static SpawnOrder>,
);

pub(crate) struct ChangedRows<C: Component>(QueryState<Row<C>>);

pub(crate) struct ChangedRow<'w, C: Component> {
    pub(crate) entity: Entity,
    pub(crate) value: &'w C,
    pub(crate) version: Option<&'w CacheVersion<C>>,
    pub(crate) order: Option<SpawnOrder>,
}

impl<C: Component> ChangedRows<C> {
    /// Visits what has changed after the tick `since`.
    #[inline]
    pub(crate) fn for_each(
        &mut self,
        world: &World,
        since: Tick,
        mut visit: impl FnMut(ChangedRow<C>),
    ) {
        let tables = self.0.contiguous_iter(world).into_iter().flatten();
        for (entities, values, versions, orders) in tables {
            // By age, since ticks wrap around.
            let now = values.this_run_tick().get();
            let last_run = now.wrapping_sub(since.get());
            let is_changed = |tick: &Tick| now.wrapping_sub(tick.get()) < last_run;
            let (blocks, rest) = values.changed_ticks_slice().as_chunks::<BLOCK>();
            let blocks = blocks.iter().map(|block| bits_where(block, is_changed));
            let blocks = blocks.chain([bits_where(rest, is_changed)]);
            for (start, mut changed) in (0..).step_by(BLOCK).zip(blocks) {
                while changed != 0 {
                    let row = start + changed.trailing_zeros() as usize;
                    changed &= changed - 1;
                    visit(ChangedRow {
                        entity: entities[row],
                        value: &values[row],
                        version: versions.map(|all| &all[row]),
                        order: orders.map(|all| all[row]),
                    });
                }
            }
        }
    }
}

#[inline(always)]
fn bits_where(block: &[Tick], wanted: impl Fn(&Tick) -> bool) -> u32 {
    let bits = (block.iter().enumerate()).map(|(row, tick)| u32::from(wanted(tick)) << row);
    bits.fold(0, |all, bit| all | bit)
}

impl<C: Component> FromWorld for ChangedRows<C> {
    fn from_world(world: &mut World) -> Self {
        Self(WithDisabled::from_world(world).0)
    }
}
