//! CloudFront's rows of the table behind `--set`.

crate::settings::table! {
    /// How long a distribution, tenant or connection group is InProgress after a change.
    DISTRIBUTION_DEPLOY = seconds("distribution_deploy", "240");
    /// How long a published CloudFront Function is IN_PROGRESS.
    FUNCTION_PUBLISH = seconds("function_publish", "60");
    /// How long an invalidation is InProgress.
    INVALIDATION = seconds("invalidation", "30");
    /// How long a new key value store is PROVISIONING, and a trust store pending.
    STORE_PROVISION = seconds("store_provision", "15");
    /// How long a VPC origin or an Anycast IP list is Deploying.
    NETWORK_DEPLOY = seconds("network_deploy", "300");
    /// How long CloudFront refuses a certificate after it first hears of it.
    CERTIFICATE_PROPAGATION = seconds("certificate_propagation", "0");
    /// An origin or a log bucket that was never made here. One that is allowed echoes requests.
    UNKNOWN_BUCKETS = choice("unknown_buckets", &["allowed", "refused"]);
    /// Whether CloudFront takes the ARN of a certificate that the simulator never held, for any alias.
    FOREIGN_CERTIFICATES = flag("foreign_certificates", "true");
    /// Whether CloudFront still takes only RSA keys of up to 2048 bits, and ECDSA keys of 256.
    CERTIFICATE_KEYS = choice("certificate_keys", &["current", "old"]);
    /// How long DistributionNotDisabled persists after a disabled distribution is Deployed.
    DISABLE_LAG = seconds("disable_lag", "0");
    /// How long a deleted CloudFront object can still be read.
    DELETE_LAG = seconds("delete_lag", "0");
    /// How long a CloudFront Function still reads DEPLOYED after it is published again.
    FUNCTION_STATUS_LAG = seconds("function_status_lag", "0");
    /// Whether publishing a function puts its distributions InProgress, or also changes their ETag.
    PUBLISH_REDEPLOYS = choice("publish_redeploys", &["no", "status", "etag"]);
    /// Whether UpdateFunction sets a published function's status back to UNPUBLISHED.
    UPDATE_UNPUBLISHES = flag("update_unpublishes", "false");
    /// Whether a function's LIVE stage counts its own ETags or copies DEVELOPMENT's.
    LIVE_ETAG = choice("live_etag", &["counter", "copy"]);
    /// When a CloudFront Function that does not parse is refused.
    SYNTAX_CHECK = choice("syntax_check", &["never", "publish", "write"]);
    /// When an object that a distribution let go of can be deleted.
    IN_USE_UNTIL = choice("in_use_until", &["deployed", "accepted"]);
    /// Whether Lambda@Edge on viewer events is still held to 5 s, 128 MB and 1 MB of code.
    EDGE_VIEWER_LIMITS = choice("edge_viewer_limits", &["current", "old"]);
    /// Which documented Lambda@Edge rules with no recorded error apply; most leaves out tracing and reserved concurrency.
    EDGE_UNRECORDED_RULES = choice("edge_unrecorded_rules", &["most", "all", "none"]);
    /// Whether each update checks the Lambda@Edge associations that it leaves unchanged.
    RECHECK_ASSOCIATIONS = flag("recheck_associations", "true");
    /// Which of the fields that a create fills in UpdateDistribution demands.
    UPDATE_DEMANDS = choice("update_demands", &["likely", "recorded"]);
    /// What UpdateDistribution does with a top-level setting that it does not demand and is not sent.
    OMITTED_FIELDS = choice("omitted_fields", &["reset", "kept"]);
    /// Whether a CloudFront update that changes nothing gives a new ETag and deploys.
    NOOP_UPDATE_DEPLOYS = flag("noop_update_deploys", "true");
    /// Whether the DNS record of each new alias points at another distribution.
    ALIAS_DNS_CONFLICT = flag("alias_dns_conflict", "false");
    /// How long after a write to a store's keys the next one gets ConflictException.
    STORE_WRITE_CONFLICT = seconds("store_write_conflict", "0");
    /// Whether the key value data plane takes plain SigV4 as well as SigV4A.
    STORE_ACCEPTS_SIGV4 = flag("store_accepts_sigv4", "false");
    /// Whether writing a key changes the store's control-plane ETag.
    KEYS_CHANGE_STORE_ETAG = flag("keys_change_store_etag", "false");
    /// The most items in a page of a CloudFront list.
    PAGE_SIZE = count("cloudfront_page_size", "100");
    /// How many custom policies of each kind an account may have.
    POLICY_QUOTA = count("cloudfront_policy_quota", "20");
    /// The rate of CloudFront reads for each account.
    READ_RATE = rate("cloudfront_read_rate", "20");
    /// The rate of CloudFront writes for each account.
    WRITE_RATE = rate("cloudfront_write_rate", "2");
    /// The rate of CreateInvalidation for each account.
    INVALIDATION_RATE = rate("invalidation_rate", "0.5");
    /// How many CloudFront calls pass at once before each of those rates applies.
    BURST = count("cloudfront_burst", "100");
}
