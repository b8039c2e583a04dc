//! The named colours of an Office theme.

use std::collections::HashMap;

use super::xml::{self, Path};
use crate::ExtractError;
use crate::look::Colour;

/// The names by which slides refer to a theme's colours, and the colours that they mean unless a master says otherwise.
const ROLES: [(&str, &str); 4] = [("bg1", "lt1"), ("tx1", "dk1"), ("bg2", "lt2"), ("tx2", "dk2")];

pub(super) struct Theme(HashMap<String, Colour>);

impl Theme {
    /// Either part may be empty.
    pub fn read(xml: &str, master: &str) -> Result<Self, ExtractError> {
        let mut theme = Self(HashMap::from([("lt1".into(), Colour::WHITE), ("dk1".into(), Colour::BLACK)]));
        xml::each(xml, &[], |path| {
            if path.name_at(2) == "clrScheme" && path.name_at(3) == "themeElements" {
                theme.0.insert(path.name_at(1).into(), theme.colour(path));
            }
        })?;
        for (role, usual) in ROLES {
            theme.0.insert(role.into(), theme.named(usual));
        }
        xml::each(master, &["clrMap"], |map| {
            for (role, _) in ROLES {
                theme.0.insert(role.into(), theme.named(&map.attribute(role).unwrap_or_default()));
            }
        })?;
        Ok(theme)
    }

    pub fn named(&self, name: &str) -> Colour {
        self.0.get(name).copied().unwrap_or(Colour::Unknown)
    }

    /// The colour that the innermost element states, in DrawingML.
    pub fn colour(&self, path: &Path<'_>) -> Colour {
        let attribute = |name| path.attribute(name).unwrap_or_default();
        match path.name() {
            "srgbClr" => Colour::from_hex(&attribute("val")),
            "sysClr" => Colour::from_hex(&attribute("lastClr")),
            "prstClr" => Colour::from_name(&attribute("val")),
            "schemeClr" => self.named(&attribute("val")),
            _ => Colour::Unknown,
        }
    }
}
