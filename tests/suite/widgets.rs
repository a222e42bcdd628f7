//! What the widgets put into `bevy_ui`. `scripts/smoke` checks what a window makes of it.

use bevy::prelude::*;
use bevy_buffs::{prelude::*, ui::*};

use crate::game::{Game, plugin, time};

const SHOWN: &str = r#"(
    stats: {"str": (name: "Strength", base: 20, max: 40), "haste": (base: 2), "reach": (formula: "str / 4")},
    effects: {
        "potion": (name: "elixir", description: "Fizzy.", icon: "no such icon.png", duration: "10m", max_stacks: 3, modifiers: [(stat: "str", op: Flat(10))], tags: ["buff"]),
        "poison": (duration: 4, tags: ["debuff"]),
        "ring": (duration: "permanent", tags: ["buff"], exclusive: (group: "hand", rank: 1)),
        "aura": (duration: 6, hidden: true, tick: (every: 2, amount: "3 * source.haste")),
        "glove": (duration: 1, exclusive: (group: "hand", rank: 2)),
    },
    cooldowns: {
        "global": (duration: 1),
        "raid": (resets: Weekly(Tue, "15:00")),
        "dash": (duration: 20, charges: 2, rate: "haste", shares: ["global"]),
    },
)"#;

fn game() -> (Game, Entity) {
    let mut game = Game::custom(|app| _ = app.add_plugins((plugin(SHOWN), BuffsUiPlugin::new())));
    let hero = game.id("hero");
    (game, hero)
}

fn children(game: &mut Game, parent: Entity) -> Vec<Entity> {
    game.update();
    game.world()
        .get::<Children>(parent)
        .map_or(vec![], |children| children.to_vec())
}

fn part<C: Component + Clone>(game: &mut Game, tile: Entity) -> Vec<C> {
    let parts = children(game, tile).into_iter();
    parts
        .filter_map(|part| game.app.world().get::<C>(part).cloned())
        .collect()
}

/// The letter, the time and the count.
fn reads(game: &mut Game, tile: Entity) -> String {
    Vec::from_iter(part::<Text>(game, tile).into_iter().map(|text| text.0)).join("|")
}

fn bar_reads(game: &mut Game, bar: Entity) -> Vec<String> {
    children(game, bar)
        .into_iter()
        .map(|tile| reads(game, tile))
        .collect()
}

fn shade(game: &mut Game, tile: Entity) -> Option<Gradient> {
    part::<BackgroundGradient>(game, tile).remove(0).0.pop()
}

#[test]
fn a_bar_follows_the_effects_in_order_through_its_filter() {
    let (mut game, hero) = game();
    let all = game.world().spawn(BuffBar::new(hero)).id();
    let buffs = game.world().spawn(BuffBar::new(hero).with_tag("buff")).id();
    game.apply("hero", Apply::new("potion").stacks(2));
    game.apply("hero", "poison");
    game.apply("hero", "ring");
    assert_eq!(bar_reads(&mut game, all), ["E|10m|2", "P|4s|", "R||"]);
    assert_eq!(bar_reads(&mut game, buffs), ["E|10m|2", "R||"]);

    game.play("3");
    let poison = children(&mut game, all)[1];
    let Some(Gradient::Linear(fill)) = shade(&mut game, poison) else {
        panic!("no fill")
    };
    assert_eq!(
        (reads(&mut game, poison), fill.stops[1].point),
        ("P|1.0|".into(), percent(75))
    );
    game.world().get_mut::<BuffBar>(buffs).unwrap().tag = None;
    assert_eq!(bar_reads(&mut game, buffs), bar_reads(&mut game, all));
    game.despawn("hero");
    assert_eq!(
        (bar_reads(&mut game, all), game.count::<Text>()),
        (vec![], 0)
    );
}

#[test]
fn a_suppressed_effect_is_dimmed() {
    let (mut game, hero) = game();
    let bar = game.world().spawn(BuffBar::new(hero)).id();
    game.apply("hero", "ring");
    game.apply("hero", "glove");
    let ring = children(&mut game, bar)[0];
    assert!(part::<TextColor>(&mut game, ring)[0].alpha() < 0.5);
    game.play("1");
    assert_eq!(part::<TextColor>(&mut game, ring)[0].alpha(), 1.0);
}

#[test]
fn text_is_rewritten_only_when_what_it_shows_changes() {
    #[derive(Resource, Default)]
    struct Rewrites(usize);

    let (mut game, hero) = game();
    game.world().spawn(BuffBar::new(hero));
    game.world()
        .spawn(BuffTooltip::new(hero, Subject::Effect("potion".into())));
    game.apply("hero", "potion");
    let count = |texts: Query<(), Changed<Text>>, mut rewrites: ResMut<Rewrites>| {
        rewrites.0 += texts.count()
    };
    game.app
        .init_resource::<Rewrites>()
        .add_systems(Last, count);
    game.update();
    game.app.insert_resource(Rewrites(0));
    game.frame = time("1");
    game.play("90");
    assert_eq!(game.world().resource::<Rewrites>().0, 2);
}

#[test]
fn a_slot_shows_its_charges_and_sweeps_for_what_holds_it_back() {
    let (mut game, hero) = game();
    let slot = game.world().spawn(CooldownSlot::new(hero, "dash")).id();
    assert_eq!(
        (reads(&mut game, slot), shade(&mut game, slot)),
        ("D||2".into(), None)
    );
    game.try_use("hero", "dash").unwrap();
    assert_eq!(reads(&mut game, slot), "D|1.0|1");
    game.play("5");
    let Some(Gradient::Conic(sweep)) = shade(&mut game, slot) else {
        panic!("no sweep")
    };
    assert_eq!(
        (reads(&mut game, slot), sweep.stops[1].angle),
        ("D|5s|1".into(), Some(std::f32::consts::PI))
    );
}

#[test]
fn a_widget_can_be_restyled_while_it_is_up() {
    let (mut game, hero) = game();
    let bar = game.world().spawn(BuffBar::new(hero)).id();
    game.apply("hero", "potion");
    let tile = children(&mut game, bar)[0];
    game.world().get_mut::<WidgetStyle>(bar).unwrap().size = 80.0;
    assert_eq!(reads(&mut game, tile), "E|10m|");
    assert_eq!(game.world().get::<Node>(tile).unwrap().width, px(80));
}

#[test]
fn a_tooltip_describes_the_hovered_effect_or_a_stat() {
    let (mut game, hero) = game();
    let bar = game.world().spawn(BuffBar::new(hero)).id();
    let tooltip = game
        .world()
        .spawn(BuffTooltip::new(hero, Subject::Hovered))
        .id();
    let belt = game.world().spawn(Name::new("Belt")).id();
    game.apply("hero", Apply::new("potion").stacks(2));
    game.command("hero", |hero| {
        _ = hero.add_modifier(belt, Modifier::new("str", Op::PercentAdd(0.5)))
    });
    let tile = children(&mut game, bar)[0];
    assert_eq!(
        game.world().get::<Node>(tooltip).unwrap().display,
        Display::None
    );

    let says = |game: &mut Game| {
        game.update();
        game.world().get::<Text>(tooltip).unwrap().0.clone()
    };
    game.world().entity_mut(tile).insert(Interaction::Hovered);
    assert_eq!(says(&mut game), "elixir x2\nFizzy.\n+20 Strength\n10m left");
    game.world()
        .get_mut::<BuffTooltip>(tooltip)
        .unwrap()
        .subject = Subject::Stat("str".into());
    assert_eq!(
        says(&mut game),
        "Strength 40\n  20 base\n  +20 elixir\n  +50% Belt\n  limited from 60"
    );
}

#[test]
fn a_hidden_effect_has_no_tile_and_tooltips_give_real_numbers() {
    let (mut game, hero) = game();
    let bar = game.world().spawn(BuffBar::new(hero)).id();
    game.apply("hero", "aura");
    game.set_base("hero", "haste", 10.0);
    assert_eq!(children(&mut game, bar), []);
    for (subject, text) in [
        (
            Subject::Effect("aura".into()),
            "aura\n6 every 2 seconds\n6s left",
        ),
        (
            Subject::Preview("aura".into()),
            "aura\n30 every 2 seconds\n6s long",
        ),
        (
            Subject::Stat("reach".into()),
            "reach 5\n  0 base\n  +5 from its formula",
        ),
    ] {
        let tooltip = game.world().spawn(BuffTooltip::new(hero, subject)).id();
        game.update();
        assert_eq!(game.world().get::<Text>(tooltip).unwrap().0, text);
    }
}

#[test]
fn a_slot_shows_days_and_hours_until_a_reset() {
    let (mut game, hero) = game();
    let slot = game.world().spawn(CooldownSlot::new(hero, "raid")).id();
    let tooltip = game
        .world()
        .spawn(BuffTooltip::new(hero, Subject::Cooldown("raid".into())))
        .id();
    game.try_use("hero", "raid").unwrap();
    for (wait, label) in [
        ("0", "4d7h"),
        ("7h", "4d"),
        ("2d 1h", "47h"),
        ("43h 1m", "3h59m"),
        ("59m", "3h"),
        ("2h", "60m"),
    ] {
        game.suspend(wait);
        assert_eq!(reads(&mut game, slot), format!("R|{label}|"));
    }
    assert_eq!(
        game.world().get::<Text>(tooltip).unwrap().0,
        "raid\nResets each Tue at 15:00 UTC"
    );
}
