//! The game's own data on an entry.

use std::{any::Any, sync::Arc};

use ron::value::RawValue;
use serde::{Deserialize, Deserializer};

use super::set::Pairs;
use crate::definition::DataName;

pub(crate) type AnyData = Arc<dyn Any + Send + Sync>;

#[derive(Clone, Debug)]
pub(crate) enum DataValue {
    /// RON, until the plugin parses it as the type that is registered under its name.
    Written(Box<RawValue>),
    Typed(AnyData),
}

impl DataValue {
    pub(crate) fn get<T: 'static>(&self) -> Option<&T> {
        match self {
            Self::Written(_) => None,
            Self::Typed(value) => value.downcast_ref(),
        }
    }
}

impl<'de> Deserialize<'de> for DataValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::deserialize(deserializer).map(Self::Written)
    }
}

pub(crate) type EntryData = Pairs<DataName, DataValue>;
