//! `-ffile-prefix-map` and its family: other names for directories, so that builds are reproducible.

use std::borrow::Cow;

/// Old and new prefixes. The last that fits a path applies.
#[derive(Clone, Debug, Default)]
pub struct PrefixMap(pub Vec<(String, String)>);

impl PrefixMap {
    pub fn apply<'p>(&self, path: &'p str) -> Cow<'p, str> {
        let renamed =
            self.0.iter().rev().find_map(|(old, new)| Some(format!("{new}{}", path.strip_prefix(old)?)));
        renamed.map_or(path.into(), Cow::Owned)
    }
}
