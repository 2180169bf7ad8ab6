//! Seeded property tests of the codecs. `AWSEDGE_FUZZ_SECONDS` makes the mutation test a long one.

use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::schema::{Attribute, Body, Type};
use crate::value::Value;

const NAMES: [&str; 4] = ["a", "b", "c", "d"];
const TEXTS: [&str; 6] = ["", "x", "<&\"]]>", "é🎉", "\r\n\0", "1"];
const NUMBERS: [f64; 7] = [0.0, -1.0, 0.1, 300.0, 1e-9, 1e300, -4_294_967_297.0];

fn any_type(rng: &mut Rng, depth: u32) -> Type {
    let inner = |rng: &mut Rng| Box::new(any_type(rng, depth - 1));
    match rng.u8(..if depth == 0 { 3 } else { 7 }) {
        0 => Type::Bool,
        1 => Type::Number,
        2 => Type::String,
        3 => Type::List(inner(rng)),
        4 => Type::Set(inner(rng)),
        5 => Type::Map(inner(rng)),
        _ => Type::Object(Body::new(
            "",
            NAMES.map(|name| Attribute::new(name, "", *inner(rng))),
        )),
    }
}

fn any_value(rng: &mut Rng, ty: &Type) -> Value {
    match (rng.u8(..12), ty) {
        (0, _) => Value::Null,
        (1, _) => Value::Unknown,
        (_, Type::Bool) => rng.bool().into(),
        (2..5, Type::Int | Type::Number) => rng.i64(..).into(),
        (_, Type::Int | Type::Number) => NUMBERS[rng.usize(..NUMBERS.len())].into(),
        (_, Type::String) => TEXTS[rng.usize(..TEXTS.len())]
            .repeat(rng.usize(1..40))
            .into(),
        (_, Type::List(element) | Type::Set(element)) => Value::List(
            (0..rng.usize(..4))
                .map(|_| any_value(rng, element))
                .collect(),
        ),
        (_, Type::Map(element)) => TEXTS[..rng.usize(..4)]
            .iter()
            .map(|key| (key, any_value(rng, element)))
            .collect(),
        (_, Type::Object(body)) => body.object(|attribute| any_value(rng, &attribute.ty)),
    }
}

fn sample(seed: u64) -> (Rng, Type, Value) {
    let mut rng = Rng::with_seed(seed);
    let ty = any_type(&mut rng, 3);
    let value = any_value(&mut rng, &ty);
    (rng, ty, value)
}

#[test]
fn any_value_survives_both_encodings() {
    for seed in 0..3000 {
        let (_, ty, value) = sample(seed);
        assert_eq!(
            Value::from_msgpack(&ty, &value.to_msgpack(&ty)).unwrap(),
            value,
            "seed {seed}"
        );
        let stored = value.filled_from(&Value::Null);
        assert_eq!(
            Value::from_json(&ty, &stored.to_json()).unwrap(),
            stored,
            "seed {seed}"
        );
    }
}

#[test]
fn damaged_bytes_give_an_error_or_a_value_that_encodes_again() {
    let seconds = std::env::var("AWSEDGE_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let mut outcomes = [0_u64; 2];
    for seed in (0..).take_while(|seed| *seed < 5000 || Instant::now() < end) {
        let (mut rng, ty, value) = sample(seed);
        let is_json = rng.bool();
        let mut bytes = if is_json {
            value.to_json().to_string().into_bytes()
        } else {
            value.to_msgpack(&ty)
        };
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=bytes.len());
            let end = (at + rng.usize(..3)).min(bytes.len());
            bytes.splice(at..end, std::iter::repeat_n(rng.u8(..), rng.usize(..3)));
        }
        let decoded = match is_json {
            true => serde_json::from_slice(&bytes)
                .ok()
                .and_then(|json| Value::from_json(&ty, &json).ok()),
            false => Value::from_msgpack(&ty, &bytes).ok(),
        };
        outcomes[usize::from(decoded.is_some())] += 1;
        if let Some(decoded) = decoded {
            let once = decoded.to_msgpack(&ty);
            assert_eq!(
                Value::from_msgpack(&ty, &once).unwrap().to_msgpack(&ty),
                once,
                "seed {seed}"
            );
        }
    }
    println!("refused and accepted: {outcomes:?}");
    assert!(outcomes.iter().all(|count| *count > 100), "{outcomes:?}");
}

#[test]
fn a_refined_unknown_is_unknown() {
    let not_null = [0xc7, 3, 12, 0x81, 1, 0xc2];
    assert_eq!(
        Value::from_msgpack(&Type::String, &not_null).unwrap(),
        Value::Unknown
    );
}

#[test]
fn a_misfit_names_its_place_and_never_its_value() {
    let ty = Type::Object(Body::new("", [Attribute::new("port", "", Type::Int)]));
    let error = Value::from_json(&ty, &serde_json::json!({"port": "hunter2"})).unwrap_err();
    assert_eq!(error.to_string(), "expected a number at port");
}
