//! A faster `Changed<C>`, for the components that every frame must check on every actor.

use bevy::{ecs::change_detection::Tick, prelude::*};

use super::{CacheVersion, SpawnOrder, WithDisabled};

/// Few rows change in a frame, so a block of them is first tested without branches.
const BLOCK: usize = 32;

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
            let blocks = values.changed_ticks_slice().chunks(BLOCK);
            for (start, ticks) in (0..).step_by(BLOCK).zip(blocks) {
                let changed = ticks.iter().map(|it| now.wrapping_sub(it.get()) < last_run);
                if !changed.clone().fold(false, |any, one| any | one) {
                    continue;
                }
                for (row, _) in (start..).zip(changed).filter(|&(_, changed)| changed) {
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

impl<C: Component> FromWorld for ChangedRows<C> {
    fn from_world(world: &mut World) -> Self {
        Self(WithDisabled::from_world(world).0)
    }
}
