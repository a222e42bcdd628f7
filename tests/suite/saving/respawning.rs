//! An idle game that keeps no list of what to spawn.

use std::{fs, path::Path};

use bevy::prelude::*;
use bevy_buffs::prelude::*;
use serde::{Deserialize, Serialize};

use super::{folder, save};
use crate::{
    game::{Game, START, plugin, time},
    log::complaints,
};

const TOWN: &str = r#"(
    links: ["owner"],
    pools: {"gold": (start: 100), "dust": (start: 7)},
    kinds: {"account": (pools: ["gold"]), "mine": (effects: ["dig"])},
    effects: {"dig": (duration: "permanent", offline: Run, tick: (every: 10, fills: "owner.gold"))},
    cooldowns: {"mine": (cost: {"gold": 10})},
)"#;

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Books {
    mines: u32,
    dug: u64,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Plot(u32);

fn build(bought: On<Purchased>, mut books: ResMut<Books>, mut commands: Commands) {
    books.mines += 1;
    let owner = Links::new([("owner", bought.entity)]);
    commands.spawn((
        SaveKey::new(format!("mine {}", books.mines)),
        ActorKind::new("mine"),
        owner,
        Plot(books.mines),
    ));
}

/// It saves only when it is asked to, or has been paid for an absence.
fn resume(path: &Path, now: WallTime) -> Game {
    let path = path.to_owned();
    let mut game = Game::custom(move |app| {
        app.add_plugins((plugin(TOWN), SaveFilePlugin::new(&path).interval(None)))
            .insert_resource(WallClock::manual(now))
            .init_resource::<Books>()
            .register_saved_resource::<Books>("books")
            .register_saved_component::<Plot>("plot")
            .add_observer(build)
            .add_observer(|tick: On<EffectTicked>, mut books: ResMut<Books>| {
                books.dug += tick.count
            });
    });
    let world = game.world().spawn_saved(Name::new("saved"));
    let keyed = Vec::from_iter(
        world
            .query::<(Entity, &SaveKey)>()
            .iter(world)
            .map(|(actor, key)| (actor, key.clone())),
    );
    keyed
        .into_iter()
        .for_each(|(actor, key)| game.adopt(key.as_str(), actor));
    game
}

fn found(path: &Path) -> Game {
    let mut game = resume(path, START);
    game.spawn("account", ActorKind::new("account"));
    game.update();
    game
}

#[test]
fn a_town_comes_back_with_kinds_links_pools_and_components_at_once_and_goes_with_its_slot() {
    let (_folder, path) = folder();
    let mut game = found(&path);
    game.spawn("cellar", Pools::new(["dust"]));
    (0..2).for_each(|_| _ = game.actor("account").buy("mine", 1).unwrap());
    game.update();
    game.drain("cellar", "dust", 2.0);
    save(&mut game);

    let mut game = resume(&path, START + time("1h"));
    let account = game.id("account");
    assert_eq!(
        (
            game.get::<Plot>("mine 2"),
            game.get::<ActorKind>("mine 2").id()
        ),
        (Plot(2), "mine".into())
    );
    assert_eq!(game.get::<Links>("mine 1").get("owner"), Some(account));
    game.update();
    assert_eq!(
        (
            game.pool("account", "gold"),
            game.pool("cellar", "dust"),
            game.ids("mine 1")
        ),
        (800.0, 5.0, vec!["dig"])
    );
    assert!(game.take::<ActorReady>().iter().all(|ready| ready.restored));
    game.world().spawn_saved(());
    assert_eq!(game.count::<SaveKey>(), 4);
    game.world().start_new_game(&path);
    assert_eq!(game.count::<SaveKey>(), 0);
}

#[test]
fn a_kill_after_any_frame_loses_no_saved_purchase_and_repeats_no_payout() {
    let (folder, path) = folder();
    let mut game = found(&path);
    let account = game.id("account");
    let buy = move |mut commands: Commands| _ = commands.entity(account).buy("mine", 1);
    game.app.add_systems(
        Update,
        buy.run_if(|time: Res<Time>| time.delta().as_secs() == 3),
    );
    let mut confirmed = 0;
    for frame in 0..18 {
        if frame % 2 == 0 {
            game.world().write_message(SaveRequest::default());
        }
        match frame % 3 {
            0 => game.step(time("3")),
            1 => game.step(time("11")),
            _ => game.suspend("1h"),
        }
        if game
            .take::<SaveFileReport>()
            .iter()
            .any(|report| matches!(report, SaveFileReport::Saved))
        {
            confirmed = game.world().resource::<Books>().mines;
        }
        // What is on the disk now is all that a kill would leave.
        let copy = folder.path().join(format!("killed {frame}.ron"));
        fs::copy(&path, &copy).unwrap();
        let mut after = resume(&copy, game.now());
        after.update();
        let Books { mines, dug } = *after.world().resource();
        assert_eq!(
            (mines, after.count::<Plot>(), after.count::<Effect>()),
            (confirmed, confirmed as usize, confirmed as usize),
            "{frame}"
        );
        assert_eq!(
            after.pool("account", "gold"),
            (100 + dug - 10 * u64::from(mines)) as f64,
            "{frame}"
        );
        assert!(dug <= game.world().resource::<Books>().dug, "{frame}");
    }
    assert_eq!(confirmed, 6);
}

#[test]
fn a_town_comes_back_with_its_caps_and_its_clocks() {
    let (_folder, path) = folder();
    let mut game = resume(&path, START);
    let uncapped = OfflineDecay::uncapped();
    let account = game.spawn(
        "account",
        (ActorKind::new("account"), uncapped.clone(), OnWallClock),
    );
    for (key, decay) in [
        ("deep", uncapped),
        ("plain", default()),
        ("shut", OfflineDecay::off()),
    ] {
        game.spawn(
            key,
            (
                ActorKind::new("mine"),
                Links::new([("owner", account)]),
                decay,
            ),
        );
    }
    game.update();
    save(&mut game);

    let mut game = resume(&path, START + time("48h"));
    game.update();
    assert_eq!(game.pool("account", "gold"), 100.0 + (48.0 + 24.0) * 360.0);
    assert!(game.actor("account").contains::<OnWallClock>());
    assert_eq!(game.count::<OnWallClock>(), 1);

    let patched = OfflineDecay::capped(time("1h"));
    let world = game.world().open_slot(&path).spawn_saved(patched);
    let caps = Vec::from_iter(
        world
            .query::<&OfflineDecay>()
            .iter(world)
            .map(OfflineDecay::cap),
    );
    assert_eq!(caps, [Some(time("1h")); 4]);
}

#[test]
fn saving_a_link_to_an_entity_with_no_key_warns_once() {
    let (_folder, path) = folder();
    let mut game = resume(&path, START);
    let account = game.world().spawn(ActorKind::new("account")).id();
    game.spawn("mine", Links::new([("owner", account)]));
    game.update();
    let [warning] = &complaints(|| (0..2).for_each(|_| save(&mut game)))[..] else {
        panic!("one warning")
    };
    assert!(warning.contains("\"owner\"") && warning.contains("`SaveKey`"));
}
