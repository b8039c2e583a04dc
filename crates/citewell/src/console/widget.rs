//! Serving the widget. Its source is ES modules, but a site gets one classic script: one tag, and one request.

use std::sync::LazyLock;

use axum::http::header::ACCESS_CONTROL_ALLOW_ORIGIN;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use regex::Regex;

use super::assets::{self, Asset};
use crate::api::{ApiError, Id};

/// The modules of `web/widget/`, each after those that it imports. Once joined they share one scope, so no two may
/// declare the same name at their top level.
const MODULES: [&str; 9] = ["tag", "dom", "labels", "server", "links", "reply", "styles", "panel", "main"];

/// Imports, the word `export`, and comments that have their lines to themselves.
static FOR_THE_SOURCE_ALONE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^import [^;]*;|^export |^ *//.*|^ */\*(?s:.*?)\*/").expect("a valid pattern"));

static SCRIPT: LazyLock<Asset> = LazyLock::new(build);

fn build() -> Asset {
    let sources = MODULES.map(|name| Asset::read(&format!("widget/{name}.js")).expect("a module of the widget"));
    let script = join(&sources.iter().map(Asset::text).collect::<String>());
    Asset::new("text/javascript", script.into_bytes())
}

fn join(modules: &str) -> String {
    let code = FOR_THE_SOURCE_ALONE.replace_all(modules, "");
    let lines: Vec<&str> = code.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    format!("(() => {{\n\"use strict\";\n{}\n}})();\n", lines.join("\n"))
}

pub async fn script(headers: HeaderMap) -> Response {
    // A debug build reads the modules from disk, where they may have changed.
    if cfg!(debug_assertions) { build() } else { SCRIPT.clone() }.reply_to(&headers)
}

/// The widget's own words in one language. They need no key, so that even a wrong key is explained in that language.
pub async fn labels(Id(file): Id<String>, headers: HeaderMap) -> Result<Response, ApiError> {
    let mut response = assets::serve(&format!("widget/labels/{file}"), &headers)?;
    response.headers_mut().insert(ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    Ok(response)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_keeps_the_code_and_nothing_else() {
        let modules = r#"// What it is for.
import {
  a,
} from "./a.js";

/**
 * Why.
 */
export function b() {
  /** @type {string} */
  const c = "https://example.gov/* export ";
  return /** @type {number} */ (a);
}
"#;
        let code = "function b() {\nconst c = \"https://example.gov/* export \";\nreturn /** @type {number} */ (a);\n}";
        assert_eq!(join(modules), format!("(() => {{\n\"use strict\";\n{code}\n}})();\n"));
    }
}
