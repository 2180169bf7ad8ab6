//! The provider's functions.

use engine::arn::{self, Arn};
use engine::registry::Registry;
use tfplugin::{Element, Function, Value};

use crate::services::prelude::*;

/// Core passes as many arguments as a function declares.
const MISCOUNT: &str = "the number of arguments is wrong";

#[derive(Block, Default)]
struct ParsedArn {
    #[tf(computed)]
    partition: String,
    #[tf(computed)]
    service: String,
    #[tf(computed)]
    region: String,
    #[tf(computed)]
    account_id: String,
    #[tf(computed)]
    resource: String,
}

pub fn register(registry: &mut Registry) {
    registry.function(
        "arn_build",
        Function {
            doc: "Joins the parts of an ARN.",
            parameters: &[
                ("partition", "Such as `aws`."),
                ("service", "Such as `lambda`."),
                ("region", "Empty for a global service."),
                ("account_id", "Empty where the service's ARNs have none."),
                ("resource", "All that follows the account."),
            ],
            result: String::element_type,
            call: |parts| Ok(format!("arn:{}", parts.join(":")).into()),
        },
    );
    registry.function("arn_parse", Function {
        doc: "Takes an ARN apart, into `partition`, `service`, `region`, `account_id` and `resource`.",
        parameters: &[("arn", "The ARN.")],
        result: ParsedArn::element_type,
        call: arn_parse,
    });
    registry.function(
        "trim_iam_role_path",
        Function {
            doc: "Gives a role's ARN without its path, as a few services need it.",
            parameters: &[("arn", "The role's ARN.")],
            result: String::element_type,
            call: trim_iam_role_path,
        },
    );
    registry.function(
        "user_agent",
        Function {
            doc: "Writes a product for `user_agent`, as `name/version (comment)`.",
            parameters: &[
                ("product_name", "The product's name."),
                ("product_version", "Its version, or an empty text."),
                ("comment", "Anything more, or an empty text."),
            ],
            result: String::element_type,
            call: user_agent,
        },
    );
}

fn arn_parse(arguments: &[&str]) -> Result<Value, String> {
    let arn = only_arn(arguments)?;
    let parsed = ParsedArn {
        partition: arn.partition.to_owned(),
        service: arn.service.to_owned(),
        region: arn.region.to_owned(),
        account_id: arn.account.to_owned(),
        resource: arn.resource.to_owned(),
    };
    Ok(parsed.to_value())
}

fn trim_iam_role_path(arguments: &[&str]) -> Result<Value, String> {
    let arn = only_arn(arguments)?;
    if arn.service != "iam" || !arn.region.is_empty() || !arn.resource.starts_with("role/") {
        return Err(
            "arn must be a role's, of the form arn:partition:iam::account:role/path/name"
                .to_owned(),
        );
    }
    let resource = &format!("role/{}", arn.name());
    Ok(Arn { resource, ..arn }.to_string().into())
}

fn user_agent(arguments: &[&str]) -> Result<Value, String> {
    let [name, version, comment] = arguments else {
        return Err(MISCOUNT.to_owned());
    };
    if name.is_empty() {
        return Err("product_name must not be empty".to_owned());
    }
    let mut product = (*name).to_owned();
    product.extend((!version.is_empty()).then(|| format!("/{version}")));
    product.extend((!comment.is_empty()).then(|| format!(" ({comment})")));
    Ok(product.into())
}

fn only_arn<'a>(arguments: &[&'a str]) -> Result<Arn<'a>, String> {
    let text = arguments.first().ok_or(MISCOUNT)?;
    Arn::parse(text).ok_or_else(|| format!("arn {}", arn::FORM))
}
