//! Judging replies, and adding the verdicts up.

use citewell_answer::{Outcome, Plan, Reply};
use serde::Serialize;

use super::cases::Case;

/// A visitor is taken to look at so many of the pages that are cited or suggested.
const PAGES_SEEN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The reply holds the answer.
    Right,
    /// It does not, but it cites or suggests a right page.
    RightPage,
    /// It answers, without the answer and from no right page.
    Wrong,
    DeadEnd,
    /// There is no answer, and it gives none.
    Declined,
    /// There is no answer, but it gives one.
    FalseAnswer,
}

/// One question's result.
#[derive(Serialize)]
pub struct Scored {
    pub question: String,
    pub verdict: Verdict,
    pub outcome: Outcome,
    pub content: String,
    /// The documents cited and then suggested.
    pub pages: Vec<String>,
}

/// A topic's text alone claims nothing about the site.
fn gives_answer(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Answered | Outcome::Staff)
}

impl Scored {
    pub fn new(case: &Case, plan: &Plan, reply: Reply) -> Self {
        let mut pages: Vec<String> = reply.citations.iter().map(|citation| citation.source_filename.clone()).collect();
        pages.dedup();
        let cites_right_page = pages.iter().any(|page| case.is_right_page(page));
        let holds_answer =
            pages.iter().map(String::as_str).chain([""]).any(|page| case.is_answered_by(&reply.content, page));
        for suggestion in plan.suggestions(&reply.citations) {
            let mut passages = plan.judged.iter().map(|judged| &judged.candidate.passage);
            let suggested = passages.find(|passage| passage.document_id == suggestion.document_id);
            pages.extend(suggested.map(|passage| passage.filename.clone()));
        }
        let verdict = match (case.is_answerable(), gives_answer(plan.outcome())) {
            (false, false) => Verdict::Declined,
            (false, true) => Verdict::FalseAnswer,
            (true, true) if holds_answer => Verdict::Right,
            (true, true) if !cites_right_page => Verdict::Wrong,
            (true, _) if pages.iter().take(PAGES_SEEN).any(|page| case.is_right_page(page)) => Verdict::RightPage,
            (true, _) => Verdict::DeadEnd,
        };
        let question = case.conversation.question().to_owned();
        Self { question, verdict, outcome: plan.outcome(), content: reply.content, pages }
    }
}

/// Shares of the answerable questions, but for `declined`. A figure with no question behind it is null.
#[derive(Serialize)]
pub struct Figures {
    answerable: usize,
    unanswerable: usize,
    right: Option<f64>,
    helped: Option<f64>,
    wrong: Option<f64>,
    dead_end: Option<f64>,
    declined: Option<f64>,
    /// Of the answers, in characters.
    median_length: Option<usize>,
}

impl Figures {
    pub fn of(results: &[Scored]) -> Self {
        let count = |verdicts: &[Verdict]| results.iter().filter(|scored| verdicts.contains(&scored.verdict)).count();
        let share = |verdicts: &[Verdict], of: usize| {
            (of > 0).then(|| (1000.0 * count(verdicts) as f64 / of as f64).round() / 1000.0)
        };
        let unanswerable = count(&[Verdict::Declined, Verdict::FalseAnswer]);
        let answerable = results.len() - unanswerable;
        let answers = results.iter().filter(|scored| gives_answer(scored.outcome));
        let mut lengths: Vec<usize> = answers.map(|scored| scored.content.chars().count()).collect();
        lengths.sort_unstable();
        Self {
            answerable,
            unanswerable,
            right: share(&[Verdict::Right], answerable),
            helped: share(&[Verdict::Right, Verdict::RightPage], answerable),
            wrong: share(&[Verdict::Wrong], answerable),
            dead_end: share(&[Verdict::DeadEnd], answerable),
            declined: share(&[Verdict::Declined], unanswerable),
            median_length: lengths.get(lengths.len() / 2).copied(),
        }
    }
}
