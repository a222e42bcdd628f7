//! Noticing progress: a change to what is saved that the passing of time alone would not bring about.
//!
//! Change detection sees all that the game does, by any route. It also sees an effect expire or a charge
//! come back, so changes that were made while time passed are left out. Ageing repeats those after a
//! crash. What a tick does to a pool counts, since ageing drops ticks.

use bevy::{
    ecs::system::{SystemChangeTick, SystemParam},
    prelude::*,
};

use super::autosave::save_if_due;
use crate::{
    actor::IsReady,
    cooldown::Cooldowns,
    ecs::reaction::TimePassed,
    effect::{Effect, EffectEnded, EffectOf, EndReason},
    event::TimeSkipped,
    link::Links,
    offline::{ActorReady, AwayReport},
    pool::{PoolChanged, Pools},
    save::{GameMemory, SaveKey, SaveSchedule, Unclaimed},
    stat::Stats,
    time::BuffSystems,
    timer::{Countdown, DelayedActions, PeriodicSpawner, SpawnerPaused},
};

#[derive(Resource, Default)]
pub(super) struct Progress {
    pub(super) is_unsaved: bool,
    saved: Revision,
}

/// Two captures with the same revision have no progress between them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Revision(u64);

impl Progress {
    pub(super) fn revision(&self) -> Revision {
        Revision(self.saved.0 + u64::from(self.is_unsaved))
    }

    pub(super) fn note_saved(&mut self) {
        (self.saved, self.is_unsaved) = (self.revision(), false);
    }
}

pub(super) fn register(app: &mut App) {
    let notice = (
        note_edits::<Stats>,
        note_edits::<Cooldowns>,
        note_edits::<Pools>,
        note_edits::<Links>,
        note_edits::<Countdown>,
        note_edits::<PeriodicSpawner>,
        note_edits::<SpawnerPaused>,
        note_edits::<DelayedActions>,
        note_edited_effects,
        note_events,
        |mut passed: ResMut<TimePassed>| passed.clear(),
    );
    let notice = (notice.chain().in_set(BuffSystems::Save).before(save_if_due))
        .run_if(resource_exists::<Unclaimed>);
    let values = Noticing
        .in_set(BuffSystems::Save)
        .before(note_edits::<Stats>)
        .ambiguous_with(Noticing);
    app.init_resource::<Progress>()
        .init_resource::<TimePassed>()
        .configure_sets(SaveSchedule, values.run_if(resource_exists::<Unclaimed>))
        .add_systems(SaveSchedule, notice);
}

/// The game's own values count whenever they change: an observer may be paying a tick into one.
pub(in crate::save) fn watch_component<C: Component>(app: &mut App) {
    let note = |mut watch: Watch,
                changed: Query<Entity, (Changed<C>, With<SaveKey>)>,
                mut removed: RemovedComponents<C>| {
        watch.progress.is_unsaved |= changed
            .iter()
            .chain(removed.read())
            .filter(|&actor| watch.is_played(actor))
            .count()
            > 0;
    };
    app.add_systems(SaveSchedule, note.in_set(Noticing));
}

pub(in crate::save) fn watch_resource<R: Resource>(app: &mut App) {
    let note = |value: Option<Res<R>>,
                memory: Res<GameMemory>,
                ticks: SystemChangeTick,
                mut progress: ResMut<Progress>| {
        progress.is_unsaved |= value.is_some_and(|value| {
            value.is_changed()
                && value
                    .last_changed()
                    .is_newer_than(memory.restored_at, ticks.this_run())
        });
    };
    app.add_systems(SaveSchedule, note.in_set(Noticing));
}

/// The systems for the game's values.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Noticing;

#[derive(SystemParam)]
struct Watch<'w, 's> {
    progress: ResMut<'w, Progress>,
    passed: Res<'w, TimePassed>,
    keyed: Query<'w, 's, Option<Ref<'static, AwayReport>>, (With<SaveKey>, IsReady)>,
}

impl Watch<'_, '_> {
    /// Whether an actor is saved, and has not just been restored.
    fn is_played(&self, actor: Entity) -> bool {
        (self.keyed.get(actor)).is_ok_and(|report| report.is_none_or(|it| !it.is_changed()))
    }

    /// Looks at the changes only while there is no progress yet.
    fn note<C>(&mut self, mut changes: impl Iterator<Item = (Entity, C)>)
    where
        C: DetectChanges,
    {
        self.progress.is_unsaved = self.progress.is_unsaved
            || changes.any(|(actor, it)| {
                !self.passed.contains(it.last_changed()) && self.is_played(actor)
            });
    }
}

fn note_edits<C: Component>(
    mut watch: Watch,
    changed: Query<(Entity, Ref<C>), (Changed<C>, With<SaveKey>)>,
    mut removed: RemovedComponents<C>,
) {
    watch.note(changed.iter());
    watch.progress.is_unsaved |= removed.read().filter(|&it| watch.is_played(it)).count() > 0;
}

fn note_edited_effects(
    mut watch: Watch,
    changed: Query<(&EffectOf, Ref<Effect>), Changed<Effect>>,
) {
    watch.note(changed.iter().map(|(of, effect)| (of.actor(), effect)));
}

fn note_events(
    mut watch: Watch,
    mut ended: MessageReader<EffectEnded>,
    mut moved: MessageReader<PoolChanged>,
    mut skipped: MessageReader<TimeSkipped>,
    mut ready: MessageReader<ActorReady>,
    mut lost_keys: RemovedComponents<SaveKey>,
    mut unclaimed: ResMut<Unclaimed>,
) {
    let cut_short = ended.read().filter(|it| it.reason != EndReason::Expired);
    let actors = (cut_short.map(|it| it.entity))
        .chain(moved.read().map(|it| it.entity))
        .chain(skipped.read().map(|it| it.entity))
        .chain(ready.read().filter(|it| !it.restored).map(|it| it.entity));
    // Counting reads them all, so that none is seen again after the save.
    let count = actors.filter(|&actor| watch.is_played(actor)).count() + lost_keys.read().count();
    watch.progress.is_unsaved |=
        (count > 0) | unclaimed.bypass_change_detection().take_has_forgotten();
}
