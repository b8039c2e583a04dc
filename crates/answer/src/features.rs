//! What the decision knows of each candidate.

use std::collections::BTreeMap;

use citewell_extract::Outline;
use serde::{Deserialize, Serialize};
use strum::{EnumCount, VariantArray};

use crate::display::{display, label};
use crate::reading::sigmoid;
use crate::{Candidate, Passage, Question, Reading};

/// Something about a candidate that bears on whether it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumCount, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// Always 1.
    Bias,
    /// The reader's logit for the passage.
    Reader,
    /// That logit, less the highest of any candidate.
    ReaderBehind,
    /// The reader's probability for the likeliest unit.
    BestUnit,
    /// The highest of the reader's probabilities for the document's other candidates.
    SameDocument,
    /// The index's score.
    Index,
    /// That score, less the highest of any candidate.
    IndexBehind,
    /// The BM25 score, as a share of a full match.
    Words,
    /// The share of the question's phrases that the likeliest unit and its heading have.
    UnitWords,
    /// For a passage of a file with pages, such as a form or a packet: the highest of the reader's probabilities for any
    /// web page. So a file gives way to a page that answers, and loses nothing where there is none.
    WebRival,
}

/// A candidate's value for each [`Feature`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(into = "BTreeMap<Feature, f32>")]
pub struct Features(pub(crate) [f32; Feature::COUNT]);

impl Features {
    /// Asks `value` for each feature.
    pub fn new(value: impl Fn(Feature) -> f32) -> Self {
        Self(std::array::from_fn(|at| value(Feature::VARIANTS[at])))
    }

    /// The features of each of one question's candidates.
    pub(crate) fn of_all(question: &Question, read: &[(Candidate, Reading)]) -> Vec<Self> {
        let best_logit = read.iter().map(|(_, reading)| reading.passage).fold(f32::MIN, f32::max);
        let best_score = read.iter().map(|(candidate, _)| candidate.score).fold(f32::MIN, f32::max);
        let features = read.iter().map(|(candidate, reading)| {
            let passage = &candidate.passage;
            let is_sibling =
                |other: &Passage| other.document_id == passage.document_id && other.number != passage.number;
            Self::new(|feature| match feature {
                Feature::Bias => 1.0,
                Feature::Reader => reading.passage,
                Feature::ReaderBehind => reading.passage - best_logit,
                Feature::BestUnit => reading.best_unit().map_or(0.0, |(_, logit)| sigmoid(logit)),
                Feature::SameDocument => best_among(read, is_sibling),
                Feature::Index => candidate.score,
                Feature::IndexBehind => candidate.score - best_score,
                Feature::Words => candidate.words,
                Feature::UnitWords => unit_words(question, candidate, reading),
                Feature::WebRival => best_among(read, |other| passage.page.is_some() && other.page.is_none()),
            })
        });
        features.collect()
    }
}

impl std::ops::Index<Feature> for Features {
    type Output = f32;

    fn index(&self, feature: Feature) -> &f32 {
        &self.0[feature as usize]
    }
}

impl From<Features> for BTreeMap<Feature, f32> {
    fn from(features: Features) -> Self {
        Feature::VARIANTS.iter().copied().zip(features.0).collect()
    }
}

/// The reader's highest probability for any of the passages that are chosen.
fn best_among(read: &[(Candidate, Reading)], is_chosen: impl Fn(&Passage) -> bool) -> f32 {
    let chosen = read.iter().filter(|(candidate, _)| is_chosen(&candidate.passage));
    chosen.map(|(_, reading)| sigmoid(reading.passage)).fold(0.0, f32::max)
}

fn unit_words(question: &Question, Candidate { passage, .. }: &Candidate, reading: &Reading) -> f32 {
    let Some((at, _)) = reading.best_unit() else { return 0.0 };
    let outline = Outline::new(&passage.text);
    question.own().share_in(&format!("{}\n{}", label(&outline, at, passage), display(&outline, at)))
}
