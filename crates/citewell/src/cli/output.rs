//! What commands print: text and tables for people, JSON for scripts.

use std::io::{self, Write};

use anyhow::Result;
use comfy_table::{Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::Value;

use super::options::Global;

/// Text from a page or a file's name must not be able to steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

impl Global {
    /// Prints `value` as one line of JSON, or else what `for_people` makes of it.
    pub fn print<T: Serialize>(&self, value: &T, for_people: impl FnOnce(&T) -> String) -> Result<()> {
        let text = if self.json { serde_json::to_string(value)? } else { printable(&for_people(value)) };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace('\n', " "),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

fn render(mut table: Table) -> String {
    table.load_preset(presets::NOTHING);
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt()
}

/// A row for each object, and a column for each of the space-separated `fields`.
pub fn table(rows: &[Value], fields: &str) -> String {
    if rows.is_empty() {
        return "None.".into();
    }
    let mut table = Table::new();
    table.set_header(fields.split(' ').map(|field| field.replace('_', " ").to_uppercase()));
    table.add_rows(rows.iter().map(|row| fields.split(' ').map(|field| cell(&row[field]))));
    render(table)
}

/// A line for each field of one object.
pub fn record(object: &Value) -> String {
    let mut table = Table::new();
    table.add_rows(object.as_object().into_iter().flatten().map(|(name, value)| [name.clone(), cell(value)]));
    render(table)
}

/// It shows only on a terminal.
pub fn progress_bar(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {elapsed} {wide_msg}");
    ProgressBar::new(total).with_style(style.expect("a valid template"))
}

pub fn count(number: impl Into<i64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
