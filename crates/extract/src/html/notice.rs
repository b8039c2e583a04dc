//! Recognises what a site shows, with status 200, in place of the page that was asked for.
//!
//! A notice names itself in its heading, or says nothing else. So a page that only tells of a login, a broken link or
//! next week's maintenance is still a page.

use super::dom::{Dom, Node};
use super::names::{has_word, names};
use super::obstacle::{may_be_notice, unknown_sentences, unknown_text};
use super::patterns::Patterns;

/// How many bytes of other text a notice may have beside a heading that only hints at it.
const MAX_UNKNOWN: usize = 200;

static MISSING_HEADING: Patterns = Patterns::new(&[
    r"^(?:(?:oo+ps|sorry|error|http|404|410)\W*)+$",
    r"^(?:(?:oo+ps|sorry|error|http|404|410)\W*)*(?:page |file |document |content |resource )?not found\W*(?:404)?\W*$",
    r"^(?:(?:oo+ps|sorry|error|404)\W*)*(?:th(?:e|at|is) )?page (?:can.{1,4}t be found|does.{1,4}t exist)\W*$",
    r"^(?:(?:error|404)\W*)*(?:p.{1,2}gina )?no encontrad[ao]\W*$",
]);
static MISSING: Patterns = Patterns::new(&[
    r"\b(?:page|file|document|content|resource|url)\b.{0,60}(?:not|n.{1,3}t) (?:be )?(?:found|located|exist)",
    r"\b(?:page|document|content)\b.{0,50}(?:no longer (?:exists|available)|(?:been|was) (?:removed|deleted|unpublished))",
    r"(?:not|n.{1,3}t|unable to) (?:seem to )?(?:find|locate) (?:the |that |this )(?:\w+ )?(?:page|file|document)",
    r"(?:not|n.{1,3}t) (?:seem to )?find what you|nothing was found at this",
    r"p.{1,2}gina.{0,50}no (?:existe|se (?:ha )?encontr|fue encontrada|se pudo encontrar)",
    r"no (?:se )?(?:encontr|pudimos encontrar|pudo encontrar|ha encontrado).{0,6} la p.{1,2}gina",
]);

static LOGIN_HEADING: Patterns = Patterns::new(&[
    r"^(?:[\w'-]+ ){0,3}(?:log|sign)[ -]?(?:in|on)(?: page| required| to (?:continue|your account))?\W*$",
    r"^(?:authentication|authorization|password) required|^(?:401 )?unauthorized\W*$|^protected: ",
    r"^(?:iniciar|inicie|inicio de) sesi.{1,2}n\W*$",
]);
static LOGIN: Patterns = Patterns::new(&[
    r"(?:enter|with) your (?:user ?(?:name|id)|e-?mail(?: address)?) and password|forgot(?:ten)? (?:your )?password",
    r"(?:log|sign)(?:ged|ed)?[ -]?(?:in|on) to (?:continue|your account|(?:view|see|access|read) th(?:is|e) (?:page|content))",
    r"not authori[sz]ed to (?:access|view) this|this (?:content|page|post) is password.protected",
    r"(?:not|n.{1,3}t) have permission to (?:view|see|read) this",
    r"inici\w+ sesi.{1,2}n para (?:continuar|ver|acceder)|usuario y (?:su )?contrase",
]);
/// What a page says about the form for signing in that it has.
static ABOUT_LOGIN: Patterns =
    Patterns::new(&[r"\b(?:log|sign)(?:ged|ed|ging|ing)?[ -]?(?:in|on)\b|\baccounts?\b|help ?desk|sesi.{1,2}n\b"]);

static OUTAGE_HEADING: Patterns = Patterns::new(&[
    r"^(?:\w+ ){0,3}(?:under|for|undergoing) (?:\w+ )?(?:maintenance|construction)\W*$|^maintenance mode",
    r"^(?:\w+ ){0,3}(?:temporarily|service|site|currently) (?:unavailable|offline|down)\W*$|^we.{1,3}ll be (?:right )?back",
    r"^(?:scheduled|planned|(?:web ?)?site|system) maintenance\W*$",
    r"^(?:5\d\d\W*)?(?:(?:internal )?server|runtime|database|application) error\b|^(?:\w+ ){0,2}en mantenimiento",
]);
static OUTAGE: Patterns = Patterns::new(&[
    r"(?:site|page|server|system|portal|service|we)(?: is| are|.{1,3}re) (?:\w+ly |now )?(?:down|offline|unavailable)\b",
    r"(?:site|page|server|system|portal|we)(?: is| are|.{1,3}re) .{0,40}(?:maintenance|being (?:upgraded|updated))",
    r"we(?: are|.{1,3}re) (?:\w+ )?(?:upgrading|updating|improving|working on) (?:our|the|this) (?:web ?)?(?:site|system)",
    r"(?:down|unavailable|offline) (?:for|due to) (?:\w+ )?maintenance\W*(?:$|check|please)|be back (?:online|soon|shortly)",
    r"establishing a database connection|unexpected error|critical error on this|something went wrong",
    r"experiencing technical (?:difficulties|problems)|server is temporarily unable",
    r"(?:sitio|p.{1,2}gina|estamos).{0,40}(?:mantenimiento|fuera de servicio|no est.{1,2} disponible)",
]);
/// Maintenance that is yet to come is news, and what to do if something is missing is advice.
static NOT_NOW: Patterns = Patterns::new(&[
    r"will be (?:\w+ly )?(?:down|unavailable|offline|under)",
    r"\b(?:if|when) (?:an?|the|your) .{0,40}(?:found|located|exist|removed|deleted|down|unavailable)",
]);

/// What these notices go on to say.
static ADVICE: Patterns = Patterns::new(&[
    r"sorry|apolog|inconvenience|patience|check back|come back|be back|try again|urgent|webmaster|disculp|m.{1,2}s tarde",
    r"home ?page|go back|search|spell|mistyped|bookmark|been moved|the (?:address|url|link|menu)|404|p.{1,2}gina de inicio",
    r"password|user ?name|remember me|an account|authori[sz]ed users|contrase",
]);

/// What a page is, if it stands in for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Notice {
    /// It says that there is no such page.
    NotFound,
    /// It asks the visitor to sign in.
    Login,
    /// It says that the site is down or broken.
    Outage,
}

struct Evidence<'a> {
    /// The pieces of the title, and the first heading.
    labels: Vec<&'a str>,
    body: &'a str,
}

impl Evidence<'_> {
    fn is_headed(&self, heading: &Patterns) -> bool {
        self.labels.iter().any(|label| heading.matches(label))
    }

    /// How much it says besides the `notice`.
    fn other_text(&self, notice: &Patterns) -> usize {
        unknown_text(&[notice, &ADVICE], self.body)
    }

    fn is(&self, heading: &Patterns, notice: &Patterns) -> bool {
        match (self.is_headed(heading) || self.is_headed(notice), notice.matches(self.body)) {
            (true, true) => self.other_text(notice) <= MAX_UNKNOWN,
            (true, false) | (false, true) => self.other_text(notice) == 0,
            (false, false) => false,
        }
    }

    /// Whether it gives no figure, and says little, besides what goes with a form for signing in.
    fn is_only_a_form(&self) -> bool {
        let other = unknown_sentences(&[&LOGIN, &ABOUT_LOGIN, &ADVICE], self.body).concat();
        other.len() <= MAX_UNKNOWN / 2 && !other.contains(|c: char| c.is_ascii_digit())
    }

    /// Whether "404" is both its title and its heading, with little under them.
    fn is_only_a_status(&self) -> bool {
        self.labels.iter().filter(|label| **label == "404").count() > 1 && self.other_text(&MISSING) <= MAX_UNKNOWN / 2
    }
}

/// `body` is the page's Markdown without its furniture.
pub(super) fn find(dom: &Dom, title: Option<&str>, body: &str) -> Option<Notice> {
    let heading = body.lines().next().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#'));
    let pieces = title.into_iter().flat_map(|title| title.split(['|', '–', '—', '·', '‹', '»']));
    let labels = pieces.flat_map(|piece| piece.split(" - ")).chain(heading).map(str::trim);
    let page = Evidence { labels: labels.collect(), body };
    let asks_for_password = asks_for(dom, "password");

    if asks_for_password && page.is_headed(&LOGIN_HEADING) {
        return Some(Notice::Login);
    }
    // Such a page may go on to offer the whole site's map.
    if page.labels.iter().any(|label| MISSING_HEADING.matches(label) && is_specific(label)) {
        return Some(Notice::NotFound);
    }
    if !may_be_notice(body) || NOT_NOW.matches(body) {
        return None;
    }
    // Some sites ask for the password only on the next page.
    let has_form = asks_for_password || (page.is_headed(&LOGIN_HEADING) && asks_for(dom, "email"));
    if (has_form && page.is_only_a_form()) || page.is(&LOGIN_HEADING, &LOGIN) {
        Some(Notice::Login)
    } else if page.is_only_a_status() || (MISSING.matches(body) && page.is(&MISSING_HEADING, &MISSING)) {
        Some(Notice::NotFound)
    } else {
        page.is(&OUTAGE_HEADING, &OUTAGE).then_some(Notice::Outage)
    }
}

/// "Error" and "Sorry" head all kinds of page, and "404" may be the number of a rule or a room.
fn is_specific(label: &str) -> bool {
    static SPECIFIC: Patterns = Patterns::new(&[r"found|exist|encontrad|(?:error|http)\W*404|404\W*error"]);
    SPECIFIC.matches(label)
}

/// Whether the page's own content has a field of this type.
fn asks_for(dom: &Dom, kind: &str) -> bool {
    let is_field =
        |node: &Node| node.tag() == "input" && node.attribute("type").is_some_and(|own| own.eq_ignore_ascii_case(kind));
    dom.nodes().filter(is_field).take(8).any(|field| !is_beside_the_content(field))
}

/// Many sites have a small form for signing in on every page, or an unseen one for password managers.
fn is_beside_the_content(field: Node) -> bool {
    static UNSEEN: Patterns = Patterns::new(&[r"display\s*:\s*none"]);
    const PLACES: [&str; 9] = ["header", "footer", "nav", "navbar", "sidebar", "widget", "modal", "dropdown", "popup"];
    let mut containers = field.ancestors().take_while(|outer| !matches!(outer.tag(), "main" | "body"));
    containers.any(|outer| {
        matches!(outer.tag(), "header" | "footer" | "nav" | "aside" | "dialog")
            || outer.attribute("hidden").is_some()
            || outer.attribute("style").is_some_and(|style| UNSEEN.matches(style))
            || names(outer).any(|name| has_word(name, &PLACES))
    })
}
