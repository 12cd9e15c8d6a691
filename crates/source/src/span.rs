//! A range of positions.

/// A half-open range of positions. The default span is no location.
///
/// The two ends may lie in different files or macro expansions, so they are not ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub lo: u32,
    pub hi: u32,
}

impl Span {
    pub const NONE: Span = Span { lo: 0, hi: 0 };

    #[inline]
    pub fn is_none(self) -> bool {
        self.lo == 0
    }

    /// From the start of `self` to the end of `end`.
    #[inline]
    #[must_use]
    pub fn to(self, end: Span) -> Span {
        match (self.is_none(), end.is_none()) {
            (true, _) => end,
            (_, true) => self,
            _ => Span { lo: self.lo, hi: end.hi },
        }
    }
}
