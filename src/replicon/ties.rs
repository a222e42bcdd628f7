//! What an effect or an actor has to do with another entity: its source, its target, its links and its gear.
//!
//! A component is the same for all clients, so those that are sent name no other entity. Each tie travels on an entity
//! of its own instead, which a client has exactly while it sees both ends.

use std::collections::BTreeMap;

use bevy::{ecs::entity_disabling::Disabled, platform::collections::HashMap, prelude::*};
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sight::Sight;
use crate::{
    definition::{LinkId, Tags},
    ecs::Replica,
    effect::Effect,
    engine::{effect::Instance, stat::CapturedStats},
    format::{v1::Bases, v3},
    link::Links,
    stat::Stats,
};

#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
#[component(immutable, clone_behavior = Ignore)]
pub(super) struct Tie {
    #[entities]
    pub(super) other: Entity,
    role: Role,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Role {
    Source,
    Target,
    /// The source again, with its stats for the effect and for the heirs of that.
    Captured(Bases, Vec<(Tags, Bases)>),
    Link(LinkId),
    /// With its serial.
    Gear(u64),
}

#[derive(Component, Serialize, Deserialize)]
#[relationship(relationship_target = Ties)]
pub(super) struct TieOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = TieOf, linked_spawn)]
pub(super) struct Ties(Vec<Entity>);

impl Tie {
    pub(super) fn of_effect(effect: &Effect) -> impl Iterator<Item = Self> + use<> {
        let captured = Some(effect.0.captured()).filter(|all| !all.is_empty());
        let captured = captured.map(|all| Role::Captured(all.saved(), all.saved_for_heirs()));
        let all = [
            (effect.source(), Some(Role::Source)),
            (effect.target(), Some(Role::Target)),
            (effect.source(), captured),
        ];
        all.into_iter().filter_map(|(other, role)| {
            Some(Self {
                other: other?,
                role: role?,
            })
        })
    }

    fn of_actor(stats: Option<&Stats>, links: Option<&Links>) -> impl Iterator<Item = Self> {
        let gear = stats
            .into_iter()
            .flat_map(Stats::saved_gear)
            .map(|gear| (Role::Gear(gear.serial), gear.source));
        let links = links
            .into_iter()
            .flat_map(Links::iter)
            .map(|(link, end)| (Role::Link(link), end));
        gear.chain(links).map(|(role, other)| Self { other, role })
    }

    /// Any filter on a source may be one that hides its stats.
    pub(super) fn is_seen(&self, client: Entity, sight: &mut Sight) -> bool {
        match self.role {
            Role::Captured(..) => sight.sees_all_of(client, self.other),
            _ => sight.sees(client, self.other),
        }
    }

    /// Two ties of one owner differ in this.
    fn key(&self) -> (Entity, u8, Option<LinkId>, u64) {
        match self.role {
            Role::Source => (self.other, 0, None, 0),
            Role::Target => (self.other, 1, None, 0),
            Role::Captured(..) => (self.other, 2, None, 0),
            Role::Link(link) => (self.other, 3, Some(link), 0),
            Role::Gear(serial) => (self.other, 4, None, serial),
        }
    }
}

/// Replicon sends the tables in the order in which they were made. With that of ties first, an observer of a new `Effect`
/// finds its source.
pub(super) fn make_table(world: &mut World) {
    let other = world.spawn_empty().id();
    world.spawn((
        Tie {
            other,
            role: Role::Source,
        },
        TieOf(other),
        Replicated,
    ));
    world.despawn(other);
}

type Owner = (
    Entity,
    AnyOf<(&'static Effect, &'static Stats, &'static Links)>,
    Option<&'static Ties>,
);
type HasNews = Or<(
    Changed<Effect>,
    Changed<Stats>,
    Changed<Links>,
    Added<Replicated>,
)>;

pub(super) fn spawn_ties(
    changed: Query<Entity, (HasNews, Allow<Disabled>)>,
    mut unlinked: RemovedComponents<Links>,
    owners: Query<Owner, (With<Replicated>, Allow<Disabled>)>,
    ties: Query<(Entity, &Tie)>,
    mut commands: Commands,
) {
    let unlinked = unlinked.read().filter(|&actor| !changed.contains(actor));
    for (owner, (effect, stats, links), old) in owners.iter_many(changed.iter().chain(unlinked)) {
        let old = ties.iter_many(old.into_iter().flat_map(Ties::iter));
        let mut old =
            HashMap::<_, _>::from_iter(old.map(|(entity, tie)| (tie.key(), (entity, tie))));
        for tie in effect
            .into_iter()
            .flat_map(Tie::of_effect)
            .chain(Tie::of_actor(stats, links))
        {
            if old.get(&tie.key()).is_some_and(|&(_, old)| *old == tie) {
                old.remove(&tie.key());
            } else {
                commands.spawn((tie, TieOf(owner), Replicated));
            }
        }
        old.values()
            .for_each(|&(entity, _)| commands.entity(entity).try_despawn());
    }
}

pub(super) fn hide_ties(ties: Query<(Entity, &Tie, &TieOf)>, mut sight: Sight) {
    let bits = *sight.bits;
    for client in sight.clients() {
        for (entity, tie, &TieOf(owner)) in ties {
            sight.hide_like(client, entity, owner);
            let mask = sight.mask(client, owner);
            let is_current = sight.sees(client, owner) && !mask.contains(bits.stale);
            sight.show(client, entity, bits.stale, is_current);
            if is_current || mask.contains(bits.withheld) {
                let is_seen = !mask.contains(bits.withheld) && tie.is_seen(client, &mut sight);
                sight.show(client, entity, bits.withheld, is_seen);
            }
        }
    }
}

pub(super) fn ties_of(world: &World, owner: Entity) -> Vec<Tie> {
    let all = world.get::<Ties>(owner).into_iter().flat_map(Ties::iter);
    all.filter_map(|tie| world.get(tie)).cloned().collect()
}

pub(super) fn tie_instance(instance: &mut Instance, ties: &[Tie]) {
    let find = |role| Some(ties.iter().find(|tie| tie.role == role)?.other);
    instance.source = find(Role::Source);
    instance.set_target(find(Role::Target));
    if !instance.captured().is_empty() {
        let captured = ties.iter().find_map(|tie| match &tie.role {
            Role::Captured(own, heirs) => Some(CapturedStats::restored(own, heirs)),
            _ => None,
        });
        instance.set_captured(&captured.unwrap_or_else(CapturedStats::withheld));
    }
}

pub(super) fn tie_gear(stats: &mut Stats, ties: &[Tie]) {
    let sources = HashMap::<_, _>::from_iter(ties.iter().filter_map(|tie| match tie.role {
        Role::Gear(serial) => Some((serial, tie.other)),
        _ => None,
    }));
    stats.name_gear(|serial| sources.get(&serial).copied().unwrap_or(Entity::PLACEHOLDER));
}

/// On a client.
pub(super) fn follow_ties(
    changed: Query<Entity, (Changed<Ties>, With<Replica>, Allow<Disabled>)>,
    mut untied: RemovedComponents<Ties>,
    mut commands: Commands,
) {
    for owner in changed.iter().chain(untied.read()) {
        commands.entity(owner).queue_silenced(tie_up);
    }
}

fn tie_up(mut owner: EntityWorldMut) {
    if !owner.contains::<Replica>() {
        return;
    }
    let (id, ties) = (owner.id(), ties_of(owner.world(), owner.id()));
    if let Some(mut effect) = owner.get_mut::<Effect>() {
        let mut instance = effect.to_instance(id);
        tie_instance(&mut instance, &ties);
        *effect = Effect::new(instance);
    }
    owner
        .get_mut::<Stats>()
        .into_iter()
        .for_each(|mut stats| tie_gear(&mut stats, &ties));
    let links = BTreeMap::from_iter(ties.iter().filter_map(|tie| match tie.role {
        Role::Link(link) => Some((link, tie.other)),
        _ => None,
    }));
    if !links.is_empty() || owner.contains::<Links>() {
        owner.insert(Links::from(v3::Links(links)));
    }
}
