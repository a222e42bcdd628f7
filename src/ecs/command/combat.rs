//! Cooldowns and pools in one system param.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{cooldowns::CooldownsMut, pools::PoolsMut};

/// [`CooldownsMut`] and [`PoolsMut`] for one system. Both change pools, so they would conflict as two
/// parameters.
///
/// ```
/// # use {bevy::prelude::*, bevy_buffs::prelude::*};
/// fn cast(In((mage, ogre)): In<(Entity, Entity)>, mut combat: Combat) -> Result {
///     if combat.cooldowns().try_use(mage, "fireball").is_ok() {
///         combat.pools().drain(ogre, "health", Transfer::new(30.0).source(mage))?;
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct Combat<'w, 's> {
    both: ParamSet<'w, 's, (CooldownsMut<'static, 'static>, PoolsMut<'static, 'static>)>,
}

impl Combat<'_, '_> {
    /// The cooldowns of any actor.
    pub fn cooldowns(&mut self) -> CooldownsMut<'_, '_> {
        self.both.p0()
    }

    /// The pools of any actor.
    pub fn pools(&mut self) -> PoolsMut<'_, '_> {
        self.both.p1()
    }
}
