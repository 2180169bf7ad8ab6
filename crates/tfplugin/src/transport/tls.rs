//! Mutual TLS in which each side trusts exactly one certificate.
//!
//! go-plugin's certificates are self-signed and marked as authorities, which path validation
//! refuses for an end entity. Comparing the bytes is stricter, and needs no path.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{
    WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, DistinguishedName, ServerConfig,
    SignatureScheme,
};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::Error;

/// The name that both sides expect in a certificate.
pub const HOST: &str = "localhost";

/// A key and certificate that live as long as the process.
pub struct Identity {
    pub certificate: CertificateDer<'static>,
    key: PrivateKeyDer<'static>,
}

impl Identity {
    pub fn generate() -> Result<Self, Error> {
        let made = rcgen::generate_simple_self_signed([HOST.to_owned()])?;
        Ok(Self {
            certificate: made.cert.der().clone(),
            key: PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into()),
        })
    }

    pub fn acceptor(self, client: CertificateDer<'static>) -> Result<TlsAcceptor, Error> {
        let mut config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(Pinned::new(client))
            .with_single_cert(vec![self.certificate], self.key)?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        config.send_tls13_tickets = 0;
        Ok(Arc::new(config).into())
    }

    pub fn connector(self, server: CertificateDer<'static>) -> Result<TlsConnector, Error> {
        let mut config = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Pinned::new(server))
            .with_client_auth_cert(vec![self.certificate], self.key)?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Arc::new(config).into())
    }
}

#[derive(Debug)]
struct Pinned {
    certificate: CertificateDer<'static>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Pinned {
    fn new(certificate: CertificateDer<'static>) -> Arc<Self> {
        let algorithms = aws_lc_rs::default_provider().signature_verification_algorithms;
        Arc::new(Self {
            certificate,
            algorithms,
        })
    }

    fn check(&self, presented: &CertificateDer<'_>) -> Result<(), rustls::Error> {
        if presented.as_ref() == self.certificate.as_ref() {
            Ok(())
        } else {
            Err(CertificateError::UnknownIssuer.into())
        }
    }
}

/// The proof that the peer holds the certificate's key, which both verifier traits ask for alike.
macro_rules! verify_signatures {
    () => {
        fn verify_tls12_signature(
            &self,
            message: &[u8],
            certificate: &CertificateDer<'_>,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, rustls::Error> {
            verify_tls12_signature(message, certificate, signature, &self.algorithms)
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            certificate: &CertificateDer<'_>,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, rustls::Error> {
            verify_tls13_signature(message, certificate, signature, &self.algorithms)
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.algorithms.supported_schemes()
        }
    };
}

impl ClientCertVerifier for Pinned {
    verify_signatures!();

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        presented: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _now: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        self.check(presented)
            .map(|()| ClientCertVerified::assertion())
    }
}

impl ServerCertVerifier for Pinned {
    verify_signatures!();

    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        self.check(presented)
            .map(|()| ServerCertVerified::assertion())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn each_side_accepts_only_the_pinned_certificate() {
        let stranger = || Some(Identity::generate().unwrap().certificate);
        assert!(server_accepts(None, None).await);
        assert!(!server_accepts(stranger(), None).await);
        assert!(!server_accepts(None, stranger()).await);
    }

    /// `None` pins the peer's real certificate.
    async fn server_accepts(
        server_pins: Option<CertificateDer<'static>>,
        client_pins: Option<CertificateDer<'static>>,
    ) -> bool {
        let (server, client) = (Identity::generate().unwrap(), Identity::generate().unwrap());
        let server_pins = server_pins.unwrap_or(client.certificate.clone());
        let client_pins = client_pins.unwrap_or(server.certificate.clone());
        let (near, far) = tokio::io::duplex(1 << 16);
        let accept = server.acceptor(server_pins).unwrap().accept(near);
        let connect = client
            .connector(client_pins)
            .unwrap()
            .connect(HOST.try_into().unwrap(), far);
        tokio::join!(accept, connect).0.is_ok()
    }
}
