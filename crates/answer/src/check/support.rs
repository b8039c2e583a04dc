//! Whether the passages that a sentence cites say what it says.

use std::cmp::Reverse;
use std::mem::discriminant;

use super::Fault;
use super::clause::{Clause, Content};
use super::evidence::{Evidence, Statement};
use super::qualifiers::{self, Wording};
use crate::facts::Fact;

/// Of so many words and facts of a clause, one word may be the model's own.
const PER_OWN_WORD: usize = 4;

/// A sentence of the model's.
pub struct Claim {
    pub clauses: Vec<Clause>,
    /// Those of the whole sentence, since a break between clauses can part a number from its unit.
    pub facts: Vec<Fact>,
    /// Normalized, after the line that introduces it.
    pub text: String,
}

/// What a sentence is held against.
pub struct Grounds<'a> {
    /// The passages that it cites, each with its place.
    pub cited: Vec<(usize, &'a Evidence)>,
    pub question: &'a Content,
    /// The model's whole answer.
    pub answer: &'a Content,
}

/// A clause of a passage.
#[derive(Clone, Copy)]
struct Source<'a> {
    passage: usize,
    statement: &'a Statement,
    clause: &'a Clause,
    content: &'a Content,
}

/// Where a clause of the model's comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    pub passage: usize,
    pub unit: usize,
}

impl Grounds<'_> {
    /// Gives the origin of each of the claim's clauses that says something.
    pub fn support(&self, claim: &Claim) -> Result<Vec<Origin>, Fault> {
        let whole = Content::joined(self.cited.iter().map(|(_, evidence)| &evidence.whole));
        if !claim.facts.iter().all(|fact| whole.facts.contains(fact)) {
            return Err(Fault::Fact);
        }
        if !claim.clauses.iter().all(|clause| self.has_words_of(clause, &whole)) {
            return Err(Fault::Words);
        }
        // "For a petition, the fee is $435" has its subject in one clause and its fact in the next.
        if claim.clauses.split_inclusive(|clause| !clause.claimed.is_empty()).any(|said| self.misplaces_fact(said)) {
            return Err(Fault::Misplaced);
        }
        let saying = claim.clauses.iter().filter(|clause| clause.size() > 0 || clause.negations > 0);
        saying.map(|clause| self.origin(clause, claim)).collect()
    }

    fn sources(&self) -> Vec<Source<'_>> {
        let mut sources = Vec::new();
        for &(passage, evidence) in &self.cited {
            for statement in &evidence.statements {
                let clauses = statement.clauses.iter();
                sources.extend(clauses.map(|(clause, content)| Source { passage, statement, clause, content }));
            }
        }
        sources
    }

    /// A word that only the question has is never allowed: that is how juror pay becomes the answer on witness pay.
    fn has_words_of(&self, clause: &Clause, passages: &Content) -> bool {
        let own: Vec<_> = clause.phrases().filter(|phrase| !passages.has(phrase)).collect();
        own.len() <= clause.size() / PER_OWN_WORD && !own.iter().any(|phrase| self.question.has(phrase))
    }

    /// Whether the passages give another fact of the same kind for what these clauses are about.
    fn misplaces_fact(&self, said: &[Clause]) -> bool {
        let facts: Vec<&Fact> = said.iter().flat_map(|clause| &clause.claimed).collect();
        let sources = self.sources();
        facts.iter().any(|&fact| {
            let is_alike = |other: &Fact| discriminant(other) == discriminant(fact);
            let shared = |content: &Content| {
                let other_facts = facts.iter().filter(|other| !is_alike(other) && content.facts.contains(other));
                said.iter().map(|clause| clause.words_in(content)).sum::<usize>() + other_facts.count()
            };
            let closeness = |source: &Source<'_>| (shared(&source.statement.in_context), shared(source.content));
            let is_rival = |source: &&Source<'_>| {
                let has_another = source.clause.claimed.iter().any(|other| is_alike(other) && !facts.contains(&other));
                has_another && !source.content.facts.contains(fact)
            };
            let holder = sources.iter().filter(|source| source.content.facts.contains(fact)).map(closeness).max();
            holder.is_some() && sources.iter().filter(is_rival).map(closeness).max() > holder
        })
    }

    /// The closest clause of the passages, provided that the two agree.
    fn origin(&self, clause: &Clause, claim: &Claim) -> Result<Origin, Fault> {
        let closeness = |source: &Source<'_>| {
            let in_sentence: usize =
                claim.clauses.iter().map(|any| any.shared_with(&source.statement.in_context)).sum();
            let in_statement = clause.shared_with(&source.statement.in_context);
            (in_statement, clause.shared_with(source.content), in_sentence, Reverse(source.clause.size()))
        };
        let sources = self.sources();
        let best = sources.iter().map(closeness).max();
        let mut fault = Fault::Words;
        for source in sources.iter().filter(|source| Some(closeness(source)) == best) {
            match self.compare(clause, claim, source) {
                Ok(()) => return Ok(Origin { passage: source.passage, unit: source.statement.unit }),
                Err(found) => fault = found,
            }
        }
        Err(fault)
    }

    fn compare(&self, clause: &Clause, claim: &Claim, source: &Source<'_>) -> Result<(), Fault> {
        if clause.negations != source.clause.negations {
            return Err(Fault::Negation);
        }
        let sentence: String = source.statement.all_clauses().map(|clause| format!("{} ", clause.text)).collect();
        let said = Wording { clause: &clause.text, sentence: &claim.text };
        if !qualifiers::agree(said, Wording { clause: &source.clause.text, sentence: &sentence }) {
            return Err(Fault::Qualifier);
        }
        let mut conditions = source.statement.all_clauses().filter(|clause| clause.is_condition);
        let is_lost =
            |condition: &Clause| condition.size() > 0 && 2 * condition.shared_with(self.answer) <= condition.size();
        if conditions.any(is_lost) {
            return Err(Fault::Condition);
        }
        Ok(())
    }
}
