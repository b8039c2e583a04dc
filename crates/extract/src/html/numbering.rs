//! The numbers of an ordered list, by which other text refers to its items.

use super::dom::Node;

const ROMAN_TENS: [&str; 10] = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"];
const ROMAN_UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];

pub(super) struct Numbering {
    next: i64,
    step: i64,
    /// The `type` attribute: `1`, `a`, `A`, `i` or `I`.
    style: char,
}

impl Numbering {
    /// `None` for a list with bullets.
    pub fn of(list: Node) -> Option<Self> {
        (list.tag() == "ol").then(|| {
            let reversed = list.attribute("reversed").is_some();
            let first = if reversed { list.children().filter(|item| item.tag() == "li").count() as i64 } else { 1 };
            Self {
                next: number(list, "start").unwrap_or(first),
                step: if reversed { -1 } else { 1 },
                style: list.attribute("type").and_then(|style| style.parse().ok()).unwrap_or('1'),
            }
        })
    }

    /// Counts `item` and returns its marker. Markdown numbers only with digits, so a letter follows a bullet.
    pub fn mark(&mut self, item: Node) -> String {
        let number = number(item, "value").unwrap_or(self.next);
        self.next = number.saturating_add(self.step);
        let letters = match (self.style.to_ascii_lowercase(), number) {
            ('a', 1..=26) => char::from(b'a' + (number - 1) as u8).to_string(),
            ('i', 1..=99) => [ROMAN_TENS[number as usize / 10], ROMAN_UNITS[number as usize % 10]].concat(),
            _ => return format!("{number}."),
        };
        format!("- {}.", if self.style.is_uppercase() { letters.to_uppercase() } else { letters })
    }
}

fn number(node: Node, attribute: &str) -> Option<i64> {
    node.attribute(attribute)?.trim().parse().ok()
}
