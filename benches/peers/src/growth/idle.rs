//! One actor with very many of one thing, in a skip or an absence. Each thing has a time of its own, so that
//! ten times the size has ten times the breakpoints.

use std::time::Duration;

use crate::*;
use bevy::prelude::*;
use bevy_buffs::prelude::*;

use super::messages;

/// Sections whose entries are repeated `size` times. `$` stands for the number, `@` for the next one, and
/// `%` for a period near a minute.
fn definitions(size: usize, sections: &[(&str, &str, &str)]) -> App {
    let sections = sections.iter().map(|(section, once, each)| {
        let entries = String::from_iter((0..size).map(|number| {
            (each.replace('$', &number.to_string()))
                .replace('@', &(number + 1).to_string())
                .replace('%', &(60.0 + number as f64 / size as f64).to_string())
        }));
        format!("{section}: {{ {once} {entries} }},")
    });
    app(buffs(&format!("({})", String::from_iter(sections))).work_budget(None))
}

/// An actor with every pool, and with each effect whose id starts with "e".
fn actor(app: &mut App) -> Entity {
    let all = app.world().resource::<Definitions>();
    let pools = Pools::new(all.pools().map(|pool| pool.id()));
    let ids = Vec::from_iter(all.effects().map(|effect| effect.id()));
    let parts = (Stats::default(), Cooldowns::default(), pools);
    let mut actor = app.world_mut().spawn((parts, OfflineDecay::default()));
    let id = actor.id();
    actor.world_scope(|world| {
        let mut commands = world.commands();
        let own = ids.into_iter().filter(|id| id.as_str().starts_with('e'));
        own.for_each(|effect| _ = commands.entity(id).apply_effect(effect));
    });
    app.update();
    id
}

fn away_for_a_day(mut app: App) -> (f64, AwayReport) {
    let actor = actor(&mut app);
    (app.world_mut().resource_mut::<WallClock>()).advance(Duration::from_hours(24));
    let time = nanos(|| app.update());
    (time, app.world().get::<AwayReport>(actor).unwrap().clone())
}

pub fn recipes(size: usize) -> f64 {
    let craft = r#""e$": (duration: "permanent", offline: Run, tick: (every: %), on: [(when: Ticked, cooldown: "c$")]),"#;
    let (time, report) = away_for_a_day(definitions(
        size,
        &[
            (
                "pools",
                "",
                r#""p$": (start: 5000, regen: 0.01, offline: Run),"#,
            ),
            ("cooldowns", "", r#""c$": (duration: 30, cost: {"p$": 2}),"#),
            ("effects", "", craft),
        ],
    ));
    assert!(report.pools.iter().all(|pool| pool.after < 3100.0));
    time
}

pub fn cycling_levels(size: usize) -> f64 {
    let pool = r#""p$": (max: 100, regen: "s$", per: %, offline: Run, levels: [(at_most: 0.5, effect: "l$")]),"#;
    let level = r#""l$": (duration: "permanent", modifiers: [(stat: "s$", op: Flat(2))]),"#;
    let stats = ("stats", "", r#""s$": (base: -1),"#);
    let (time, report) = away_for_a_day(definitions(
        size,
        &[stats, ("pools", "", pool), ("effects", "", level)],
    ));
    assert!(
        report
            .pools
            .iter()
            .all(|pool| (50.0..=51.0).contains(&pool.after))
    );
    time
}

pub fn chance_buffs(size: usize) -> f64 {
    let effects = r#"
        "e$": (duration: "permanent", offline: Run, tick: (every: %), on: [(when: Ticked, chance: 0.2, do: [Apply("b$")])]),
        "b$": (duration: 30, modifiers: [(stat: "s$", op: Flat(1))]),"#;
    let (time, report) = away_for_a_day(definitions(
        size,
        &[("stats", "", r#""s$": (),"#), ("effects", "", effects)],
    ));
    assert_eq!(report.payouts.len(), size);
    time
}

pub fn generators(size: usize) -> f64 {
    let generator =
        r#""e$": (duration: "permanent", offline: Run, tick: (every: %, fills: "p$")),"#;
    let pools = ("pools", "", r#""p$": (max: 1000, start: 0),"#);
    let (time, report) = away_for_a_day(definitions(size, &[pools, ("effects", "", generator)]));
    assert!(report.pools.iter().all(|pool| pool.after == 1000.0));
    time
}

pub fn ladder(size: usize) -> f64 {
    let level = |number| {
        format!(
            r#"(at_least: {}, effect: "l{number}"),"#,
            (number + 1) as f64 / size as f64
        )
    };
    let levels = String::from_iter((0..size).map(level));
    let pool =
        format!(r#""xp": (max: 1e4, start: 0, regen: 1, offline: Run, levels: [{levels}]),"#);
    let effects = ("effects", "", r#""l$": (duration: "permanent"),"#);
    let (time, report) = away_for_a_day(definitions(size, &[("pools", &pool, ""), effects]));
    assert_eq!(report.changes.len(), size);
    time
}

/// Applies them all, and then takes the root away and gives it back.
fn dependents(size: usize, each: &str) -> f64 {
    let root = format!(r#""root": (duration: "1h", tags: ["root", "t{size}"]),"#);
    let mut app = definitions(size, &[("effects", &root, each)]);
    let names = Vec::from_iter((0..size).map(|number| EffectId::from(format!("e{number}"))));
    let mut actor = app.world_mut().spawn_empty();
    let time = nanos(|| {
        actor.apply_effect("root").unwrap();
        names
            .iter()
            .for_each(|&name| _ = actor.apply_effect(name).unwrap());
        actor.remove_effect("root").unwrap();
        actor.apply_effect("root").unwrap();
    });
    let world = app.world_mut();
    assert!(world.query::<&Effect>().iter(world).all(Effect::is_acting));
    time
}

pub fn chain_of_requires(size: usize) -> f64 {
    dependents(
        size,
        r#""e$": (duration: "1h", tags: ["t$"], requires: ["t@"]),"#,
    )
}

pub fn one_required_tag(size: usize) -> f64 {
    dependents(size, r#""e$": (duration: "1h", requires: ["root"]),"#)
}

pub fn rules_of_one_effect(size: usize) -> f64 {
    let rules = r#"(when: Ticked, do: [Gain("gold", 1)]),"#.repeat(size);
    let effect =
        format!(r#""e": (duration: "1d", offline: Run, tick: (every: "1h"), on: [{rules}]),"#);
    let (time, report) = away_for_a_day(definitions(
        0,
        &[("pools", r#""gold": (),"#, ""), ("effects", &effect, "")],
    ));
    assert!(report.pools[0].after >= 23.0 * size as f64);
    time
}

pub fn costs_of_one_cooldown(size: usize) -> f64 {
    let costs = String::from_iter((0..size).map(|number| format!(r#""p{number}": 1,"#)));
    let cooldown = format!(r#""all": (cost: {{{costs}}}),"#);
    let mut app = definitions(
        size,
        &[
            ("pools", "", r#""p$": (max: 99),"#),
            ("cooldowns", &cooldown, ""),
        ],
    );
    let actor = actor(&mut app);
    let mut actor = app.world_mut().entity_mut(actor);
    let time = nanos(|| (0..10).for_each(|_| actor.use_cooldown("all").unwrap()));
    assert_eq!(messages::<PoolChanged>(&app), 10 * size);
    time
}

/// Each reads a stat that another one modifies, until that ends.
pub fn live_formulas(size: usize) -> f64 {
    let effects = r#"
        "e$": (duration: "permanent", offline: Run, tick: (every: 1, amount: "s$")),
        "eb$": (duration: %, modifiers: [(stat: "s$", op: Flat(1))]),"#;
    let (time, report) = away_for_a_day(definitions(
        size,
        &[("stats", "", r#""s$": (),"#), ("effects", "", effects)],
    ));
    assert!(report.payouts.iter().all(|paid| paid.amount == 60.0) && report.payouts.len() == size);
    time
}
