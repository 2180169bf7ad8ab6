//! Many keys in one store, sent to the plugin directly.
//!
//! Terraform compares each block of a set with every other, which at this size takes minutes and hides our share.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Instant;

use awsedge_rig::Provider;
use serde_json::{Value, json};
use tfplugin::proto::{self, DynamicValue, Message};
use tfplugin::transport::{Client, Handler, only_reply};

use super::table::{Figure, Unit};
use super::{APPLY, Bench, seconds};

const TYPE: &str = "aws_cloudfrontkeyvaluestore_keys_exclusive";

pub fn measure(bench: &Bench, count: usize) -> Vec<Figure> {
    let store = r#"resource "aws_cloudfront_key_value_store" "store" { name = "store" }"#;
    let stack = bench.stack(Provider::Ours, store);
    seconds(&stack, APPLY);
    let pair = |n| json!({"key": format!("/old/{n}"), "value": format!("/new/{n}")});
    let config = encoded(&json!({
        "key_value_store_arn": stack.attribute("aws_cloudfront_key_value_store.store.arn"),
        "resource_key_value_pair": Vec::from_iter((0..count).map(pair)),
    }));
    let cloud = stack.cloud();
    let mut command = cloud.command(&bench.programs.join("terraform-provider-awsedge"));
    command.stderr(Stdio::null());
    let work = async {
        let plugin = Arc::new(Client::launch(command).await.expect("the plugin starts"));
        macro_rules! ask {
            ($method:literal, $request:expr, $response:ident) => {{
                let replies = Arc::clone(&plugin).call($method, $request.encode_to_vec().into());
                let reply = only_reply(replies).await.expect("the plugin answers");
                let response = proto::$response::decode(reply).expect("the reply is protobuf");
                assert_eq!(response.diagnostics, [], $method);
                response
            }};
        }
        let plan = async |prior_state| {
            let request = proto::PlanResourceChangeRequest {
                type_name: TYPE.to_owned(),
                prior_state,
                config: config.clone(),
                ..Default::default()
            };
            ask!("PlanResourceChange", request, PlanResourceChangeResponse).planned_state
        };
        let configure = proto::ConfigureRequest {
            config: encoded(&json!({"sweep_on_apply": false})),
            ..Default::default()
        };
        ask!("Configure", configure, ConfigureResponse);
        cloud.clear_calls();

        let started = Instant::now();
        let apply = proto::ApplyResourceChangeRequest {
            type_name: TYPE.to_owned(),
            planned_state: plan(None).await,
            config: config.clone(),
            ..Default::default()
        };
        let applied = ask!("ApplyResourceChange", apply, ApplyResourceChangeResponse);
        let (applying, calls) = (started.elapsed(), cloud.calls().len());

        let started = Instant::now();
        let read = proto::ReadResourceRequest {
            type_name: TYPE.to_owned(),
            current_state: applied.new_state,
            ..Default::default()
        };
        plan(ask!("ReadResource", read, ReadResourceResponse).new_state).await;
        let planning = started.elapsed();
        vec![
            ("first apply", Unit::Seconds, Some(applying.as_secs_f64())),
            ("its API calls", Unit::Count, Some(calls as f64)),
            ("plan", Unit::Seconds, Some(planning.as_secs_f64())),
        ]
    };
    let runtime = tokio::runtime::Runtime::new().expect("a runtime starts");
    runtime.block_on(work)
}

fn encoded(value: &Value) -> Option<DynamicValue> {
    Some(DynamicValue {
        json: value.to_string().into_bytes(),
        ..Default::default()
    })
}
