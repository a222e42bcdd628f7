//! Buffs and debuffs.
//!
//! Each instance is an entity with an [`Effect`], related to its actor by [`EffectOf`] and [`Effects`].
//! [`EffectCommandsExt`] applies and ends them, and [`EffectsRef`] reads them. The game hears of them
//! through [`EffectApplied`], [`EffectTicked`] and [`EffectEnded`].
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! let definitions = r#"(
//!     effects: {"poison": (duration: 8, tick: (every: 1, amount: 5), max_stacks: 5)},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO));
//! # app.insert_resource(WallClock::manual(WallTime::from_unix(Duration::from_secs(1_800_000_000))));
//! let mut hero = app.world_mut().spawn_empty();
//! let poison = hero.apply_effect(Apply::new("poison").stacks(2))?;
//! hero.advance(Duration::from_secs(3))?;
//! let poison = app.world().get::<Effect>(poison).unwrap();
//! assert_eq!((poison.remaining(), poison.tick_amount()), (Some(Duration::from_secs(5)), Some(10.0)));
//! # Ok::<(), BevyError>(())
//! ```

mod adjust;
mod apply;
mod context;
mod describe;
mod end;
mod error;
mod events;
mod formulas;
mod instance;
mod load;
mod query;
mod rules;
mod selector;
mod source;
mod status;
mod time;

pub use apply::request::Apply;
pub(crate) use apply::{
    new_instances::{EffectLimit, NewInstances},
    resolve::Applier,
    start::spawn_instance,
};
pub(crate) use context::EffectContext;
pub use error::EffectError;
pub use events::{EffectApplied, EffectEnded, EffectRefused, EffectTicked, EndReason};
#[cfg(feature = "replicon")]
pub(crate) use instance::data::insert_received_data;
pub use instance::{
    component::Effect,
    relationship::{EffectOf, Effects},
};
pub(crate) use instance::{
    data::{DataComponents, reflect_effect_with_data},
    state::{LOST_SOURCE, known},
};
pub(crate) use load::{
    preview::{bind_together, preview_loaded, preview_stats},
    replaced_list::ReplacedLists,
    unbound::{Unbound, adopt_unbound},
};
pub use query::{EffectsRef, any_with_effect, any_with_tag};
pub use selector::EffectSelector;
pub(crate) use status::{marker::Markers, suppression::why_suppressed};
pub(crate) use time::walk::EffectWalk;

pub use crate::command::EffectCommandsExt;
