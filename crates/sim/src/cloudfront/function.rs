//! CloudFront Functions and connection functions: two stages, and a status that follows their users.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::key_value_store::KEY_VALUE_STORE;
use super::kind::{Deployment, Errors, IdForm, Kind, Tagging, View, Write};
use super::object::{Object, Version};
use super::paging::{Listing, Paging};
use super::routing::{Call, check_etag, not_simulated, route, unlocked};
use super::settings::{
    DISTRIBUTION_DEPLOY, FUNCTION_PUBLISH, FUNCTION_STATUS_LAG, LIVE_ETAG, PUBLISH_REDEPLOYS,
    SYNTAX_CHECK, UPDATE_UNPUBLISHES,
};
use super::shape::{Field, choice, counted, group, identifier, invalid, text};
use super::xml::Xml;
use super::{crud, distribution, writes};
use crate::api::{Reply, Request};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::js::{Program, Runtime};
use crate::world::{Shared, World};

const MAX_CODE: usize = 10 * 1024;
const MAX_EVENT: usize = 40 * 1024;

pub static FUNCTION: Kind = Kind {
    name: "cloudfront_function",
    noun: "function",
    arn_type: "function",
    id: IdForm::Name,
    routes: &[
        route("CreateFunction", "POST function", crud::create),
        route("ListFunctions", "GET function", list),
        route("GetFunction", "GET function/*", get_code),
        route("DescribeFunction", "GET function/*/describe", describe),
        route("UpdateFunction", "PUT function/*", update),
        route("PublishFunction", "POST function/*/publish", publish),
        unlocked("TestFunction", "POST function/*/test", test),
        route("DeleteFunction", "DELETE function/*", crud::delete),
    ],
    shape: group(
        "Function",
        &[
            NAME,
            group("FunctionConfig", CONFIG).required(),
            text("FunctionCode").required(),
        ],
    ),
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
        route(
            "CreateConnectionFunction",
            "POST connection-function",
            crud::create,
        ),
        route("ListConnectionFunctions", "POST connection-functions", list),
        route(
            "GetConnectionFunction",
            "GET connection-function/*",
            get_code,
        ),
        route(
            "DescribeConnectionFunction",
            "GET connection-function/*/describe",
            describe,
        ),
        route(
            "UpdateConnectionFunction",
            "PUT connection-function/*",
            crud::patch,
        ),
        route(
            "PublishConnectionFunction",
            "POST connection-function/*/publish",
            publish,
        ),
        route(
            "TestConnectionFunction",
            "POST connection-function/*/test",
            not_simulated,
        ),
        route(
            "DeleteConnectionFunction",
            "DELETE connection-function/*",
            crud::delete,
        ),
        route(
            "ListDistributionsByConnectionFunction",
            "GET distributionsByConnectionFunction",
            distribution::list_users,
        ),
    ],
    shape: group(
        "ConnectionFunction",
        &[
            NAME,
            group("ConnectionFunctionConfig", CONFIG).required(),
            text("ConnectionFunctionCode").required(),
        ],
    ),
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

/// The LIVE stage.
#[derive(Clone)]
pub struct Published {
    pub version: Arc<Version>,
    etag: String,
    count: u64,
    at: Time,
    in_progress_until: Time,
}

/// Every function goes through the same ETags, of which the first two are known.
pub fn etag(revision: u64) -> String {
    match revision {
        1 => "ETVPDKIKX0DER".into(),
        2 => "E3UN6WX5RRO2AG".into(),
        _ => {
            let mut hasher = DefaultHasher::new();
            revision.hash(&mut hasher);
            format!("E{:013X}", hasher.finish() >> 12)
        }
    }
}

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

const NAME: Field = identifier("Name").at_most(64);
const STORE_ARN: &str = "KeyValueStoreAssociations/Items/KeyValueStoreAssociation/KeyValueStoreARN";
const STORE: Field = group(
    "KeyValueStoreAssociation",
    &[text("KeyValueStoreARN").required().between(1, 85)],
);
const CONFIG: &[Field] = &[
    text("Comment").required().at_most(128),
    choice("Runtime", "cloudfront-js-1.0 cloudfront-js-2.0").required(),
    counted("KeyValueStoreAssociations", &STORE).at_most(1),
];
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

fn status(world: &World, function: &Object) -> &'static str {
    let Some(published) = &function.attached.published else {
        return "UNPUBLISHED";
    };
    if world.settings.flag(&UPDATE_UNPUBLISHES)
        && !Arc::ptr_eq(&published.version, &function.current)
    {
        return "UNPUBLISHED";
    }
    let users: Vec<_> = world.cloudfront.users(&function.arn).collect();
    let serves = |user: &&Object| {
        user.rollout
            .live
            .as_ref()
            .is_some_and(|live| live.names(&function.arn))
    };
    let shows_from = published
        .at
        .after(world.settings.number(&FUNCTION_STATUS_LAG));
    if users.is_empty() {
        "UNASSOCIATED"
    } else if (shows_from..published.in_progress_until).contains(&world.now)
        || !users.iter().any(serves)
    {
        "IN_PROGRESS"
    } else {
        "DEPLOYED"
    }
}

/// The function as its LIVE stage shows it.
fn live(function: &Object) -> Option<Object> {
    let published = function.attached.published.as_ref()?;
    Some(Object {
        current: Arc::clone(&published.version),
        etag: published.etag.clone(),
        modified: published.at,
        assigned: Xml::default().field("Stage", "LIVE"),
        ..function.clone()
    })
}

fn staged(world: &World, call: &Call) -> ApiResult<Object> {
    let function = crud::readable(world, call)?;
    match stage(call)?.as_deref() {
        Some("LIVE") => live(function).ok_or_else(|| call.kind.missing()),
        _ => Ok(function.clone()),
    }
}

fn stage(call: &Call) -> ApiResult<Option<String>> {
    match call.parameter("Stage")? {
        Some(stage) if stage != "LIVE" && stage != "DEVELOPMENT" => {
            Err(invalid("The parameter Stage must be DEVELOPMENT or LIVE."))
        }
        stage => Ok(stage),
    }
}

fn describe(world: &mut World, call: &Call) -> ApiResult<Reply> {
    Ok(call.show(world, &staged(world, call)?))
}

fn get_code(world: &mut World, call: &Call) -> ApiResult<Reply> {
    let function = staged(world, call)?;
    let code = code_bytes(function.config()).unwrap_or_default();
    Ok(call
        .empty_reply()
        .body("application/octet-stream", code)
        .header("etag", &function.etag))
}

fn list(world: &mut World, call: &Call) -> ApiResult<Reply> {
    let (wanted, listing) = (stage(call)?, &call.kind.listing);
    let functions = world.cloudfront.owned(call.kind, call.account());
    let stages = functions.flat_map(|function| {
        [
            ("DEVELOPMENT", Some(function.clone())),
            ("LIVE", live(function)),
        ]
    });
    let items = stages
        .filter(|(stage, _)| wanted.as_ref().is_none_or(|wanted| wanted == stage))
        .filter_map(|(stage, function)| {
            function.map(|function| (format!("{}.{stage}", function.id), function))
        });
    listing
        .paging
        .reply(world, call, listing.element, items, |function| {
            function.show(world, listing.summary)
        })
}

fn update(world: &mut World, call: &Call) -> ApiResult<Reply> {
    let old = call.matched(world)?;
    let config = call.body()?.field("Name", &old.id);
    let function = writes::replace(world, &call.request.caller, &old, config)?;
    // AWS's own spelling.
    Ok(call
        .reply(&function.show(world, SUMMARY))
        .header("ettag", &function.etag))
}

fn publish(world: &mut World, call: &Call) -> ApiResult<Reply> {
    let mut function = call.matched(world)?;
    if world.settings.text(&SYNTAX_CHECK) != "never" {
        check_syntax(&program(world, call.account(), function.config()))?;
    }
    let users: Vec<_> = world.cloudfront.users(&function.arn).cloned().collect();
    let duration = if users.is_empty() {
        0.0
    } else {
        world.settings.number(&FUNCTION_PUBLISH)
    };
    let count = function
        .attached
        .published
        .as_ref()
        .map_or(1, |earlier| earlier.count + 1);
    let published = Published {
        version: Arc::clone(&function.current),
        etag: if world.settings.text(&LIVE_ETAG) == "copy" {
            function.etag.clone()
        } else {
            etag(count)
        },
        count,
        at: world.now,
        in_progress_until: world.now.after(duration),
    };
    let due = users
        .into_iter()
        .filter_map(|user| redeploy(world, user))
        .fold(published.in_progress_until, Time::max);
    function.rollout.start(Arc::clone(&function.current), due);
    function.attached.published = Some(published);
    let shown = live(&function).ok_or_else(|| call.kind.missing())?;
    world
        .cloudfront
        .objects
        .insert(function.arn.clone(), function);
    Ok(call.reply(&shown.show(world, call.kind.view)))
}

/// If publishing redeploys a distribution, starts that and says when it ends.
fn redeploy(world: &mut World, mut distribution: Object) -> Option<Time> {
    let due = world.now.after(world.settings.number(&DISTRIBUTION_DEPLOY));
    match world.settings.text(&PUBLISH_REDEPLOYS) {
        "etag" => drop(writes::commit(world, distribution)),
        "status" => {
            distribution
                .rollout
                .start(Arc::clone(&distribution.current), due);
            world
                .cloudfront
                .objects
                .insert(distribution.arn.clone(), distribution);
        }
        _ => return None,
    }
    Some(due)
}

fn test(shared: Arc<Shared>, request: Request) -> BoxFuture<'static, ApiResult<Reply>> {
    Box::pin(async move {
        let call = Call::new(&request)?;
        let (summary, program) = {
            let world = shared.world();
            let function = staged(&world, &call)?;
            check_etag(request.header("if-match"), &function.etag)?;
            (
                function.show(&world, SUMMARY),
                program(&world, call.account(), function.config()),
            )
        };
        let bytes = STANDARD.decode(call.required("EventObject")?.trim()).ok();
        let event = bytes
            .filter(|bytes| bytes.len() <= MAX_EVENT)
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let event = event.filter(Value::is_object).ok_or_else(|| {
            invalid(format!(
                "The parameter EventObject must be a JSON object of at most {MAX_EVENT} bytes."
            ))
        })?;
        let run = program.run(event).await;
        let (output, error) = match run.result.map(|returned| returned.value) {
            Ok(value) if value.get("statusCode").is_some() => (json!({ "response": value }), String::new()),
            Ok(value) if value.is_object() => (json!({ "request": value }), String::new()),
            Ok(_) => (json!({}), "The CloudFront function returned an invalid value: it must return a request or a response.".into()),
            Err(error) => (json!({}), format!("The CloudFront function associated with the CloudFront distribution is invalid or could not run. {error}")),
        };
        let logs = Xml::new("FunctionExecutionLogs")
            .with_all(run.logs.iter().map(|line| Xml::leaf("member", line)));
        let result = Xml::new("TestResult")
            .with(summary)
            .field("ComputeUtilization", run.utilization)
            .with(logs);
        Ok(call.reply(
            &result
                .field("FunctionErrorMessage", error)
                .field("FunctionOutput", output),
        ))
    })
}
