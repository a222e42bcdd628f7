//! What the benchmarks share: an app on manual time, and a stopwatch, and the cases of growth.

pub mod growth;

use std::time::{Duration, Instant};

use bevy::{app::Plugins, prelude::*, time::TimeUpdateStrategy};
use bevy_buffs::prelude::*;

pub const ACTORS: usize = 20_000;
pub const PER_ACTOR: usize = 5;
pub const THINGS: usize = ACTORS * PER_ACTOR;
pub const NAMES: [&str; PER_ACTOR] = ["poison", "burn", "bleed", "frost", "curse"];
pub const FRAME: Duration = Duration::from_nanos(16_666_667);

/// A headless app at 60 frames a second, past its first frame.
pub fn app<M>(plugins: impl Plugins<M>) -> App {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .add_plugins(plugins)
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    app.update();
    app
}

pub fn buffs(definitions: &str) -> BuffsPlugin {
    BuffsPlugin::default().define(DefinitionSet::from_ron("bench", definitions).unwrap())
}

/// A section of a definition file, with the same entry under each of the names.
pub fn five(section: &str, entry: &str) -> String {
    let entries = NAMES.map(|name| format!("\"{name}\": {entry}"));
    format!("({section}: {{ {} }})", entries.join(", "))
}

pub fn nanos(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as f64
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The median of one second's frames.
pub fn frame_nanos(app: &mut App) -> f64 {
    median((0..60).map(|_| nanos(|| app.update())).collect())
}

pub fn count<C: Component>(app: &mut App) -> usize {
    let world = app.world_mut();
    world.query::<&C>().iter(world).count()
}

/// The same numbers in each run.
pub struct Random(u64);

impl Default for Random {
    fn default() -> Self {
        Self(1)
    }
}

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}
