//! The one HTTP client for URLs that users supply.
//!
//! The guard sits inside the resolver, so the addresses that it checks are the very ones that are dialled.

use std::error::Error;
use std::io;
use std::iter::successors;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hickory_resolver::TokioResolver;
use hickory_resolver::config::{LookupIpStrategy, NameServerConfig, ResolveHosts, ResolverConfig};
use hickory_resolver::net::NetError;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use reqwest::dns::{Name, Resolve, Resolving};
use reqwest::{Method, RequestBuilder};
use rustls::{AlertDescription, CertificateError};
use url::{Host, Url};

use crate::issuers::{self, Issuers};
use crate::{AddressRules, Skip, Target};

const USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; citewell/", env!("CARGO_PKG_VERSION"), ")");
const TIMEOUT: Duration = Duration::from_secs(30);

/// Why a URL may not be requested.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// It is not a web address.
    #[error("Scheme '{0}' is not allowed (http/https only).")]
    Scheme(String),
    /// It has a user name or password.
    #[error("URLs with embedded credentials are not allowed.")]
    Credentials,
    /// It is malformed.
    #[error("URL has no host.")]
    NoHost,
    /// It is longer than any real address.
    #[error("The URL is longer than {} bytes.", Target::MAX_LENGTH)]
    TooLong,
    /// Its host has an address that is not public.
    #[error("Host '{0}' resolves to a disallowed address ({1}).")]
    Address(String, IpAddr),
    /// Its host does not exist, or the lookup failed.
    #[error("Could not resolve host '{0}'.")]
    Unresolved(String),
    /// Its host exists but has no address.
    #[error("Host '{0}' did not resolve to any address.")]
    NoAddress(String),
}

#[derive(Clone)]
struct Guard {
    rules: Arc<AddressRules>,
    /// A machine with no resolver can still serve its files and answer questions.
    resolver: Option<TokioResolver>,
}

impl Guard {
    fn check(&self, host: &str, address: IpAddr) -> Result<(), Refusal> {
        if self.rules.permit(address) { Ok(()) } else { Err(Refusal::Address(host.to_owned(), address)) }
    }

    /// Literals never reach a resolver, so they need a check of their own.
    fn check_literal(&self, url: &Url, spelled: &str) -> Result<(), Refusal> {
        match url.host() {
            Some(Host::Ipv4(address)) => self.check(spelled, address.into()),
            Some(Host::Ipv6(address)) => self.check(spelled.trim_matches(['[', ']']), address.into()),
            Some(Host::Domain(_)) => Ok(()),
            None => Err(Refusal::NoHost),
        }
    }

    async fn lookup(&self, name: &str) -> Result<Vec<IpAddr>, Refusal> {
        let resolver = self.resolver.as_ref().ok_or_else(|| Refusal::Unresolved(name.to_owned()))?;
        let addresses: Vec<IpAddr> = match resolver.lookup_ip(name).await {
            Ok(found) => found.iter().collect(),
            Err(error) if error.is_no_records_found() && !error.is_nx_domain() => Vec::new(),
            Err(_) => return Err(Refusal::Unresolved(name.to_owned())),
        };
        addresses.iter().try_for_each(|&address| self.check(name, address))?;
        if addresses.is_empty() { Err(Refusal::NoAddress(name.to_owned())) } else { Ok(addresses) }
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let addresses = guard.lookup(name.as_str()).await?;
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0))) as _)
        })
    }
}

fn resolver(dns_server: Option<SocketAddr>) -> Result<TokioResolver, NetError> {
    let mut builder = match dns_server {
        None => TokioResolver::builder_tokio()?,
        Some(address) => {
            let mut server = NameServerConfig::udp_and_tcp(address.ip());
            server.connections.iter_mut().for_each(|connection| connection.port = address.port());
            let config = ResolverConfig::from_name_servers(vec![server]);
            let mut builder = TokioResolver::builder_with_config(config, TokioRuntimeProvider::default());
            builder.options_mut().use_hosts_file = ResolveHosts::Never;
            builder
        }
    };
    builder.options_mut().ip_strategy = LookupIpStrategy::Ipv4AndIpv6;
    builder.build()
}

/// An HTTP client that reaches only permitted addresses. It uses no proxy and follows no redirect.
pub struct GuardedClient {
    guard: Guard,
    pub(crate) issuers: Arc<Issuers>,
    /// Built on first use: loading the system's TLS roots would slow every command's start.
    http: OnceLock<Result<reqwest::Client, Skip>>,
}

impl GuardedClient {
    /// A client that asks `dns_server`, or else the system's resolvers.
    pub fn new(rules: AddressRules, dns_server: Option<SocketAddr>) -> Self {
        let resolver =
            resolver(dns_server).inspect_err(|error| tracing::warn!(%error, "host names cannot be resolved"));
        Self {
            guard: Guard { rules: Arc::new(rules), resolver: resolver.ok() },
            issuers: Arc::default(),
            http: OnceLock::new(),
        }
    }

    /// Checks a URL as it is submitted. Each later connection is checked again.
    pub async fn vet(&self, url: &str) -> Result<Target, Refusal> {
        let target = Target::parse(url)?;
        self.guard.check_literal(target.url(), target.name())?;
        if let Some(name) = target.url().domain() {
            self.guard.lookup(name).await?;
        }
        Ok(target)
    }

    /// Starts a request. Turn its errors into causes with `Skip::from`.
    pub fn request(&self, method: Method, target: &Target) -> Result<RequestBuilder, Skip> {
        self.guard.check_literal(target.url(), target.name())?;
        let http = self.http.get_or_init(|| {
            #[expect(clippy::disallowed_methods, reason = "this is the guarded client")]
            let builder = reqwest::Client::builder();
            let tls =
                self.issuers.tls().map_err(|error| Skip::Unreachable(format!("TLS cannot be set up: {error}.")))?;
            Ok(builder
                .tls_backend_preconfigured(tls)
                .dns_resolver(self.guard.clone())
                .no_proxy()
                .redirect(reqwest::redirect::Policy::none())
                .user_agent(USER_AGENT)
                .timeout(TIMEOUT)
                // Under the five seconds after which common servers hang up, lest a request cross with that.
                .pool_idle_timeout(Duration::from_secs(4))
                .build()?)
        });
        Ok(http.as_ref().map_err(Skip::clone)?.request(method, target.url().clone()))
    }
}

impl From<Refusal> for Skip {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Address(..) => Self::BlockedAddress(refusal),
            _ => Self::Unreachable(refusal.to_string()),
        }
    }
}

impl From<reqwest::Error> for Skip {
    fn from(error: reqwest::Error) -> Self {
        // An `io::Error` hides what it wraps from `source`.
        let causes: Vec<&(dyn Error + 'static)> = successors(Some(&error as &(dyn Error + 'static)), |&cause| {
            cause.downcast_ref::<io::Error>().and_then(|io| Some(io.get_ref()? as _)).or_else(|| cause.source())
        })
        .collect();
        if let Some(refusal) = causes.iter().find_map(|cause| cause.downcast_ref::<Refusal>()) {
            return refusal.clone().into();
        }
        if let Some(skip) = causes.iter().find_map(|cause| tls_trouble(cause.downcast_ref()?)) {
            return skip;
        }
        let kind = causes.iter().find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind);
        Self::Unreachable(match kind {
            _ if error.is_timeout() => "No complete answer came in time.".into(),
            Some(io::ErrorKind::ConnectionRefused) => "The site did not answer: it refused the connection.".into(),
            Some(io::ErrorKind::ConnectionReset | io::ErrorKind::UnexpectedEof) => {
                "The site broke off the connection.".into()
            }
            Some(io::ErrorKind::HostUnreachable | io::ErrorKind::NetworkUnreachable) => {
                "No network leads to the site.".into()
            }
            _ => format!("The request failed: {}.", causes[causes.len() - 1]),
        })
    }
}

/// What is wrong with a site's TLS, and what to do about it.
fn tls_trouble(error: &rustls::Error) -> Option<Skip> {
    if let rustls::Error::InvalidCertificate(CertificateError::Other(other)) = error
        && let Some(issuers::Missing(address)) = other.0.downcast_ref()
    {
        return Some(Skip::MissingIssuer(address.clone()));
    }
    let advice = match error {
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer) => {
            "The TLS certificate does not verify: no trusted authority issued it. Have the webmaster install the full \
             certificate chain or, if the authority is your own, add it to this server's trusted certificates."
                .into()
        }
        rustls::Error::InvalidCertificate(why) => format!("The TLS certificate does not verify: {why}."),
        rustls::Error::PeerIncompatible(_)
        | rustls::Error::AlertReceived(
            AlertDescription::HandshakeFailure
            | AlertDescription::ProtocolVersion
            | AlertDescription::InsufficientSecurity,
        ) => {
            "The site offers only outdated kinds of TLS. Have its webmaster turn on TLS 1.3, or TLS 1.2 with an ECDHE \
              and AES-GCM cipher suite."
                .into()
        }
        _ => return None,
    };
    Some(Skip::Unreachable(advice))
}
