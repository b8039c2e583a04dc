//! What happens to staff answers when a bot is saved, and when a server starts.

use citewell_answer::{Models, StaffAnswer};
use citewell_store::Access;
use jiff::Timestamp;

use super::bot::BotSettings;
use crate::app::App;
use crate::error::{Error, Result};

/// One save compares so many examples with the other answers, which takes under a second.
const EXAMPLES_CHECKED: usize = 40;

/// Dates the answers that are new or changed, and keeps the dates of the rest. Gives the places of the former.
pub fn stamp(answers: &mut [StaffAnswer], before: &[StaffAnswer], now: Timestamp) -> Vec<usize> {
    let mut changed = Vec::new();
    for (at, answer) in answers.iter_mut().enumerate() {
        match before.iter().find(|old| old.questions == answer.questions && old.answer == answer.answer) {
            Some(old) => answer.saved_at = old.saved_at,
            None => {
                answer.saved_at = Some(now);
                changed.push(at);
            }
        }
    }
    changed
}

/// Embeds a saved bot's examples, so that no visitor waits for that, and says which changed answers overlap with others.
pub async fn review(app: &App, access: &Access, settings: &BotSettings, changed: &[usize]) -> Result<Vec<String>> {
    let models = match app.models(access) {
        // The command line saves bots without loading the models.
        Err(Error::NotReady) => return Ok(Vec::new()),
        models => models?,
    };
    models.embed_examples(settings.examples()).await?;

    let answers = &settings.staff_answers;
    let examples = changed.iter().flat_map(|&at| answers[at].questions.iter().map(move |example| (at, example)));
    let examples: Vec<(usize, &String)> = examples.take(EXAMPLES_CHECKED).collect();
    let mut warnings = Vec::new();
    let mut warned_of = None;
    for (at, example) in examples {
        let others: Vec<&StaffAnswer> = answers[..at].iter().chain(&answers[at + 1..]).collect();
        if warned_of != Some(at)
            && let Some((_, found)) = StaffAnswer::find(&models, others, example, Timestamp::now()).await?
        {
            let other = found.example;
            warnings.push(format!(
                "\"{example}\" means the same as \"{other}\" of another staff answer. The newer answer is given."
            ));
            warned_of = Some(at);
        }
    }
    Ok(warnings)
}

/// Embeds every bot's examples, as a server does once when it starts.
pub async fn prepare_all(app: &App) -> Result<()> {
    for bot in app.store.all_bots().await? {
        let access = Access::whole(&bot.account, "bot");
        app.models(&access)?.embed_examples(BotSettings::of(&bot)?.examples()).await?;
    }
    Ok(())
}
