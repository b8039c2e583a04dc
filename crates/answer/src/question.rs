//! A question, ready to be searched for and read.

use citewell_search::{Language, Query};

use crate::{Pair, Passage, pieces};

/// What the models were trained to take for the border between two turns.
pub(crate) const TURN: &str = " >> ";

/// A question on its own and, if it follows up an earlier one, also after that.
#[derive(Clone, Debug)]
pub struct Question {
    own: Query,
    following: Option<Query>,
}

impl Question {
    /// The language chooses the glossary.
    pub fn new(text: &str, earlier: Option<&str>, language: Language) -> Self {
        let following = earlier.map(|earlier| Query::in_language(&format!("{earlier}{TURN}{text}"), language));
        Self { own: Query::in_language(text, language), following }
    }

    /// A question that follows up nothing, in whatever language it seems to be in.
    pub fn alone(text: &str) -> Self {
        Self { own: Query::new(text), following: None }
    }

    /// The last turn alone.
    pub fn own(&self) -> &Query {
        &self.own
    }

    /// The last turn after the earlier one, if there is one.
    pub fn whole(&self) -> &Query {
        self.following.as_ref().unwrap_or(&self.own)
    }

    /// What the reader is given for this question and a passage.
    pub fn pair(&self, passage: &Passage) -> Pair {
        let pieces = pieces(passage);
        let text = pieces.iter().map(|piece| piece.text.as_str()).collect::<Vec<_>>().join("\n");
        Pair { question: self.whole().worded_for(&text), pieces }
    }
}
