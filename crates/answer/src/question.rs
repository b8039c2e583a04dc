//! A question, ready to be searched for and read.

use citewell_search::Query;

use crate::courtesy::without_courtesies;
use crate::{Pair, Passage, pieces};

/// A question on its own and, if it follows up an earlier one, also after that.
#[derive(Clone, Debug)]
pub struct Question {
    own: Query,
    following: Option<Query>,
}

impl Question {
    /// Greetings and polite openings are left out.
    pub fn new(text: &str, earlier: Option<&str>) -> Self {
        let text = without_courtesies(text);
        let following = earlier.map(|earlier| Query::new(&format!("{} >> {text}", without_courtesies(earlier))));
        Self { own: Query::new(&text), following }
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
