//! Whether to answer, and from what.

use citewell_answer::{Language, Outcome, Reason, Stock};

use crate::fakes::*;

const ENGLISH: &str = "The license costs 87 dollars, and both of the partners must come to the office.";
const SPANISH: &str = "La licencia cuesta 87 dólares, y los dos deben venir en persona a la oficina.";

#[test]
fn the_best_probability_decides_between_an_answer_suggestions_and_nothing() {
    for (logit, outcome, content, suggested) in [
        (SURE, Outcome::Answered, "Jurors get $43. [1]", 0),
        (NEAR, Outcome::Suggested, FALLBACK, 1),
        (-8.0, Outcome::Unanswered, FALLBACK, 0),
    ] {
        let fake = Fake::site(&["Jurors get $43.", "Parking is near."]).reading("", "$43", logit);
        let (plan, reply) = (fake.plan(&["?"]), fake.reply(&["?"]));
        assert_eq!((plan.outcome(), reply.content.as_str()), (outcome, content));
        assert_eq!(plan.suggestions(&reply.citations).len(), suggested);
    }
}

#[test]
fn suggestions_are_the_three_nearest_pages_that_are_not_cited() {
    let fake = Fake::site(&["Is A.", "Is B.", "Is C.", "Is D.", "Is E."]).reading("", "Is", NEAR).pointing_at("C");
    let fake = fake.reading("", "E", NEAR + 1.0);
    let suggestions = fake.plan(&["?"]).suggestions(&fake.reply(&["?"]).citations);
    assert_eq!(suggestions.iter().map(|page| page.document_id.as_str()).collect::<Vec<_>>(), ["4", "0", "1"]);
}

#[test]
fn headings_and_questions_alone_answer_nothing() {
    let plan = Fake::site(&["# Jury pay\n\nHow much is jury pay?"]).pointing_at("pay").plan(&["?"]);
    assert_eq!((plan.outcome(), plan.reason), (Outcome::Unanswered, Reason::NoCandidates));
}

#[test]
fn old_news_is_dated_and_gives_way_to_anything_else_that_answers() {
    let mut fake = Fake::site(&["The fee is now $280.", "The fee is $435."]).pointing_at("$280");
    fake.passages[0].published = Some(jiff::civil::date(2019, 3, 3));
    assert_eq!(fake.answer("?"), "Published: 2019-03-03\nThe fee is now $280. [1]");
    assert_eq!(fake.reading("", "$435", 1.0).answer("?"), "The fee is $435. [1]");
}

#[test]
fn the_visitors_language_is_preferred_and_another_is_announced() {
    let mut fake = Fake::site(&[ENGLISH, SPANISH]).pointing_at("license");
    fake.language = Language::SPANISH;
    let reply = fake.reply(&["?"]);
    assert_eq!(reply.content, format!("{}\n\n{ENGLISH} [1]", Stock::InEnglish.text(Language::SPANISH)));
    assert_eq!(reply.citations[0].lang, Some("en"));
    assert_eq!(fake.reading("", "licencia", 1.0).answer("?"), format!("{SPANISH} [1]"));
}

#[test]
fn the_explanation_names_the_chosen_sentence_and_the_threshold() {
    let explanation =
        Fake::site(&["Parking is near.", "Bring a book. Jurors get $43."]).pointing_at("$43").plan(&["?"]).explain();
    let candidates: Vec<_> = explanation.candidates.iter().map(|each| (each.text.as_str(), each.chosen)).collect();
    assert_eq!(candidates, [("Jurors get $43.", true), ("Parking is near.", false)]);
    assert_eq!(explanation.reason, "A passage answers with a probability of 1.00, and 0.50 is enough.");
}
