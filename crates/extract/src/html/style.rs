//! The little of CSS that tells whether text shows: an element's own `style`, and the plainest rules of the page's
//! own style sheets.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::dom::{Dom, Node};
use crate::look::{Colour, Look, Rgb};
use crate::symbols::Face;

/// An offset of this many pixels puts an element off any screen.
const OFF_SCREEN: f64 = -999.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub look: Look,
    /// Whether it takes the element off the page, as a closed panel is too.
    pub is_folded: Option<bool>,
    /// Whether it has no opacity, as an element has before it fades in.
    pub is_faded: Option<bool>,
    /// Whether it lifts the element over others, whose colours are then behind it.
    pub is_lifted: Option<bool>,
    /// Whether it gives the element a box of its own, and each of its children one.
    pub is_box: Option<bool>,
    pub has_boxes: Option<bool>,
}

impl Style {
    /// This style, with its gaps filled from one that it overrides.
    fn over(self, earlier: Self) -> Self {
        Self {
            look: self.look.based_on(earlier.look),
            is_folded: self.is_folded.or(earlier.is_folded),
            is_faded: self.is_faded.or(earlier.is_faded),
            is_lifted: self.is_lifted.or(earlier.is_lifted),
            is_box: self.is_box.or(earlier.is_box),
            has_boxes: self.has_boxes.or(earlier.has_boxes),
        }
    }

    fn parse(declarations: &str) -> Self {
        let mut style = Self::default();
        let declarations = declarations.to_ascii_lowercase();
        let mut is_flat = false;
        let mut is_cropped = false;
        for (property, value) in declarations.split(';').filter_map(|declaration| declaration.split_once(':')) {
            let value = value.trim().trim_end_matches("!important").trim_end();
            let number = || value.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%').parse::<f64>().ok();
            match property.trim() {
                "display" => {
                    style.is_folded = Some(value == "none");
                    style.is_box = Some(matches!(value, "block" | "flex" | "grid" | "table-cell" | "table-row"));
                    style.has_boxes = Some(value.ends_with("flex") || value.ends_with("grid"));
                }
                "visibility" if matches!(value, "hidden" | "collapse") => style.is_folded = Some(true),
                "left" | "top" | "text-indent" | "margin-left"
                    if number().is_some_and(|offset| offset <= OFF_SCREEN) =>
                {
                    style.is_folded = Some(true);
                }
                "height" | "max-height" | "width" => is_flat |= number() == Some(0.0),
                "overflow" => is_cropped = value == "hidden",
                "opacity" => style.is_faded = Some(number() == Some(0.0)),
                "position" => style.is_lifted = Some(matches!(value, "absolute" | "fixed")),
                "font-size" => {
                    let is_absolute = value.ends_with("px") || value.ends_with("pt");
                    style.look.size = Some(number().filter(|&size| is_absolute || size == 0.0).unwrap_or(f64::MAX));
                }
                "vertical-align" => style.look.is_raised = Some(matches!(value, "super" | "top" | "text-top")),
                "font-family" => style.look.face = Some(Face::named(value)),
                "color" => style.look.ink = Some(colour(value)),
                "background" | "background-color" => style.look.ground = Some(colour(value)),
                "background-image" | "text-shadow" | "box-shadow" if value != "none" => {
                    style.look.highlight = Some(Colour::Unknown);
                }
                _ => {}
            }
        }
        if is_flat && is_cropped && !declarations.contains("padding") {
            style.is_folded = Some(true);
        }
        // Text that is cut out of its background has no colour of its own.
        if declarations.contains("background-clip") || declarations.contains("text-stroke") {
            style.look.ink = Some(Colour::Unknown);
        }
        style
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

/// Declarations, which are parsed when an element first needs them. Most of a sheet is never used.
type Rule<'a> = (&'a str, OnceCell<Style>);

const TAGS: usize = 0;
const CLASSES: usize = 1;
const IDS: usize = 2;

/// The rules whose selector is one class, one id or one tag.
#[derive(Default)]
pub(super) struct Rules<'a> {
    /// By tag, by class and by id. `None` where another rule names the same thing, and may undo this one.
    by_name: [HashMap<&'a str, Option<Rule<'a>>>; 3],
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
        let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        let (kind, name) = split_sign(selector);
        let mut is_understood = false;
        if !is_conditional && name.chars().all(is_name) {
            let rule = self.by_name[kind].entry(name).and_modify(|rule| *rule = None);
            is_understood = rule.or_insert(Some((declarations, OnceCell::new()))).is_some();
        } else {
            for (start, _) in selector.match_indices(['.', '#']) {
                let (kind, rest) = split_sign(&selector[start..]);
                self.by_name[kind].insert(rest.split(|c| !is_name(c)).next().unwrap_or(rest), None);
            }
        }
        if !is_understood && !self.has_other_colours {
            self.has_other_colours = declarations.contains("background") || declarations.contains("color");
        }
    }

    pub fn style(&self, node: Node) -> Style {
        let mut style = Style::default();
        let attribute = |name| node.attribute(name).map(|value| colour(&value.to_ascii_lowercase()));
        style.look.ink = attribute("color").or((node.tag() == "a").then_some(Colour::Unknown));
        style.look.ground = node.attribute("background").map(|_| Colour::Unknown).or_else(|| attribute("bgcolor"));
        style.look.face = node.attribute("face").map(Face::named);
        style.is_folded = node.attribute("hidden").map(|until| until != "until-found");
        let classes =
            node.attribute("class").unwrap_or_default().split_ascii_whitespace().map(|class| (CLASSES, class));
        let names = [(TAGS, node.tag())].into_iter().chain(classes).chain(node.attribute("id").map(|id| (IDS, id)));
        for (declarations, parsed) in names.filter_map(|(kind, name)| self.by_name[kind].get(name)?.as_ref()) {
            style = parsed.get_or_init(|| Style::parse(declarations)).over(style);
        }
        node.attribute("style").map_or(style, |declarations| Style::parse(declarations).over(style))
    }
}

/// What kind of name a selector starts with, and the rest from that name on.
fn split_sign(selector: &str) -> (usize, &str) {
    match selector.split_at_checked(1) {
        Some((".", rest)) => (CLASSES, rest),
        Some(("#", rest)) => (IDS, rest),
        _ => (TAGS, selector),
    }
}
