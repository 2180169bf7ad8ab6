//! Lambda's durations and limits, and a switch for each behaviour that is not known for sure.

crate::settings::table! {
    /// How long a function, event source mapping or capacity provider takes to be made or changed.
    UPDATE = seconds("lambda_update", "2");
    /// How long a function takes to join a VPC.
    VPC = seconds("lambda_vpc", "60");
    /// How long a SnapStart version is Pending.
    SNAPSTART = seconds("lambda_snapstart", "90");
    /// How long a function may go uncalled before it is Inactive; 0 for never.
    IDLE = seconds("lambda_idle", "0");
    /// Which changes to a function are accepted and then end as Failed.
    FAILING = choice("lambda_failing", &["nothing", "creates", "updates"]);
    /// Real milliseconds for which a write to a function refuses a second one as concurrent.
    WRITE_OVERLAP_MS = count("lambda_write_overlap_ms", "5");
    /// Real seconds that a function may run past its timeout, for a busy machine.
    TIMEOUT_SLACK = count("lambda_timeout_slack", "0");
    /// The account's limit on a function's memory, in MB.
    MEMORY_LIMIT = count("lambda_memory_limit", "10240");
    /// The account's limit on code in a region, in MiB.
    STORAGE_LIMIT = count("lambda_storage_limit", "76800");
    /// The account's limit on concurrent executions in a region.
    ACCOUNT_CONCURRENCY = count("account_concurrency", "1000");
    /// Giving a function a runtime that Lambda had retired by January 2026.
    RETIRED_RUNTIMES = choice("retired_runtimes", &["refused", "allowed"]);
    /// Whether a function's role must be allowed to use its VPC, queues, streams and destinations.
    ROLE_PERMISSIONS = flag("role_permissions", "false");
    /// Which of its passing errors Lambda gives for a role that is too new.
    PROPAGATION_ERROR = choice("propagation_error", &["trust", "permissions", "ec2", "kms"]);
    /// Whether an update that changes nothing makes the next publish a new version.
    NOOP_UPDATE_PUBLISHES = flag("noop_update_publishes", "false");
    /// What a publish gives when the newest version is deleted and the one before has the same content.
    PUBLISH_AFTER_DELETE = choice("publish_after_delete", &["new", "remaining"]);
    /// DeleteFunction on a function that is Pending or being updated.
    DELETE_WHILE_BUSY = choice("delete_while_busy", &["allowed", "refused"]);
    /// What goes when the delete of a replicated function is refused: nothing, or its aliases and unreplicated versions.
    REFUSED_DELETE_REMOVES = choice("refused_delete_removes", &["nothing", "unreplicated"]);
    /// How long replicas outlive their last use.
    REPLICA_LIFETIME = seconds("replica_lifetime", "3600");
    /// Up to how much longer, drawn from the seed.
    REPLICA_SPREAD = seconds("replica_spread", "0");
    /// How much longer again, if the function's role is gone.
    REPLICA_WITHOUT_ROLE = seconds("replica_without_role", "0");
    /// How long before their end replicas vanish from ListFunctions.
    REPLICA_UNLISTED = seconds("replica_unlisted", "0");
    /// Whether replicas are made in all 13 regions, or only where traffic is served (us-east-1).
    REPLICA_REGIONS = choice("replica_regions", &["all", "serving"]);
    /// How long a version's policy keeps the replicator's statement.
    REPLICATOR_STATEMENT = choice("replicator_statement", &["while_replicated", "while_associated", "forever"]);
    /// What a reserved concurrency of 0 does to a function's replicas.
    RESERVED_ZERO_AT_EDGE = choice("reserved_zero_at_edge", &["ignored", "throttles"]);
    /// How long provisioned concurrency takes to be READY or FAILED.
    WARMUP = seconds("concurrency_warmup", "120");
    /// How long deleted provisioned concurrency is still there.
    CONCURRENCY_DELETE = seconds("concurrency_delete", "0");
    /// How long after a warm alias is moved AWS's weight shows; at 0, in the reply itself.
    REPOINT_WEIGHT_DELAY = seconds("repoint_weight_delay", "0");
    /// How long after a warm alias is moved its concurrency still reads READY.
    REPOINT_STATUS_DELAY = seconds("repoint_status_delay", "0");
    /// What Allocated and Available read while a moved alias warms.
    REPOINT_ALLOCATED = choice("repoint_allocated", &["zero", "kept"]);
    /// Moving an alias on while it still warms.
    SECOND_REPOINT = choice("second_repoint", &["allowed", "refused"]);
    /// What clears the weight after a failed init: moving the alias back, an empty RoutingConfig too, or only deleting the concurrency.
    STUCK_WEIGHT_CLEARED_BY = choice("stuck_weight_cleared_by", &["rollback", "empty_routing", "delete"]);
    /// DeleteAlias on an alias that has provisioned concurrency.
    DELETE_WARM_ALIAS = choice("delete_warm_alias", &["allowed", "refused"]);
    /// Provisioned concurrency on two aliases of one version.
    SHARED_WARM_VERSION = choice("shared_warm_version", &["allowed", "refused"]);
}
