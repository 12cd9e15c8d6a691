//! Limits on macro expansion, which can take time and memory exponential in the size of the source.

use source::Span;

use crate::state::Preprocessor;
use crate::token::TokenKind;

/// Every expansion is remembered for diagnostics.
const EXPANSION_LIMIT: usize = 30_000_000;
/// For the tokens that macros add to the output.
const OUTPUT_LIMIT: usize = 30_000_000;
/// For the tokens of one argument or replacement, of which several copies are held.
const LENGTH_LIMIT: usize = 8_000_000;
/// For the tokens of all arguments and replacement lists, which cost time even if they come to nothing.
const HANDLED_LIMIT: usize = 1_000_000_000;

#[derive(Default)]
pub(crate) struct Usage {
    expansions: usize,
    output: usize,
    handled: usize,
}

impl Preprocessor<'_> {
    #[inline]
    pub(crate) fn count_expansion(&mut self, tokens: usize, span: Span) {
        self.usage.expansions += 1;
        self.usage.handled += tokens;
        self.check(self.usage.expansions, EXPANSION_LIMIT, "macro calls", span);
        self.check(self.usage.handled, HANDLED_LIMIT, "intermediate tokens", span);
    }

    /// Counts the token that has just been read, if it comes from a macro.
    #[inline]
    pub(crate) fn count_output(&mut self, span: Span) {
        if self.pending.first().is_some_and(|token| token.kind == TokenKind::EndOfMacro) {
            self.usage.output += 1;
            self.check(self.usage.output, OUTPUT_LIMIT, "tokens", span);
        }
    }

    #[inline]
    pub(crate) fn check_length(&mut self, tokens: usize, span: Span) {
        self.check(tokens, LENGTH_LIMIT, "tokens in one call", span);
    }

    #[inline]
    fn check(&mut self, count: usize, limit: usize, what: &str, span: Span) {
        if count > limit {
            self.over_limit(limit, what, span);
        }
    }

    #[cold]
    fn over_limit(&mut self, limit: usize, what: &str, span: Span) {
        self.fatal(span, format!("macro expansion produces more than {limit} {what}"));
    }
}
