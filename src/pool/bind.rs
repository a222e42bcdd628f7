//! Binding pools to the definitions, to the actor's kind, and to the stats that they read.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{Pools, record::CarriedPools, state::PoolState};
use crate::{
    actor::{EventTime, MissingDefinition, kind_of, report_missing},
    definition::{Definitions, PoolId},
    stat::Stats,
    time::Span,
};

pub(crate) fn pools_and_stats(
    world: &mut World,
    actor: Entity,
) -> Option<(Mut<'_, Pools>, Option<&Stats>)> {
    let actor = world.get_entity_mut(actor).ok()?;
    actor
        .into_components_mut::<(&mut Pools, Option<&Stats>)>()
        .ok()
}

/// Binds an actor's pools to the definitions and to its kind, if the definitions have loaded.
pub(crate) fn bind_pools(world: &mut World, actor: Entity) {
    if world.get::<Pools>(actor).is_none() {
        return;
    }
    CarriedPools::hand_over(world, actor);
    let definitions = world.get_resource::<Definitions>();
    let Some(definitions) = definitions
        .filter(|all| all.is_loaded())
        .map(Definitions::share)
    else {
        return;
    };
    let kind = kind_of(world, actor).cloned();
    if let Some((mut pools, stats)) = pools_and_stats(world, actor) {
        let of_kind = kind.as_ref().map_or(&[][..], |kind| &kind.whole().pools);
        for id in pools.bind(&definitions, of_kind, stats) {
            report_missing(world, MissingDefinition::Pool(id));
        }
    }
}

/// Lets the pools of a new actor be used in the frame of its spawn.
pub(super) fn bind_on_insert(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    (world.commands()).queue(move |world: &mut World| bind_pools(world, entity));
}

impl Pools {
    /// Reads each `max` and `regen`, and returns whether any has changed.
    pub(crate) fn follow(&mut self, stats: Option<&Stats>) -> bool {
        self.edit(|pools| {
            (pools.set.states.iter_mut()).fold(false, |changed, it| it.follow(stats) | changed)
        })
    }

    /// Returns the pools that are not defined.
    fn bind(
        &mut self,
        definitions: &Definitions,
        of_kind: &[PoolId],
        stats: Option<&Stats>,
    ) -> Vec<PoolId> {
        self.pass(Span::ZERO, EventTime::NOW);
        let is_renamed = |it: &PoolState| definitions.current_pool(it.id) != it.id;
        let renamed = Vec::from_iter(self.set.states.iter().filter(|it| is_renamed(it)).cloned());
        self.set.states.retain(|it| !is_renamed(it));
        for old in renamed {
            self.adopt(PoolState {
                id: definitions.current_pool(old.id),
                ..old
            });
        }
        of_kind.iter().for_each(|&id| _ = self.state_or_new(id));
        let mut missing = Vec::new();
        for state in &mut self.set.states {
            let definition = definitions.shared_pool(state.id);
            missing.extend(definition.is_none().then_some(state.id));
            state.definition = definition
                .filter(|_| state.is_own || of_kind.contains(&state.id))
                .cloned();
            // A patch may have shortened either.
            if let Some(definition) = &state.definition {
                state.carry %= definition.per_span().nanos().cast_signed();
                state.delay = state.delay.min(definition.delay_span());
            }
            state.match_levels(definitions);
        }
        (self.set.definitions, self.set.is_copy) = (Some(definitions.share()), false);
        self.follow(stats);
        missing
    }

    /// Takes in a pool's state, unless the pool with that id has started.
    pub(super) fn adopt(&mut self, other: PoolState) {
        let state = self.state_or_new(other.id);
        let is_own = state.is_own || other.is_own;
        if state.value.is_none() {
            *state = other;
        }
        state.is_own = is_own;
    }
}
