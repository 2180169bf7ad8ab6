//! Tags. They change no ETag and start no deployment.

use std::collections::BTreeMap;

use super::call::Call;
use super::kind::Tagging;
use super::object::Object;
use super::shape::invalid;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Output, Xml};
use crate::services::World;

const MAX_TAGS: usize = 50;

pub fn list(world: &mut World, call: &Call) -> ApiResult<Output> {
    Ok(Output::document(element(&target(world, call)?.tags)))
}

pub fn add(world: &mut World, call: &Call) -> ApiResult<Output> {
    let object = target(world, call)?;
    let (arn, mut tags) = (object.arn.clone(), object.tags.clone());
    tags.extend(parse(Some(call.body()))?);
    check_count(&tags)?;
    world.cloudfront.edit(&arn, |object| object.tags = tags);
    Ok(Output::default())
}

pub fn remove(world: &mut World, call: &Call) -> ApiResult<Output> {
    let (arn, keys) = (target(world, call)?.arn.clone(), call.body());
    world.cloudfront.edit(&arn, |object| {
        for key in keys.all("Items/Key") {
            object.tags.remove(&key.text);
        }
    });
    Ok(Output::default())
}

pub fn parse(element: Option<Xml>) -> ApiResult<BTreeMap<String, String>> {
    let mut tags = BTreeMap::new();
    for tag in element.unwrap_or_default().all("Items/Tag") {
        let (key, value) = (tag.text("Key"), tag.text("Value"));
        if key.is_empty()
            || key.starts_with("aws:")
            || !is_tag_text(key, 128)
            || !is_tag_text(value, 256)
        {
            return Err(invalid_tagging(format!(
                "The tag {key:?} is not valid. A key has 1 to 128 characters and does not start with aws:, \
                 a value has at most 256, and both hold only letters, digits, spaces and _ . : / = + - @"
            )));
        }
        if tags.insert(key.to_owned(), value.to_owned()).is_some() {
            return Err(invalid_tagging(format!("The tag {key:?} is given twice.")));
        }
    }
    check_count(&tags)?;
    Ok(tags)
}

pub fn element(tags: &BTreeMap<String, String>) -> Xml {
    let items = tags
        .iter()
        .map(|(key, value)| Xml::new("Tag").field("Key", key).field("Value", value));
    Xml::new("Tags").with(Xml::new("Items").with_all(items))
}

fn target<'w>(world: &'w World, call: &Call) -> ApiResult<&'w Object> {
    let arn = call
        .parameter("Resource")
        .filter(|arn| arn.starts_with("arn:"));
    let arn = arn.ok_or_else(|| invalid("The parameter Resource must be an ARN."))?;
    let missing = || {
        ApiError::new(
            404,
            "NoSuchResource",
            "The specified resource does not exist.",
        )
    };
    let object = call.by_arn(world, &arn).ok_or_else(missing)?;
    match object.kind.tagging {
        Tagging::Tagged => Ok(object),
        Tagging::Untagged => Err(invalid(format!(
            "The resource type {} takes no tags.",
            object.kind.arn_type
        ))),
    }
}

fn is_tag_text(text: &str, most: usize) -> bool {
    let is_space = |letter: char| letter.is_whitespace() && !letter.is_control();
    let allowed =
        |letter: char| letter.is_alphanumeric() || is_space(letter) || "_.:/=+-@".contains(letter);
    text.chars().count() <= most && text.chars().all(allowed)
}

fn check_count(tags: &BTreeMap<String, String>) -> ApiResult<()> {
    match tags.len() {
        ..=MAX_TAGS => Ok(()),
        _ => Err(invalid_tagging(format!(
            "A resource may have at most {MAX_TAGS} tags."
        ))),
    }
}

fn invalid_tagging(message: String) -> ApiError {
    ApiError::new(400, "InvalidTagging", message)
}
