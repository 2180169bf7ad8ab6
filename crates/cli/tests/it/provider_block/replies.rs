//! Replies that AWS gives now and then, put in the simulator's place by a server of our own.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use awsedge_rig::{Cloud, Reply, Stack};
use serde_json::json;

use super::server::Server;
use crate::configs::{function, role};

fn refusal(status: u16, code: &str, message: &str) -> Reply {
    Reply {
        status,
        headers: Vec::new(),
        body: json!({"__type": code, "message": message}).to_string(),
    }
}

fn stack_behind(cloud: &Cloud, service: &str, server: &Server) -> Stack {
    let mut stack = cloud.stack();
    stack.set_env(&format!("AWS_ENDPOINT_URL_{service}"), &server.url());
    stack.zip("fn.zip", &awsedge_rig::stamping_handler("one"));
    stack
}

#[test]
fn uploads_whose_signatures_ran_out_go_again_one_at_a_time() {
    let cloud = Cloud::start();
    let (sent, sending) = (Arc::new(AtomicUsize::new(0)), AtomicUsize::new(0));
    let count = Arc::clone(&sent);
    let line = Server::between(&cloud, move |request, forward| {
        if request.method != "POST" || !request.body.contains("ZipFile") {
            return forward();
        }
        let is_first = count.fetch_add(1, SeqCst) == 0;
        let was_busy = sending.fetch_add(1, SeqCst) > 0;
        std::thread::sleep(Duration::from_millis(if is_first { 1000 } else { 200 }));
        match sending.fetch_sub(1, SeqCst) > 1 || was_busy || is_first {
            true => refusal(
                403,
                "InvalidSignatureException",
                "Signature expired: 5 min.",
            ),
            false => forward(),
        }
    });
    let stack = stack_behind(&cloud, "LAMBDA", &line);
    stack.apply(&role());
    stack.apply(&(role() + &function("fn-${count.index}", "fn.zip", "count = 3")));
    assert_eq!(cloud.functions().len(), 3);
    assert!(sent.load(SeqCst) > 3);
}

#[test]
fn a_roles_id_is_not_its_arn_and_a_value_that_aws_drops_is_reported() {
    let cloud = Cloud::start();
    let sightings = AtomicUsize::new(0);
    let iam = Server::between(&cloud, move |_, forward| {
        let mut reply = forward();
        let arn = "arn:aws:iam::123456789012:role/fn";
        if reply.body.contains(arn) && sightings.fetch_add(1, SeqCst) < 3 {
            reply.body = reply.body.replace(arn, "AROAEXAMPLE");
        }
        reply.body = reply.body.replace("ours", "theirs");
        reply
    });
    let stack = stack_behind(&cloud, "IAM", &iam);
    stack.apply(&role()).never_says("Warning");
    assert!(stack.attribute("aws_iam_role.fn.arn").starts_with("arn:"));

    let described = role().replace("name = \"fn\"", "name = \"fn\"\n description = \"ours\"");
    stack.write("main.tf", described);
    // Core notes the difference in its log too.
    let run = stack.start_unchecked(&["apply", "-auto-approve"]).finish();
    run.ok().says("another value for: description");
    assert_eq!(stack.attribute("aws_iam_role.fn.description"), "theirs");
}
