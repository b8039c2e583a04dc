//! Mending a certificate chain that lacks its intermediate, as browsers do.
//!
//! A certificate names the address of its issuer's. What is fetched from there is only offered to the system's
//! verifier as one more link, so it is trusted no more than if the site had sent it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, OtherError, SignatureScheme};
use rustls_platform_verifier::Verifier;

/// How many links a chain may lack.
pub(crate) const MAX_MISSING: usize = 3;
const MAX_KEPT: usize = 256;
const MAX_SIZE: usize = 16 << 10;
/// In DER: the access method `caIssuers` (RFC 5280, 4.2.2.1), and the tag of the URI after it.
const CA_ISSUERS: [u8; 11] = [0x06, 0x08, 0x2b, 0x06, 0x01, 0x05, 0x05, 0x07, 0x30, 0x02, 0x86];
const SEQUENCE: u8 = 0x30;

/// The address of the certificate that might complete a chain.
#[derive(Debug, thiserror::Error)]
#[error("the certificate at {0} is missing")]
pub(crate) struct Missing(pub String);

/// The certificates that were fetched, by address.
#[derive(Debug, Default)]
pub(crate) struct Issuers(Mutex<HashMap<String, CertificateDer<'static>>>);

impl Issuers {
    fn kept(&self) -> MutexGuard<'_, HashMap<String, CertificateDer<'static>>> {
        self.0.lock().expect("nothing panics under this lock")
    }

    /// Keeps what an address served, and tells whether that may be a certificate.
    pub fn learn(&self, address: &str, body: &[u8]) -> bool {
        let der = (body.first() == Some(&SEQUENCE)).then(|| CertificateDer::from(body.to_vec()));
        let certificate = der.or_else(|| CertificateDer::from_pem_slice(body).ok());
        let Some(certificate) = certificate.filter(|certificate| certificate.len() <= MAX_SIZE) else { return false };
        let mut kept = self.kept();
        if kept.len() >= MAX_KEPT {
            kept.clear();
        }
        kept.insert(address.to_owned(), certificate);
        true
    }

    /// The usual settings of TLS, with these certificates at hand.
    pub fn tls(self: &Arc<Self>) -> Result<ClientConfig, Error> {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let verifier = Mending { system: Verifier::new(provider.clone())?, issuers: self.clone() };
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let mut config = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth();
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(config)
    }
}

fn issuer_address(certificate: &[u8]) -> Option<String> {
    let starts = certificate.windows(CA_ISSUERS.len()).enumerate().filter(|(_, bytes)| *bytes == CA_ISSUERS);
    let mut addresses = starts.filter_map(|(at, _)| match &certificate[at + CA_ISSUERS.len()..] {
        [length @ ..=0x7f, rest @ ..] | [0x81, length, rest @ ..] => {
            str::from_utf8(rest.get(..usize::from(*length))?).ok()
        }
        _ => None,
    });
    addresses.find(|address| address.starts_with("http")).map(str::to_owned)
}

fn lacks_issuer<T>(verdict: &Result<T, Error>) -> bool {
    matches!(verdict, Err(Error::InvalidCertificate(CertificateError::UnknownIssuer)))
}

#[derive(Debug)]
struct Mending {
    system: Verifier,
    issuers: Arc<Issuers>,
}

impl ServerCertVerifier for Mending {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        sent: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let mut verdict = self.system.verify_server_cert(leaf, sent, name, ocsp, now);
        let mut chain = sent.to_vec();
        let mut next = issuer_address(leaf);
        let mut used = Vec::new();
        while lacks_issuer(&verdict)
            && used.len() < MAX_MISSING
            && let Some(address) = next
        {
            let Some(issuer) = self.issuers.kept().get(&address).cloned() else {
                return Err(CertificateError::Other(OtherError(Arc::new(Missing(address)))).into());
            };
            next = issuer_address(&issuer);
            chain.push(issuer);
            used.push(address);
            verdict = self.system.verify_server_cert(leaf, &chain, name, ocsp, now);
        }
        // They may be out of date, so the next attempt fetches them again.
        if verdict.is_err() {
            self.issuers.kept().retain(|address, _| !used.contains(address));
        }
        verdict
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.system.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.system.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.system.supported_verify_schemes()
    }
}
