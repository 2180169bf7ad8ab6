//! How each type is marked and revived.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jiff::Timestamp;

use super::{Deferrable, Remote};
use crate::cloudfront;
use crate::prelude::*;

/// An object comes before those that it holds, so that one pass finishes a chain.
#[rustfmt::skip]
pub static KINDS: &[Kind] = &[
    // Lambda
    row::<crate::lambda::Function>("Lambda function", Marking::LambdaTag, Revival::Anyone),
    row::<crate::lambda::CodeSigning>("code signing config", Marking::LambdaTag, Revival::Anyone),
    row::<crate::lambda::CapacityProvider>("capacity provider", Marking::LambdaTag, Revival::Anyone),

    // CloudFront's functions and what they hold
    row::<cloudfront::function::Function>("CloudFront Function", Marking::CloudFrontTag, Revival::WhileUnused),
    row::<cloudfront::function::ConnectionFunction>("connection function", Marking::CloudFrontTag, Revival::WhileUnused),
    row::<cloudfront::store::KeyValueStore>("key value store", Marking::CloudFrontTag, Revival::WhileUnused),

    // CloudFront's policies and origin access
    row::<cloudfront::policy::CachePolicy>("cache policy", Marking::Comment(128), Revival::WhileUnused),
    row::<cloudfront::policy::OriginRequestPolicy>("origin request policy", Marking::Comment(128), Revival::WhileUnused),
    row::<cloudfront::policy::ResponseHeadersPolicy>("response headers policy", Marking::Comment(128), Revival::WhileUnused),
    row::<cloudfront::origin_access::OriginAccessControl>("origin access control", Marking::Comment(256), Revival::WhileUnused),
    row::<cloudfront::origin_access::OriginAccessIdentity>("origin access identity", Marking::Comment(128), Revival::WhileUnused),
    row::<cloudfront::key_group::KeyGroup>("key group", Marking::Comment(128), Revival::WhileUnused),
    row::<cloudfront::field_encryption::EncryptionConfig>("field-level encryption configuration", Marking::Comment(128), Revival::WhileUnused),
    row::<cloudfront::field_encryption::EncryptionProfile>("field-level encryption profile", Marking::Comment(128), Revival::WhileUnused),
    row::<cloudfront::public_key::PublicKey>("public key", Marking::Comment(128), Revival::WhileUnused),
    row::<cloudfront::realtime_log::RealtimeLog>("real-time log configuration", Marking::Impossible, Revival::WhileUnused),
    row::<cloudfront::vpc_origin::VpcOrigin>("VPC origin", Marking::CloudFrontTag, Revival::WhileUnused),
    row::<cloudfront::trust_store::TrustStore>("trust store", Marking::CloudFrontTag, Revival::WhileUnused),

    // CloudFront's other types
    row::<cloudfront::anycast_ip_list::AnycastIpList>("Anycast IP list", Marking::CloudFrontTag, Revival::WhileUnused),
    row::<crate::cloudfront::connection_group::ConnectionGroup>("connection group", Marking::CloudFrontTag, Revival::WhileUnused),
    row::<crate::cloudfront::continuous_deployment::DeploymentPolicy>("continuous deployment policy", Marking::Impossible, Revival::WhileUnused),

    // IAM
    row::<crate::iam::role::Role>("role", Marking::RoleTag, Revival::Anyone),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marking {
    CloudFrontTag,
    LambdaTag,
    RoleTag,
    /// At the end of a comment that holds this many characters. A full one is an exception.
    Comment(usize),
    /// It has neither tags nor a comment, so a refused delete fails at once.
    Impossible,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Revival {
    /// New settings do not reach a distribution by themselves.
    Anyone,
    /// New settings change what its distributions serve, so while it has any, only the process that marked it may.
    WhileUnused,
}

type Pending<'a, T = ()> = BoxFuture<'a, Result<T>>;

/// A [`Deferrable`] type and its rules.
pub struct Kind {
    pub type_name: &'static str,
    pub noun: &'static str,
    pub marking: Marking,
    pub revival: Revival,
    pub candidates: for<'a> fn(&'a Context) -> Pending<'a, Vec<Remote>>,
    pub look: for<'a> fn(&'a str, &'a Context) -> Pending<'a, Remote>,
    pub remove: for<'a> fn(&'a Remote, &'a Context) -> Pending<'a>,
    pub set_comment: for<'a> fn(&'a Remote, String, &'a Context) -> Pending<'a>,
    pub users: for<'a> fn(&'a Remote, &'a Context) -> Pending<'a, Vec<String>>,
    pub is_needed: for<'a> fn(&'a Remote, &'a Context) -> Pending<'a, bool>,
    pub deferred: for<'a> fn(&'a Remote, Timestamp, &'a Context) -> BoxFuture<'a, Option<String>>,
    pub released: for<'a> fn(&'a Remote, &'a Context) -> BoxFuture<'a, ()>,
}

impl Kind {
    pub fn of<T: Deferrable>() -> &'static Self {
        let row = KINDS.iter().find(|kind| kind.type_name == T::SPEC.name);
        row.expect("each deferrable type has a row")
    }

    /// Such as `cache policy "short"`.
    pub fn describe(&self, remote: &Remote) -> String {
        format!("{} \"{}\"", self.noun, remote.label())
    }
}

impl Remote {
    pub fn label(&self) -> &str {
        if self.name.is_empty() {
            &self.id
        } else {
            &self.name
        }
    }
}

const fn row<T: Deferrable>(noun: &'static str, marking: Marking, revival: Revival) -> Kind {
    Kind {
        type_name: T::SPEC.name,
        noun,
        marking,
        revival,
        candidates: |cx| T::candidates(cx).boxed(),
        look: |id, cx| T::look(id, cx).boxed(),
        remove: |remote, cx| T::remove(remote, cx).boxed(),
        set_comment: |remote, comment, cx| T::set_comment(remote, comment, cx).boxed(),
        users: |remote, cx| T::users(remote, cx).boxed(),
        is_needed: |remote, cx| T::is_needed(remote, cx).boxed(),
        deferred: |remote, at, cx| T::deferred(remote, at, cx).boxed(),
        released: |remote, cx| T::released(remote, cx).boxed(),
    }
}
