//! CloudFront Functions and connection functions.

mod stages;
mod trial;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use stages::{describe, get_code, list, publish, status};

pub use stages::{Published, etag};
pub use trial::TEST;

use super::call::Call;
use super::key_value_store::KEY_VALUE_STORE;
use super::kind::{Deployment, Errors, IdForm, Kind, Tagging, View, Write};
use super::object::Object;
use super::paging::{Listing, Paging};
use super::settings::SYNTAX_CHECK;
use super::shape::{Form, invalid};
use super::{crud, distribution, writes};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Output, Xml};
use crate::runtime::js::{Program, Runtime};
use crate::services::World;

const MAX_CODE: usize = 10 * 1024;

pub static FUNCTION: Kind = Kind {
    name: "cloudfront_function",
    noun: "function",
    arn_type: "function",
    id: IdForm::Name,
    routes: &[
        ("CreateFunction", crud::create),
        ("ListFunctions", list),
        ("GetFunction", get_code),
        ("DescribeFunction", describe),
        ("UpdateFunction", update),
        ("PublishFunction", publish),
        ("DeleteFunction", crud::delete),
    ],
    shape: Form("Function", "CreateFunctionRequest"),
    named_at: &[("FunctionARN", "Arn")],
    tagging: Tagging::Tagged,
    errors: Errors {
        missing: "NoSuchFunctionExists",
        exists: "FunctionAlreadyExists",
        too_many: "TooManyFunctions",
        in_use: (409, "FunctionInUse"),
        in_use_message: Some(
            "Cannot delete function {name}, it is in use by {count} distributions",
        ),
        dangling: Some("InvalidFunctionAssociation"),
        too_popular: Some("TooManyDistributionsWithFunctionAssociations"),
    },
    deployment: Deployment::OnPublish,
    view: SUMMARY,
    listing: Listing::new("FunctionList", Paging::Counted, SUMMARY),
    rules,
    derive,
    ..Kind::PLAIN
};

pub static CONNECTION_FUNCTION: Kind = Kind {
    name: "cloudfront_connection_function",
    noun: "connection function",
    arn_type: "connection-function",
    id: IdForm::Long("cf_"),
    routes: &[
        ("CreateConnectionFunction", crud::create),
        ("ListConnectionFunctions", list),
        ("GetConnectionFunction", get_code),
        ("DescribeConnectionFunction", describe),
        ("UpdateConnectionFunction", crud::patch),
        ("PublishConnectionFunction", publish),
        ("DeleteConnectionFunction", crud::delete),
        (
            "ListDistributionsByConnectionFunction",
            distribution::list_users,
        ),
    ],
    shape: Form("ConnectionFunction", "CreateConnectionFunctionRequest"),
    also_known_by: &["Arn", "Name"],
    named_at: &[("ConnectionFunctionAssociation/Id", "Id")],
    tagging: Tagging::Tagged,
    deployment: Deployment::OnPublish,
    view: CONNECTION_SUMMARY,
    listing: Listing::new("ConnectionFunctions", Paging::Bare, CONNECTION_SUMMARY),
    rules,
    derive,
    ..Kind::PLAIN
};

/// The code in a configuration, if it is a function's.
pub fn code(config: &Xml) -> Option<String> {
    Some(String::from_utf8_lossy(&code_bytes(config)?).into_owned())
}

/// What runs for one version of a function, with its store as it is now.
pub fn program(world: &World, account: &str, config: &Xml) -> Program {
    let settings = part(config, "Config");
    let store_arn = settings.map_or("", |settings| settings.text(STORE_ARN));
    let store = world
        .cloudfront
        .at_edge(&KEY_VALUE_STORE, account, store_arn);
    Program {
        code: code(config).unwrap_or_default(),
        runtime: match settings.map(|settings| settings.text("Runtime")) {
            Some("cloudfront-js-1.0") => Runtime::V1,
            _ => Runtime::V2,
        },
        store: store.and_then(|store| Some(store.attached.keys.as_ref()?.for_function(store))),
        now_ms: (world.now.epoch_seconds() * 1000.0).round(),
    }
}

const STORE_ARN: &str = "KeyValueStoreAssociations/Items/KeyValueStoreAssociation/KeyValueStoreARN";
const SUMMARY: View = View(
    "FunctionSummary",
    "Name Status FunctionConfig FunctionMetadata",
);
const CONNECTION_SUMMARY: View = View(
    "ConnectionFunctionSummary",
    "Name Id ConnectionFunctionConfig ConnectionFunctionArn Status Stage CreatedTime LastModifiedTime",
);

/// `FunctionCode` or `ConnectionFunctionCode`, and likewise `Config`.
fn part<'a>(config: &'a Xml, suffix: &str) -> Option<&'a Xml> {
    config
        .get(&format!("{}{suffix}", config.name))
        .filter(|_| config.name.ends_with("Function"))
}

fn code_bytes(config: &Xml) -> Option<Vec<u8>> {
    STANDARD.decode(part(config, "Code")?.text.trim()).ok()
}

fn rules(write: &mut Write) -> ApiResult<()> {
    write.forbid_change("Name")?;
    let code = code_bytes(write.config).filter(|code| !code.is_empty());
    if code
        .ok_or_else(|| invalid("The function's code is empty, or is not in base64."))?
        .len()
        > MAX_CODE
    {
        let error = if write.config.name == "Function" {
            "FunctionSizeLimitExceeded"
        } else {
            "EntitySizeLimitExceeded"
        };
        return Err(ApiError::new(
            413,
            error,
            format!("The function is larger than {MAX_CODE} bytes."),
        ));
    }
    let program = program(write.world, &write.caller.account, write.config);
    if let Some(arn) = part(write.config, "Config").and_then(|settings| settings.get(STORE_ARN)) {
        if program.runtime == Runtime::V1 {
            return Err(invalid(
                "A key value store needs the runtime cloudfront-js-2.0.",
            ));
        }
        if write
            .named(&KEY_VALUE_STORE, arn)?
            .is_deploying(write.world.now)
        {
            return Err(invalid(
                "The key value store cannot be associated before it is READY.",
            ));
        }
    }
    match write.world.settings.text(&SYNTAX_CHECK) {
        "write" => check_syntax(&program),
        _ => Ok(()),
    }
}

fn check_syntax(program: &Program) -> ApiResult<()> {
    program.syntax_error().map_or(Ok(()), |error| {
        Err(invalid(format!(
            "The function's code is not valid: {error}"
        )))
    })
}

fn derive(world: &World, function: &Object, name: &str) -> Option<Xml> {
    match name {
        "Status" => Some(Xml::leaf(name, status(world, function))),
        "Stage" if function.assigned.get(name).is_none() => Some(Xml::leaf(name, "DEVELOPMENT")),
        "FunctionARN" | "ConnectionFunctionArn" => Some(Xml::leaf(name, &function.arn)),
        "FunctionMetadata" => Some(function.show(
            world,
            View(
                "FunctionMetadata",
                "FunctionARN Stage CreatedTime LastModifiedTime",
            ),
        )),
        _ => None,
    }
}

fn update(world: &mut World, call: &Call) -> ApiResult<Output> {
    let old = call.matched(world)?;
    let config = call.body().field("Name", &old.id);
    let function = writes::replace(world, &call.input.caller, &old, config)?;
    Ok(function.reply(world))
}
