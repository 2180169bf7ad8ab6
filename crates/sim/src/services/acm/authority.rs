//! The authority that signs requested certificates. Nobody trusts it, and its keys never leave the process.

use std::sync::LazyLock;
use std::time::Duration;

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, SerialNumber,
    SignatureAlgorithm, date_time_ymd,
};

use super::certificate::{Certificate, Issued};
use crate::clock::Time;

static ROOT: LazyLock<CertifiedIssuer<'static, KeyPair>> = LazyLock::new(|| {
    let mut root = CertificateParams::default();
    (root.distinguished_name).push(DnType::CommonName, "awsedge simulator");
    root.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let key = key(&rcgen::PKCS_ECDSA_P256_SHA256);
    CertifiedIssuer::self_signed(root, key).expect("the parameters are valid")
});
/// One serves every certificate, since making it takes long.
static RSA: LazyLock<KeyPair> = LazyLock::new(|| key(&rcgen::PKCS_RSA_SHA256));

/// The certificate and its chain, as PEM.
pub fn sign(certificate: &Certificate, issued: &Issued) -> (String, Option<String>) {
    let names = Vec::from_iter(certificate.names.iter().map(|it| it.name.clone()));
    let mut leaf = CertificateParams::new(names).expect("requested names are ASCII");
    let common_name = certificate.domain_name().unwrap_or_default();
    (leaf.distinguished_name).push(DnType::CommonName, common_name);
    let date =
        |time: Time| date_time_ymd(1970, 1, 1) + Duration::from_secs(time.epoch_seconds() as u64);
    (leaf.not_before, leaf.not_after) = (date(issued.not_before), date(issued.not_after));
    leaf.serial_number = Some(SerialNumber::from_slice(&issued.serial));
    let signed = match certificate.key_algorithm() {
        "EC_prime256v1" => leaf.signed_by(&key(&rcgen::PKCS_ECDSA_P256_SHA256), &ROOT),
        "EC_secp384r1" => leaf.signed_by(&key(&rcgen::PKCS_ECDSA_P384_SHA384), &ROOT),
        _ => leaf.signed_by(&*RSA, &ROOT),
    };
    let signed = signed.expect("the parameters are valid");
    (signed.pem(), Some(ROOT.pem()))
}

fn key(algorithm: &'static SignatureAlgorithm) -> KeyPair {
    KeyPair::generate_for(algorithm).expect("the library has the algorithm")
}
