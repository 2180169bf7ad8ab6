//! What the CLI tells a plugin in its environment, and the one line that the plugin answers.

use std::env;
use std::fmt;
use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::Error;
use super::socket::Address;

/// Whether this process was started as a plugin, not by hand.
pub fn launched_by_cli() -> bool {
    env::var(COOKIE_VARIABLE).is_ok_and(|cookie| cookie == COOKIE)
}

/// The plugin's side: checks what the CLI offers, and gives the certificate to trust.
pub fn read_offer() -> Result<CertificateDer<'static>, Error> {
    if !launched_by_cli() {
        return Err(Error::RunByHand);
    }
    if let Ok(offered) = env::var(VERSIONS_VARIABLE)
        && !offered.split(',').any(|version| version == PROTOCOL)
    {
        return Err(Error::Protocol(offered));
    }
    let pem = env::var(CERTIFICATE_VARIABLE).unwrap_or_default();
    CertificateDer::from_pem_slice(pem.as_bytes()).map_err(|_| Error::ClientCertificate)
}

/// The launcher's side of [`read_offer`].
pub fn write_offer(command: &mut Command, certificate: &CertificateDer<'_>) {
    let body = STANDARD.encode(certificate);
    let pem = format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n");
    command
        .env(COOKIE_VARIABLE, COOKIE)
        .env(VERSIONS_VARIABLE, PROTOCOL)
        .env(CERTIFICATE_VARIABLE, pem);
}

/// The first line of a plugin's standard output.
#[derive(Debug, PartialEq)]
pub struct Announcement {
    pub address: Address,
    pub certificate: CertificateDer<'static>,
}

impl Announcement {
    pub fn parse(line: &str) -> Option<Self> {
        let fields: Vec<&str> = line.trim_end().split('|').collect();
        let ["1", PROTOCOL, network, address, "grpc", certificate, ..] = fields[..] else {
            return None;
        };
        let address = match network {
            #[cfg(unix)]
            "unix" => Address::Unix(address.into()),
            "tcp" => Address::Tcp(address.parse().ok()?),
            _ => return None,
        };
        let certificate = STANDARD_NO_PAD.decode(certificate).ok()?;
        (!certificate.is_empty()).then(|| Self {
            address,
            certificate: certificate.into(),
        })
    }
}

impl fmt::Display for Announcement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1|{PROTOCOL}|")?;
        match &self.address {
            #[cfg(unix)]
            Address::Unix(path) => write!(f, "unix|{}", path.display())?,
            Address::Tcp(address) => write!(f, "tcp|{address}")?,
        }
        write!(f, "|grpc|{}", STANDARD_NO_PAD.encode(&self.certificate))
    }
}

const PROTOCOL: &str = "5";
const COOKIE_VARIABLE: &str = "TF_PLUGIN_MAGIC_COOKIE";
/// A constant of the protocol, not a secret.
const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const VERSIONS_VARIABLE: &str = "PLUGIN_PROTOCOL_VERSIONS";
const CERTIFICATE_VARIABLE: &str = "PLUGIN_CLIENT_CERT";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_announcement_survives_a_round_trip() {
        let line = "1|5|tcp|127.0.0.1:10000|grpc|AQIDBA";
        assert_eq!(Announcement::parse(line).unwrap().to_string(), line);
    }

    #[test]
    fn other_protocols_and_plain_text_are_refused() {
        for line in [
            "",
            "panic: out of memory",
            "1|6|tcp|127.0.0.1:1|grpc|AQID",
            "1|5|tcp|127.0.0.1:1|netrpc|AQID",
            "1|5|tcp|127.0.0.1:1|grpc|",
        ] {
            assert_eq!(Announcement::parse(line), None, "{line}");
        }
    }
}
