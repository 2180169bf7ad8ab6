//! `aws_s3_bucket_versioning`.

use super::prelude::*;

pub const ENABLED: &str = "Enabled";
pub const SUSPENDED: &str = "Suspended";
pub const DISABLED: &str = "Disabled";

/// Whether a bucket keeps each version of its objects. Destroying this suspends versioning, and deletes no version.
#[derive(Block, Default)]
pub struct Versioning {
    /// The state.
    #[tf(block)]
    pub versioning_configuration: State,
    /// The MFA device's serial number, a space and its code, for a change that involves `mfa_delete`.
    #[tf(optional, local, secret)]
    pub mfa: Option<String>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::VersioningConfiguration)]
pub struct State {
    /// `Disabled` is only for a bucket that never had versioning.
    #[tf(required, check = one_of(&[ENABLED, SUSPENDED, DISABLED]))]
    pub status: String,
    /// Whether deleting a version takes an MFA code.
    #[tf(optional, computed, check = known(aws::MfaDelete::values()))]
    pub mfa_delete: Option<String>,
}

impl Part for Versioning {
    const NAME: &'static str = "versioning";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_versioning).unless_absent()?;
        Ok(reply.map(|reply| Self {
            versioning_configuration: State {
                status: reply.status().map_or(DISABLED, AsRef::as_ref).to_owned(),
                mfa_delete: FromAws::from_aws(reply.mfa_delete()),
            },
            mfa: None,
        }))
    }

    /// S3 may leave out an `MfaDelete` that is off.
    async fn respell(&mut self, known: &Self, _bucket: &Remote) {
        let known = known.versioning_configuration.mfa_delete.clone();
        let held = &mut self.versioning_configuration.mfa_delete;
        *held = held.take().or(known.filter(|it| it == DISABLED));
    }

    async fn put(&self, bucket: &Remote) -> Result {
        if self.status() == DISABLED {
            let held = Self::get(bucket).await?;
            return match held.filter(|held| held.status() != DISABLED) {
                Some(_) => Err(cannot_disable()),
                None => Ok(()),
            };
        }
        let state = self.versioning_configuration.to_aws()?;
        call!(bucket, put_bucket_versioning, .set_versioning_configuration(state).set_mfa(self.mfa.clone())).map(drop)
    }
}

impl Standalone for Versioning {
    const SPEC: Spec = spec("aws_s3_bucket_versioning").identity_version(1);

    fn plan(plan: &mut Plan<'_, '_, Self>) -> Result {
        let wanted = plan.config().get(Self::VERSIONING_CONFIGURATION).partial();
        let was_on = plan.prior().is_some_and(|prior| prior.status() != DISABLED);
        match wanted.status == DISABLED && was_on && !plan.is_replacement() {
            true => Err(cannot_disable()),
            false => Ok(()),
        }
    }

    async fn remove(&self, bucket: &Remote) -> Result {
        if self.status() != ENABLED {
            return Ok(());
        }
        let suspended = Self {
            versioning_configuration: State {
                status: SUSPENDED.to_owned(),
                mfa_delete: None,
            },
            mfa: self.mfa.clone(),
        };
        match suspended.put(bucket).await {
            // Object Lock and replication keep it on.
            Err(error) if error.is("InvalidBucketState") => return Ok(()),
            outcome => outcome?,
        }
        bucket
            .until_reset::<Self>(|held| held.status() == ENABLED)
            .await;
        Ok(())
    }

    fn is_default(&self) -> bool {
        self.status() != ENABLED
    }
}

impl Versioning {
    pub fn status(&self) -> &str {
        &self.versioning_configuration.status
    }
}

fn cannot_disable() -> Error {
    let detail = "This bucket has had versioning, and S3 can only suspend that. Set status to \"Suspended\".";
    Error::new("Versioning cannot be disabled", detail).at(Versioning::VERSIONING_CONFIGURATION)
}
