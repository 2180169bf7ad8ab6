//! What an apply costs does not depend on what other teams have.

use aws_sdk_lambda::types::FunctionCode;
use awsedge_rig::Cloud;

use super::{UNRELATED, association_of};
use crate::aws::{call, iam, lambda};
use crate::configs::{NO_CACHING, edge_site, site_with};

const EDGE_TRUST: &str = r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole",
    "Principal":{"Service":["lambda.amazonaws.com","edgelambda.amazonaws.com"]}}]}"#;

#[test]
fn an_apply_and_a_destroy_do_not_read_every_other_teams_objects() {
    let cloud = Cloud::with(&["rate_limits=false", "role_propagation=0", "lambda_update=0"]);
    let (theirs, ours) = (cloud.stack(), cloud.stack());
    let zip = std::fs::read(ours.folder().join("v1.zip")).unwrap();
    let (iam, lambda) = (iam(&cloud), lambda(&cloud));
    let mut behaviors = String::new();
    for n in 0..200 {
        let name = format!("team-{n}");
        let role = iam
            .create_role()
            .role_name(&name)
            .assume_role_policy_document(EDGE_TRUST);
        let role = call(role.send()).role.unwrap().arn;
        let code = FunctionCode::builder().zip_file(zip.clone().into()).build();
        let function = lambda
            .create_function()
            .function_name(&name)
            .role(role)
            .code(code);
        let function = function
            .runtime("nodejs20.x".into())
            .handler("index.handler");
        call(function.publish(true).send());
        if n < 20 {
            let version = format!("arn:aws:lambda:us-east-1:123456789012:function:{name}:1");
            behaviors += &format!(
                "ordered_cache_behavior {{\n path_pattern = \"/{n}\"\n target_origin_id = \"app\"\n \
                 viewer_protocol_policy = \"allow-all\"\n allowed_methods = [\"GET\", \"HEAD\"]\n \
                 cached_methods = [\"GET\", \"HEAD\"]\n {NO_CACHING}{} }}\n",
                association_of(&version)
            );
        }
    }
    theirs.apply(&site_with(NO_CACHING, &behaviors));
    let config = edge_site("edge", "v1.zip", "");
    ours.apply(&config);
    cloud.inject("kind=deny&operation=GetResources");
    let calls_of = |work: &dyn Fn()| {
        cloud.clear_calls();
        work();
        Vec::from_iter(cloud.calls().into_iter().map(|call| call.operation))
    };

    let change = calls_of(&|| drop(ours.apply(&(config.clone() + UNRELATED))));
    assert!(change.len() < 60, "{change:?}");
    let destroy = calls_of(&|| drop(ours.destroy()));
    assert!(destroy.len() < 100, "{destroy:?}");
    println!(
        "a change makes {} calls, and a destroy {}",
        change.len(),
        destroy.len()
    );
}
