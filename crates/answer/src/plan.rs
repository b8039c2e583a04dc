//! Deciding what to say, before a word of it is written.

use citewell_extract::Outline;
use citewell_search::Language;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::display::is_title;
use crate::follow_up::interpretations;
use crate::{DEPTH, Fit, Judged, Library, Match, Models, Passage, Question, Raised, StaffAnswer, Topic, judge};

const MAX_PASSAGES: usize = 3;
/// How many candidates are read to find the site's own page on a topic.
const TOPIC_PAGE_DEPTH: usize = 6;

/// A message, and all else that its answer depends on but the passages and the models.
#[derive(Clone, Copy, Debug)]
pub struct Inquiry<'a> {
    /// The visitor's last turn.
    pub question: &'a str,
    /// The visitor's turns before it, oldest first.
    pub earlier: &'a [&'a str],
    /// The language in which to reply.
    pub language: Language,
    /// The bot's fixed replies.
    pub staff_answers: &'a [StaffAnswer],
    /// The bot's own topics, and its changes to the stock ones.
    pub topics: &'a [Topic],
    /// Staff answers expire, and news grows old.
    pub now: Timestamp,
}

/// What to say, after any topic's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// This reply of the staff's.
    Staff(String),
    /// The passages that answer, best first, as places among [`Plan::judged`].
    Passages(Vec<usize>),
    /// No answer, but the nearest pages.
    Suggestions,
    /// No answer.
    Nothing,
}

/// Why.
#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// The question means what an example of a staff answer does.
    LikeExample(Match),
    /// The best passage has this probability, which reaches the fit's threshold.
    Likely(f32),
    /// The best passage has only this probability.
    Unlikely(f32),
    /// A language model chose among the plausible passages, or said that none answers.
    LanguageModel,
    /// The message's topic takes no quotation.
    TopicAlone,
    /// The library has no passage with a sentence or a row.
    NoCandidates,
}

/// What to say to one message, and why.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The topic whose text comes first.
    pub topic: Option<Raised>,
    /// What to say.
    pub choice: Choice,
    /// Why.
    pub reason: Reason,
    /// The language in which to reply.
    pub language: Language,
    /// The question as it was read: after the earlier turn that it leans on, if any.
    pub read_as: String,
    /// The candidates that were read, likeliest first.
    pub judged: Vec<Judged>,
    /// A passage of the site's own page on the topic.
    pub topic_page: Option<Passage>,
    /// The fit that judged them.
    pub fit: Fit,
}

impl Plan {
    /// A topic's text and nothing more, or with no topic the fallback.
    pub fn topic_alone(topic: Option<Raised>, inquiry: Inquiry<'_>, fit: &Fit) -> Self {
        Self {
            reason: if topic.is_some() { Reason::TopicAlone } else { Reason::NoCandidates },
            topic,
            choice: Choice::Nothing,
            language: inquiry.language,
            read_as: inquiry.question.to_owned(),
            judged: Vec::new(),
            topic_page: None,
            fit: fit.clone(),
        }
    }

    /// Looks for a crisis, a staff answer and any other topic, then for passages that answer or pages that are near.
    pub async fn make<L, M>(library: &L, models: &M, inquiry: Inquiry<'_>) -> Result<Self, L::Error>
    where
        L: Library,
        M: Models<Error = L::Error>,
    {
        let Inquiry { question, earlier, language, now, .. } = inquiry;
        let crisis = Raised::crisis(models, inquiry).await?;
        let intents = models.understand(vec![question.to_owned()]).await?.remove(0).intents;
        let questions = interpretations(models, question, &intents, earlier, language).await?;

        // "How much is it?" has as many answers as it has subjects, so a follow-up is matched together with its own.
        let asked = questions[0].whole().text();
        if let Some((staff, found)) = StaffAnswer::find(models, inquiry.staff_answers, asked, now).await? {
            let choice = Choice::Staff(staff.text(language).to_owned());
            let plan = Self::topic_alone(crisis, inquiry, models.fit());
            return Ok(Self { choice, reason: Reason::LikeExample(found), read_as: asked.to_owned(), ..plan });
        }
        let topic = if crisis.is_some() { crisis } else { Raised::other(models, inquiry, &intents).await? };
        let mut plan = Self::topic_alone(topic, inquiry, models.fit());
        if plan.topic.as_ref().is_some_and(|topic| !topic.quotes && topic.page.is_none()) {
            return Ok(plan);
        }

        for (at, question) in questions.iter().enumerate() {
            let depth = if at == 0 { DEPTH } else { DEPTH / 2 };
            let judged = search(library, models, question, depth).await?;
            let mut attempt = Self { read_as: question.whole().text().to_owned(), judged, ..plan.clone() };
            attempt.decide(now);
            let answers = matches!(attempt.choice, Choice::Passages(_));
            // Where none finds an answer, the likeliest interpretation gives the suggestions.
            if answers || at == 0 {
                plan = attempt;
            }
            if answers {
                break;
            }
        }
        if let Some(question) = plan.topic.as_ref().and_then(|topic| topic.page) {
            let best = search(library, models, &Question::alone(question), TOPIC_PAGE_DEPTH).await?.into_iter().next();
            plan.topic_page =
                best.filter(|best| best.probability >= plan.fit.answers).map(|best| best.candidate.passage);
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
        let may_quote = self.topic.as_ref().is_none_or(|topic| topic.quotes);
        if !may_quote || best < self.fit.answers {
            self.choice = if best >= self.fit.suggests { Choice::Suggestions } else { Choice::Nothing };
            self.reason = if may_quote { Reason::Unlikely(best) } else { Reason::TopicAlone };
            return;
        }
        let mut answering = self.preferred(self.fit.answers, now);
        answering.truncate(MAX_PASSAGES);
        self.reason = Reason::Likely(self.judged[answering[0]].probability);
        self.choice = Choice::Passages(answering);
    }

    /// The places of the passages that are at least this probable. Old news is left out if anything else is among them,
    /// and another language if the question's own is.
    pub fn preferred(&self, probability: f32, now: Timestamp) -> Vec<usize> {
        let today = TimeZone::UTC.to_datetime(now).date();
        let passage = |at: usize| &self.judged[at].candidate.passage;
        let mut places: Vec<usize> =
            (0..self.judged.len()).filter(|&at| self.judged[at].probability >= probability).collect();
        prefer(&mut places, |at| Some(!passage(at).is_old_news(today)));
        prefer(&mut places, |at| Language::of_passage(&passage(at).text).map(|own| own == self.language));
        places
    }

    /// The passages that answer, best first.
    pub fn passages(&self) -> Vec<&Judged> {
        let Choice::Passages(places) = &self.choice else { return Vec::new() };
        places.iter().map(|&at| &self.judged[at]).collect()
    }
}

async fn search<L, M>(library: &L, models: &M, question: &Question, depth: usize) -> Result<Vec<Judged>, L::Error>
where
    L: Library,
    M: Models<Error = L::Error>,
{
    let mut candidates = library.candidates(question.whole(), depth).await?;
    candidates.retain(|candidate| has_body(&candidate.passage.text));
    judge(models, question, candidates).await
}

/// A passage of nothing but headings or questions answers nothing.
fn has_body(text: &str) -> bool {
    let outline = Outline::new(text);
    (0..outline.units.len()).any(|at| !is_title(&outline, at))
}

/// Drops the passages that are known to lack a quality, if one has it.
fn prefer(places: &mut Vec<usize>, has_it: impl Fn(usize) -> Option<bool>) {
    if places.iter().any(|&at| has_it(at) == Some(true)) {
        places.retain(|&at| has_it(at) != Some(false));
    }
}
