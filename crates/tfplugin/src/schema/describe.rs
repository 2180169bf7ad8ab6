//! Schemas as the protocol describes them.

use serde_json::{Value as Json, json};

use super::{Attribute, Body, Schema, Type, TypeSystem};
use crate::check::Check;
use crate::proto;

const MARKDOWN: i32 = proto::StringKind::Markdown as i32;

impl Schema {
    pub(crate) fn describe(&self) -> proto::Schema {
        proto::Schema {
            version: self.version,
            block: Some(self.body().describe(self.system)),
        }
    }

    pub(crate) fn describe_identity(&self) -> proto::ResourceIdentitySchema {
        let describe = |attribute: &Attribute| proto::IdentityAttribute {
            name: attribute.name.to_owned(),
            r#type: attribute.ty.describe(),
            required_for_import: attribute.required,
            optional_for_import: !attribute.required,
            description: attribute.doc.to_owned(),
        };
        proto::ResourceIdentitySchema {
            version: self.version,
            identity_attributes: self.body().attributes.iter().map(describe).collect(),
        }
    }
}

impl Type {
    pub(crate) fn describe(&self) -> Vec<u8> {
        self.to_json().to_string().into_bytes()
    }

    fn to_json(&self) -> Json {
        match self {
            Self::Bool => "bool".into(),
            Self::Int | Self::Number => "number".into(),
            Self::String => "string".into(),
            Self::List(element) => json!(["list", element.to_json()]),
            Self::Set(element) => json!(["set", element.to_json()]),
            Self::Map(element) => json!(["map", element.to_json()]),
            Self::Object(body) => {
                let attributes = body.attributes.iter();
                let types: Json = attributes.map(|x| (x.name, x.ty.to_json())).collect();
                json!(["object", types])
            }
        }
    }
}

impl Body {
    fn describe(&self, system: TypeSystem) -> proto::SchemaBlock {
        let mut block = proto::SchemaBlock {
            description: self.doc.to_owned(),
            description_kind: MARKDOWN,
            ..Default::default()
        };
        for attribute in &self.attributes {
            match attribute.nested() {
                Some(body) => block
                    .block_types
                    .push(attribute.describe_block(body, system)),
                None => block.attributes.push(attribute.describe()),
            }
        }
        block
    }
}

impl Attribute {
    fn describe(&self) -> proto::SchemaAttribute {
        proto::SchemaAttribute {
            name: self.name.to_owned(),
            r#type: self.ty.describe(),
            description: self.description(),
            description_kind: MARKDOWN,
            required: self.required,
            optional: self.optional,
            computed: self.computed,
            sensitive: self.sensitive,
            deprecated: self.deprecated.is_some(),
            ..Default::default()
        }
    }

    fn describe_block(&self, body: &Body, system: TypeSystem) -> proto::SchemaNestedBlock {
        let mut block = body.describe(system);
        block.description = self.description();
        block.deprecated = self.deprecated.is_some();
        let nesting = match self.ty {
            Type::List(_) => proto::NestingMode::List,
            Type::Set(_) => proto::NestingMode::Set,
            _ => proto::NestingMode::Single,
        };
        // Only legacy schemas declare counts. Validation enforces them either way.
        let (min, max) = match system {
            TypeSystem::Legacy => (self.min, self.max.unwrap_or(0)),
            TypeSystem::Exact => (0, 0),
        };
        proto::SchemaNestedBlock {
            type_name: self.name.to_owned(),
            block: Some(block),
            nesting: nesting as i32,
            min_items: min as i64,
            max_items: max as i64,
        }
    }

    fn description(&self) -> String {
        let of_block = self.ty.body().map(|body| body.doc);
        let doc = of_block.filter(|_| self.doc.is_empty()).unwrap_or(self.doc);
        let mut sentences = vec![doc.to_owned()];
        sentences.extend(self.checks.iter().filter_map(Check::description));
        if !self.default.is_null() {
            sentences.push(format!("Defaults to `{}`.", self.default.to_json()));
        }
        if self.replace {
            sentences.push("Changing it replaces the resource.".to_owned());
        }
        sentences.extend(
            self.deprecated
                .map(|advice| format!("Deprecated. {advice}")),
        );
        sentences.join(" ").trim().to_owned()
    }
}
