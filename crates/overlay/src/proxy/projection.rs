//! Rewrites a MessagePack value for another shape: fields that the shape lacks go, and fields that
//! the value lacks come in empty. All else is copied byte for byte, unknown values included.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use rmp::{Marker, decode, encode};

use super::shape::{Collection, Field, Shape};

#[derive(Default)]
pub struct Projection {
    pub bytes: Vec<u8>,
    /// The paths of the fields that held something and went.
    pub lost: Vec<String>,
}

impl Projection {
    pub fn of(mut value: &[u8], onto: &Shape) -> Result<Self> {
        let mut projection = Self::default();
        projection.copy(&mut value, onto, &mut Vec::new())?;
        Ok(projection)
    }

    fn copy<'a>(
        &mut self,
        input: &mut &[u8],
        shape: &'a Shape,
        path: &mut Vec<&'a str>,
    ) -> Result<()> {
        let marker = Marker::from_u8(*input.first().context(CUT_SHORT)?);
        let is_map = matches!(marker, Marker::FixMap(_) | Marker::Map16 | Marker::Map32);
        let is_array = matches!(
            marker,
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32
        );
        match shape {
            Shape::Object(fields) if is_map => self.copy_object(input, fields, path)?,
            Shape::Many(Collection::Map, element) if is_map => {
                let length = decode::read_map_len(input)?;
                encode::write_map_len(&mut self.bytes, length)?;
                for _ in 0..length {
                    self.bytes.extend(next_value(input)?);
                    self.copy(input, element, path)?;
                }
            }
            Shape::Many(Collection::List | Collection::Set, element) if is_array => {
                let length = decode::read_array_len(input)?;
                encode::write_array_len(&mut self.bytes, length)?;
                for _ in 0..length {
                    self.copy(input, element, path)?;
                }
            }
            Shape::Object(_) | Shape::Many(..) if is_map || is_array => {
                bail!("`{}` has another type than its schema", path.join("."))
            }
            _ => self.bytes.extend(next_value(input)?),
        }
        Ok(())
    }

    fn copy_object<'a>(
        &mut self,
        input: &mut &[u8],
        fields: &'a BTreeMap<String, Field>,
        path: &mut Vec<&'a str>,
    ) -> Result<()> {
        let mut given = BTreeMap::new();
        for _ in 0..decode::read_map_len(input)? {
            let mut name = next_value(input)?;
            decode::read_str_len(&mut name)?;
            given.insert(str::from_utf8(name)?, next_value(input)?);
        }
        encode::write_map_len(&mut self.bytes, fields.len().try_into()?)?;
        for (name, field) in fields {
            encode::write_str(&mut self.bytes, name)?;
            let mut value = given.remove(name.as_str()).unwrap_or_else(|| empty(field));
            path.push(name);
            self.copy(&mut value, &field.shape, path)?;
            path.pop();
        }
        let lost = given
            .into_iter()
            .filter(|(_, value)| ![NULL, NO_ELEMENTS, NO_ENTRIES].contains(value));
        self.lost
            .extend(lost.map(|(name, _)| [&path[..], &[name]].concat().join(".")));
        Ok(())
    }
}

const NULL: &[u8] = &[0xc0];
const NO_ELEMENTS: &[u8] = &[0x90];
const NO_ENTRIES: &[u8] = &[0x80];
const CUT_SHORT: &str = "the value is cut short";

fn empty(field: &Field) -> &'static [u8] {
    match field.shape {
        _ if !field.never_null => NULL,
        Shape::Many(Collection::List | Collection::Set, _) => NO_ELEMENTS,
        _ => NO_ENTRIES,
    }
}

/// Splits off one whole value. `rmp`'s own measure panics at an extension, which an unknown is.
fn next_value<'a>(input: &mut &'a [u8]) -> Result<&'a [u8]> {
    let mut rest = *input;
    let mut pending = 1;
    while pending > 0 {
        let marker = Marker::from_u8(*rest.split_off_first().context(CUT_SHORT)?);
        let mut length = |width: usize| -> Result<usize> {
            let digits = rest.split_off(..width).context(CUT_SHORT)?;
            Ok(digits
                .iter()
                .fold(0, |sum, digit| sum << 8 | usize::from(*digit)))
        };
        use Marker::*;
        let (bytes, values) = match marker {
            FixPos(_) | FixNeg(_) | Null | True | False | Reserved => (0, 0),
            U8 | I8 => (1, 0),
            U16 | I16 | FixExt1 => (2, 0),
            FixExt2 => (3, 0),
            U32 | I32 | F32 => (4, 0),
            FixExt4 => (5, 0),
            U64 | I64 | F64 => (8, 0),
            FixExt8 => (9, 0),
            FixExt16 => (17, 0),
            FixStr(length) => (length.into(), 0),
            Str8 | Bin8 => (length(1)?, 0),
            Str16 | Bin16 => (length(2)?, 0),
            Str32 | Bin32 => (length(4)?, 0),
            Ext8 => (length(1)? + 1, 0),
            Ext16 => (length(2)? + 1, 0),
            Ext32 => (length(4)? + 1, 0),
            FixArray(length) => (0, length.into()),
            Array16 => (0, length(2)?),
            Array32 => (0, length(4)?),
            FixMap(length) => (0, 2 * usize::from(length)),
            Map16 => (0, 2 * length(2)?),
            Map32 => (0, 2 * length(4)?),
        };
        rest.split_off(..bytes).context(CUT_SHORT)?;
        pending = pending + values - 1;
    }
    input
        .split_off(..input.len() - rest.len())
        .context(CUT_SHORT)
}
