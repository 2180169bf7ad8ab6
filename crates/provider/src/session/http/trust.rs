//! Which servers' certificates to accept.

use std::sync::{Arc, OnceLock};

use engine::prelude::*;
use engine::spelling;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_rustls::TlsConnector;

/// Sets TLS up when the first https request needs it, since reading the system's roots is slow.
pub struct Trust {
    roots: Roots,
    connector: OnceLock<Result<TlsConnector, String>>,
}

enum Roots {
    System,
    Bundle(Arc<RootCertStore>),
    Anyone,
}

impl Trust {
    pub fn system() -> Self {
        Self::in_roots(Roots::System)
    }

    pub fn anyone() -> Self {
        Self::in_roots(Roots::Anyone)
    }

    pub fn bundle(path: &str) -> Result<Self> {
        let invalid = |why: &dyn std::fmt::Display| {
            let detail = format!(
                "Cannot use {path}: {why}. Point custom_ca_bundle, AWS_CA_BUNDLE or the profile's \
                 ca_bundle at a file of PEM certificates."
            );
            Error::new("Invalid CA bundle", detail)
        };
        let pem = std::fs::read(spelling::path(path)).map_err(|error| invalid(&error))?;
        let pem = String::from_utf8_lossy(&pem);
        let certificates = CertificateDer::pem_slice_iter(spelling::without_bom(&pem).as_bytes());
        let roots =
            store(certificates.flatten()).ok_or_else(|| invalid(&"it holds no certificate"))?;
        Ok(Self::in_roots(Roots::Bundle(roots)))
    }

    pub fn connector(&self) -> Result<TlsConnector, String> {
        self.connector
            .get_or_init(|| self.roots.connector())
            .clone()
    }

    fn in_roots(roots: Roots) -> Self {
        Self {
            roots,
            connector: OnceLock::new(),
        }
    }
}

impl Roots {
    fn connector(&self) -> Result<TlsConnector, String> {
        let provider = Arc::new(crypto::aws_lc_rs::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| error.to_string())?;
        let builder = match self {
            Self::System => {
                let none =
                    "this machine has no root certificates. Install them, or set custom_ca_bundle";
                builder.with_root_certificates(
                    store(rustls_native_certs::load_native_certs().certs).ok_or(none)?,
                )
            }
            Self::Bundle(roots) => builder.with_root_certificates(Arc::clone(roots)),
            Self::Anyone => builder
                .dangerous()
                .with_custom_certificate_verifier(Arc::new(AnyCertificate(algorithms))),
        };
        Ok(Arc::new(builder.with_no_client_auth()).into())
    }
}

fn store<'a>(
    certificates: impl IntoIterator<Item = CertificateDer<'a>>,
) -> Option<Arc<RootCertStore>> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    (!roots.is_empty()).then(|| Arc::new(roots))
}

/// For `insecure`. The server must still hold its certificate's key.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signed, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
