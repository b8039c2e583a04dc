//! Who is calling: the key, then its scope, then its limits.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use citewell_store::{Access, Bot, Key, KeyId, Scope};
use data_encoding::HEXLOWER;
use ipnet::IpNet;
use sha2::{Digest, Sha256};

use super::ApiError;
use super::extract::header;
use super::limits::Window;
use crate::answer::bot::BotSettings;
use crate::app::{App, lock};

pub const SESSION_COOKIE: &str = "citewell_session";
/// How long a revoked key can go on working.
const KEY_MEMORY: Duration = Duration::from_secs(1);

type SecretDigest = [u8; 32];

/// What this node remembers so as not to ask the database on every request.
#[derive(Default)]
pub struct Gate {
    keys: Mutex<HashMap<SecretDigest, (Arc<Key>, Instant)>>,
    pub(super) windows: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Window>>>>,
}

impl Gate {
    pub fn forget_expired(&self) {
        lock(&self.keys).retain(|_, (_, read)| read.elapsed() < KEY_MEMORY);
        lock(&self.windows).retain(|_, window| !window.try_lock().is_ok_and(|window| window.is_over()));
    }

    /// The key of a request, from its `Authorization` or from a console session.
    async fn key(&self, app: &App, headers: &HeaderMap) -> Result<Arc<Key>, ApiError> {
        let Some(secret) = bearer(headers) else {
            // Another site can make a browser send the cookie, but cannot know the token.
            let is_proven = |token: &&str| {
                header(headers, "x-csrf-token")
                    .is_some_and(|sent| Sha256::digest(sent) == Sha256::digest(csrf_token(token)))
            };
            let token = session_token(headers).filter(is_proven).ok_or_else(invalid_key)?;
            return app.store.session_key(token).await?.map(Arc::new).ok_or_else(invalid_key);
        };
        let digest = Sha256::digest(secret).into();
        if let Some((key, _)) = lock(&self.keys).get(&digest).filter(|(_, read)| read.elapsed() < KEY_MEMORY) {
            return Ok(key.clone());
        }
        let read = Instant::now();
        let key = Arc::new(app.store.key(secret).await?.ok_or_else(invalid_key)?);
        lock(&self.keys).insert(digest, (key.clone(), read));
        Ok(key)
    }
}

pub fn invalid_key() -> ApiError {
    ApiError::new(StatusCode::UNAUTHORIZED, "The API key is missing or not valid.").code("invalid_api_key")
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = header(headers, "authorization")?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

pub fn session_token(headers: &HeaderMap) -> Option<&str> {
    header(headers, "cookie")?
        .split(';')
        .find_map(|cookie| cookie.trim().strip_prefix(SESSION_COOKIE)?.strip_prefix('='))
}

pub fn csrf_token(session: &str) -> String {
    HEXLOWER.encode(&Sha256::digest(format!("csrf {session}")))
}

/// What a route asks of a key.
pub trait Need: Send {
    const SCOPE: Option<Scope>;
}

pub struct Ingest;
pub struct Chat;
pub struct AnyScope;

impl Need for Ingest {
    const SCOPE: Option<Scope> = Some(Scope::Ingest);
}

impl Need for Chat {
    const SCOPE: Option<Scope> = Some(Scope::Chat);
}

impl Need for AnyScope {
    const SCOPE: Option<Scope> = None;
}

/// A caller who has passed the gate.
pub struct Caller<N> {
    pub access: Access,
    /// `None` for the command line, which calls the handlers in its own process with an `Access` of its own.
    pub key: Option<Arc<Key>>,
    need: PhantomData<N>,
}

impl<N: Need> FromRequestParts<Arc<App>> for Caller<N> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, ApiError> {
        if let Some(access) = parts.extensions.remove::<Access>() {
            return Ok(Self { access, key: None, need: PhantomData });
        }
        let key = app.gate.key(app, &parts.headers).await?;
        let caller = Self { access: key.access(), key: Some(key.clone()), need: PhantomData };
        N::SCOPE.map_or(Ok(()), |scope| caller.require(scope))?;
        app.gate.admit_key(&app.store, &key).await?;
        Ok(caller)
    }
}

impl<N> Caller<N> {
    pub fn require(&self, scope: Scope) -> Result<(), ApiError> {
        let has_it = self.key.as_ref().is_none_or(|key| key.scopes.0.contains(&scope));
        if has_it { Ok(()) } else { Err(ApiError::forbidden(format!("This key lacks the '{scope}' scope."))) }
    }

    pub fn require_namespace(&self, namespace: &str) -> Result<(), ApiError> {
        let refusal =
            || ApiError::forbidden(format!("This key may not use the namespace '{namespace}'.")).param("namespace");
        if self.access.allows(namespace) { Ok(()) } else { Err(refusal()) }
    }

    /// For what tells of every namespace at once.
    pub fn require_whole_account(&self) -> Result<(), ApiError> {
        let refusal = || ApiError::forbidden("This needs a key that is not limited to some namespaces.");
        if self.access.namespaces.is_empty() { Ok(()) } else { Err(refusal()) }
    }

    /// The key whose daily tokens must be counted.
    pub fn payer(&self) -> Option<KeyId> {
        self.key.as_ref().filter(|key| key.daily_tokens.is_some()).map(|key| key.id.clone())
    }
}

/// A visitor of a page that has a bot's widget.
pub struct Visitor {
    pub bot: Bot,
    pub settings: BotSettings,
    pub address: Option<IpAddr>,
}

impl FromRequestParts<Arc<App>> for Visitor {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, ApiError> {
        let headers = &parts.headers;
        let bot = app.store.published_bot(bearer(headers).unwrap_or_default()).await?.ok_or_else(invalid_key)?;
        let settings = BotSettings::of(&bot)?;
        // A browser leaves `Origin` off a GET to the page's own origin, but still names the page.
        let page = header(headers, "origin")
            .or_else(|| header(headers, "referer"))
            .and_then(|page| url::Url::parse(page).ok());
        if !page.is_some_and(|page| settings.allowed_origins.contains(&page.origin().ascii_serialization())) {
            let message = "This key works only on pages of the bot's allowed_origins.";
            return Err(ApiError::new(StatusCode::FORBIDDEN, message).code("origin_not_allowed"));
        }
        let peer = parts.extensions.get::<SocketAddr>();
        Ok(Self {
            bot,
            settings,
            address: peer.map(|peer| visitor_address(peer.ip(), headers, &app.config.trusted_proxies)),
        })
    }
}

/// The nearest hop that is no trusted proxy. Whatever stands before that in the header, the visitor may have written.
fn visitor_address(peer: IpAddr, headers: &HeaderMap, trusted: &[IpNet]) -> IpAddr {
    let forwarded =
        headers.get_all("x-forwarded-for").iter().flat_map(|hops| hops.to_str().unwrap_or_default().split(','));
    let parse = |hop: &str| hop.trim().parse().ok().or_else(|| Some(hop.trim().parse::<SocketAddr>().ok()?.ip()));
    let (mut hops, mut address) = (forwarded.rev().map_while(parse), peer.to_canonical());
    while trusted.iter().any(|proxy| proxy.contains(&address))
        && let Some(hop) = hops.next()
    {
        address = hop.to_canonical();
    }
    match address {
        // One household has a whole /64.
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        IpAddr::V4(_) => address,
    }
}

/// Whoever may chat.
pub enum Asker {
    Key(Caller<Chat>),
    /// With the refusal that they are due, if they are over a limit. A message that tells of a crisis is spared it.
    Visitor(Box<Visitor>, Option<ApiError>),
}

impl FromRequestParts<Arc<App>> for Asker {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, ApiError> {
        if !bearer(&parts.headers).is_some_and(|key| key.starts_with(Bot::KEY_PREFIX)) {
            return Caller::from_request_parts(parts, app).await.map(Self::Key);
        }
        let visitor = Visitor::from_request_parts(parts, app).await?;
        let refusal = app.gate.admit_visitor(&app.store, &visitor).await.err();
        Ok(Self::Visitor(Box::new(visitor), refusal))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_trusted_proxy_can_say_who_the_visitor_is() {
        let headers = HeaderMap::from_iter([(
            "x-forwarded-for".parse().unwrap(),
            "1.1.1.1, 203.0.113.7, 10.0.0.2".parse().unwrap(),
        )]);
        let seen =
            |peer: &str| visitor_address(peer.parse().unwrap(), &headers, &["10.0.0.0/8".parse().unwrap()]).to_string();
        assert_eq!(
            ["10.0.0.1", "198.51.100.1", "2001:db8::1:2"].map(seen),
            ["203.0.113.7", "198.51.100.1", "2001:db8::"]
        );
    }
}
