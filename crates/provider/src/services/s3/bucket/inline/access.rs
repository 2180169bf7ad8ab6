//! `acl`, `grant` and `policy`.

use crate::document;
use crate::services::s3::setting::prelude::*;
use crate::services::s3::setting::{acl, policy};

#[derive(Block, Default)]
pub struct Acl {
    /// A canned ACL. It is not read back, since S3 tells only the grants that it stands for.
    #[tf(optional, computed, nullable, conflicts(grant), check = known(acl::CANNED), deprecated = "Use aws_s3_bucket_acl.")]
    pub acl: Option<String>,
    /// What one grantee may do.
    #[tf(block, set, computed, deprecated = "Use aws_s3_bucket_acl.")]
    grant: Vec<Grant>,
}

#[derive(Block, Default)]
struct Grant {
    /// Which of `id` and `uri` names the grantee.
    #[tf(required, check = one_of(&["CanonicalUser", "Group"]))]
    r#type: String,
    /// An account's canonical user id.
    #[tf(optional)]
    id: Option<String>,
    /// A group's URI.
    #[tf(optional)]
    uri: Option<String>,
    /// What they may do.
    #[tf(required, check = known(aws::Permission::values()))]
    permissions: BTreeSet<String>,
}

#[derive(Block, Default)]
pub struct Policy {
    /// The bucket's policy, in JSON.
    #[tf(optional, computed, spelling = policy::spelling, layout = document::sorted)]
    #[tf(check = parses(document::check), deprecated = "Use aws_s3_bucket_policy.")]
    policy: Option<String>,
}

impl Part for Acl {
    const NAME: &'static str = acl::Acl::NAME;

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let held = acl::Acl::get(bucket)
            .await?
            .and_then(|it| it.access_control_policy);
        let mut by_grantee = BTreeMap::<_, BTreeSet<_>>::new();
        for each in held.into_iter().flat_map(|it| it.grant) {
            let it = each.grantee.unwrap_or_default();
            by_grantee
                .entry((it.r#type, it.id, it.uri))
                .or_default()
                .insert(each.permission);
        }
        let grant = |((r#type, id, uri), permissions)| Grant {
            r#type,
            id,
            uri,
            permissions,
        };
        Ok(Some(Self {
            acl: None,
            grant: by_grantee.into_iter().map(grant).collect(),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        if !self.grant.is_empty() {
            let mut whole = acl::Acl::get(bucket).await?.unwrap_or_default();
            whole.access_control_policy.get_or_insert_default().grant = self.one_by_one();
            return whole.put(bucket).await;
        }
        let canned = acl::Acl::canned(self.acl.as_deref().unwrap_or(acl::PRIVATE));
        match canned.put(bucket).await {
            // As CreateBucket takes it.
            Err(error) if error.is("AccessControlListNotSupported") && canned.is_private() => {
                Ok(())
            }
            outcome => outcome,
        }
    }

    async fn respell(&mut self, known: &Self, _bucket: &Remote) {
        self.acl = known.acl.clone();
    }

    fn is_met_by(&self, held: &Self) -> bool {
        let (wanted, held) = (self.one_by_one(), held.one_by_one());
        let (wanted, mut held) = (acl::gists(&wanted), acl::gists(&held));
        match &self.acl {
            Some(canned) if wanted.is_empty() => {
                // No canned ACL gives that to anyone but the owner.
                held.retain(|(_, permission)| *permission != "FULL_CONTROL");
                acl::is_canned(canned, held)
            }
            _ => wanted.is_empty() || wanted == held,
        }
    }
}

impl Acl {
    pub fn plan(plan: &mut Plan<'_, '_, Self>) {
        if plan.changed(Self::ACL) {
            plan.unknown(Self::GRANT);
        }
    }

    fn one_by_one(&self) -> Vec<acl::Grant> {
        let pairs =
            (self.grant.iter()).flat_map(|it| it.permissions.iter().map(move |each| (it, each)));
        let grant = |(it, permission): (&Grant, &String)| acl::Grant {
            grantee: Some(acl::Grantee {
                r#type: it.r#type.clone(),
                id: it.id.clone(),
                uri: it.uri.clone(),
                ..Default::default()
            }),
            permission: permission.clone(),
        };
        pairs.map(grant).collect()
    }
}

impl Part for Policy {
    const NAME: &'static str = policy::Policy::NAME;

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let held = policy::Policy::get(bucket).await?;
        Ok(held.map(|it| Self {
            policy: Some(it.policy),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        self.whole().put(bucket).await
    }

    async fn respell(&mut self, known: &Self, bucket: &Remote) {
        let mut whole = self.whole();
        whole.respell(&known.whole(), bucket).await;
        self.policy = Some(whole.policy);
    }
}

impl Policy {
    fn whole(&self) -> policy::Policy {
        policy::Policy {
            policy: self.policy.clone().unwrap_or_default(),
        }
    }
}
