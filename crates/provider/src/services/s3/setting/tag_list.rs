//! Tags as S3's shapes hold them.

use aws_sdk_s3::types::Tag;
use engine::tags::Tags;

use crate::wire::Built;

pub fn to_aws(tags: &Tags) -> Built<Vec<Tag>> {
    let tag = |(key, value)| Tag::builder().key(key).value(value).build();
    tags.iter().map(tag).collect()
}

pub fn from_aws<'a>(tags: impl IntoIterator<Item = &'a Tag>) -> Tags {
    let pair = |tag: &Tag| (tag.key.clone(), tag.value.clone());
    tags.into_iter().map(pair).collect()
}
