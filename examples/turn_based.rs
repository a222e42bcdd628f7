//! A card fight whose cards and statuses are all in `assets/cards.buffs.ron`. The game only sends the
//! phases of each turn as signals, and names the target of each card.

#[expect(dead_code, reason = "no time passes here")]
mod common;

use bevy::prelude::*;
use bevy_buffs::prelude::*;

const ROUNDS: [[&[&str]; 2]; 4] = [
    [&["bash", "venom", "strike"], &["croak", "strike"]],
    [&["strike", "strike", "defend"], &["strike"]],
    [&["bash", "strike"], &["defend"]],
    [&["strike"], &["strike"]],
];

fn main() -> Result {
    let buffs = BuffsPlugin::default().load("cards.buffs.ron");
    let mut app = common::start(buffs, narrate)?;
    let world = app.world_mut();
    let [knight, toad] =
        ["knight", "toad"].map(|kind| world.spawn((Name::new(kind), ActorKind::new(kind))).id());

    for [knights_cards, toads_cards] in ROUNDS {
        take_turn(world.entity_mut(knight), knights_cards, toad)?;
        take_turn(world.entity_mut(toad), toads_cards, knight)?;
    }
    Ok(())
}

fn take_turn(mut fighter: EntityWorldMut, cards: &[&str], foe: Entity) -> Result {
    if fighter
        .get::<Pools>()
        .ok_or("no pools")?
        .get("health")?
        .is_empty()
    {
        return Ok(());
    }
    println!("The {}'s turn", fighter.get::<Name>().ok_or("no name")?);
    fighter.signal("turn_start")?;
    for &card in cards {
        println!("  {card}");
        if let Err(why) = fighter.use_cooldown_on(card, foe) {
            println!("    cannot be played: {why}");
        }
    }
    println!("  end of turn");
    Ok(fighter.signal("turn_end")?)
}

fn narrate(app: &mut App) {
    fn say(names: Query<&Name>, actor: Entity, what: String) {
        println!(
            "    the {} {what}",
            names.get(actor).map_or("", Name::as_str)
        );
    }
    app.add_observer(|hit: On<HitLanded>, names: Query<&Name>| {
        say(names, hit.entity, format!("is {}", *hit))
    })
    .add_observer(
        |applied: On<EffectApplied>, names: Query<&Name>, all: Res<Definitions>| {
            if let Some(status) = all.effect(applied.id).filter(|it| !it.hidden()) {
                say(
                    names,
                    applied.entity,
                    format!("has {} x{}", status.name(), applied.stacks),
                );
            }
        },
    )
    .add_observer(|ended: On<EffectEnded>, names: Query<&Name>| {
        if ended.reason == EndReason::Removed {
            say(names, ended.entity, format!("is rid of {}", ended.id));
        }
    })
    .add_observer(|emitted: On<Emitted>, names: Query<&Name>| {
        say(names, emitted.entity, format!("admits {}", emitted.id))
    });
}
