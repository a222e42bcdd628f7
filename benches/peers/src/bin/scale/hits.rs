//! A fight in which 2,000 hits a frame each pass through a crit, armor and a shield.

use bevy::prelude::*;
use bevy_buffs::prelude::*;
use bevy_buffs_bench::*;

const HITS: usize = 2000;

const FIGHT: &str = r#"(
    stats: {"damage": (base: 1), "armor": (base: 25), "crit": (base: 0.25)},
    pools: {"health": (max: 1e9)},
    hits: {"damage": (drains: "health", amount: "hit.amount * other.damage * 100 / (100 + armor)")},
    effects: {
        "keen": (duration: "permanent", on: [(when: Dealing("melee"), chance: "crit", do: [SetHit("2 * hit.amount"), TagHit("crit")])]),
        "ward": (duration: "1h", magnitude: 1e9, on: [(when: Taking("damage"), do: [AbsorbUpTo("hit.amount / 2")])]),
    },
)"#;

#[derive(Resource)]
struct Crowd(Vec<Entity>, Random);

impl Crowd {
    fn hits(&mut self) -> impl Iterator<Item = (Entity, Hit)> {
        let hit = Hit::new("damage", 10.0).tags(["melee"]);
        (0..HITS).map(move |_| {
            let [victim, dealer] = [(); 2].map(|()| self.0[self.1.below(ACTORS)]);
            (victim, hit.dealer(dealer))
        })
    }
}

fn by_param(mut crowd: ResMut<Crowd>, mut hits: Hits) {
    for (victim, hit) in crowd.hits() {
        let landed = hits.deal(victim, hit).unwrap();
        assert_eq!(
            (landed.moved, landed.absorbed),
            if landed.tags.len() == 2 {
                (8.0, 8.0)
            } else {
                (4.0, 4.0)
            }
        );
    }
}

fn by_commands(mut crowd: ResMut<Crowd>, mut commands: Commands) {
    crowd
        .hits()
        .for_each(|(victim, hit)| _ = commands.entity(victim).hit(hit));
}

pub fn run() {
    println!("{HITS} hits a frame among {ACTORS} actors, each through a crit, armor and a shield");
    measure("by `Hits`", |app| _ = app.add_systems(Update, by_param));
    measure("by commands", |app| {
        _ = app.add_systems(Update, by_commands)
    });
}

fn measure(name: &str, add_system: fn(&mut App)) {
    let mut app = app(buffs(FIGHT));
    let spawn = |_| {
        let mut actor = app
            .world_mut()
            .spawn((Stats::default(), Pools::new(["health"])));
        ["keen", "ward"]
            .into_iter()
            .for_each(|id| _ = actor.apply_effect(id).unwrap());
        actor.id()
    };
    let crowd = Crowd((0..ACTORS).map(spawn).collect(), Random::default());
    let quiet = frame_nanos(app.insert_resource(crowd));
    add_system(&mut app);
    frame_nanos(&mut app);
    let frame = frame_nanos(&mut app);
    assert!(app.world().resource::<Messages<HitLanded>>().len() >= HITS);
    println!(
        "  {name}: {:.2} ms a frame, {:.0} ns a hit",
        frame / 1e6,
        (frame - quiet) / HITS as f64
    );
}
