//! What the widgets put into `bevy_ui`. `scripts/smoke` checks what a window makes of it.

use bevy::prelude::*;
use bevy_buffs::{prelude::*, ui::*};

use crate::{
    game::{Game, plugin, time},
    log::complaints,
};

const SHOWN: &str = r#"(
    stats: {"str": (name: "Strength", base: 20, max: 40), "haste": (base: 2), "reach": (formula: "str / 4")},
    effects: {
        "potion": (name: "elixir", description: "Fizzy.", icon: "no such icon.png", duration: "10m", max_stacks: 3, modifiers: [(stat: "str", op: Flat(10))], tags: ["buff"]),
        "poison": (duration: 4, tags: ["debuff"]),
        "ring": (duration: "permanent", tags: ["buff"], exclusive: (group: "hand", rank: 1)),
        "aura": (duration: 6, hidden: true, tick: (every: 2, amount: "3 * source.haste")),
        "stun": (duration: 5, tags: ["stun"]),
        "mine": (name: "Mine", duration: "1h", tick: (every: 60, amount: 2), offline: Run),
        "typo": (duration: 9, icon: "a.png#"),
        "blank": (duration: 9, icon: ""),
        "glove": (duration: 1, exclusive: (group: "hand", rank: 2)),
    },
    pools: {"mana": (name: "Mana", max: 100, start: 20, regen: 2)},
    cooldowns: {
        "bolt": (cost: {"mana": 30}, blocked_by: ["stun"]),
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

fn with_mana() -> (Game, Entity) {
    let (mut game, hero) = game();
    game.actor("hero").insert(Pools::new(["mana"]));
    game.update();
    (game, hero)
}

/// Every text below an entity, in order.
fn all_text(game: &mut Game, root: Entity) -> Vec<String> {
    let own = game.world().get::<Text>(root).map(|text| text.0.clone());
    let below = children(game, root).into_iter();
    own.into_iter()
        .chain(below.flat_map(|child| all_text(game, child)))
        .collect()
}

fn welcome_back(game: &mut Game, away: &str) -> Entity {
    game.suspend(away);
    let report = game.take::<AwayReport>().remove(0);
    game.world().spawn(AwayPanel::new(report)).id()
}

#[test]
fn a_pool_bar_shows_its_fill_its_numbers_and_the_time_until_full() {
    let (mut game, hero) = with_mana();
    let bar = game.world().spawn(PoolBar::new(hero, "mana")).id();
    assert_eq!(reads(&mut game, bar), "Mana 20/100|full in 40s");
    game.play("15");
    let Gradient::Linear(fill) = &game.world().get::<BackgroundGradient>(bar).unwrap().0[0] else {
        panic!("no fill")
    };
    assert_eq!(fill.stops[1].point, percent(50));
    game.play("25");
    assert_eq!(reads(&mut game, bar), "Mana 100/100|");
    game.despawn("hero");
    assert_eq!(reads(&mut game, bar), "|");
}

#[test]
fn a_slot_shows_a_cost_that_cannot_be_paid_and_a_block() {
    let (mut game, hero) = with_mana();
    let slot = game.world().spawn(CooldownSlot::new(hero, "bolt")).id();
    let has_color = |game: &mut Game, color| matches!(shade(game, slot), Some(Gradient::Linear(it)) if it.stops[1].color == color);
    assert_eq!(reads(&mut game, slot), "B|5s|-10");
    assert!(has_color(&mut game, WidgetStyle::default().unaffordable));
    game.play("5");
    assert_eq!(
        (reads(&mut game, slot), shade(&mut game, slot)),
        ("B||".into(), None)
    );
    game.apply("hero", "stun");
    assert_eq!(reads(&mut game, slot), "B|5s|");
    assert!(has_color(&mut game, WidgetStyle::default().blocked));
}

#[test]
fn the_away_panel_lists_the_news_and_its_button_closes_it() {
    let (mut game, _) = with_mana();
    game.apply_all("hero", &["potion", "poison", "ring", "aura", "mine"]);
    game.try_use("hero", "dash").unwrap();
    let panel = welcome_back(&mut game, "6m");
    assert_eq!(
        all_text(&mut game, panel).join("|"),
        "While you were away (6m)|Mana|from 20 to 100|Mine|gave 12|elixir|4m left|poison|ended|Mine|54m left|dash|ready again|Continue"
    );
    let button = children(&mut game, panel).pop().unwrap();
    game.world().entity_mut(button).insert(Interaction::Pressed);
    game.update();
    assert_eq!(game.count::<Node>(), 0);
}

#[test]
fn a_translation_reaches_every_widget_that_is_up() {
    let (mut game, hero) = with_mana();
    game.apply("hero", "potion");
    let panel = welcome_back(&mut game, "6m");
    game.drain("hero", "mana", 20.0);
    let world = game.world();
    let widgets = [
        world.spawn(BuffBar::new(hero)).id(),
        world.spawn(PoolBar::new(hero, "mana")).id(),
        world
            .spawn(BuffTooltip::new(hero, Subject::Effect("potion".into())))
            .id(),
        panel,
    ];
    let read = |game: &mut Game| {
        game.update();
        widgets.map(|widget| all_text(game, widget).join("|"))
    };
    let english = read(&mut game);
    game.app
        .insert_resource(Translation::new(|phrase| match phrase {
            Phrase::Name(Entry::Effect(_)) => Some("Trank".into()),
            Phrase::Name(Entry::Stat(_)) => Some("Kraft".into()),
            Phrase::Description(_) => Some("Sprudelt.".into()),
            Phrase::ShortTime(time) => Some(format!("{} Sek.", time.as_secs())),
            Phrase::Left(time) => Some(format!("noch {time}")),
            Phrase::FullIn(time) => Some(format!("voll in {time}")),
            Phrase::Continue => Some("Weiter".into()),
            _ => None,
        }));
    assert_eq!(
        read(&mut game),
        [
            "T|240 Sek.|",
            "Mana 80/100|voll in 10 Sek.",
            "Trank\nSprudelt.\n+10 Kraft\nnoch 240 Sek.",
            "While you were away (6m)|Mana|from 20 to 100|Trank|noch 240 Sek.|Weiter",
        ]
    );
    game.world().remove_resource::<Translation>();
    assert_eq!(read(&mut game), english);
}

#[test]
fn an_icon_that_is_no_path_gives_a_warning_and_the_letter() {
    let mut game = Game::custom(|app| {
        app.add_plugins((AssetPlugin::default(), plugin(SHOWN), BuffsUiPlugin::new()))
            .init_asset::<Image>();
    });
    let hero = game.id("hero");
    let bar = game.world().spawn(BuffBar::new(hero)).id();
    game.apply_all("hero", &["typo", "blank"]);
    let log = complaints(|| assert_eq!(bar_reads(&mut game, bar), ["T|9s|", "B|9s|"]));
    assert_eq!(
        log.iter()
            .filter(|line| line.contains("is not shown"))
            .count(),
        2,
        "{log:?}"
    );
}

#[test]
fn a_widget_may_be_despawned_while_it_is_being_built() {
    let (mut game, hero) = with_mana();
    game.apply("hero", "potion");
    welcome_back(&mut game, "6m");
    let world = game.world();
    let root = world.spawn((Node::default(), Name::new("hud"))).id();
    world.spawn((CooldownSlot::new(hero, "dash"), ChildOf(root)));
    world.spawn((PoolBar::new(hero, "mana"), ChildOf(root)));
    world.spawn((BuffBar::new(hero), ChildOf(root)));
    // It runs when the first part is spawned, before any has been given to its widget.
    world.add_observer(
        |_: On<Add, Text>,
         roots: Query<Entity, Or<(With<AwayPanel>, (With<Name>, With<Node>))>>,
         mut commands: Commands| {
            roots
                .iter()
                .for_each(|root| commands.entity(root).try_despawn());
        },
    );
    game.update();
    assert_eq!(game.count::<Node>(), 0);
}

const WORKS: &str = r#"(
    links: ["owner"],
    pools: {"gold": (name: "Gold", start: 1239999), "ore": (name: "Ore", start: 10)},
    effects: {"churn": (duration: "permanent", hidden: true, offline: Run, tick: (every: 1, amount: 0), on: [
        (when: Ticked, cost: {"ore": 2}, do: [Gain("ore", 2)]),
    ])},
    cooldowns: {"temple": (duration: 1, cost: {"owner.gold": 1.234e45})},
)"#;

fn works() -> (Game, Entity) {
    let buffs = || plugin(WORKS).work_budget(time("0"));
    let mut game = Game::custom(move |app| _ = app.add_plugins((buffs(), BuffsUiPlugin::new())))
        .with_all_pools();
    let hero = game.id("hero");
    (game, hero)
}

#[test]
fn large_numbers_are_short_and_a_pool_is_rounded_down() {
    let (mut game, hero) = works();
    let bar = game.world().spawn(PoolBar::new(hero, "gold")).id();
    let tooltip = game
        .world()
        .spawn(BuffTooltip::new(hero, Subject::Cooldown("temple".into())))
        .id();
    assert_eq!(reads(&mut game, bar), "Gold 1.23M|");
    assert_eq!(
        all_text(&mut game, tooltip),
        ["temple\nCosts 1.23e45 Gold of the owner\nCooldown 1s"]
    );
}

#[test]
fn a_bar_shows_while_an_absence_is_computed_and_the_panel_has_both_sides_of_a_converter() {
    let (mut game, _) = works();
    game.apply("hero", "churn");
    let bar = game.world().spawn(CatchUpBar::new()).id();
    let shown = |game: &mut Game| {
        let (world, bar) = (game.app.world(), game.app.world().entity(bar));
        (bar.get::<Node>().unwrap().display != Display::None).then(|| {
            world
                .get::<Text>(bar.get::<Children>().unwrap()[0])
                .unwrap()
                .0
                .clone()
        })
    };
    game.update();
    assert_eq!(shown(&mut game), None);
    game.suspend("8h");
    let done = game
        .world()
        .resource::<bevy_buffs::offline::CatchUp>()
        .progress()
        .unwrap();
    assert_eq!(
        shown(&mut game),
        Some(format!("Catching up: {}%", (done * 100.0).floor()))
    );
    game.wait_until("the end of the absence", |game| shown(game).is_none());
    let report = game.get::<AwayReport>("hero");
    let panel = game.world().spawn(AwayPanel::new(report)).id();
    game.update();
    assert_eq!(
        all_text(&mut game, panel).join("|"),
        "While you were away (8h)|Ore|gained 57.6K, lost 57.6K|Continue"
    );
}

const SHOP: &str = r#"(
    pools: {"gold": (name: "Gold", max: 100, start: 25)},
    effects: {
        "mine": (duration: "permanent", max_stacks: 9, offline: Run, tick: (every: 2, amount: 5, fills: "gold")),
        "sword": (name: "Sword", duration: 20, stacking: Separate, exclusive: (group: "anvil", queue: true)),
        "repair": (name: "Repair", duration: 5, exclusive: (group: "anvil", rank: 1, queue: true)),
        "bolt": (name: "Bolt", duration: 4, tags: ["cast"]),
    },
    cooldowns: {"mine": (name: "Mine", cost: {"gold": "20 * 2 ^ stacks.mine"}, do: [Apply("mine")])},
)"#;

fn shop() -> (Game, Entity) {
    let mut game = Game::custom(|app| _ = app.add_plugins((plugin(SHOP), BuffsUiPlugin::new())))
        .with_all_pools();
    let hero = game.id("hero");
    (game, hero)
}

#[test]
fn a_button_shows_the_price_buys_once_for_a_press_and_then_shows_the_wait() {
    let (mut game, hero) = shop();
    let button = game.world().spawn(BuyButton::new(hero, "mine")).id();
    let pair = game
        .world()
        .spawn(BuyButton::new(hero, "mine").with_quantity(2))
        .id();
    let bar = game
        .world()
        .spawn(PoolBar::new(hero, "gold").with_income())
        .id();
    assert_eq!(
        [button, pair, bar].map(|it| reads(&mut game, it)),
        ["Mine|20 Gold", "Mine x2|60 Gold", "Gold 25/100|"]
    );
    game.world().entity_mut(button).insert(Interaction::Pressed);
    assert_eq!(
        [button, pair, bar].map(|it| reads(&mut game, it)),
        [
            "Mine|40 Gold, in 14s",
            "Mine x2|120 Gold",
            "Gold 5/100|+2.5/s, full in 38s"
        ]
    );
    assert_ne!(part::<TextColor>(&mut game, button)[0], TextColor::WHITE);
    game.play("14");
    assert_eq!(
        (
            part::<TextColor>(&mut game, button)[0],
            game.take::<Purchased>().len()
        ),
        (TextColor::WHITE, 1)
    );
}

#[test]
fn a_queue_lists_its_orders_as_they_will_be_done() {
    let (mut game, hero) = shop();
    let queue = game
        .world()
        .spawn(QueueBar::new(hero, "anvil").with_rows(3))
        .id();
    game.apply_all("hero", &["sword", "sword", "sword", "repair"]);
    assert_eq!(
        bar_reads(&mut game, queue),
        [
            "Repair|ready in 5s",
            "Sword|ready in 25s",
            "2 more|ready in 2m"
        ]
    );
    game.play("30");
    assert_eq!(
        bar_reads(&mut game, queue),
        ["Sword|ready in 15s", "Sword|ready in 35s"]
    );
}

#[test]
fn a_cast_bar_is_there_while_the_cast_is() {
    let (mut game, hero) = shop();
    let bar = game.world().spawn(CastBar::new(hero, "cast")).id();
    game.apply("hero", "bolt");
    game.play("1.5");
    assert_eq!(
        (reads(&mut game, bar), game.world().get(bar)),
        ("Bolt|2.5".into(), Some(&Visibility::Inherited))
    );
    game.play("2.5");
    assert_eq!(game.world().get(bar), Some(&Visibility::Hidden));
}

#[test]
fn a_return_panel_sums_the_actors() {
    let (mut game, _) = shop();
    ["hero", "pal"]
        .into_iter()
        .for_each(|name| _ = game.apply(name, "mine"));
    game.suspend("1h");
    let report = game.take::<ReturnReport>().remove(0);
    let panel = game.world().spawn(ReturnPanel::new(report)).id();
    assert_eq!(
        all_text(&mut game, panel).join("|"),
        "While you were away (1h)|Gold|from 50 to 200|Continue"
    );
}
