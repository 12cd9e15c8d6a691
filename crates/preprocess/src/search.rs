//! Finds headers, and reads each from disk once.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use source::{Bytes, Symbol};

use crate::{Dependency, Options, Version};

/// The files of `include/`, sorted by name.
static BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// The directory that the built-in headers appear to be in.
const BUILT_IN_DIR: &str = "<built-in>";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HeaderId(usize);

/// One file, however many paths lead to it.
pub(crate) struct Header {
    pub(crate) bytes: Bytes,
    /// While this macro is defined, including the file has no effect.
    pub(crate) guard: Option<Symbol>,
    pub(crate) is_once_only: bool,
    pub(crate) was_entered: bool,
    is_listed: bool,
}

pub(crate) struct Found {
    pub(crate) header: HeaderId,
    pub(crate) path: PathBuf,
    /// The index of the search directory that holds it.
    pub(crate) dir: Option<usize>,
    pub(crate) is_system: bool,
}

/// Where a search starts.
pub(crate) enum Start<'a> {
    /// For `"name"`: the including file's directory, then all the others.
    Beside { dir: &'a Path, is_system: bool },
    /// For `<name>`.
    Angled,
    /// For `#include_next`.
    After(usize),
}

pub(crate) struct Headers {
    /// Each with whether it holds system headers.
    dirs: Vec<(PathBuf, bool)>,
    first_angled: usize,
    confined_to: Option<PathBuf>,
    has_trigraphs: bool,
    headers: Vec<Header>,
    by_path: HashMap<PathBuf, Option<HeaderId>>,
    by_inode: HashMap<(u64, u64), HeaderId>,
    pub(crate) dependencies: Vec<Dependency>,
}

fn inode(path: &Path) -> Option<(u64, u64)> {
    std::fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

impl Headers {
    /// A directory that is named twice is searched once, and as a system directory if it is one.
    pub(crate) fn new(options: &Options) -> Headers {
        let fresh = |dirs: &[PathBuf], is_system: bool, seen: &mut Vec<(u64, u64)>| {
            let mut is_new = |inode| !seen.contains(&inode) && (seen.push(inode), true).1;
            let dirs = dirs.iter().filter(|dir| inode(dir).is_some_and(&mut is_new));
            dirs.map(|dir| (dir.clone(), is_system)).collect::<Vec<_>>()
        };
        let mut seen = Vec::new();
        let system = fresh(&options.system_dirs, true, &mut seen);
        let standard = fresh(&options.standard_dirs, true, &mut seen);
        let mut dirs = fresh(&options.quote_dirs, false, &mut seen.clone());
        let first_angled = dirs.len();
        dirs.extend(fresh(&options.user_dirs, false, &mut seen));
        dirs.extend(system);
        dirs.extend((!options.no_builtin_headers).then(|| (BUILT_IN_DIR.into(), true)));
        dirs.extend(standard);
        let has_trigraphs = !options.standard.gnu && options.standard.version < Version::C23;
        let (headers, by_path, by_inode, dependencies) = Default::default();
        let confined_to = options.confined_to.clone();
        Headers { dirs, first_angled, confined_to, has_trigraphs, headers, by_path, by_inode, dependencies }
    }

    pub(crate) fn get_mut(&mut self, id: HeaderId) -> &mut Header {
        &mut self.headers[id.0]
    }

    pub(crate) fn find(&mut self, name: &Path, start: Start) -> io::Result<Option<Found>> {
        let (beside, first) = match start {
            _ if name.is_absolute() => (Some((name.to_owned(), false)), self.dirs.len()),
            Start::Beside { dir, is_system } => (Some((dir.join(name), is_system)), 0),
            Start::Angled => (None, self.first_angled),
            Start::After(index) => (None, index + 1),
        };
        if let Some((path, is_system)) = beside
            && let Some(header) = self.load(&path)?
        {
            return Ok(Some(Found { header, path, dir: None, is_system }));
        }
        for index in first..self.dirs.len() {
            let (path, is_system) = (self.dirs[index].0.join(name), self.dirs[index].1);
            if let Some(header) = self.load(&path)? {
                return Ok(Some(Found { header, path, dir: Some(index), is_system }));
            }
        }
        Ok(None)
    }

    /// Notes that the translation unit depends on a file.
    pub(crate) fn list(&mut self, found: &Found) {
        if !std::mem::replace(&mut self.get_mut(found.header).is_listed, true) && !is_built_in(&found.path) {
            self.dependencies.push(Dependency { path: found.path.clone(), is_system: found.is_system });
        }
    }

    /// Registers the main file, which may be included again or say `#pragma once`.
    pub(crate) fn add_main_file(&mut self, path: &Path, bytes: Vec<u8>) -> HeaderId {
        let id = self.add(bytes);
        self.get_mut(id).is_listed = true;
        self.by_inode.extend(inode(path).map(|inode| (inode, id)));
        id
    }

    fn add(&mut self, bytes: Vec<u8>) -> HeaderId {
        let bytes = if self.has_trigraphs { crate::lexer::replace_trigraphs(bytes) } else { bytes }.into();
        self.headers.push(Header {
            bytes,
            guard: None,
            is_once_only: false,
            was_entered: false,
            is_listed: false,
        });
        HeaderId(self.headers.len() - 1)
    }

    fn load(&mut self, path: &Path) -> io::Result<Option<HeaderId>> {
        if let Some(&known) = self.by_path.get(path) {
            return Ok(known);
        }
        let id = match path.strip_prefix(BUILT_IN_DIR) {
            Ok(name) => BUILT_IN.iter().find(|entry| name == entry.0).map(|entry| self.add(entry.1.to_vec())),
            Err(_) if self.may_read(path) => self.read(path)?,
            Err(_) => None,
        };
        self.by_path.insert(path.to_owned(), id);
        Ok(id)
    }

    fn may_read(&self, path: &Path) -> bool {
        let climbs = || path.components().any(|part| part == Component::ParentDir);
        self.confined_to.as_ref().is_none_or(|dir| path.starts_with(dir) && !climbs())
    }

    fn read(&mut self, path: &Path) -> io::Result<Option<HeaderId>> {
        let file = match File::open(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            file => file?,
        };
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Ok(None);
        }
        let inode = (metadata.dev(), metadata.ino());
        if let Some(&id) = self.by_inode.get(&inode) {
            return Ok(Some(id));
        }
        // No file beyond this size has room in the source map, and a device may never end.
        const LIMIT: u64 = 1 << 31;
        let mut bytes = Vec::with_capacity(metadata.len().min(LIMIT) as usize);
        file.take(LIMIT).read_to_end(&mut bytes)?;
        let id = self.add(bytes);
        self.by_inode.insert(inode, id);
        Ok(Some(id))
    }

    /// Finds a resource for `#embed`, without reading it.
    pub(crate) fn find_resource(&self, name: &Path, beside: Option<&Path>) -> Option<PathBuf> {
        let dirs = self.dirs[if beside.is_some() { 0 } else { self.first_angled }..].iter();
        let dirs = beside.into_iter().chain(dirs.map(|dir| dir.0.as_path()));
        dirs.map(|dir| dir.join(name))
            .filter(|path| self.may_read(path))
            .find(|path| path.metadata().is_ok_and(|metadata| !metadata.is_dir()))
    }
}

fn is_built_in(path: &Path) -> bool {
    path.starts_with(BUILT_IN_DIR)
}
