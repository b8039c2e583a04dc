//! Recognises the details that people come to a site for, so that they survive wherever on a page they stand.

use crate::html::patterns::Patterns;

static CONTACT: Patterns = Patterns::new(&[
    // Telephone numbers and e-mail addresses
    r"\b\d{3}[-. ]\d{4}\b",
    r"(?:\+\d|\b0\d)[\d ()-]{8,}\d",
    r"\w@[\w-]+\.\w|\[email protected\]",
    // Opening hours
    r"\b\d{1,2}(?:[:.]\d\d)? ?(?:[ap]\.m\b|(?:[ap]m ?)?(?:-|–|to|until) ?(?:noon|\d{1,2}(?:[:.]\d\d)? ?[ap]m\b))",
    r"\b\d{1,2}[:.h]\d\d ?(?:-|–|to|a|à|bis) ?\d{1,2}[:.h]\d\d\b",
    r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun|week)(?:days?)?\b\D{0,20}(?:\d+ ?(?:-|–|to) ?\d|closed)",
    // Postal addresses
    r"\b\d+ (?:[\w.]+ ){1,3}(?:street|st|avenue|ave|road|rd|boulevard|blvd|drive|lane|plaza|square|parkway|highway)\b",
    r"\b(?:p\.? ?o\.? box|suite|room) \d",
    r", [a-z]{2},? \d{5}\b",
    r"\b(?-i:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b",
]);
static AMOUNT: Patterns = Patterns::new(&[r"(?:\$|£|€) ?\d", r"\d ?(?:€|dollars|euros|pounds)"]);
static FEE: Patterns =
    Patterns::new(&[r"\b(?:fees?|fines?|costs?|charges?|bail|deposit|penalty|paid|filing|cop(?:y|ies))\b"]);
static DEADLINE_OR_CLOSURE: Patterns = Patterns::new(&[
    r"\b(?:within|at least|later than) \w+ (?:\w+ )?(?:days|weeks|months)\b",
    r"\b(?:closed|(?:court\w*|office|building|holiday|weather) closures?|cancell?ed|deadline|no (?:fee|charge))\b",
]);

/// Which facts a piece of furniture is searched for. Each kind includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Worth {
    Nothing,
    /// Where it leads, and none of its words.
    Link,
    /// Where, when and how to reach someone.
    Contact,
    /// A deadline, a closure, or an amount that is called a fee or the like, as a price in a shop's cart is not.
    Fees,
    /// Any amount.
    Terms,
}

impl Worth {
    pub fn is_found_in(self, text: &str) -> bool {
        (self >= Self::Contact && CONTACT.matches(text))
            || (self >= Self::Fees && AMOUNT.matches(text) && (self == Self::Terms || FEE.matches(text)))
            || (self >= Self::Fees && DEADLINE_OR_CLOSURE.matches(text))
    }
}
