//! The data source `aws_iam_policy_document`.
//!
//! Its text is the official provider's to the byte, since it ends up in the state of resources that
//! compare it as text.

mod json;
mod set_order;

use engine::spelling;
use serde_json::Value;

use crate::services::prelude::*;
use json::{Conditions, Document};

const FIRST_VERSION: &str = "2008-10-17";

/// Writes a policy in JSON. It calls nothing in AWS.
#[derive(Block, Default)]
pub struct PolicyDocument {
    /// The policy language's version.
    #[tf(optional, default = "2012-10-17", check = one_of(&[FIRST_VERSION, "2012-10-17"]))]
    version: String,
    /// The document's `Id`.
    #[tf(optional)]
    policy_id: String,
    /// Documents to start from. No two of their statements may share a `Sid`.
    #[tf(optional, check = parses(spelling::check_json))]
    source_policy_documents: Vec<String>,
    #[tf(block)]
    statement: Vec<Statement>,
    /// Documents to merge in last. Each statement replaces any earlier one with its `Sid`.
    #[tf(optional, check = parses(spelling::check_json))]
    override_policy_documents: Vec<String>,
    /// Must be empty.
    #[tf(optional, check = length(0..=0), deprecated = "Use source_policy_documents.")]
    source_json: String,
    /// Must be empty.
    #[tf(optional, check = length(0..=0), deprecated = "Use override_policy_documents.")]
    override_json: String,
    /// The document, indented.
    #[tf(computed)]
    json: String,
    /// The document, without white space.
    #[tf(computed)]
    minified_json: String,
    /// A checksum of `json`.
    #[tf(optional, computed)]
    id: String,
}

/// One statement. In resources, principals and conditions, `&{…}` stands for IAM's variable `${…}`.
#[derive(Block, Default)]
struct Statement {
    /// The statement's name. It replaces a source document's statement of that name.
    #[tf(optional)]
    sid: String,
    /// Whether it allows or denies.
    #[tf(optional, default = "Allow", check = one_of(&["Allow", "Deny"]))]
    effect: String,
    /// The actions that it covers.
    #[tf(optional)]
    actions: BTreeSet<String>,
    /// It covers every action but these.
    #[tf(optional)]
    not_actions: BTreeSet<String>,
    /// The ARNs that it covers.
    #[tf(optional)]
    resources: BTreeSet<String>,
    /// It covers every ARN but these.
    #[tf(optional)]
    not_resources: BTreeSet<String>,
    /// Whom it covers.
    #[tf(block, set)]
    principals: Vec<Principals>,
    /// It covers everyone but these.
    #[tf(block, set)]
    not_principals: Vec<Principals>,
    /// What must hold, all of it.
    #[tf(block, set)]
    condition: Vec<Condition>,
}

#[derive(Block, Default)]
struct Principals {
    /// Such as `AWS`, `Service`, `Federated` or `*`.
    #[tf(required)]
    r#type: String,
    /// Their ARNs, ids or domains.
    #[tf(required)]
    identifiers: BTreeSet<String>,
}

#[derive(Block, Default)]
struct Condition {
    /// An operator, such as `StringEquals`.
    #[tf(required)]
    test: String,
    /// A key of the request, such as `aws:SourceArn`.
    #[tf(required)]
    variable: String,
    /// What to compare it with. One match is enough.
    #[tf(required)]
    values: Vec<String>,
}

impl DataSource for PolicyDocument {
    const SPEC: Spec = Spec::legacy("aws_iam_policy_document");

    async fn read(&mut self, _cx: &Context) -> Result {
        let document = self.merged()?;
        self.json = document.indented();
        self.minified_json = document.minified();
        self.id = crc32fast::hash(self.json.as_bytes()).to_string();
        Ok(())
    }
}

impl PolicyDocument {
    fn merged(&self) -> Result<Document> {
        let sources = parsed(&self.source_policy_documents)
            .map_err(|error| error.at(Self::SOURCE_POLICY_DOCUMENTS))?;
        let own = Document {
            version: self.version.clone(),
            id: self.policy_id.clone(),
            statement: self
                .statement
                .iter()
                .map(|each| self.written(each))
                .collect::<Result<_>>()?,
        };
        let overrides = parsed(&self.override_policy_documents)
            .map_err(|error| error.at(Self::OVERRIDE_POLICY_DOCUMENTS))?;
        check_sids(&sources, "source_policy_documents")?;
        check_sids(std::slice::from_ref(&own), "the statement blocks")?;
        Ok(sources
            .into_iter()
            .chain([own])
            .chain(overrides)
            .fold(Document::default(), Document::overridden_by))
    }

    fn written(&self, statement: &Statement) -> Result<json::Statement> {
        let descending = |names: &BTreeSet<String>| Vec::from_iter(names.iter().rev().cloned());
        let listed = |names: Vec<String>| {
            if names.is_empty() {
                Value::Null
            } else {
                json::one_or_many(names)
            }
        };
        let mut conditions = Conditions::default();
        for each in set_order::conditions(&statement.condition) {
            conditions.add(
                &each.test,
                &each.variable,
                self.with_variables(&each.values)?,
            );
        }
        Ok(json::Statement {
            sid: statement.sid.clone(),
            effect: statement.effect.clone(),
            action: listed(descending(&statement.actions)),
            not_action: listed(descending(&statement.not_actions)),
            resource: listed(self.with_variables(&descending(&statement.resources))?),
            not_resource: listed(self.with_variables(&descending(&statement.not_resources))?),
            principal: self.principals(&statement.principals)?,
            not_principal: self.principals(&statement.not_principals)?,
            condition: conditions.into(),
        })
    }

    fn principals(&self, blocks: &[Principals]) -> Result<Value> {
        let mut principals = json::Principals::default();
        for each in set_order::principals(blocks) {
            match self.with_variables(&each.identifiers)? {
                mut one if one.len() == 1 => principals.add_one(&each.r#type, one.remove(0)),
                many => principals.add_many(&each.r#type, many),
            }
        }
        Ok(principals.into())
    }

    fn with_variables<'a>(
        &self,
        texts: impl IntoIterator<Item = &'a String>,
    ) -> Result<Vec<String>> {
        let replaced = texts.into_iter().map(|text| {
            if self.version == FIRST_VERSION && text.contains("&{") {
                let detail = format!("Version {FIRST_VERSION} has no variables, and a statement holds &{{. Use version 2012-10-17.");
                return Err(Error::new("A policy variable needs a newer version", detail).at(Self::VERSION));
            }
            Ok(text.replace("&{", "${"))
        });
        replaced.collect()
    }
}

fn parsed(texts: &[String]) -> Result<Vec<Document>> {
    let given = texts
        .iter()
        .enumerate()
        .filter(|(_, text)| !text.is_empty());
    let parse = |(index, text): (usize, &String)| {
        let invalid = |why| {
            Error::new(
                "Invalid policy document",
                format!("In the document at index {index}, {why}. Correct it."),
            )
        };
        Document::parse(text).map_err(invalid)
    };
    given.map(parse).collect()
}

fn check_sids(documents: &[Document], place: &str) -> Result {
    let mut seen = BTreeSet::new();
    let mut sids = documents
        .iter()
        .flat_map(|each| &each.statement)
        .map(|each| &each.sid);
    match sids.find(|sid| !sid.is_empty() && !seen.insert(*sid)) {
        None => Ok(()),
        Some(sid) => Err(Error::new(
            "Duplicate Sid",
            format!(
                "Two statements in {place} have the Sid {sid:?}. Rename one, or put it in override_policy_documents."
            ),
        )),
    }
}
