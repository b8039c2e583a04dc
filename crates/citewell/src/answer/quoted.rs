//! The answer without a language model: the site's own words, best first.

use std::sync::LazyLock;

use citewell_store::Passage;
use regex::Regex;

use super::excerpt::Excerpt;
use super::outline::Outline;
use super::{Citation, Draft};
use crate::app::App;
use crate::error::Result;
use crate::search::{Hit, in_context, relevance};

/// Characters for the first excerpt, and for a second that is nearly as good.
const BUDGETS: [usize; 2] = [560, 300];
/// How close, in logits, a second passage must be to the first.
const RUNNER_UP_MARGIN: f32 = 1.0;
/// A list can go on for this many chunks on either side of the one that was found.
const NEIGHBOURS: i64 = 3;
const MAX_COPIES: usize = 3;

/// A page's own footnote marks would pass for our markers.
static FOOTNOTE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[(\d+)\]").expect("a valid pattern"));

pub(super) async fn write(app: &App, question: &str, hits: &[Hit], draft: &mut Draft) -> Result<()> {
    let close = hits.iter().take_while(|hit| hit.score >= hits[0].score - RUNNER_UP_MARGIN);
    for (hit, budget) in close.zip(BUDGETS) {
        let excerpt = excerpt(app, question, hit, budget).await?;
        let text = FOOTNOTE.replace_all(&excerpt.text, "($1)");
        let citations = &mut draft.answer.citations;
        if !citations.is_empty() && (draft.answer.content.contains(&*text) || text.len() > 2 * budget) {
            continue;
        }
        let (gap, first) = (if citations.is_empty() { "" } else { "\n\n" }, citations.len());
        let mut sources = vec![hit.passage.clone()];
        for copy in app.store.repeats(&hit.namespace, &hit.passage, MAX_COPIES).await? {
            // Only the chunk is known to repeat, not what the excerpt took from its neighbours.
            let is_new = sources.iter().all(|source| source.document_id != copy.document_id);
            if is_new && copy.text.contains(&excerpt.quote.verbatim) {
                sources.push(copy);
            }
        }
        citations.extend(
            sources.iter().zip(first + 1..).map(|(source, index)| Citation::new(index, source, &excerpt.quote)),
        );
        let markers: String = citations[first..].iter().map(Citation::marker).collect();
        draft.say(&format!("{gap}{text} {markers}"));
    }
    Ok(())
}

async fn excerpt(app: &App, question: &str, hit: &Hit, budget: usize) -> Result<Excerpt> {
    let found = &hit.passage;
    let numbers: Vec<i64> = (found.number - NEIGHBOURS..=found.number + NEIGHBOURS).collect();
    let mut around = app.store.passages(&hit.namespace, &numbers).await?;
    around.retain(|other| other.document_id == found.document_id && other.page == found.page);
    around.sort_by_key(|other| other.number);
    let joined = |keep: &dyn Fn(&&Passage) -> bool| {
        around.iter().filter(keep).map(|other| format!("\n\n{}", other.text)).collect::<String>()
    };
    let before = joined(&|other| other.number < found.number) + "\n\n";
    let text = format!("{before}{}{}", found.text, joined(&|other| other.number > found.number));

    let outline = Outline::new(&text);
    let own = before.len()..before.len() + found.text.len();
    let (mut heading, mut scored, mut texts) = (found.heading.clone(), Vec::new(), Vec::new());
    for at in (0..outline.units.len()).filter(|&at| own.contains(&outline.units[at].range.start)) {
        if outline.is_heading(at) {
            heading = outline.display(at);
        } else {
            scored.push(at);
            texts.push(in_context(None, heading.rsplit(" > ").next().unwrap_or_default(), &outline.display(at)));
        }
    }
    if scored.is_empty() {
        return Ok(Excerpt::supporting(&Outline::new(&found.text), question));
    }
    let mut scores = vec![f32::MIN; outline.units.len()];
    scored.into_iter().zip(relevance(app, question, texts).await?).for_each(|(at, score)| scores[at] = score);
    Ok(Excerpt::answering(&outline, &scores, budget))
}
