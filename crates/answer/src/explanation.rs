//! A plan, laid out for whoever wants to know why a reply was what it was.

use citewell_extract::Outline;
use serde::Serialize;

use crate::display::display;
use crate::{Choice, Features, Judged, Plan, Raised, Reason};

/// Why a reply was what it was.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Explanation {
    /// In a sentence.
    pub reason: String,
    /// The question as it was read: after the earlier turn that it leans on, if any.
    pub read_as: String,
    /// The probability from which a passage is given as the answer.
    pub answers_from: f32,
    /// The probability from which its page is suggested.
    pub suggests_from: f32,
    /// The passages that were read, likeliest first.
    pub candidates: Vec<ExplainedCandidate>,
}

/// One passage that was read.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct ExplainedCandidate {
    /// Its document.
    pub document_id: String,
    /// A file's name, or a page's URL.
    pub source_filename: String,
    /// The path of headings above it.
    pub heading: String,
    /// Its page or slide.
    pub page: Option<i64>,
    /// Its sentence or row that is likeliest to answer.
    pub text: String,
    /// That it answers.
    pub probability: f32,
    /// Whether the reply may draw on it. A likely passage is passed over if it is old news or in another language, and
    /// a better one is not.
    pub chosen: bool,
    /// What the probability was worked out from.
    #[schema(value_type = Object)]
    pub features: Features,
}

impl Plan {
    /// The candidates, their scores, and the reason.
    pub fn explain(&self) -> Explanation {
        let is_chosen = |at: usize| matches!(&self.choice, Choice::Passages(places) if places.contains(&at));
        Explanation {
            reason: self.topic.iter().map(topic_in_words).chain([self.reason_in_words()]).collect(),
            read_as: self.read_as.clone(),
            answers_from: self.fit.answers,
            suggests_from: self.fit.suggests,
            candidates: self.judged.iter().enumerate().map(|(at, judged)| explain(judged, is_chosen(at))).collect(),
        }
    }

    fn reason_in_words(&self) -> String {
        let needed = self.fit.answers;
        match &self.reason {
            Reason::LikeExample(found) => format!(
                "The question means the same as a staff answer's example \"{}\", with a probability of {:.2}.",
                found.example, found.probability
            ),
            Reason::Likely(best) => {
                format!("A passage answers with a probability of {best:.2}, and {needed:.2} is enough.")
            }
            Reason::Unlikely(best) => {
                format!("The best passage answers with a probability of only {best:.2}, and {needed:.2} is needed.")
            }
            Reason::LanguageModel if self.passages().is_empty() => {
                "The language model says that no passage answers.".into()
            }
            Reason::LanguageModel => "The language model wrote the answer from the chosen passages.".into(),
            Reason::TopicAlone => "No passage is quoted after its text.".into(),
            Reason::NoCandidates => "There is no text to answer from.".into(),
        }
    }
}

fn topic_in_words(topic: &Raised) -> String {
    format!("The message belongs to the topic '{}', with a probability of {:.2}. ", topic.id, topic.probability)
}

fn explain(judged: &Judged, chosen: bool) -> ExplainedCandidate {
    let passage = &judged.candidate.passage;
    let likeliest = judged.reading.best_unit().map_or(0, |(at, _)| at);
    ExplainedCandidate {
        document_id: passage.document_id.clone(),
        source_filename: passage.filename.clone(),
        heading: passage.heading.clone(),
        page: passage.page,
        text: display(&Outline::new(&passage.text), likeliest),
        probability: judged.probability,
        chosen,
        features: judged.features,
    }
}
