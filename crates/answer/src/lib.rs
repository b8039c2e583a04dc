//! From a question to an answer. Knows nothing of HTTP, SQL or any particular model.
//!
//! The caller brings a [`Library`] of passages and the [`Models`]. [`Plan::make`] then decides what to say and why, and
//! [`Plan::render`] puts that into words. Billing and counting are the caller's.
//!
//! | Word | Meaning |
//! | --- | --- |
//! | passage | A chunk of a document |
//! | unit | A sentence, list item or table row of a passage |
//! | candidate | A passage that the index found for a question |
//! | reading | The reader's logits for a passage and for its units |
//! | fit | The weights that turn a candidate's features into the probability that it answers |

mod check;
mod citation;
mod courtesy;
mod display;
mod excerpt;
mod explanation;
mod facts;
mod features;
mod fit;
mod fitting;
mod follow_up;
mod judge;
mod language;
mod lists;
mod numerals;
mod passage;
mod plan;
mod question;
mod quoted;
mod reading;
mod sources;
mod staff;
mod subjects;

pub use check::Checker;
pub use citation::{Citation, Suggestion, source_list};
pub use explanation::{ExplainedCandidate, Explanation};
pub use features::{Feature, Features};
pub use fit::Fit;
pub use fitting::{Example, FitError};
pub use judge::{DEPTH, Judged, judge};
pub use language::{DISCLAIMER, FALLBACK, GREETING, Language};
pub use passage::{Passage, in_context, seam};
pub use plan::{Choice, Inquiry, Outcome, Plan, Reason, Reply};
pub use question::Question;
pub use reading::{Pair, Piece, Reading, pieces};
pub use sources::{Candidate, Library, Models};
pub use staff::{StaffAnswer, StaffMatch};
