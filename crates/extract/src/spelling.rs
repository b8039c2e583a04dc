//! What formatting says that plain text has to spell out: a raised note mark must not turn $150 into $1502, and a tick
//! box in a symbol font must not vanish.

use crate::look::Look;
use crate::symbols::Face;

/// Stands between a number and the raised digits after it.
pub(crate) const RAISED: &str = "^";

/// Whether a digit after this text would become part of a number.
pub(crate) fn ends_in_number(text: &str) -> bool {
    text.strip_suffix(['.', ',']).unwrap_or(text).ends_with(char::is_numeric)
}

/// Follows the runs of a line of text.
#[derive(Default)]
pub(crate) struct Speller {
    /// The last two characters, unless they were raised.
    tail: String,
}

impl Speller {
    /// Whatever comes next does not touch the text before it.
    pub fn part(&mut self) {
        self.tail.clear();
    }

    /// The next run as plain text, if that differs from its characters.
    pub fn respell(&mut self, run: &str, look: Look) -> Option<String> {
        let is_raised = look.is_raised == Some(true);
        let is_mark = is_raised && run.starts_with(|c: char| c.is_ascii_digit()) && ends_in_number(&self.tail);
        if is_raised {
            self.part();
        } else {
            self.tail.push_str(last_two(run));
            self.tail.drain(..self.tail.len() - last_two(&self.tail).len());
        }
        let face = look.face.unwrap_or(Face::Ordinary);
        (is_mark || face != Face::Ordinary).then(|| {
            let mut text = String::from(if is_mark { RAISED } else { "" });
            run.chars().for_each(|c| face.spell(c, &mut text));
            text
        })
    }

    /// Adds the next run to `text`.
    pub fn write(&mut self, run: &str, look: Look, text: &mut String) {
        text.push_str(self.respell(run, look).as_deref().unwrap_or(run));
    }
}

fn last_two(text: &str) -> &str {
    &text[text.char_indices().nth_back(1).map_or(0, |(at, _)| at)..]
}
