//! `/v1/widget`: what the widget needs before its first question.

use axum::Json;
use citewell_answer::Language;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::Params;
use super::gate::Visitor;
use super::{Reply, Routes};
use crate::answer::bot::Wording;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(describe_widget))
}

#[derive(Serialize, ToSchema)]
struct Widget {
    /// The `model` to ask.
    id: String,
    name: String,
    greeting: String,
    disclaimer: String,
    contact: String,
    starters: Vec<String>,
    languages: TextLanguages,
}

/// The ISO 639-1 code of each text's language. It is not the one asked for if the bot lacks that translation.
#[derive(Serialize, ToSchema)]
struct TextLanguages {
    greeting: &'static str,
    disclaimer: &'static str,
    contact: &'static str,
    starters: &'static str,
}

impl TextLanguages {
    fn new(shown: &Wording, untranslated: &Wording, asked: Language) -> Self {
        let of = |text: &str, untranslated: &str| {
            if text == untranslated { Language::of_message(text, Some(Language::ENGLISH)) } else { asked }.code()
        };
        Self {
            greeting: of(&shown.greeting, &untranslated.greeting),
            disclaimer: of(&shown.disclaimer, &untranslated.disclaimer),
            contact: of(&shown.contact, &untranslated.contact),
            starters: of(&shown.starters.join("\n"), &untranslated.starters.join("\n")),
        }
    }
}

/// Get what a widget shows first
///
/// It takes a bot's publishable key, from one of the bot's `allowed_origins`.
#[utoipa::path(get, path = "/v1/widget", tag = "Bots",
    params(("lang" = Option<String>, Query, description = "The language of the texts, such as `es`.")), responses((status = OK, body = Widget)))]
async fn describe_widget(Visitor { bot, settings, .. }: Visitor, params: Params) -> Reply<Widget> {
    let language = params.text("lang")?.and_then(|tag| Language::from_tag(&tag)).unwrap_or(Language::ENGLISH);
    let wording = settings.wording(language);
    let languages = TextLanguages::new(&wording, &settings.wording(Language::ENGLISH), language);
    let Wording { greeting, disclaimer, contact, starters, .. } = wording;
    Ok(Json(Widget { id: bot.id, name: settings.name, greeting, disclaimer, contact, starters, languages }))
}
