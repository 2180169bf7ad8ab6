//! Terraform's values.

use std::cmp::Ordering;
use std::collections::BTreeMap;

/// A value of any type. Sets are lists and objects are maps: the schema tells them apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    #[default]
    Null,
    /// Known only after apply.
    Unknown,
    Bool(bool),
    Int(i64),
    /// Never a whole number that `Int` could hold, so that each number has one form.
    Fraction(Fraction),
    String(String),
    List(Vec<Value>),
    Map(BTreeMap<String, Value>),
}

#[derive(Clone, Copy, Debug)]
pub struct Fraction(pub(crate) f64);

impl Value {
    /// One object with the attributes of several.
    pub fn merged(objects: impl IntoIterator<Item = Self>) -> Self {
        let attributes = objects.into_iter().flat_map(|object| match object {
            Self::Map(entries) => entries,
            _ => BTreeMap::new(),
        });
        Self::Map(attributes.collect())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// Whether no part of it is unknown.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::List(items) => items.iter().all(Self::is_known),
            Self::Map(entries) => entries.values().all(Self::is_known),
            _ => true,
        }
    }

    /// Whether it is null, or what old state holds in place of null.
    pub fn is_zero(&self) -> bool {
        match self {
            Self::Null | Self::Bool(false) | Self::Int(0) => true,
            Self::String(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
            _ => false,
        }
    }

    /// An attribute of an object. Every attribute of an unknown object is unknown.
    pub fn get(&self, name: &str) -> &Self {
        match self {
            Self::Map(entries) => entries.get(name).unwrap_or(&Self::Null),
            Self::Unknown => &Self::Unknown,
            _ => &Self::Null,
        }
    }

    /// Sets an attribute. Anything but an object first becomes an empty one.
    pub fn set(&mut self, name: &str, value: impl Into<Self>) {
        match self {
            Self::Map(entries) => drop(entries.insert(name.to_owned(), value.into())),
            other => *other = Self::Map([(name.to_owned(), value.into())].into()),
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Fraction(Fraction(number)) => Some(*number),
            _ => None,
        }
    }

    /// The same value, with each unknown part taken from the same place in `source`.
    pub fn filled_from(&self, source: &Self) -> Self {
        match self {
            Self::Unknown => source.clone(),
            Self::List(items) => {
                let sources = source.items().iter().chain(std::iter::repeat(&Self::Null));
                let filled = items.iter().zip(sources);
                Self::List(filled.map(|(item, from)| item.filled_from(from)).collect())
            }
            Self::Map(entries) => entries
                .iter()
                .map(|(name, value)| (name, value.filled_from(source.get(name))))
                .collect(),
            known => known.clone(),
        }
    }

    /// Every string within it, map keys aside.
    pub fn strings(&self) -> Vec<&str> {
        match self {
            Self::String(text) => vec![text],
            Self::List(items) => items.iter().flat_map(Self::strings).collect(),
            Self::Map(entries) => entries.values().flat_map(Self::strings).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn parse_number(text: &str) -> Option<Self> {
        let fraction = || text.parse::<f64>().ok().filter(|n| n.is_finite());
        let whole = text.parse().ok().map(Self::Int);
        whole.or_else(|| fraction().map(Self::from))
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Int(number.into())
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if !number.is_finite() {
            Self::Null
        } else if number.fract() == 0.0 && number.abs() < i64::MAX as f64 {
            Self::Int(number as i64)
        } else {
            Self::Fraction(Fraction(number))
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<K: ToString> FromIterator<(K, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        let named = entries.into_iter();
        Self::Map(named.map(|(key, value)| (key.to_string(), value)).collect())
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Fraction {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Fraction {}
