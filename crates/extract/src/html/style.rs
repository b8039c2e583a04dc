//! The little of CSS that tells whether text shows: an element's own `style`, and the plainest rules of the page's
//! own style sheets.

use std::collections::HashMap;

use super::dom::{Dom, Node};
use crate::look::{Colour, Look, Rgb};

/// An offset of this many pixels puts an element off any screen.
const OFF_SCREEN: f64 = -999.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub look: Look,
    /// Whether it takes the element off the page, as a closed panel is too.
    pub is_folded: Option<bool>,
    /// Whether it has no opacity, as an element has before it fades in.
    pub is_faded: bool,
    /// Whether it lifts the element over others, whose colours are then behind it.
    pub is_lifted: bool,
}

impl Style {
    fn apply(&mut self, declarations: &str) {
        let declarations = declarations.to_ascii_lowercase();
        let mut is_flat = false;
        let mut is_cropped = false;
        for (property, value) in declarations.split(';').filter_map(|declaration| declaration.split_once(':')) {
            let value = value.trim().trim_end_matches("!important").trim_end();
            let number = || value.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%').parse::<f64>().ok();
            match property.trim() {
                "display" => self.is_folded = Some(value == "none"),
                "visibility" if matches!(value, "hidden" | "collapse") => self.is_folded = Some(true),
                "left" | "top" | "text-indent" | "margin-left"
                    if number().is_some_and(|offset| offset <= OFF_SCREEN) =>
                {
                    self.is_folded = Some(true);
                }
                "height" | "max-height" | "width" => is_flat |= number() == Some(0.0),
                "overflow" => is_cropped = value == "hidden",
                "opacity" => self.is_faded = number() == Some(0.0),
                "position" => self.is_lifted = matches!(value, "absolute" | "fixed"),
                "font-size" => {
                    let is_absolute = value.ends_with("px") || value.ends_with("pt");
                    self.look.size = Some(number().filter(|&size| is_absolute || size == 0.0).unwrap_or(f64::MAX));
                }
                "color" => self.look.ink = Some(colour(value)),
                "background" | "background-color" => self.look.ground = Some(colour(value)),
                "background-image" | "text-shadow" | "box-shadow" if value != "none" => {
                    self.look.highlight = Some(Colour::Unknown);
                }
                _ => {}
            }
        }
        if is_flat && is_cropped && !declarations.contains("padding") {
            self.is_folded = Some(true);
        }
        // Text that is cut out of its background has no colour of its own.
        if declarations.contains("background-clip") || declarations.contains("text-stroke") {
            self.look.ink = Some(Colour::Unknown);
        }
    }
}

fn colour(value: &str) -> Colour {
    let Some(arguments) = value.strip_prefix("rgb").and_then(|rest| rest.split_once('(')?.1.strip_suffix(')')) else {
        return Colour::from_name(value);
    };
    let numbers =
        arguments.split([',', ' ', '/']).filter(|number| !number.is_empty()).map(|number| number.parse().ok());
    match numbers.collect::<Option<Vec<f32>>>().as_deref() {
        Some(&[red, green, blue] | &[red, green, blue, 1.0]) => {
            Colour::Plain(Rgb([red as u8, green as u8, blue as u8]))
        }
        Some(&[_, _, _, 0.0]) => Colour::Clear,
        _ => Colour::Unknown,
    }
}

/// The rules whose selector is one class, one id or one tag.
#[derive(Default)]
pub(super) struct Rules<'a> {
    /// `None` where another rule names the same thing, and may undo this one.
    by_selector: HashMap<&'a str, Option<&'a str>>,
    /// Whether rules that are not understood here may colour the page.
    pub has_other_colours: bool,
}

impl<'a> Rules<'a> {
    pub fn of(dom: &'a Dom) -> Self {
        let is_linked_sheet =
            |node: Node| node.tag() == "link" && node.attribute("rel").is_none_or(|kind| kind.contains("stylesheet"));
        let mut rules = Self { has_other_colours: dom.nodes().any(is_linked_sheet), ..Self::default() };
        for sheet in dom.nodes().filter(|node| node.tag() == "style") {
            let is_conditional = sheet.attribute("media").is_some_and(|media| !matches!(media, "all" | "screen"));
            sheet.texts().for_each(|text| rules.add_sheet(text, usize::from(is_conditional)));
        }
        rules
    }

    /// `depth` counts the conditions, such as `@media`, around the rule in hand.
    fn add_sheet(&mut self, sheet: &'a str, mut depth: usize) {
        self.has_other_colours |= sheet.contains("@import");
        for rule in sheet.split('}') {
            let Some((head, declarations)) = rule.rsplit_once('{') else {
                depth = depth.saturating_sub(1);
                continue;
            };
            depth += head.matches('{').count();
            let selectors = head.rsplit(['{', ';']).next().unwrap_or(head);
            for selector in selectors.rsplit("*/").next().unwrap_or(selectors).split(',') {
                self.add_rule(selector.trim(), declarations, depth > 0);
            }
        }
    }

    fn add_rule(&mut self, selector: &'a str, declarations: &'a str, is_conditional: bool) {
        let is_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
        let is_plain = !is_conditional && selector.strip_prefix(['.', '#']).unwrap_or(selector).chars().all(is_name);
        let is_repeated = is_plain && self.by_selector.contains_key(selector);
        self.has_other_colours |=
            (!is_plain || is_repeated) && (declarations.contains("background") || declarations.contains("color"));
        if is_plain {
            self.by_selector.insert(selector, Some(declarations).filter(|_| !is_repeated));
            return;
        }
        for (start, _) in selector.match_indices(['.', '#']) {
            let length = selector[start + 1..].find(|c| !is_name(c)).unwrap_or(selector.len() - start - 1);
            self.by_selector.insert(&selector[start..=start + length], None);
        }
    }

    pub fn style(&self, node: Node) -> Style {
        let mut style = Style::default();
        let attribute = |name| node.attribute(name).map(|value| colour(&value.to_ascii_lowercase()));
        style.look.ink = attribute("color").or((node.tag() == "a").then_some(Colour::Unknown));
        style.look.ground = node.attribute("background").map(|_| Colour::Unknown).or_else(|| attribute("bgcolor"));
        style.is_folded = node.attribute("hidden").map(|until| until != "until-found");
        if !self.by_selector.is_empty() {
            let classes = node.attribute("class").unwrap_or_default().split_ascii_whitespace();
            let named = classes.map(|class| format!(".{class}")).chain(node.attribute("id").map(|id| format!("#{id}")));
            for selector in [node.tag().to_owned()].into_iter().chain(named) {
                self.by_selector.get(&*selector).copied().flatten().into_iter().for_each(|rule| style.apply(rule));
            }
        }
        node.attribute("style").into_iter().for_each(|declarations| style.apply(declarations));
        style
    }
}
