//! Writing a snapshot in the current format, and reading any released one.
//!
//! A snapshot is a struct that starts with the version and the scope, and ends with the actors. In a
//! positional format the version chooses what follows. In a format with
//! names the fields may come in any order, as from a sorted JSON object. So each format has its own
//! name for the actors, and the version is checked against that.

use std::{fmt, sync::Arc};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, IgnoredAny, MapAccess, SeqAccess},
    ser::SerializeStruct,
};

use super::{SaveError, SaveKey, Snapshot, record::ActorRecord};
use crate::format::{v1, v2};

const FIELDS: &[&str] = &["version", "scope", "played", "resources", "actors_v3"];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "u32")]
pub(super) enum Version {
    V1 = 1,
    V2 = 2,
    V3 = 3,
}

impl Version {
    const CURRENT: Self = Self::V3;
}

impl TryFrom<u32> for Version {
    type Error = SaveError;

    fn try_from(number: u32) -> Result<Self, SaveError> {
        match number {
            0 => Err(SaveError::Malformed("there is no format 0".into())),
            1 => Ok(Self::V1),
            2 => Ok(Self::V2),
            3 => Ok(Self::V3),
            newer => Err(SaveError::NewerFormat(newer)),
        }
    }
}

/// The actors of a snapshot, as the format that it was read in has them.
enum Actors {
    V1(Vec<v1::ActorRecord<SaveKey>>),
    V2(Vec<v2::ActorRecord<SaveKey>>),
    V3(Vec<Arc<ActorRecord>>),
}

impl Actors {
    fn version(&self) -> Version {
        match self {
            Self::V1(_) => Version::V1,
            Self::V2(_) => Version::V2,
            Self::V3(_) => Version::V3,
        }
    }

    fn into_current(self) -> Vec<Arc<ActorRecord>> {
        match self {
            Self::V1(old) => Self::V2(old.into_iter().map(Into::into).collect()).into_current(),
            Self::V2(old) => old.into_iter().map(|old| Arc::new(old.into())).collect(),
            Self::V3(actors) => actors,
        }
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Snapshot", FIELDS.len())?;
        fields.serialize_field("version", &(Version::CURRENT as u32))?;
        fields.serialize_field("scope", &self.scope)?;
        // Before the actors, so that a menu need not read those.
        fields.serialize_field("played", &self.played)?;
        fields.serialize_field("resources", &self.resources)?;
        fields.serialize_field("actors_v3", &self.actors)?;
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Snapshot", FIELDS, SnapshotVisitor)
    }
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Field {
    Version,
    Scope,
    Played,
    Resources,
    Actors,
    ActorsV2,
    ActorsV3,
    Unknown(String),
}

struct SnapshotVisitor;

impl<'de> de::Visitor<'de> for SnapshotVisitor {
    type Value = Snapshot;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a snapshot of bevy_buffs")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Snapshot, A::Error> {
        let version = required(fields.next_element()?, "version")?;
        let mut snapshot = Snapshot::empty(required(fields.next_element()?, "scope")?);
        if version == Version::V3 {
            snapshot.played = required(fields.next_element()?, "played")?;
            snapshot.resources = required(fields.next_element()?, "resources")?;
        }
        let actors = match version {
            Version::V1 => fields.next_element()?.map(Actors::V1),
            Version::V2 => fields.next_element()?.map(Actors::V2),
            Version::V3 => fields.next_element()?.map(Actors::V3),
        };
        let actors = required(actors, "actors")?.into_current();
        Ok(Snapshot { actors, ..snapshot })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Snapshot, A::Error> {
        let (mut version, mut scope, mut actors, mut unknown) = (None, None, None, None);
        let (mut played, mut resources) = (None, None);
        while let Some(field) = fields.next_key()? {
            match field {
                Field::Version => set_once(&mut version, fields.next_value()?, "version")?,
                Field::Scope => set_once(&mut scope, fields.next_value()?, "scope")?,
                Field::Played => set_once(&mut played, fields.next_value()?, "played")?,
                Field::Resources => set_once(&mut resources, fields.next_value()?, "resources")?,
                Field::Actors => set_once(&mut actors, Actors::V1(fields.next_value()?), "actors")?,
                Field::ActorsV2 => {
                    set_once(&mut actors, Actors::V2(fields.next_value()?), "actors")?
                }
                Field::ActorsV3 => {
                    set_once(&mut actors, Actors::V3(fields.next_value()?), "actors")?
                }
                // Not refused yet, so that a newer save is refused for its version.
                Field::Unknown(name) => {
                    fields.next_value::<IgnoredAny>()?;
                    unknown = Some(name);
                }
            }
        }
        if let Some(name) = unknown {
            return Err(de::Error::unknown_field(&name, FIELDS));
        }
        let version: Version = required(version, "version")?;
        let actors = actors.filter(|actors| actors.version() == version);
        Ok(Snapshot {
            scope: required(scope, "scope")?,
            played: played.unwrap_or_default(),
            resources: resources.unwrap_or_default(),
            actors: required(actors, "actors")?.into_current(),
        })
    }
}

fn required<T, E: de::Error>(value: Option<T>, field: &'static str) -> Result<T, E> {
    value.ok_or_else(|| E::missing_field(field))
}

fn set_once<T, E: de::Error>(slot: &mut Option<T>, value: T, field: &'static str) -> Result<(), E> {
    (slot.replace(value)).map_or(Ok(()), |_| Err(E::duplicate_field(field)))
}
