//! A test file and the expectations written in it.

use std::path::PathBuf;

pub type Outcome<T = ()> = Result<T, String>;

pub struct Case {
    pub path: PathBuf,
    pub text: String,
}

impl Case {
    pub fn read(path: PathBuf) -> Outcome<Case> {
        let bytes = std::fs::read(&path).map_err(|error| error.to_string())?;
        Ok(Case { path, text: String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into() })
    }

    /// What follows `// key:` on each line that starts with it.
    pub fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let value =
            move |line: &'a str| line.trim_start().strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(':');
        self.text.lines().filter_map(value).map(str::trim)
    }

    pub fn words<'a>(&'a self, key: &'a str) -> Vec<&'a str> {
        self.values(key).flat_map(str::split_whitespace).collect()
    }

    pub fn is_in(&self, directory: &str) -> bool {
        self.path.iter().any(|component| component == directory)
    }

    /// Compares output with the `.stdout` file beside the test, and with its `check` and `check-not` lines.
    /// Returns whether there was anything to compare with.
    pub fn check_output(&self, output: &str) -> Outcome<bool> {
        let path = self.path.with_extension("stdout");
        if path.exists() && std::env::var_os("UPDATE_EXPECT").is_some() {
            std::fs::write(&path, output).map_err(|error| error.to_string())?;
        }
        let expected = std::fs::read(&path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        if let Some(expected) = expected.as_ref().filter(|expected| *expected != output) {
            return Err(format!("expected:\n{expected}\nfound:\n{output}"));
        }
        let pattern = |text| regex_lite::Regex::new(text).map_err(|error| error.to_string());
        let mut rest = output;
        for check in self.values("check") {
            rest =
                &rest[pattern(check)?.find(rest).ok_or_else(|| format!("no '{check}' in:\n{rest}"))?.end()..];
        }
        for check in self.values("check-not") {
            if let Some(found) = pattern(check)?.find(output) {
                return Err(format!("'{}' is in:\n{output}", found.as_str()));
            }
        }
        Ok(expected.is_some() || self.values("check").next().is_some())
    }
}
