//! The `Effect` component in a serialized world, or on the network.
//!
//! Its new state cannot be a component of its own: the carry of a rate is only right together with
//! the time that is pending in the `Effect`. And format 1 has no version, nor room for one in a
//! positional encoding. So an instance with new state is written with an empty id, which no effect
//! can have, and that announces a third field. Any other is written just as in format 1.

use std::fmt;

use bevy::prelude::*;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, MapAccess, SeqAccess, value::MapAccessDeserializer},
    ser::SerializeStruct,
};

use super::{
    v1,
    v2::{self, Formulas},
    v3::{EffectRecord, Permanence},
};
use crate::{
    definition::{EffectId, Tags},
    time::{Offline, Span},
};

const FIELDS: &[&str] = &["state", "ended", "extension"];
const EXTENDED: EffectId = EffectId::new("");

pub(crate) struct Effect {
    pub(crate) state: EffectRecord<Option<Entity>>,
    /// An observer can save the world between an end and its reaping.
    pub(crate) ended: bool,
}

/// A later format adds a variant.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
enum Extension {
    V2 {
        id: EffectId,
        offline: Offline,
        formulas: Option<Box<Formulas>>,
    },
    V3 {
        id: EffectId,
        offline: Offline,
        formulas: Option<Box<Formulas>>,
        defined_as: Option<Permanence>,
        scaled_duration: Option<Span>,
        target: Option<Entity>,
        captured_for_heirs: Vec<(Tags, v1::Bases)>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    state: v1::EffectRecord<Option<Entity>>,
    ended: bool,
    #[serde(default, deserialize_with = "present")]
    extension: Option<Extension>,
}

fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Extension>, D::Error> {
    Extension::deserialize(input).map(Some)
}

impl Serialize for Effect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let EffectRecord {
            id,
            offline,
            ref formulas,
            defined_as,
            scaled_duration,
            target,
            ..
        } = self.state;
        let is_extended = offline != Offline::Age
            || formulas.is_some()
            || defined_as.is_some()
            || scaled_duration.is_some()
            || target.is_some();
        let extension = is_extended.then(|| Extension::V3 {
            id,
            offline,
            formulas: formulas.clone(),
            defined_as,
            scaled_duration,
            target: target.flatten(),
            captured_for_heirs: self.state.captured_for_heirs.clone(),
        });
        let state = v1::EffectRecord {
            id: if is_extended { EXTENDED } else { id },
            serial: self.state.serial,
            remaining: self.state.remaining,
            total: self.state.total,
            own_duration: self.state.own_duration,
            stacks: self.state.stacks,
            magnitude: self.state.magnitude,
            tick: self.state.tick,
            source: self.state.source,
        };
        let mut fields = serializer.serialize_struct("Effect", 2 + extension.iter().len())?;
        fields.serialize_field("state", &state)?;
        fields.serialize_field("ended", &self.ended)?;
        if let Some(extension) = &extension {
            fields.serialize_field("extension", extension)?;
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Effect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Fields {
            state,
            ended,
            extension,
        } = deserializer.deserialize_struct("Effect", FIELDS, FieldsVisitor)?;
        let mut state = EffectRecord::from(v2::EffectRecord::from(state));
        match extension {
            Some(Extension::V2 {
                id,
                offline,
                formulas,
            }) => {
                (state.id, state.offline, state.formulas) = (id, offline, formulas);
            }
            Some(Extension::V3 {
                id,
                offline,
                formulas,
                defined_as,
                scaled_duration,
                target,
                captured_for_heirs,
            }) => {
                state.captured_for_heirs = captured_for_heirs;
                (state.id, state.offline, state.formulas) = (id, offline, formulas);
                (state.defined_as, state.scaled_duration, state.target) =
                    (defined_as, scaled_duration, target.map(Some));
            }
            None if state.id == EXTENDED => return Err(de::Error::missing_field("extension")),
            None => {}
        }
        Ok(Self { state, ended })
    }
}

struct FieldsVisitor;

impl<'de> de::Visitor<'de> for FieldsVisitor {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an effect of bevy_buffs")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Fields, A::Error> {
        Fields::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Fields, A::Error> {
        let missing = de::Error::missing_field;
        let state: v1::EffectRecord<_> = fields.next_element()?.ok_or_else(|| missing("state"))?;
        let ended = fields.next_element()?.ok_or_else(|| missing("ended"))?;
        let extension = if state.id == EXTENDED {
            fields.next_element()?
        } else {
            None
        };
        Ok(Fields {
            state,
            ended,
            extension,
        })
    }
}
