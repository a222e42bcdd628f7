//! Whatever happens, two clients end up with what the server has.

use bevy::ecs::system::RunSystemOnce;
use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};

use super::*;

const ACTORS: [&str; 2] = ["hero", "spider"];
const EFFECTS: [&str; 8] = [
    "poison", "weak", "jog", "sprint", "hex", "zap", "stun", "thorns",
];

fn pick<T: Copy>(dice: &mut Pcg32, options: &[T]) -> T {
    options[dice.next_u32() as usize % options.len()]
}

fn operate(network: &mut Network, dice: &mut Pcg32) {
    let (name, effect) = (pick(dice, &ACTORS), pick(dice, &EFFECTS));
    let server = &mut network.server;
    let other = server.id(pick(dice, &ACTORS));
    let number = pick(dice, &[0, 1]);
    let mut actor = server.actor(name);
    match dice.next_u32() % 20 {
        0..5 => _ = actor.apply_effect(Apply::new(effect).source(other)),
        5 => _ = actor.remove_effect(effect),
        6 => _ = actor.signal(Signal::new("hit").other(other)),
        7 => _ = actor.insert(TimeScale::new(pick(dice, &[0.0, 0.5, 1.0, 2.0]))),
        8 | 9 => _ = actor.insert(Zone(number as u8)),
        10 => _ = actor.remove::<Zone>(),
        11 if actor.contains::<Replicated>() => _ = actor.remove::<Replicated>(),
        11 | 12 => _ = actor.insert(Replicated),
        13 => server.set_base(name, "haste", pick(dice, &[0.5, 1.0, 2.0])),
        14 => _ = server.use_on(name, pick(dice, &["dash", "bolt"]), pick(dice, &ACTORS)),
        15 => reconnect(network, number),
        _ => {
            let link = pick(dice, &[Link::Good, Link::Good, Link::Lossy]);
            network.frame(time(pick(dice, &["0.125", "0.5", "2"])), link);
        }
    }
}

fn reconnect(network: &mut Network, number: usize) {
    let client = &mut network.clients[number];
    // Disconnecting runs frames, which must take no time.
    network.server.update();
    client.update();
    network.server.app.disconnect_client(&mut client.app);
    let world = client.world();
    for entity in Vec::from_iter(world.query_filtered::<Entity, With<Remote>>().iter(world)) {
        _ = world.try_despawn(entity);
    }
    network.connect(number);
}

fn state(game: &mut Game, name: &str) -> String {
    let actor = game.id(name);
    let effect = |it: Effect| {
        (
            it.id(),
            it.remaining(),
            it.stacks(),
            it.is_suppressed(),
            it.tick_amount(),
        )
    };
    let effects = Vec::from_iter(game.effects(name).into_iter().map(effect));
    let stats = Vec::from_iter(game.get::<Stats>(name).iter());
    let checks = ["dash", "bolt"].map(|id| {
        game.world()
            .run_system_once(move |all: CooldownsRef| all.check(actor, id))
            .unwrap()
    });
    let (dash, mana) = (game.status(name, "dash"), game.pool(name, "mana"));
    format!("{effects:?} {stats:?} {checks:?} {dash:?} {mana}")
}

#[test]
fn clients_converge_and_check_as_the_server_does() {
    for seed in 0..12 {
        let mut dice = Pcg32::seed_from_u64(seed);
        let mut network = Network::new(2);
        network.server.app.insert_resource(RandomSeed::new(seed));
        if seed % 2 == 0 {
            network.server.app.register_inherited::<Zone>();
        }
        for name in ACTORS {
            network.server.actor(name).insert(ActorKind::new("sloth"));
        }
        for round in 0..8 {
            (0..30).for_each(|_| operate(&mut network, &mut dice));
            for name in ACTORS {
                network.server.actor(name).insert(Replicated);
            }
            network.run(time("1.25"), Link::Good);
            for number in 0..2 {
                network.find_actors(number);
                let place = format!("seed {seed}, round {round}, client {number}");
                let mut effects = 0;
                for name in ACTORS {
                    let zone = network.server.actor(name).get::<Zone>().copied();
                    let is_seen = zone.is_none_or(|zone| zone.0 == number as u8);
                    assert_eq!(network.copy_of(name, number).is_some(), is_seen, "{place}");
                    if is_seen {
                        let expected = state(&mut network.server, name);
                        assert_eq!(
                            state(&mut network.clients[number], name),
                            expected,
                            "{place}"
                        );
                        effects += network.server.effects(name).len();
                    }
                }
                assert_eq!(
                    network.clients[number].count::<Effect>(),
                    effects,
                    "{place}"
                );
            }
        }
    }
}
