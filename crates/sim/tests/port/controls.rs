//! Faults, lagging reads, settings and the call log.

use awsedge_sim::{Fault, FaultKind};

use crate::client::{Client, FUNCTIONS, zip};

const GET_ROLE: &str = "Action=GetRole&Version=2010-05-08&RoleName=r";

#[tokio::test]
async fn each_fault_has_its_reply_and_its_effect() {
    for (kind, reply, then) in [
        ("throttle", Some(400), 404),
        ("error", Some(500), 404),
        ("deny", Some(403), 404),
        ("drop_before", None, 404),
        ("error_after", Some(500), 200),
        ("drop_after", None, 200),
        ("slow&seconds=0.01", Some(200), 200),
    ] {
        let mut client = Client::start().await;
        let control = format!("/_sim/faults?operation=CreateRole&kind={kind}");
        client.call("POST", &control, "").await.assert(200, "");
        let answer = client.create_role("r").await.ok();
        assert_eq!(answer.map(|answer| answer.status), reply, "{kind}");
        client.call("POST", "/", GET_ROLE).await.assert(then, "");
        let logged = Vec::from_iter(
            client
                .sim
                .calls()
                .into_iter()
                .map(|call| (call.operation, call.fault.is_some())),
        );
        assert_eq!(
            logged,
            [("CreateRole".into(), true), ("GetRole".into(), false)]
        );
    }
}

#[tokio::test]
async fn faults_go_by_count_or_by_seed() {
    async fn throttled(filter: &str) -> Vec<usize> {
        let mut client = Client::start().await;
        client
            .call("POST", &format!("/_sim/faults?kind=throttle&{filter}"), "")
            .await
            .assert(200, "");
        let mut hit = Vec::new();
        for call in 1..=40 {
            hit.extend((client.call("GET", FUNCTIONS, "").await.status == 429).then_some(call));
        }
        hit
    }
    assert_eq!(throttled("nth=3&count=2").await, [3, 4]);
    assert!(throttled("service=iam").await.is_empty());
    let drawn = throttled("probability=0.5").await;
    assert!((10..30).contains(&drawn.len()), "{drawn:?}");
    assert_eq!(throttled("probability=0.5").await, drawn);
}

#[tokio::test]
async fn a_stale_read_shows_what_preceded_the_write() {
    let mut client = Client::start().await;
    client.sim.inject(Fault::once(FaultKind::Stale, "GetRole"));
    client.create_role("r").await.unwrap();
    client
        .call("POST", "/", GET_ROLE)
        .await
        .assert(404, "NoSuchEntity");
    client.call("POST", "/", GET_ROLE).await.assert(200, "");

    client.sim.set("read_lag", "5").unwrap();
    client
        .create_function(&zip(&[("a", "")]))
        .await
        .assert(201, "");
    let function = format!("{FUNCTIONS}/fn");
    client
        .call("GET", &function, "")
        .await
        .assert(404, "Function not found");
    client.sim.advance(5.0);
    client
        .call("GET", &function, "")
        .await
        .assert(200, "Active");
}

#[tokio::test]
async fn a_stale_fault_hits_any_service_and_counts_only_if_it_changes_the_answer() {
    let mut client = Client::start().await;
    let stale = Fault::once(FaultKind::Stale, "GetObject");
    client.sim.inject(stale);
    let mut hit = Vec::new();
    for (method, path, body, status, text) in [
        ("GET", "/site/a", "", 404, "NoSuchBucket"),
        ("PUT", "/site", "", 200, ""),
        ("PUT", "/site/a", "one", 200, ""),
        ("PUT", "/site/b", "", 200, ""),
        ("GET", "/site/a", "", 200, "one"),
        ("PUT", "/site/a", "two", 200, ""),
        ("GET", "/site/a", "", 200, "one"),
        ("GET", "/site/a", "", 200, "two"),
    ] {
        client.call(method, path, body).await.assert(status, text);
        hit.extend((method == "GET").then(|| client.sim.calls().pop().unwrap().fault.is_some()));
    }
    assert_eq!(hit, [false, false, true, false]);
    let rules = client.call("GET", "/_sim/faults", "").await;
    rules.assert(200, r#""fired":1"#);
}

#[tokio::test]
async fn a_bad_control_says_what_is_wanted_and_changes_nothing() {
    let mut client = Client::start().await;
    for (control, status, text) in [
        ("advance?seconds=-1", 400, "?seconds=N"),
        ("settings?read_lag=7&colour=red", 400, "The settings are"),
        ("settings?rate_limits=maybe", 400, "takes true or false"),
        ("faults?kind=flood", 400, "throttle"),
        ("faults?kind=deny&service=ec2", 400, "The services are"),
        ("faults?kind=deny&operation=GetRoll", 400, "no operation"),
        (
            "faults?kind=deny&service=s3&operation=GetRole",
            400,
            "no operation",
        ),
        ("reboot", 404, "the controls are"),
    ] {
        client
            .call("POST", &format!("/_sim/{control}"), "")
            .await
            .assert(status, text);
    }
    client
        .call("GET", "/_sim/settings", "")
        .await
        .assert(200, r#""read_lag":"0""#);
    assert_eq!(client.call("GET", "/_sim/faults", "").await.body, "[]");
}
