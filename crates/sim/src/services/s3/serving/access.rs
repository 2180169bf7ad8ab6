//! Whether a bucket lets CloudFront read: its policy, its access block and its ACLs.

use serde_json::Value;

use super::Fetch;
use crate::error::{ApiError, ApiResult};
use crate::protocol::one_or_many;
use crate::services::iam::Question;
use crate::services::s3::acl::{self, ANY_ACCOUNT, EVERYONE};
use crate::services::s3::objects::{DEFAULT_KMS_KEY, KMS_KEY};
use crate::services::s3::{Bucket, Object, denied, policy};

const SERVICE: &str = "cloudfront.amazonaws.com";
/// In one of the ranges from which CloudFront calls origins.
const EDGE_ADDRESS: &str = "130.176.0.1";

pub enum Reader {
    Anonymous,
    /// An origin access control signs for this distribution.
    Distribution {
        arn: String,
    },
    Identity {
        id: String,
        canonical_id: String,
    },
}

/// One fetch's dealings with its bucket.
pub struct Reading<'a> {
    pub(super) bucket: &'a Bucket,
    pub fetch: &'a Fetch<'a>,
    /// Why the first thing that was refused was.
    pub refusal: Option<String>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(bucket: &'a Bucket, fetch: &'a Fetch<'a>) -> Self {
        Self {
            bucket,
            fetch,
            refusal: None,
        }
    }

    /// Only a reader who may list the bucket learns that a key is missing.
    pub fn object(&mut self, key: &str) -> ApiResult<&'a Object> {
        let object = match self.bucket.contents.get(key, None) {
            Ok(object) => object,
            Err(missing) if self.obstacle("s3:ListBucket", None).is_none() => return Err(missing),
            Err(_) => {
                let why = format!("there is no key {key}, which without s3:ListBucket is a 403");
                return Err(self.refuse(why, denied()));
            }
        };
        self.check("s3:GetObject", Some(key))?;
        match (object.headers.get(KMS_KEY), &self.fetch.reader) {
            (None, _) => Ok(object),
            (Some(key), Reader::Distribution { .. }) => {
                if !(key.ends_with(DEFAULT_KMS_KEY) || key.ends_with("alias/aws/s3")) {
                    return Ok(object);
                }
                let why = "the object is under the key aws/s3, which CloudFront may not use";
                Err(self.refuse(why.into(), denied()))
            }
            (Some(_), _) => {
                let message = "Requests specifying Server Side Encryption with AWS KMS managed keys require AWS Signature Version 4.";
                let why = "an object under KMS needs an origin access control";
                Err(self.refuse(why.into(), ApiError::new(400, "InvalidArgument", message)))
            }
        }
    }

    pub fn check(&mut self, action: &str, key: Option<&str>) -> ApiResult<()> {
        let Some(obstacle) = self.obstacle(action, key) else {
            return Ok(());
        };
        let who = match &self.fetch.reader {
            Reader::Anonymous => "an anonymous caller".into(),
            Reader::Distribution { arn } => format!("{SERVICE} for {arn}"),
            Reader::Identity { id, .. } => format!("the origin access identity {id}"),
        };
        Err(self.refuse(format!("{obstacle} {action} to {who}"), denied()))
    }

    fn refuse(&mut self, why: String, error: ApiError) -> ApiError {
        self.refusal.get_or_insert(why);
        error
    }

    /// The start of a sentence that says what is in the way, if anything is.
    fn obstacle(&self, action: &str, key: Option<&str>) -> Option<&'static str> {
        let (kept, reader) = (&self.bucket.configuration, &self.fetch.reader);
        let is_restricted = kept["PublicAccessBlock"]["RestrictPublicBuckets"] == true
            && policy::is_public(&kept["Policy"])
            && !matches!(reader, Reader::Distribution { .. });
        match self.question(action, key).verdict([&kept["Policy"]]) {
            Some(false) => Some("the bucket policy denies"),
            _ if kept["Payment"]["Payer"] == "Requester" => Some("Requester Pays denies"),
            Some(true) if !is_restricted => None,
            _ if self.is_granted(action, key) => None,
            Some(true) => Some("RestrictPublicBuckets denies"),
            None => Some("no bucket policy or ACL allows"),
        }
    }

    fn is_granted(&self, action: &str, key: Option<&str>) -> bool {
        let (bucket, reader) = (self.bucket, &self.fetch.reader);
        let (grants, permission) = match (action, key.map(|key| bucket.contents.get(key, None))) {
            ("s3:GetObject", Some(Ok(object))) => {
                (acl::canned(&object.acl, &bucket.owner.account), "READ")
            }
            ("s3:ListBucket", _) => (bucket.configuration["Acl"].clone(), "READ"),
            _ => (bucket.configuration["Acl"].clone(), "WRITE"),
        };
        let groups_count = bucket.configuration["PublicAccessBlock"]["IgnorePublicAcls"] != true;
        let is_theirs = |grant: &Value| match (acl::group(grant), reader) {
            (Some(EVERYONE), _) => groups_count,
            (Some(ANY_ACCOUNT), _) => groups_count && !matches!(reader, Reader::Anonymous),
            (None, Reader::Identity { canonical_id, .. }) => {
                grant["Grantee"]["ID"] == *canonical_id
            }
            _ => false,
        };
        let is_enough = |grant: &Value| {
            [permission, "FULL_CONTROL"]
                .iter()
                .any(|it| grant["Permission"] == *it)
        };
        bucket.takes_acls()
            && (one_or_many(&grants).iter()).any(|it| is_theirs(it) && is_enough(it))
    }

    fn question(&self, action: &str, key: Option<&str>) -> Question {
        let (bucket, fetch) = (self.bucket, self.fetch);
        let resource = key.map_or_else(|| bucket.arn(), |key| format!("{}/{key}", bucket.arn()));
        let is_service = matches!(fetch.reader, Reader::Distribution { .. });
        let mut question = Question::new(action, &resource)
            .given("aws:SecureTransport", &fetch.is_secure.to_string())
            .given("aws:SourceIp", EDGE_ADDRESS)
            .given("aws:ResourceAccount", &bucket.owner.account)
            .given("s3:ResourceAccount", &bucket.owner.account);
        let carried = [
            ("aws:Referer", fetch.request.header("referer")),
            ("aws:UserAgent", fetch.request.header("user-agent")),
            ("s3:TlsVersion", fetch.is_secure.then_some("1.3")),
        ];
        for (name, value) in carried.iter().filter_map(|(name, it)| Some((name, (*it)?))) {
            question = question.given(name, value);
        }
        let object = key.and_then(|key| bucket.contents.get(key, None).ok());
        for (name, value) in object.into_iter().flat_map(|it| &it.tags.0) {
            question = question.given(&format!("s3:ExistingObjectTag/{name}"), value);
        }
        let signed = match &fetch.reader {
            Reader::Anonymous => return question.given("aws:PrincipalAccount", "anonymous"),
            Reader::Distribution { arn } => (question.by(&[SERVICE]))
                .given("aws:PrincipalServiceName", SERVICE)
                .given("aws:SourceArn", arn)
                .given(
                    "aws:SourceAccount",
                    arn.split(':').nth(4).unwrap_or_default(),
                ),
            Reader::Identity { id, canonical_id } => {
                let [spaced, joined] = policy::identity_arns(bucket, id);
                (question.by(&[&spaced, &joined, canonical_id])).given("aws:PrincipalArn", &spaced)
            }
        };
        signed.given("aws:PrincipalIsAWSService", &is_service.to_string())
    }
}
