//! A passage, read for what a sentence can rest on.

use citewell_extract::{Outline, sentences};
use citewell_search::Language;

use super::clause::{Clause, Content};
use super::steps::{Procedure, procedures};
use crate::display::{display, is_title, label};
use crate::{Passage, in_context};

pub struct Evidence {
    /// With its title, headings and date.
    pub whole: Content,
    /// Its headings are none, since they state nothing.
    pub statements: Vec<Statement>,
    pub procedures: Vec<Procedure>,
}

/// A sentence or a table's row.
pub struct Statement {
    /// Its place in the passage's outline.
    pub unit: usize,
    /// Each with its own content.
    pub clauses: Vec<(Clause, Content)>,
    /// For an item, the clauses of the line that introduces its list.
    pub lead_in: Vec<Clause>,
    /// With that line, and the heading above.
    pub in_context: Content,
}

/// The line that introduces the list that a unit is an item of.
fn lead_in<'a>(outline: &Outline<'a>, at: usize) -> Option<&'a str> {
    let above = (0..at).rev().find(|&above| !outline.is_item(above)).filter(|_| outline.is_item(at))?;
    (is_title(outline, above) || outline.source(above).ends_with(':')).then(|| outline.words(above))
}

impl Evidence {
    pub fn of(passage: &Passage) -> Self {
        let language = Language::english_or_spanish(&passage.text, None);
        let outline = Outline::new(&passage.text);
        let mut statements = Vec::new();
        for unit in (0..outline.units.len()).filter(|&at| !is_title(&outline, at)) {
            let heading = label(&outline, unit, passage);
            let lead_in = lead_in(&outline, unit).unwrap_or_default();
            let context = Content::of(&format!("{heading}\n{lead_in}"), language);
            for sentence in sentences_of(&outline, unit) {
                statements.push(Statement::new(unit, &sentence, lead_in, &context, language));
            }
        }
        let above = in_context(passage.title.as_deref(), &passage.heading, "");
        let titles = (0..outline.units.len()).filter(|&at| is_title(&outline, at)).map(|at| outline.words(at));
        let dateline = passage.dateline(language).unwrap_or_default();
        let frame = Content::of(&titles.chain([above.as_str(), &dateline]).collect::<Vec<_>>().join("\n"), language);
        let whole = Content::joined(statements.iter().map(|statement| &statement.in_context).chain([&frame]));
        Self { whole, statements, procedures: procedures(&outline) }
    }
}

fn sentences_of(outline: &Outline<'_>, unit: usize) -> Vec<String> {
    if outline.is_row(unit) {
        return vec![display(outline, unit)];
    }
    let words = outline.words(unit);
    sentences(words).into_iter().map(|range| words[range].trim_end().to_owned()).collect()
}

impl Statement {
    fn new(unit: usize, sentence: &str, lead_in: &str, context: &Content, language: Language) -> Self {
        let lead_in = Clause::all_in(lead_in, language);
        let mut clauses = Vec::new();
        for clause in Clause::all_under(&lead_in, sentence, language) {
            let content = Content::of(&clause.text, language);
            clauses.push((clause, content));
        }
        let in_context = Content::joined([&Content::of(sentence, language), context]);
        Self { unit, clauses, lead_in, in_context }
    }

    /// Its clauses and those of its lead-in.
    pub fn all_clauses(&self) -> impl Iterator<Item = &Clause> {
        self.lead_in.iter().chain(self.clauses.iter().map(|(clause, _)| clause))
    }
}
