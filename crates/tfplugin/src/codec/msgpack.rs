//! Message pack, in which values travel.

use rmp::encode::{self, ByteBuf};
use rmp::{Marker, decode};

use super::CodecError;
use crate::schema::{Body, Type};
use crate::value::{Fraction, Value};

/// Extension 0 with a body of one byte.
const UNKNOWN: [u8; 3] = [0xd4, 0, 0];

impl Value {
    /// Recursion follows the type, so no input can nest deeper than the schema does.
    pub fn from_msgpack(ty: &Type, mut bytes: &[u8]) -> Result<Self, CodecError> {
        let value = read(ty, &mut bytes)?;
        if !bytes.is_empty() {
            return Err(CodecError::expected("the end of the value"));
        }
        Ok(value)
    }

    /// Writes exactly the type's attributes: one that the value lacks is null, or no blocks.
    pub fn to_msgpack(&self, ty: &Type) -> Vec<u8> {
        let mut out = ByteBuf::new();
        write(ty, self, &mut out);
        out.into_vec()
    }
}

fn read(ty: &Type, input: &mut &[u8]) -> Result<Value, CodecError> {
    let misfit = || CodecError::expected(ty.noun());
    let marker = Marker::from_u8(*input.first().ok_or_else(misfit)?);
    match (marker, ty) {
        (Marker::Null, _) => take(input, 1).map(|_| Value::Null),
        (
            Marker::FixExt1
            | Marker::FixExt2
            | Marker::FixExt4
            | Marker::FixExt8
            | Marker::FixExt16
            | Marker::Ext8
            | Marker::Ext16
            | Marker::Ext32,
            _,
        ) => {
            // The body only narrows down what the value may turn out to be.
            let extension = decode::read_ext_meta(input).map_err(|_| misfit())?;
            take(input, extension.size).map(|_| Value::Unknown)
        }
        (_, Type::Bool) => decode::read_bool(input).map(Value::Bool).or(Err(misfit())),
        (_, Type::Int | Type::Number) => read_number(marker, input).ok_or_else(misfit),
        (_, Type::String) => read_text(input).map(Value::from),
        (_, Type::List(element) | Type::Set(element)) => {
            let length = decode::read_array_len(input).map_err(|_| misfit())?;
            let items = (0..length).map(|_| read(element, input));
            items.collect::<Result<_, _>>().map(Value::List)
        }
        (_, Type::Map(element)) => {
            let length = decode::read_map_len(input).map_err(|_| misfit())?;
            let entry = |_| Ok((read_text(input)?, read(element, input)?));
            (0..length).map(entry).collect()
        }
        (_, Type::Object(body)) => {
            let length = decode::read_map_len(input).map_err(|_| misfit())?;
            (0..length).map(|_| read_attribute(body, input)).collect()
        }
    }
}

fn read_attribute(body: &Body, input: &mut &[u8]) -> Result<(&'static str, Value), CodecError> {
    let attribute = body.attribute(read_text(input)?);
    let attribute = attribute.ok_or(CodecError::expected("an attribute of the schema"))?;
    let value = read(&attribute.ty, input).map_err(|error| error.within(attribute.name))?;
    Ok((attribute.name, value))
}

fn read_number(marker: Marker, input: &mut &[u8]) -> Option<Value> {
    match marker {
        Marker::F32 => Some(f64::from(decode::read_f32(input).ok()?).into()),
        Marker::F64 => Some(decode::read_f64(input).ok()?.into()),
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
            Value::parse_number(read_text(input).ok()?)
        }
        _ => {
            let wide: i128 = decode::read_int(input).ok()?;
            Some(i64::try_from(wide).map_or_else(|_| (wide as f64).into(), Value::Int))
        }
    }
}

fn read_text<'a>(input: &mut &'a [u8]) -> Result<&'a str, CodecError> {
    let length = decode::read_str_len(input).or(Err(CodecError::expected("a string")))?;
    str::from_utf8(take(input, length)?).or(Err(CodecError::expected("UTF-8 text")))
}

fn take<'a>(input: &mut &'a [u8], length: u32) -> Result<&'a [u8], CodecError> {
    let taken = input.split_off(..length as usize);
    taken.ok_or(CodecError::expected("more bytes"))
}

fn write(ty: &Type, value: &Value, out: &mut ByteBuf) {
    match (value, ty) {
        (Value::Unknown, _) => out.as_mut_vec().extend(UNKNOWN),
        (Value::Bool(flag), _) => drop(encode::write_bool(out, *flag)),
        (Value::Int(number), _) => drop(encode::write_sint(out, *number)),
        // Core holds 0.1 as a decimal, which no binary float equals.
        (Value::Fraction(Fraction(number)), _) => drop(encode::write_str(out, &number.to_string())),
        (Value::String(text), _) => drop(encode::write_str(out, text)),
        (Value::List(items), Type::List(element) | Type::Set(element)) => {
            _ = encode::write_array_len(out, items.len() as u32);
            items.iter().for_each(|item| write(element, item, out));
        }
        (Value::Map(entries), Type::Map(element)) => {
            _ = encode::write_map_len(out, entries.len() as u32);
            for (key, item) in entries {
                _ = encode::write_str(out, key);
                write(element, item, out);
            }
        }
        (Value::Map(_), Type::Object(body)) => {
            _ = encode::write_map_len(out, body.attributes.len() as u32);
            for attribute in &body.attributes {
                _ = encode::write_str(out, attribute.name);
                match value.get(attribute.name) {
                    Value::Null => write(&attribute.ty, &attribute.nothing(), out),
                    item => write(&attribute.ty, item, out),
                }
            }
        }
        _ => drop(encode::write_nil(out)),
    }
}
