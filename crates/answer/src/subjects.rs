//! What a question is about.

/// Words that point back at something already said.
pub const POINTERS: &str =
    "it its that this they them those these there one ones eso esto ello ese esa esos esas allí ahí";
/// Terms that ask about something without naming it.
const GENERIC: &str = "much mani long take cost price fee open close get pay paid need bring appli file charg free \
    onlin hour time cuesta cuestan tarda dura abr pago pagar llevar traer";

/// Whether a word is in a list that is separated by spaces.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn names_something(term: &str) -> bool {
    !is_in(GENERIC, term) && !is_in(POINTERS, term)
}

/// The terms of a question that name something.
pub fn subjects(question: &str) -> Vec<String> {
    citewell_search::terms(question).into_iter().filter(|term| names_something(term)).collect()
}
