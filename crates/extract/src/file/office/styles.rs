//! Named styles, as far as they bear on whether text can be seen.

use std::collections::HashMap;
use std::iter::successors;

use crate::look::Look;

/// Bounds the search of a style's ancestors, which may form a loop.
const MOST_ANCESTORS: usize = 32;

#[derive(Default)]
pub(super) struct Style {
    pub look: Look,
    pub parent: Option<String>,
}

#[derive(Default)]
pub(super) struct Styles(pub HashMap<String, Style>);

impl Styles {
    /// The look of a style, with all that it inherits.
    pub fn look(&self, name: &str) -> Look {
        let lineage = successors(self.0.get(name), |style| self.0.get(style.parent.as_ref()?));
        lineage.take(MOST_ANCESTORS).fold(Look::default(), |look, ancestor| look.based_on(ancestor.look))
    }
}
