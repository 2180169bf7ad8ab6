//! S3 Control: the calls that add to and take from a bucket's tags. They are signed as S3's.

use serde_json::{Value, json};

use crate::error::{ApiError, ApiResult};
use crate::protocol::{Dialect, Input};
use crate::services::{Exclusive, Operation, Service, World, read, s3, write};

pub struct S3Control;

pub type State = ();

impl Service for S3Control {
    fn name(&self) -> &'static str {
        "s3"
    }

    fn operations(&self) -> Vec<Operation> {
        vec![
            read("ListTagsForResource", |world, input| {
                let tags = s3::tags(world, &on_bucket(input)?).map_err(renamed)?;
                Ok(json!({"Tags": tags.list()}))
            }),
            write("TagResource", change),
            write("UntagResource", change),
        ]
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            bare_errors: false,
            ..s3::S3.dialect(usual)
        }
    }

    fn exclusive(&self, world: &World, input: &Input) -> Option<Exclusive> {
        let input = on_bucket(input).ok()?;
        s3::one_write_at_a_time(world, &input).filter(|_| input.operation != "ListTagsForResource")
    }
}

fn change(world: &mut World, input: &Input) -> ApiResult<Value> {
    s3::change_tags(world, &on_bucket(input)?).map_err(renamed)?;
    Ok(Value::Null)
}

/// The request, with the bucket and its owner named as S3's own calls name them.
fn on_bucket(input: &Input) -> ApiResult<Input> {
    let (_, name) = (input.text("ResourceArn").split_once(":s3:::"))
        .ok_or_else(|| ApiError::not_simulated("tags on S3 resources other than buckets"))?;
    let mut named = input.clone();
    named.fields["Bucket"] = name.into();
    named.fields["ExpectedBucketOwner"] = input["AccountId"].clone();
    Ok(named)
}

fn renamed(error: ApiError) -> ApiError {
    match error.code {
        "NoSuchBucket" => ApiError::new(
            404,
            "NoSuchResource",
            "The specified resource doesn't exist.",
        ),
        _ => error,
    }
}
