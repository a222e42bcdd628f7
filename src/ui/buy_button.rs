//! A button that shows a price, and buys.

use bevy::{prelude::*, ui::FocusPolicy};

use super::{
    Entry, Phrase,
    gauge::{Gauge, strip},
    words::Words,
};
use crate::{
    actor::ActorCommandsExt,
    cooldown::{CooldownError, Quantity, Quote},
    definition::{CooldownId, ShortNumber},
    ecs::IdChecker,
    pool::Economy,
};

/// A button that [buys](ActorCommandsExt::buy) a cooldown when it is pressed. It shows the name and the price. Until the
/// purchase can be made it is dimmed, shows the wait, and fills as the price comes within reach.
///
/// With a quantity that is not exact, it shows the price of the next one.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(
    Node = Node {
        flex_direction: FlexDirection::Column,
        justify_content: JustifyContent::Center,
        padding: UiRect::axes(px(8), px(6)),
        ..strip()
    },
    Gauge,
    Interaction,
    FocusPolicy::Block,
)]
#[component(on_add = super::expect_plugin)]
#[non_exhaustive]
pub struct BuyButton {
    /// The buyer.
    pub actor: Entity,
    /// What it buys.
    pub id: CooldownId,
    /// How many.
    pub quantity: Quantity,
    /// Its colour while the purchase can be made.
    pub fill: Color,
}

impl BuyButton {
    /// A green button for one use of a cooldown.
    pub fn new(actor: Entity, id: impl Into<CooldownId>) -> Self {
        Self {
            actor,
            id: id.into(),
            quantity: Quantity::Exactly(1),
            fill: Color::srgb(0.16, 0.48, 0.27),
        }
    }

    /// Sets how many it buys.
    #[must_use]
    pub fn with_quantity(mut self, quantity: impl Into<Quantity>) -> Self {
        self.quantity = quantity.into();
        self
    }

    /// Sets its colour while the purchase can be made.
    #[must_use]
    pub fn with_fill(mut self, fill: impl Into<Color>) -> Self {
        self.fill = fill.into();
        self
    }

    fn gauge(&self, quote: Option<Quote>, words: &Words) -> Gauge {
        let name = words.name(Entry::Cooldown(self.id));
        let title = words.say(Phrase::Buy(&name, self.quantity));
        let Some(quote) = quote else {
            return Gauge {
                lines: [title, String::new()],
                is_dimmed: true,
                ..default()
            };
        };
        // The player sees no links, only what pays.
        let costs = quote.costs.iter().map(|cost| {
            let pool = words.name(Entry::Pool(words.definitions.address(cost.pool).pool));
            words.say(Phrase::Price(&ShortNumber(cost.amount).to_string(), &pool))
        });
        let wait = quote
            .wait()
            .filter(|_| !quote.can_buy())
            .map(|time| words.say(Phrase::In(&words.time_in_sentence(time))));
        let within_reach = quote
            .costs
            .iter()
            .map(|cost| 1.0 - cost.missing / cost.amount)
            .fold(1.0, f64::min);
        let (fraction, fill) = match quote.refusal {
            None => (1.0, self.fill),
            Some(CooldownError::Insufficient { .. }) => {
                (within_reach as f32, self.fill.with_alpha(0.25))
            }
            Some(_) => (0.0, self.fill),
        };
        Gauge {
            lines: [title, Vec::from_iter(costs.chain(wait)).join(", ")],
            fraction,
            fill,
            is_dimmed: !quote.can_buy(),
        }
    }
}

pub(super) fn press_buttons(
    buttons: Query<(&BuyButton, &Interaction), Changed<Interaction>>,
    economy: Economy,
    mut commands: Commands,
) {
    for (button, &pointer) in buttons {
        // A press on a dimmed button must not wait for the actor, and buy later.
        if pointer == Interaction::Pressed && economy.price(button.actor, button.id).is_ok() {
            commands
                .entity(button.actor)
                .buy(button.id, button.quantity);
        }
    }
}

pub(super) fn read_prices(
    buttons: Query<(&BuyButton, &mut Gauge)>,
    economy: Economy,
    words: Words,
    id_checker: IdChecker,
) {
    for (button, mut gauge) in buttons {
        let count = if let Quantity::Exactly(count) = button.quantity {
            count
        } else {
            1
        };
        let quote = economy.price_of(button.actor, button.id, count);
        if let Err(CooldownError::Unknown(unknown)) = quote {
            id_checker.check(|_| Some(unknown));
        }
        gauge.set_if_neq(button.gauge(quote.ok(), &words));
    }
}
