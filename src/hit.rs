//! Damage or healing on its way from one actor to another, which rules can see and change.
//!
//! The definitions name the kinds of hit. The game deals a [`Hit`] with
//! [`hit`](crate::actor::ActorCommandsExt::hit) or through [`Hits`], and hears of each by [`HitLanded`].
//! [Hits](crate::manual::rules#hits) has the rules.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*};
//! let definitions = r#"(
//!     stats: {"armor": (base: 25)},
//!     pools: {"health": (max: 100)},
//!     hits: {"damage": (drains: "health", amount: "hit.amount * 100 / (100 + armor)")},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! let mut ogre = app.world_mut().spawn(Pools::new(["health"]));
//! assert_eq!(ogre.hit(Hit::new("damage", 50.0))?.moved, 40.0);
//! # Ok::<(), BevyError>(())
//! ```

pub use crate::{ecs::command::Hits, engine::hit::Hit, error::HitError, event::HitLanded};
