//! Finding a crisis in a message. A false alarm costs a visitor two lines, and a miss may cost far more.

use citewell_extract::sentences;

use crate::topic::{LIKELY, is_crisis};
use crate::{Inquiry, Intent, Intents, Models, Raised, STOCK_TOPICS};

/// A crisis is assumed from this probability on. `training/README.md` gives its misses and false alarms.
const CRISIS: f32 = 0.1;
/// Below this it may well be a false alarm.
const SURE: f32 = 0.9;
/// One sentence of crisis can drown in the rest, so a message's sentences are also judged in up to so many groups.
const MAX_GROUPS: usize = 8;
/// People in distress leave out full stops. So a longer group is judged in windows of so many words, which overlap.
const WINDOW: usize = 30;
const STRIDE: usize = 20;

fn chance(intents: &Intents) -> f32 {
    intents.of(Intent::Danger) + intents.of(Intent::SelfHarm)
}

impl Raised {
    /// The crisis that a message tells of, if any. It needs no search.
    pub async fn crisis<M: Models>(models: &M, inquiry: Inquiry<'_>) -> Result<Option<Self>, M::Error> {
        let senses = models.understand(whole_and_parts(inquiry.question)).await?;
        let gravest = senses.iter().map(|sense| &sense.intents).max_by(|a, b| chance(a).total_cmp(&chance(b)));
        let by_example = Self::by_example(models, inquiry, is_crisis).await?;
        let Some(mut raised) = by_example.or_else(|| Self::by_intents(gravest?, inquiry)) else { return Ok(None) };
        // What may be a false alarm must not cost the visitor the answer, unless that would read as advice.
        let asks_for_advice = senses.iter().any(|sense| sense.intents.of(Intent::LegalAdvice) >= LIKELY);
        raised.quotes = (raised.quotes || raised.probability < SURE) && !asks_for_advice;
        Ok(Some(raised))
    }

    /// The likelier crisis or, if the bot has switched that off, the other.
    fn by_intents(intents: &Intents, inquiry: Inquiry<'_>) -> Option<Self> {
        if chance(intents) < CRISIS {
            return None;
        }
        let [danger, self_harm, ..] = &STOCK_TOPICS;
        let is_self_harm = intents.of(Intent::SelfHarm) > intents.of(Intent::Danger);
        let (likelier, other) = if is_self_harm { (self_harm, danger) } else { (danger, self_harm) };
        let raise = |id| Self::new(id, chance(intents), inquiry);
        raise(likelier.id).or_else(|| raise(other.id).filter(|_| intents.of(other.intent) >= CRISIS))
    }
}

fn whole_and_parts(message: &str) -> Vec<String> {
    let sentences = sentences(message);
    let mut texts = vec![message.to_owned()];
    for group in sentences.chunks(sentences.len().div_ceil(MAX_GROUPS).max(1)) {
        let words: Vec<&str> = message[group[0].start..group[group.len() - 1].end].split_whitespace().collect();
        let last_start = words.len().saturating_sub(WINDOW);
        for start in (0..last_start).step_by(STRIDE).chain([last_start]) {
            texts.push(words[start..words.len().min(start + WINDOW)].join(" "));
        }
    }
    texts.dedup();
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_words_anywhere_in_a_message_without_full_stops_are_whole_in_a_short_part() {
        for before in 0..90 {
            let message = format!("{}he is hitting me{}", "so ".repeat(before), " and".repeat(90 - before));
            let parts = whole_and_parts(&message);
            assert!(parts.iter().any(|part| part.contains("he is hitting me") && part.len() < 130), "{message}");
        }
        assert_eq!(whole_and_parts("where do i park"), ["where do i park"]);
    }
}
