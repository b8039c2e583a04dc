//! `citewell eval`

mod cases;
mod export;
mod score;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use citewell_answer::{Example, Plan, Stock};
use clap::builder::BoolishValueParser;
use serde::Serialize;
use serde_json::json;

use self::cases::Case;
use self::score::{Figures, Scored, Verdict};
use super::ask::Whom;
use super::options::Global;
use super::{Exit, output};
use crate::answer::Assistant;
use crate::app::{App, Config};
use crate::models::ModelOptions;

#[derive(clap::Args)]
#[command(after_help = "The file has a header row with these columns:
  question   what a visitor types
  answer     words that a right reply holds; put | between alternatives
  page       the URL or file name of a page that answers; put | between alternatives
  earlier    optional: what the visitor asked before
  namespace  optional: the namespace or bot to ask
Leave both answer and page empty for a question that the site does not answer.")]
pub struct Eval {
    #[arg(value_name = "QUESTIONS.csv")]
    file: PathBuf,
    #[command(flatten)]
    whom: Whom,
    /// Fit the decision to answer to these questions and models, and use it from the next start on
    #[arg(long, env = "CITEWELL_FIT", value_parser = BoolishValueParser::new())]
    fit: bool,
    /// Print the namespace's passages and each question's candidates as lines of JSON, to train a reader on
    #[arg(long, env = "CITEWELL_EXPORT", value_parser = BoolishValueParser::new(), conflicts_with = "fit")]
    export: bool,
    #[command(flatten)]
    models: ModelOptions,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    figures: Figures,
    /// Where the new fit was stored. The figures are then those of that fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    fit: Option<PathBuf>,
    questions: Vec<Scored>,
}

impl Report {
    fn for_people(&self) -> String {
        let misses =
            self.questions.iter().filter(|scored| !matches!(scored.verdict, Verdict::Right | Verdict::Declined));
        let rows: Vec<_> = misses
            .map(|scored| json!({ "verdict": scored.verdict, "question": scored.question, "first_page": scored.pages.first() }))
            .collect();
        let mut parts = vec![output::record(&json!(self.figures))];
        if !rows.is_empty() {
            parts.insert(0, output::table(&rows, "verdict question first_page"));
        }
        parts.extend(
            self.fit.as_ref().map(|path| format!("The fit is in {}. Restart the server to use it.", path.display())),
        );
        parts.join("\n\n")
    }
}

fn example(case: &Case, plan: &Plan) -> Example {
    let candidates = plan.judged.iter().map(|judged| (judged.features, case.is_answered_in(&judged.candidate.passage)));
    Example { is_answerable: case.is_answerable(), candidates: candidates.collect() }
}

impl Eval {
    pub async fn run(self, global: &Global) -> Result<Exit> {
        let cases = cases::read(&self.file)?;
        let app = App::open(&global.location()?, Config::default()).await?;
        let assistants = self.assistants(&app, global, &cases).await?;
        let assistant_for = |case: &Case| &assistants[self.name_for(case)];
        app.set_encoders(self.models.load(&app.data_dir).await?);
        if self.export {
            export::export(&app, &assistant_for(&cases[0]).library(&app), &cases).await?;
            return Ok(Exit::Done);
        }

        let progress = output::progress_bar(cases.len() as u64);
        let mut plans = Vec::new();
        for case in &cases {
            plans.push(assistant_for(case).plan(&app, &case.conversation).await?);
            progress.inc(1);
        }
        progress.finish_and_clear();

        let mut stored_at = None;
        if self.fit {
            let encoders = app.encoders()?;
            let examples: Vec<Example> = cases.iter().zip(&plans).map(|(case, plan)| example(case, plan)).collect();
            let fit = encoders.fit.refit(&examples)?;
            plans.iter_mut().for_each(|plan| plan.reconsider(&fit, jiff::Timestamp::now()));
            stored_at = Some(encoders.fingerprints.save(&app.data_dir, fit)?);
        }
        let mut questions = Vec::new();
        for (case, plan) in cases.iter().zip(&plans) {
            let reply = plan.render(&assistant_for(case).library(&app), Stock::Fallback.text(plan.language)).await?;
            questions.push(Scored::new(case, plan, reply));
        }
        global.print(&Report { figures: Figures::of(&questions), fit: stored_at, questions }, Report::for_people)?;
        Ok(Exit::Done)
    }

    fn name_for<'a>(&'a self, case: &'a Case) -> &'a str {
        case.namespace.as_deref().unwrap_or(self.whom.name())
    }

    /// Found before the models load, so that a wrong name fails at once.
    async fn assistants(&self, app: &Arc<App>, global: &Global, cases: &[Case]) -> Result<HashMap<String, Assistant>> {
        let mut assistants = HashMap::new();
        for name in cases.iter().map(|case| self.name_for(case)) {
            if !assistants.contains_key(name) {
                assistants.insert(name.to_owned(), self.whom.find(app, global, name).await?);
            }
        }
        Ok(assistants)
    }
}
