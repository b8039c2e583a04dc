//! Fitting the decision.

use citewell_answer::{Example, Feature, Features, Fit};

/// The reader's logit tells whether it answers, but for one in ten. The index's score is noise.
fn example(number: usize) -> Example {
    let is_answerable = number.is_multiple_of(2);
    let looks_answered = is_answerable != (number % 20 < 2);
    let features = Features::new(|feature| match feature {
        Feature::Bias => 1.0,
        Feature::Reader => 4.0 * f32::from(looks_answered) + (number % 7) as f32 / 7.0,
        Feature::Index => (number % 3) as f32,
        _ => 0.0,
    });
    Example { is_answerable, candidates: vec![(features, is_answerable)] }
}

#[test]
fn a_fit_finds_the_feature_that_tells_and_declines_most_of_what_has_no_answer() {
    let examples: Vec<Example> = (0..420).map(example).collect();
    let fit = Fit::unfitted(true).refit(&examples).unwrap();
    assert!(fit.weights[&Feature::Reader] > 0.8 && fit.weights[&Feature::Index].abs() < 0.1, "{fit:?}");
    let answered = |is_answerable| {
        let kind = examples.iter().filter(|example| example.is_answerable == is_answerable);
        kind.filter(|example| fit.probability(&example.candidates[0].0) >= fit.answers).count()
    };
    assert!(answered(true) >= 189 && answered(false) <= 42, "{} {}", answered(true), answered(false));
}

#[test]
fn too_few_questions_are_refused_with_their_count() {
    let error = Fit::unfitted(true).refit(&(0..10).map(example).collect::<Vec<_>>()).unwrap_err();
    assert!(error.to_string().ends_with("there are 5 and 5"), "{error}");
}
