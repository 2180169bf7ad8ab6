//! Which provider answers for a type. A pure function of what the two declare.

use anyhow::Result;
use prost::Message;
use tfplugin::proto::{ActionSchema, Function, ResourceIdentitySchema, Schema};

use super::declarations::{Declarations, Encoded, Index, Listing};
use super::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Resource,
    DataSource,
    Ephemeral,
    List,
    Action,
    Function,
}

impl Kind {
    /// The type as users write it.
    pub fn subject(self, name: &str) -> String {
        match self {
            Self::DataSource => format!("data.{name}"),
            _ => name.to_owned(),
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Route {
    Ours {
        inward: Side,
        outward: Side,
    },
    Official,
    /// We have the type, but the official one has more, which this says.
    FallBack(String),
}

/// The shapes that one provider expects.
#[derive(Debug, Default, PartialEq)]
pub struct Side {
    pub value: Option<Shape>,
    pub identity: Option<Shape>,
}

pub struct Routes {
    ours: Declared,
    official: Declared,
}

impl Routes {
    pub fn new(ours: &Declarations, official: &Declarations) -> Result<Self> {
        Ok(Self {
            ours: Declared::new(ours)?,
            official: Declared::new(official)?,
        })
    }

    pub fn official(&self) -> &Index {
        &self.official.index
    }

    pub fn our_provider_block(&self) -> Result<Shape> {
        Ok(Shape::from(&Schema::decode(
            self.ours.index.provider.clone(),
        )?))
    }

    pub fn route(&self, kind: Kind, name: &str) -> Result<Route> {
        let (Some(ours), Some(official)) = (
            self.ours.describe(kind, name)?,
            self.official.describe(kind, name)?,
        ) else {
            return Ok(Route::Official);
        };
        if let Some(lack) = ours.lack(&official) {
            return Ok(Route::FallBack(lack));
        }
        if kind != Kind::List {
            return Ok(Route::Ours {
                inward: ours.side,
                outward: official.side,
            });
        }
        // A list is asked in its own shape, and answers in the resource's.
        Ok(match self.route(Kind::Resource, name)? {
            Route::Ours { outward, .. } => Route::Ours {
                inward: ours.side,
                outward,
            },
            other => other,
        })
    }
}

struct Declared {
    index: Index,
    identities: Encoded,
}

#[derive(Default)]
struct Description {
    side: Side,
    version: i64,
    identity_version: i64,
    /// A function's parameter types, then its result's.
    signature: Vec<Vec<u8>>,
}

impl Declared {
    fn new(declarations: &Declarations) -> Result<Self> {
        Ok(Self {
            index: Index::decode(declarations.schema.clone())?,
            identities: Listing::decode(declarations.identities.clone())?.entries,
        })
    }

    fn describe(&self, kind: Kind, name: &str) -> Result<Option<Description>> {
        let section = match kind {
            Kind::Resource => &self.index.resources,
            Kind::DataSource => &self.index.data_sources,
            Kind::Ephemeral => &self.index.ephemeral_resources,
            Kind::List => &self.index.list_resources,
            Kind::Action => &self.index.actions,
            Kind::Function => &self.index.functions,
        };
        let Some(encoded) = section.get(name).cloned() else {
            return Ok(None);
        };
        let mut description = Description::default();
        let schema = match kind {
            Kind::Function => {
                let function = Function::decode(encoded)?;
                let parameters = function
                    .parameters
                    .into_iter()
                    .chain(function.variadic_parameter);
                let result = function.r#return.map(|result| result.r#type);
                description.signature = parameters
                    .map(|parameter| parameter.r#type)
                    .chain(result)
                    .collect();
                return Ok(Some(description));
            }
            Kind::Action => ActionSchema::decode(encoded)?.schema.unwrap_or_default(),
            _ => Schema::decode(encoded)?,
        };
        description.version = schema.version;
        description.side.value = Some(Shape::from(&schema));
        if let Some(identity) = self.identities.get(name).filter(|_| kind == Kind::Resource) {
            let identity = ResourceIdentitySchema::decode(identity.clone())?;
            description.identity_version = identity.version;
            description.side.identity = Some(Shape::from(&identity));
        }
        Ok(Some(description))
    }
}

impl Description {
    fn lack(&self, official: &Self) -> Option<String> {
        if self.signature != official.signature {
            return Some("has another signature".to_owned());
        }
        // State carries the official version number, so our state must mean the same by it.
        if self.version != official.version {
            return Some(format!("keeps version {} of its state", official.version));
        }
        let identity_fits = official.side.identity.as_ref().is_none_or(|theirs| {
            self.identity_version == official.identity_version
                && self
                    .side
                    .identity
                    .as_ref()
                    .is_some_and(|ours| ours.lack(theirs).is_none())
        });
        if !identity_fits {
            return Some("has another resource identity".to_owned());
        }
        self.side
            .value
            .as_ref()?
            .lack(official.side.value.as_ref()?)
    }
}
