//! A create that meets a destroyed stack's function.

use awsedge_rig::{Cloud, Stack};
use serde_json::{Value, json};

use super::{is_marked, live, without_its_state};
use crate::configs::{
    DOMAIN, EDGE_ASSOCIATION, FUNCTION, NO_CACHING, alias, edge_site, function, role, site,
    site_with,
};

const BASE: &str = "/2015-03-31/functions/fn";
const URL: &str = "/2021-10-31/functions/fn/url";

fn send(cloud: &Cloud, method: &str, path: &str, body: Value) -> Value {
    let reply = cloud.call("lambda", method, path, &body.to_string());
    reply.ok().json()
}

/// What the console does. Gives the URL's host.
fn open_to_anyone(cloud: &Cloud) -> String {
    let grants = [
        json!({"StatementId": "reach", "Principal": "*", "Action": "lambda:InvokeFunctionUrl", "FunctionUrlAuthType": "NONE"}),
        json!({"StatementId": "invoke", "Principal": "*", "Action": "lambda:InvokeFunction", "InvokedViaFunctionUrl": true}),
    ];
    for grant in grants {
        send(cloud, "POST", &format!("{BASE}/policy"), grant);
    }
    let made = send(cloud, "POST", URL, json!({"AuthType": "NONE"}));
    let url = made["FunctionUrl"].as_str().unwrap();
    url.split('/').nth(2).unwrap().to_owned()
}

/// One of each, on the function and on a version that has no replicas.
fn attach_everything(cloud: &Cloud) {
    let describe = json!({"Description": "second"});
    send(cloud, "PUT", &format!("{BASE}/configuration"), describe);
    cloud.advance(60);
    let grant = json!({"StatementId": "events", "Principal": "events.amazonaws.com", "Action": "lambda:InvokeFunction"});
    let queue = "arn:aws:sqs:us-east-1:123456789012:jobs";
    #[rustfmt::skip]
    let calls = [
        ("POST", "/2015-03-31/functions/fn/versions", json!({})),
        ("POST", "/2015-03-31/functions/fn/aliases", json!({"Name": "live", "FunctionVersion": "2"})),
        ("POST", "/2015-03-31/functions/fn/policy", grant.clone()),
        ("POST", "/2015-03-31/functions/fn/policy?Qualifier=1", grant),
        ("POST", "/2021-10-31/functions/fn/url?Qualifier=live", json!({"AuthType": "AWS_IAM"})),
        ("PUT", "/2017-10-31/functions/fn/concurrency", json!({"ReservedConcurrentExecutions": 9})),
        ("PUT", "/2019-09-30/functions/fn/provisioned-concurrency?Qualifier=live", json!({"ProvisionedConcurrentExecutions": 1})),
        ("PUT", "/2019-09-25/functions/fn/event-invoke-config", json!({"MaximumRetryAttempts": 0})),
        ("PUT", "/2024-08-31/functions/fn/recursion-config", json!({"RecursiveLoop": "Allow"})),
        ("PUT", "/2021-07-20/functions/fn/runtime-management-config", json!({"UpdateRuntimeOn": "FunctionUpdate"})),
        ("POST", "/2015-03-31/event-source-mappings", json!({"FunctionName": "fn:live", "EventSourceArn": queue})),
    ];
    for (method, path, body) in calls {
        send(cloud, method, path, body);
    }
    cloud.advance(600);
}

/// All that AWS tells of the function and of what hangs on it, without times and revisions.
fn portrait(cloud: &Cloud) -> Vec<Value> {
    let paths = [
        "/2015-03-31/functions/fn/aliases",
        "/2015-03-31/functions/fn/policy",
        "/2015-03-31/functions/fn/configuration",
        "/2015-03-31/event-source-mappings",
        "/2017-03-31/tags/arn%3Aaws%3Alambda%3Aus-east-1%3A123456789012%3Afunction%3Afn",
        "/2019-09-25/functions/fn/event-invoke-config/list",
        "/2019-09-30/functions/fn/concurrency",
        "/2019-09-30/functions/fn/provisioned-concurrency?List=ALL",
        "/2021-07-20/functions/fn/runtime-management-config",
        "/2021-10-31/functions/fn/urls",
        "/2024-08-31/functions/fn/recursion-config",
    ];
    let tell = |path: &str| {
        let mut told = cloud.call("lambda", "GET", path, "").json();
        let fields = told.as_object_mut().unwrap();
        fields.retain(|name, _| name != "LastModified" && name != "RevisionId");
        told
    };
    paths.map(tell).to_vec()
}

fn stored(stack: &Stack, attribute: &str) -> String {
    stack.attribute(&format!("{FUNCTION}.{attribute}"))
}

#[test]
fn a_revived_function_is_a_new_one_even_if_the_first_try_is_killed() {
    let cloud = Cloud::start();
    let first = cloud.stack();
    let tagged = "timeout = 5\n tags = { old = \"1\", cost = \"2\" }";
    first.apply(&edge_site("fn", "v1.zip", tagged));
    attach_everything(&cloud);
    let host = open_to_anyone(&cloud);
    assert_eq!(cloud.view(&host).status, 200);
    first.destroy();
    assert_eq!(cloud.view(&host).status, 403);
    let policy = cloud
        .call("lambda", "GET", &format!("{BASE}/policy"), "")
        .body;
    assert!(
        policy.contains("events") && !policy.contains('*'),
        "{policy}"
    );

    let ignoring = "provider \"aws\" {\n ignore_tags { keys = [\"cost\"] }\n }\n";
    let unpublished =
        function("fn", "v2.zip", "tags = { new = \"3\" }").replace("= true", "= false");
    let config = role() + &unpublished;
    let second = cloud.stack();
    second.write("provider_override.tf", ignoring);
    second.apply(&role());
    for operation in ["DeleteAlias", "UpdateFunctionCode"] {
        without_its_state(&second, &config, operation);
        assert!(is_marked(&cloud, "fn"));
    }
    second.apply(&config);
    let fresh = Cloud::start();
    fresh.stack().apply(&config);
    assert_eq!(portrait(&cloud), portrait(&fresh));
    let versions = cloud
        .call("lambda", "GET", &format!("{BASE}/versions"), "")
        .json();
    let versions = versions["Versions"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(versions.map(|each| &each["Version"])),
        ["$LATEST", "1"]
    );
    let kept = cloud
        .call("lambda", "GET", &format!("{BASE}/policy?Qualifier=1"), "")
        .body;
    assert!(
        kept.contains("replicator") && !kept.contains("events"),
        "{kept}"
    );

    second.run(&["state", "rm", FUNCTION]).ok();
    second.import(FUNCTION, "fn");
    let lookup = r#"data "aws_lambda_function" "fn" { function_name = "fn" }"#;
    second.apply(&(config + &alias() + lookup));
    assert_eq!(stored(&second, "version"), "$LATEST");
    assert_eq!(
        second.attribute("data.aws_lambda_function.fn.version"),
        "$LATEST"
    );
    second.assert_settled();
}

#[test]
fn a_revival_leaves_what_another_stacks_distribution_serves() {
    let cloud = Cloud::start();
    let (owner, shop, stranger) = (cloud.stack(), cloud.stack(), cloud.stack());
    let config = |zip, extra| role() + &function("fn", zip, extra);
    owner.zip(
        "api.zip",
        "exports.handler = async (event) => event.Records ? event.Records[0].cf.response : 'shop';",
    );
    owner.apply(&config("api.zip", ""));
    let version = format!("{:?}", stored(&owner, "qualified_arn"));
    let association = EDGE_ASSOCIATION.replace("aws_lambda_function.fn.qualified_arn", &version);
    let host = open_to_anyone(&cloud);
    shop.apply(
        &site_with(&format!("{NO_CACHING}{association}"), "").replace("app.example.com", &host),
    );
    let served = || cloud.view(&shop.attribute(DOMAIN)).ok().body;
    let (before, distribution) = (
        served(),
        shop.attribute("aws_cloudfront_distribution.site.id"),
    );
    assert!(before.contains("shop"), "{before}");
    owner.apply(&role());
    assert_eq!(served(), before);

    let borrowing = |zip, extra| {
        let role = format!("{:?}", owner.attribute("aws_iam_role.fn.arn"));
        function("fn", zip, extra).replace("aws_iam_role.fn.arn", &role)
    };
    stranger
        .apply_fails(&borrowing("v2.zip", ""))
        .says(&distribution);
    let throttled = "reserved_concurrent_executions = 0";
    owner
        .apply_fails(&config("api.zip", throttled))
        .says(&distribution);
    assert!(is_marked(&cloud, "fn"));
    owner.apply(&config("api.zip", ""));
    assert_eq!(served(), before);
    assert!(!is_marked(&cloud, "fn"));
}

#[test]
fn going_back_to_the_old_name_after_a_failed_rename_works() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |name| role() + &function(name, "v1.zip", "") + &alias() + &site(EDGE_ASSOCIATION);
    stack.apply(&config("old"));
    let version = stored(&stack, "qualified_arn");
    cloud.inject("kind=deny&operation=UpdateDistribution");
    stack.apply_fails(&config("new"));
    cloud.clear_faults();
    stack.apply(&config("old"));
    assert_eq!(stored(&stack, "qualified_arn"), version);
    assert!(live(&cloud, "old:live").configuration.is_some());
    assert_eq!(cloud.view(&stack.attribute(DOMAIN)).header("x-mark"), "one");
    assert_eq!(cloud.functions(), ["old"]);
    stack.assert_settled();
}
