//! Which earlier turn a question leans on, if any.

use citewell_search::Language;

use crate::{Intent, Intents, Models, Question};

/// How many of the visitor's earlier turns are searched for the subject.
const TURNS_BACK: usize = 8;
/// An earlier turn is cut to so many bytes. It is there only to name the subject.
const EARLIER_BYTES: usize = 300;
/// From this probability of leaning on an earlier turn, a question that finds nothing alone is tried after that turn.
const MAY_LEAN: f32 = 0.1;

/// The ways to take a question, in the order in which to try them.
pub(crate) async fn interpretations<M: Models>(
    models: &M,
    text: &str,
    intents: &Intents,
    earlier: &[&str],
    language: Language,
) -> Result<Vec<Question>, M::Error> {
    let alone = Question::new(text, None, language);
    let leaning = intents.of(Intent::FollowUp) + intents.of(Intent::NewSubject);
    if leaning < MAY_LEAN {
        return Ok(vec![alone]);
    }
    let Some(subject) = subject(models, earlier).await? else { return Ok(vec![alone]) };
    let following = Question::new(text, Some(&subject), language);
    Ok(match intents.likeliest() {
        // Alone, "Can I renew it?" would find the renewal of anything.
        Intent::FollowUp => vec![following],
        Intent::NewSubject => vec![following, alone],
        _ => vec![alone, following],
    })
}

/// The latest turn that names a subject. Thanks, and follow-ups that keep the subject, are passed over.
async fn subject<M: Models>(models: &M, earlier: &[&str]) -> Result<Option<String>, M::Error> {
    let recent = earlier.iter().rev().take(TURNS_BACK);
    let turns: Vec<String> = recent.map(|turn| turn[..turn.floor_char_boundary(EARLIER_BYTES)].to_owned()).collect();
    let senses = models.understand(turns.clone()).await?;
    let mut oldest_follow_up = None;
    for (turn, sense) in turns.into_iter().zip(senses) {
        match sense.intents.likeliest() {
            Intent::Courtesy => {}
            Intent::FollowUp => oldest_follow_up = Some(turn),
            _ => return Ok(Some(turn)),
        }
    }
    Ok(oldest_follow_up)
}
