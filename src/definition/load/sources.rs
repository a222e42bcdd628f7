//! The files and sets that the definitions are built from.
//!
//! Each source has the contents that are in force, and those that are wanted: a new version, or none
//! once it has been removed. All wanted changes are first tried together, since files may refer to
//! each other. If that has mistakes, as many as possible are taken without those that have them.
//! What is refused stays wanted, and is tried again with the next change. A removal waits for the
//! additions of its batch, which may be there to replace it.

use bevy::prelude::*;

use crate::definition::{
    DefinitionError, DefinitionSet, DefinitionSource, Definitions, Mistake, check::data::DataTypes,
};

const INSERTED: &str = "the inserted `Definitions`";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layer {
    Base,
    /// Its entries replace those with the same ids in the base and in earlier overlays.
    Overlay,
}

struct Tracked {
    source: DefinitionSource,
    layer: Layer,
    removed: bool,
    /// `None` until it has been read.
    latest: Option<Result<DefinitionSet, Mistake>>,
    in_force: Option<DefinitionSet>,
    /// Whether `in_force` is what is wanted.
    is_current: bool,
    /// When it was added or removed.
    batch: Batch,
}

/// The changes of one frame, and of those in which its files load.
#[derive(Clone, Copy, Default, PartialEq)]
struct Batch(u64);

#[derive(Resource, Default)]
pub(crate) struct Sources {
    all: Vec<Tracked>,
    /// The entries of an inserted `Definitions` that no source has.
    inserted: Option<DefinitionSet>,
    /// Whether something has changed since the last attempt to build.
    pub(super) is_dirty: bool,
    batch: Batch,
}

impl Sources {
    pub(crate) fn add(&mut self, source: DefinitionSource, layer: Layer) {
        let is_listed = |it: &Tracked| it.is(&source) && !it.removed && it.layer == layer;
        match self
            .all
            .iter()
            .position(is_listed)
            .filter(|_| source.is_file())
        {
            Some(_) if layer == Layer::Base => return,
            // Laid over the others again, it goes on top.
            Some(at) => self.all[at..].rotate_left(1),
            None => {
                if source.is_file() {
                    self.remove(&source);
                }
                // A set that was refused makes way for its mended self.
                let is_refused = |it: &Tracked| {
                    it.is(&source) && it.in_force.is_none() && it.batch != self.batch
                };
                let refused = self
                    .all
                    .iter()
                    .position(is_refused)
                    .map(|at| self.all.remove(at));
                self.all.push(Tracked {
                    source,
                    layer,
                    removed: false,
                    latest: None,
                    in_force: None,
                    is_current: false,
                    batch: refused.map_or(self.batch, |it| it.batch),
                });
            }
        }
        self.is_dirty = true;
        // Stable, so that overlays keep their order. In the base, files come before sets.
        (self.all).sort_by_key(|it| (it.layer, it.layer == Layer::Base && !it.source.is_file()));
    }

    /// Returns whether it was there.
    pub(super) fn remove(&mut self, source: &DefinitionSource) -> bool {
        let refused = self
            .all
            .iter()
            .find(|it| it.is(source) && it.in_force.is_none());
        let (waited_for, mut found) = (refused.map(|it| it.batch), false);
        for tracked in &mut self.all {
            if tracked.is(source) {
                (tracked.removed, tracked.is_current, found) = (true, false, true);
                tracked.batch = self.batch;
            } else if tracked.removed && Some(tracked.batch) == waited_for {
                // It now waits for whatever is added in this one's place.
                tracked.batch = self.batch;
            }
        }
        self.all.retain(|it| !it.removed || it.in_force.is_some());
        self.is_dirty |= found;
        found
    }

    /// Later changes are no longer made together with those so far, unless a file is still loading.
    pub(super) fn end_batch(&mut self) {
        self.batch.0 += u64::from(self.have_arrived());
    }

    fn have_arrived(&self) -> bool {
        self.all.iter().all(|it| it.removed || it.latest.is_some())
    }

    pub(super) fn is_in_force(&self, name: &str) -> bool {
        (self.all.iter()).any(|it| it.in_force.is_some() && it.source.name() == name)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn has_files(&self) -> bool {
        self.all.iter().any(|it| it.source.is_file())
    }

    /// Makes the next build start from nothing.
    pub(super) fn reset(&mut self) {
        self.all.retain(|it| !it.removed);
        (self.all.iter_mut()).for_each(|it| (it.in_force, it.is_current) = (None, false));
        self.is_dirty = true;
    }

    /// Keeps the entries that the game has added to the definitions by inserting its own.
    pub(super) fn keep_inserted(&mut self, mut entries: DefinitionSet) {
        for set in self.all.iter().flat_map(|it| &it.in_force) {
            entries.remove_entries_of(set);
        }
        self.inserted = Some(entries);
    }

    /// Reads every source. Returns whether all have arrived.
    pub(super) fn read(&mut self, world: &World) -> bool {
        let mut complete = true;
        for tracked in self.all.iter_mut().filter(|it| !it.removed) {
            tracked.source.request(world);
            let latest = tracked.source.read(world);
            complete &= latest.is_some();
            // One save of a file can arrive as several events.
            if latest.is_some() && contents(&latest) != contents(&tracked.latest) {
                (tracked.latest, tracked.is_current, self.is_dirty) = (latest, false, true);
            }
        }
        complete
    }

    /// Takes as many of the wanted changes as it can, and returns the mistakes of the others. The
    /// first definitions need the whole base, since the game would otherwise start without some of it.
    pub(super) fn build(
        &mut self,
        data: &DataTypes,
        is_first: bool,
    ) -> (Option<Definitions>, Vec<Mistake>) {
        let mut mistakes = match self.try_build(data, |_| true) {
            Ok(built) => return (Some(built), Vec::new()),
            Err(DefinitionError(mistakes)) => mistakes,
        };
        let mut built = None;
        if is_first {
            match self.try_build(data, |it| it.layer == Layer::Base) {
                Ok(base) => built = Some(base),
                Err(_) => return (None, mistakes),
            }
        }
        // Leave out what is named in a mistake, or else the removals, until the rest builds.
        let mut left_out = Vec::new();
        loop {
            let names = self.blamed(&mistakes, &left_out);
            left_out.extend_from_slice(&names);
            if names.is_empty() || self.wanted(&left_out).next().is_none() {
                break;
            }
            match self.try_part(data, |it| !left_out.contains(&it.source.name())) {
                Some(Ok(rest)) => built = Some(rest),
                Some(Err(DefinitionError(more))) => add_distinct(&mut mistakes, more),
                None => break,
            }
        }
        // A change may have been named only because of another.
        for name in Vec::from_iter(self.wanted(&[]).map(|it| it.source.name())) {
            match self.try_part(data, |it| it.source.name() == name) {
                Some(Ok(with_it)) => built = Some(with_it),
                Some(Err(DefinitionError(more))) if !mistakes.iter().any(|it| it.file == name) => {
                    add_distinct(&mut mistakes, more);
                }
                _ => {}
            }
        }
        (built, mistakes)
    }

    fn blamed(&self, mistakes: &[Mistake], except: &[String]) -> Vec<String> {
        let is_named = |it: &&Tracked| mistakes.iter().any(|m| m.file == it.source.name());
        let mut blamed = Vec::from_iter(self.wanted(except).filter(is_named));
        if blamed.is_empty() {
            blamed.extend(self.wanted(except).filter(|it| it.removed));
        }
        blamed.iter().map(|it| it.source.name()).collect()
    }

    fn wanted<'a>(&'a self, except: &'a [String]) -> impl Iterator<Item = &'a Tracked> {
        (self.all.iter()).filter(|it| !it.is_current && !except.contains(&it.source.name()))
    }

    /// As [`try_build`](Self::try_build), without the removals whose batch has an addition that is left
    /// out. `None` if that leaves no change.
    fn try_part(
        &mut self,
        data: &DataTypes,
        chosen: impl Fn(&Tracked) -> bool,
    ) -> Option<Result<Definitions, DefinitionError>> {
        let left_out = self
            .all
            .iter()
            .filter(|it| it.in_force.is_none() && !chosen(it));
        let incomplete = Vec::from_iter(left_out.map(|it| it.batch));
        let chosen = |it: &Tracked| chosen(it) && !(it.removed && incomplete.contains(&it.batch));
        let has_change = self.wanted(&[]).any(chosen);
        has_change.then(|| self.try_build(data, chosen))
    }

    /// Builds with the changes to the chosen sources, and puts them in force if that works.
    fn try_build(
        &mut self,
        data: &DataTypes,
        chosen: impl Fn(&Tracked) -> bool,
    ) -> Result<Definitions, DefinitionError> {
        let (mut contents, mut unparsed) = (Vec::new(), Vec::new());
        for tracked in &self.all {
            contents.push(match &tracked.latest {
                _ if !chosen(tracked) => tracked.in_force.clone(),
                _ if tracked.removed => None,
                Some(Ok(set)) => Some(set.clone()),
                Some(Err(mistake)) => {
                    unparsed.push(mistake.clone());
                    None
                }
                None => None,
            });
        }
        if !unparsed.is_empty() {
            return Err(DefinitionError(unparsed));
        }
        let layered = || {
            (self.all.iter().zip(&contents)).filter_map(|(it, set)| Some((it.layer, set.as_ref()?)))
        };
        let mut inserted = self.inserted.clone();
        for (_, base) in layered().filter(|&(layer, _)| layer == Layer::Base) {
            inserted
                .iter_mut()
                .for_each(|it| it.remove_entries_of(base));
        }
        let mut sets = Vec::from_iter(inserted.clone());
        for (layer, set) in layered() {
            if layer == Layer::Overlay {
                sets.iter_mut().for_each(|it| it.remove_entries_of(set));
            }
            sets.push(set.clone());
        }
        let built = build_with_data(sets, data)?;

        self.inserted = inserted;
        for (tracked, set) in self.all.iter_mut().zip(contents) {
            tracked.is_current |= chosen(tracked);
            tracked.in_force = set;
        }
        self.all.retain(|it| !it.removed || it.in_force.is_some());
        Ok(built)
    }
}

impl Tracked {
    fn is(&self, source: &DefinitionSource) -> bool {
        self.source.name() == source.name()
    }
}

fn add_distinct(mistakes: &mut Vec<Mistake>, mut more: Vec<Mistake>) {
    more.retain(|mistake| !mistakes.contains(mistake));
    mistakes.append(&mut more);
}

/// Whether the definitions have loaded, and no file that has been asked for is still on its way.
/// Saved state must wait for that, or it would be aged without the policies of its definitions.
pub(crate) fn all_definitions_arrived(world: &World) -> bool {
    world.resource::<Definitions>().is_loaded() && world.resource::<Sources>().have_arrived()
}

type Latest = Option<Result<DefinitionSet, Mistake>>;

fn contents(latest: &Latest) -> Option<Result<Option<&str>, &Mistake>> {
    Some(
        latest
            .as_ref()?
            .as_ref()
            .map(|set| Some(&*set.text.as_ref()?.text)),
    )
}

pub(super) fn entries_of_inserted(definitions: &Definitions) -> DefinitionSet {
    definitions.to_set(INSERTED)
}

pub(super) fn build_with_data(
    mut sets: Vec<DefinitionSet>,
    data: &DataTypes,
) -> Result<Definitions, DefinitionError> {
    let mut mistakes = Vec::new();
    (sets.iter_mut()).for_each(|set| data.parse_set(set, &mut mistakes));
    match Definitions::new(sets) {
        Ok(built) if mistakes.is_empty() => Ok(built),
        Ok(_) => Err(DefinitionError(mistakes)),
        Err(DefinitionError(others)) => Err(DefinitionError([others, mistakes].concat())),
    }
}
