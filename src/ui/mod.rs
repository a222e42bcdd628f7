//! Ready-made widgets on `bevy_ui`, behind the feature `ui`.
//!
//! Add [`BuffsUiPlugin`], and spawn a widget where it should be. Each takes a [`Node`] and a
//! [`WidgetStyle`] of the game's own.
//!
//! ```
//! # use {bevy::prelude::*, bevy_buffs::ui::*};
//! # fn hud(mut commands: Commands, hero: Entity) {
//! commands.spawn(BuffBar::new(hero).with_tag("debuff"));
//! commands.spawn((CooldownSlot::new(hero, "dash"), WidgetStyle::default().with_size(64.0)));
//! commands.spawn(PoolBar::new(hero, "mana"));
//! commands.spawn(BuffTooltip::new(hero, Subject::Hovered));
//! # }
//! ```

mod away_panel;
mod bar;
mod buy_button;
mod cast_bar;
mod catch_up_bar;
mod gauge;
mod inspector;
mod label;
mod pool_bar;
mod queue_bar;
mod slot;
mod style;
mod tile;
mod tooltip;
mod words;

pub use away_panel::{AwayPanel, ReturnPanel};
pub use bar::{BuffBar, BuffTile};

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
    ui::UiSystems,
};

use crate::{
    ecs::{is_alive, log_error_once},
    time::BuffSystems,
};

pub use buy_button::BuyButton;
pub use cast_bar::CastBar;
pub use catch_up_bar::CatchUpBar;
pub use inspector::{Inspector, InspectorPlugin};
pub use pool_bar::PoolBar;
pub use queue_bar::QueueBar;
pub use slot::CooldownSlot;
pub use style::WidgetStyle;
pub use tooltip::{BuffTooltip, Subject};
pub use words::{Phrase, Translation};

pub use crate::definition::Entry;

/// Keeps the widgets up to date, in [`PostUpdate`] before the layout.
///
/// - A tile shows the definition's `icon`. If the icon is missing, invalid or still loading, it shows the first
///   letter of the `name`.
/// - A bar's own `Node` sets the layout of its tiles. A tooltip is a plain `Text` node.
/// - Numbers from 10,000 on are short: `12.3K`, `1.5M`, `1.23e45`.
/// - Text is rewritten only when what it shows changes. The fill and the sweep are gradients, so they cause no
///   new layout.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BuffsUiPlugin;

impl BuffsUiPlugin {
    /// The plugin.
    pub fn new() -> Self {
        Self
    }
}

impl Plugin for BuffsUiPlugin {
    fn build(&self, app: &mut App) {
        let systems = (
            buy_button::press_buttons,
            bar::arrange_tiles,
            (
                bar::read_effects,
                slot::read_cooldowns,
                pool_bar::read_pools,
                cast_bar::read_casts,
                queue_bar::read_queues,
                buy_button::read_prices,
                catch_up_bar::read_progress,
                away_panel::close_panels,
            )
                .chain_ignore_deferred(),
            (
                tile::build_tiles,
                gauge::build_gauges,
                away_panel::build_panels::<AwayPanel>,
                away_panel::build_panels::<ReturnPanel>,
            )
                .chain_ignore_deferred(),
            tile::draw_tiles,
            gauge::draw_gauges,
            tooltip::write_tooltips,
        );
        let systems = systems
            .chain()
            .in_set(BuffSystems::Widgets)
            .after(BuffSystems::AnnounceStats)
            .before(UiSystems::Prepare);
        app.insert_resource(Drawing)
            .add_systems(PostUpdate, systems);
    }
}

#[derive(Resource)]
struct Drawing;

/// The hook of each widget.
fn expect_plugin(mut world: DeferredWorld, _: HookContext) {
    if !world.contains_resource::<Drawing>() {
        let fix = "a widget stays empty: add `BuffsUiPlugin` to the app";
        world
            .commands()
            .queue(move |world: &mut World| log_error_once(world, fix));
    }
}

/// Makes new entities the children of a widget, or despawns them if the game has despawned it meanwhile.
fn adopt(commands: &mut Commands, widget: Entity, parts: Vec<Entity>) {
    commands.queue(move |world: &mut World| {
        for part in parts {
            let has_widget = is_alive(world, widget);
            match world.get_entity_mut(part) {
                Ok(mut part) if has_widget => _ = part.insert(ChildOf(widget)),
                Ok(part) => part.despawn(),
                Err(_) => {}
            }
        }
    });
}
