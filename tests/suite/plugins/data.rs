//! The game's own data in definitions.

use bevy::{ecs::entity::EntityHashMap, prelude::*, world_serialization::DynamicWorldBuilder};
use bevy_buffs::{definition::CooldownDefinition, prelude::*};

use super::{COMBAT, Damage, Glow, Glows, School, assets, in_a_fight, launch, visuals};
use crate::{
    files::outcome,
    game::{Game, plugin, time},
};

fn seen_red(game: &mut Game) -> bool {
    std::mem::take(&mut game.world().resource_mut::<Glows>().0) == [Some("red".to_owned())]
}

#[test]
fn a_data_component_is_there_for_the_first_observer_in_play_and_after_any_load() {
    let assets = assets(&[]);
    let mut game = in_a_fight(&assets);
    assert!(seen_red(&mut game));

    game.away("1");
    outcome(&mut game).unwrap();
    assert!(seen_red(&mut game));

    let (hero, instance) = (game.id("hero"), game.get::<Effects>("hero")[0]);
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let saved = DynamicWorldBuilder::from_world(game.world(), &registry.read())
        .extract_entities([hero, instance].into_iter())
        .build();
    game.relaunch(game.now());
    outcome(&mut game).unwrap();
    (saved.write_to_world(game.world(), &mut EntityHashMap::new())).unwrap();
    assert!(seen_red(&mut game));
    game.update();
    let world = game.world();
    assert_eq!(world.query::<(&Glow, &EffectOf)>().iter(world).count(), 1);
}

#[test]
fn a_mistake_in_data_names_the_file_the_entry_and_the_field() {
    for (good, bad, message) in [
        (
            r#""glow":"#,
            r#""glwo":"#,
            r#"no type is registered as "glwo"; the nearest is "glow""#,
        ),
        ("school: Fire", "school: Fyre", r#""damage": school: "#),
        ("pierce: 0.5", r#"pierce: "half""#, r#""damage": pierce: "#),
        (r#"color: "red""#, r#"colour: "red""#, "`color`"),
        (r#""glow":"#, r#""damage":"#, r#""damage" is given twice"#),
    ] {
        let assets = assets(&[("combat.buffs.ron", &COMBAT.replace(good, bad))]);
        let error = outcome(&mut launch(&assets, |_| {})).unwrap_err();
        assert!(
            error.starts_with(r#"combat.buffs.ron:3:9: effect "burn": data: "#),
            "{error}"
        );
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn any_entry_has_data_from_text_or_from_rust() {
    let mut game = Game::custom(|app| {
        let text = r#"(stats: {"heat": (data: {"damage": (school: Fire), "sound": "hiss.ogg"})})"#;
        let (school, pierce) = (School::Shadow, Some(1.0));
        let bolt = CooldownDefinition::new("bolt", time("1"))
            .with_data("damage", Damage { school, pierce });
        let set = DefinitionSet::from_ron("test", text)
            .unwrap()
            .with_cooldown(bolt);
        app.add_plugins(BuffsPlugin::default().define(set))
            .register_data::<Damage>("damage")
            .skip_unregistered_data();
        assert!(app.world().resource::<Definitions>().is_loaded());
    });
    let all = game.world().resource::<Definitions>();
    let heat = all.stat("heat").unwrap().data::<Damage>().unwrap();
    let bolt = all.cooldown("bolt").unwrap().data::<Damage>().unwrap();
    assert_eq!(
        (heat.school, heat.pierce, bolt.school),
        (School::Fire, None, School::Shadow)
    );
}

#[test]
fn a_value_from_rust_must_have_the_registered_type() {
    let mut game = Game::custom(|app| {
        let bolt = CooldownDefinition::new("bolt", time("1")).with_data("glow", 7);
        let set = DefinitionSet::new("test").with_cooldown(bolt);
        app.add_plugins((BuffsPlugin::default().define(set), visuals));
    });
    assert!(
        outcome(&mut game)
            .unwrap_err()
            .contains("is not a suite::plugins::Glow")
    );
}

#[test]
fn a_saved_data_component_goes_when_a_patch_has_removed_the_data() {
    #[derive(Component, Clone, Reflect, serde::Deserialize)]
    #[reflect(Component)]
    struct Aura(u32);

    let [mut old, mut patched] = [r#"data: {"aura": (1)}"#, ""].map(|data| {
        Game::custom(move |app| {
            app.add_plugins(plugin(&format!(
                r#"(effects: {{"halo": (duration: 9, {data})}})"#
            )))
            .register_data_component::<Aura>("aura")
            .register_type::<Aura>();
        })
    });
    let entities = [old.apply("hero", "halo"), old.id("hero")];
    let registry = old.world().resource::<AppTypeRegistry>().clone();
    let saved = DynamicWorldBuilder::from_world(old.world(), &registry.read())
        .extract_entities(entities.into_iter())
        .build();
    (saved.write_to_world(patched.world(), &mut EntityHashMap::new())).unwrap();
    assert_eq!(patched.count::<Aura>(), 1);
    patched.update();
    assert_eq!((patched.count::<Aura>(), patched.count::<Effect>()), (0, 1));
}
