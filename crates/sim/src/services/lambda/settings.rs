//! Lambda's durations and limits, and a switch for each behaviour that is not known for sure.

use crate::settings::Setting;

pub const SETTINGS: &[&Setting] = &[
    &UPDATE,
    &VPC,
    &SNAPSTART,
    &IDLE,
    &FAILING,
    &WRITE_OVERLAP_MS,
    &MEMORY_LIMIT,
    &STORAGE_LIMIT,
    &ACCOUNT_CONCURRENCY,
    &RETIRED_RUNTIMES,
    &ROLE_PERMISSIONS,
    &PROPAGATION_ERROR,
    &NOOP_UPDATE_PUBLISHES,
    &PUBLISH_AFTER_DELETE,
    &DELETE_WHILE_BUSY,
    &REFUSED_DELETE_REMOVES,
    &REPLICA_LIFETIME,
    &REPLICA_SPREAD,
    &REPLICA_WITHOUT_ROLE,
    &REPLICA_UNLISTED,
    &REPLICA_REGIONS,
    &REPLICATOR_STATEMENT,
    &RESERVED_ZERO_AT_EDGE,
    &WARMUP,
    &CONCURRENCY_DELETE,
    &REPOINT_WEIGHT_DELAY,
    &REPOINT_STATUS_DELAY,
    &REPOINT_ALLOCATED,
    &SECOND_REPOINT,
    &STUCK_WEIGHT_CLEARED_BY,
    &DELETE_WARM_ALIAS,
    &SHARED_WARM_VERSION,
];

pub const UPDATE: Setting = Setting::seconds(
    "lambda_update",
    "2",
    "How long a function, event source mapping or capacity provider takes to be made or changed.",
);
pub const VPC: Setting = Setting::seconds(
    "lambda_vpc",
    "60",
    "How long a function takes to join a VPC.",
);
pub const SNAPSTART: Setting = Setting::seconds(
    "lambda_snapstart",
    "90",
    "How long a SnapStart version is Pending.",
);
pub const IDLE: Setting = Setting::seconds(
    "lambda_idle",
    "0",
    "How long a function may go uncalled before it is Inactive; 0 for never.",
);
pub const FAILING: Setting = Setting::choice(
    "lambda_failing",
    &["nothing", "creates", "updates"],
    "Which changes to a function are accepted and then end as Failed.",
);
pub const WRITE_OVERLAP_MS: Setting = Setting::count(
    "lambda_write_overlap_ms",
    "5",
    "Real milliseconds for which a write to a function refuses a second one as concurrent.",
);
pub const MEMORY_LIMIT: Setting = Setting::count(
    "lambda_memory_limit",
    "10240",
    "The account's limit on a function's memory, in MB.",
);
pub const STORAGE_LIMIT: Setting = Setting::count(
    "lambda_storage_limit",
    "76800",
    "The account's limit on code in a region, in MiB.",
);
pub const ACCOUNT_CONCURRENCY: Setting = Setting::count(
    "account_concurrency",
    "1000",
    "The account's limit on concurrent executions in a region.",
);
pub const RETIRED_RUNTIMES: Setting = Setting::choice(
    "retired_runtimes",
    &["refused", "allowed"],
    "Giving a function a runtime that Lambda had retired by January 2026.",
);
pub const ROLE_PERMISSIONS: Setting = Setting::flag(
    "role_permissions",
    "false",
    "Whether a function's role must be allowed to use its VPC, queues, streams and destinations.",
);
pub const PROPAGATION_ERROR: Setting = Setting::choice(
    "propagation_error",
    &["trust", "permissions", "ec2", "kms"],
    "Which of its passing errors Lambda gives for a role that is too new.",
);
pub const NOOP_UPDATE_PUBLISHES: Setting = Setting::flag(
    "noop_update_publishes",
    "false",
    "Whether an update that changes nothing makes the next publish a new version.",
);
pub const PUBLISH_AFTER_DELETE: Setting = Setting::choice(
    "publish_after_delete",
    &["new", "remaining"],
    "What a publish gives when the newest version is deleted and the one before has the same content.",
);
pub const DELETE_WHILE_BUSY: Setting = Setting::choice(
    "delete_while_busy",
    &["allowed", "refused"],
    "DeleteFunction on a function that is Pending or being updated.",
);
pub const REFUSED_DELETE_REMOVES: Setting = Setting::choice(
    "refused_delete_removes",
    &["nothing", "unreplicated"],
    "What goes when the delete of a replicated function is refused: nothing, or its aliases and unreplicated versions.",
);
pub const REPLICA_LIFETIME: Setting = Setting::seconds(
    "replica_lifetime",
    "3600",
    "How long replicas outlive their last use.",
);
pub const REPLICA_SPREAD: Setting = Setting::seconds(
    "replica_spread",
    "0",
    "Up to how much longer, drawn from the seed.",
);
pub const REPLICA_WITHOUT_ROLE: Setting = Setting::seconds(
    "replica_without_role",
    "0",
    "How much longer again, if the function's role is gone.",
);
pub const REPLICA_UNLISTED: Setting = Setting::seconds(
    "replica_unlisted",
    "0",
    "How long before their end replicas vanish from ListFunctions.",
);
pub const REPLICA_REGIONS: Setting = Setting::choice(
    "replica_regions",
    &["all", "serving"],
    "Whether replicas are made in all 13 regions, or only where traffic is served (us-east-1).",
);
pub const REPLICATOR_STATEMENT: Setting = Setting::choice(
    "replicator_statement",
    &["while_replicated", "while_associated", "forever"],
    "How long a version's policy keeps the replicator's statement.",
);
pub const RESERVED_ZERO_AT_EDGE: Setting = Setting::choice(
    "reserved_zero_at_edge",
    &["ignored", "throttles"],
    "What a reserved concurrency of 0 does to a function's replicas.",
);
pub const WARMUP: Setting = Setting::seconds(
    "concurrency_warmup",
    "120",
    "How long provisioned concurrency takes to be READY or FAILED.",
);
pub const CONCURRENCY_DELETE: Setting = Setting::seconds(
    "concurrency_delete",
    "0",
    "How long deleted provisioned concurrency is still there.",
);
pub const REPOINT_WEIGHT_DELAY: Setting = Setting::seconds(
    "repoint_weight_delay",
    "0",
    "How long after a warm alias is moved AWS's weight shows; at 0, in the reply itself.",
);
pub const REPOINT_STATUS_DELAY: Setting = Setting::seconds(
    "repoint_status_delay",
    "0",
    "How long after a warm alias is moved its concurrency still reads READY.",
);
pub const REPOINT_ALLOCATED: Setting = Setting::choice(
    "repoint_allocated",
    &["zero", "kept"],
    "What Allocated and Available read while a moved alias warms.",
);
pub const SECOND_REPOINT: Setting = Setting::choice(
    "second_repoint",
    &["allowed", "refused"],
    "Moving an alias on while it still warms.",
);
pub const STUCK_WEIGHT_CLEARED_BY: Setting = Setting::choice(
    "stuck_weight_cleared_by",
    &["rollback", "empty_routing", "delete"],
    "What clears the weight after a failed init: moving the alias back, an empty RoutingConfig too, or only deleting the concurrency.",
);
pub const DELETE_WARM_ALIAS: Setting = Setting::choice(
    "delete_warm_alias",
    &["allowed", "refused"],
    "DeleteAlias on an alias that has provisioned concurrency.",
);
pub const SHARED_WARM_VERSION: Setting = Setting::choice(
    "shared_warm_version",
    &["allowed", "refused"],
    "Provisioned concurrency on two aliases of one version.",
);
