//! The data plane of CloudFront's key value stores, which has ETags of its own.

use serde_json::{Value, json};

use super::cloudfront::keys::{self, Batch, STORE_ACCEPTS_SIGV4, validation};
use super::{Operation, Service, World, read, write};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Dialect, Input, merge, one_or_many};

const MAX_BATCH: usize = 50;
const MAX_REQUEST: usize = 3 << 20;

pub struct KeyValueStore;

/// The keys are kept with their store, in CloudFront.
pub type State = ();

impl Service for KeyValueStore {
    fn name(&self) -> &'static str {
        "cloudfront-keyvaluestore"
    }

    fn operations(&self) -> Vec<Operation> {
        vec![
            read("DescribeKeyValueStore", keys::describe),
            read("ListKeys", list),
            read("GetKey", get),
            write("PutKey", |world, input| {
                change(world, input, &input.fields, &Value::Null)
            }),
            write("DeleteKey", |world, input| {
                change(world, input, &Value::Null, &input.fields)
            }),
            write("UpdateKeys", |world, input| {
                change(world, input, &input["Puts"], &input["Deletes"])
            }),
        ]
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            refusal: |flaw| validation(flaw.message),
            ..usual
        }
    }

    fn check_size(&self, _: &str, size: usize) -> ApiResult<()> {
        match size {
            ..=MAX_REQUEST => Ok(()),
            _ => Err(validation(format!(
                "A request may have at most {MAX_REQUEST} bytes."
            ))),
        }
    }

    fn check(&self, world: &World, input: &Input) -> ApiResult<()> {
        let is_plain = input.signing_algorithm == "AWS4-HMAC-SHA256";
        if is_plain && !world.settings.flag(&STORE_ACCEPTS_SIGV4) {
            let message = "Authentication failed. This service needs Signature Version 4A.";
            return Err(ApiError::new(403, "AccessDeniedException", message));
        }
        Ok(())
    }
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (keys, key) = (keys::of(world, input)?, input.text("Key"));
    let value = keys.items.get(key).ok_or_else(|| keys::not_found("key"))?;
    let mut output = keys.totals();
    merge(&mut output, json!({"Key": key, "Value": value}));
    Ok(output)
}

fn list(world: &mut World, input: &Input) -> ApiResult<Value> {
    let first = hex::decode(input.text("NextToken")).ok();
    let first = first.and_then(|bytes| String::from_utf8(bytes).ok());
    let first = first.ok_or_else(|| validation("NextToken is not valid.".into()))?;
    let mut rest = keys::of(world, input)?.items.range(first..);
    let page = (rest.by_ref()).take(input["MaxResults"].as_u64().unwrap_or(10) as usize);
    let page = Vec::from_iter(page.map(|(key, value)| json!({"Key": key, "Value": value})));
    Ok(json!({"Items": page, "NextToken": rest.next().map(|(next, _)| hex::encode(next))}))
}

fn change(world: &mut World, input: &Input, puts: &Value, deletes: &Value) -> ApiResult<Value> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let puts = one_or_many(puts).iter();
    let batch = Batch {
        puts: puts
            .map(|it| (text(&it["Key"]), text(&it["Value"])))
            .collect(),
        deletes: (one_or_many(deletes).iter())
            .map(|it| text(&it["Key"]))
            .collect(),
    };
    match batch.puts.len() + batch.deletes.len() {
        1..=MAX_BATCH => keys::write(world, input, batch),
        _ => Err(validation(format!(
            "UpdateKeys takes 1 to {MAX_BATCH} keys."
        ))),
    }
}
