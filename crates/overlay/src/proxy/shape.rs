//! The structure of a type's values, and whether ours can hold all that the official one can.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use tfplugin::proto::{NestingMode, ResourceIdentitySchema, Schema, SchemaBlock};

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Anything that we need not look into, by the name of its type.
    Opaque(String),
    Many(Collection, Box<Shape>),
    Object(BTreeMap<String, Field>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collection {
    List,
    Set,
    Map,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub shape: Shape,
    /// Core gives a block that is left out as an empty collection, and an attribute as null.
    pub never_null: bool,
    usage: Usage,
    write_only: bool,
    most: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Usage {
    ReadOnly,
    Optional,
    Required,
}

impl Shape {
    /// The first thing in `official` that `self` cannot take, in words.
    pub fn lack(&self, official: &Self) -> Option<String> {
        self.lack_at("", official)
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        match self {
            Self::Object(fields) => fields.get(name),
            Self::Many(_, element) => element.field(name),
            Self::Opaque(_) => None,
        }
    }

    fn lack_at(&self, path: &str, official: &Self) -> Option<String> {
        let within = |name: &str| format!("{path}.{name}").trim_start_matches('.').to_owned();
        match (self, official) {
            (Self::Many(our_kind, ours), Self::Many(kind, theirs)) if our_kind == kind => {
                ours.lack_at(path, theirs)
            }
            (Self::Object(ours), Self::Object(theirs)) => {
                let lack = theirs
                    .iter()
                    .find_map(|(name, theirs)| match ours.get(name) {
                        Some(ours) => ours.lack_at(&within(name), theirs),
                        None => Some(format!("has `{}`", within(name))),
                    });
                lack.or_else(|| {
                    let mut added = ours.iter().filter(|(name, _)| !theirs.contains_key(*name));
                    let (name, _) = added.find(|(_, field)| field.usage == Usage::Required)?;
                    Some(format!("does without `{}`", within(name)))
                })
            }
            _ => (self != official).then(|| format!("gives `{path}` another type")),
        }
    }

    fn of_block(block: Option<&SchemaBlock>) -> Self {
        let Some(block) = block else {
            return Self::Object(BTreeMap::new());
        };
        let attributes = block.attributes.iter().map(|attribute| {
            let field = Field {
                usage: match (attribute.required, attribute.optional) {
                    (true, _) => Usage::Required,
                    (_, true) => Usage::Optional,
                    _ => Usage::ReadOnly,
                },
                write_only: attribute.write_only,
                ..Field::new(Self::of_encoded_type(&attribute.r#type))
            };
            (attribute.name.clone(), field)
        });
        let blocks = block.block_types.iter().map(|nested| {
            let element = Self::of_block(nested.block.as_ref());
            let shape = match nested.nesting() {
                NestingMode::List => Self::Many(Collection::List, element.into()),
                NestingMode::Set => Self::Many(Collection::Set, element.into()),
                NestingMode::Map => Self::Many(Collection::Map, element.into()),
                _ => element,
            };
            let field = Field {
                never_null: nested.nesting() != NestingMode::Single,
                usage: if nested.min_items > 0 {
                    Usage::Required
                } else {
                    Usage::Optional
                },
                most: if nested.max_items > 0 {
                    nested.max_items
                } else {
                    i64::MAX
                },
                ..Field::new(shape)
            };
            (nested.type_name.clone(), field)
        });
        Self::Object(attributes.chain(blocks).collect())
    }

    fn of_encoded_type(json: &[u8]) -> Self {
        Self::of_type(&serde_json::from_slice(json).unwrap_or_default())
    }

    fn of_type(json: &Json) -> Self {
        let many = |kind| Self::Many(kind, Self::of_type(&json[1]).into());
        match (json[0].as_str(), json[1].as_object()) {
            (Some("list"), _) => many(Collection::List),
            (Some("set"), _) => many(Collection::Set),
            (Some("map"), _) => many(Collection::Map),
            (Some("object"), Some(fields)) => {
                let field =
                    |(name, json): (&String, _)| (name.clone(), Field::new(Self::of_type(json)));
                Self::Object(fields.iter().map(field).collect())
            }
            _ => Self::Opaque(json.to_string()),
        }
    }
}

impl From<&Schema> for Shape {
    fn from(schema: &Schema) -> Self {
        Self::of_block(schema.block.as_ref())
    }
}

impl From<&ResourceIdentitySchema> for Shape {
    fn from(schema: &ResourceIdentitySchema) -> Self {
        let fields = schema.identity_attributes.iter().map(|attribute| {
            (
                attribute.name.clone(),
                Field::new(Self::of_encoded_type(&attribute.r#type)),
            )
        });
        Self::Object(fields.collect())
    }
}

impl Field {
    /// The official provider's older framework marks these as arguments, and ignores what they say.
    const SETTABLE_BY_ACCIDENT: [&str; 2] = ["id", "tags_all"];

    fn new(shape: Shape) -> Self {
        Self {
            shape,
            never_null: false,
            usage: Usage::Optional,
            write_only: false,
            most: i64::MAX,
        }
    }

    fn lack_at(&self, path: &str, official: &Self) -> Option<String> {
        match (self.usage, official.usage) {
            (Usage::ReadOnly, Usage::Optional | Usage::Required)
                if !Self::SETTABLE_BY_ACCIDENT.contains(&path) =>
            {
                Some(format!("lets you set `{path}`"))
            }
            (Usage::Required, Usage::Optional | Usage::ReadOnly) => {
                Some(format!("does without `{path}`"))
            }
            _ if official.most > self.most => Some(format!("allows more `{path}` blocks")),
            _ if official.write_only != self.write_only => {
                Some(format!("differs on whether `{path}` is write-only"))
            }
            _ => self.shape.lack_at(path, &official.shape),
        }
    }
}
