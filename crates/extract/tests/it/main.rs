//! The crate through its public interface.

mod chunks;
mod files;
mod html;
mod links;
