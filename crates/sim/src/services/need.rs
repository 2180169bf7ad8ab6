//! The permissions that a call takes.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use super::iam::Question;
use super::{Dump, SERVICES, World};
use crate::api::Caller;
use crate::protocol::{Input, strings};
use crate::tags::Tags;

/// Where a request may hold the tags that it sets, and the keys that it removes.
const TAGS_AT: &str = "/Tags /tags /AddTags /Tags/Items /DistributionConfigWithTags/Tags/Items";
const KEYS_AT: &str = "/TagKeys /tagKeys /tags /RemoveTagKeys /TagKeys/Items";

/// One action on one resource.
#[derive(Clone)]
pub struct Need {
    pub action: String,
    pub resource: String,
    /// The resource as a policy for a later run names it, with `*` for what AWS will choose anew.
    pub pattern: String,
    /// The ARN of the object whose tags count, if any do.
    pub tagged: Option<String>,
    /// Condition keys of the service's own.
    pub context: Vec<(&'static str, String)>,
    /// Whether the call goes on without it, and leaves something out of its answer.
    pub optional: bool,
}

impl Need {
    pub fn new(action: &str, resource: &str) -> Self {
        // A UUID, or what Terraform puts after a `name_prefix`.
        static DRAWN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|20\d{16}[0-9a-f]{8}")
                .expect("the pattern is valid")
        });
        Self {
            action: action.into(),
            resource: resource.into(),
            pattern: DRAWN.replace_all(resource, "*").into(),
            tagged: Some(resource.into()),
            context: Vec::new(),
            optional: false,
        }
    }

    /// The operation's own action, on the first of the service's ARNs in the request, or on `*`.
    pub fn usual(service: &str, input: &Input) -> Self {
        let fields = input.fields.as_object().into_iter().flatten();
        let mut texts = fields.filter_map(|(_, field)| field.as_str());
        let own = service.split('-').next();
        let arn = texts.find(|text| text.starts_with("arn:") && text.split(':').nth(2) == own);
        Self::new(
            &format!("{service}:{}", input.operation),
            arn.unwrap_or("*"),
        )
    }

    /// For handing the role in a field, if there is one, to a service such as `lambda`.
    pub fn to_pass(role: &Value, service: &str) -> Option<Self> {
        let need = Self::new("iam:PassRole", role.as_str()?);
        Some(need.given("iam:PassedToService", &format!("{service}.amazonaws.com")))
    }

    /// The same action on another resource.
    pub fn on(&self, resource: &str) -> Self {
        Self::new(&self.action, resource)
    }

    /// Another action on the same resource.
    pub fn to(&self, action: &str) -> Self {
        let action = action.into();
        Self {
            action,
            ..self.clone()
        }
    }

    /// For a create that sets tags, which takes the action that would set them later.
    pub fn to_tag(&self, action: &str, input: &Input) -> Option<Self> {
        let creates = (["Create", "Put", "Request", "Import"].iter())
            .any(|it| input.operation.starts_with(it));
        (creates && !requested_tags(input).0.is_empty()).then(|| self.to(action))
    }

    /// Says that AWS chooses what follows the last `separator` in the resource.
    pub fn chosen_after(mut self, separator: char) -> Self {
        if let Some((fixed, _)) = self.pattern.rsplit_once(separator) {
            self.pattern = format!("{fixed}{separator}*");
        }
        self
    }

    pub fn given(mut self, key: &'static str, value: &str) -> Self {
        self.context.push((key, value.into()));
        self
    }

    /// What a role's policies are asked.
    pub fn question(&self, world: &World, role: &str, input: &Input) -> Question {
        let caller = &input.caller;
        let owner = Caller::owning(&self.resource).filter(|it| !it.account.is_empty());
        let mut question = Question::new(&self.action, &self.resource)
            .given("aws:RequestedRegion", &caller.region)
            .given("aws:PrincipalArn", role)
            .given("aws:PrincipalAccount", &caller.account)
            .given(
                "aws:ResourceAccount",
                &owner.as_ref().unwrap_or(caller).account,
            );
        for (key, value) in &self.context {
            question = question.given(key, value);
        }
        for (key, value) in requested_tags(input).0 {
            question = (question.given(&format!("aws:RequestTag/{key}"), &value))
                .given("aws:TagKeys", &key);
        }
        for key in fields_at(input, KEYS_AT).flat_map(strings) {
            question = question.given("aws:TagKeys", key);
        }
        for (key, value) in self.tagged.iter().flat_map(|arn| tags_of(world, arn).0) {
            for prefix in ["aws", "iam"] {
                question = question.given(&format!("{prefix}:ResourceTag/{key}"), &value);
            }
        }
        question
    }
}

fn fields_at<'a>(input: &'a Input, places: &'static str) -> impl Iterator<Item = &'a Value> {
    (places.split(' ')).filter_map(|place| input.fields.pointer(place))
}

fn requested_tags(input: &Input) -> Tags {
    let holders = fields_at(input, TAGS_AT).filter(|it| !it["Items"].is_array());
    let tags = holders.flat_map(|it| Tags::read(it).0);
    Tags(tags.filter(|(key, _)| !key.is_empty()).collect())
}

fn tags_of(world: &World, arn: &str) -> Tags {
    let mut dump = Dump::default();
    let owners = (SERVICES.iter()).filter(|it| arn.split(':').nth(2) == Some(it.name()));
    owners.for_each(|service| service.dump(world, &mut dump));
    Tags::read(
        dump.find(arn)
            .map_or(&Value::Null, |object| &object["Tags"]),
    )
}
