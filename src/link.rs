//! One actor's named references to others: a pet's owner, a building's account.
//!
//! The definitions name the links, and read and act through them. The game says where each points, with
//! [`Links`] at spawn or with [`link`](crate::actor::ActorCommandsExt::link). [Links](crate::manual::pools#links) has the
//! rules.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::prelude::*, std::time::Duration};
//! let definitions = r#"(
//!     links: ["owner"],
//!     stats: {"stamina": (base: 10, formula: "0.5 * owner.stamina")},
//! )"#;
//! # let set = DefinitionSet::from_ron("sample", definitions)?;
//! # let mut app = App::new();
//! # app.add_plugins((MinimalPlugins, BuffsPlugin::default().define(set)));
//! let hunter = app.world_mut().spawn(Stats::default().with_base("stamina", 200.0)).id();
//! let mut wolf = app.world_mut().spawn(Stats::default());
//! wolf.link("owner", hunter)?;
//! assert_eq!(wolf.get::<Stats>().unwrap().get("stamina")?, 110.0);
//! # Ok::<(), BevyError>(())
//! ```

pub use crate::{ecs::LinkedBy, engine::link::Links, error::LinkError};
