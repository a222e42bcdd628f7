//! A card fight whose cards and statuses are all in `assets/cards.buffs.ron`. The game only sends the
//! phases of each turn as signals, and names the target of each card. A trial previews a card, and a checkpoint undoes one.

#[expect(dead_code, reason = "no time passes here")]
mod common;

use bevy::prelude::*;
use bevy_buffs::prelude::*;

const UNDO: &str = "undo";
const ROUNDS: [[&[&str]; 2]; 4] = [
    [&["bash", "venom", "strike"], &["croak", "strike"]],
    [&["strike", "strike", "defend"], &["strike"]],
    [&["venom", UNDO, "bash", "strike"], &["defend"]],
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

fn take_turn(mut fighter: EntityWorldMut, cards: &[&'static str], foe: Entity) -> Result {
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
    let (own, mut history) = (fighter.id(), Vec::new());
    for &card in cards {
        if card == UNDO {
            let before: Checkpoint = history.pop().ok_or("no card has been played")?;
            fighter.world_scope(|world| before.load(world));
            println!("  undo: the card and its energy are back");
            continue;
        }
        let damage: f64 = fighter.world_scope(|world| {
            history.push(Checkpoint::capture(world));
            world.run_system_cached_with(preview, (own, card, foe))
        })?;
        println!(
            "  {card}{}",
            if damage > 0.0 {
                format!(", which would deal {damage}")
            } else {
                String::new()
            }
        );
        if let Err(why) = fighter.use_cooldown_on(card, foe) {
            println!("    cannot be played: {why}");
        }
    }
    println!("  end of turn");
    Ok(fighter.signal("turn_end")?)
}

fn preview(In((fighter, card, foe)): In<(Entity, &'static str, Entity)>, trials: Trials) -> f64 {
    let mut trial = trials.begin();
    _ = trial.actor(fighter).use_cooldown_on(card, foe);
    trial
        .events::<HitLanded>()
        .filter(|hit| hit.entity == foe)
        .map(|hit| hit.moved)
        .sum()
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
