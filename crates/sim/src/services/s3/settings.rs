//! S3's rows of the table behind `--set`.

crate::settings::table! {
    /// How long a new bucket is unknown to HeadBucket and to the calls for its settings.
    CREATE_LAG = seconds("bucket_create_lag", "0");
    /// How long reads of a bucket's settings may still show what preceded a write; `read_lag_percent` of them do.
    SETTING_LAG = seconds("bucket_setting_lag", "0");
    /// Real milliseconds for which a write to a bucket's settings gives a second one OperationAborted.
    WRITE_OVERLAP_MS = count("bucket_write_overlap_ms", "5");
    /// How long a deleted bucket's name gives OperationAborted in its own account and region.
    NAME_HELD = seconds("bucket_name_held", "0");
    /// The same, in any other account or region.
    NAME_HELD_ELSEWHERE = seconds("bucket_name_held_elsewhere", "3600");
    /// Whether a bucket that was made here answers as an origin. If not, it echoes requests like any other.
    BUCKET_ORIGINS = flag("bucket_origins", "true");
    /// How long the global name of a new bucket outside us-east-1 answers CloudFront with a 307.
    GLOBAL_NAME_LAG = seconds("bucket_global_name_lag", "0");
    /// How long a lifted public access block still refuses public policies and ACLs.
    ACCESS_BLOCK_LAG = seconds("access_block_lag", "0");
    /// How long a new origin access identity is an invalid principal. For a role it is `role_propagation`.
    IDENTITY_PROPAGATION = seconds("identity_propagation", "0");
    /// How a bucket policy comes back: with lists of one, accounts and canonical users respelled; as sent; or also reordered, with deleted roles as ids.
    POLICY_REWRITES = choice("policy_rewrites", &["recorded", "none", "all"]);
    /// What stands between the words of an origin access identity's ARN in a bucket policy that is read.
    IDENTITY_SPELLING = choice("identity_spelling", &["spaces", "underscores"]);
    /// An upload with the ACL `private`, to a bucket that takes no ACLs.
    PRIVATE_UPLOADS = choice("private_uploads", &["allowed", "refused"]);
    /// What PutBucketEncryption does with BlockedEncryptionTypes that it is not sent.
    OMITTED_BLOCKED_TYPES = choice("omitted_blocked_encryption", &["kept", "dropped"]);
    /// Whether a lifecycle rule that is sent without an id is given one.
    LIFECYCLE_IDS = flag("lifecycle_ids", "true");
    /// The order in which a lifecycle rule's transitions come back.
    TRANSITION_ORDER = choice("transition_order", &["sent", "reversed"]);
}
