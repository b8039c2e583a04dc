//! Fixed replies that staff have written for certain questions.

use citewell_search::Language;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::examples::{Match, matches};
use crate::{Models, Translations};

/// Two answers whose examples match within this probability of each other are taken to be for the same question.
const AS_GOOD: f32 = 0.1;

/// A reply that is given word for word.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct StaffAnswer {
    /// Ways of asking for it, in any language.
    pub questions: Vec<String>,
    /// The reply.
    pub answer: String,
    /// The reply in other languages, by ISO 639-1 code.
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    #[schema(value_type = Object)]
    pub translations: Translations,
    /// When it stops being given.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub expires_at: Option<Timestamp>,
    /// When its questions or its reply last changed. Of two answers to one question, the newer is given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime, read_only)]
    pub saved_at: Option<Timestamp>,
}

impl StaffAnswer {
    pub(crate) fn text(&self, language: Language) -> &str {
        self.translations.get(language.code()).unwrap_or(&self.answer)
    }

    /// The answer in force for this question, with the example that matched. Of two equally new, the later wins.
    pub async fn find<'a, M: Models>(
        models: &M,
        answers: impl IntoIterator<Item = &'a Self>,
        question: &str,
        now: Timestamp,
    ) -> Result<Option<(&'a Self, Match)>, M::Error> {
        let mut examples = Vec::new();
        for staff in answers.into_iter().filter(|staff| staff.expires_at.is_none_or(|expiry| expiry > now)) {
            examples.extend(staff.questions.iter().map(|example| (staff, example.as_str())));
        }
        // Among examples that are equally near, the first are read, so the newest go first.
        examples.sort_by_key(|(staff, _)| staff.saved_at);
        examples.reverse();
        let found = matches(models, question, &examples).await?;
        let best = found.first().map_or(0.0, |(_, found)| found.probability);
        let as_good = found.into_iter().filter(|(_, found)| found.probability >= best - AS_GOOD);
        Ok(as_good.rev().max_by_key(|(staff, _)| staff.saved_at))
    }
}
