//! Keys that change, and keys that several entities have.

use bevy_buffs::{prelude::*, save::SaveError};

use super::{POTIONS, folder, open, reports, save, save_twice};
use crate::game::{Game, START};

#[test]
fn an_entity_that_is_given_another_key_gets_its_state() {
    let mut game = Game::new(POTIONS);
    game.apply("alice", "ring");
    let saved = game.save();
    game.relaunch(START);
    game.load(&saved);
    let guest = game.actor("guest").insert(SaveKey::new("alice")).id();
    game.adopt("alice", guest);
    game.command("alice", |alice| _ = alice.apply_effect("potion"));
    game.update();
    let saved = game.save();
    game.relaunch(START);
    game.load(&saved);
    assert_eq!(game.ids("alice"), ["ring", "potion"]);
}

#[test]
fn a_key_with_no_state_waiting_only_renames_the_entity() {
    let mut game = Game::new(POTIONS);
    game.apply("guest", "ring");
    for name in ["guest", "bob"] {
        game.actor("guest").insert(SaveKey::new(name));
        game.apply("guest", "ring");
    }
    game.update();
    assert_eq!(game.take::<AwayReport>(), []);
    game.away("0");
    assert_eq!((game.ids("bob").len(), game.ids("guest").len()), (3, 0));
}

#[test]
fn a_key_that_is_shared_in_play_keeps_its_last_record_and_the_rest_is_saved() {
    let (_folder, path) = folder();
    let mut game = save_twice(&path);
    let twin = game.actor("hero").clone_and_spawn();
    game.update();
    game.apply("hero", "ring");
    game.apply("foe", "potion");
    for _ in 0..2 {
        save(&mut game);
        assert_eq!(reports(&mut game), "Incomplete Saved");
    }
    let mut restarted = open(&path);
    assert_eq!(restarted.ids("hero"), ["potion", "ring"]);
    assert_eq!(restarted.ids("foe"), ["potion"]);

    game.world().despawn(twin);
    save(&mut game);
    assert_eq!(reports(&mut game), "Saved");
    assert_eq!(open(&path).ids("hero"), ["potion", "ring", "ring"]);
}

#[test]
fn a_key_that_is_shared_at_launch_waits_for_whichever_twin_is_left() {
    for survivor in [0, 1] {
        let (_folder, path) = folder();
        let mut game = save_twice(&path);
        game.apply("foe", "potion");
        save(&mut game);
        reports(&mut game);
        game.relaunch(START);
        let twins = [(); 2].map(|()| game.spawn("hero", ()));
        assert_eq!(game.ids("foe"), ["potion"]);
        assert!(matches!(
            game.take()[..],
            [
                SaveFileReport::Restored,
                SaveFileReport::Incomplete(SaveError::DuplicateKey(_))
            ]
        ));
        save(&mut game);
        assert_eq!(open(&path).ids("hero"), ["potion", "ring"]);

        game.world().despawn(twins[1 - survivor]);
        game.adopt("hero", twins[survivor]);
        game.update();
        assert_eq!(game.ids("hero"), ["potion", "ring"]);
    }
}
