//! CloudFront's rows of the table behind `--set`.

use crate::settings::Setting;

macro_rules! settings {
    ($($name:ident = $setting:expr;)*) => {
        $(pub const $name: Setting = $setting;)*
        pub const SETTINGS: &[&Setting] = &[$(&$name),*];
    };
}

settings! {
    DISTRIBUTION_DEPLOY = Setting::seconds(
        "distribution_deploy",
        "240",
        "How long a distribution, tenant or connection group is InProgress after a change.",
    );
    FUNCTION_PUBLISH = Setting::seconds(
        "function_publish",
        "60",
        "How long a published CloudFront Function is IN_PROGRESS.",
    );
    INVALIDATION = Setting::seconds(
        "invalidation",
        "30",
        "How long an invalidation is InProgress.",
    );
    STORE_PROVISION = Setting::seconds(
        "store_provision",
        "15",
        "How long a new key value store is PROVISIONING, and a trust store pending.",
    );
    NETWORK_DEPLOY = Setting::seconds(
        "network_deploy",
        "300",
        "How long a VPC origin or an Anycast IP list is Deploying.",
    );
    CERTIFICATE_PROPAGATION = Setting::seconds(
        "certificate_propagation",
        "0",
        "How long CloudFront refuses a certificate after it first hears of it.",
    );
    DISABLE_LAG = Setting::seconds(
        "disable_lag",
        "0",
        "How long DistributionNotDisabled persists after a disabled distribution is Deployed.",
    );
    DELETE_LAG = Setting::seconds(
        "delete_lag",
        "0",
        "How long a deleted CloudFront object can still be read.",
    );
    FUNCTION_STATUS_LAG = Setting::seconds(
        "function_status_lag",
        "0",
        "How long a CloudFront Function still reads DEPLOYED after it is published again.",
    );
    PUBLISH_REDEPLOYS = Setting::choice(
        "publish_redeploys",
        &["no", "status", "etag"],
        "Whether publishing a function puts its distributions InProgress, or also changes their ETag.",
    );
    UPDATE_UNPUBLISHES = Setting::flag(
        "update_unpublishes",
        "false",
        "Whether UpdateFunction sets a published function's status back to UNPUBLISHED.",
    );
    LIVE_ETAG = Setting::choice(
        "live_etag",
        &["counter", "copy"],
        "Whether a function's LIVE stage counts its own ETags or copies DEVELOPMENT's.",
    );
    SYNTAX_CHECK = Setting::choice(
        "syntax_check",
        &["never", "publish", "write"],
        "When a CloudFront Function that does not parse is refused.",
    );
    IN_USE_UNTIL = Setting::choice(
        "in_use_until",
        &["deployed", "accepted"],
        "When an object that a distribution let go of can be deleted.",
    );
    EDGE_VIEWER_LIMITS = Setting::choice(
        "edge_viewer_limits",
        &["current", "old"],
        "Whether Lambda@Edge on viewer events is still held to 5 s, 128 MB and 1 MB of code.",
    );
    EDGE_UNRECORDED_RULES = Setting::choice(
        "edge_unrecorded_rules",
        &["most", "all", "none"],
        "Which documented Lambda@Edge rules with no recorded error apply; most leaves out tracing and reserved concurrency.",
    );
    RECHECK_ASSOCIATIONS = Setting::flag(
        "recheck_associations",
        "true",
        "Whether each update checks the Lambda@Edge associations that it leaves unchanged.",
    );
    UPDATE_DEMANDS = Setting::choice(
        "update_demands",
        &["likely", "recorded"],
        "Which of the fields that a create fills in UpdateDistribution demands.",
    );
    OMITTED_FIELDS = Setting::choice(
        "omitted_fields",
        &["reset", "kept"],
        "What UpdateDistribution does with a top-level setting that it does not demand and is not sent.",
    );
    NOOP_UPDATE_DEPLOYS = Setting::flag(
        "noop_update_deploys",
        "true",
        "Whether a CloudFront update that changes nothing gives a new ETag and deploys.",
    );
    ALIAS_DNS_CONFLICT = Setting::flag(
        "alias_dns_conflict",
        "false",
        "Whether the DNS record of each new alias points at another distribution.",
    );
    STORE_WRITE_CONFLICT = Setting::seconds(
        "store_write_conflict",
        "0",
        "How long after a write to a store's keys the next one gets ConflictException.",
    );
    STORE_ACCEPTS_SIGV4 = Setting::flag(
        "store_accepts_sigv4",
        "false",
        "Whether the key value data plane takes plain SigV4 as well as SigV4A.",
    );
    KEYS_CHANGE_STORE_ETAG = Setting::flag(
        "keys_change_store_etag",
        "false",
        "Whether writing a key changes the store's control-plane ETag.",
    );
    PAGE_SIZE = Setting::count(
        "cloudfront_page_size",
        "100",
        "The most items in a page of a CloudFront list.",
    );
    POLICY_QUOTA = Setting::count(
        "cloudfront_policy_quota",
        "20",
        "How many custom policies of each kind an account may have.",
    );
    READ_RATE = Setting::rate(
        "cloudfront_read_rate",
        "20",
        "The rate of CloudFront reads for each account.",
    );
    WRITE_RATE = Setting::rate(
        "cloudfront_write_rate",
        "2",
        "The rate of CloudFront writes for each account.",
    );
    INVALIDATION_RATE = Setting::rate(
        "invalidation_rate",
        "0.5",
        "The rate of CreateInvalidation for each account.",
    );
    BURST = Setting::count(
        "cloudfront_burst",
        "100",
        "How many CloudFront calls pass at once before each of those rates applies.",
    );
}
