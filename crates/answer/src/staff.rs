//! Fixed replies that staff have written for certain questions.

use citewell_search::Language;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::examples::{Match, matches};
use crate::{Models, Translations};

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
        let mut found = matches(models, question, &examples).await?.into_iter();
        let Some(mut best) = found.next() else { return Ok(None) };
        // A newer answer that is merely on a like question must not displace the one that was asked for.
        for (staff, rival) in found {
            let older = [((), best.1.example.as_str())];
            if staff.saved_at > best.0.saved_at && !matches(models, &rival.example, &older).await?.is_empty() {
                best = (staff, rival);
            }
        }
        Ok(Some(best))
    }
}
