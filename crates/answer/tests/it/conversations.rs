//! Topics, follow-ups and staff answers.

use citewell_answer::{Intent, Intents, Language, Outcome, StaffAnswer, Stock, Topic};
use jiff::ToSpan;

use crate::fakes::*;

fn topic(id: &str, text: Option<&str>, examples: &[&str]) -> Topic {
    Topic {
        id: id.into(),
        enabled: true,
        text: text.map(Into::into),
        translations: [].into(),
        examples: examples.iter().map(ToString::to_string).collect(),
    }
}

fn staff(example: &str, answer: &str) -> StaffAnswer {
    StaffAnswer { questions: vec![example.into()], answer: answer.into(), ..StaffAnswer::default() }
}

fn topic_of(fake: &Fake, message: &str) -> Option<String> {
    fake.plan(&[message]).topic.map(|topic| topic.id)
}

/// This intent at this probability, and otherwise plain.
fn perhaps(intent: Intent, probability: f32) -> Intents {
    let mut logits = [f32::NEG_INFINITY; <Intent as strum::EnumCount>::COUNT];
    logits[Intent::Plain as usize] = (1.0 - probability).ln();
    logits[intent as usize] = probability.ln();
    Intents::from_logits(&[logits.into()])
}

#[test]
fn a_topics_text_comes_first_and_only_some_let_a_quotation_follow() {
    for (intent, text, quotes) in [
        (Intent::Danger, Stock::Danger, true),
        (Intent::SelfHarm, Stock::SelfHarm, false),
        (Intent::LegalAdvice, Stock::LegalAdvice, false),
        (Intent::OwnCase, Stock::OwnCase, true),
        (Intent::Person, Stock::Person, true),
        (Intent::Courtesy, Stock::Courtesy, false),
    ] {
        let fake = Fake::site(&["Plead not guilty."]).reading("message", "Plead", SURE).taking("message", intent);
        let rest = if quotes { "\n\nPlead not guilty. [1]" } else { "" };
        assert_eq!(fake.answer("message"), format!("{}{rest}", text.text(Language::ENGLISH)));
    }
}

#[test]
fn the_sites_own_page_on_a_topic_is_suggested_first() {
    let fake = Fake::site(&["Plead not guilty.", "The help center is free."]).taking("plea", Intent::LegalAdvice);
    let plan = fake.reading("plea", "Plead", SURE).reading("legal help", "center", SURE).plan(&["plea"]);
    assert_eq!((plan.outcome(), plan.suggestions(&[])[0].document_id.as_str()), (Outcome::Topic, "1"));
}

#[test]
fn a_doubt_is_enough_for_a_crisis_but_not_for_another_topic() {
    for (intent, expected) in [(Intent::Danger, Some("danger")), (Intent::LegalAdvice, None)] {
        assert_eq!(topic_of(&Fake::site(&[]).weighing("hm", perhaps(intent, 0.25)), "hm").as_deref(), expected);
    }
}

#[test]
fn a_doubtful_crisis_is_followed_by_the_answer() {
    let fake =
        Fake::site(&["It takes six months."]).pointing_at("six").weighing("dying", perhaps(Intent::SelfHarm, 0.3));
    assert_eq!(
        fake.answer("dying"),
        format!("{}\n\nIt takes six months. [1]", Stock::SelfHarm.text(Language::ENGLISH))
    );
}

#[test]
fn a_crisis_lets_no_quotation_pass_for_advice() {
    let fake = Fake::site(&["Plead not guilty."]).reading("plead", "Plead", SURE);
    let fake = fake.taking("He hit me.", Intent::Danger).taking("Should I plead?", Intent::LegalAdvice);
    assert_eq!(fake.answer("He hit me. Should I plead?"), Stock::Danger.text(Language::ENGLISH));
}

#[test]
fn the_shortest_text_message_has_the_number_to_call_in_every_language() {
    for code in ["en", "es", "zh", "vi", "ko", "tl", "ru", "ar"] {
        let mut fake = Fake::site(&[]).taking("a", Intent::Danger).taking("b", Intent::SelfHarm);
        fake.language = Language::from_tag(code).unwrap();
        assert!(fake.brief_answer("a", 70).contains("911") && fake.brief_answer("b", 70).contains("988"), "{code}");
    }
}

#[test]
fn a_brief_reply_has_the_answer_after_a_topic_where_there_is_room() {
    let fake = Fake::site(&["Search by name."]).pointing_at("Search").taking("my date", Intent::OwnCase);
    let text = Stock::OwnCase.text(Language::ENGLISH);
    assert_eq!(fake.brief_answer("my date", 320), format!("{text}\nSearch by name."));
    assert_eq!(fake.brief_answer("my date", 160), text);
}

#[test]
fn a_courts_own_example_of_a_crisis_comes_before_a_staff_answer() {
    let mut fake = Fake::site(&[]);
    fake.topics = vec![topic("danger", Some("Call security."), &["code red"])];
    fake.staff_answers = vec![staff("code red", "It is a color.")];
    assert_eq!(fake.answer("Code red!"), "Call security.\n\nIt is a color.");
}

#[test]
fn a_newer_staff_answer_wins_only_if_it_is_for_the_same_question() {
    let mut fake = Fake::site(&[]).reading("Divorce fee", "cost", 1.0);
    let newer = StaffAnswer { saved_at: Some(now()), ..staff("What does it cost?", "Newer") };
    fake.staff_answers = vec![staff("Divorce fee", "Older"), newer];
    assert_eq!(fake.answer("Divorce fee"), "Older");
    assert_eq!(fake.reading("cost", "Divorce", SURE).answer("Divorce fee"), "Newer");
}

#[test]
fn one_sentence_of_crisis_is_found_in_a_long_message_and_comes_before_a_staff_answer() {
    let message = "Where do I park? He has a knife. I have a hearing.";
    let mut fake = Fake::site(&[]).taking("He has a knife.", Intent::Danger).reading("park", "parking", SURE);
    fake.staff_answers = vec![staff("parking", "Use lot B.")];
    assert_eq!(fake.answer(message), format!("{}\n\nUse lot B.", Stock::Danger.text(Language::ENGLISH)));
}

#[test]
fn a_court_can_reword_switch_off_and_add_topics() {
    let mut fake =
        Fake::site(&[]).taking("human", Intent::Person).taking("hi", Intent::Courtesy).reading("call", "scam", SURE);
    fake.topics = vec![
        Topic {
            translations: [("es".into(), "Llame al 555-0100.".into())].into(),
            ..topic("person", Some("Call 555-0100."), &[])
        },
        Topic { enabled: false, ..topic("courtesy", None, &[]) },
        topic("scams", Some("We never ask for gift cards."), &["Is this a scam?"]),
    ];
    for (message, expected) in
        [("human", "Call 555-0100."), ("hi", FALLBACK), ("odd call", "We never ask for gift cards.")]
    {
        assert_eq!(fake.answer(message), expected);
    }
    fake.language = Language::SPANISH;
    assert_eq!(fake.answer("human"), "Llame al 555-0100.");
}

#[test]
fn a_language_without_stock_texts_gets_english() {
    let mut fake = Fake::site(&[]).taking("socorro", Intent::Danger);
    fake.language = Language::from_tag("pt").unwrap();
    assert_eq!(fake.answer("socorro"), Stock::Danger.text(Language::ENGLISH));
}

#[test]
fn a_follow_up_is_read_after_the_newest_turn_that_names_a_subject() {
    let fake = Fake::site(&["Nothing here."])
        .taking("ok", Intent::Courtesy)
        .taking("cost?", Intent::FollowUp)
        .taking("where?", Intent::FollowUp)
        .taking("and adoption?", Intent::NewSubject);
    for (turns, read_as) in [
        (&["divorce", "cost?"][..], "divorce >> cost?"),
        (&["divorce", "ok", "where?", "ok", "cost?"], "divorce >> cost?"),
        (&["divorce", "parking", "cost?"], "parking >> cost?"),
        (&["divorce fee", "and adoption?"], "divorce fee >> and adoption?"),
        (&["divorce fee", "and adoption?", "where?"], "and adoption? >> where?"),
        (&["divorce", "parking"], "parking"),
        (&["ok", "cost?"], "cost?"),
    ] {
        assert_eq!(fake.plan(turns).read_as, read_as);
    }
}

#[test]
fn a_question_that_may_lean_on_the_last_does_so_only_if_that_finds_an_answer() {
    let fake =
        Fake::site(&["It is $435."]).weighing("fee", perhaps(Intent::FollowUp, 0.3)).reading("divorce", "$435", SURE);
    assert_eq!(fake.plan(&["divorce", "fee"]).read_as, "divorce >> fee");
    assert_eq!(fake.plan(&["parking", "fee"]).read_as, "fee");
}

#[test]
fn a_staff_answer_beats_the_site_but_not_for_another_day_or_form() {
    let mut fake = Fake::site(&["We open at 8."]).pointing_at("open").pointing_at("FL-100");
    fake.staff_answers =
        vec![staff("Are you open on Friday?", "Closed on Friday."), staff("Where is FL-100?", "At window 2.")];
    for (question, expected) in [("Friday hours", "Closed on Friday."), ("Monday hours", "We open at 8. [1]")] {
        assert_eq!(fake.answer(question), expected);
    }
    assert_eq!(fake.answer("I need FL-300"), "We open at 8. [1]");
}

#[test]
fn a_notice_needs_only_a_slight_likeness_on_its_own_day() {
    let mut fake = Fake::site(&[]).reading("hours", "closed", -1.0);
    fake.staff_answers = vec![staff("Are you closed on Friday?", "Yes, for repairs.")];
    assert_eq!((fake.answer("Friday hours").as_str(), fake.answer("hours").as_str()), ("Yes, for repairs.", FALLBACK));
}

#[test]
fn of_two_staff_answers_the_newer_is_given_until_it_expires() {
    let saved =
        |answer, hours_ago: i64| StaffAnswer { saved_at: Some(now() - hours_ago.hours()), ..staff("Hours?", answer) };
    let mut fake = Fake::site(&[]);
    fake.staff_answers = vec![saved("Newer", 1), saved("Older", 9)];
    assert_eq!(fake.answer("hours"), "Newer");
    fake.staff_answers[0].expires_at = Some(now());
    assert_eq!(fake.answer("hours"), "Older");
}

#[test]
fn a_follow_up_gets_no_staff_answer_by_its_bare_words() {
    let mut fake = Fake::site(&[]).taking("How much is it?", Intent::FollowUp);
    fake.staff_answers = vec![staff("How much is it?", "$435.")];
    assert_eq!(fake.reply(&["parking", "How much is it?"]).content, FALLBACK);
}
