//! A bucket's tags.
//!
//! S3's own calls work everywhere, but for a bucket with ABAC and a role that was written for S3 Control's.
//! So those come second, and if both fail the error is S3's.

use super::control;
use crate::services::s3::setting::prelude::*;
use crate::services::s3::setting::remote::{NO_SUCH_BUCKET, is_unsupported};

/// All of them: S3 takes only the whole set.
#[derive(Block, Default)]
struct TagSet {
    /// By key.
    #[tf(optional)]
    tags: Tags,
}

impl Part for TagSet {
    const NAME: &'static str = "tags";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let tags = match bucket.cx.optional(get(bucket)).await {
            Err(error) if error.is_unavailable() => match control::tags(bucket).await {
                Some(tags) => Ok(tags),
                None => get(bucket).await,
            },
            outcome => outcome,
        };
        Ok(Some(Self { tags: tags? }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        if self.tags.is_empty() {
            return call!(bucket, delete_bucket_tagging).map(drop);
        }
        let tags = aws::Tagging::builder()
            .set_tag_set(Some(tag_list::to_aws(&self.tags)?))
            .build()?;
        call!(bucket, put_bucket_tagging, .tagging(tags)).map(drop)
    }
}

pub async fn read(known: &Tags, bucket: &Remote) -> Result<Tags> {
    let held = bucket
        .read(&TagSet {
            tags: known.clone(),
        })
        .await?;
    Ok(held.unwrap_or_default().tags)
}

/// Sets those that CreateBucket did not.
pub async fn complete(wanted: &Tags, bucket: &Remote) -> Result {
    let change = TagChange::between(&Tags::new(), wanted);
    match change.is_empty() {
        true => Ok(()),
        false => self::change(&Tags::new(), &change, bucket).await,
    }
}

/// `known` are those in state.
pub async fn change(known: &Tags, change: &TagChange, bucket: &Remote) -> Result {
    bucket.in_turn(|| attempt(known, change, bucket)).await
}

async fn attempt(known: &Tags, change: &TagChange, bucket: &Remote) -> Result {
    let held = read(known, bucket).await?;
    let mut wanted = TagSet { tags: held.clone() };
    wanted.tags.retain(|key, _| !change.remove.contains(key));
    wanted.tags.extend(change.set.clone());
    if wanted.tags == held && bucket.is_create() {
        return Ok(());
    }
    match bucket.cx.optional(wanted.put(bucket)).await {
        Err(error) if error.is(NO_SUCH_BUCKET) || error.is("InvalidTag") => return Err(error),
        Err(_) if !control::retag(change, bucket).await => wanted.put(bucket).await?,
        _ => {}
    }
    bucket.note_replaced(&TagSet { tags: held });
    Ok(())
}

async fn get(bucket: &Remote) -> Result<Tags> {
    match call!(bucket, get_bucket_tagging).unless_absent() {
        Err(error) if is_unsupported(&error) => Ok(Tags::new()),
        reply => Ok(tag_list::from_aws(
            reply?.iter().flat_map(|it| it.tag_set()),
        )),
    }
}
