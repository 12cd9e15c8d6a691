//! A pass over the tokens that leaves each OpenMP directive as the pragma that is meant.
//!
//! It turns attributes into pragmas, and under `-fopenmp-simd` keeps only what concerns one thread.

use directives::{Clause, Directive, Language, Leaf};
use preprocess::Token;
use preprocess::TokenKind::{self, *};

use super::transform::is_transformation;
use crate::parser::Parser;

fn as_kind(mut token: Token, kind: TokenKind) -> Token {
    token.kind = kind;
    token
}

/// How many tokens there are before the first of `ends` outside any brackets.
pub(super) fn length_before(tokens: &[Token], ends: &[TokenKind]) -> usize {
    let mut depth = 0;
    let is_end = |token: &Token| {
        let is_end = depth == 0 && ends.contains(&token.kind);
        depth += i32::from(matches!(token.kind, LeftParen | LeftBracket | LeftBrace));
        depth -= i32::from(matches!(token.kind, RightParen | RightBracket | RightBrace));
        is_end || depth < 0 || token.kind == End
    };
    tokens.iter().position(is_end).unwrap_or(tokens.len())
}

fn split_at_commas(mut tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    std::iter::from_fn(move || {
        let (first, rest) = tokens.split_at(length_before(tokens, &[Comma]));
        let is_left = !std::mem::replace(&mut tokens, rest.get(1..).unwrap_or_default()).is_empty();
        is_left.then_some(first)
    })
}

impl Parser<'_> {
    pub(crate) fn respell_directives(&mut self) {
        if self.options.openmp.is_none() && !self.options.openmp_simd {
            return;
        }
        if self.tokens.windows(2).any(|pair| pair[0].kind == LeftBracket && pair[1].kind == LeftBracket) {
            let tokens = std::mem::take(&mut self.tokens);
            self.tokens = self.without_attributes(&tokens);
        }
        if self.options.openmp.is_none() {
            let tokens = std::mem::take(&mut self.tokens);
            self.tokens = self.only_simd(&tokens);
        }
        self.seek(0);
    }

    fn is_word(&self, token: Token, word: &str) -> bool {
        token.identifier().is_some_and(|name| self.name(name).trim_matches('_') == word)
    }

    fn directive_in(&self, tokens: &[Token]) -> Option<(Directive, usize)> {
        let words: Vec<_> = tokens.iter().map_while(|token| Some(self.name(token.identifier()?))).collect();
        Directive::lookup(Language::OpenMp, &words)
    }

    /// ("omp" "::")? (("directive" | "decl") "(" line ")" | "sequence" "(" attribute ("," attribute)* ")")
    fn lines_in<'t>(&self, attribute: &'t [Token], in_sequence: bool, lines: &mut Vec<&'t [Token]>) -> bool {
        let rest = match attribute {
            [space, a, b, rest @ ..] if self.is_word(*space, "omp") && a.kind == Colon && b.kind == Colon => {
                rest
            }
            _ if in_sequence => attribute,
            _ => return false,
        };
        match rest {
            [name, open, line @ .., _] if open.kind == LeftParen && !line.is_empty() => {
                if self.is_word(*name, "sequence") {
                    return split_at_commas(line).all(|inner| self.lines_in(inner, true, lines));
                }
                lines.push(line);
                self.is_word(*name, "directive") || self.is_word(*name, "decl")
            }
            _ => false,
        }
    }

    fn without_attributes(&self, tokens: &[Token]) -> Vec<Token> {
        // What follows a declarator's name goes after its declaration, or for a function before it.
        let (mut out, mut later, mut index, mut start) = (Vec::<Token>::new(), Vec::new(), 0, 0);
        while let Some(&token) = tokens.get(index) {
            let (mut lines, inner) = (Vec::new(), tokens.get(index + 2..).unwrap_or_default());
            let opens =
                token.kind == LeftBracket && tokens.get(index + 1).is_some_and(|it| it.kind == LeftBracket);
            let length = if opens { length_before(inner, &[]) } else { 0 };
            let mut others = Vec::new();
            for attribute in split_at_commas(&inner[..length]) {
                let known = lines.len();
                if !self.lines_in(attribute, false, &mut lines) {
                    lines.truncate(known);
                    others.push(attribute);
                }
            }
            if lines.is_empty() || length + 2 >= inner.len() {
                out.push(token);
                out.extend(if token.kind == Semicolon { std::mem::take(&mut later) } else { Vec::new() });
                start = if matches!(token.kind, Semicolon | LeftBrace | RightBrace | PragmaEnd) {
                    out.len()
                } else {
                    start
                };
                index += 1;
                continue;
            }
            index += length + 4;
            let named = out.last().copied().filter(|&it| self.identifier_of(it).is_some());
            let is_whole_statement = tokens[index].kind == Semicolon && named.is_none();
            for line in lines {
                let found = self.directive_in(line);
                let (leaf, words) =
                    found.map_or((Leaf::OmpNothing, 0), |(directive, words)| (directive.innermost(), words));
                let pragma = |names: &[Token]| {
                    let list = (!names.is_empty()).then(|| {
                        [&[as_kind(token, LeftParen)], names, &[as_kind(token, RightParen)]].concat()
                    });
                    let ends = [as_kind(token, OmpPragma), as_kind(line[line.len() - 1], PragmaEnd)];
                    [&ends[..1], &line[..words], &list.unwrap_or_default(), &line[words..], &ends[1..]]
                        .concat()
                };
                let lists = matches!(
                    leaf,
                    Leaf::OmpThreadprivate
                        | Leaf::OmpGroupprivate
                        | Leaf::OmpAllocate
                        | Leaf::OmpDeclareTarget
                );
                let is_alone = leaf.info().association == directives::Association::Standalone
                    && leaf != Leaf::OmpMetadirective;
                match named {
                    Some(name) if lists => later.extend(pragma(&[name])),
                    None if lists && !is_whole_statement => {
                        later.extend(pragma(&self.names_in_declaration(&tokens[index..])))
                    }
                    Some(_) => _ = out.splice(start..start, pragma(&[])),
                    None if is_whole_statement && is_alone && start < out.len() => {
                        out.extend(
                            [&[as_kind(token, LeftBrace)], &pragma(&[])[..], &[as_kind(token, RightBrace)]]
                                .concat(),
                        );
                        index += usize::from(tokens[index].kind == Semicolon);
                    }
                    None => out.extend(pragma(&[])),
                }
            }
            for other in others {
                out.extend([&[token; 2], other, &[as_kind(token, RightBracket); 2]].concat());
            }
        }
        out
    }

    /// The names that a declaration declares, with commas between: in each declarator, the last identifier
    /// that only opening parentheses enclose.
    fn names_in_declaration(&self, tokens: &[Token]) -> Vec<Token> {
        let name = |declarator: &[Token]| {
            let declarator = &declarator[..length_before(declarator, &[Equal])];
            let start = declarator.iter().rposition(|it| it.kind == RightBrace).map_or(0, |brace| brace + 1);
            let head =
                declarator[start..].iter().take_while(|it| !matches!(it.kind, LeftBracket | RightParen));
            head.filter(|&&it| self.identifier_of(it).is_some()).last().copied()
        };
        let names = split_at_commas(&tokens[..length_before(tokens, &[Semicolon])]).filter_map(name);
        names.flat_map(|name| [as_kind(name, Comma), name]).skip(1).collect()
    }

    fn only_simd(&self, mut tokens: &[Token]) -> Vec<Token> {
        let mut out = Vec::new();
        // Whether the latest loop was kept, and so its `scan`.
        let mut keeps_scan = false;
        while let Some(start) = tokens.iter().position(|token| token.kind == OmpPragma) {
            out.extend(&tokens[..start]);
            let length = tokens[start..]
                .iter()
                .position(|token| token.kind == PragmaEnd)
                .map_or(tokens.len() - start, |end| end + 1);
            let line;
            (line, tokens) = tokens[start..].split_at(length);
            let Some((directive, words)) = self.directive_in(&line[1..]) else { continue };
            let (leaf, clauses) = (directive.innermost(), &line[1 + words..]);
            if leaf.info().association == directives::Association::Loop {
                keeps_scan = leaf == Leaf::OmpSimd;
            }
            match leaf {
                Leaf::OmpSimd => {
                    out.extend([line[0], line[words]]);
                    out.extend(self.simd_clauses(directive, clauses));
                }
                Leaf::OmpOrdered => {
                    let simd = clauses.iter().find(|&&token| self.is_word(token, "simd"));
                    out.extend(simd.into_iter().flat_map(|&simd| [line[0], line[1], simd, line[length - 1]]));
                }
                Leaf::OmpScan if keeps_scan => out.extend(line),
                Leaf::OmpDeclareSimd
                | Leaf::OmpDeclareReduction
                | Leaf::OmpDeclareInduction
                | Leaf::OmpAssume => out.extend(line),
                _ if is_transformation(leaf) => out.extend(line),
                _ => {}
            }
        }
        out.extend(tokens);
        out
    }

    /// The clauses of a compound that its `simd` receives, and the end of the line.
    fn simd_clauses(&self, directive: Directive, mut tokens: &[Token]) -> Vec<Token> {
        let mut kept = Vec::new();
        while let [name, rest @ ..] = tokens {
            let has_argument = rest.first().is_some_and(|token| token.kind == LeftParen);
            let clause;
            (clause, tokens) = tokens.split_at(if has_argument {
                (length_before(&rest[1..], &[PragmaEnd]) + 3).min(rest.len())
            } else {
                1
            });
            let kind = name.identifier().and_then(|name| directive.clause_named(self.name(name)));
            let named = self.directive_in(clause.get(2..).unwrap_or_default());
            let named =
                named.filter(|&(_, words)| clause.get(2 + words).is_some_and(|token| token.kind == Colon));
            let is_for_others =
                |kind: Clause| !directive.leaves_for(kind, named.map(|it| it.0)).contains(&Leaf::OmpSimd);
            if name.kind != Comma && !kind.is_some_and(is_for_others) {
                kept.extend(clause);
            }
        }
        kept
    }
}
