//! `aws_s3_bucket_acl`.

use tfplugin::Field;

use super::obstacle::Guard;
use super::prelude::*;

pub const PRIVATE: &str = "private";
pub const CANNED: &[&str] = &[
    PRIVATE,
    "public-read",
    "public-read-write",
    "authenticated-read",
    "aws-exec-read",
    "log-delivery-write",
];

/// A bucket's ACL. Its ownership controls must allow one. Destroying this leaves the grants in place.
#[derive(Block, Default)]
pub struct Acl {
    /// A canned ACL. Grants that are added later, as CloudFront does for its logs, are not drift.
    #[tf(optional, conflicts(access_control_policy), check = known(CANNED))]
    pub acl: Option<String>,
    /// The grants, one by one.
    #[tf(block, computed)]
    pub access_control_policy: Option<Grants>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::AccessControlPolicy)]
pub struct Grants {
    /// One permission for one grantee.
    #[tf(block, set)]
    #[wire(name = grants)]
    pub grant: Vec<Grant>,
    /// The bucket's owner.
    #[tf(block)]
    pub owner: Owner,
}

#[derive(Block, Wire, Default)]
#[wire(aws::Grant)]
pub struct Grant {
    /// Who gets it.
    #[tf(block)]
    pub grantee: Option<Grantee>,
    /// What they may do.
    #[tf(required, check = known(aws::Permission::values()))]
    pub permission: String,
}

#[derive(Block, Wire, Default)]
#[wire(aws::Grantee)]
pub struct Grantee {
    /// Which of `id`, `uri` and `email_address` names it.
    #[tf(required, check = known(aws::Type::values()))]
    pub r#type: String,
    /// An account's canonical user id.
    #[tf(optional)]
    pub id: Option<String>,
    /// A group's URI.
    #[tf(optional)]
    pub uri: Option<String>,
    /// An account's address. S3 answers with its id instead.
    #[tf(optional)]
    pub email_address: Option<String>,
    /// The account's name.
    #[tf(computed, deprecated = "S3 no longer gives it.")]
    pub display_name: Option<String>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::Owner)]
pub struct Owner {
    /// Its canonical user id.
    #[tf(required)]
    id: String,
    /// The account's name.
    #[tf(optional, computed, deprecated = "S3 no longer gives it.")]
    display_name: Option<String>,
}

impl Part for Acl {
    const NAME: &'static str = "ACL";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_acl).unless_absent()?;
        Ok(reply.map(|reply| Self {
            acl: None,
            access_control_policy: Some(Grants {
                grant: FromAws::from_aws(reply.grants.as_ref()),
                owner: FromAws::from_aws(reply.owner()),
            }),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        match &self.acl {
            Some(canned) => call!(bucket, put_bucket_acl, .acl(canned.as_str().into()))?,
            None => {
                let grants = self.access_control_policy.to_aws()?;
                call!(bucket, put_bucket_acl, .set_access_control_policy(grants))?
            }
        };
        Guard::Grants.settle(!self.is_private(), bucket).await;
        Ok(())
    }

    async fn respell(&mut self, known: &Self, _bucket: &Remote) {
        self.acl = known.acl.clone();
        if let (Some(held), Some(known)) = (
            &mut self.access_control_policy,
            &known.access_control_policy,
        ) && held.owner.display_name.is_none()
        {
            held.owner.display_name = known.owner.display_name.clone();
        }
    }

    fn is_met_by(&self, held: &Self) -> bool {
        let Some(held) = &held.access_control_policy else {
            return false;
        };
        match (&self.acl, &self.access_control_policy) {
            (Some(canned), _) => is_canned(canned, held.to_others()),
            (None, wanted) => wanted
                .as_ref()
                .is_none_or(|it| gists(&it.grant) == gists(&held.grant)),
        }
    }
}

impl Standalone for Acl {
    const SPEC: Spec = spec("aws_s3_bucket_acl").identity_version(1);

    fn check(config: &View<Self>, report: &Report) {
        let acl = config.get(Self::ACL);
        if acl.is_unset() && config.get(Self::ACCESS_CONTROL_POLICY).is_unset() {
            report.add(acl.error("Missing argument", "Set acl or access_control_policy."));
        }
    }

    fn plan(plan: &mut Plan<'_, '_, Self>) -> Result {
        if plan.changed(Self::ACL) {
            plan.unknown(Self::ACCESS_CONTROL_POLICY);
            plan.unknown(Field::<Self, String>::new("id"));
        }
        Ok(())
    }

    async fn remove(&self, _bucket: &Remote) -> Result {
        Ok(())
    }

    fn is_default(&self) -> bool {
        let grants = self.access_control_policy.iter();
        grants.flat_map(Grants::to_others).next().is_none()
    }

    fn id_ending(&self) -> Option<&str> {
        self.acl.as_deref()
    }

    fn from_id_ending(canned: &str) -> Option<Self> {
        CANNED.contains(&canned).then(|| Self::canned(canned))
    }
}

impl Acl {
    pub fn canned(name: &str) -> Self {
        Self {
            acl: Some(name.to_owned()),
            access_control_policy: None,
        }
    }

    pub fn is_private(&self) -> bool {
        (self.acl.as_ref()).map_or_else(|| self.is_default(), |canned| canned == PRIVATE)
    }
}

impl Grants {
    fn to_others(&self) -> BTreeSet<(&str, &str)> {
        let mut grants = gists(&self.grant);
        grants.retain(|(grantee, _)| *grantee != self.owner.id);
        grants
    }
}

impl Grant {
    fn gist(&self) -> (&str, &str) {
        let name = self.grantee.as_ref().and_then(|it| {
            let names = [&it.id, &it.uri, &it.email_address].into_iter();
            names.flatten().next()?.rsplit('/').next()
        });
        (name.unwrap_or_default(), &self.permission)
    }
}

/// Each grantee's id, address or group, with a permission.
pub fn gists(grants: &[Grant]) -> BTreeSet<(&str, &str)> {
    grants.iter().map(Grant::gist).collect()
}

/// Whether these grants to others than the owner are what a canned ACL stands for.
pub fn is_canned(canned: &str, grants: BTreeSet<(&str, &str)>) -> bool {
    let expected: &[_] = match canned {
        "public-read" => &[("AllUsers", "READ")],
        "public-read-write" => &[("AllUsers", "READ"), ("AllUsers", "WRITE")],
        "authenticated-read" => &[("AuthenticatedUsers", "READ")],
        "log-delivery-write" => &[("LogDelivery", "READ_ACP"), ("LogDelivery", "WRITE")],
        // EC2's own id differs between partitions.
        "aws-exec-read" => return grants.iter().map(|(_, it)| *it).eq(["READ"]),
        _ => &[],
    };
    grants.iter().eq(expected)
}
