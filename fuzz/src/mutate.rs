//! Changes by token and by line. A change of bytes alone seldom leaves a program that gets past the parser.

use std::ops::Range;

use fastrand::Rng;

/// Values at the edges of types and limits.
const NUMBERS: &str = "0 1 2 3 -1 7 31 32 63 64 65 127 128 129 255 256 4096 65536 2147483647 2147483648 \
                       -2147483648 4294967295 4294967296 9223372036854775807 -9223372036854775808 \
                       18446744073709551615 0.5 1e400";

/// What a change can put into an input.
pub struct Material {
    lines: Vec<String>,
    words: Vec<String>,
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_%@".contains(&byte)
}

/// Words, and single marks.
fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let all = ranges(text.chunk_by(|&a, &b| is_word(a) && is_word(b)));
    all.filter(|token| !text[token.start].is_ascii_whitespace()).collect()
}

fn lines(text: &[u8]) -> Vec<Range<usize>> {
    ranges(text.split_inclusive(|&byte| byte == b'\n')).collect()
}

fn ranges<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> impl Iterator<Item = Range<usize>> {
    pieces.scan(0, |end, piece| Some(std::mem::replace(end, *end + piece.len())..*end))
}

/// A random token with the bracketed group that follows it, or a few tokens in a row.
fn phrase(text: &[u8], random: &mut Rng) -> Option<Range<usize>> {
    let tokens = tokens(text);
    let rest = &tokens[random.choice(0..tokens.len())?..];
    let mut depth = 0;
    let closes = |token: &&Range<usize>| {
        let byte = text[token.start];
        depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        depth <= 0
    };
    let last = rest.iter().filter(closes).take(random.usize(1..=3)).last()?;
    Some(rest[0].start..last.end)
}

impl Material {
    pub(crate) fn new(seeds: &[String], words: Vec<String>) -> Material {
        let mut lines: Vec<_> = seeds.iter().flat_map(|seed| seed.split_inclusive('\n')).collect();
        lines.sort_unstable();
        lines.dedup();
        Material { lines: lines.into_iter().map(String::from).collect(), words }
    }

    /// Changes the first `size` bytes of `buffer`, and gives their new number.
    pub fn mutate(&self, buffer: &mut [u8], size: usize, limit: usize, seed: u32) -> usize {
        let mut text = buffer[..size].to_vec();
        match self.change(&text, &mut Rng::with_seed(seed.into())) {
            Some((place, new)) if size - place.len() + new.len() <= limit => {
                text.splice(place, new);
                buffer[..text.len()].copy_from_slice(&text);
                text.len()
            }
            _ => libfuzzer_sys::fuzzer_mutate(buffer, size, limit),
        }
    }

    /// A line of the seeds that starts as this one does, and so is likelier to fit.
    fn line_like(&self, line: &[u8], random: &mut Rng) -> Option<&[u8]> {
        let prefix = &line[..line.len().min(random.usize(4..20))];
        let first = self.lines.partition_point(|other| other.as_bytes() < prefix);
        let count = self.lines[first..].partition_point(|other| other.as_bytes().starts_with(prefix));
        random.choice(&self.lines[first..][..count]).map(String::as_bytes)
    }

    /// A place and its new text, or `None` to leave the change to libFuzzer.
    fn change(&self, text: &[u8], random: &mut Rng) -> Option<(Range<usize>, Vec<u8>)> {
        let all = tokens(text);
        let words: Vec<_> = all.iter().filter(|token| is_word(text[token.start])).cloned().collect();
        let (token, word) = (random.choice(&all)?.clone(), random.choice(&words)?.clone());
        let own_word = &text[random.choice(&words)?.clone()];
        let lines = lines(text);
        let (line, own_line) = (random.choice(&lines)?.clone(), &text[random.choice(&lines)?.clone()]);
        let (new_word, new_line) = (random.choice(&self.words)?, random.choice(&self.lines)?.as_bytes());
        let spaced = |text: &[u8]| [b" ", text, b" "].concat();
        Some(match random.u8(..18) {
            0 | 1 => (word, own_word.into()),
            2 => (word, new_word.as_bytes().into()),
            3 => (token.start..token.start, spaced(new_word.as_bytes())),
            4 => {
                let numbers: Vec<_> = words.iter().filter(|word| text[word.start].is_ascii_digit()).collect();
                let number = random.choice(NUMBERS.split(' ').collect::<Vec<_>>())?;
                (random.choice(numbers)?.clone(), number.into())
            }
            5 => (phrase(text, random)?, Vec::new()),
            6 => (phrase(text, random)?, spaced(&text[phrase(text, random)?])),
            7 => (phrase(text, random)?, spaced(&new_line[phrase(new_line, random)?])),
            8 => (token.end..token.end, spaced(&new_line[phrase(new_line, random)?])),
            9 => (line, Vec::new()),
            10 => (line.start..line.start, own_line.into()),
            11 => (line.start..line.start, new_line.into()),
            12 => (line.clone(), self.line_like(&text[line], random)?.into()),
            // Another clause for a directive.
            13..16 => {
                let line = random
                    .choice(lines.iter().filter(|line| text[line.start] == b'#').collect::<Vec<_>>())?;
                let (other, end) = (self.line_like(&text[line.clone()], random)?, line.end - 1);
                let mut clause = other[phrase(other, random)?].to_vec();
                if let Some(last) =
                    tokens(&clause).into_iter().rfind(|it| is_word(clause[it.start]) && it.start > 0)
                {
                    clause.splice(last, own_word.iter().copied());
                }
                (end..end, spaced(&clause))
            }
            _ => return None,
        })
    }
}
