//! `aws_cloudfront_key_group`.

use aws_sdk_cloudfront::types as aws;

use super::public_key::PublicKey;
use crate::services::cloudfront::versioned::*;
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
    #[tf(flatten, except(arn))]
    #[wire(skip)]
    stamp: Stamp,
}

impl Versioned for KeyGroup {
    type Held = aws::KeyGroup;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_key_group");
    const NOUN: &str = "key group";
    const MARKING: Marking = Marking::Comment(128);

    fn head(held: &Self::Held) -> Head {
        let config = held.key_group_config();
        Head::of(held.id())
            .name(config.map(|it| it.name()))
            .comment(config.and_then(|it| it.comment()))
    }

    calls! {
        list: list_key_groups -> key_group_list.items, |it| it.key_group().map(Self::head);
        get: get_key_group.id -> key_group;
        post: create_key_group -> key_group, |it| .set_key_group_config(it.to_aws()?);
        put: update_key_group.id -> key_group, |it| .set_key_group_config(it.to_aws()?);
        remove: delete_key_group.id;
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        *self = Self::from_aws(held.object.key_group_config());
    }

    fn holds(&self) -> BTreeSet<Key> {
        self.items.iter().map(key_of::<PublicKey>).collect()
    }
}
