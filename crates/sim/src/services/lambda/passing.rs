//! The errors that Lambda gives for a while, and then no longer.

use crate::services::Passing;

const INVALID: (u16, &str) = (400, "InvalidParameterValueException");
const CONFLICT: (u16, &str) = (409, "ResourceConflictException");

pub const ERRORS: &[Passing] = &[
    Passing {
        name: "function_pending",
        operations: &[
            "UpdateFunctionCode",
            "UpdateFunctionConfiguration",
            "PublishVersion",
            "Invoke",
        ],
        error: CONFLICT,
        message: "The operation cannot be performed at this time. The resource is currently in the following state: 'Pending'. StateReasonCode: 'Creating'",
    },
    Passing {
        name: "concurrent_requests",
        operations: &[
            "UpdateFunctionCode",
            "UpdateFunctionConfiguration",
            "PublishVersion",
            "AddPermission",
            "RemovePermission",
        ],
        error: CONFLICT,
        message: "Conflict due to concurrent requests on this function. Please try this request again.",
    },
    Passing {
        name: "function_unseen",
        operations: &["AddPermission"],
        error: (404, "ResourceNotFoundException"),
        message: "Function not found",
    },
    Passing {
        name: "principal_unseen",
        operations: &["AddPermission"],
        error: INVALID,
        message: "The provided principal was invalid. Please check the principal and try again.",
    },
    Passing {
        name: "role_unseen",
        operations: &["CreateFunction", "UpdateFunctionConfiguration"],
        error: INVALID,
        message: "The role defined for the function cannot be assumed by Lambda.",
    },
    Passing {
        name: "session_unseen",
        operations: &["CreateEventSourceMapping", "UpdateEventSourceMapping"],
        error: INVALID,
        message: "Received Exception while reading from provided stream. The security token included in the request is invalid.",
    },
    Passing {
        name: "operator_unseen",
        operations: &["CreateCapacityProvider"],
        error: INVALID,
        message: "The operator role is invalid or doesn't have sufficient permissions.",
    },
    Passing {
        name: "capacity_held",
        operations: &["DeleteCapacityProvider"],
        error: CONFLICT,
        message: "To delete this capacity provider, first remove its association with functions.",
    },
];
