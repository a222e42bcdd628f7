use std::{cell::Cell, fmt, hash::Hash, ptr};

use bevy::{ecs::intern::Interner, prelude::*};
use serde::{Deserialize, Deserializer, Serialize};

/// The lasting copy of a name. A game passes the same literals every frame, so each thread
/// remembers its recent ones by address, and seldom takes the table's lock.
#[inline]
fn intern(name: &str) -> &'static str {
    const SLOTS: usize = 251;
    static NAMES: Interner<str> = Interner::new();
    thread_local! {
        static RECENT: [Cell<&'static str>; SLOTS] = const { [const { Cell::new("") }; SLOTS] };
    }
    RECENT.with(|recent| {
        let slot = &recent[name.as_ptr().addr() % SLOTS];
        if slot.get() != name {
            slot.set(NAMES.intern(name).0);
        }
        slot.get()
    })
}

/// What the tables and error messages need of an id.
pub(crate) trait Id: Copy + Eq + Hash + AsRef<str> + fmt::Display {
    const KIND: &'static str;

    fn name(self) -> &'static str;

    /// As `==`, but by address first. Ids keep their derived `Eq`, which `match` needs.
    #[inline]
    fn is(self, other: Self) -> bool {
        ptr::eq(self.name(), other.name()) || self == other
    }
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $kind:literal) => {
        $(#[$doc])*
        ///
        /// It is its name: the same in every process, and printed and saved as text. Making one
        /// with `From` looks the name up in a table that keeps each distinct name for the life of
        /// the process; a `const` made with [`new`](Self::new) skips that.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize)]
        #[reflect(opaque, Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
        #[type_path = "bevy_buffs"]
        #[serde(transparent)]
        pub struct $name(&'static str);

        impl $name {
            /// The id with this name.
            pub const fn new(name: &'static str) -> Self {
                Self(name)
            }

            /// The name.
            pub const fn as_str(self) -> &'static str {
                self.0
            }
        }

        impl Id for $name {
            const KIND: &'static str = $kind;

            #[inline]
            fn name(self) -> &'static str {
                self.0
            }
        }

        impl From<&str> for $name {
            #[inline]
            fn from(name: &str) -> Self {
                Self(intern(name))
            }
        }

        impl From<&String> for $name {
            fn from(name: &String) -> Self {
                name.as_str().into()
            }
        }

        impl From<String> for $name {
            fn from(name: String) -> Self {
                name.as_str().into()
            }
        }

        impl AsRef<str> for $name {
            #[inline]
            fn as_ref(&self) -> &str {
                self.0
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, name: &&str) -> bool {
                self.0 == *name
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::Debug::fmt(self.0, f)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer).map(Self::from)
            }
        }
    };
}

id! {
    /// Names an effect.
    EffectId, "effect"
}
id! {
    /// Names a stat.
    StatId, "stat"
}
id! {
    /// Names a type of the game's own data.
    DataName, "data"
}
id! {
    /// Names a cooldown.
    CooldownId, "cooldown"
}
id! {
    /// Names a pool.
    PoolId, "pool"
}
id! {
    /// Names a signal, which the game sends to rules.
    SignalId, "signal"
}
id! {
    /// Names what a rule's `Emit` tells the game.
    EmittedId, "emitted event"
}
id! {
    /// Names a kind of actor.
    KindId, "kind"
}
id! {
    /// Names a family of effects, or an exclusive group.
    Tag, "tag"
}

/// Reads a `&'static str` in an event. The alias keeps serde from borrowing it from the input.
pub(crate) fn deserialize_name<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<StaticName, D::Error> {
    String::deserialize(input).map(|name| intern(&name))
}

pub type StaticName = &'static str;
