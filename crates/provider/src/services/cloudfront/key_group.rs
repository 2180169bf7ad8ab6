//! `aws_cloudfront_key_group`.

use aws_sdk_cloudfront::types as aws;
use engine::deferred::Remote;

use crate::services::cloudfront::configured::{Configured, configured, entry};
use crate::services::cloudfront::listing::list_all;
use crate::services::prelude::*;

/// The public keys that signed URLs and cookies are checked against.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::KeyGroupConfig)]
pub struct KeyGroup {
    /// Its name, unique in the account.
    #[tf(required)]
    name: String,
    /// A note on what it is for. A deferred delete needs 37 of its 128 characters for the mark.
    #[tf(optional)]
    comment: Option<String>,
    /// The ids of the public keys.
    #[tf(required)]
    items: BTreeSet<String>,
    /// The version of its configuration.
    #[tf(computed, volatile)]
    #[wire(skip)]
    etag: String,
    /// Its id.
    #[tf(optional, computed)]
    #[wire(skip)]
    id: String,
}

configured!(KeyGroup {
    key_group: aws::KeyGroup,
    key_group_config: aws::KeyGroupConfig,
    named: ("aws_cloudfront_key_group", "key group"),
    comment: (comment, 128),
    calls: [
        get_key_group,
        create_key_group,
        update_key_group,
        delete_key_group
    ],
});

impl Configured for KeyGroup {
    async fn list(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_key_groups(),
            reply.key_group_list.items
        )?;
        let entries = listed.into_iter().filter_map(|summary| {
            let group = summary.key_group?;
            let config = group.key_group_config?;
            Some(entry(group.id, config.name, config.comment))
        });
        Ok(entries.collect())
    }

    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn held(&self) -> BTreeSet<String> {
        self.items.clone()
    }
}
