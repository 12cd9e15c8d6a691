//! Errors and warnings, and the list that collects them.

use crate::{SourceMap, Span, WarningLevel, WarningPolicy, render};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    /// The name of the warning's flag, without `-W`. Empty for errors, and for warnings without a flag.
    pub flag: &'static str,
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub helps: Vec<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        let (labels, notes, helps) = Default::default();
        Diagnostic {
            severity: Severity::Error,
            span,
            message: message.into(),
            flag: "",
            labels,
            notes,
            helps,
        }
    }

    /// `flag` is GCC's name for the warning, such as `unused-variable`.
    pub fn warning(span: Span, flag: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, flag, ..Diagnostic::error(span, message) }
    }

    /// A remark that stands alone and is never an error.
    pub fn remark(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Note, ..Diagnostic::error(span, message) }
    }

    /// Marks a second place, or puts words under the first when `span` is the diagnostic's own.
    #[must_use]
    pub fn label(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.labels.push((span, message.into()));
        self
    }

    #[must_use]
    pub fn note(mut self, message: impl Into<String>) -> Diagnostic {
        self.notes.push(message.into());
        self
    }

    #[must_use]
    pub fn help(mut self, message: impl Into<String>) -> Diagnostic {
        self.helps.push(message.into());
        self
    }
}

/// The diagnostics of one compilation, after the warning policy has had its say.
#[derive(Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    policy: WarningPolicy,
    /// The policy after each diagnostic pragma, with the pragma's place in reading order.
    changes: Vec<(Vec<u32>, WarningPolicy)>,
    pushed: Vec<WarningPolicy>,
    /// With every warning on that some pragma turns on.
    raised: Option<WarningPolicy>,
}

impl Diagnostics {
    pub fn new() -> Diagnostics {
        Diagnostics::default()
    }

    pub fn with_policy(policy: WarningPolicy) -> Diagnostics {
        Diagnostics { policy, ..Diagnostics::default() }
    }

    /// The policy of the command line.
    pub fn policy_mut(&mut self) -> &mut WarningPolicy {
        &mut self.policy
    }

    /// Adds a diagnostic under the command line's policy. Use [`Diagnostics::report`] for a warning that
    /// system headers and diagnostic pragmas should be able to silence.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let level = self.policy.level(diagnostic.flag);
        self.add(diagnostic, level);
    }

    /// Adds a diagnostic under the policy that holds at its place in the source.
    pub fn report(&mut self, map: &SourceMap, diagnostic: Diagnostic) {
        let level = self.level_at(map, diagnostic.span, diagnostic.flag);
        self.add(diagnostic, level);
    }

    /// What a warning with this flag would become at `span`.
    pub fn level_at(&self, map: &SourceMap, span: Span, flag: &str) -> WarningLevel {
        if !self.may_warn(flag) {
            return WarningLevel::Ignored;
        }
        let mut policy = &self.policy;
        if !self.changes.is_empty() {
            let key = map.reading_order(span);
            let before = &self.changes[..self.changes.partition_point(|change| change.0 <= key)];
            policy = before.last().map_or(policy, |change| &change.1);
        }
        let level = policy.level(flag);
        // `#warning` is meant for whoever includes the header.
        let quiet = || flag != "cpp" && map.is_system_header(span) && !policy.warns_in_system_headers();
        if level != WarningLevel::Ignored && quiet() { WarningLevel::Ignored } else { level }
    }

    /// Whether a warning may be shown anywhere, so that a check can be skipped when it cannot.
    pub fn may_warn(&self, flag: &str) -> bool {
        self.raised.iter().chain([&self.policy]).any(|policy| policy.level(flag) != WarningLevel::Ignored)
    }

    fn add(&mut self, mut diagnostic: Diagnostic, level: WarningLevel) {
        if diagnostic.severity == Severity::Warning {
            match level {
                WarningLevel::Ignored => return,
                WarningLevel::Warning => {}
                WarningLevel::Error => diagnostic.severity = Severity::Error,
            }
        }
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        self.list.push(diagnostic);
    }

    fn latest_policy(&self) -> WarningPolicy {
        self.changes.last().map_or(&self.policy, |change| &change.1).clone()
    }

    /// `#pragma GCC diagnostic push`.
    pub fn pragma_push(&mut self) {
        self.pushed.push(self.latest_policy());
    }

    /// `#pragma GCC diagnostic pop`. Without a push it restores the command line's policy.
    pub fn pragma_pop(&mut self, map: &SourceMap, at: Span) {
        let policy = self.pushed.pop().unwrap_or_else(|| self.policy.clone());
        self.changes.push((map.reading_order(at), policy));
    }

    /// `#pragma GCC diagnostic ignored`, `warning` or `error`.
    pub fn pragma_set(&mut self, map: &SourceMap, at: Span, flag: &str, level: WarningLevel) {
        let mut policy = self.latest_policy();
        policy.set(flag, level);
        if level != WarningLevel::Ignored {
            self.raised.get_or_insert_default().set(flag, level);
        }
        self.changes.push((map.reading_order(at), policy));
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }

    /// Every diagnostic as `file:line:column: error: message` and an excerpt, in the order reported.
    pub fn render(&self, map: &SourceMap) -> String {
        render::render(&self.list, map)
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}
