//! The text in the shapes of a slide or a sheet.

use super::xml::{self, Edits, Step};
use crate::ExtractError;
use crate::look::Look;
use crate::spelling::Speller;
use crate::symbols::{self, Face};

/// A copy of the part with its note marks and symbols spelled out.
pub(super) fn spelled_out(xml: &str) -> Result<String, ExtractError> {
    let mut edits = Edits::default();
    let mut speller = Speller::default();
    let mut look = Look::default();
    // The font for the codes of symbols alone, among letters in the run's own.
    let mut symbol_face = None;
    xml::walk(xml, |step, path| {
        let face = || path.attribute("typeface").map(|name| Face::named(&name));
        match (step, path.name()) {
            (Step::Open, "r" | "fld") => (look, symbol_face) = (Look::default(), None),
            (Step::Open, "rPr") => look = Look::raised(path.number("baseline").is_some_and(|height| height > 0)),
            (Step::Open, "latin") => look.face = face(),
            (Step::Open, "sym") => symbol_face = face(),
            (Step::Open, "p" | "br") => speller.part(),
            (Step::Text(text), "t") => {
                let is_symbols = text.chars().all(|c| symbols::is_unknown(c) || c == ' ');
                let face = symbol_face.filter(|_| is_symbols).or(look.face);
                edits.respell(path, speller.respell(text, Look { face, ..look }));
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(edits.apply(xml))
}
