//! `/v1/bots`

use axum::Json;
use axum::extract::State;
use citewell_store::{Access, Bot, QuestionCount, Timestamp, Unanswered};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Id, Params, Posted};
use super::gate::{Caller, Ingest};
use super::list::{Deleted, List, PageParams, paging};
use super::{ApiError, Reply, Routes, Shared};
use crate::answer::bot::BotSettings;
use crate::answer::staff;
use crate::app::App;
use crate::error::Result;
use crate::fields::{Fields, name};

const DAYS_COUNTED: usize = 90;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_bot, list_bots))
        .routes(routes!(get_bot, update_bot, delete_bot))
        .routes(routes!(list_question_counts))
        .routes(routes!(list_unanswered))
}

#[derive(Serialize, ToSchema)]
struct NewBot {
    /// What chat requests give as their `model`.
    #[schema(pattern = "^[a-z0-9][a-z0-9_-]{0,63}$")]
    id: String,
    #[serde(flatten)]
    settings: BotSettings,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Bot)]
struct BotObject {
    #[serde(flatten)]
    bot: NewBot,
    /// Always `bot`.
    object: &'static str,
    /// The widget's key. It is no secret: it can only chat with this bot, from `allowed_origins`.
    publishable_key: String,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// Only in the reply to a save: a sentence for each changed staff answer that overlaps with another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

fn describe(bot: Bot) -> Result<BotObject> {
    let settings = BotSettings::of(&bot)?;
    Ok(BotObject {
        bot: NewBot { id: bot.id, settings },
        object: "bot",
        publishable_key: bot.publishable_key,
        created_at: bot.created_at,
        warnings: Vec::new(),
    })
}

/// `changed` has the places of the staff answers that this save added or changed.
async fn describe_saved(app: &App, access: &Access, bot: Bot, changed: &[usize]) -> Reply<BotObject> {
    let described = describe(bot)?;
    let warnings = staff::review(app, access, &described.bot.settings, changed).await?;
    Ok(Json(BotObject { warnings, ..described }))
}

fn settings(caller: &Caller<Ingest>, fields: &Fields) -> Result<BotSettings, ApiError> {
    let settings = BotSettings::read(fields)?;
    settings.namespaces.iter().try_for_each(|namespace| caller.require_namespace(namespace))?;
    Ok(settings)
}

async fn find(app: &App, caller: &Caller<Ingest>, id: &str) -> Result<Bot, ApiError> {
    app.store.bot(&caller.access, id).await?.ok_or_else(|| ApiError::not_found("Bot"))
}

/// Create a bot
///
/// `id` and `namespaces` are required.
#[utoipa::path(post, path = "/v1/bots", tag = "Bots", request_body = NewBot, responses((status = OK, body = BotObject)))]
async fn create_bot(State(app): Shared, Posted(caller, fields): Posted<Caller<Ingest>>) -> Reply<BotObject> {
    let id = fields.required("id", name)?;
    let mut settings = settings(&caller, &fields)?;
    let changed = staff::stamp(&mut settings.staff_answers, &[], jiff::Timestamp::now());
    // A bot hides the namespace of its name from everyone in the account.
    if app.store.holds_documents(&Access::whole(&caller.access.account, ""), &id).await? {
        caller.require_namespace(&id)?;
    }
    let bot =
        app.store.create_bot(&caller.access, &id, &settings.namespaces, &serde_json::to_value(&settings)?).await?;
    let bot = bot.ok_or_else(|| ApiError::conflict(format!("The id '{id}' is in use.")).param("id"))?;
    describe_saved(&app, &caller.access, bot, &changed).await
}

/// List bots
#[utoipa::path(get, path = "/v1/bots", tag = "Bots", params(PageParams), responses((status = OK, body = List<BotObject>)))]
async fn list_bots(State(app): Shared, caller: Caller<Ingest>, params: Params) -> Reply<List<BotObject>> {
    let page = paging(&params)?.select(app.store.bots(&caller.access).await?, |bot| &bot.id)?;
    Ok(List::new(page.items.into_iter().map(describe).collect::<Result<_>>()?, page.has_more, |item| &item.bot.id))
}

/// Get a bot
#[utoipa::path(get, path = "/v1/bots/{id}", tag = "Bots", params(("id" = String, Path)), responses((status = OK, body = BotObject)))]
async fn get_bot(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<String>) -> Reply<BotObject> {
    Ok(Json(describe(find(&app, &caller, &id).await?)?))
}

/// Change a bot
///
/// Fields that are not sent stay as they are. The change holds from the next question on.
#[utoipa::path(patch, path = "/v1/bots/{id}", tag = "Bots", params(("id" = String, Path)), request_body = BotSettings,
    responses((status = OK, body = BotObject)))]
async fn update_bot(
    State(app): Shared,
    Id(id): Id<String>,
    Posted(caller, fields): Posted<Caller<Ingest>>,
) -> Reply<BotObject> {
    // A bad field is reported before an unknown id.
    BotSettings::read(&fields.over(&json!({ "namespaces": ["any"] }))?)?;
    // Again if another change came between, so that neither is lost.
    loop {
        let bot = find(&app, &caller, &id).await?;
        let old = BotSettings::of(&bot)?;
        let mut new = settings(&caller, &fields.over(&old)?)?;
        let changed = staff::stamp(&mut new.staff_answers, &old.staff_answers, jiff::Timestamp::now());
        let saved = serde_json::to_value(&new)?;
        if let Some(bot) = app.store.update_bot(&caller.access, &bot, &new.namespaces, &saved, new.retention()).await? {
            return describe_saved(&app, &caller.access, bot, &changed).await;
        }
    }
}

/// Delete a bot
#[utoipa::path(delete, path = "/v1/bots/{id}", tag = "Bots", params(("id" = String, Path)), responses((status = OK, body = Deleted)))]
async fn delete_bot(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<String>) -> Reply<Deleted> {
    Deleted::reply(app.store.delete_bot(&caller.access, &find(&app, &caller, &id).await?).await?, "Bot", id)
}

#[derive(Serialize, ToSchema)]
struct DayCount {
    /// The UTC day, as `2027-01-04`.
    day: String,
    answered: i64,
    unanswered: i64,
}

/// Count a bot's questions by day
///
/// The last 90 days that had any, oldest first.
#[utoipa::path(get, path = "/v1/bots/{id}/counts", tag = "Bots", params(("id" = String, Path)), responses((status = OK, body = List<DayCount>)))]
async fn list_question_counts(State(app): Shared, caller: Caller<Ingest>, Id(id): Id<String>) -> Reply<List<DayCount>> {
    let days = app.store.question_counts(&find(&app, &caller, &id).await?, DAYS_COUNTED).await?.into_iter();
    let days = days.map(|QuestionCount { day, answered, unanswered }| DayCount {
        day: format!("{:.10}", day.to_string()),
        answered,
        unanswered,
    });
    Ok(List::new(days.collect(), false, |count| &count.day))
}

#[derive(Serialize, ToSchema)]
struct Question {
    id: String,
    /// With long numbers and e-mail addresses masked.
    question: String,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
}

impl From<Unanswered> for Question {
    fn from(Unanswered { id, question, created_at }: Unanswered) -> Self {
        Self { id: id.to_string(), question, created_at }
    }
}

/// List the questions that a bot could not answer
///
/// None is kept unless the bot has `keep_unanswered_days`.
#[utoipa::path(get, path = "/v1/bots/{id}/unanswered", tag = "Bots", params(("id" = String, Path), PageParams), responses((status = OK, body = List<Question>)))]
async fn list_unanswered(
    State(app): Shared,
    caller: Caller<Ingest>,
    Id(id): Id<String>,
    params: Params,
) -> Reply<List<Question>> {
    let paging = paging(&params)?;
    Ok(List::of(app.store.unanswered(&find(&app, &caller, &id).await?, &paging).await?, |question: &Question| {
        &question.id
    }))
}
