//! The text about an effect, a stat or a cooldown.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};

use super::{BuffTile, CooldownSlot, Entry, Phrase, words::Words};
use crate::{
    definition::{Action, CooldownId, EffectId, ShortNumber, StatId},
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
    /// A cooldown's description, actions, costs and length.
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
    words: Words<'w>,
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
            Subject::Effect(id) => {
                self.effect(self.effects.get(actor, id)?, |time| Phrase::Left(time))
            }
            Subject::Preview(id) => {
                let preview = self
                    .words
                    .definitions
                    .preview(id, self.stats.get(actor).ok(), None);
                self.effect(&preview.ok()?, |time| Phrase::Long(time))
            }
            Subject::Instance(instance) => self
                .effect(self.instances.get(instance).ok()?, |time| {
                    Phrase::Left(time)
                }),
            Subject::Stat(id) => self.stat(actor, id),
            Subject::Cooldown(id) => self.cooldown(id),
            Subject::Hovered => return self.describe(actor, self.hovered()?),
        };
        let mut lines = lines?;
        lines.retain(|line| !line.is_empty());
        Some(lines.join("\n"))
    }

    fn hovered(&self) -> Option<Subject> {
        let mut tiles = self.tiles.iter();
        let (_, (tile, slot)) = tiles.find(|(pointer, _)| **pointer != Interaction::None)?;
        let instance = tile.map(|tile| Subject::Instance(tile.instance()));
        instance.or(slot.map(|slot| Subject::Cooldown(slot.id)))
    }

    fn effect(&self, effect: &Effect, about_time: fn(&str) -> Phrase) -> Option<Vec<String>> {
        let (words, entry) = (&self.words, Entry::Effect(effect.id()));
        let rules = 0..effect.definition()?.rules().len();
        let mut title = words.name(entry);
        title.extend((effect.stacks() > 1).then(|| format!(" x{}", effect.stacks())));
        let mut lines = vec![title, words.say(Phrase::Description(entry))];
        lines.extend(
            effect
                .scaled_modifiers(&words.definitions)
                .map(|it| words.modifier(it)),
        );
        lines.extend(
            effect
                .tick_amount()
                .map(|_| words.say(Phrase::Ticks(effect))),
        );
        lines.extend(rules.map(|at| words.say(Phrase::Rule(effect, at))));
        let time = effect.remaining_at_rate().or(effect.remaining());
        let time = time.filter(|time| !time.is_zero());
        lines.extend(time.map(|time| words.say(about_time(&words.time_in_sentence(time)))));
        lines.extend(effect.is_suppressed().then(|| {
            words.say(if effect.is_queued() {
                Phrase::Queued
            } else {
                Phrase::Suppressed
            })
        }));
        Some(lines)
    }

    fn cooldown(&self, id: CooldownId) -> Option<Vec<String>> {
        let (words, entry) = (&self.words, Entry::Cooldown(id));
        let definition = words.definitions.cooldown(id)?;
        let mut lines = vec![words.name(entry), words.say(Phrase::Description(entry))];
        // `Emit` is for the game's own visuals.
        let actions = definition
            .actions()
            .iter()
            .filter(|it| !matches!(it, Action::Emit(_)));
        lines.extend(actions.map(|it| words.say(Phrase::Action(it))));
        lines.extend(
            definition
                .condition()
                .map(|it| words.say(Phrase::OnlyIf(&words.write(|writer| writer.words(it))))),
        );
        for (pool, cost) in definition.cost() {
            let cost = words.write(|writer| writer.amount(cost));
            lines.push(words.say(Phrase::Costs(&cost, &words.pool(pool))));
        }
        lines.push(match definition.resets() {
            Some(resets) => words.say(Phrase::Resets(resets)),
            None => words.say(Phrase::Cooldown(
                &words.say(Phrase::Time(definition.duration())),
            )),
        });
        Some(lines)
    }

    fn stat(&self, actor: Entity, id: StatId) -> Option<Vec<String>> {
        let (words, entry) = (&self.words, Entry::Stat(id));
        let breakdown = self.stats.get(actor).ok()?.breakdown(id).ok()?;
        let mut parts = vec![words.say(Phrase::Base(breakdown.base))];
        for &StatInput { id: input, amount } in &breakdown.inputs {
            parts.push(words.say(Phrase::FromStat(amount, &words.name(Entry::Stat(input)))));
        }
        parts.extend(
            breakdown
                .formula
                .map(|amount| words.say(Phrase::FromFormula(amount))),
        );
        for part in &breakdown.modifiers {
            let name = match part.origin {
                Origin::Effect(instance) => (self.instances.get(instance).ok())
                    .map(|effect| words.name(Entry::Effect(effect.id()))),
                Origin::Source(source) => self.names.get(source).ok().map(Name::to_string),
            };
            parts.push(format!("{} {}", part.op, name.unwrap_or_default()));
        }
        if breakdown.unclamped != breakdown.value {
            parts.push(words.say(Phrase::LimitedFrom(breakdown.unclamped)));
        }
        let title = format!("{} {}", words.name(entry), ShortNumber(breakdown.value));
        let mut lines = vec![title, words.say(Phrase::Description(entry))];
        lines.extend(parts.iter().map(|part| format!("  {part}")));
        Some(lines)
    }
}
