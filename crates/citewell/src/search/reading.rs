//! A close reading of one passage: which of its sentences or rows answers, and how well.

use citewell_search::Query;
use citewell_store::Passage;

use crate::text::{Outline, in_context};

const MAX_UNITS: usize = 32;
/// When the question's words single out some of a passage's sentences, or some of its rows, only so many are read.
const NAMED_SENTENCES: usize = 4;
const NAMED_ROWS: usize = 5;
/// What a unit gains, in logits, for having every phrase of the question. To the reranker, all fees look alike.
const WORDS_BONUS: f32 = 7.0;
/// A section's first sentence is the one that answers its heading, though the reranker likes the others as much.
const OPENING_BONUS: f32 = 1.0;

/// What a close reading of a passage found.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The reranker's logit for the whole passage.
    pub passage_logit: f32,
    /// Its logit for the best unit.
    pub unit_logit: f32,
    /// The best unit's score: that logit, with what its words and its place add.
    pub unit_score: f32,
    /// The best unit with its label if that is a row, or else the whole passage with its headings.
    pub evidence: String,
    pub row: Option<Row>,
    /// A score for each unit of its outline; `None` for headings, and for rows that were not read.
    pub units: Vec<Option<f32>>,
}

/// What is known of the best unit when it is a table's row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    /// It has words of the question that some of its table lacks.
    Named,
    Unnamed,
}

/// The units of a passage, in the order in which the question's words point to them.
pub(super) struct Shortlist<'a> {
    passage: &'a Passage,
    question: &'a Query,
    outline: Outline<'a>,
    /// The places of those worth reading, and of the rest, each with the share of the question that it has.
    chosen: Vec<(usize, f32)>,
    passed_over: Vec<(usize, f32)>,
}

fn singles_out(units: &[(usize, f32)]) -> bool {
    units.first().zip(units.last()).is_some_and(|(first, last)| first.1 > last.1)
}

impl<'a> Shortlist<'a> {
    pub fn new(passage: &'a Passage, question: &'a Query) -> Self {
        let outline = Outline::new(&passage.text);
        let share = |at| (at, question.share_in(&labelled(&outline, at, passage)));
        let mut units: Vec<_> = (0..outline.units.len()).filter(|&at| !outline.is_heading(at)).map(share).collect();
        units.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (rows, sentences): (Vec<_>, Vec<_>) = units.into_iter().partition(|(at, _)| outline.is_row(*at));
        let (mut chosen, mut passed_over) = (Vec::new(), Vec::new());
        for (mut units, named) in [(rows, NAMED_ROWS), (sentences, NAMED_SENTENCES)] {
            // Words cannot choose among those that tie for first, such as the tiers of one fee.
            let tied = units.iter().take_while(|unit| unit.1 == units[0].1).count();
            let limit = tied.min(MAX_UNITS.saturating_sub(chosen.len())).max(named);
            passed_over.extend(units.drain(limit.min(units.len())..));
            chosen.extend(units);
        }
        Self { passage, question, outline, chosen, passed_over }
    }

    fn rows(&self) -> impl Iterator<Item = (usize, f32)> {
        self.chosen.iter().chain(&self.passed_over).copied().filter(|(at, _)| self.outline.is_row(*at))
    }

    /// What the reranker reads of the passage. It makes little of a grid, so a table is cut to its likeliest rows.
    pub fn gist(&self) -> String {
        let (Self { passage, outline, .. }, rows) = (self, self.rows().collect::<Vec<_>>());
        let text = if singles_out(&rows) {
            let is_kept = |at: &usize| !outline.is_row(*at) || rows[..2].iter().any(|row| row.0 == *at);
            (0..outline.units.len()).filter(is_kept).map(|at| outline.display(at)).collect::<Vec<_>>().join("\n")
        } else {
            passage.text.clone()
        };
        in_context(passage.title.as_deref(), &passage.heading, &text)
    }

    /// What the reranker reads of each chosen unit.
    pub fn texts(&self) -> Vec<String> {
        self.chosen.iter().map(|&(at, share)| self.text(at, share)).collect()
    }

    /// The title is added only if the question needs it, since it also distracts.
    fn text(&self, at: usize, share: f32) -> String {
        let text = labelled(&self.outline, at, self.passage);
        let titled = self.passage.title.as_ref().map(|title| format!("{title}\n{text}"));
        titled.filter(|titled| self.question.share_in(titled) > share).unwrap_or(text)
    }

    /// The reading, given the reranker's logits for [`Self::gist`] and for [`Self::texts`].
    pub fn conclude(&self, passage_logit: f32, logits: &[f32]) -> Reading {
        let Self { passage, outline, .. } = self;
        let score = |(at, share): (usize, f32), logit: f32| {
            let opens = outline.opens_section(at) && !outline.is_row(at);
            logit + WORDS_BONUS * share + if opens { OPENING_BONUS } else { 0.0 }
        };
        // A sentence that was passed over can still be quoted beside a better one.
        let guess = logits.iter().copied().fold(f32::MAX, f32::min) - OPENING_BONUS;
        let guessed = self.passed_over.iter().filter(|(at, _)| !outline.is_row(*at)).map(|unit| (*unit, guess));
        let read = self.chosen.iter().copied().zip(logits.iter().copied());
        let mut units = vec![None; outline.units.len()];
        read.clone().chain(guessed).for_each(|(unit, logit)| units[unit.0] = Some(score(unit, logit)));

        let evidence = in_context(passage.title.as_deref(), &passage.heading, &passage.text);
        let mut reading =
            Reading { passage_logit, unit_logit: passage_logit, unit_score: passage_logit, evidence, row: None, units };
        if let Some(((at, share), logit)) = read.max_by(|a, b| score(a.0, a.1).total_cmp(&score(b.0, b.1))) {
            (reading.unit_logit, reading.unit_score) = (logit, score((at, share), logit));
            if outline.is_row(at) {
                let is_named =
                    self.rows().any(|other| outline.units[other.0].kind == outline.units[at].kind && other.1 < share);
                (reading.row, reading.evidence) =
                    (Some(if is_named { Row::Named } else { Row::Unnamed }), self.text(at, share));
            }
        }
        reading
    }
}

fn labelled(outline: &Outline<'_>, at: usize, passage: &Passage) -> String {
    format!("{}\n{}", outline.label(at, passage), outline.display(at)).trim().to_owned()
}
