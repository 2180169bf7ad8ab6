//! Importing a certificate. Its private key is checked against it, and then dropped.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use x509_parser::prelude::{FromDer, GeneralName, X509Certificate};
use x509_parser::public_key::PublicKey;

use super::certificate::{Certificate, Issued, Name, Source, Status};
use super::{held, invalid, new_arn, tagged};
use crate::clock::Time;
use crate::error::ApiResult;
use crate::protocol::Input;
use crate::services::World;
use crate::tags::Tags;

pub fn import(world: &mut World, input: &Input) -> ApiResult<Value> {
    let mut new = parse(input, world.now)?;
    if !input.has("CertificateArn") {
        new.tags = tagged(&Tags::default(), input)?;
        new.arn = new_arn(world, &input.caller);
        let arn = new.arn.clone();
        world.acm.certificates.insert(arn.clone(), new);
        return Ok(json!({"CertificateArn": arn}));
    }
    let old = held(world, input)?;
    if input.has("Tags") {
        return Err(invalid("Tagging is not permitted on re-import."));
    } else if !old.is_imported() {
        return Err(invalid("Only an imported certificate can be re-imported."));
    } else if old.key_algorithm != new.key_algorithm {
        return Err(invalid(format!(
            "New certificate has a key of {} which is different from {} in the current certificate.",
            new.key_algorithm, old.key_algorithm
        )));
    }
    (old.source, old.status) = (new.source, new.status);
    (old.names, old.issued) = (new.names, new.issued);
    Ok(json!({"CertificateArn": old.arn}))
}

fn parse(input: &Input, now: Time) -> ApiResult<Certificate> {
    let body = text(input, "Certificate");
    let der = match &certificates(&body)[..] {
        [one] => one.clone(),
        [] => {
            return Err(invalid(
                "The certificate field is not in a valid PEM format.",
            ));
        }
        _ => {
            return Err(invalid(
                "The certificate field contains more than one certificate. You can specify only one certificate in this field.",
            ));
        }
    };
    let (_, parsed) = X509Certificate::from_der(&der)
        .map_err(|_| invalid("The certificate could not be parsed."))?;
    let chain = (input.has("CertificateChain")).then(|| text(input, "CertificateChain"));
    if chain.as_ref().is_some_and(|it| certificates(it).is_empty()) {
        return Err(invalid(
            "The certificate chain is not in a valid PEM format.",
        ));
    }
    let key_algorithm = key_algorithm(&parsed)
        .ok_or_else(|| invalid("The certificate's key algorithm is not supported."))?;
    check_key(&text(input, "PrivateKey"), &parsed, &key_algorithm)?;
    let [not_before, not_after] = [parsed.validity.not_before, parsed.validity.not_after]
        .map(|time| Time::from_epoch_seconds(time.timestamp() as f64));
    if !(not_before..=not_after).contains(&now) {
        return Err(invalid("The certificate is expired or not yet valid."));
    }
    let issuer = parsed.issuer.iter_organization().next();
    Ok(Certificate {
        source: Source::Imported {
            subject: parsed.subject.to_string().replace(", ", ","),
            issuer: (issuer.and_then(|it| it.as_str().ok()).unwrap_or_default()).into(),
            is_self_signed: parsed.subject.as_raw() == parsed.issuer.as_raw(),
        },
        status: Status::Issued,
        names: names(&parsed),
        key_algorithm,
        created: now,
        issued: Some(Issued {
            at: now,
            not_before,
            not_after,
            serial: parsed.raw_serial().to_vec(),
            pem: Arc::new((body, chain).into()),
        }),
        ..Certificate::default()
    })
}

fn text(input: &Input, blob: &str) -> String {
    String::from_utf8_lossy(&STANDARD.decode(input.text(blob)).unwrap_or_default()).into()
}

/// None, if any is malformed.
fn certificates(pem: &str) -> Vec<CertificateDer<'static>> {
    let all: Result<_, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    all.unwrap_or_default()
}

fn key_algorithm(certificate: &X509Certificate) -> Option<String> {
    match certificate.public_key().parsed().ok()? {
        PublicKey::RSA(key) => {
            let bits = key.modulus.iter().skip_while(|byte| **byte == 0).count() * 8;
            ([1024, 2048, 3072, 4096].contains(&bits)).then(|| format!("RSA_{bits}"))
        }
        PublicKey::EC(point) => match point.data().len() {
            65 => Some("EC_prime256v1".into()),
            97 => Some("EC_secp384r1".into()),
            133 => Some("EC_secp521r1".into()),
            _ => None,
        },
        _ => None,
    }
}

fn check_key(pem: &str, certificate: &X509Certificate, algorithm: &str) -> ApiResult<()> {
    let unreadable = || invalid("The private key is not an unencrypted key in PEM format.");
    let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).map_err(|_| unreadable())?;
    // The library loads no key this short.
    if algorithm == "RSA_1024" {
        return Ok(());
    }
    let key = rcgen::KeyPair::try_from(&key).map_err(|_| unreadable())?;
    match key.public_key_raw() == &*certificate.public_key().subject_public_key.data {
        true => Ok(()),
        false => Err(invalid(
            "The private key does not match the public key in the certificate.",
        )),
    }
}

/// An address is no domain name.
fn names(certificate: &X509Certificate) -> Vec<Name> {
    let common = (certificate.subject.iter_common_name()).filter_map(|it| it.as_str().ok());
    let extension = certificate.subject_alternative_name().ok().flatten();
    let others = extension.iter().flat_map(|it| &it.value.general_names);
    let others = others.filter_map(|it| match it {
        GeneralName::DNSName(name) => Some(*name),
        _ => None,
    });
    let mut names = Vec::<Name>::new();
    for name in common.chain(others).map(str::to_lowercase) {
        if name.parse::<std::net::IpAddr>().is_err() && names.iter().all(|it| it.name != name) {
            names.push(Name {
                name,
                ..Name::default()
            });
        }
    }
    names
}
