//! S3 buckets and their settings.

mod data;
mod settings;

use awsedge_rig::Cloud;
use serde_json::Value;

fn bucket(extra: &str) -> String {
    format!("resource \"aws_s3_bucket\" \"site\" {{\n  bucket = \"site\"\n  {extra}\n}}\n")
}

/// `kind` is what follows `aws_s3_bucket_`.
fn setting(kind: &str, body: &str) -> String {
    let bucket = "bucket = aws_s3_bucket.site.id";
    format!("resource \"aws_s3_bucket_{kind}\" \"site\" {{\n  {bucket}\n  {body}\n}}\n")
}

/// The settings that the simulator holds for the bucket.
fn held(cloud: &Cloud) -> Value {
    cloud.objects()["arn:aws:s3:::site"].clone()
}

fn count(cloud: &Cloud, operation: &str) -> usize {
    let calls = cloud.calls().into_iter();
    calls.filter(|call| call.operation == operation).count()
}
