//! Parsing and checking the game's own data, by the types that it has registered.

use std::{
    any::{TypeId, type_name},
    collections::BTreeMap,
    sync::Arc,
};

use bevy::{platform::collections::HashSet, prelude::*};
use serde::de::DeserializeOwned;

use super::{error::unknown, validate::Check};
use crate::definition::{
    DataName, DefinitionSet, Mistake, ron_options,
    schema::{
        data::{AnyData, DataValue},
        entry::Entry,
    },
};

#[derive(Resource, Default)]
pub(crate) struct DataTypes {
    types: BTreeMap<DataName, DataType>,
    /// For a tool or a server that lacks some of the game's types.
    pub(crate) skips_unregistered: bool,
}

struct DataType {
    id: TypeId,
    name: &'static str,
    parse: fn(&str) -> Result<AnyData, String>,
}

impl DataTypes {
    /// Data is read by type, so a name and a type can only be paired with each other.
    pub(crate) fn register<T: DeserializeOwned + Send + Sync + 'static>(&mut self, name: DataName) {
        let id = TypeId::of::<T>();
        let conflicts =
            |(other, known): &(&DataName, &DataType)| (**other == name) != (known.id == id);
        if let Some((other, known)) = self.types.iter().find(conflicts) {
            let (new, old) = (type_name::<T>(), known.name);
            return error!("{new} cannot be the data \"{name}\": {old} is already \"{other}\"");
        }
        let known = DataType {
            id,
            name: type_name::<T>(),
            parse: parse::<T>,
        };
        self.types.insert(name, known);
    }

    /// Gives the values of a set their types, and adds what is wrong with them to `mistakes`.
    pub(crate) fn parse_set(&self, set: &mut DefinitionSet, mistakes: &mut Vec<Mistake>) {
        let mut sections = std::mem::take(&mut set.sections);
        self.parse_entries(set, &mut sections.stats, mistakes);
        self.parse_entries(set, &mut sections.effects, mistakes);
        self.parse_entries(set, &mut sections.cooldowns, mistakes);
        self.parse_entries(set, &mut sections.pools, mistakes);
        self.parse_entries(set, &mut sections.kinds, mistakes);
        self.parse_entries(set, &mut sections.hits, mistakes);
        set.sections = sections;
    }

    fn parse_entries<E: Entry>(
        &self,
        set: &DefinitionSet,
        entries: &mut [E],
        mistakes: &mut Vec<Mistake>,
    ) {
        for entry in entries {
            let (mut seen, mut problems) = (HashSet::new(), Vec::new());
            for (name, value) in &mut entry.data_mut().0 {
                if !seen.insert(*name) {
                    problems.push(format!("\"{name}\" is given twice"));
                }
                problems.extend(self.parse_value(*name, value).err());
            }
            for problem in problems {
                Check::new(set, entry, mistakes).fail(format_args!("data: {problem}"));
            }
        }
    }

    fn parse_value(&self, name: DataName, value: &mut DataValue) -> Result<(), String> {
        let Some(known) = self.types.get(&name) else {
            if self.skips_unregistered {
                return Ok(());
            }
            let fix = match unknown(name, self.types.keys().copied()).nearest {
                Some(nearest) => format!("the nearest is \"{nearest}\""),
                None => "give one to `register_data`".into(),
            };
            return Err(format!("no type is registered as \"{name}\"; {fix}"));
        };
        match value {
            DataValue::Written(ron) => {
                let parsed = (known.parse)(ron.get_ron());
                *value = DataValue::Typed(parsed.map_err(|why| format!("\"{name}\": {why}"))?);
            }
            DataValue::Typed(typed) if (**typed).type_id() != known.id => {
                return Err(format!("\"{name}\": the value is not a {}", known.name));
            }
            DataValue::Typed(_) => {}
        }
        Ok(())
    }
}

fn parse<T: DeserializeOwned + Send + Sync + 'static>(ron: &str) -> Result<AnyData, String> {
    let mut input = ron::Deserializer::from_str_with_options(ron, &ron_options())
        .map_err(|error| error.code.to_string())?;
    let value: T =
        serde_path_to_error::deserialize(&mut input).map_err(|error| error.to_string())?;
    input.end().map_err(|error| error.to_string())?;
    Ok(Arc::new(value))
}
