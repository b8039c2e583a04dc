//! A polite crawler behind an address guard. It yields one outcome for each URL, and knows no database or model.
//!
//! A [`Crawl`] fetches several pages at once but reports them in breadth-first order, one [`Step`] at a time.
//! A caller that stores each step before it asks for the next can resume the crawl from what it stored.

mod address;
mod client;
mod copies;
mod crawl;
mod fetch;
mod frontier;
mod issuers;
mod language;
mod links;
mod page;
mod render;
mod robots;
mod scope;
mod settings;
pub mod sitemap;
mod skip;
mod target;
mod visit;

pub use address::AddressRules;
pub use client::{GuardedClient, Refusal};
pub use crawl::{Answered, Crawl, Resume, Step};
pub use fetch::MAX_BODY;
pub use frontier::{Entry, Met, State};
pub use page::{Content, Fetched, Memo, Reader};
pub use render::Renderer;
pub use robots::Directives;
pub use scope::Scope;
pub use settings::{Render, Settings};
pub use skip::Skip;
pub use target::Target;
pub use visit::Answer;
