//! The answer without a language model: the site's own words, best first.

use std::sync::LazyLock;

use citewell_store::Passage;
use regex::{Captures, Regex};

use super::excerpt::{Excerpt, Score};
use super::{Citation, Draft, Language};
use crate::app::App;
use crate::error::Result;
use crate::search::{Finalist, Hit, Reading, Row};
use crate::text::{Outline, run_together, seam};

/// A further passage is quoted if it is this close to the first, and the answer has room for it.
const RUNNER_UP_MARGIN: f32 = 2.5;
const MAX_LENGTH: usize = 1140;
const MIN_ROOM: usize = 150;
/// A procedure can go on for this many chunks on either side of the one that was found.
const NEIGHBOURS: i64 = 4;
const MAX_COPIES: usize = 3;

static BRACKETED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"( ?)\[(\d+)\]").expect("a valid pattern"));

/// A page's own `[1]` would pass for our marker. A footnote mark goes; an index or a statute's subdivision stays as `(1)`.
fn without_markers(text: &str) -> String {
    let replace = |found: &Captures<'_>| {
        let before = text[..found.get_match().start()].chars().next_back().unwrap_or(' ');
        let has_meaning = before.is_ascii_digit() || (found[1].is_empty() && before.is_alphabetic());
        if has_meaning { format!("{}({})", &found[1], &found[2]) } else { String::new() }
    };
    BRACKETED.replace_all(text, replace).into_owned()
}

pub(super) async fn write(app: &App, hits: &[Finalist], language: Language, draft: &mut Draft) -> Result<()> {
    for Finalist { hit, reading, .. } in
        hits.iter().take_while(|other| other.hit.score >= hits[0].hit.score - RUNNER_UP_MARGIN)
    {
        let (said, first) = (&draft.answer.content, draft.answer.citations.len());
        let room = MAX_LENGTH.saturating_sub(said.len());
        if room < MIN_ROOM {
            break;
        }
        let (label, excerpt) = excerpt(app, hit, reading, room).await?;
        let text = without_markers(&excerpt.text);
        if first > 0 && (said.contains(&text) || text.len() > room) {
            continue;
        }
        let mut sources = vec![hit.passage.clone()];
        for copy in app.store.repeats(&hit.namespace, &hit.passage, MAX_COPIES).await? {
            // Only the chunk is known to repeat, not what the excerpt took from its neighbours.
            let is_new = sources.iter().all(|source| source.document_id != copy.document_id);
            if is_new && copy.text.contains(&excerpt.quote.verbatim) {
                sources.push(copy);
            }
        }
        let citations = &mut draft.answer.citations;
        citations.extend(
            sources.iter().zip(first + 1..).map(|(source, index)| Citation::new(index, source, &excerpt.quote)),
        );
        let markers: String = citations[first..].iter().map(Citation::marker).collect();
        let (gap, label) = (if first == 0 { "" } else { "\n\n" }, without_markers(&label));
        let dateline = language.dateline(&hit.passage);
        draft.say(&format!("{gap}{dateline}{}", format!("{label}\n{text} {markers}").trim_start()));
    }
    Ok(())
}

/// The excerpt, and the heading that says what it is about. An amount means nothing without that.
async fn excerpt(app: &App, hit: &Hit, reading: &Reading, room: usize) -> Result<(String, Excerpt)> {
    let found = &hit.passage;
    let numbers: Vec<i64> =
        (found.number - NEIGHBOURS..=found.number + NEIGHBOURS).filter(|number| *number != found.number).collect();
    let mut around = app.store.passages(&hit.namespace, &numbers).await?;
    around.retain(|other| run_together(found, other));
    around.push(found.clone());
    around.sort_by_key(|other| other.number);

    let (mut text, mut starts) = (String::new(), Vec::<(usize, &Passage)>::new());
    for chunk in &around {
        text.push_str(starts.last().map_or("", |(_, before)| seam(&before.text, &chunk.text)));
        starts.push((text.len(), chunk));
        text.push_str(&chunk.text);
    }
    let (outline, own) = (Outline::new(&text), Outline::new(&found.text));
    let score = |start: usize| {
        let (offset, chunk) = starts.iter().rfind(|(offset, _)| *offset <= start).expect("the first chunk starts at 0");
        let read = own.units.iter().position(|unit| chunk.number == found.number && offset + unit.range.start == start);
        match read.and_then(|at| reading.units[at]) {
            Some(logit) => Score::Read(logit),
            None if (chunk.page, &chunk.heading) == (found.page, &found.heading) => Score::Unread,
            None => Score::Elsewhere,
        }
    };
    let scores: Vec<_> = outline.units.iter().map(|unit| score(unit.range.start)).collect();

    let Some((first, excerpt)) = Excerpt::answering(&outline, &scores, room, reading.row == Some(Row::Named)) else {
        return Ok((String::new(), Excerpt::supporting(&own, "")));
    };
    let label = outline.label(first, found);
    // The citation already gives the title, which is enough for prose.
    let is_needless = outline.is_heading(first)
        || (!outline.is_row(first) && found.title.as_ref().is_some_and(|title| title.contains(&label)));
    Ok((if is_needless { String::new() } else { label }, excerpt))
}

#[cfg(test)]
mod tests {
    #[test]
    fn footnote_marks_go_and_other_bracketed_numbers_stay() {
        assert_eq!(
            super::without_markers("See the form [2] and § 155.30 [1].[3] Use a[0]."),
            "See the form and § 155.30 (1). Use a(0)."
        );
    }
}
