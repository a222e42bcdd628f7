//! A hash of serde data. `std::hash` would differ with the width of a pointer and the order of bytes.

use std::fmt::Error;

use serde::{Serialize, Serializer, ser};

use crate::engine::rule::scramble;

#[derive(Default)]
pub(super) struct Digest(u64);

impl Digest {
    pub(super) fn add(&mut self, value: &impl Serialize) {
        // None of the saved forms fails.
        _ = value.serialize(self);
    }

    pub(super) fn finish(self) -> u64 {
        scramble(self.0)
    }

    #[inline]
    fn mix(&mut self, word: u64) -> Result<(), Error> {
        self.0 = (self.0.rotate_left(23) ^ word)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .wrapping_add(1);
        Ok(())
    }
}

macro_rules! words {
    ($($method:ident($($name:tt: $kind:ty),*) => $word:expr;)*) => {$(
        fn $method(self, $($name: $kind),*) -> Result<(), Error> {
            self.mix($word)
        }
    )*};
}

macro_rules! compounds {
    ($($method:ident($($name:tt: $kind:ty),*) => $word:expr;)*) => {$(
        fn $method(self, $($name: $kind),*) -> Result<Self, Error> {
            self.mix($word).map(|()| self)
        }
    )*};
}

impl Serializer for &mut Digest {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    words! {
        serialize_bool(value: bool) => value.into();
        serialize_i8(value: i8) => value as u64;
        serialize_i16(value: i16) => value as u64;
        serialize_i32(value: i32) => value as u64;
        serialize_i64(value: i64) => value as u64;
        serialize_u8(value: u8) => value.into();
        serialize_u16(value: u16) => value.into();
        serialize_u32(value: u32) => value.into();
        serialize_u64(value: u64) => value;
        serialize_u128(value: u128) => value as u64 ^ scramble((value >> 64) as u64);
        serialize_f32(value: f32) => value.to_bits().into();
        serialize_f64(value: f64) => value.to_bits();
        serialize_char(value: char) => value.into();
        serialize_none() => u64::MAX;
        serialize_unit() => 0;
        serialize_unit_struct(_: &str) => 0;
        serialize_unit_variant(_: &str, index: u32, _: &str) => index.into();
    }

    compounds! {
        serialize_seq(_: Option<usize>) => 1;
        serialize_tuple(_: usize) => 2;
        serialize_tuple_struct(_: &str, _: usize) => 3;
        serialize_tuple_variant(_: &str, index: u32, _: &str, _: usize) => index.into();
        serialize_map(_: Option<usize>) => 4;
        serialize_struct(_: &str, _: usize) => 5;
        serialize_struct_variant(_: &str, index: u32, _: &str, _: usize) => index.into();
    }

    fn serialize_str(self, text: &str) -> Result<(), Error> {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<(), Error> {
        self.mix(bytes.len() as u64)?;
        bytes.chunks(8).try_for_each(|chunk| {
            self.mix(
                chunk
                    .iter()
                    .fold(0, |word, &byte| word << 8 | u64::from(byte)),
            )
        })
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        index: u32,
        _: &str,
        value: &T,
    ) -> Result<(), Error> {
        self.mix(index.into()).and_then(|()| value.serialize(self))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! members {
    ($($kind:ident { $($method:ident($($key:ty)?)),* })*) => {$(
        impl ser::$kind for &mut Digest {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Result<(), Error> {
                value.serialize(&mut **self)
            })*

            fn end(self) -> Result<(), Error> {
                self.mix(6)
            }
        }
    )*};
}

members! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(&str) }
    SerializeStructVariant { serialize_field(&str) }
}
