//! `citewell ask`

use std::sync::Arc;

use anyhow::{Result, bail};
use citewell_answer::{Citation, Explanation, Language, source_list};
use clap::builder::BoolishValueParser;
use serde_json::json;

use super::options::{Global, LlmOptions, NamespaceOption};
use super::{Exit, output};
use crate::answer::{Answer, Answering, Assistant, Conversation};
use crate::app::{App, Config};
use crate::error::Error;
use crate::ingest::reread_before_use;
use crate::models::ModelOptions;

/// How many characters of a candidate fit on its line.
const SHOWN: usize = 70;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  citewell ask \"How much are jurors paid?\"\n  citewell ask \"¿Dónde puedo estacionar?\" --namespace county --json"
)]
pub struct Ask {
    question: String,
    #[command(flatten)]
    whom: Whom,
    /// Also show the passages that were read, their scores, and why the reply was what it was
    #[arg(long, env = "CITEWELL_EXPLAIN", value_parser = BoolishValueParser::new())]
    explain: bool,
    #[command(flatten)]
    llm: LlmOptions,
    #[command(flatten)]
    models: ModelOptions,
}

/// The namespace or bot to ask.
#[derive(clap::Args)]
pub struct Whom {
    #[command(flatten)]
    namespace: NamespaceOption,
    /// Ask this bot instead of a namespace
    #[arg(long, env = "CITEWELL_BOT", value_name = "ID")]
    bot: Option<String>,
}

impl Whom {
    pub fn name(&self) -> &str {
        self.bot.as_ref().unwrap_or(&self.namespace.namespace)
    }

    /// The assistant of this name, or an error that says how to get one.
    pub async fn find(&self, app: &Arc<App>, global: &Global, name: &str) -> Result<Assistant> {
        match Assistant::named(app, &global.access(), name).await {
            Err(Error::UnknownModel(_)) if self.bot.is_some() => {
                bail!("there is no bot '{name}'; see `citewell bots list`")
            }
            Err(Error::UnknownModel(_)) => bail!(
                "the namespace '{name}' has no documents; fill it with `citewell crawl URL` or `citewell add FILE`"
            ),
            assistant => Ok(assistant?),
        }
    }
}

fn for_people(answer: &Answer, language: Language) -> String {
    let sources = &answer.sources;
    let mut parts = vec![answer.content.clone()];
    let cited = sources.citations.iter().map(Citation::describe);
    parts.push(cited.filter(|source| !answer.content.contains(source)).collect::<Vec<_>>().join("\n"));
    let suggested = source_list(&[], &sources.suggestions, language);
    if sources.citations.is_empty() && !answer.content.contains(&suggested) {
        parts.push(suggested.trim_start().to_owned());
    }
    parts.extend(sources.explanation.as_ref().map(explained));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn explained(explanation: &Explanation) -> String {
    let rows = explanation.candidates.iter().map(|candidate| {
        let page = candidate.page.map(|page| format!(" p. {page}")).unwrap_or_default();
        json!({
            "chosen": if candidate.chosen { "yes" } else { "" },
            "probability": format!("{:.2}", candidate.probability),
            "reader": format!("{:.1}", candidate.features[citewell_answer::Feature::Reader]),
            "index": format!("{:.2}", candidate.features[citewell_answer::Feature::Index]),
            "source": format!("{}{page}", candidate.source_filename),
            "text": candidate.text.chars().take(SHOWN).collect::<String>(),
        })
    });
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return explanation.reason.clone();
    }
    format!("{}\n\n{}", explanation.reason, output::table(&rows, "chosen probability reader index source text"))
}

impl Ask {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        let mut conversation = Conversation::of_question(&self.question)?;
        conversation.wants_explanation = self.explain;
        let app =
            App::open(&global.location()?, Config { language_model: self.llm.model()?, ..Config::default() }).await?;
        let assistant = self.whom.find(&app, global, self.whom.name()).await?;
        app.set_encoders(self.models.load(&app.data_dir).await?);
        let bot = app.store.bot(&global.access(), self.whom.name()).await?;
        let namespaces = bot.map_or_else(|| vec![self.whom.name().to_owned()], |bot| bot.namespaces.0);
        reread_before_use(&app, &global.access().account, &namespaces, &output::progress_bar(0)).await?;
        let language = conversation.language();
        let answer = Answering::start(app, assistant, conversation, None).whole().await?;
        global.print(&answer, |answer| for_people(answer, language))?;
        Ok(if answer.answered { Exit::Done } else { Exit::NoAnswer })
    }
}
