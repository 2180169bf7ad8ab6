//! Naming a bucket and making it, without ever taking one over.

use std::net::Ipv4Addr;
use std::time::Duration;

use aws_sdk_s3::operation::create_bucket::CreateBucketOutput;
use engine::{arn, names};

use super::Bucket;
use crate::services::s3::setting::prelude::*;
use crate::services::s3::setting::remote::{is_unsupported, status};

/// There CreateBucket succeeds on a bucket that the account has, and resets its ACL.
const FIRST_REGION: &str = "us-east-1";
const ACCOUNT_REGIONAL: &str = "account-regional";
const POLLS: Pace = Pace::new("polls of buckets", 20.0, 2000);
/// How long a bucket that this process deleted may still be seen.
const LONGEST_LAG: Duration = Duration::from_secs(60);

/// What this process last did under a name.
enum Deed {
    Made,
    Deleted,
}

impl Bucket {
    pub(super) fn made_up_name(&self, cx: &Context) -> Result<String> {
        let name = names::given_or_unique("", Some(&self.bucket_prefix));
        if self.bucket_namespace != ACCOUNT_REGIONAL {
            return Ok(name);
        }
        let account = cx.session.account.as_ref().ok_or_else(|| {
            let detail = "Such a name holds the account's id. Set bucket, or unset skip_requesting_account_id.";
            Error::new("Cannot make up an account-regional name", detail)
        })?;
        Ok(format!("{name}-{account}-{}-an", cx.region()))
    }

    pub(super) async fn make(&self, bucket: &Remote) -> Result {
        let cx = &bucket.cx;
        let _turn = cx.lock_regional(&Remote::lock_name(&bucket.name)).await?;
        let is_free = is_free(bucket).await?;
        let made = match self.send(&self.tags_all, is_free, bucket).await {
            // Tags here take s3:TagResource, and a recent S3.
            Err(error) if !self.tags_all.is_empty() && refuses_tags(&error) => {
                self.send(&Tags::new(), is_free, bucket).await
            }
            outcome => outcome,
        };
        made.map_err(|error| explain(error, bucket))?;
        cx.remember(&deed_key(bucket), Deed::Made).await;
        Ok(())
    }

    async fn send(&self, tags: &Tags, is_free: bool, bucket: &Remote) -> Result {
        let cx = &bucket.cx;
        let region = Some(cx.region()).filter(|region| *region != FIRST_REGION);
        let tags = Some(tag_list::to_aws(tags)?).filter(|tags| !tags.is_empty());
        let configuration = (region.is_some() || tags.is_some()).then(|| {
            let builder = aws::CreateBucketConfiguration::builder().set_tags(tags);
            builder
                .set_location_constraint(region.map(Into::into))
                .build()
        });
        let namespace =
            Some(self.bucket_namespace.as_str()).filter(|it| !["", "global"].contains(it));
        let request = (cx.s3().create_bucket().bucket(&bucket.name))
            .set_create_bucket_configuration(configuration)
            .set_bucket_namespace(namespace.map(Into::into))
            .set_acl(self.inline.canned_acl().map(Into::into))
            .set_object_lock_enabled_for_bucket(self.inline.is_locked().then_some(true));
        let recover = || async {
            let is_ours = is_free && bucket.head().await.found()?.is_some();
            Ok(is_ours.then(|| CreateBucketOutput::builder().build()))
        };
        cx.create(|| request.clone().send(), recover)
            .await
            .map(drop)
    }
}

/// Refuses at plan what S3 would refuse in an apply that may already have deleted the bucket's forerunner.
pub fn check_name(plan: &Plan<'_, '_, Bucket>) -> Result {
    if plan.prior().is_some() {
        return Ok(());
    }
    let [name, prefix] = [Bucket::BUCKET, Bucket::BUCKET_PREFIX].map(|it| plan.config().get(it));
    let (given, name) = match (name.is_set(), prefix.is_set()) {
        (true, _) => (Bucket::BUCKET, name.partial()),
        (_, true) => (Bucket::BUCKET_PREFIX, names::unique(&prefix.partial())),
        _ => return Ok(()),
    };
    if is_valid(&name) {
        return Ok(());
    }
    let detail = "A bucket's name has 3 to 63 lower-case letters, digits, dots and dashes. It begins and ends \
                  with a letter or a digit, has no two dots in a row, and is no IP address.";
    Err(Error::new(format!("Invalid {}", given.name), detail).at(given))
}

pub async fn until_seen(bucket: &Remote) -> Result {
    let poll = || async {
        let seen = bucket.head().await.found()?;
        Ok(seen.map_or_else(|| Status::waiting("not yet visible"), |_| Status::Done(())))
    };
    let cx = bucket.cx.within(2 * LONGEST_LAG);
    cx.wait(POLLS, &format!("the bucket {}", bucket.name), poll)
        .await
}

pub async fn note_delete(bucket: &Remote) {
    bucket.cx.remember(&deed_key(bucket), Deed::Deleted).await;
}

/// The prefix of a name that was made up.
pub fn prefix_of(name: &str) -> Option<&str> {
    names::prefix_of(without_namespace(name).unwrap_or(name))
}

pub fn namespace_of(name: &str) -> &'static str {
    without_namespace(name).map_or("global", |_| ACCOUNT_REGIONAL)
}

/// What precedes `-ACCOUNT-REGION-an`.
fn without_namespace(name: &str) -> Option<&str> {
    let name = name.strip_suffix("-an")?;
    name.rmatch_indices('-').find_map(|(at, _)| {
        let (account, region) = name[at + 1..].split_once('-')?;
        let is_account = account.len() == 12 && account.bytes().all(|b| b.is_ascii_digit());
        (is_account && arn::is_region(region)).then(|| &name[..at])
    })
}

/// False where only CreateBucket can tell, and is sure to refuse a bucket that exists.
async fn is_free(bucket: &Remote) -> Result<bool> {
    let cx = &bucket.cx;
    match cx.recall::<Deed>(&deed_key(bucket)).await.as_deref() {
        Some(Deed::Made) => return Err(taken(bucket)),
        // It may be seen again after it was seen gone.
        Some(Deed::Deleted) => {
            let poll = || async {
                let seen = bucket.head().await.found()?;
                Ok(seen.map_or(Status::Done(true), |_| Status::waiting("still visible")))
            };
            let what = format!("the old bucket {} to go", bucket.name);
            return cx.within(LONGEST_LAG).wait(POLLS, &what, poll).await;
        }
        None => {}
    }
    match bucket.head().await {
        Ok(_) => Err(taken(bucket)),
        Err(error) if error.is_not_found() => Ok(true),
        Err(error) if status(&error) == 403 && cx.region() == FIRST_REGION => Err(error.advise(
            "Bucket names are shared by all accounts. Choose another, or use bucket_prefix.",
        )),
        Err(error) if [301, 400, 403].contains(&status(&error)) => Ok(false),
        Err(error) => Err(error),
    }
}

fn refuses_tags(error: &Error) -> bool {
    error.is_denied() || error.is("MalformedXML") || is_unsupported(error)
}

fn explain(error: Error, bucket: &Remote) -> Error {
    if error.is("BucketAlreadyOwnedByYou") {
        taken(bucket)
    } else if error.is("BucketAlreadyExists") {
        error.advise(
            "Bucket names are shared by all accounts. Choose another, or use bucket_prefix.",
        )
    } else if error
        .failure()
        .is_some_and(|it| it.code.starts_with("InvalidBucketAclWith"))
    {
        error.advise(
            "A new bucket has ACLs off and public access blocked. Move acl to an aws_s3_bucket_acl, beside \
             an aws_s3_bucket_ownership_controls and, if it is public, an aws_s3_bucket_public_access_block.",
        )
    } else {
        error
    }
}

fn taken(bucket: &Remote) -> Error {
    Error::taken(format!("a bucket \"{}\"", bucket.name), &bucket.name)
}

fn deed_key(bucket: &Remote) -> String {
    format!("the fate of the bucket {}", bucket.name)
}

fn is_valid(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    (3..=63).contains(&name.len())
        && name.chars().all(|c| is_plain(c) || c == '.' || c == '-')
        && name.starts_with(is_plain)
        && name.ends_with(is_plain)
        && !name.contains("..")
        && name.parse::<Ipv4Addr>().is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_its_namespace_and_its_prefix() {
        let made = format!("{}-123456789012-us-gov-west-1-an", names::unique("a-"));
        assert_eq!(
            (namespace_of(&made), prefix_of(&made)),
            (ACCOUNT_REGIONAL, Some("a-"))
        );
        assert_eq!(
            (namespace_of("in-jap-an"), prefix_of("in-jap-an")),
            ("global", None)
        );
    }

    #[test]
    fn names_are_held_to_the_rules_of_s3() {
        assert!(is_valid("www.example-1.com"));
        for name in ["ab", "Site", "a_b", "-ab", "ab.", "a..b", "10.0.0.1", "é-é"] {
            assert!(!is_valid(name), "{name}");
        }
    }
}
