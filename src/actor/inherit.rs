use bevy::prelude::*;

/// For each component given to `BuffsPlugin::inherit`, a way to copy it from an actor.
#[derive(Resource, Default)]
pub(crate) struct Inheritance(Vec<fn(&mut World, Entity, Entity)>);

impl Inheritance {
    /// `rule` gets an actor and an entity that it has come to own.
    pub(crate) fn add_rule(&mut self, rule: fn(&mut World, Entity, Entity)) {
        self.0.push(rule);
    }
}

/// Copies the actor's inherited components to an entity that it owns.
#[inline]
pub(crate) fn inherit_from(world: &mut World, actor: Entity, owned: Entity) {
    let mut index = 0;
    while let Some(&copy) = (world.get_resource::<Inheritance>()).and_then(|all| all.0.get(index)) {
        copy(world, actor, owned);
        index += 1;
    }
}
