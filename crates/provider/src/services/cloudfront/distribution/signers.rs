//! The keys whose signatures a distribution accepts, as AWS reports them.

use aws_sdk_cloudfront::types as aws;

use crate::services::prelude::*;
use crate::wire::counted;

counted!(aws::KeyPairIds: String);

#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct ActiveKeyGroups {
    /// Whether any behavior names a key group.
    #[tf(computed)]
    enabled: bool,
    /// The key groups.
    #[tf(computed)]
    items: Vec<KeyGroup>,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct ActiveSigners {
    /// Whether any behavior names an account.
    #[tf(computed)]
    enabled: bool,
    /// The accounts.
    #[tf(computed)]
    items: Vec<Signer>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::KgKeyPairIds)]
pub struct KeyGroup {
    /// Its id.
    #[tf(computed)]
    key_group_id: String,
    /// The ids of its public keys.
    #[tf(computed)]
    key_pair_ids: BTreeSet<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Signer)]
pub struct Signer {
    /// Its id, or `self`.
    #[tf(computed)]
    aws_account_number: String,
    /// The ids of its key pairs.
    #[tf(computed)]
    key_pair_ids: BTreeSet<String>,
}

impl FromAws<aws::ActiveTrustedKeyGroups> for ActiveKeyGroups {
    fn from_aws(active: Option<&aws::ActiveTrustedKeyGroups>) -> Self {
        active.map_or_else(Self::default, |active| Self {
            enabled: active.enabled,
            items: FromAws::from_aws(active.items.as_ref()),
        })
    }
}

impl FromAws<aws::ActiveTrustedSigners> for ActiveSigners {
    fn from_aws(active: Option<&aws::ActiveTrustedSigners>) -> Self {
        active.map_or_else(Self::default, |active| Self {
            enabled: active.enabled,
            items: FromAws::from_aws(active.items.as_ref()),
        })
    }
}
