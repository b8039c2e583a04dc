//! Bots, and the little that is kept of what they are asked.

use std::time::Duration;

use crate::sql::{Sql, sql, values};
use crate::types::millis;
use crate::{Access, EntryId, Json, Listing, Paging, Result, Store, Timestamp, audit, keys};

const MAX_BOTS: i64 = 1000;

/// A name for some namespaces, and how to answer from them.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Bot {
    /// The account that it belongs to.
    pub account: String,
    /// Its id within the account.
    pub id: String,
    /// The namespaces that it answers from.
    pub namespaces: Json<Vec<String>>,
    /// Its other settings, in a form of the caller's choosing.
    pub settings: Json<serde_json::Value>,
    /// The key that its widget shows to the world, and so is stored as it is.
    pub publishable_key: String,
    /// When it was created.
    pub created_at: Timestamp,
}

impl Bot {
    /// How every publishable key starts, and no secret key does.
    pub const KEY_PREFIX: &str = "pk_";

    fn is_visible_to(&self, access: &Access) -> bool {
        self.namespaces.0.iter().all(|namespace| access.allows(namespace))
    }

    fn rows_in(&self, table: &str) -> Sql {
        sql!(format!(" FROM {table} WHERE account = $1 AND bot_id = $2"), self.account, self.id)
    }
}

/// How a bot fared on one UTC day.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct QuestionCount {
    /// The day's start.
    pub day: Timestamp,
    /// Questions that got an answer.
    pub answered: i64,
    /// Questions that got the fallback.
    pub unanswered: i64,
}

/// A question that a bot could not answer, and was set to keep.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Unanswered {
    /// The entry's id.
    pub id: EntryId,
    /// The question, masked.
    pub question: String,
    /// When it was asked.
    pub created_at: Timestamp,
}

impl Store {
    /// The bots of every account.
    pub async fn all_bots(&self) -> Result<Vec<Bot>> {
        self.db.read().await?.all(sql!("SELECT * FROM bots")).await
    }

    /// Adds a bot, unless its id is in use.
    pub async fn create_bot(
        &self,
        access: &Access,
        id: &str,
        namespaces: &[String],
        settings: &serde_json::Value,
    ) -> Result<Option<Bot>> {
        let mut tx = self.db.write().await?;
        keys::ensure_room(&mut tx, access, "bots", MAX_BOTS).await?;
        let insert = "INSERT INTO bots (account, id, namespaces, settings, publishable_key, created_at)
                      VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING *";
        let key = keys::secret(Bot::KEY_PREFIX);
        let insert = sql!(insert, access.account, id, Json(namespaces), Json(settings), key, tx.now);
        let Some(bot) = tx.optional(insert).await? else { return Ok(None) };
        audit::commit(tx, access, "bot.create", id).await?;
        Ok(Some(bot))
    }

    /// One of the caller's bots. A caller sees a bot only if it may use all of the bot's namespaces.
    pub async fn bot(&self, access: &Access, id: &str) -> Result<Option<Bot>> {
        let select = access.owned("bots").and_eq("id", Some(id)).after("SELECT *");
        Ok(self.db.read().await?.optional::<Bot>(select).await?.filter(|bot| bot.is_visible_to(access)))
    }

    /// The bot that has this publishable key.
    pub async fn published_bot(&self, key: &str) -> Result<Option<Bot>> {
        self.db.read().await?.optional(sql!("SELECT * FROM bots WHERE publishable_key = $1", key)).await
    }

    /// The caller's bots, newest first.
    pub async fn bots(&self, access: &Access) -> Result<Vec<Bot>> {
        let select = access.owned("bots").after("SELECT *").push(" ORDER BY created_at DESC, id DESC");
        let bots: Vec<Bot> = self.db.read().await?.all(select).await?;
        Ok(bots.into_iter().filter(|bot| bot.is_visible_to(access)).collect())
    }

    /// Replaces a bot's settings, unless it has changed since it was read.
    /// The questions that it has kept take on the new `retention`.
    pub async fn update_bot(
        &self,
        access: &Access,
        bot: &Bot,
        namespaces: &[String],
        settings: &serde_json::Value,
        retention: Duration,
    ) -> Result<Option<Bot>> {
        let mut tx = self.db.write().await?;
        let current = access.owned("bots").and_eq("id", Some(&bot.id)).after("SELECT *");
        let current: Option<Bot> = tx.lock(current).await?;
        if current.is_none_or(|current| current.settings != bot.settings || current.namespaces != bot.namespaces) {
            return Ok(None);
        }
        let update = "UPDATE bots SET namespaces = $3, settings = $4 WHERE account = $1 AND id = $2 RETURNING *";
        let updated = tx.one(sql!(update, bot.account, bot.id, Json(namespaces), Json(settings))).await?;
        let retain = "UPDATE unanswered SET expires_at = created_at + $3 WHERE account = $1 AND bot_id = $2";
        tx.execute(sql!(retain, bot.account, bot.id, millis(retention))).await?;
        tx.execute(bot.rows_in("unanswered").push(&format!(" AND expires_at <= {}", tx.now.0)).after("DELETE")).await?;
        audit::commit(tx, access, "bot.update", &bot.id).await?;
        Ok(Some(updated))
    }

    /// Deletes a bot with its counts and kept questions, and tells whether it was still there.
    pub async fn delete_bot(&self, access: &Access, bot: &Bot) -> Result<bool> {
        let delete = access.owned("bots").and_eq("id", Some(&bot.id)).after("DELETE");
        self.delete_audited(access, delete, "bot.delete", &bot.id).await
    }

    /// Counts a question. Its text is stored only if given in `keep`, and for that long.
    pub async fn count_question(&self, bot: &Bot, answered: bool, keep: Option<(&str, Duration)>) -> Result<()> {
        let mut tx = self.db.write().await?;
        let count =
            "INSERT INTO question_counts (account, bot_id, day, answered, unanswered) VALUES ($1, $2, $3, $4, $5)
                     ON CONFLICT (account, bot_id, day) DO UPDATE
                     SET answered = question_counts.answered + $4, unanswered = question_counts.unanswered + $5";
        tx.execute(sql!(count, bot.account, bot.id, tx.now.midnight(), i64::from(answered), i64::from(!answered)))
            .await?;
        if let Some((question, retention)) = keep {
            let insert = "INSERT INTO unanswered (id, account, bot_id, question, created_at, expires_at)
                          VALUES ($1, $2, $3, $4, $5, $6)";
            let id = EntryId::generate();
            tx.execute(sql!(insert, id, bot.account, bot.id, question, tx.now, tx.now + retention)).await?;
        }
        tx.commit().await
    }

    /// The counts of the bot's last `days` days with any question, oldest first.
    pub async fn question_counts(&self, bot: &Bot, days: usize) -> Result<Vec<QuestionCount>> {
        let select = bot.rows_in("question_counts").after("SELECT *").push(&format!(" ORDER BY day DESC LIMIT {days}"));
        Ok(self.db.read().await?.all(select).await?.into_iter().rev().collect())
    }

    /// A page of the questions that the bot has kept.
    pub async fn unanswered(&self, bot: &Bot, paging: &Paging) -> Result<Listing<Unanswered>> {
        let unexpired = bot.rows_in("unanswered").push(" AND expires_at > ").tuple(values![Timestamp::now()]);
        self.newest_first(unexpired, paging).await
    }
}
