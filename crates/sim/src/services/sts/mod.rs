//! STS: who the caller is, and sessions of roles.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::api::Caller;
use crate::clock::{Time, real_time};
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::protocol::{Input, one_or_many};
use crate::services::iam::{self, Question};
use crate::services::{Need, Operation, Service, World, read};
use crate::settings::Setting;

const UNKNOWN_ROLES: Setting = Setting::choice(
    "unknown_roles",
    &["assumable", "denied"],
    "What STS makes of a role that was never created here, such as a provider block's.",
);

pub struct Sts;

impl Service for Sts {
    fn name(&self) -> &'static str {
        "sts"
    }

    fn operations(&self) -> Vec<Operation> {
        vec![
            read("GetCallerIdentity", get_caller_identity),
            // A session changes no object, and even a plan begins with one.
            read("AssumeRole", assume_role),
            read("AssumeRoleWithWebIdentity", assume_role_with_web_identity),
        ]
    }

    fn needs(&self, world: &World, input: &Input, usual: Need) -> Vec<Need> {
        // For the account itself, the role's trust policy decides alone.
        let is_chained = input.operation == "AssumeRole" && session(world, &input.caller).is_some();
        Vec::from_iter(is_chained.then(|| usual.on(input.text("RoleArn"))))
    }

    fn settings(&self) -> &'static [&'static Setting] {
        &[&UNKNOWN_ROLES]
    }
}

/// Sessions, by access key.
#[derive(Clone, Default)]
pub struct State(BTreeMap<String, Session>);

#[derive(Clone)]
pub struct Session {
    pub role: String,
    pub arn: String,
    user_id: String,
    request: Value,
}

impl Session {
    /// Whether the policies that it was started with, if any, allow this.
    pub fn allows(&self, world: &World, question: &Question) -> bool {
        let inline = self.request["Policy"].as_str();
        let inline = inline.map(|text| serde_json::from_str(text).unwrap_or_default());
        let managed = (one_or_many(&self.request["PolicyArns"]).iter()).map(|it| {
            iam::document_of(world, it["arn"].as_str().unwrap_or_default()).unwrap_or_default()
        });
        let policies = Vec::from_iter(managed.chain(inline));
        policies.is_empty() || question.allowed_by(&policies)
    }
}

/// The session of a role that the caller's key belongs to. Any other key is the account's own.
pub fn session<'a>(world: &'a World, caller: &Caller) -> Option<&'a Session> {
    world.sts.0.get(&caller.access_key)
}

/// What each session was asked for with, such as its tags and policy.
pub fn sessions(world: &World) -> Value {
    let sessions = world.sts.0.iter();
    sessions
        .filter(|(_, it)| !it.request.is_null())
        .map(|(key, it)| (key, it.request.clone()))
        .collect()
}

/// The access key with which a service acts as `role`. The same role and name give the same key.
pub fn lend(world: &mut World, role: &str, name: &str) -> Option<String> {
    let (account, role_name) = iam::account_and_name(role)?;
    let partition = role.split(':').nth(1)?;
    let digest = hex::encode_upper(sha256(format!("{role} {name}").as_bytes()));
    let key = format!("ASIA{account}{digest:.8}");
    let session = Session {
        role: role.into(),
        arn: format!("arn:{partition}:sts::{account}:assumed-role/{role_name}/{name}"),
        user_id: format!("AROA{digest:.17}:{name}"),
        request: Value::Null,
    };
    world.sts.0.insert(key.clone(), session);
    Some(key)
}

fn get_caller_identity(world: &mut World, input: &Input) -> ApiResult<Value> {
    let Caller { account, .. } = &input.caller;
    Ok(match world.sts.0.get(&input.caller.access_key) {
        Some(session) => json!({"Account": account, "Arn": session.arn, "UserId": session.user_id}),
        None => json!({"Account": account, "Arn": root(&input.caller), "UserId": account}),
    })
}

fn assume_role(world: &mut World, input: &Input) -> ApiResult<Value> {
    let root = root(&input.caller);
    let own_role = world.sts.0.get(&input.caller.access_key);
    let own_role = own_role.map_or(&root, |session| &session.role);
    let role = input.text("RoleArn");
    let mut question = Question::new("sts:AssumeRole", role).by(&[&root, own_role]);
    for key in ["ExternalId", "RoleSessionName", "SourceIdentity"] {
        if let Some(value) = input.optional(key) {
            question = question.given(&format!("sts:{key}"), value);
        }
    }
    let trusted = iam::trusts(world, role, &question.given("aws:PrincipalArn", own_role));
    let refusal = format!(
        "User: {own_role} is not authorized to perform: sts:AssumeRole on resource: {role}"
    );
    admit(world, trusted, refusal)?;
    start_session(world, input)
}

/// The token is not verified, so neither are the trust policy's conditions on its claims.
fn assume_role_with_web_identity(world: &mut World, input: &Input) -> ApiResult<Value> {
    let refusal = "Not authorized to perform sts:AssumeRoleWithWebIdentity".into();
    admit(
        world,
        iam::trusts_web_identities(world, input.text("RoleArn")),
        refusal,
    )?;
    start_session(world, input)
}

fn admit(world: &World, trusted: Option<bool>, refusal: String) -> ApiResult<()> {
    match trusted.unwrap_or(world.settings.text(&UNKNOWN_ROLES) == "assumable") {
        true => Ok(()),
        false => Err(ApiError::new(403, "AccessDenied", refusal)),
    }
}

fn start_session(world: &mut World, input: &Input) -> ApiResult<Value> {
    let role = input.text("RoleArn");
    let (account, role_name) = iam::account_and_name(role)
        .ok_or_else(|| ApiError::new(400, "ValidationError", format!("{role} is invalid")))?;
    let name = input.text("RoleSessionName");
    let partition = input.caller.partition();
    let session = Session {
        role: role.into(),
        arn: format!("arn:{partition}:sts::{account}:assumed-role/{role_name}/{name}"),
        user_id: format!("AROA{}:{name}", world.ids.upper(17)),
        request: input.without(&["WebIdentityToken", "TokenCode"]),
    };
    // Clients compare the expiry with their own clock, which may be ahead of a slow simulated one.
    let start = world.now.max(Time::from_epoch_seconds(real_time()));
    let key = format!("ASIA{account}{}", world.ids.upper(8));
    let lifetime = input["DurationSeconds"].as_f64().unwrap_or(3600.0);
    let output = json!({
        "AssumedRoleUser": {"Arn": session.arn, "AssumedRoleId": session.user_id},
        "Credentials": {
            "AccessKeyId": key,
            "SecretAccessKey": world.ids.lower(40),
            "SessionToken": world.ids.lower(64),
            "Expiration": start.after(lifetime).iso(),
        },
        "SourceIdentity": input["SourceIdentity"],
    });
    world.sts.0.insert(key, session);
    Ok(output)
}

fn root(caller: &Caller) -> String {
    format!("arn:{}:iam::{}:root", caller.partition(), caller.account)
}
