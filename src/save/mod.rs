//! Saving and restoring.
//!
//! Each entity with a [`SaveKey`] is saved. [`SaveFilePlugin`] keeps their state in a file, and a [`Snapshot`]
//! holds it for a save of the game's own. [Saving](crate::manual::saving) shows a menu with slots.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! let definitions = r#"(
//!     stats: {"level": (base: 1)},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO));
//! # app.insert_resource(WallClock::manual(WallTime::from_unix(Duration::from_secs(1_800_000_000))));
//! let hero = app.world_mut().spawn((SaveKey::new("hero"), Stats::default())).id();
//! app.update();
//! let checkpoint = Snapshot::capture(app.world())?;
//!
//! app.world_mut().entity_mut(hero).set_base("level", 2.0)?;
//! checkpoint.restore(app.world_mut(), Restore::Unaged)?;
//! assert_eq!(app.world().get::<Stats>(hero).unwrap().get("level")?, 1.0);
//! # Ok::<(), BevyError>(())
//! ```

mod action;
mod awaited;
mod capture;
mod claim;
mod command;
mod company;
mod debt;
mod disabled;
mod error;
mod file;
mod index;
mod inherit;
mod keep;
mod key;
mod random;
mod record;
mod respawn;
mod restore;
mod snapshot;
mod unclaimed;
mod value;
mod version;

pub(crate) use action::ActionKinds;
pub(crate) use awaited::{StandIns, follow_keys};
pub(crate) use claim::{Restoring, claim_state, finish_restoring, preview_on_changes};
pub(crate) use debt::keep_debt;
pub(crate) use disabled::inherit_disabled;
pub use error::SaveError;
pub use file::{
    autosave::SaveRequest,
    commands::SaveSlotsExt,
    plugin::{SaveFilePlugin, SaveSchedule},
    report::SaveFileReport,
    slots::{EarlierGame, SaveSlot, SaveSlots},
    summary::{SlotSummary, TimePlayed},
    writer::WriteMode,
};
pub(crate) use index::KeyIndex;
pub(crate) use inherit::{OnLoss, inherit};
pub use keep::KeepOnDespawn;
pub(crate) use keep::{Departures, Superseded};
pub use key::SaveKey;
pub(crate) use random::give_random_streams;
pub use snapshot::{Restore, Snapshot};
pub use unclaimed::Unclaimed;
pub use value::SavedValue;
pub(crate) use value::{GameMemory, ValueKinds, note_first_resources};
