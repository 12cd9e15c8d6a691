//! Diagnostics as text: a first line in GCC's form, which editors parse, and then an excerpt.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Diagnostic, Severity, SourceMap, Span};

/// How many bytes of a very long line are shown on each side of the place meant.
const WINDOW: usize = 120;
/// How many of the macros behind a token are shown.
const MACRO_LIMIT: usize = 6;

struct Mark<'a> {
    span: Span,
    kind: AnnotationKind,
    text: &'a str,
}

pub(crate) fn render(diagnostics: &[Diagnostic], map: &SourceMap) -> String {
    let mut out = String::new();
    let mut shown_chain = Vec::new();
    for diagnostic in diagnostics {
        let chain: Vec<Span> = map.include_chain(diagnostic.span).collect();
        if chain != shown_chain {
            for (index, at) in chain.iter().filter_map(|&span| map.position(span)).enumerate() {
                let lead = if index == 0 { "In file included from" } else { "from" };
                let end = if index + 1 == chain.len() { ':' } else { ',' };
                let _ = writeln!(out, "{lead:>21} {}:{}{end}", at.file, at.line);
            }
            shown_chain = chain;
        }
        render_one(&mut out, diagnostic, map);
    }
    out
}

fn render_one(out: &mut String, diagnostic: &Diagnostic, map: &SourceMap) {
    let (severity, flag_prefix) = match diagnostic.severity {
        Severity::Error => ("error", "-Werror="),
        Severity::Warning => ("warning", "-W"),
        Severity::Note => ("note", "-W"),
    };
    let flag = match diagnostic.flag {
        "" => String::new(),
        flag => format!(" [{flag_prefix}{flag}]"),
    };
    heading(out, map, diagnostic.span, severity, &format!("{}{flag}", diagnostic.message));

    let span = map.outermost(diagnostic.span);
    let mut marks = vec![Mark { span, kind: AnnotationKind::Primary, text: "" }];
    let mut elsewhere = Vec::new();
    for (label, text) in &diagnostic.labels {
        let place = map.outermost(*label);
        if *label == diagnostic.span {
            marks[0].text = text;
        } else if place != span && shares_excerpt(map, span, place) {
            marks.push(Mark { span: place, kind: AnnotationKind::Context, text });
        } else if !place.is_none() && !text.is_empty() {
            elsewhere.push((place, text.clone()));
        }
    }
    excerpt(out, map, &marks, &diagnostic.notes, &diagnostic.helps);

    let macros = map.expansion_chain(diagnostic.span).into_iter().rev().take(MACRO_LIMIT).map(|step| {
        (step.spelling, format!("expanded from macro '{}'", String::from_utf8_lossy(map.text(step.name))))
    });
    for (span, text) in macros.chain(elsewhere) {
        heading(out, map, span, "note", &text);
        excerpt(out, map, &[Mark { span, kind: AnnotationKind::Primary, text: "" }], &[], &[]);
    }
}

fn heading(out: &mut String, map: &SourceMap, span: Span, severity: &str, message: &str) {
    let _ = match map.position(span) {
        Some(position) => writeln!(out, "{position}: {severity}: {message}"),
        None => writeln!(out, "pragmacc: {severity}: {message}"),
    };
}

/// Whether two places are close together on one line.
fn shares_excerpt(map: &SourceMap, a: Span, b: Span) -> bool {
    let line = |span: Span| map.locate(span.lo).map(|(file, offset)| (file, map.line_around(file, offset)));
    line(a).is_some() && line(a) == line(b) && (a.lo.abs_diff(b.lo) as usize) < WINDOW
}

/// Shows the line of the first mark. The other marks are on that line too.
fn excerpt(out: &mut String, map: &SourceMap, marks: &[Mark], notes: &[String], helps: &[String]) {
    let first = marks[0].span;
    let mut group = Group::with_level(Level::ERROR);
    if let (Some((file, offset)), Some(position)) = (map.locate(first.lo), map.position(first)) {
        let line = map.line_around(file, offset);
        let offset = (offset as usize).min(line.end);
        let start = line.start.max(offset.saturating_sub(WINDOW));
        let text = printable(&map.bytes(file)[start..line.end.min(offset + WINDOW)]);
        let origin = first.lo - (offset - start) as u32;
        let index = |position: u32| text.floor_char_boundary(position.saturating_sub(origin) as usize);
        let annotations: Vec<_> = marks
            .iter()
            .map(|mark| {
                let range = index(mark.span.lo)..index(mark.span.hi);
                mark.kind.span(range).label(Some(mark.text).filter(|text| !text.is_empty()))
            })
            .collect();
        let snippet = Snippet::source(text).line_start(position.line as usize);
        group = group.element(snippet.annotations(annotations));
    }
    group = group.elements(notes.iter().map(|note| Level::NOTE.message(note)));
    group = group.elements(helps.iter().map(|help| Level::HELP.message(help)));
    if !group.is_empty() {
        let text = Renderer::plain().term_width(3 * WINDOW).render(&[group]);
        out.push_str(&text);
        out.push('\n');
    }
}

/// The bytes as text of the same length, so that offsets carry over.
fn printable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    text
}
