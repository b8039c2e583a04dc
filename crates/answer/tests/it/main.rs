//! The rules of answering, on models that say what a test tells them to.

mod conversations;
mod fakes;
mod fitting;
mod links;
mod plans;
mod quotations;
