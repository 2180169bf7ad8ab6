//! The data sources of origin access.

use super::{OriginAccessControl, OriginAccessIdentity, identity};
use crate::services::cloudfront::versioned::Versioned;
use crate::services::prelude::*;

/// An origin access control, by id.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct ControlLookup {
    /// Its id.
    #[tf(required)]
    id: String,
    #[tf(flatten, computed, except(id))]
    control: OriginAccessControl,
}

impl DataSource for ControlLookup {
    const SPEC: Spec = Spec::exact(OriginAccessControl::SPEC.name);

    async fn read(&mut self, cx: &Context) -> Result {
        self.control = OriginAccessControl::get(&self.id, cx).await?.typed(cx);
        Ok(())
    }
}

/// An origin access identity, by id.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct IdentityLookup {
    /// Its id.
    #[tf(required)]
    id: String,
    #[tf(flatten, computed, except(id))]
    identity: OriginAccessIdentity,
}

impl DataSource for IdentityLookup {
    const SPEC: Spec = Spec::legacy(OriginAccessIdentity::SPEC.name);

    async fn read(&mut self, cx: &Context) -> Result {
        self.identity = OriginAccessIdentity::get(&self.id, cx).await?.typed(cx);
        Ok(())
    }
}

/// The account's origin access identities.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct IdentitiesLookup {
    /// Keeps only those that have one of these comments.
    #[tf(optional)]
    comments: BTreeSet<String>,
    /// Their ids.
    #[tf(computed)]
    ids: BTreeSet<String>,
    /// Their principals, for bucket policies.
    #[tf(computed)]
    iam_arns: BTreeSet<String>,
    /// Their grantees, for bucket ACLs.
    #[tf(computed)]
    s3_canonical_user_ids: BTreeSet<String>,
    /// The account's id.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for IdentitiesLookup {
    const SPEC: Spec = Spec::legacy("aws_cloudfront_origin_access_identities");

    async fn read(&mut self, cx: &Context) -> Result {
        for each in identity::all(cx).await? {
            if self.comments.is_empty() || self.comments.contains(&each.comment) {
                self.iam_arns.insert(identity::iam_arn(&each.id, cx));
                self.s3_canonical_user_ids.insert(each.s3_canonical_user_id);
                self.ids.insert(each.id);
            }
        }
        self.id = cx.session.account.clone().unwrap_or_default();
        Ok(())
    }
}
