//! What each position means.
//!
//! The lower half of the position space is handed out to files, one range for each time a file is
//! included. The upper half is handed out to macro expansions: each gets a range as long as the macro's
//! replacement list, so a token's offset in the range leads back to its spelling in the definition.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::{Bytes, Span};

const FIRST_EXPANSION: u32 = 1 << 31;

/// One inclusion of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A place as the user knows it. Lines and columns count from 1, columns in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

impl std::fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Debug)]
struct File {
    name: Arc<str>,
    bytes: Bytes,
    base: u32,
    included_at: Span,
    is_system: bool,
    line_starts: OnceLock<Vec<u32>>,
    /// Sorted by offset.
    markers: Vec<LineMarker>,
}

/// From `offset`, which starts a line, the file goes by another name or numbering.
#[derive(Debug)]
struct LineMarker {
    offset: u32,
    line: u32,
    name: Arc<str>,
    is_system: bool,
}

#[derive(Clone, Copy, Debug)]
struct Expansion {
    base: u32,
    /// The position of the replacement list in the definition.
    spelling: u32,
    /// The macro's name in the definition.
    name: Span,
    site: Span,
}

/// One step of the chain from a token up to the text that the user wrote.
pub(crate) struct ExpansionStep {
    pub(crate) name: Span,
    pub(crate) spelling: Span,
}

#[derive(Debug)]
pub struct SourceMap {
    files: Vec<File>,
    expansions: Vec<Expansion>,
    next_file_position: u32,
    next_expansion_position: u32,
}

impl Default for SourceMap {
    fn default() -> SourceMap {
        SourceMap {
            files: Vec::new(),
            expansions: Vec::new(),
            next_file_position: 1,
            next_expansion_position: FIRST_EXPANSION,
        }
    }
}

impl File {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends_line = |&at: &usize| self.bytes[at] == b'\n' || self.bytes.get(at + 1) != Some(&b'\n');
            let ends = memchr::memchr2_iter(b'\n', b'\r', &self.bytes).filter(ends_line);
            let mut starts = Vec::with_capacity(self.bytes.len() / 32);
            starts.extend(std::iter::once(0).chain(ends.map(|at| at as u32 + 1)));
            starts
        })
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    fn marker(&self, offset: u32) -> Option<&LineMarker> {
        self.markers[..self.markers.partition_point(|marker| marker.offset <= offset)].last()
    }
}

impl SourceMap {
    pub fn new() -> SourceMap {
        SourceMap::default()
    }

    /// Whether a file of `len` bytes still has room in the position space. A file that has none is added
    /// empty, so a caller that reads files of any size asks first.
    pub fn has_room_for(&self, len: usize) -> bool {
        (len as u64) + 1 < u64::from(FIRST_EXPANSION - self.next_file_position)
    }

    /// Adds a file that nothing includes.
    pub fn add_file(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> FileId {
        self.add_included_file(name, bytes.into(), Span::NONE, false)
    }

    pub fn add_included_file(
        &mut self,
        name: &str,
        bytes: impl Into<Bytes>,
        included_at: Span,
        is_system: bool,
    ) -> FileId {
        let mut bytes = bytes.into();
        let base = self.next_file_position;
        if self.has_room_for(bytes.len()) {
            // The end of the file is a position too.
            self.next_file_position += bytes.len() as u32 + 1;
        } else {
            bytes = Bytes::new();
        }
        let (line_starts, markers) = (OnceLock::new(), Vec::new());
        self.files.push(File {
            name: name.into(),
            bytes,
            base,
            included_at,
            is_system,
            line_starts,
            markers,
        });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.file(file).name
    }

    pub fn bytes(&self, file: FileId) -> &Bytes {
        &self.file(file).bytes
    }

    /// The span of a range of bytes in a file.
    pub fn span(&self, file: FileId, range: Range<usize>) -> Span {
        let file = self.file(file);
        let position = |offset: usize| file.base + offset.min(file.bytes.len()) as u32;
        Span { lo: position(range.start), hi: position(range.end) }
    }

    /// Records `#line` or a line marker: the line that starts at `offset` has the number `line`. The
    /// name and the system-header flag stay as they were unless given.
    pub fn add_line_marker(
        &mut self,
        file: FileId,
        offset: usize,
        line: u32,
        name: Option<&str>,
        is_system: Option<bool>,
    ) {
        let file = &mut self.files[file.0 as usize];
        let (old_name, was_system) =
            file.markers.last().map_or((&file.name, file.is_system), |last| (&last.name, last.is_system));
        let name = name.map_or_else(|| old_name.clone(), Arc::from);
        let is_system = is_system.unwrap_or(was_system);
        file.markers.push(LineMarker { offset: offset as u32, line, name, is_system });
    }

    /// Records that the macro `name`, whose replacement list is spelled at `body`, is expanded at
    /// `site`. Returns what to add (wrapping) to a position in `body` to get its position in this
    /// expansion, or `None` once the position space is used up.
    #[inline]
    pub fn add_expansion(&mut self, name: Span, body: Span, site: Span) -> Option<u32> {
        let base = self.next_expansion_position;
        self.next_expansion_position = base.checked_add(body.hi.checked_sub(body.lo)?.checked_add(1)?)?;
        self.expansions.push(Expansion { base, spelling: body.lo, name, site });
        Some(base.wrapping_sub(body.lo))
    }

    /// Whether the span starts inside a macro's replacement list.
    #[inline]
    pub fn is_from_macro(&self, span: Span) -> bool {
        span.lo >= FIRST_EXPANSION
    }

    /// Where the span starts, honouring `#line`. For a span in a macro expansion, that is the outermost
    /// expansion site.
    pub fn position(&self, span: Span) -> Option<Position<'_>> {
        let (file, offset) = self.locate(self.outermost_start(span.lo))?;
        let file = self.file(file);
        let index = file.line_index(offset);
        let column = offset - file.line_starts()[index] + 1;
        Some(match file.marker(offset) {
            Some(marker) => {
                let line = marker.line.wrapping_add((index - file.line_index(marker.offset)) as u32);
                Position { file: &marker.name, line, column }
            }
            None => Position { file: &file.name, line: index as u32 + 1, column },
        })
    }

    /// Whether the span's first token is spelled in a system header.
    pub fn is_system_header(&self, span: Span) -> bool {
        let spelling = self.expansion(span.lo).map_or(span.lo, |e| e.spelling + (span.lo - e.base));
        self.locate(spelling).is_some_and(|(file, offset)| {
            let file = self.file(file);
            file.marker(offset).map_or(file.is_system, |marker| marker.is_system)
        })
    }

    /// The span in a file that covers `span`: macro expansions are replaced by their outermost sites.
    pub fn outermost(&self, span: Span) -> Span {
        let lo = self.outermost_start(span.lo);
        let mut hi = span.hi;
        while let Some(expansion) = self.expansion(hi) {
            hi = expansion.site.hi;
        }
        let same_file = self.locate(lo).map(|at| at.0) == self.locate(hi).map(|at| at.0);
        Span { lo, hi: if same_file && lo <= hi { hi } else { lo } }
    }

    /// The source text that covers the span.
    pub fn text(&self, span: Span) -> &[u8] {
        let span = self.outermost(span);
        self.locate(span.lo).map_or(&[], |(file, offset)| {
            &self.file(file).bytes[offset as usize..][..(span.hi - span.lo) as usize]
        })
    }

    /// The `#include` lines that led to the span, innermost first.
    pub fn include_chain(&self, span: Span) -> impl Iterator<Item = Span> {
        let includer = |span: &Span| {
            let (file, _) = self.locate(self.outermost_start(span.lo))?;
            Some(self.file(file).included_at).filter(|at| !at.is_none())
        };
        std::iter::successors(includer(&span), includer)
    }

    /// A key that orders spans as the compiler reads them.
    pub(crate) fn reading_order(&self, span: Span) -> Vec<u32> {
        let sites = std::iter::successors(Some(span.lo), |&position| Some(self.expansion(position)?.site.lo));
        let includes = self.include_chain(span).map(|span| self.outermost_start(span.lo));
        let mut key: Vec<u32> = sites.chain(includes).collect();
        key.reverse();
        key
    }

    /// The macro expansions that produced the span's first token, innermost first.
    pub(crate) fn expansion_chain(&self, mut span: Span) -> Vec<ExpansionStep> {
        let mut chain = Vec::new();
        while let Some(expansion) = self.expansion(span.lo) {
            let lo = expansion.spelling + (span.lo - expansion.base);
            let ends_here = self.expansion(span.hi).is_some_and(|other| other.base == expansion.base);
            let len = if ends_here { span.hi.saturating_sub(span.lo) } else { 0 };
            chain.push(ExpansionStep { name: expansion.name, spelling: Span { lo, hi: lo + len } });
            span = expansion.site;
        }
        chain
    }

    /// The file and the byte offset of a position that is not in a macro expansion.
    pub(crate) fn locate(&self, position: u32) -> Option<(FileId, u32)> {
        let index = self.files.partition_point(|file| file.base <= position).checked_sub(1)?;
        let offset = position - self.files[index].base;
        (offset as usize <= self.files[index].bytes.len()).then_some((FileId(index as u32), offset))
    }

    /// The bytes of the line that holds `offset`, without the line's end.
    pub(crate) fn line_around(&self, file: FileId, offset: u32) -> Range<usize> {
        let file = self.file(file);
        let index = file.line_index(offset);
        let start = file.line_starts()[index] as usize;
        let end = file.line_starts().get(index + 1).map_or(file.bytes.len(), |&next| next as usize);
        let line = &file.bytes[start..end];
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        start..start + line.strip_suffix(b"\r").unwrap_or(line).len()
    }

    fn file(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }

    fn expansion(&self, position: u32) -> Option<&Expansion> {
        if position < FIRST_EXPANSION {
            return None;
        }
        self.expansions[..self.expansions.partition_point(|expansion| expansion.base <= position)].last()
    }

    fn outermost_start(&self, mut position: u32) -> u32 {
        while let Some(expansion) = self.expansion(position) {
            position = expansion.site.lo;
        }
        position
    }
}
