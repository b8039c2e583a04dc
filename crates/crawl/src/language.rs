//! Telling the links and cookies with which a site switches its language.
//!
//! A crawl follows every link, so it must not let such a link change what other pages say.

use crate::Entry;

/// The languages that public sites offer most. Codes that are also common words or values, as `no` and `id`, are out.
const CODES: &str = "ar bn de en es fa fr hi hmn ht hy it ja km ko lo pa pl pt ro ru so th tl uk ur vi zh";
const NAMES: &str = "english spanish español espanol inglés french français chinese 中文 简体中文 繁體中文 vietnamese việt \
    korean 한국어 russian русский arabic العربية tagalog português deutsch kreyòl հայերեն فارسی 日本語";
const SETTINGS: [&str; 6] = ["lang", "locale", "culture", "idioma", "googtrans", "i18n"];

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// As `es`, `es-MX` or `Spanish`.
fn is_language(value: &str) -> bool {
    let value = value.to_lowercase();
    let (code, region) = value.split_once(['-', '_']).unwrap_or((&value, ""));
    (is_among(CODES, code) && region.len() <= 4) || is_among(NAMES, &value)
}

fn is_setting(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SETTINGS.iter().any(|setting| name.contains(setting))
}

/// Whether a `Set-Cookie` header chooses a language.
pub(crate) fn is_cookie(header: &str) -> bool {
    let pair = header.split(';').next().unwrap_or_default();
    pair.split_once('=').is_some_and(|(name, value)| is_setting(name) || is_language(value.trim()))
}

/// Whether following this link may switch the language, perhaps in the visitor's session on the server.
pub(crate) fn is_link(link: &Entry) -> bool {
    let url = link.target.url();
    let words: Vec<&str> = link.link_text.split_whitespace().collect();
    let is_named = words.len() <= 3 && words.iter().any(|word| is_among(NAMES, &word.to_lowercase()));
    let last_segment = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    is_named
        || is_language(&link.link_text)
        || is_language(last_segment)
        || url.query_pairs().any(|(name, value)| is_setting(&name) || is_language(&value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Target;

    #[test]
    fn a_language_is_known_by_a_name_or_a_value() {
        for header in ["pll_language=es; Path=/", "site=es-MX", "googtrans=/en/vi", ".AspNetCore.Culture=c%3Des"] {
            assert!(is_cookie(header), "{header}");
        }
        for header in ["consent=no", "visit=42; Path=/lang", "session=es-9f8e7d6c5b"] {
            assert!(!is_cookie(header), "{header}");
        }
        let is_switch = |path: &str, text: &str| {
            let target = Target::parse(&format!("http://a.test{path}")).unwrap();
            is_link(&Entry { link_text: text.into(), ..Entry::new(target, 1, None) })
        };
        assert!(is_switch("/set?to=es", "") && is_switch("/language/vi/", "") && is_switch("/set/2", "En Español"));
        assert!(!is_switch("/es/jurado", "Jurado") && !is_switch("/help", "Help for people who speak little English"));
    }
}
