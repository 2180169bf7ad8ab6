//! Where credentials come from.

use std::time::{Duration, SystemTime};

use aws_sdk_iam::primitives::DateTime;
use awsedge_rig::{Cloud, Stack};
use serde_json::{Value, json};

use super::server::Server;
use super::{OTHER_ACCOUNT, block, caller, logged, refused};
use crate::configs::role;

const FAR_OFF: &str = "2100-01-01T00:00:00Z";
/// Made for this test, and trusted by nobody.
const PROOF_KEY: &str = "-----BEGIN EC PRIVATE KEY-----
MHcCAQEEIIbcLhTVpRBje186UYcn4+RLC5trpjltjQ31N4BmVwpooAoGCCqGSM49
AwEHoUQDQgAEXySY79q5BgF0Z2keKadN425fiHZM1ExET/WwqXJudY8kMsE1tnmz
OnWBk0mjOWhVGMVzOk3Ze9Ke0lYTJIw/BQ==
-----END EC PRIVATE KEY-----
";

fn root(account: &str) -> String {
    format!("arn:aws:iam::{account}:root")
}

/// A stack with no keys in its environment, whose folder is its home.
fn keyless(cloud: &Cloud) -> Stack {
    let mut stack = cloud.stack();
    stack.unset_env("AWS_ACCESS_KEY_ID");
    stack.unset_env("AWS_SECRET_ACCESS_KEY");
    stack.set_env("HOME", stack.folder().to_str().unwrap());
    stack
}

fn keys(profile: &str, account: &str) -> String {
    format!("[{profile}]\naws_access_key_id = {account}\naws_secret_access_key = secret\n")
}

/// What STS was asked for the session that made the last call.
fn last_session(cloud: &Cloud) -> Value {
    let log = cloud.control("GET", "calls", "").json();
    let key = log.as_array().unwrap().last().unwrap()["access_key"]
        .as_str()
        .unwrap();
    cloud.control("GET", "sessions", "").json()[key].take()
}

#[test]
fn sources_are_tried_in_the_official_order() {
    let cloud = Cloud::start();
    let mut stack = keyless(&cloud);
    stack.write(".aws/credentials", keys("default", "111111111111"));
    assert_eq!(caller(&stack, ""), root("111111111111"));
    let quoted = keys("named", "\"222222222222\" # work") + "region = 'us-east-1'";
    stack.write(".aws/credentials", quoted);
    stack.set_env("AWS_PROFILE", "named");
    assert_eq!(caller(&stack, ""), root("222222222222"));
    stack.set_env("AWS_ACCESS_KEY_ID", "333333333333");
    stack.set_env("AWS_SECRET_ACCESS_KEY", "secret");
    assert_eq!(caller(&stack, ""), root("333333333333"));
    assert_eq!(caller(&stack, r#"profile = "named""#), root("222222222222"));
    let given = "profile = \"named\"\n access_key = \"444444444444\"\n secret_key = \"secret\"";
    assert_eq!(caller(&stack, given), root("444444444444"));
    refused(&stack, r#"access_key = "444444444444""#).says("access_key and secret_key");
}

#[test]
fn shared_files_may_be_anywhere_and_saved_on_windows() {
    let cloud = Cloud::start();
    let mut stack = keyless(&cloud);
    stack.unset_env("AWS_REGION");
    stack.write(
        "my é/keys",
        format!(
            "\u{feff}{}",
            keys("work", OTHER_ACCOUNT).replace('\n', "\r\n")
        ),
    );
    stack.write("first", "[profile work]\nregion = eu-west-1");
    stack.write("second", "\u{feff}[profile work]\r\nregion = eu-west-3\r\n");
    let files = "shared_credentials_files = [\"~/my é/keys\"]\n shared_config_files = [\"first\", \"absent\", \"second\"]";
    assert_eq!(
        caller(&stack, &format!("profile = \"work\"\n{files}")),
        root(OTHER_ACCOUNT)
    );
    assert_eq!(logged(&cloud, "GetCallerIdentity", "region"), ["eu-west-3"]);

    refused(&stack, &format!("profile = \"play\"\n{files}"))
        .says("no profile \"play\"")
        .says("my é/keys");
    let indented =
        "  [profile work]\n  s3 =\n    region = eu-west-1\n  output = json\n  region = eu-west-2\n";
    stack.write("second", indented);
    stack.write("absent/file", "");
    cloud.clear_calls();
    stack
        .apply(&block(&format!("profile = \"work\"\n{files}")))
        .says("It counts as empty");
    assert_eq!(logged(&cloud, "GetCallerIdentity", "region"), ["eu-west-2"]);

    stack.write("second", "[profile work]\nhunter2");
    refused(&stack, files)
        .says("second")
        .says("line 2")
        .never_says("hunter2");
}

#[test]
fn roles_are_assumed_in_a_chain_with_every_argument() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let chain = format!(
        r#"
  sts_region = "eu-west-1"
  assume_role {{ role_arn = "arn:aws:iam::111111111111:role/first" }}
  assume_role {{
    role_arn            = "arn:aws:iam::{OTHER_ACCOUNT}:role/second"
    session_name        = "deploy"
    duration            = "20m"
    external_id         = "shared-word"
    source_identity     = "someone"
    policy              = jsonencode({{ Statement = [] }})
    policy_arns         = ["arn:aws:iam::aws:policy/ReadOnlyAccess"]
    tags                = {{ team = "edge" }}
    transitive_tag_keys = ["team"]
  }}"#
    );
    cloud.inject("kind=throttle&operation=AssumeRole&count=2");
    assert_eq!(
        caller(&stack, &chain),
        format!("arn:aws:sts::{OTHER_ACCOUNT}:assumed-role/second/deploy")
    );
    assert_eq!(
        logged(&cloud, "AssumeRole", "account"),
        ["111111111111", "123456789012"]
    );
    assert_eq!(logged(&cloud, "AssumeRole", "region"), ["eu-west-1"]);
    assert_eq!(
        last_session(&cloud),
        json!({
            "RoleArn": format!("arn:aws:iam::{OTHER_ACCOUNT}:role/second"),
            "RoleSessionName": "deploy",
            "DurationSeconds": 1200,
            "ExternalId": "shared-word",
            "SourceIdentity": "someone",
            "Policy": r#"{"Statement":[]}"#,
            "PolicyArns": [{"arn": "arn:aws:iam::aws:policy/ReadOnlyAccess"}],
            "Tags": [{"Key": "team", "Value": "edge"}],
            "TransitiveTagKeys": ["team"],
        })
    );

    // However many calls follow, a process assumes each role once.
    stack.apply(&(block(&chain) + &role()));
    cloud.clear_calls();
    stack.assert_no_changes();
    assert_eq!(
        cloud
            .calls()
            .iter()
            .filter(|call| call.operation == "AssumeRole")
            .count(),
        2
    );

    cloud.set("unknown_roles=denied");
    refused(&stack, &chain)
        .says("Cannot assume the role arn:aws:iam::111111111111:role/first")
        .says("AccessDenied");
}

#[test]
fn a_web_identity_needs_no_other_credentials() {
    let cloud = Cloud::start();
    let server = Server::before(&cloud);
    let mut stack = keyless(&cloud);
    stack.set_env("AWS_ENDPOINT_URL_STS", &server.url());
    stack.write("token", "from-file\r\n");
    let role_arn = format!("arn:aws:iam::{OTHER_ACCOUNT}:role/ci");
    let identity = |token: &str| {
        format!(
            "assume_role_with_web_identity {{\n role_arn = \"{role_arn}\"\n session_name = \"run\"\n {token}\n}}"
        )
    };
    let session = format!("arn:aws:sts::{OTHER_ACCOUNT}:assumed-role/ci/run");
    let was_sent = |token: &str| {
        server.take()[0]
            .body
            .split('&')
            .any(|pair| pair == format!("WebIdentityToken={token}"))
    };

    assert_eq!(
        caller(&stack, &identity(r#"web_identity_token = "from-block""#)),
        session
    );
    assert!(was_sent("from-block"));
    refused(&stack, &identity(r#"web_identity_token_file = "absent""#)).says("absent");
    refused(&stack, &identity("")).says("web_identity_token_file");

    stack.set_env("AWS_WEB_IDENTITY_TOKEN_FILE", "token");
    stack.set_env("AWS_ROLE_ARN", &role_arn);
    stack.set_env("AWS_ROLE_SESSION_NAME", "run");
    assert_eq!(caller(&stack, ""), session);
    assert!(was_sent("from-file"));
}

#[test]
fn a_profiles_role_is_assumed_at_the_blocks_endpoint() {
    let cloud = Cloud::start();
    let server = Server::before(&cloud);
    let mut stack = keyless(&cloud);
    // The profile names the simulator instead.
    stack.unset_env("AWS_ENDPOINT_URL");
    let profile = |source: &str| {
        let role =
            format!("role_arn = arn:aws:iam::{OTHER_ACCOUNT}:role/admin\nrole_session_name = me");
        format!(
            "[default]\nendpoint_url = {}\n{role}\nsource_profile = {source}\n",
            cloud.endpoint()
        )
    };
    stack.write(".aws/config", profile("base"));
    stack.write(".aws/credentials", keys("base", "111111111111"));
    cloud.inject("kind=error&operation=AssumeRole&count=1");
    let endpoints = format!("endpoints {{\n sts = \"{}\"\n}}", server.url());
    assert_eq!(
        caller(&stack, &endpoints),
        format!("arn:aws:sts::{OTHER_ACCOUNT}:assumed-role/admin/me")
    );
    assert!(server.take()[0].body.contains("Action=AssumeRole"));

    stack.write(".aws/config", profile("misspelt"));
    refused(&stack, "")
        .says("No credentials from the profile")
        .says("misspelt");
}

#[test]
fn an_sso_profile_uses_the_cached_login() {
    let portal = Server::answering(json!({"roleCredentials": {
        "accessKeyId": OTHER_ACCOUNT, "secretAccessKey": "secret", "sessionToken": "token", "expiration": 4_102_444_800_000_i64,
    }}));
    let mut stack = keyless(&Cloud::start());
    stack.set_env("AWS_ENDPOINT_URL_SSO", &portal.url());
    let session =
        "[sso-session abc]\nsso_start_url = https://portal.invalid/start\nsso_region = us-east-1";
    stack.write(".aws/config", format!("[profile sso]\nsso_session = abc\nsso_account_id = {OTHER_ACCOUNT}\nsso_role_name = Admin\n{session}"));
    refused(&stack, r#"profile = "sso""#).says("aws sso login --profile sso");

    // The file is named after the SHA-1 of the session's name.
    let login = json!({"accessToken": "signed-in", "expiresAt": FAR_OFF});
    stack.write(
        ".aws/sso/cache/a9993e364706816aba3e25717850c26c9cd0d89d.json",
        login.to_string(),
    );
    assert_eq!(caller(&stack, r#"profile = "sso""#), root(OTHER_ACCOUNT));
    assert_eq!(
        portal.take()[0].header("x-amz-sso_bearer_token"),
        "signed-in"
    );
}

#[test]
fn a_helper_program_is_asked_again_only_when_its_credentials_run_out() {
    let stack = keyless(&Cloud::start());
    stack.write(
        ".aws/config",
        "[default]\ncredential_process = echo >> runs; cat helper.json",
    );
    stack
        .apply_fails(&role())
        .says("No credentials from the profile")
        .says("aws configure get credential_process");
    let runs_until = |expiry: &str| {
        let helper = json!({"Version": 1, "AccessKeyId": OTHER_ACCOUNT, "SecretAccessKey": "secret", "Expiration": expiry});
        stack.write("helper.json", helper.to_string());
        stack.write("runs", "");
        stack.plan(&block(""));
        stack.read("runs").lines().count()
    };
    let soon = DateTime::from(SystemTime::now() + Duration::from_mins(4)).to_string();
    assert_eq!(
        [FAR_OFF, &soon, "2000-01-01T00:00:00Z"].map(runs_until),
        [1, 1, 2]
    );
}

#[test]
fn a_containers_agent_is_asked_only_when_nothing_else_gives_credentials() {
    let agent = Server::answering(json!({
        "AccessKeyId": OTHER_ACCOUNT, "SecretAccessKey": "secret", "Token": "token", "Expiration": FAR_OFF,
    }));
    let mut stack = keyless(&Cloud::start());
    stack.set_env("AWS_CONTAINER_CREDENTIALS_FULL_URI", &agent.url());
    caller(&stack, "access_key = \"test\"\n secret_key = \"test\"");
    assert_eq!(agent.take().len(), 0);
    assert_eq!(caller(&stack, ""), root(OTHER_ACCOUNT));
}

#[test]
fn a_console_login_is_used_renewed_and_named_once_it_has_ended() {
    const SESSION: &str = "arn:aws:iam::123456789012:user/me";
    let sign_in = Server::answering(json!({
        "accessToken": {"accessKeyId": "222222222222", "secretAccessKey": "secret", "sessionToken": "token"},
        "tokenType": "aws_sigv4", "expiresIn": 900, "refreshToken": "second-refresh-token",
    }));
    let mut stack = keyless(&Cloud::start());
    // A renewal that missed the endpoint must not leave the machine.
    stack.set_env("HTTPS_PROXY", &stack.cloud().endpoint());
    let profiles = format!(
        "[default]\nlogin_session = {SESSION}\n[profile admin]\nsource_profile = default\n\
         role_arn = arn:aws:iam::{OTHER_ACCOUNT}:role/admin"
    );
    stack.write(".aws/config", profiles);
    refused(&stack, r#"profile = "admin""#).says("aws login --profile default");

    // The file is named after the SHA-256 of the session.
    let cache =
        ".aws/login/cache/286187707741fc2ccb93cf9e56dbd0ee0a16208feed5fbc8ae1baa86d44c283f.json";
    let login = |expiry: &str| {
        let keys = json!({
            "accessKeyId": OTHER_ACCOUNT, "secretAccessKey": "secret", "sessionToken": "token",
            "accountId": OTHER_ACCOUNT, "expiresAt": expiry,
        });
        let login = json!({
            "accessToken": keys, "tokenType": "aws_sigv4", "refreshToken": "first-refresh-token",
            "clientId": "arn:aws:signin:::devtools/same-device", "dpopKey": PROOF_KEY,
        });
        login.to_string()
    };
    stack.write(cache, login(FAR_OFF));
    assert_eq!(caller(&stack, ""), root(OTHER_ACCOUNT));

    // The simulator has no sign-in service, so it refuses the renewal.
    stack.write(cache, login("2000-01-01T00:00:00Z"));
    refused(&stack, "")
        .says("aws login --profile default")
        .never_says("first-refresh-token");

    stack.set_env("AWS_ENDPOINT_URL_SIGNIN", &sign_in.url());
    assert_eq!(caller(&stack, ""), root("222222222222"));
    assert!(sign_in.take()[0].body.contains("first-refresh-token"));
    assert!(stack.read(cache).contains("second-refresh-token"));
}

#[test]
fn an_environment_that_cannot_be_decrypted_only_warns() {
    let lambda = Server::answering(json!({"CodeSigningConfigs": [], "Configuration": {
        "FunctionName": "fn",
        "FunctionArn": "arn:aws:lambda:us-east-1:123456789012:function:fn",
        "Environment": {"Error": {"ErrorCode": "KMSDisabledException"}},
    }}));
    let endpoints = format!(
        "endpoints {{ lambda = \"http://127.0.0.1:{}\" }}",
        lambda.port
    );
    let lookup = r#"data "aws_lambda_function" "fn" { function_name = "fn:1" }"#;
    let stack = Cloud::start().stack();
    stack
        .apply(&(block(&endpoints) + lookup))
        .says("KMSDisabledException");
    assert_eq!(stack.attribute("data.aws_lambda_function.fn.id"), "fn:1");
}
