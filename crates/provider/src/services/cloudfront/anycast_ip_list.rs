//! `aws_cloudfront_anycast_ip_list`.

use aws_sdk_cloudfront::types as aws;

use super::tags;
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;

/// Fixed IP addresses for distributions to be reached at.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct AnycastIpList {
    /// Its name, unique in the account.
    #[tf(required, replace, check = length(1..=64))]
    name: String,
    /// How many addresses to take. CloudFront offers 3 or 21.
    #[tf(required, replace)]
    ip_count: i32,
    /// The addresses.
    #[tf(computed)]
    anycast_ips: Vec<String>,
    #[tf(flatten)]
    stamp: TaggedStamp,
}

impl Versioned for AnycastIpList {
    type Held = aws::AnycastIpList;

    const SPEC: Spec = Spec::exact("aws_cloudfront_anycast_ip_list")
        .timeouts(&[Phase::Create])
        .minutes(45);
    const NOUN: &str = "Anycast IP list";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);
    const ROLLOUT: Rollout = Rollout::Provisioned;
    const UNCHANGEABLE: Option<&str> = Some("The number of its addresses cannot change.");

    fn head(held: &Self::Held) -> Head {
        Head::of(held.id())
            .name(held.name())
            .arn(held.arn())
            .status(held.status())
    }

    calls! {
        list: list_anycast_ip_lists -> anycast_ip_lists.items,
            |it| Head::of(it.id()).name(it.name()).arn(it.arn());
        get: get_anycast_ip_list.id -> anycast_ip_list;
        post: create_anycast_ip_list -> anycast_ip_list, |it|
            .name(&it.name)
            .ip_count(it.ip_count)
            .set_tags(tags::for_create(&it.stamp.tags_all)?);
        remove: delete_anycast_ip_list.id;
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        let list = held.object.clone();
        (self.ip_count, self.anycast_ips) = (list.ip_count, list.anycast_ips);
    }
}
