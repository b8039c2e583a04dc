//! Whether a question is in Spanish. A few words are too little for statistics to tell the languages apart.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::LazyLock;

use crate::glossary::{SPANISH, english_words};
use crate::words::split;

/// People who write Spanish borrow English nouns, and the other way round, but not these.
const SPANISH_GRAMMAR: &str = "qué que cómo como cuál cual cuáles cuales cuándo cuando cuánto cuanto cuánta cuántos \
    cuantos cuántas dónde donde quién quien puedo tengo necesito quiero debo para por una es está hay mi y en el hola \
    de del la las los un se";
const ENGLISH_GRAMMAR: &str = "what how when where who which why the is are do does can i my to of for and in you it";

static ENGLISH_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| english_words().collect());

/// Whether a question is in Spanish: by its grammar words or, if those do not tell, by its other words.
pub fn is_spanish(text: &str) -> bool {
    let lower = text.to_lowercase();
    let count = |known: &str| split(&lower).filter(|word| known.split(' ').any(|listed| listed == *word)).count();
    match count(SPANISH_GRAMMAR).cmp(&count(ENGLISH_GRAMMAR)) {
        _ if text.contains('¿') => true,
        Ordering::Equal => has_more_spanish(text),
        more_or_less => more_or_less.is_gt(),
    }
}

/// Names do not count: many a county has a Spanish one.
fn has_more_spanish(text: &str) -> bool {
    let has_names = text.chars().skip(1).any(char::is_uppercase);
    let words = split(text).filter(|word| !has_names || !word.contains(char::is_uppercase)).map(str::to_lowercase);
    let (english, other): (Vec<_>, Vec<_>) = words.partition(|word| is_english(word));
    let spanish = |words: &[String]| words.iter().filter(|word| SPANISH.lists(word)).count();
    !other.is_empty() && spanish(&other) > english.len() - spanish(&english)
}

fn is_english(word: &str) -> bool {
    let bases = ["s", "es", "d", "ed"].into_iter().filter_map(|ending| word.strip_suffix(ending));
    bases.filter(|base| base.len() > 2).chain([word]).any(|base| ENGLISH_WORDS.contains(base))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_questions_are_told_apart() {
        let spanish =
            ["cuanto cuesta un divorcio", "¿Horario?", "servicio de jurado", "Desalojo", "cómo pido child support"];
        for question in spanish {
            assert!(is_spanish(question), "{question}");
        }
        let english = [
            "Where is the Los Angeles court?",
            "pro se divorce forms for my case",
            "parking",
            "fines",
            "Santa Clara",
            "CASA program",
        ];
        for question in english {
            assert!(!is_spanish(question), "{question}");
        }
    }
}
