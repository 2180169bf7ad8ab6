//! The fixture is the state of a stack that imported or restored objects which the release had marked.
//! The release showed marks in state, so it also holds the marks, one of each type that can have one.

use std::collections::BTreeMap;

use aws_sdk_cloudfront::types::{Tag, Tags};
use awsedge_rig::{Cloud, Stack};
use regex_lite::Regex;
use serde_json::Value;

use super::fixture::Fixture;
use crate::aws::{call, cloudfront, iam, lambda};

const DISTRIBUTIONS: [&str; 2] = [
    "aws_cloudfront_distribution.edge",
    "aws_cloudfront_distribution.site",
];
const MARK: &str = "awsedge:delete";

#[test]
fn marks_come_off_what_is_in_state_and_the_rest_are_swept() {
    let cloud = Cloud::start();
    let stack = prepare(&cloud);
    let bucket: Vec<_> = cloud.objects().into_keys().collect();
    Fixture::load("marked").open(&stack);
    let mut parts = stack.instances();
    parts.retain(|address, _| !DISTRIBUTIONS.contains(&address.as_str()));
    let all = cloud.objects().len();

    put_marks(&cloud, &parts);
    assert_eq!(count_marks(&cloud), 17);
    stack.apply_again();
    assert_eq!((count_marks(&cloud), cloud.objects().len()), (0, all));
    assert!(!stack.read("terraform.tfstate").contains(MARK));
    stack.assert_no_changes();

    let [edge, site] = DISTRIBUTIONS.map(|address| format!("-target={address}"));
    stack.run(&["destroy", "-auto-approve", &edge, &site]).ok();
    put_marks(&cloud, &parts);
    cloud.drain_replicas();
    cloud.sweep();
    assert_eq!(Vec::from_iter(cloud.objects().into_keys()), bucket);
}

/// A stack with what the fixture's configuration reads.
fn prepare(cloud: &Cloud) -> Stack {
    cloud.make_bucket("bundles");
    let bundle = include_str!("../cloudfront_parts/first.pem");
    let path = "/bundles/authorities.pem";
    let begin = "-----BEGIN CERTIFICATE-----";
    cloud.call("s3", "PUT", path, begin).ok();
    let stack = cloud.stack();
    stack.write("key.pem", bundle);
    stack.write("terraform.tfvars", r#"name = "held""#);
    stack
}

fn count_marks(cloud: &Cloud) -> usize {
    let objects = cloud.objects().into_values();
    objects.filter(|it| it.to_string().contains(MARK)).count()
}

fn put_marks(cloud: &Cloud, instances: &BTreeMap<String, Value>) {
    for (address, instance) in instances {
        let kind = address.split('.').next().unwrap();
        let text = |name: &str| instance["attributes"][name].as_str();
        match instance["attributes"]["tags_all"][MARK].as_str() {
            Some(mark) => tag(cloud, mark),
            None => match text("comment").or(text("description")) {
                Some(marked) if marked.contains(MARK) => {
                    comment(cloud, kind, text("id").unwrap(), marked);
                }
                // Its type has tags in AWS, and none in state.
                _ => tag(
                    cloud,
                    &format!("2026-12-27T10:34:00Z {}", text("arn").unwrap()),
                ),
            },
        }
    }
}

fn tag(cloud: &Cloud, mark: &str) {
    let (_, arn) = mark.split_once(' ').unwrap();
    if let Some((_, role)) = arn.split_once(":role/") {
        let tag = aws_sdk_iam::types::Tag::builder().key(MARK).value(mark);
        let request = iam(cloud).tag_role().role_name(role);
        call(request.tags(tag.build().unwrap()).send());
    } else if arn.starts_with("arn:aws:lambda:") {
        let request = lambda(cloud).tag_resource().resource(arn);
        call(request.tags(MARK, mark).send());
    } else {
        let tag = Tag::builder().key(MARK).value(mark).build().unwrap();
        let request = cloudfront(cloud).tag_resource().resource(arn);
        call(request.tags(Tags::builder().items(tag).build()).send());
    }
}

fn comment(cloud: &Cloud, kind: &str, id: &str, marked: &str) {
    let collection = match kind.trim_start_matches("aws_cloudfront_") {
        "origin_access_identity" => "origin-access-identity/cloudfront".to_owned(),
        "field_level_encryption_config" => "field-level-encryption".to_owned(),
        other => other.replace('_', "-"),
    };
    let object = format!("/2020-05-31/{collection}/{id}");
    let config = format!("{object}/config");
    let old = cloud.call("cloudfront", "GET", &config, "").ok();
    let element = match kind {
        "aws_cloudfront_origin_access_control" => "Description",
        _ => "Comment",
    };
    let earlier = Regex::new(&format!("<{element}>[^<]*</{element}>|<{element} ?/>")).unwrap();
    let body = earlier.replace(&old.body, "");
    let (inside, end) = body.rsplit_once("</").unwrap();
    let body = format!("{inside}<{element}>{marked}</{element}></{end}");
    let is_whole = kind.ends_with("_policy") || kind.ends_with("key_group");
    let path = if is_whole { object } else { config };
    let headers = [("If-Match", old.header("etag"))];
    cloud
        .call_with("cloudfront", "PUT", &path, &headers, &body)
        .ok();
}
