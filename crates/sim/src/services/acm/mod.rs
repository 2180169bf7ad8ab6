//! Certificate Manager. A requested certificate is validated against the simulator's own public zones.

mod authority;
mod certificate;
mod import;
mod life;
mod listing;
mod request;
mod settings;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

pub use certificate::Certificate;

use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Dialect, Input, one_or_many};
use crate::rates::Rate;
use crate::services::{Dump, Need, Operation, Service, World, read, write};
use crate::settings::{Setting, Settings};
use crate::tags::Tags;

pub struct Acm;

#[derive(Clone, Default)]
pub struct State {
    /// By ARN.
    certificates: BTreeMap<String, Certificate>,
    deleted: BTreeSet<String>,
}

impl Service for Acm {
    fn name(&self) -> &'static str {
        "acm"
    }

    fn operations(&self) -> Vec<Operation> {
        vec![
            write("RequestCertificate", request::request),
            write("ImportCertificate", import::import),
            read("DescribeCertificate", |world, input| {
                Ok(json!({"Certificate": visible(world, input)?.detail(world)}))
            }),
            read("GetCertificate", get),
            read("ListCertificates", listing::list),
            write("UpdateCertificateOptions", request::update_options),
            write("RenewCertificate", life::renew),
            write("DeleteCertificate", delete),
            write("AddTagsToCertificate", |world, input| {
                let certificate = held(world, input)?;
                certificate.tags = tagged(&certificate.tags, input)?;
                Ok(Value::Null)
            }),
            write("RemoveTagsFromCertificate", untag),
            read("ListTagsForCertificate", |world, input| {
                Ok(json!({"Tags": visible(world, input)?.tags.if_any().map(Tags::list)}))
            }),
        ]
    }

    fn settings(&self) -> &'static [&'static Setting] {
        settings::SETTINGS
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            internal: (500, "InternalFailure"),
            ..usual
        }
    }

    fn needs(&self, _: &World, input: &Input, usual: Need) -> Vec<Need> {
        let new = input.caller.arn("acm", "certificate/*");
        let need = match input.operation {
            "ImportCertificate" if !input.has("CertificateArn") => usual.on(&new),
            _ => usual,
        };
        let to_tag = need.to_tag("acm:AddTagsToCertificate", input);
        let to_tag = to_tag.map(|need| need.on(&new));
        [need].into_iter().chain(to_tag).collect()
    }

    fn rate(&self, given: &Settings, operation: &Operation, caller: &Caller) -> Option<Rate> {
        let per_second = match operation.name {
            "ImportCertificate" | "ListCertificates" => 1.0,
            "DescribeCertificate" | "DeleteCertificate" | "GetCertificate" => 10.0,
            "ListTagsForCertificate" => 10.0,
            _ => 5.0,
        };
        Some(Rate {
            key: caller.arn("acm", operation.name),
            per_second,
            burst: given.number(&settings::BURST).max(1.0),
        })
    }

    fn settle(&self, world: &mut World) {
        life::settle(world);
    }

    fn dump(&self, world: &World, dump: &mut Dump) {
        for (arn, certificate) in &world.acm.certificates {
            dump.add("acm_certificate", arn, certificate.dump());
        }
    }
}

impl State {
    /// In any account and region.
    pub fn certificate(&self, arn: &str) -> Option<&Certificate> {
        self.certificates.get(arn)
    }

    pub fn has_deleted(&self, arn: &str) -> bool {
        self.deleted.contains(arn)
    }
}

fn get(world: &mut World, input: &Input) -> ApiResult<Value> {
    let certificate = visible(world, input)?;
    let pending = || {
        let message = format!("Certificate {} is not yet issued.", certificate.arn);
        ApiError::new(400, "RequestInProgressException", message)
    };
    let issued = certificate.issued.as_ref().ok_or_else(pending)?;
    let (body, chain) = issued
        .pem
        .get_or_init(|| authority::sign(certificate, issued));
    Ok(json!({"Certificate": body, "CertificateChain": chain}))
}

fn delete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let certificate = held(world, input)?;
    let arn = certificate.arn.clone();
    if !certificate.users.is_empty() {
        let account = &input.caller.account;
        let message = format!("Certificate {arn} in account {account} is in use.");
        return Err(ApiError::new(400, "ResourceInUseException", message));
    }
    world.acm.certificates.remove(&arn);
    world.became_live(&arn, "deleted", world.now);
    world.acm.deleted.insert(arn);
    Ok(Value::Null)
}

/// A tag that is given with a value goes only if it has that value.
fn untag(world: &mut World, input: &Input) -> ApiResult<Value> {
    let tags = &mut held(world, input)?.tags;
    tags.0.retain(|key, value| {
        !one_or_many(&input["Tags"])
            .iter()
            .any(|it| it["Key"] == **key && it.get("Value").is_none_or(|it| *it == **value))
    });
    Ok(Value::Null)
}

fn tagged(tags: &Tags, input: &Input) -> ApiResult<Tags> {
    tags.with(&input["Tags"]).map_err(|why| {
        let code = match why.starts_with("Number of tags") {
            true => "TooManyTagsException",
            false => "InvalidTagException",
        };
        ApiError::new(400, code, why)
    })
}

/// The certificate that the request names, for a write.
fn held<'w>(world: &'w mut World, input: &Input) -> ApiResult<&'w mut Certificate> {
    let found = world.acm.certificates.get_mut(input.text("CertificateArn"));
    (found.filter(|it| it.is_in(&input.caller))).ok_or_else(|| not_found(input))
}

/// The same for a read, which may lag behind its creation.
fn visible<'w>(world: &'w World, input: &Input) -> ApiResult<&'w Certificate> {
    let found = world.acm.certificate(input.text("CertificateArn"));
    (found.filter(|it| it.is_in(&input.caller) && it.is_visible(world)))
        .ok_or_else(|| not_found(input))
}

fn new_arn(world: &mut World, caller: &Caller) -> String {
    caller.arn("acm", &format!("certificate/{}", world.ids.uuid()))
}

fn not_found(input: &Input) -> ApiError {
    let message = format!(
        "Could not find certificate {} in account {}.",
        input.text("CertificateArn"),
        input.caller.account
    );
    ApiError::new(400, "ResourceNotFoundException", message)
}

fn invalid(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "ValidationException", message)
}
