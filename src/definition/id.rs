//! Ids: names that are cheap to copy and compare.

use std::{
    cell::Cell,
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    ptr,
};

use bevy::{ecs::intern::Interner, prelude::*};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A name with its hash, which is worked out once. The running game compares and looks up that number.
#[derive(Clone, Copy, Eq)]
pub(super) struct Name {
    hash: u64,
    text: &'static str,
}

impl Name {
    const fn new(text: &'static str) -> Self {
        Self {
            hash: hash_of(text),
            text,
        }
    }

    /// With a lasting copy of the text. A game passes the same literals every frame, so each thread
    /// remembers its recent ones by address, and seldom takes the table's lock.
    #[inline]
    fn intern(text: &str) -> Self {
        const SLOTS: usize = 251;
        static TEXTS: Interner<str> = Interner::new();
        thread_local! {
            static RECENT: [Cell<Name>; SLOTS] = const { [const { Cell::new(Name::new("")) }; SLOTS] };
        }
        RECENT.with(|recent| {
            let slot = &recent[text.as_ptr().addr() % SLOTS];
            if slot.get().text != text {
                slot.set(Self::new(TEXTS.intern(text).0));
            }
            slot.get()
        })
    }
}

/// FNV-1a, which can run in a `const`.
pub(crate) const fn hash_of(text: &str) -> u64 {
    let (mut hash, mut bytes) = (0xcbf2_9ce4_8422_2325_u64, text.as_bytes());
    while let [byte, rest @ ..] = bytes {
        (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3), rest);
    }
    hash
}

impl PartialEq for Name {
    /// Equal names are mostly one copy of the text.
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && (ptr::eq(self.text, other.text) || self.text == other.text)
    }
}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text.cmp(other.text)
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
    }
}

/// What the tables and error messages need of an id.
pub(crate) trait Id: Copy + Eq + Hash + AsRef<str> + fmt::Display {
    const KIND: &'static str;

    fn name(self) -> &'static str;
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
        pub struct $name(Name);

        impl $name {
            /// The id with this name.
            pub const fn new(name: &'static str) -> Self {
                Self(Name::new(name))
            }

            /// The name.
            pub const fn as_str(self) -> &'static str {
                self.0.text
            }
        }

        impl Id for $name {
            const KIND: &'static str = $kind;

            #[inline]
            fn name(self) -> &'static str {
                self.0.text
            }
        }

        impl From<&str> for $name {
            #[inline]
            fn from(name: &str) -> Self {
                Self(Name::intern(name))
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
                self.0.text
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, name: &&str) -> bool {
                self.0.text == *name
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(self.0.text)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::Debug::fmt(self.0.text, f)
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
    /// Names a kind of hit.
    HitId, "hit"
}
id! {
    /// Names a kind of actor.
    KindId, "kind"
}
id! {
    /// Names one actor's reference to another, such as its owner.
    LinkId, "link"
}
id! {
    /// Names a family of effects or of hits, or an exclusive group.
    Tag, "tag"
}

/// Reads a `&'static str` in an event. The alias keeps serde from borrowing it from the input.
pub(crate) fn deserialize_name<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<StaticName, D::Error> {
    String::deserialize(input).map(|name| Name::intern(&name).text)
}

pub type StaticName = &'static str;

impl CooldownId {
    /// Where a rule names a cooldown, a tag stands for all that have it.
    pub(crate) fn of_tag(tag: Tag) -> Self {
        Self(tag.0)
    }
}

impl Tag {
    /// Where a rule waits for a hit, it names a kind or a tag.
    pub(crate) fn of_hit(kind: HitId) -> Self {
        Self(kind.0)
    }
}
