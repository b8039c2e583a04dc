//! Strict reading of JSON requests.
//!
//! The API promises to name the first bad field in its documented order, in set words, and to coerce nothing.
//! A derived deserialiser follows the order of the input instead, so requests are read field by field.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::Serialize;
use serde_json::{Map, Value};
use strum::VariantNames;

pub const NAME_PATTERN: &str = "^[a-z0-9][a-z0-9_-]{0,63}$";

/// What is wrong with a request, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", if param.is_empty() { String::new() } else { format!("{param}: ") })]
pub struct Invalid {
    /// As `seed_urls[1]`; empty for the request as a whole.
    pub param: String,
    pub message: String,
}

impl Invalid {
    pub fn new(param: impl Display, message: impl Display) -> Self {
        Self { param: param.to_string(), message: message.to_string() }
    }

    pub fn value(message: impl Display) -> Self {
        Self::new("", message)
    }

    /// The same fault, seen from the object or list that holds it.
    pub fn under(self, outer: impl Display) -> Self {
        let dot = if self.param.is_empty() || self.param.starts_with('[') { "" } else { "." };
        Self::new(format!("{outer}{dot}{}", self.param), self.message)
    }
}

/// Reads one value.
pub trait Check<T>: Fn(&Value) -> Result<T, Invalid> {}

impl<T, F: Fn(&Value) -> Result<T, Invalid>> Check<T> for F {}

/// The fields of a JSON object. Those that are not asked for are ignored.
#[derive(Clone, Debug, Default)]
pub struct Fields(Map<String, Value>);

impl Fields {
    pub fn new(value: Value) -> Result<Self, Invalid> {
        match value {
            Value::Object(fields) => Ok(Self(fields)),
            _ => Err(Invalid::value("Input should be a JSON object")),
        }
    }

    /// These fields laid over those of `current`, as for a PATCH.
    pub fn over(&self, current: &impl Serialize) -> Result<Self, Invalid> {
        let mut merged = Self::new(serde_json::to_value(current).map_err(Invalid::value)?)?;
        merged.0.extend(self.0.clone());
        Ok(merged)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn required<T>(&self, name: &str, check: impl Check<T>) -> Result<T, Invalid> {
        self.0
            .get(name)
            .ok_or_else(|| Invalid::value("Field required"))
            .and_then(check)
            .map_err(|fault| fault.under(name))
    }

    /// A field that may be left out, but not be null.
    pub fn or<T>(&self, name: &str, default: T, check: impl Check<T>) -> Result<T, Invalid> {
        if self.has(name) { self.required(name, check) } else { Ok(default) }
    }

    /// A field that may be left out or null.
    pub fn optional<T>(&self, name: &str, check: impl Check<T>) -> Result<Option<T>, Invalid> {
        self.0.get(name).filter(|value| !value.is_null()).map(|_| self.required(name, check)).transpose()
    }
}

pub fn object(value: &Value) -> Result<Fields, Invalid> {
    Fields::new(value.clone())
}

pub fn boolean(value: &Value) -> Result<bool, Invalid> {
    value.as_bool().ok_or_else(|| Invalid::value("Input should be a valid boolean"))
}

pub fn string(value: &Value) -> Result<String, Invalid> {
    value.as_str().map(str::to_owned).ok_or_else(|| Invalid::value("Input should be a valid string"))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A string of so many characters. White space does not count toward the least.
pub fn text(length: RangeInclusive<usize>) -> impl Check<String> {
    move |value: &Value| {
        let text = string(value)?;
        let (bound, limit) = match () {
            () if text.trim().chars().count() < *length.start() => ("least", *length.start()),
            () if text.chars().count() > *length.end() => ("most", *length.end()),
            () => return Ok(text),
        };
        Err(Invalid::value(format!("String should have at {bound} {}", counted(limit, "character"))))
    }
}

pub fn check_name(name: &str) -> Result<String, Invalid> {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let fits = name.len() <= 64
        && name.bytes().next().is_some_and(is_plain)
        && name.bytes().all(|byte| is_plain(byte) || b"_-".contains(&byte));
    if fits {
        Ok(name.to_owned())
    } else {
        Err(Invalid::value(format!("String should match pattern '{NAME_PATTERN}'")))
    }
}

/// The name of a namespace or a bot.
pub fn name(value: &Value) -> Result<String, Invalid> {
    check_name(&string(value)?)
}

pub fn within<T: PartialOrd + Display>(number: T, range: &RangeInclusive<T>) -> Result<T, Invalid> {
    match () {
        () if number < *range.start() => Err(format!("Input should be greater than or equal to {}", range.start())),
        () if number > *range.end() => Err(format!("Input should be less than or equal to {}", range.end())),
        () => Ok(number),
    }
    .map_err(Invalid::value)
}

pub fn integer(range: RangeInclusive<u32>) -> impl Check<u32> {
    move |value: &Value| {
        let integer = value.as_number().and_then(serde_json::Number::as_i128);
        let integer = integer.ok_or_else(|| Invalid::value("Input should be a valid integer"))?;
        within(integer, &(i128::from(*range.start())..=i128::from(*range.end()))).map(|integer| integer as u32)
    }
}

pub fn number(range: RangeInclusive<f64>) -> impl Check<f64> {
    move |value: &Value| within(value.as_f64().ok_or_else(|| Invalid::value("Input should be a valid number"))?, &range)
}

pub fn parse_word<T: FromStr + VariantNames>(word: &str) -> Result<T, Invalid> {
    word.parse().map_err(|_| {
        let (last, others) = T::VARIANTS.split_last().expect("an enum has a variant");
        Invalid::value(format!("Input should be '{}' or '{last}'", others.join("', '")))
    })
}

/// One of an enum's words.
pub fn word<T: FromStr + VariantNames>(value: &Value) -> Result<T, Invalid> {
    parse_word(value.as_str().unwrap_or_default())
}

pub fn check_count(found: usize, count: &RangeInclusive<usize>) -> Result<(), Invalid> {
    if count.contains(&found) {
        return Ok(());
    }
    let (bound, limit) = if found < *count.start() { ("least", *count.start()) } else { ("most", *count.end()) };
    Err(Invalid::value(format!("List should have at {bound} {} after validation, not {found}", counted(limit, "item"))))
}

pub fn list<T>(count: RangeInclusive<usize>, item: impl Check<T>) -> impl Check<Vec<T>> {
    move |value: &Value| {
        let items = value.as_array().ok_or_else(|| Invalid::value("Input should be a valid list"))?;
        check_count(items.len(), &count)?;
        items
            .iter()
            .enumerate()
            .map(|(at, value)| item(value).map_err(|fault| fault.under(format!("[{at}]"))))
            .collect()
    }
}

/// The OpenAPI schema of an enum's words.
pub fn words_schema<T: VariantNames>() -> utoipa::openapi::Object {
    let strings = utoipa::openapi::ObjectBuilder::new().schema_type(utoipa::openapi::Type::String);
    strings.enum_values(Some(T::VARIANTS.iter().copied())).build()
}
