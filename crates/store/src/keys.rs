//! Accounts, their keys, and console sessions. Only digests of the secrets are stored.

use std::time::Duration;

use data_encoding::BASE32_NOPAD;
use sha2::{Digest, Sha256};

use crate::database::Conn;
use crate::sql::sql;
use crate::{Access, Error, Json, KeyId, Result, Scope, Store, Timestamp, audit};

/// A key, without its secret.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Key {
    /// Names the key in lists and in the audit log.
    pub id: KeyId,
    /// The account that it belongs to.
    pub account: String,
    /// What it may do.
    pub scopes: Json<Vec<Scope>>,
    /// The namespaces that it is limited to; empty for all.
    pub namespaces: Json<Vec<String>>,
    /// Requests a minute.
    pub rpm: i64,
    /// Chat tokens a UTC day, if limited.
    pub daily_tokens: Option<i64>,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it stopped working.
    pub revoked_at: Option<Timestamp>,
}

impl Key {
    /// What the key's holder can reach.
    pub fn access(&self) -> Access {
        Access { namespaces: self.namespaces.0.clone(), ..Access::whole(&self.account, self.id.as_str()) }
    }
}

/// The settings of a key to be made.
#[derive(Clone, Debug)]
pub struct NewKey {
    /// What it may do.
    pub scopes: Vec<Scope>,
    /// The namespaces that it is limited to; empty for all.
    pub namespaces: Vec<String>,
    /// Requests a minute.
    pub rpm: i64,
    /// Chat tokens a UTC day, if limited.
    pub daily_tokens: Option<i64>,
}

impl Default for NewKey {
    fn default() -> Self {
        Self { scopes: vec![Scope::Ingest, Scope::Chat], namespaces: Vec::new(), rpm: 600, daily_tokens: None }
    }
}

/// 160 random bits: too many to guess, so a fast digest protects them as well as a slow one would.
pub(crate) fn secret(prefix: &str) -> String {
    format!("{prefix}{}", BASE32_NOPAD.encode(&rand::random::<[u8; 20]>()).to_lowercase())
}

fn digest(secret: &str) -> Vec<u8> {
    Sha256::digest(secret).to_vec()
}

pub(crate) async fn ensure_account(tx: &mut Conn, name: &str) -> Result<()> {
    let insert = "INSERT INTO accounts (name, created_at) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    tx.execute(sql!(insert, name, tx.now)).await.map(drop)
}

/// Refuses one more row in `table` once the account has `limit` of them.
pub(crate) async fn ensure_room(tx: &mut Conn, access: &Access, table: &'static str, limit: i64) -> Result<()> {
    ensure_account(tx, &access.account).await?;
    let count: i64 = tx.scalar(access.owned(table).after("SELECT count(*)")).await?;
    if count < limit { Ok(()) } else { Err(Error::TooMany { what: table, limit }) }
}

impl Store {
    /// Makes a key, and its account if that is new. The secret is returned this once.
    pub async fn create_key(&self, access: &Access, new: &NewKey) -> Result<(Key, String)> {
        let secret = secret("cw_");
        let mut tx = self.db.write().await?;
        ensure_account(&mut tx, &access.account).await?;
        let insert = sql!(
            "INSERT INTO api_keys (id, account, digest, scopes, namespaces, rpm, daily_tokens, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING *",
            KeyId::generate(),
            access.account,
            digest(&secret),
            Json(&new.scopes),
            Json(&new.namespaces),
            new.rpm,
            new.daily_tokens,
            tx.now,
        );
        let key: Key = tx.one(insert).await?;
        audit::commit(tx, access, "key.create", &key.id).await?;
        Ok((key, secret))
    }

    /// Makes the account if it is new.
    pub async fn create_account(&self, name: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        ensure_account(&mut tx, name).await?;
        tx.commit().await
    }

    /// The keys of all accounts, oldest first.
    pub async fn keys(&self) -> Result<Vec<Key>> {
        self.db.read().await?.all(sql!("SELECT * FROM api_keys ORDER BY created_at, id")).await
    }

    /// Stops a key and its sessions from working.
    pub async fn revoke_key(&self, id: &KeyId, actor: &str) -> Result<Option<Key>> {
        let mut tx = self.db.write().await?;
        let revoke = "UPDATE api_keys SET revoked_at = coalesce(revoked_at, $2) WHERE id = $1 RETURNING *";
        let Some(key) = tx.optional::<Key>(sql!(revoke, id, tx.now)).await? else { return Ok(None) };
        audit::commit(tx, &Access::whole(&key.account, actor), "key.revoke", id).await?;
        Ok(Some(key))
    }

    /// The working key that has this secret.
    pub async fn key(&self, secret: &str) -> Result<Option<Key>> {
        let select = sql!("SELECT * FROM api_keys WHERE digest = $1 AND revoked_at IS NULL", digest(secret));
        self.db.read().await?.optional(select).await
    }

    /// Starts a session that stands in for a key, and returns its token.
    pub async fn open_session(&self, key: &KeyId, lifetime: Duration) -> Result<String> {
        let token = secret("");
        let mut tx = self.db.write().await?;
        let insert = "INSERT INTO sessions (digest, key_id, expires_at) VALUES ($1, $2, $3)";
        tx.execute(sql!(insert, digest(&token), key, tx.now + lifetime)).await?;
        tx.commit().await?;
        Ok(token)
    }

    /// The working key that a live session stands in for.
    pub async fn session_key(&self, token: &str) -> Result<Option<Key>> {
        let mut conn = self.db.read().await?;
        let select = "SELECT k.* FROM sessions s JOIN api_keys k ON k.id = s.key_id
                      WHERE s.digest = $1 AND s.expires_at > $2 AND k.revoked_at IS NULL";
        conn.optional(sql!(select, digest(token), conn.now)).await
    }

    /// Ends a session.
    pub async fn close_session(&self, token: &str) -> Result<()> {
        let mut tx = self.db.write().await?;
        tx.execute(sql!("DELETE FROM sessions WHERE digest = $1", digest(token))).await?;
        tx.commit().await
    }
}
