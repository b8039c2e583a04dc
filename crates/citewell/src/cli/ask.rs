//! `citewell ask`

use anyhow::{Result, bail};

use super::Exit;
use super::options::{Global, LlmOptions, NamespaceOption};
use crate::answer::{Answer, Answering, Assistant, Citation, Conversation};
use crate::app::{App, Config};
use crate::error::Error;
use crate::models::ModelOptions;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  citewell ask \"How much are jurors paid?\"\n  citewell ask \"¿Dónde puedo estacionar?\" --namespace county --json"
)]
pub struct Ask {
    question: String,
    #[command(flatten)]
    namespace: NamespaceOption,
    /// Ask this bot instead of a namespace
    #[arg(long, env = "CITEWELL_BOT", value_name = "ID")]
    bot: Option<String>,
    #[command(flatten)]
    llm: LlmOptions,
    #[command(flatten)]
    models: ModelOptions,
}

fn for_people(answer: &Answer) -> String {
    let unlisted = answer.citations.iter().map(Citation::describe).filter(|source| !answer.content.contains(source));
    format!("{}\n\n{}", answer.content, unlisted.collect::<Vec<_>>().join("\n")).trim_end().to_owned()
}

impl Ask {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        let conversation = Conversation::of_question(&self.question)?;
        let app =
            App::open(&global.location()?, Config { language_model: self.llm.model()?, ..Config::default() }).await?;
        let name = self.bot.as_ref().unwrap_or(&self.namespace.namespace);
        let assistant = match Assistant::named(&app, &global.access(), name).await {
            Err(Error::UnknownModel(_)) if self.bot.is_some() => {
                bail!("there is no bot '{name}'; see `citewell bots list`")
            }
            Err(Error::UnknownModel(_)) => bail!(
                "the namespace '{name}' has no documents; fill it with `citewell crawl URL` or `citewell add FILE`"
            ),
            assistant => assistant?,
        };
        app.set_encoders(self.models.load().await?);
        let answer = Answering::start(app, assistant, conversation, None).whole().await?;
        global.print(&answer, for_people)?;
        Ok(if answer.answered { Exit::Done } else { Exit::NoAnswer })
    }
}
