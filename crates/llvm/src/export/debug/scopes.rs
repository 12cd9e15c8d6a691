//! Finds the innermost scope around a place in the source.

use source::{SourceMap, Span};

pub struct Scope {
    /// In a file: all the scopes that one macro call makes are one.
    pub span: Span,
    pub parent: Option<usize>,
}

/// In order of their starts, each after those around it.
pub struct Scopes(pub Vec<Scope>);

impl Scopes {
    pub fn new(spans: &[Span], sources: &SourceMap) -> Scopes {
        let mut spans: Vec<_> = spans.iter().map(|&span| sources.outermost(span)).collect();
        spans.sort_by_key(|span| (span.lo, std::cmp::Reverse(span.hi)));
        spans.dedup();
        let mut scopes = Scopes(Vec::new());
        for span in spans {
            let parent = scopes.at(span.lo);
            scopes.0.push(Scope { span, parent });
        }
        scopes
    }

    fn at(&self, position: u32) -> Option<usize> {
        let last = self.0.partition_point(|scope| scope.span.lo <= position).checked_sub(1);
        std::iter::successors(last, |&index| self.0[index].parent)
            .find(|&index| position < self.0[index].span.hi)
    }

    /// Text that is included into a function is in the scope of its `#include`.
    pub fn around(&self, span: Span, sources: &SourceMap) -> Option<usize> {
        let mut places = std::iter::once(span).chain(sources.include_chain(span));
        places.find_map(|span| self.at(sources.outermost(span).lo))
    }
}
