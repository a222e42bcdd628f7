use std::fmt::Write;

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{BuffTile, CooldownSlot, label::TimeLabel};
use crate::{
    definition::describe_time,
    definition::{CooldownId, Definitions, EffectId, StatId},
    effect::{Effect, EffectsRef},
    stat::{Origin, StatInput, Stats},
};

/// A panel of text about one thing of an actor. It is hidden while there is nothing to say.
///
/// It is a plain [`Text`] node: style it with [`TextFont`], [`TextColor`], [`BackgroundColor`] and
/// [`Node`].
#[derive(Component, Clone, Debug, PartialEq)]
#[require(
    Text,
    TextFont = TextFont::from_font_size(14.0),
    BackgroundColor(Color::srgb(0.03, 0.04, 0.06)),
    Node = Node { padding: px(10).all(), border_radius: BorderRadius::all(px(6)), ..default() },
)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct BuffTooltip {
    /// Whose thing it describes.
    pub actor: Entity,
    /// Which thing.
    pub subject: Subject,
}

/// What a [`BuffTooltip`] describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// The actor's oldest instance of an effect: its description, modifiers, ticks, rules and time left.
    Effect(EffectId),
    /// The instance on this entity.
    Instance(Entity),
    /// A stat's breakdown. Gear goes by the [`Name`] of its source.
    Stat(StatId),
    /// A cooldown's description, actions and length.
    Cooldown(CooldownId),
    /// The [`BuffTile`] or [`CooldownSlot`] under the pointer.
    Hovered,
    /// An effect as the actor would cast it now, on a target with the definitions' own stats.
    Preview(EffectId),
}

impl BuffTooltip {
    /// A tooltip for one thing of an actor.
    pub fn new(actor: Entity, subject: Subject) -> Self {
        Self { actor, subject }
    }
}

type Hoverable = AnyOf<(&'static BuffTile, &'static CooldownSlot)>;

#[derive(SystemParam)]
pub(super) struct Facts<'w, 's> {
    definitions: Res<'w, Definitions>,
    effects: EffectsRef<'w, 's>,
    instances: Query<'w, 's, &'static Effect, Allow<Disabled>>,
    stats: Query<'w, 's, &'static Stats, Allow<Disabled>>,
    names: Query<'w, 's, &'static Name, Allow<Disabled>>,
    tiles: Query<'w, 's, (&'static Interaction, Hoverable)>,
}

pub(super) fn write_tooltips(tooltips: Query<(&BuffTooltip, &mut Text, &mut Node)>, facts: Facts) {
    for (tooltip, text, node) in tooltips {
        let written = facts.describe(tooltip.actor, tooltip.subject);
        let display = written.as_ref().map_or(Display::None, |_| Display::Flex);
        node.map_unchanged(|node| &mut node.display)
            .set_if_neq(display);
        text.map_unchanged(|text| &mut text.0)
            .set_if_neq(written.unwrap_or_default());
    }
}

impl Facts<'_, '_> {
    fn describe(&self, actor: Entity, subject: Subject) -> Option<String> {
        let lines = match subject {
            Subject::Effect(id) => self.effect(self.effects.get(actor, id)?, "left"),
            Subject::Preview(id) => {
                let preview = self
                    .definitions
                    .preview(id, self.stats.get(actor).ok(), None);
                self.effect(&preview.ok()?, "long")
            }
            Subject::Instance(instance) => self.effect(self.instances.get(instance).ok()?, "left"),
            Subject::Stat(id) => self.stat(actor, id),
            Subject::Cooldown(id) => self.cooldown(id),
            Subject::Hovered => return self.describe(actor, self.hovered()?),
        };
        Some(lines?.join("\n"))
    }

    fn hovered(&self) -> Option<Subject> {
        let mut tiles = self.tiles.iter();
        let (_, (tile, slot)) = tiles.find(|(pointer, _)| **pointer != Interaction::None)?;
        let instance = tile.map(|tile| Subject::Instance(tile.instance()));
        instance.or(slot.map(|slot| Subject::Cooldown(slot.id)))
    }

    fn effect(&self, effect: &Effect, after_time: &str) -> Option<Vec<String>> {
        let definition = effect.definition()?;
        let mut title = definition.name().to_owned();
        if effect.stacks() > 1 {
            write!(title, " x{}", effect.stacks()).ok()?;
        }
        let mut lines = vec![title];
        lines.extend(definition.description().map(str::to_owned));
        lines.extend(effect.describe(&self.definitions));
        lines.extend(effect.describe_tick());
        lines.extend(effect.describe_rules(&self.definitions));
        let time = effect.remaining_at_rate().or(effect.remaining());
        let time = time.filter(|time| !time.is_zero()).map(TimeLabel::from);
        lines.extend(time.map(|time| format!("{time} {after_time}")));
        lines.extend(effect.is_suppressed().then(|| "Suppressed".to_owned()));
        Some(lines)
    }

    fn cooldown(&self, id: CooldownId) -> Option<Vec<String>> {
        let definition = self.definitions.cooldown(id)?;
        let mut lines = vec![definition.name().to_owned()];
        lines.extend(definition.description().map(str::to_owned));
        lines.extend(
            definition
                .actions()
                .iter()
                .map(|it| self.definitions.describe_action(it)),
        );
        lines.push(match definition.resets() {
            Some(resets) => format!("Resets {resets}"),
            None => format!("Cooldown {}", describe_time(definition.duration())),
        });
        Some(lines)
    }

    fn stat(&self, actor: Entity, id: StatId) -> Option<Vec<String>> {
        let breakdown = self.stats.get(actor).ok()?.breakdown(id).ok()?;
        let definition = self.definitions.stat(id)?;
        let mut lines = vec![format!("{} {}", definition.name(), breakdown.value)];
        lines.extend(definition.description().map(str::to_owned));
        lines.push(format!("  {} base", breakdown.base));
        for &StatInput { id: input, amount } in &breakdown.inputs {
            lines.push(format!(
                "  {amount:+} from {}",
                self.definitions.stat(input)?.name()
            ));
        }
        lines.extend((breakdown.formula).map(|amount| format!("  {amount:+} from its formula")));
        for part in &breakdown.modifiers {
            let name = match part.origin {
                Origin::Effect(instance) => (self.instances.get(instance).ok())
                    .and_then(|effect| Some(effect.definition()?.name())),
                Origin::Source(source) => self.names.get(source).ok().map(Name::as_str),
            };
            lines.push(format!("  {} {}", part.op, name.unwrap_or_default()));
        }
        if breakdown.unclamped != breakdown.value {
            lines.push(format!("  limited from {}", breakdown.unclamped));
        }
        Some(lines)
    }
}
