//! The real binary, with the real models, through its sockets and its command line.
//! `CITEWELL_TEST_DATABASE_URL` and `CITEWELL_TEST_BLOB_URL` run these on PostgreSQL and S3.

mod blocklist;
mod bots;
mod certificates;
mod chat;
mod commands;
mod conversations;
mod crawling;
mod discovery;
mod documents;
mod durability;
mod evaluation;
mod faults;
mod guard;
mod language_model;
mod manual;
mod mcp;
mod refresh;
mod render;
mod replacing;
mod requests;
mod rereading;
mod sources;
mod support;
mod uploads;
mod webhooks;
