//! `aws_s3_bucket_policy`.

use engine::spelling::without_bom;
use serde_json::{Value, json};

use super::prelude::*;
use crate::document;

/// What precedes an origin access identity's id in its ARN.
const IDENTITY: &str = ":user/CloudFront Origin Access Identity ";
const CANONICAL: &str = "CanonicalUser";

/// A bucket's policy. A public one waits for the bucket's public access block to allow it.
#[derive(Block, Default)]
pub struct Policy {
    /// The policy, in JSON. It keeps your spelling for as long as S3's means the same.
    #[tf(required, spelling = spelling, layout = document::sorted, check = parses(document::check))]
    pub policy: String,
}

impl Part for Policy {
    const NAME: &'static str = "policy";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_policy).unless_absent()?;
        let policy = reply.and_then(|it| it.policy).filter(|it| !it.is_empty());
        Ok(policy.map(|it| Self {
            policy: document::sorted(&it),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        call!(bucket, put_bucket_policy, .policy(document::sorted(&self.policy))).map(drop)
    }

    /// S3 rewrites a canonical user id as an ARN. Which is which takes a lookup.
    async fn respell(&mut self, known: &Self, bucket: &Remote) {
        if !known.policy.contains(CANONICAL) {
            return;
        }
        let mut arns = BTreeMap::new();
        for arn in identities(&self.policy) {
            if let Some(user) = canonical_user(&arn, &bucket.cx).await {
                arns.insert(user, arn);
            }
        }
        arns.extend(owner(bucket).await);
        if spelling_with(&known.policy, &arns) == spelling_with(&self.policy, &arns) {
            self.policy = known.policy.clone();
        }
    }
}

impl Standalone for Policy {
    const SPEC: Spec = spec("aws_s3_bucket_policy");
    const HAS_OWNER: bool = false;

    async fn remove(&self, bucket: &Remote) -> Result {
        call!(bucket, delete_bucket_policy)?;
        bucket.until_reset::<Self>(|_| true).await;
        Ok(())
    }
}

/// The same text for any two policies that S3 takes to mean the same.
pub fn spelling(text: &str) -> String {
    spelling_with(text, &BTreeMap::new())
}

/// `arns` has the ARN for some canonical user ids.
fn spelling_with(text: &str, arns: &BTreeMap<String, String>) -> String {
    let Ok(mut policy) = serde_json::from_str::<Value>(&document::spelling(without_bom(text)))
    else {
        return text.to_owned();
    };
    for principals in principals(&mut policy) {
        if *principals == "*" {
            *principals = json!({"AWS": ["*"]});
        }
        let Some(kinds) = principals.as_object_mut() else {
            continue;
        };
        let mut named = Vec::from_iter(names(kinds.get("AWS")).map(with_spaces));
        let mut users = Vec::new();
        for user in names(kinds.get(CANONICAL)) {
            match arns.get(user) {
                Some(arn) => named.push(arn.clone()),
                None => users.push(user.to_owned()),
            }
        }
        kinds.insert("AWS".into(), named.into());
        kinds.insert(CANONICAL.into(), users.into());
    }
    // A policy that names no version gets the oldest.
    if let Some(members) = policy.as_object_mut() {
        members.entry("Version").or_insert("2008-10-17".into());
    }
    document::spelling(&policy.to_string())
}

/// The ARNs of the origin access identities that a policy names.
fn identities(text: &str) -> BTreeSet<String> {
    let mut policy = serde_json::from_str(&spelling(text)).unwrap_or_default();
    let named = principals(&mut policy).flat_map(|kinds| names(kinds.get("AWS")));
    (named
        .filter(|name| name.contains(IDENTITY))
        .map(str::to_owned))
    .collect()
}

/// The canonical user id of the bucket's owner, and the account's id.
async fn owner(bucket: &Remote) -> Option<(String, String)> {
    let cx = &bucket.cx;
    let reply = cx.optional(async { call!(bucket, get_bucket_acl) }).await;
    reply.ok()?.owner?.id.zip(cx.session.account.clone())
}

async fn canonical_user(arn: &str, cx: &Context) -> Option<String> {
    let (_, id) = arn.split_once(IDENTITY)?;
    let request = cx
        .cloudfront()
        .get_cloud_front_origin_access_identity()
        .id(id);
    let get = cx.optional(cx.call(|| request.clone().send()));
    let reply = cx.recent(arn, get).await.ok()?;
    let identity = reply.cloud_front_origin_access_identity()?;
    Some(identity.s3_canonical_user_id.clone())
}

/// Of a policy in its normal form.
fn principals(policy: &mut Value) -> impl Iterator<Item = &mut Value> {
    let statements = policy.get_mut("Statement").and_then(Value::as_array_mut);
    let members = statements
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut);
    (members.flatten()).filter_map(|(key, value)| key.ends_with("Principal").then_some(value))
}

fn names(list: Option<&Value>) -> impl Iterator<Item = &str> {
    (list.and_then(Value::as_array).into_iter().flatten()).filter_map(Value::as_str)
}

/// Some regions write an identity's ARN with underscores.
fn with_spaces(principal: &str) -> String {
    principal.replace(&IDENTITY.replace(' ', "_"), IDENTITY)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ARN: &str = "arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity E1";

    fn granting(principal: Value) -> String {
        let policy = json!({"Statement": {"Effect": "Allow", "Principal": principal}});
        let arns = [("c0ffee".to_owned(), ARN.to_owned())].into();
        spelling_with(&policy.to_string(), &arns)
    }

    #[test]
    fn principals_are_compared_by_whom_they_name() {
        let identity = granting(json!({"AWS": ARN}));
        assert_eq!(identity, granting(json!({"AWS": [ARN.replace(' ', "_")]})));
        assert_eq!(identity, granting(json!({"CanonicalUser": "c0ffee"})));
        assert_eq!(granting(json!("*")), granting(json!({"AWS": "*"})));
        assert_ne!(identity, granting(json!({"CanonicalUser": "decaf"})));
        assert_ne!(identity, granting(json!({"AWS": ARN.replace("E1", "E2")})));
        assert_ne!(identity, granting(json!({"AWS": [ARN, "*"]})));
        assert_eq!(identities(&identity), [ARN.to_owned()].into());
    }
}
