//! The files and sets that the definitions are built from.
//!
//! Each source has the contents that are in force, and those that are wanted: a new version, or none
//! once it has been removed. All wanted changes are first tried together, since files may refer to
//! each other. If that has mistakes, as many as possible are taken without those that have them.
//! What is refused stays wanted, and is tried again with the next change. A removal waits for the
//! additions of its batch, which may be there to replace it.

use bevy::{platform::collections::HashSet, prelude::*};

use crate::definition::{
    CheckedDefinitions, DefinitionError, DefinitionSet, DefinitionSource, Definitions, Mistake,
    check::data::DataTypes, schema::set::Overlaid,
};

const MOST_SOURCES: usize = 10_000;

/// Each attempt builds all definitions, so the search for what can be taken has only this many of each sort.
const MOST_ATTEMPTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Layer {
    Base,
    /// Its entries replace those with the same ids in the base and in earlier overlays.
    Overlay,
}

struct Tracked {
    name: String,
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
    /// It was refused, and a later set has its name: its mended self, or else what it lacked.
    has_successor: bool,
}

/// The changes of one frame, and of those in which its files load.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Batch(u64);

type Built = Result<CheckedDefinitions, DefinitionError>;

#[derive(Resource, Default)]
pub(crate) struct Sources {
    /// In the order in which they were added.
    all: Vec<Tracked>,
    /// Each name that has ever been added, so that a new one needs no search.
    names: HashSet<String>,
    /// Whether something has changed since the last attempt to build.
    pub(super) is_dirty: bool,
    batch: Batch,
    /// Why a source was not added, until that has been reported.
    pub(super) overflow: Option<Mistake>,
}

impl Sources {
    pub(crate) fn add(&mut self, source: DefinitionSource, layer: Layer) {
        let (name, mut batch) = (source.name(), self.batch);
        if !self.names.insert(name.clone()) {
            let is_listed = |it: &Tracked| it.name == name && !it.removed && it.layer == layer;
            if let Some(at) = self
                .all
                .iter()
                .position(is_listed)
                .filter(|_| source.is_file())
            {
                // Laid over the others again, it goes on top.
                if layer == Layer::Overlay {
                    self.all[at..].rotate_left(1);
                    self.is_dirty = true;
                }
                return;
            }
            if source.is_file() {
                self.remove(&name);
            }
            let is_refused =
                |it: &Tracked| it.name == name && it.in_force.is_none() && it.batch != self.batch;
            for refused in self.all.iter_mut().filter(|it| is_refused(it)) {
                (batch, refused.has_successor) = (refused.batch, true);
            }
        }
        if self.all.len() >= MOST_SOURCES {
            let why = format!("it is over the limit of {MOST_SOURCES} files and sets: join some");
            self.overflow.get_or_insert(Mistake::new(&name, None, why));
            return;
        }
        self.all.push(Tracked {
            name,
            source,
            layer,
            removed: false,
            latest: None,
            in_force: None,
            is_current: false,
            batch,
            has_successor: false,
        });
        self.is_dirty = true;
    }

    /// Returns whether it was there.
    pub(super) fn remove(&mut self, name: &str) -> bool {
        let refused = self
            .all
            .iter()
            .find(|it| it.name == name && it.in_force.is_none());
        let (waited_for, mut found) = (refused.map(|it| it.batch), false);
        for tracked in &mut self.all {
            if tracked.name == name {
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
        (self.all.iter()).any(|it| it.in_force.is_some() && it.name == name)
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
    ) -> (Option<CheckedDefinitions>, Vec<Mistake>) {
        // Stable, so that overlays keep their order. In the base, files come before sets.
        (self.all).sort_by_key(|it| (it.layer, it.layer == Layer::Base && !it.source.is_file()));
        let mut whole = self.try_build(data, |_| true);
        let is_mended = |it: &Tracked| it.has_successor && it.in_force.is_none();
        if self.all.iter().any(is_mended) {
            self.all.retain(|it| !is_mended(it));
            whole = self.try_build(data, |_| true);
        }
        let mut mistakes = match whole {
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
        let mut left_out = HashSet::new();
        for _ in 0..MOST_ATTEMPTS {
            let names = self.blamed(&mistakes, &left_out);
            if names.is_empty() {
                break;
            }
            left_out.extend(names);
            match self.try_part(data, |it| !left_out.contains(&it.name)) {
                Some(Ok(rest)) => built = Some(rest),
                Some(Err(DefinitionError(more))) => add_distinct(&mut mistakes, more),
                None => break,
            }
        }
        // A change may have been named only because of another.
        let parsed = self
            .wanted()
            .filter(|it| !matches!(it.latest, Some(Err(_))) || it.removed);
        for name in Vec::from_iter(parsed.map(|it| it.name.clone()).take(MOST_ATTEMPTS)) {
            match self.try_part(data, |it| it.name == name) {
                Some(Ok(with_it)) => built = Some(with_it),
                Some(Err(DefinitionError(more))) if !mistakes.iter().any(|it| it.file == name) => {
                    add_distinct(&mut mistakes, more);
                }
                _ => {}
            }
        }
        (built, mistakes)
    }

    fn blamed(&self, mistakes: &[Mistake], except: &HashSet<String>) -> Vec<String> {
        let named = HashSet::<_>::from_iter(mistakes.iter().map(|it| &it.file));
        let rest = || self.wanted().filter(|it| !except.contains(&it.name));
        let mut blamed = Vec::from_iter(rest().filter(|it| named.contains(&it.name)));
        if blamed.is_empty() {
            blamed.extend(rest().filter(|it| it.removed));
        }
        blamed.iter().map(|it| it.name.clone()).collect()
    }

    fn wanted(&self) -> impl Iterator<Item = &Tracked> {
        self.all.iter().filter(|it| !it.is_current)
    }

    /// As [`try_build`](Self::try_build), without the removals whose batch has an addition to their layer
    /// that is left out. `None` if that leaves no change.
    fn try_part(&mut self, data: &DataTypes, chosen: impl Fn(&Tracked) -> bool) -> Option<Built> {
        let left_out = self
            .all
            .iter()
            .filter(|it| it.in_force.is_none() && !chosen(it));
        let incomplete = HashSet::<_>::from_iter(left_out.map(|it| (it.batch, it.layer)));
        let chosen = |it: &Tracked| {
            chosen(it) && !(it.removed && incomplete.contains(&(it.batch, it.layer)))
        };
        let has_change = self.wanted().any(chosen);
        has_change.then(|| self.try_build(data, chosen))
    }

    /// Builds with the changes to the chosen sources, and puts them in force if that works.
    fn try_build(&mut self, data: &DataTypes, chosen: impl Fn(&Tracked) -> bool) -> Built {
        let changes = self.all.iter().filter(|it| chosen(it) && !it.removed);
        let unparsed =
            Vec::from_iter(changes.filter_map(|it| it.latest.as_ref()?.as_ref().err().cloned()));
        if !unparsed.is_empty() {
            return Err(DefinitionError(unparsed));
        }
        let (mut overlaid, mut mistakes) = (Overlaid::default(), Vec::new());
        let mut sets = Vec::from_iter(self.all.iter().rev().filter_map(|tracked| {
            let mut set = if chosen(tracked) {
                tracked.wanted()
            } else {
                tracked.in_force.clone()
            }?;
            overlaid.filter(&mut set, tracked.layer);
            Some(set)
        }));
        sets.reverse();
        (sets.iter_mut()).for_each(|set| data.parse_set(set, &mut mistakes));
        let built = match Definitions::check(sets) {
            Ok(built) if mistakes.is_empty() => built,
            Ok(_) => return Err(DefinitionError(mistakes)),
            Err(DefinitionError(others)) => {
                return Err(DefinitionError([others, mistakes].concat()));
            }
        };
        for tracked in self
            .all
            .iter_mut()
            .filter(|it| chosen(it) && !it.is_current)
        {
            (tracked.in_force, tracked.is_current) = (tracked.wanted(), true);
            tracked.has_successor = false;
        }
        self.all.retain(|it| !it.removed || it.in_force.is_some());
        Ok(built)
    }
}

impl Tracked {
    fn wanted(&self) -> Option<DefinitionSet> {
        self.latest.clone().filter(|_| !self.removed)?.ok()
    }
}

fn add_distinct(mistakes: &mut Vec<Mistake>, mut more: Vec<Mistake>) {
    let known = HashSet::<_>::from_iter(&*mistakes);
    more.retain(|mistake| !known.contains(mistake));
    drop(known);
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
