//! What the entries of all sections have in common.

use super::data::EntryData;
use crate::definition::{Formula, Id, Scope};

/// The formulas of a definition.
pub(crate) trait HasFormulas {
    /// Each with the name of its field.
    fn formulas(&self) -> impl Iterator<Item = (&'static str, Scope, &Formula)>;
    fn formulas_mut(&mut self) -> impl Iterator<Item = &mut Formula>;
}

/// What the tables need of any definition.
pub(crate) trait Entry: Clone + HasFormulas {
    type Id: Id;

    fn id(&self) -> Self::Id;
    fn set_id(&mut self, id: Self::Id);
    fn formerly(&self) -> &[Self::Id];
    fn data_mut(&mut self) -> &mut EntryData;
}

/// Declares a definition with the fields that every entry has. Serde's `flatten` would do this,
/// but it loses RON's struct syntax and its positions in errors.
macro_rules! entry {
    ($(#[$doc:meta])* $name:ident($id:ident) { $($fields:tt)* }) => {
        schema! {
            $(#[$doc])*
            $name {
                /// The ids that older saves know this by.
                list formerly: $id => with_formerly,
                $($fields)*
                /// Set from the key of the entry.
                #[serde(skip)]
                id: Option<$id>,
                name: Option<String>,
                description: Option<String>,
                icon: Option<String>,
                #[serde(default)]
                data: $crate::definition::schema::data::EntryData,
            }
        }

        impl $name {
            fn named(id: $id) -> Self {
                Self { id: Some(id), ..Self::blank() }
            }

            /// Sets the name shown to players.
            #[must_use]
            pub fn with_name(mut self, name: impl Into<String>) -> Self {
                self.name = Some(name.into());
                self
            }

            /// Sets the text shown to players.
            #[must_use]
            pub fn with_description(mut self, description: impl Into<String>) -> Self {
                self.description = Some(description.into());
                self
            }

            /// Sets the asset path of the icon.
            #[must_use]
            pub fn with_icon(mut self, path: impl Into<String>) -> Self {
                self.icon = Some(path.into());
                self
            }

            /// Adds a value of the game's own, of the type that is registered under `name`.
            #[must_use]
            pub fn with_data(
                mut self,
                name: impl Into<$crate::definition::DataName>,
                value: impl Send + Sync + 'static,
            ) -> Self {
                let value = $crate::definition::schema::data::DataValue::Typed(std::sync::Arc::new(value));
                self.data.0.push((name.into(), value));
                self
            }

            /// The game's own value of this type, which was given to
            /// [`register_data`](crate::BuffsAppExt::register_data).
            pub fn data<T: 'static>(&self) -> Option<&T> {
                self.data.0.iter().find_map(|(_, value)| value.get())
            }

            /// The id.
            pub fn id(&self) -> $id {
                self.id.unwrap_or($id::new(""))
            }

            /// The name shown to players, or else the id.
            pub fn name(&self) -> &str {
                self.name.as_deref().unwrap_or(self.id().as_str())
            }

            /// The text shown to players.
            pub fn description(&self) -> Option<&str> {
                self.description.as_deref()
            }

            /// The asset path of the icon.
            pub fn icon(&self) -> Option<&str> {
                self.icon.as_deref()
            }
        }

        impl $crate::definition::schema::entry::Entry for $name {
            type Id = $id;

            fn id(&self) -> $id {
                self.id()
            }

            fn set_id(&mut self, id: $id) {
                self.id = Some(id);
            }

            fn formerly(&self) -> &[$id] {
                &self.formerly
            }

            fn data_mut(&mut self) -> &mut $crate::definition::schema::data::EntryData {
                &mut self.data
            }
        }
    };
}

pub(super) use entry;
