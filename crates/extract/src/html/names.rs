//! The words in `class` and `id` attributes, which is where authors say what an element is for.

use super::dom::Node;

/// The names of an element: its id and each of its classes.
pub(super) fn names(node: Node<'_>) -> impl Iterator<Item = &str> {
    ["class", "id"].into_iter().filter_map(move |name| node.attribute(name)).flat_map(str::split_ascii_whitespace)
}

/// Splits `ctl00_LeftNav` into `ctl`, `Left` and `Nav`.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(|byte| byte.is_ascii_alphabetic())?..];
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let length = capitals + rest.bytes().skip(capitals).take_while(u8::is_ascii_lowercase).count();
        let (word, after) = rest.split_at(length);
        rest = after;
        Some(word)
    })
}

/// Whether one of the words of `name` is among `wanted`, in any case.
pub(super) fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).any(|word| wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted)))
}
