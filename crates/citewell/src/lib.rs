//! citewell turns a website and a pile of files into answers with citations.
//!
//! This crate joins the others. The HTTP API, the console, MCP and the command line all call the same functions of
//! `ingest`, `search` and `answer`, on one shared `App`.

mod answer;
mod api;
mod app;
pub mod cli;
mod console;
mod error;
mod fields;
mod ingest;
mod metrics;
mod models;
mod search;
mod upkeep;
mod webhooks;
