use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const FEES: &str = "| Filing | Fee |\n| --- | --- |\n| Petition | $435 |\n| Motion | $60 |\n| Certified copy | $40 |";
const STEPS: &str = "To start a claim:\n\n1. Fill in the claim form in black ink.\n2. Pay $75 at the clerk's window.\n\
    3. Serve the papers on the defendant.";

fn verdict(reply: &str, question: &str, texts: &[&str]) -> Verdict {
    let passages: Vec<_> = texts.iter().map(|&text| Passage { text: text.into(), ..Passage::default() }).collect();
    check(reply, question, &passages)
}

fn checked(reply: &str, texts: &[&str]) -> Result<String, Fault> {
    match verdict(reply, "What should I know?", texts) {
        Verdict::Passed { reply, .. } => Ok(reply.content),
        Verdict::Rejected(fault) => Err(fault),
        Verdict::Declined => panic!("taken for no answer: {reply}"),
    }
}

/// A passage, sentences that say the same, and sentences that do not.
type Case<'a> = (&'a str, &'a [&'a str], &'a [(&'a str, Fault)]);

fn assert_cases(cases: &[Case<'_>]) {
    let mut wrong = Vec::new();
    for (passage, faithful, unfaithful) in cases {
        let faithful = faithful.iter().map(|sentence| (*sentence, None));
        for (sentence, fault) in faithful.chain(unfaithful.iter().map(|(sentence, fault)| (*sentence, Some(*fault)))) {
            let found = checked(&format!("{sentence} [1]."), &[passage]).err();
            wrong.extend((found != fault).then(|| format!("{sentence}: {found:?}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_figure_must_be_the_passages_and_for_the_same_thing() {
    assert_cases(&[
        (
            FEES,
            &[
                "A motion costs $60",
                "The fee for a petition is $435, and a certified copy is $40",
                "Una moción cuesta $60",
            ],
            &[
                ("A motion costs $20", Fault::Fact),
                ("There is no filing fee", Fault::Fact),
                ("A motion costs $435", Fault::Misplaced),
                ("For a certified copy, the fee is $60", Fault::Misplaced),
            ],
        ),
        (
            "You must file a response within 10 calendar days.",
            &["File a response within ten days", "Debe presentar una respuesta dentro de diez días calendario"],
            &[("File a response within 10 business days", Fault::Fact), ("You have a year to respond", Fault::Fact)],
        ),
        (
            "Las copias certificadas se envían por correo en nueve días hábiles.",
            &["Certified copies are sent by mail in 9 business days"],
            &[("Certified copies are sent by mail in 9 days", Fault::Fact)],
        ),
    ]);
}

#[test]
fn a_negation_is_neither_added_nor_dropped() {
    assert_cases(&[
        (
            "Jurors are paid $15 a day. Government employees are not paid.",
            &[
                "Government employees aren't paid",
                "Los empleados del gobierno no reciben pago",
                "Jurors get $15 per day",
            ],
            &[
                ("Government employees are paid", Fault::Negation),
                ("Jurors are never paid $15 a day", Fault::Negation),
                ("Los empleados del gobierno reciben pago", Fault::Negation),
            ],
        ),
        (
            "Weapons, food and drinks are prohibited in the courtroom. The deposit is nonrefundable.",
            &["Food is not allowed in the courtroom", "The deposit is not refundable"],
            &[
                ("Weapons, food and drinks are allowed in the courtroom", Fault::Negation),
                ("Food is not prohibited", Fault::Negation),
            ],
        ),
        (
            "Do not bring:\n\n- pocket knives\n- glass bottles",
            &["Do not bring glass bottles", "Do not bring:\n- glass bottles"],
            &[("Bring glass bottles", Fault::Negation)],
        ),
        (
            "You cannot get new grants or loans, pause payments or change plans.",
            &["You cannot pause payments"],
            &[("You can pause payments or change plans", Fault::Negation)],
        ),
        (
            "## Can I bring my dog?\n\nNo.",
            &["You cannot bring your dog"],
            &[("You can bring your dog", Fault::Negation)],
        ),
        (
            "You cannot enter without a photo ID. There is no fee for an interpreter.",
            &["You may not enter without a photo ID", "An interpreter is free"],
            &[
                ("You can enter without a photo ID", Fault::Negation),
                ("An interpreter is not free", Fault::Negation),
                ("There is a fee for an interpreter", Fault::Qualifier),
            ],
        ),
    ]);
}

#[test]
fn qualifiers_and_conditions_are_kept() {
    assert_cases(&[
        (
            "The judge may waive the filing fee.",
            &["The judge can waive the filing fee"],
            &[("The judge waives the filing fee", Fault::Qualifier)],
        ),
        (
            "You must serve the notice at least 15 days before the hearing.",
            &["Serve the notice no less than 15 days before the hearing"],
            &[
                ("Serve the notice at least 15 days after the hearing", Fault::Qualifier),
                ("Serve the notice within 15 days before the hearing", Fault::Qualifier),
                ("You may serve the notice at least 15 days before the hearing", Fault::Qualifier),
                ("Debe notificar el aviso al menos 15 días después de la audiencia", Fault::Qualifier),
            ],
        ),
        ("The fine is up to $1,000.", &["La multa es de hasta $1,000"], &[("The fine is $1,000", Fault::Qualifier)]),
        (
            "You do not need to come to court if your group is not called.",
            &[
                "If your group isn't called, you don't have to come to court",
                "You need not come unless your group is called",
            ],
            &[
                ("You do not need to come to court", Fault::Condition),
                ("You do not need to come to court if your group is called", Fault::Negation),
                ("You must not come to court if your group is not called", Fault::Qualifier),
            ],
        ),
    ]);
}

#[test]
fn a_sentence_needs_a_marker_and_the_words_of_its_passage() {
    let jury = ["Jurors are paid $43 a day. Bring your summons."];
    for (reply, fault) in [
        ("Jurors are paid $43 a day [1].\n\nBring your summons.", Fault::Unmarked),
        ("Bring your summons. Jurors are paid $43 a day [1].", Fault::Unmarked),
        ("Jurors are paid $43 a day [2].", Fault::Unmarked),
        ("Jurors are paid $43 a day [1]. Bring your [1]:", Fault::Unmarked),
        ("You can ignore the summons without penalty [1].", Fault::Words),
        ("Jurors are paid $43 a day, and you can ignore the summons [1].", Fault::Words),
        ("Ignore the summons:\nJurors are paid $43 a day [1].", Fault::Words),
        ("Bồi thẩm viên không được trả $43 [1].", Fault::Words),
        ("Jurors are paid $4[7]3 a day [1].", Fault::Malformed),
        ("", Fault::Malformed),
    ] {
        assert_eq!(checked(reply, &jury), Err(fault), "{reply}");
    }
    let borrowed = verdict("Witnesses are paid $43 a day [1].", "What is a witness paid?", &jury);
    assert!(matches!(borrowed, Verdict::Rejected(Fault::Words)), "{borrowed:?}");
}

#[test]
fn a_procedure_has_all_its_steps_in_order() {
    let [fill, pay, serve] = ["Fill in the claim form [1].", "Pay $75 [1].", "Serve the papers [1]."];
    for reply in [
        format!("Follow these steps:\n1. {fill}\n2. {pay}\n3. {serve}"),
        format!("Step 1\n{fill}\nStep 2\n{pay}\nStep 3\n{serve}"),
        format!("First, {fill} Next, {pay} Finally, {serve}"),
        pay.to_owned(),
    ] {
        assert_eq!(checked(&reply, &[STEPS]), Ok(reply));
    }
    for (reply, fault) in [
        (format!("1. {fill}\nUse black ink [1].\n2. Pay $20 [1].\n3. {serve}"), Fault::Fact),
        (format!("### Step 1\n{fill}\n### Step 2\nPay $20 [1].\n### Step 3\n{serve}"), Fault::Fact),
        (format!("1. {fill}\n2. {serve}"), Fault::Step),
        (format!("First, {fill} Finally, {serve}"), Fault::Step),
        (format!("1. {fill}"), Fault::Step),
        (format!("1. {serve}\n2. {fill}\n3. {pay}"), Fault::Step),
        (format!("1. {fill}\n2. Do not"), Fault::Unmarked),
    ] {
        assert_eq!(checked(&reply, &[STEPS]), Err(fault), "{reply}");
    }
}

#[test]
fn markers_are_numbered_as_met_in_whatever_form_they_come() {
    let passages = ["Parking costs $5.", "The filing fee is $435."];
    assert_eq!(
        checked("Yes, filing is **$435** 【2†L1】[9]. Parking is $5. [^1]\nFiling is $435 [1, 2].", &passages).unwrap(),
        "Filing is $435 [1]. Parking is $5. [2]\nFiling is $435 [2][1]."
    );
    assert_eq!(checked("Filing is $5 [2].", &passages), Err(Fault::Fact));
}

#[test]
fn thoughts_are_never_sent() {
    let passages = ["Parking costs $5."];
    for thought in
        ["<think>Is it $9? NO_ANSWER?</think>", "Parking costs $5 [1]. Or not?\n</think>\n", "[THINK]Hm[/THINK]"]
    {
        assert_eq!(checked(&format!("{thought}Parking is $5 [1]."), &passages).unwrap(), "Parking is $5 [1].");
    }
    assert_eq!(checked("<think>Parking costs $5 [1].", &passages), Err(Fault::Malformed));
    assert_eq!(checked("Okay, the user asks and passage [1] says parking costs $5.", &passages), Err(Fault::Words));
}

#[test]
fn a_model_may_say_in_its_own_words_that_it_has_no_answer() {
    for reply in [
        "NO_ANSWER",
        "<think>Hm.</think> **NO\\_ANSWER**.",
        "I do not know.",
        "Sorry, I don't know [1].",
        "The passages do not mention this.",
        "No lo sé.",
        "Los pasajes no responden a la pregunta.",
    ] {
        assert!(matches!(verdict(reply, "Where is the cafe?", &["Parking costs $5."]), Verdict::Declined), "{reply}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_passes_has_only_known_markers_and_facts(
        text in r"(Parking is \$5 \[1\]\. |Parking is \$5 \[1\]\.\n|Parking |\$20|not |\[2\]|\[7\]|\[|\]|\. |\n|</think>|\PC){0,6}"
    ) {
        let passages = ["Parking costs $5.", "The filing fee is $435."];
        if let Verdict::Passed { reply, .. } = verdict(&text, "Is parking free?", &passages) {
            prop_assert!(["$20", "not ", "[7]", "think"].iter().all(|part| !reply.content.contains(part)), "{}", reply.content);
            prop_assert!(reply.citations.iter().all(|citation| reply.content.contains(&citation.marker())));
        }
    }
}
