//! Seeded properties of every type's real declarations. `AWSEDGE_FUZZ_SECONDS` makes the id test a long one.

use std::time::{Duration, Instant};

use fastrand::Rng;
use tfplugin::{
    Body, Call, Catalog, Draft, ImportKey, Moment, Private, Report, Schema, Type, Value,
};

/// What ids, durations, policies and users' files are made of.
const PIECES: &[&str] = &[
    "arn:aws:lambda:us-east-1:123456789012:function:",
    "arn:aws:cloudfront::123456789012:key-value-store/",
    "arn:aws:iam::123456789012:role/",
    "123456789012:function:",
    "arn:",
    "s3://",
    "@eu-west-1",
    "$LATEST",
    "{\"Statement\":[{\"Principal\":{\"AWS\":\"1\"}}]}",
    "-----BEGIN PUBLIC KEY-----\r\n",
    "function handler(){}",
    "20261225000000000000000001",
    "99999999999999999999",
    "fn",
    "1",
    "1h",
    ":",
    ",",
    "/",
    "_",
    "|",
    "@",
    "~",
    " ",
    "\u{feff}",
    "é🎉",
    "<&\"]]>",
];

fn any_text(rng: &mut Rng) -> String {
    (0..rng.usize(..6))
        .map(|_| PIECES[rng.usize(..PIECES.len())])
        .collect()
}

fn any_object(rng: &mut Rng, body: &Body) -> Value {
    let arguments = body.attributes().iter().filter(|each| each.is_argument());
    let given: Vec<_> = arguments
        .filter(|each| each.is_required() || rng.bool())
        .collect();
    given
        .iter()
        .map(|each| {
            (
                each.name,
                any_value(rng, each.ty(), each.limit().unwrap_or(2)),
            )
        })
        .collect()
}

fn any_value(rng: &mut Rng, ty: &Type, most: usize) -> Value {
    match ty {
        Type::Bool => rng.bool().into(),
        Type::Int | Type::Number => [0, 1, -1, 3600, i64::MAX][rng.usize(..5)].into(),
        Type::String => any_text(rng).into(),
        Type::List(element) | Type::Set(element) => {
            let mut items: Vec<_> = (0..rng.usize(..=most.min(3)))
                .map(|_| any_value(rng, element, 2))
                .collect();
            items.dedup();
            Value::List(items)
        }
        Type::Map(element) => (0..rng.usize(..3))
            .map(|_| (any_text(rng), any_value(rng, element, 2)))
            .collect(),
        Type::Object(body) => any_object(rng, body),
    }
}

/// As core would send it, with every attribute present.
fn complete(schema: &Schema, value: &Value) -> Value {
    Value::from_msgpack(schema.ty(), &value.to_msgpack(schema.ty())).unwrap()
}

#[test]
fn a_plan_after_an_apply_is_empty_for_every_type() {
    let private = Private::default();
    for (name, resource) in &crate::catalog().resources {
        let (schema, mut state) = (resource.schema(), Value::Null);
        for seed in 0..25 {
            let config = complete(
                schema,
                &any_object(&mut Rng::with_seed(seed), schema.body()),
            );
            schema.validate(&config, &Report::default());
            resource.check(&config, &Report::default());
            let (planned, _) = Draft::new(schema, &state, &config, &private).finish();
            let actual = schema.effective(&planned.filled_from(&Value::Null));
            state = complete(schema, &schema.settle(Moment::Apply, &planned, &actual));
            let (again, replacing) = Draft::new(schema, &state, &config, &private).finish();
            let differing: Vec<_> = schema
                .differing(&state, &again)
                .map(|each| each.name)
                .collect();
            assert_eq!(
                (differing, replacing),
                (vec![], vec![]),
                "{name}, seed {seed}"
            );
        }
    }
}

#[tokio::test]
async fn any_import_id_gives_an_object_or_an_error() {
    let catalog = configured().await;
    let seconds = std::env::var("AWSEDGE_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let mut outcomes = [0_u64; 2];
    for seed in (0..).take_while(|seed| *seed < 300 || Instant::now() < end) {
        let id = any_text(&mut Rng::with_seed(seed));
        _ = (
            engine::spelling::duration(&id),
            engine::names::prefix_of(&id),
            crate::services::lambda::reference::spelling(&id),
        );
        for (name, resource) in &catalog.resources {
            let call = Call::default();
            let object = resource.import(ImportKey::Id(id.clone()), &call).await;
            assert_eq!(
                object.value.is_null(),
                call.report.has_errors(),
                "{name}: {id:?}"
            );
            outcomes[usize::from(object.value.is_null())] += 1;
        }
    }
    println!("accepted and refused: {outcomes:?}");
    assert!(outcomes.iter().all(|count| *count > 100), "{outcomes:?}");
}

/// A provider that makes no call to configure itself.
async fn configured() -> Catalog {
    let (catalog, call) = (crate::catalog(), Call::default());
    let config = serde_json::json!({
        "region": "us-east-1",
        "access_key": "test",
        "secret_key": "test",
        "skip_credentials_validation": true,
        "skip_requesting_account_id": true,
        "skip_metadata_api_check": "true",
        "endpoints": [{"sts": "http://127.0.0.1:9"}],
    });
    let config = Value::from_json(catalog.provider.schema().ty(), &config).unwrap();
    catalog
        .provider
        .configure(config, String::new(), &call)
        .await;
    assert_eq!(call.report.take(), []);
    catalog
}
