//! Cooldowns, with charges, costs and daily resets.
//!
//! [`Cooldowns`] gives an actor every cooldown that is defined. A system uses them through
//! [`CooldownsMut`], and asks about them through [`CooldownsRef`]. A refusal says why, and how long to wait.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! let definitions = r#"(
//!     cooldowns: {"dash": (duration: 4)},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! # app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::ZERO));
//! # app.insert_resource(WallClock::manual(WallTime::from_unix(Duration::from_secs(1_800_000_000))));
//! let mut hero = app.world_mut().spawn(Cooldowns::default());
//! hero.use_cooldown("dash")?;
//! let refusal = hero.use_cooldown("dash").unwrap_err();
//! assert_eq!(refusal.wait(), Some(Duration::from_secs(4)));
//! # Ok::<(), BevyError>(())
//! ```

pub use crate::{
    ecs::{
        LatestReset, UsedResets,
        command::{CooldownsMut, CooldownsRef, cooldown_ready},
    },
    engine::cooldown::{CooldownStatus, Cooldowns, Quantity, Quote, QuotedCost},
    error::CooldownError,
    event::{CooldownReady, HeldCooldownUsed, Purchased},
};
