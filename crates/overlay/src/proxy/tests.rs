//! Routing and conversion, on small schemas that differ as releases do.

use bytes::Bytes;
use tfplugin::proto::*;

use super::calls::Call;
use super::declarations::Declarations;
use super::projection::Projection;
use super::routes::{Kind, Route, Routes};
use super::shape::Shape;

const THING: &str = "aws_thing";

fn optional(name: &str, r#type: &str) -> SchemaAttribute {
    SchemaAttribute {
        name: name.to_owned(),
        r#type: r#type.into(),
        optional: true,
        ..Default::default()
    }
}

fn text(name: &str) -> SchemaAttribute {
    optional(name, r#""string""#)
}

fn block(name: &str, nesting: NestingMode, attributes: Vec<SchemaAttribute>) -> SchemaNestedBlock {
    SchemaNestedBlock {
        type_name: name.to_owned(),
        nesting: nesting.into(),
        block: Some(SchemaBlock {
            attributes,
            ..Default::default()
        }),
        ..Default::default()
    }
}

fn schema(attributes: Vec<SchemaAttribute>, block_types: Vec<SchemaNestedBlock>) -> Schema {
    let block = Some(SchemaBlock {
        attributes,
        block_types,
        ..Default::default()
    });
    Schema { version: 0, block }
}

fn older() -> Schema {
    let rules = optional("rules", r#"["map",["object",{"a":"string"}]]"#);
    schema(
        vec![text("name"), rules],
        vec![block("origin", NestingMode::Set, vec![text("a")])],
    )
}

fn newer() -> Schema {
    let rules = optional("rules", r#"["map",["object",{"a":"string","b":"bool"}]]"#);
    let blocks = vec![
        block("origin", NestingMode::Set, vec![text("a"), text("b")]),
        block("extra", NestingMode::List, vec![]),
        block("timeouts", NestingMode::Single, vec![]),
    ];
    schema(vec![text("name"), text("region"), rules], blocks)
}

fn declare(schema: Schema, identity: &[&str]) -> Declarations {
    let mut reply = GetSchemaResponse::default();
    reply.resource_schemas.insert(THING.to_owned(), schema);
    let mut identities = GetResourceIdentitySchemasResponse::default();
    for name in identity {
        let entry = identities
            .identity_schemas
            .entry(THING.to_owned())
            .or_default();
        entry.identity_attributes.push(IdentityAttribute {
            name: (*name).to_owned(),
            r#type: r#""string""#.into(),
            ..Default::default()
        });
    }
    Declarations {
        identities: identities.encode_to_vec().into(),
        schema: reply.encode_to_vec().into(),
    }
}

fn route(ours: Declarations, official: Declarations) -> Route {
    Routes::new(&ours, &official)
        .unwrap()
        .route(Kind::Resource, THING)
        .unwrap()
}

/// MessagePack from JSON, in which `"?"` is an unknown value and `"?!"` one with refinements.
fn pack(json: &str) -> Vec<u8> {
    fn write(value: &serde_json::Value, out: &mut Vec<u8>) {
        use serde_json::Value::*;
        match value {
            String(text) if text == "?" => out.extend([0xd4, 0, 0]),
            String(text) if text == "?!" => out.extend([0xc7, 3, 12, 0x81, 1, 0xc2]),
            String(text) => rmp::encode::write_str(out, text).unwrap(),
            Bool(flag) => rmp::encode::write_bool(out, *flag).unwrap(),
            Number(number) => rmp::encode::write_f64(out, number.as_f64().unwrap()).unwrap(),
            Null => out.push(0xc0),
            Array(elements) => {
                rmp::encode::write_array_len(out, elements.len() as u32).unwrap();
                elements.iter().for_each(|element| write(element, out));
            }
            Object(fields) => {
                rmp::encode::write_map_len(out, fields.len() as u32).unwrap();
                for (name, value) in fields {
                    rmp::encode::write_str(out, name).unwrap();
                    write(value, out);
                }
            }
        }
    }
    let mut out = Vec::new();
    write(&serde_json::from_str(json).unwrap(), &mut out);
    out
}

const OLDER: &str =
    r#"{"name": "?!", "origin": [{"a": "x"}, "?"], "rules": {"j": "?!", "k": {"a": "y"}}}"#;
const NEWER: &str = r#"{"extra": [], "name": "?!", "origin": [{"a": "x", "b": null}, "?"], "region": null,
    "rules": {"j": "?!", "k": {"a": "y", "b": null}}, "timeouts": null}"#;

#[test]
fn fields_come_and_go_at_any_depth_and_unknowns_stay() {
    let widened = Projection::of(&pack(OLDER), &Shape::from(&newer())).unwrap();
    assert_eq!(widened.bytes, pack(NEWER));
    let narrowed = Projection::of(&pack(NEWER), &Shape::from(&older())).unwrap();
    assert_eq!((narrowed.bytes, narrowed.lost), (pack(OLDER), vec![]));
}

#[test]
fn dropping_a_field_that_was_set_is_noticed() {
    let value = pack(r#"{"origin": [{"a": "x", "b": "set"}], "region": "?", "extra": []}"#);
    let lost = Projection::of(&value, &Shape::from(&older())).unwrap().lost;
    assert_eq!(lost, ["origin.b", "region"]);
}

#[test]
fn every_kind_of_scalar_is_copied_whole() {
    let shape = Shape::from(&schema(vec![text("a"), text("b")], vec![]));
    let long = |head: &[u8], length| [head, &vec![b'x'; length]].concat();
    for scalar in [
        vec![0x7f],
        vec![0xe0],
        long(&[0xcd], 2),
        long(&[0xd3], 8),
        long(&[0xcb], 8),
        long(&[0xd9, 40], 40),
        long(&[0xda, 1, 0], 256),
        long(&[0xdb, 0, 1, 0, 0], 65536),
        long(&[0xc4, 3], 3),
        long(&[0xd4, 0], 1),
        long(&[0xd6, 12], 4),
        long(&[0xd8, 12], 16),
        long(&[0xc7, 5, 12], 5),
        long(&[0xc8, 1, 0, 12], 256),
    ] {
        let value = [&b"\x82\xa1a"[..], &scalar, b"\xa1b\xc3"].concat();
        assert_eq!(
            Projection::of(&value, &shape).unwrap().bytes,
            value,
            "{:x}",
            scalar[0]
        );
    }
}

#[test]
fn a_value_that_is_cut_short_is_an_error() {
    let (value, shape) = (pack(NEWER), Shape::from(&older()));
    for length in 0..value.len() {
        assert!(
            Projection::of(&value[..length], &shape).is_err(),
            "{length}"
        );
    }
}

#[test]
fn a_type_falls_back_when_the_official_one_has_more() {
    let with = |attribute| schema(vec![attribute], vec![]);
    let computed = |name| SchemaAttribute {
        optional: false,
        computed: true,
        ..text(name)
    };
    let required = |name| SchemaAttribute {
        optional: false,
        required: true,
        ..text(name)
    };
    let blocks = |nesting, max_items| {
        schema(
            vec![],
            vec![SchemaNestedBlock {
                max_items,
                ..block("b", nesting, vec![])
            }],
        )
    };
    let objects = |fields: &str| {
        with(optional(
            "a",
            &format!(r#"["list",["object",{{{fields}}}]]"#),
        ))
    };
    for (ours, official, lack) in [
        (newer(), older(), None),
        (with(computed("id")), with(text("id")), None),
        (older(), newer(), Some("has `extra`")),
        (objects(""), objects(r#""b":"bool""#), Some("has `a.b`")),
        (
            with(text("a")),
            with(optional("a", r#""number""#)),
            Some("gives `a` another type"),
        ),
        (
            with(computed("a")),
            with(text("a")),
            Some("lets you set `a`"),
        ),
        (
            with(required("a")),
            with(text("a")),
            Some("does without `a`"),
        ),
        (
            with(required("a")),
            schema(vec![], vec![]),
            Some("does without `a`"),
        ),
        (
            blocks(NestingMode::List, 1),
            blocks(NestingMode::List, 0),
            Some("allows more `b` blocks"),
        ),
        (
            blocks(NestingMode::List, 0),
            blocks(NestingMode::Set, 0),
            Some("gives `b` another type"),
        ),
        (
            older(),
            Schema {
                version: 1,
                ..older()
            },
            Some("keeps version 1 of its state"),
        ),
    ] {
        let found = match route(declare(ours, &[]), declare(official, &[])) {
            Route::FallBack(found) => Some(found),
            Route::Ours { .. } => None,
            Route::Official => panic!("both declare the type"),
        };
        assert_eq!(found.as_deref(), lack);
    }
    let other_identity = Route::FallBack("has another resource identity".to_owned());
    assert_eq!(
        route(declare(older(), &[]), declare(older(), &["name"])),
        other_identity
    );
    assert_eq!(
        route(declare(older(), &["name"]), declare(older(), &["arn"])),
        other_identity
    );
    assert_eq!(
        route(Declarations::default(), declare(older(), &[])),
        Route::Official
    );
}

#[test]
fn a_plan_loses_what_the_official_schema_does_not_know() {
    let Route::Ours { outward, .. } = route(declare(newer(), &["name"]), declare(older(), &[]))
    else {
        panic!("ours has all that the official one has");
    };
    let value = |json| {
        Some(DynamicValue {
            msgpack: pack(json),
            json: Vec::new(),
        })
    };
    let path = |names: &[&str]| {
        let step = |name: &&str| AttributePathStep {
            selector: Some(Selector::AttributeName((*name).to_owned())),
        };
        AttributePath {
            steps: names.iter().map(step).collect(),
        }
    };
    let ours = PlanResourceChangeResponse {
        planned_state: value(NEWER),
        planned_private: b"{}".into(),
        requires_replace: vec![
            path(&["region"]),
            path(&["origin", "a"]),
            path(&["origin", "b"]),
        ],
        planned_identity: Some(ResourceIdentityData {
            identity_data: value(r#"{"name": "x"}"#),
        }),
        ..Default::default()
    };
    let call = Call::named("PlanResourceChange").unwrap();
    let converted = (call.convert_reply)(Bytes::from(ours.encode_to_vec()), &outward).unwrap();
    let expected = PlanResourceChangeResponse {
        planned_state: value(OLDER),
        requires_replace: vec![path(&["origin", "a"])],
        planned_identity: None,
        ..ours
    };
    assert_eq!(
        PlanResourceChangeResponse::decode(converted).unwrap(),
        expected
    );
}
