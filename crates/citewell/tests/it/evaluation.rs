//! `citewell eval`, and the floors for the quality of answers.

use crate::commands::run;
use crate::support::*;

/// An invented court, on which no weight was trained. The floors are a little under what it scores.
const SITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../training/sites/wa-superior");
const QUESTIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/court-questions.csv");

async fn two_pages() -> Place {
    let place = Place::new().await;
    for (name, text) in [("jury.md", JURY), ("marriage.md", MARRIAGE)] {
        let path = place.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        assert_eq!(run(&place, &["add", path.to_str().unwrap()]).await.0, 0);
    }
    place
}

#[tokio::test]
async fn everyday_questions_to_a_whole_court_stay_above_the_floors() {
    let place = Place::sqlite();
    assert_eq!(run(&place, &["add", SITE]).await.0, 0);
    let mut report = run_json(&place, &["eval", QUESTIONS]).await;
    report["questions"].take();
    let figure = |name: &str| report[name].as_f64().unwrap();
    assert!(figure("right") >= 0.47 && figure("helped") >= 0.85 && figure("declined") >= 0.75, "{report}");
    assert!(figure("wrong") <= 0.1 && figure("median_length") <= 500.0, "{report}");
}

#[tokio::test]
async fn a_spreadsheet_as_people_save_it_is_scored_and_its_misses_are_listed() {
    let place = two_pages().await;
    let rows = format!(
        "\u{feff}Launch checks;;\r\nQuestion;Answer;Page\r\n{JURY_QUESTION};43 dollars;jury.md\r\n;;\r\n\
         {MARRIAGE_QUESTION};\"99 dollars\";fees.md\r\n{UNRELATED_QUESTION};;\r\n"
    );
    let file = place.folder.path().join("questions.csv");
    std::fs::write(&file, rows).unwrap();
    let file = file.to_str().unwrap();
    let report = run_json(&place, &["eval", file]).await;
    assert_eq!(column(&report["questions"], "verdict"), ["right", "wrong", "declined"]);
    let (_, printed) = run(&place, &["eval", file]).await;
    assert!(printed.contains(MARRIAGE_QUESTION) && !printed.contains(JURY_QUESTION), "{printed}");
    let (code, error) = run(&place, &["eval", file, "--fit"]).await;
    assert!(code == 1 && error.contains("a fit needs 20"), "{error}");
}

#[tokio::test]
async fn models_without_a_fit_say_so_until_one_is_made() {
    let place = two_pages().await;
    let folder = place.folder.path().to_str().unwrap();
    let file = format!("{folder}/questions.csv");
    let rows: String = (0..20).map(|_| format!("{JURY_QUESTION},43 dollars\n{UNRELATED_QUESTION},\n")).collect();
    std::fs::write(&file, format!("question,answer\n{rows}")).unwrap();
    // A folder without learned weights leaves the models as they were published.
    let ask = ["ask", JURY_QUESTION, "--learned", folder];
    assert!(run(&place, &ask).await.1.contains("no fit"));
    assert_eq!(run_json(&place, &["eval", &file, "--fit", "--learned", folder]).await["right"], 1.0);
    let (_, printed) = run(&place, &ask).await;
    assert!(printed.contains(JURY) && !printed.contains("no fit"), "{printed}");
}
