//! Requesting a certificate, and its options.

use serde_json::{Value, json};

use super::certificate::{Certificate, Name, Source};
use super::settings::{NAME_QUOTA, OPT_OUT, RECORD_SCOPE};
use super::{held, invalid, new_arn, tagged};
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::protocol::{Input, one_or_many};
use crate::services::World;
use crate::tags::Tags;

const TOKEN_SECONDS: f64 = 3600.0;
const LONGEST_DOMAIN_NAME: usize = 64;
const ALGORITHMS: [&str; 3] = ["RSA_2048", "EC_prime256v1", "EC_secp384r1"];

pub fn request(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["ManagedBy", "CertificateUsage", "RootHierarchyType"])?;
    let token = input.text("IdempotencyToken");
    let earlier = world.acm.certificates.values().find(|it| {
        it.is_in(&input.caller) && it.token == token && world.now.since(it.created) < TOKEN_SECONDS
    });
    if let Some(earlier) = earlier.filter(|_| !token.is_empty()) {
        return Ok(json!({"CertificateArn": earlier.arn}));
    }
    let source = match (
        input.optional("CertificateAuthorityArn"),
        input.text("ValidationMethod"),
    ) {
        (Some(authority), _) => Source::Private(authority.into()),
        (None, "DNS") => Source::Dns,
        (None, "HTTP") => return Err(ApiError::not_simulated("validation by HTTP")),
        (None, _) => Source::Email,
    };
    let key_algorithm = input.optional("KeyAlgorithm").unwrap_or(ALGORITHMS[0]);
    if !ALGORITHMS.contains(&key_algorithm) {
        return Err(invalid(format!(
            "The key algorithm {key_algorithm} is for imported certificates only."
        )));
    }
    let mut certificate = Certificate {
        names: names(world, input)?,
        key_algorithm: key_algorithm.into(),
        is_logged: is_logged(world, input)?.unwrap_or(true),
        is_exportable: input["Options"]["Export"] == "ENABLED",
        token: token.into(),
        created: world.now,
        tags: tagged(&Tags::default(), input)?,
        arn: new_arn(world, &input.caller),
        source,
        ..Certificate::default()
    };
    let scope = match world.settings.text(&RECORD_SCOPE) {
        "account" => &input.caller.account,
        "certificate" => &certificate.arn,
        _ => "",
    };
    if certificate.source == Source::Dns {
        for name in &mut certificate.names {
            name.record = Some(record(&name.name, scope));
        }
    }
    let arn = certificate.arn.clone();
    world.acm.certificates.insert(arn.clone(), certificate);
    Ok(json!({"CertificateArn": arn}))
}

pub fn update_options(world: &mut World, input: &Input) -> ApiResult<Value> {
    let is_logged = is_logged(world, input)?;
    let certificate = held(world, input)?;
    let export = input["Options"]["Export"].as_str();
    if export.is_some_and(|it| (it == "ENABLED") != certificate.is_exportable) {
        return Err(invalid(
            "The export option cannot be changed after a certificate is created.",
        ));
    }
    if certificate.is_imported() {
        let message = "An imported certificate has no options to update.";
        return Err(ApiError::new(400, "InvalidStateException", message));
    }
    certificate.is_logged = is_logged.unwrap_or(certificate.is_logged);
    Ok(Value::Null)
}

fn is_logged(world: &World, input: &Input) -> ApiResult<Option<bool>> {
    let options = &input["Options"];
    if options.get("ValidationMethod").is_some() {
        return Err(ApiError::not_simulated("a change of the validation method"));
    }
    let asked = options["CertificateTransparencyLoggingPreference"].as_str();
    match (asked, world.settings.text(&OPT_OUT)) {
        (Some("DISABLED"), "echoed") => Ok(Some(false)),
        (Some("DISABLED"), "refused") => Err(invalid(
            "Certificate transparency logging opt-out is no longer available.",
        )),
        _ => Ok(asked.map(|_| true)),
    }
}

fn names(world: &World, input: &Input) -> ApiResult<Vec<Name>> {
    let domain_name = input.text("DomainName");
    if domain_name.len() > LONGEST_DOMAIN_NAME {
        return Err(invalid(format!(
            "The first domain name can be no longer than {LONGEST_DOMAIN_NAME} characters."
        )));
    }
    let mut names = Vec::<Name>::new();
    for given in [domain_name]
        .into_iter()
        .chain(input.strings("SubjectAlternativeNames"))
    {
        let name = given.to_ascii_lowercase();
        if !is_domain(&name) {
            return Err(invalid(format!(
                "Value '{given}' failed to satisfy constraint: Member must be a fully qualified domain name."
            )));
        }
        if names.iter().all(|it| it.name != name) {
            names.push(Name {
                validation_domain: name.clone(),
                name,
                ..Name::default()
            });
        }
    }
    let quota = world.settings.count(&NAME_QUOTA);
    if names.len() > quota {
        let message = format!("A certificate can have at most {quota} domain names.");
        return Err(ApiError::new(400, "LimitExceededException", message));
    }
    for option in one_or_many(&input["DomainValidationOptions"]) {
        let [name, domain] = ["DomainName", "ValidationDomain"]
            .map(|field| option[field].as_str().unwrap_or_default().to_lowercase());
        let is_within = name == domain || name.ends_with(&format!(".{domain}"));
        let Some(name) = names.iter_mut().find(|it| it.name == name && is_within) else {
            return Err(ApiError::new(
                400,
                "InvalidDomainValidationOptionsException",
                format!("{name} is not a requested name within {domain}."),
            ));
        };
        name.validation_domain = domain;
    }
    Ok(names)
}

/// The model's pattern, which has a look-ahead.
fn is_domain(text: &str) -> bool {
    let name = text.strip_prefix("*.").unwrap_or(text);
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && (label.bytes()).all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    name.rsplit_once('.').is_some_and(|(_, top)| top.len() > 1) && name.split('.').all(is_label)
}

/// A wildcard has the record of its apex.
fn record(name: &str, scope: &str) -> (String, String) {
    let domain = name.trim_start_matches("*.");
    let digest = hex::encode(sha256(format!("{scope} {domain}").as_bytes()));
    let (label, value) = digest.split_at(32);
    (
        format!("_{label}.{domain}."),
        format!("_{value}.xlfgrmvvlj.acm-validations.aws."),
    )
}
