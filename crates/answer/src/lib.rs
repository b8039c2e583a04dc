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
mod crisis;
mod display;
mod examples;
mod excerpt;
mod explanation;
mod facts;
mod features;
mod fit;
mod fitting;
mod follow_up;
mod intent;
mod judge;
mod links;
mod lists;
mod passage;
mod plan;
mod prompt;
mod question;
mod quoted;
mod reading;
mod reply;
mod sources;
mod staff;
mod stock;
mod topic;

pub use check::{Fault, Verdict, check};
pub use citation::{Citation, Suggestion, source_list};
pub use citewell_search::Language;
pub use examples::Match;
pub use explanation::{ExplainedCandidate, Explanation};
pub use features::{Feature, Features};
pub use fit::Fit;
pub use fitting::{Example, FitError};
pub use intent::{Intent, Intents};
pub use judge::{DEPTH, Judged, judge};
pub use links::Link;
pub use passage::{Passage, in_context, seam};
pub use plan::{Choice, Inquiry, Plan, Reason};
pub use prompt::{Briefing, Prompt};
pub use question::Question;
pub use reading::{Pair, Piece, Reading, pieces};
pub use reply::{Outcome, Reply};
pub use sources::{Candidate, Library, Models, Sense};
pub use staff::StaffAnswer;
pub use stock::{Stock, Translations};
pub use topic::{Raised, STOCK_TOPICS, StockTopic, Topic};
