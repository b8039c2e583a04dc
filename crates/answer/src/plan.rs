//! Deciding what to say, before a word of it is written.

use citewell_extract::Outline;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::display::is_title;
use crate::follow_up::interpretations;
use crate::staff::{self, StaffMatch};
use crate::{Citation, DEPTH, Fit, Judged, Language, Library, Models, StaffAnswer, Suggestion, judge, quoted};

const MAX_PASSAGES: usize = 3;
const MAX_SUGGESTIONS: usize = 3;
/// A second passage is quoted if the chance that it answers while the first does not is at least this. On held-out
/// sites, less made answers longer without making more of them right.
const WORTH_A_SECOND: f32 = 0.1;

/// A question, and all else that its answer depends on but the passages and the models.
#[derive(Clone, Copy, Debug)]
pub struct Inquiry<'a> {
    /// The visitor's last turn.
    pub question: &'a str,
    /// The visitor's turns before it, oldest first.
    pub earlier: &'a [&'a str],
    /// The bot's fixed replies.
    pub staff_answers: &'a [StaffAnswer],
    /// Staff answers expire, and news grows old.
    pub now: Timestamp,
}

/// What to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// This reply of the staff's.
    Staff(String),
    /// The passages that answer, best first, as places among [`Plan::judged`].
    Passages(Vec<usize>),
    /// The fallback, and the nearest pages.
    Suggestions,
    /// The fallback alone.
    Nothing,
}

/// Why.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// The question means what an example of a staff answer does.
    LikeExample(StaffMatch),
    /// The best passage has this probability, which reaches the fit's threshold.
    Likely(f32),
    /// The best passage has only this probability.
    Unlikely(f32),
    /// The library has no passage with a sentence or a row.
    NoCandidates,
}

/// What kind of reply a question got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// From documents.
    Answered,
    /// By a staff answer.
    Staff,
    /// No answer, but pages that may help.
    Suggested,
    /// Nothing was near.
    #[default]
    Unanswered,
}

impl Outcome {
    /// Whether the reply was more than the fallback.
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Answered | Self::Staff)
    }
}

/// A plan, put into words.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// The text, with a marker for each citation.
    pub content: String,
    /// In the order of their markers.
    pub citations: Vec<Citation>,
}

/// What to say to one question, and why.
#[derive(Clone, Debug)]
pub struct Plan {
    /// What to say.
    pub choice: Choice,
    /// Why.
    pub reason: Reason,
    /// The question's language.
    pub language: Language,
    /// The candidates that were read, likeliest first.
    pub judged: Vec<Judged>,
    /// The fit that judged them.
    pub fit: Fit,
}

impl Plan {
    /// Looks for a staff answer, then for passages that answer, then for pages that are near.
    pub async fn make<L, M>(library: &L, models: &M, inquiry: Inquiry<'_>) -> Result<Self, L::Error>
    where
        L: Library,
        M: Models<Error = L::Error>,
    {
        let mut plan = Self {
            choice: Choice::Nothing,
            reason: Reason::NoCandidates,
            language: Language::of_question(inquiry.question),
            judged: Vec::new(),
            fit: models.fit().clone(),
        };
        if let Some((staff, found)) = staff::find(models, inquiry).await? {
            return Ok(Self {
                choice: Choice::Staff(staff.answer.clone()),
                reason: Reason::LikeExample(found),
                ..plan
            });
        }
        for question in interpretations(inquiry.question, inquiry.earlier) {
            let mut candidates = library.candidates(question.whole(), DEPTH).await?;
            candidates.retain(|candidate| has_body(&candidate.passage.text));
            plan.judged = judge(models, &question, candidates).await?;
            plan.decide(inquiry.now);
            if matches!(plan.choice, Choice::Passages(_)) {
                break;
            }
        }
        Ok(plan)
    }

    /// Decides again from the same readings, by another fit.
    pub fn reconsider(&mut self, fit: &Fit, now: Timestamp) {
        self.fit = fit.clone();
        self.judged.iter_mut().for_each(|judged| judged.probability = fit.probability(&judged.features));
        self.judged.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        self.decide(now);
    }

    fn decide(&mut self, now: Timestamp) {
        let Some(best) = self.judged.first().map(|judged| judged.probability) else { return };
        let mut answering: Vec<usize> =
            (0..self.judged.len()).filter(|&at| self.judged[at].probability >= self.fit.answers).collect();
        if answering.is_empty() {
            self.choice = if best >= self.fit.suggests { Choice::Suggestions } else { Choice::Nothing };
            self.reason = Reason::Unlikely(best);
            return;
        }
        let today = TimeZone::UTC.to_datetime(now).date();
        let passage = |at: usize| &self.judged[at].candidate.passage;
        prefer(&mut answering, |at| Some(!passage(at).is_old_news(today)));
        prefer(&mut answering, |at| Language::of_passage(&passage(at).text).map(|own| own == self.language));
        answering.truncate(MAX_PASSAGES);
        self.reason = Reason::Likely(self.judged[answering[0]].probability);
        self.choice = Choice::Passages(answering);
    }

    /// What kind of reply this is.
    pub fn outcome(&self) -> Outcome {
        match self.choice {
            Choice::Staff(_) => Outcome::Staff,
            Choice::Passages(_) => Outcome::Answered,
            Choice::Suggestions => Outcome::Suggested,
            Choice::Nothing => Outcome::Unanswered,
        }
    }

    /// The passages that answer, best first.
    pub fn passages(&self) -> Vec<&Judged> {
        let Choice::Passages(places) = &self.choice else { return Vec::new() };
        places.iter().map(|&at| &self.judged[at]).collect()
    }

    /// The reply in the staff's or the site's own words, or else `fallback`.
    pub async fn render<L: Library>(&self, library: &L, fallback: &str) -> Result<Reply, L::Error> {
        let content = match &self.choice {
            Choice::Staff(reply) => reply,
            Choice::Suggestions | Choice::Nothing => self.language.translate(fallback),
            Choice::Passages(_) => return quoted::quote(library, &worth_quoting(self.passages()), self.language).await,
        };
        Ok(Reply { content: content.to_owned(), citations: Vec::new() })
    }

    /// The nearest pages that the reply does not cite, best first.
    pub fn suggestions(&self, cited: &[Citation]) -> Vec<Suggestion> {
        let mut shown: Vec<&str> = cited.iter().map(|citation| citation.document_id.as_str()).collect();
        let mut suggestions = Vec::new();
        for Judged { candidate, .. } in self.judged.iter().filter(|judged| judged.probability >= self.fit.suggests) {
            if suggestions.len() < MAX_SUGGESTIONS && !shown.contains(&candidate.passage.document_id.as_str()) {
                shown.push(&candidate.passage.document_id);
                suggestions.push(Suggestion::new(&candidate.passage));
            }
        }
        suggestions
    }
}

/// A passage of nothing but headings or questions answers nothing.
fn has_body(text: &str) -> bool {
    let outline = Outline::new(text);
    (0..outline.units.len()).any(|at| !is_title(&outline, at))
}

/// Drops the passages that are known to lack a quality, if one that has it answers too.
fn prefer(answering: &mut Vec<usize>, has_it: impl Fn(usize) -> Option<bool>) {
    if answering.iter().any(|&at| has_it(at) == Some(true)) {
        answering.retain(|&at| has_it(at) != Some(false));
    }
}

/// The first passage, and each further one that may well answer where those before it do not.
fn worth_quoting(mut passages: Vec<&Judged>) -> Vec<&Judged> {
    let mut still_unanswered = 1.0;
    let mut is_first = true;
    passages.retain(|judged| {
        let is_worth_it = is_first || still_unanswered * judged.probability >= WORTH_A_SECOND;
        still_unanswered *= 1.0 - judged.probability;
        is_first = false;
        is_worth_it
    });
    passages
}
