//! Names as small integers.

use hashbrown::HashTable;

/// An interned string. Symbols are numbered densely from zero, so they can index side tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

impl Symbol {
    #[inline]
    pub const fn from_u32(id: u32) -> Symbol {
        Symbol(id)
    }

    #[inline]
    pub const fn as_u32(self) -> u32 {
        self.0
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    start: u32,
    len: u32,
    symbol: Symbol,
}

#[derive(Clone, Debug, Default)]
pub struct Interner {
    text: String,
    /// Where each symbol's text ends; it starts where the previous one ends.
    ends: Vec<u32>,
    table: HashTable<Entry>,
}

impl Interner {
    pub fn new() -> Interner {
        Interner::default()
    }

    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        self.find(name.as_bytes()).unwrap_or_else(|| self.insert(name))
    }

    /// Interns text that is expected to be UTF-8, and validates it only the first time.
    #[inline]
    pub fn intern_bytes(&mut self, name: &[u8]) -> Symbol {
        self.find(name).unwrap_or_else(|| self.intern(&String::from_utf8_lossy(name)))
    }

    /// The symbol of `name`, if it has been interned.
    pub fn lookup(&self, name: &str) -> Option<Symbol> {
        self.find(name.as_bytes())
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> &str {
        let start = symbol.index().checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start as usize..self.ends[symbol.index()] as usize]
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    #[inline]
    fn find(&self, name: &[u8]) -> Option<Symbol> {
        let same = |entry: &Entry| entry.len as usize == name.len() && entry.bytes(&self.text) == name;
        self.table.find(hash(name), same).map(|entry| entry.symbol)
    }

    #[cold]
    fn insert(&mut self, name: &str) -> Symbol {
        let symbol = Symbol(self.ends.len() as u32);
        let entry = Entry { start: self.text.len() as u32, len: name.len() as u32, symbol };
        self.text.push_str(name);
        self.ends.push(self.text.len() as u32);
        let text = &self.text;
        self.table.insert_unique(hash(name.as_bytes()), entry, |entry| hash(entry.bytes(text)));
        symbol
    }
}

impl Entry {
    #[inline]
    fn bytes<'a>(&self, text: &'a str) -> &'a [u8] {
        &text.as_bytes()[self.start as usize..][..self.len as usize]
    }
}

#[inline]
fn hash(name: &[u8]) -> u64 {
    use std::hash::{BuildHasher, Hasher};
    let mut hasher = foldhash::fast::FixedState::default().build_hasher();
    hasher.write(name);
    hasher.finish()
}
