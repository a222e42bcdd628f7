//! Declaring a struct of the schema, with a getter and a `with_` method for each field.

/// Each field starts with its sort:
///
/// | Sort | Holds | Its `with_` method | Its getter gives |
/// |---|---|---|---|
/// | `value` | `T`, or its default | Sets it | `T` |
/// | `flag` | `bool` | Turns it on | `bool` |
/// | `maybe` | `Option<T>` | Sets it | `Option<T>` |
/// | `maybe_ref` | `Option<T>` | Sets it | `Option<&T>` |
/// | `list` | `Vec<T>` | Adds one | `&[T]` |
///
/// The fields after `..` get no methods. Every struct gets `blank`, with all defaults.
macro_rules! schema {
    (
        $(#[$meta:meta])*
        $name:ident {
            $($(#[doc = $doc:literal])* $sort:ident $field:ident $(as $ron:literal)?: $type:ty => $with:ident,)*
            ..
            $($(#[$own_meta:meta])* $own:ident: $own_type:ty $(= $own_default:expr)?,)*
        }
    ) => {
        #[derive(Clone, Debug, serde::Deserialize)]
        $(#[$meta])*
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $(#[serde(default $(, rename = $ron)?)] pub(crate) $field: schema!(@type $sort $type),)*
            $($(#[$own_meta])* pub(crate) $own: $own_type,)*
        }

        impl $name {
            fn blank() -> Self {
                Self {
                    $($field: Default::default(),)*
                    $($own: schema!(@default $($own_default)?),)*
                }
            }

            $(schema!(@methods $sort [$($doc)*] $field $with $type);)*
        }
    };
    (@default) => { Default::default() };
    (@default $value:expr) => { $value };
    (@type maybe $type:ty) => { Option<$type> };
    (@type maybe_ref $type:ty) => { Option<$type> };
    (@type list $type:ty) => { Vec<$type> };
    (@type $plain:ident $type:ty) => { $type };
    (@methods flag [$($doc:literal)*] $field:ident $with:ident $type:ty) => {
        schema!(@get [$($doc)*] $field bool, |it: &Self| it.$field);

        #[doc = concat!("Turns on [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $with(mut self) -> Self {
            self.$field = true;
            self
        }
    };
    (@methods value $doc:tt $field:ident $with:ident $type:ty) => {
        schema!(@get $doc $field $type, |it: &Self| it.$field);
        schema!(@set "Sets" $field $with $type, |it: &mut Self, value| it.$field = value);
    };
    (@methods maybe $doc:tt $field:ident $with:ident $type:ty) => {
        schema!(@get $doc $field Option<$type>, |it: &Self| it.$field);
        schema!(@set "Sets" $field $with $type, |it: &mut Self, value| it.$field = Some(value));
    };
    (@methods maybe_ref $doc:tt $field:ident $with:ident $type:ty) => {
        schema!(@get $doc $field Option<&$type>, |it: &Self| it.$field.as_ref());
        schema!(@set "Sets" $field $with $type, |it: &mut Self, value| it.$field = Some(value));
    };
    (@methods list $doc:tt $field:ident $with:ident $type:ty) => {
        schema!(@get $doc $field &[$type], |it: &Self| &it.$field);
        schema!(@set "Adds one to" $field $with $type, |it: &mut Self, value| it.$field.push(value));
    };
    (@get [$($doc:literal)*] $field:ident $result:ty, |$it:ident: &Self| $read:expr) => {
        $(#[doc = $doc])*
        #[inline]
        pub fn $field(&self) -> $result {
            let $it = self;
            $read
        }
    };
    (@set $verb:literal $field:ident $with:ident $type:ty, |$it:ident: &mut Self, $value:ident| $write:expr) => {
        #[doc = concat!($verb, " [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $with(mut self, value: impl Into<$type>) -> Self {
            let ($it, $value) = (&mut self, value.into());
            $write;
            self
        }
    };
}

pub(super) use schema;
