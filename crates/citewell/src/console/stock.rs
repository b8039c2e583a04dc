//! The stock texts, which the console shows to whoever is about to replace them.

use std::collections::BTreeMap;

use axum::Json;
use citewell_answer::{Language, Stock};
use serde::Serialize;
use strum::VariantArray;

#[derive(Serialize)]
pub struct StockTexts {
    /// The codes of the languages that a bot can have texts in.
    languages: Vec<&'static str>,
    /// By code, for the languages that have them.
    texts: BTreeMap<&'static str, BTreeMap<Stock, &'static str>>,
}

pub async fn show() -> Json<StockTexts> {
    let texts_in = |language| Stock::VARIANTS.iter().map(|&stock| (stock, stock.text(language))).collect();
    Json(StockTexts {
        languages: Language::all().map(Language::code).collect(),
        texts: Stock::languages().map(|language| (language.code(), texts_in(language))).collect(),
    })
}
