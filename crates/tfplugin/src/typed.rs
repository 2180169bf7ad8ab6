//! Rust types that stand for Terraform's. Null and unknown decode to a type's default.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;

use crate::diagnostic::Path;
use crate::schema::{Attribute, Body, Type};
use crate::value::Value;

/// A struct that is a block. Derive it: the words of `#[tf(…)]` are the methods of [`crate::Attribute`].
pub trait Block: Element {
    fn body() -> Body;
}

/// What a collection may hold.
pub trait Element: Default {
    fn element_type() -> Type;
    fn to_value(&self) -> Value;
    fn from_value(value: &Value) -> Self;
}

/// What a field may hold. As a field, a block is a list of one.
pub trait Attr: Default {
    /// The least and the most blocks.
    const COUNT: (usize, Option<usize>) = (0, None);

    fn ty() -> Type;
    fn encode(&self) -> Value;
    fn decode(value: &Value) -> Self;

    /// What stands for `None`, besides null.
    fn absent() -> Value {
        Value::Null
    }
}

/// Names the field of type `T` in the block `B`. The derive makes one constant for each field.
pub struct Field<B, T> {
    pub name: &'static str,
    types: PhantomData<fn(B) -> T>,
}

/// A block that is an object, not a list of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Single<B>(pub Option<B>);

impl Attribute {
    pub fn of<T: Attr>(name: &'static str, doc: &'static str) -> Self {
        let mut attribute = Self::new(name, doc, T::ty());
        (attribute.min, attribute.max) = T::COUNT;
        attribute
    }
}

impl<B, T> Field<B, T> {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            types: PhantomData,
        }
    }
}

impl<B, T> Clone for Field<B, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B, T> Copy for Field<B, T> {}

/// For a field of the outermost block.
impl<B, T> From<Field<B, T>> for Path {
    fn from(field: Field<B, T>) -> Self {
        Self::default().attribute(field.name)
    }
}

macro_rules! primitives {
    ($($rust:ty: $ty:ident, $read:expr;)*) => {$(
        impl Element for $rust {
            fn element_type() -> Type {
                Type::$ty
            }
            fn to_value(&self) -> Value {
                self.to_owned().into()
            }
            fn from_value(value: &Value) -> Self {
                let read: fn(&Value) -> Self = $read;
                read(value)
            }
        }

        impl Attr for $rust {
            fn ty() -> Type {
                Type::$ty
            }
            fn encode(&self) -> Value {
                self.to_value()
            }
            fn decode(value: &Value) -> Self {
                Self::from_value(value)
            }
        }
    )*};
}

primitives! {
    bool: Bool, |value| *value == Value::Bool(true);
    i32: Int, |value| f64::from_value(value) as i32;
    i64: Int, |value| match value {
        Value::Int(number) => *number,
        other => f64::from_value(other) as i64,
    };
    f64: Number, |value| value.as_f64().unwrap_or_default();
    String: String, |value| value.as_str().unwrap_or_default().to_owned();
}

impl<B: Block> Attr for B {
    const COUNT: (usize, Option<usize>) = (1, Some(1));

    fn ty() -> Type {
        Vec::<B>::ty()
    }
    fn encode(&self) -> Value {
        [self.to_value()].into()
    }
    fn decode(value: &Value) -> Self {
        value.items().first().map(B::from_value).unwrap_or_default()
    }
    fn absent() -> Value {
        Value::List(Vec::new())
    }
}

impl<B: Block> Attr for Single<B> {
    fn ty() -> Type {
        B::element_type()
    }
    fn encode(&self) -> Value {
        self.0.as_ref().map_or(Value::Null, B::to_value)
    }
    fn decode(value: &Value) -> Self {
        Self(matches!(value, Value::Map(_)).then(|| B::from_value(value)))
    }
}

impl<T: Attr> Attr for Option<T> {
    const COUNT: (usize, Option<usize>) = (0, T::COUNT.1);

    fn ty() -> Type {
        T::ty()
    }
    fn encode(&self) -> Value {
        self.as_ref().map_or_else(T::absent, T::encode)
    }
    fn decode(value: &Value) -> Self {
        let is_none = value.is_null() || value.is_unknown() || *value == T::absent();
        (!is_none).then(|| T::decode(value))
    }
}

impl<T: Element> Attr for Vec<T> {
    fn ty() -> Type {
        Type::List(Box::new(T::element_type()))
    }
    fn encode(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
    fn decode(value: &Value) -> Self {
        present(value).map(T::from_value).collect()
    }
}

impl<T: Element + Ord> Attr for BTreeSet<T> {
    fn ty() -> Type {
        Type::Set(Box::new(T::element_type()))
    }
    fn encode(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
    fn decode(value: &Value) -> Self {
        present(value).map(T::from_value).collect()
    }
}

impl<T: Element> Attr for BTreeMap<String, T> {
    fn ty() -> Type {
        Type::Map(Box::new(T::element_type()))
    }
    fn encode(&self) -> Value {
        self.iter().map(|(key, x)| (key, x.to_value())).collect()
    }
    fn decode(value: &Value) -> Self {
        let Value::Map(entries) = value else {
            return Self::new();
        };
        let present = entries.iter().filter(|(_, item)| !item.is_null());
        present
            .map(|(k, x)| (k.clone(), T::from_value(x)))
            .collect()
    }
}

fn present(list: &Value) -> impl Iterator<Item = &Value> {
    list.items().iter().filter(|item| !item.is_null())
}
