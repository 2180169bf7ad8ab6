//! What a type's attributes are, and how each behaves.

mod attribute;
mod describe;
mod normal;
mod stored;
mod validate;

pub use attribute::{Attribute, Effect};
pub use stored::{plan_nulls, plans_nulls};

use crate::diagnostic::Path;
use crate::value::Value;

/// The schema of a resource, a data source, an action or the provider block.
#[derive(Clone)]
pub struct Schema {
    pub version: i64,
    pub system: TypeSystem,
    /// Always an object.
    ty: Type,
}

/// How closely core holds a plan to the configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeSystem {
    /// A plan may fill in defaults and blocks, and state holds `""` or `0` for null.
    Legacy,
    Exact,
}

#[derive(Clone)]
pub enum Type {
    Bool,
    /// A number to Terraform, which we require to be whole.
    Int,
    Number,
    String,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Object(Body),
}

/// The attributes and nested blocks of one block.
#[derive(Clone, Default)]
pub struct Body {
    pub doc: &'static str,
    /// Sorted by name.
    pub(crate) attributes: Vec<Attribute>,
    /// Each rewrites a whole object as the remote system would.
    pub(crate) canonical: Vec<fn(&Value) -> Value>,
}

impl Schema {
    pub fn new(version: i64, system: TypeSystem, mut body: Body) -> Self {
        if system == TypeSystem::Legacy {
            body.give_zeros();
        }
        Self {
            version,
            system,
            ty: Type::Object(body),
        }
    }

    /// For what is never planned: data sources, actions, identities and the provider block.
    pub fn plain(body: Body) -> Self {
        Self::new(0, TypeSystem::Legacy, body)
    }

    pub fn ty(&self) -> &Type {
        &self.ty
    }

    pub fn body(&self) -> &Body {
        self.ty.body().expect("a schema is an object")
    }
}

impl Type {
    /// The body of an object, or of the objects in a list or set.
    pub fn body(&self) -> Option<&Body> {
        match self {
            Self::Object(body) => Some(body),
            Self::List(element) | Self::Set(element) => element.body(),
            _ => None,
        }
    }

    fn body_mut(&mut self) -> Option<&mut Body> {
        match self {
            Self::Object(body) => Some(body),
            Self::List(element) | Self::Set(element) => element.body_mut(),
            _ => None,
        }
    }

    /// The objects that a value of this type is or holds.
    pub(crate) fn objects<'a>(&self, value: &'a Value) -> &'a [Value] {
        match value {
            Value::Map(_) if matches!(self, Self::Object(_)) => std::slice::from_ref(value),
            _ => value.items(),
        }
    }

    pub(crate) fn noun(&self) -> &'static str {
        match self {
            Self::Bool => "true or false",
            Self::Int | Self::Number => "a number",
            Self::String => "a string",
            Self::List(_) | Self::Set(_) => "a list",
            Self::Map(_) | Self::Object(_) => "an object",
        }
    }
}

impl Path {
    pub(crate) fn element(&self, collection: &Type, index: usize) -> Self {
        match collection {
            Type::List(_) => self.index(index),
            Type::Set(_) => self.member(),
            _ => self.clone(),
        }
    }
}

impl Body {
    pub fn new(doc: &'static str, attributes: impl IntoIterator<Item = Attribute>) -> Self {
        let mut body = Self {
            doc,
            ..Self::default()
        };
        attributes.into_iter().for_each(|each| body.add(each));
        body
    }

    /// Adds an attribute, unless there is one of that name.
    pub fn add(&mut self, attribute: Attribute) {
        if let Err(index) = self.position(attribute.name) {
            self.attributes.insert(index, attribute);
        }
    }

    /// Takes in the attributes and rules of another block.
    pub fn merge(&mut self, other: Self) {
        other.attributes.into_iter().for_each(|each| self.add(each));
        self.canonical.extend(other.canonical);
    }

    pub fn with_canonical(mut self, rewrite: fn(&Value) -> Value) -> Self {
        self.canonical.push(rewrite);
        self
    }

    /// The same attributes as results only, as a data source offers those of a resource.
    pub fn computed(self) -> Self {
        let results = self.attributes.into_iter().map(Attribute::into_result);
        Self::new(self.doc, results)
    }

    /// The same, with the optional attribute at each of these paths made `computed` and `reset`.
    pub fn resettable(mut self, paths: &[&[&str]]) -> Self {
        for attribute in &mut self.attributes {
            for path in paths {
                match (path, attribute.ty.body_mut()) {
                    ([name], _) if *name == attribute.name => {
                        *attribute = attribute.clone().computed().reset();
                    }
                    ([name, rest @ ..], Some(body)) if *name == attribute.name => {
                        *body = std::mem::take(body).resettable(&[rest]);
                    }
                    _ => {}
                }
            }
        }
        self
    }

    /// The same for an exact type, where whatever has a default must be computed.
    pub fn computed_defaults(mut self) -> Self {
        for attribute in &mut self.attributes {
            attribute.computed |= !attribute.default.is_null();
            if let Some(body) = attribute.ty.body_mut() {
                *body = std::mem::take(body).computed_defaults();
            }
        }
        self
    }

    pub fn except(mut self, names: &[&str]) -> Self {
        self.attributes.retain(|each| !names.contains(&each.name));
        self
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.position(name).ok().map(|at| &self.attributes[at])
    }

    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The texts in an object that no message may quote.
    pub fn secrets(&self, object: &Value) -> Vec<String> {
        let mut secrets = Vec::new();
        for attribute in &self.attributes {
            let value = object.get(attribute.name);
            if attribute.secret {
                secrets.extend(value.strings().into_iter().map(str::to_owned));
            } else if let Some(body) = attribute.ty.body() {
                let nested = attribute.ty.objects(value).iter();
                secrets.extend(nested.flat_map(|each| body.secrets(each)));
            }
        }
        secrets
    }

    /// An object with the value that `each` gives for each attribute.
    pub(crate) fn object(&self, mut each: impl FnMut(&Attribute) -> Value) -> Value {
        let attributes = self.attributes.iter();
        attributes.map(|one| (one.name, each(one))).collect()
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.attributes.binary_search_by(|each| each.name.cmp(name))
    }
}
