use std::fs;

use bevy_buffs::{actor::MissingDefinition, prelude::*};

use crate::{
    files::{Watch, game_in, outcome},
    game::{Game, time},
};

fn potion(bonus: u32) -> String {
    format!(
        r#"(
            stats: {{"str": (base: 20)}},
            effects: {{"potion": (duration: {bonus}00, modifiers: [(stat: "str", op: Flat({bonus}))], tick: (every: 1, amount: {bonus}))}},
        )"#
    )
}

fn changes(game: &mut Game) -> Vec<(f64, f64)> {
    game.take::<StatChanged>()
        .iter()
        .map(|c| (c.old, c.new))
        .collect()
}

#[test]
fn a_live_stat_follows_a_watched_file_through_good_broken_and_good() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("live.buffs.ron");
    fs::write(&path, potion(1)).unwrap();
    let mut game = game_in(folder.path(), &["live.buffs.ron"], Watch::On);
    outcome(&mut game).unwrap();
    game.apply("hero", "potion");
    game.play("1.5");

    fs::write(&path, potion(2)).unwrap();
    game.wait_until("the first edit", |game| game.stat("hero", "str") == 22.0);
    for broken in [
        &potion(3)[..70],
        "",
        &potion(3).replace("stat: \"str", "stat: \"rst"),
    ] {
        game.take::<DefinitionsRefused>();
        fs::write(&path, broken).unwrap();
        game.wait_until("the refusal", |game| {
            !game.take::<DefinitionsRefused>().is_empty()
        });
        assert_eq!(game.stat("hero", "str"), 22.0);
    }
    fs::write(&path, potion(4)).unwrap();
    game.wait_until("the last edit", |game| game.stat("hero", "str") == 24.0);

    game.play("0.5");
    assert_eq!(
        changes(&mut game),
        [(20.0, 21.0), (21.0, 22.0), (22.0, 24.0)]
    );
    assert_eq!(
        (
            game.remaining("hero", "potion"),
            game.ticks("hero", "potion")
        ),
        (time("98"), (2, 5.0))
    );
}

#[test]
fn an_effect_whose_definition_is_gone_stays_inert_and_counts_down() {
    let mut game = Game::new(&potion(1));
    game.apply("hero", "potion");
    game.redefine(r#"(stats: {"new": (), "str": (base: 30)})"#);
    game.play("10");
    assert_eq!(
        (changes(&mut game), game.ticks("hero", "potion").0),
        (vec![(20.0, 30.0)], 0)
    );
    assert_eq!(
        game.take::<MissingDefinition>(),
        [MissingDefinition::Effect("potion".into())]
    );
    game.redefine(&potion(1));
    assert_eq!(
        (game.stat("hero", "str"), game.remaining("hero", "potion")),
        (21.0, time("90"))
    );
    game.redefine("()");
    game.play("90");
    assert_eq!(game.ends(), [("potion", EndReason::Expired)]);
}

#[test]
fn live_state_is_brought_within_the_new_rules() {
    let rules = |stacks, every, charges, rank| {
        format!(
            r#"(
                effects: {{
                    "a": (duration: 100, max_stacks: {stacks}, tick: (every: {every}), exclusive: (group: "g", rank: {rank})),
                    "b": (duration: 100, exclusive: (group: "g", rank: 5)),
                }},
                cooldowns: {{"dash": (duration: 9, charges: {charges})}},
            )"#
        )
    };
    let mut game = Game::new(&rules(5, 50, 3, 1));
    game.apply("hero", Apply::new("a").stacks(5));
    game.apply("hero", "b");
    (0..3).for_each(|_| game.try_use("hero", "dash").unwrap());
    game.redefine(&rules(2, 3, 1, 9));
    game.play("9");
    assert_eq!(
        (
            game.ticks("hero", "a"),
            game.effect("hero", "b").is_suppressed()
        ),
        ((3, 6.0), true)
    );
    assert_eq!(game.status("hero", "dash").charges(), 1);
}
