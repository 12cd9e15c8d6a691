//! Which warnings are shown, and which are errors.

use hashbrown::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningLevel {
    Ignored,
    Warning,
    Error,
}

/// The warnings that are off by default, each with the flag that turns it on. GCC decides both.
const GROUPS: &[(&str, &str)] = &[
    ("address", "all"),
    ("array-bounds", "all"),
    ("dangling-else", "parentheses"),
    ("empty-body", "extra"),
    ("format", "all"),
    ("format-extra-args", "format"),
    ("format-security", ""),
    ("missing-prototypes", ""),
    ("old-style-definition", ""),
    ("parentheses", "all"),
    ("pedantic", ""),
    ("pointer-arith", "pedantic"),
    ("pointer-sign", "all"),
    ("return-type", "all"),
    ("shadow", ""),
    ("sign-compare", "extra"),
    ("switch", "all"),
    ("type-limits", "extra"),
    ("undef", ""),
    ("uninitialized", "all"),
    ("unknown-pragmas", "all"),
    ("unused", "all"),
    ("unused-but-set-variable", "unused"),
    ("unused-function", "unused"),
    ("unused-label", "unused"),
    ("unused-parameter", "extra"),
    ("unused-value", "unused"),
    ("unused-variable", "unused"),
    ("vla", ""),
];

/// The warning flags of a command line.
#[derive(Clone, Debug, Default)]
pub struct WarningPolicy {
    silent: bool,
    all_errors: bool,
    enabled: HashMap<String, bool>,
    errors: HashMap<String, bool>,
}

impl WarningPolicy {
    /// Applies `-w`, `-pedantic`, `-pedantic-errors` or a `-W` flag. Returns false for any other text.
    pub fn apply_flag(&mut self, flag: &str) -> bool {
        match flag {
            "-w" => self.silent = true,
            "-W" => return self.apply_flag("-Wextra"),
            "-Werror" => self.all_errors = true,
            "-Wno-error" => self.all_errors = false,
            "-pedantic" => return self.apply_flag("-Wpedantic"),
            "-pedantic-errors" => return self.apply_flag("-Werror=pedantic"),
            _ => {
                let Some(name) = flag.strip_prefix("-W") else { return false };
                if let Some(name) = name.strip_prefix("error=").or_else(|| name.strip_prefix("error-")) {
                    self.enabled.insert(name.into(), true);
                    self.errors.insert(name.into(), true);
                } else if let Some(name) = name.strip_prefix("no-error=") {
                    self.errors.insert(name.into(), false);
                } else if let Some(name) = name.strip_prefix("no-") {
                    self.enabled.insert(name.into(), false);
                } else {
                    let (name, level) = name.split_once('=').unwrap_or((name, "1"));
                    self.enabled.insert(name.into(), level != "0");
                }
            }
        }
        true
    }

    /// Sets one warning or group, as a diagnostic pragma does.
    pub fn set(&mut self, name: &str, level: WarningLevel) {
        self.enabled.insert(name.into(), level != WarningLevel::Ignored);
        self.errors.insert(name.into(), level == WarningLevel::Error);
    }

    pub fn level(&self, name: &str) -> WarningLevel {
        let family = || std::iter::successors(Some(name), |name| group_of(name));
        let chosen = |table: &HashMap<String, bool>| family().find_map(|name| table.get(name).copied());
        if self.silent || !chosen(&self.enabled).unwrap_or_else(|| group_of(name).is_none()) {
            WarningLevel::Ignored
        } else if chosen(&self.errors).unwrap_or(self.all_errors) {
            WarningLevel::Error
        } else {
            WarningLevel::Warning
        }
    }

    pub(crate) fn warns_in_system_headers(&self) -> bool {
        self.enabled.get("system-headers") == Some(&true)
    }
}

fn group_of(name: &str) -> Option<&'static str> {
    GROUPS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}
