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

pub use crate::{
    ecs::{
        command::EffectCommandsExt,
        effect::{Effect, EffectOf, Effects, EffectsRef, any_with_effect, any_with_tag},
    },
    engine::effect::{Apply, EffectSelector},
    error::EffectError,
    event::{EffectApplied, EffectEnded, EffectRefused, EffectTicked, EndReason},
};
