//! The forms of the runtime that the compiler carries, and the lasting place where it keeps copies.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Result, files};

/// A file that `build.rs` made.
#[derive(Clone, Copy)]
pub struct Library {
    pub name: &'static str,
    pub bytes: &'static [u8],
}

macro_rules! library {
    ($name:literal) => {
        Library { name: $name, bytes: include_bytes!(concat!(env!("OUT_DIR"), "/", $name)) }
    };
}

/// An archive with teams, loops and tasks, but no devices.
pub static TEAMS: Library = library!("libpragmacc-teams.a");
/// An archive with all that our own code calls.
pub static OWN: Library = library!("libpragmacc-own.a");
/// An archive with libgomp's names too.
pub static WHOLE: Library = library!("libpragmacc.a");
/// The versions of those names. Without them they would also capture the calls that Clang's code makes of its own
/// runtime.
pub static VERSIONS: Library = library!("versions.map");
/// For other compilers' links: a linker script with those versions, which brings in [`WHOLE`] from beside it.
pub static SCRIPT: Library = library!("libpragmacc-link.a");
pub static SHARED: Library = library!("libpragmacc.so.1");

impl Library {
    /// Builds that run side by side may all do this: the file is replaced whole, and only if it differs.
    pub fn put(self, directory: &Path) -> Result<PathBuf> {
        let path = directory.join(self.name);
        if !fs::read(&path).is_ok_and(|found| found == self.bytes) {
            files::write(&path, self.bytes)?;
        }
        Ok(path)
    }

    pub fn keep(self) -> Result<PathBuf> {
        self.put(&data_directory()?)
    }
}

pub fn keep_script() -> Result<PathBuf> {
    WHOLE.keep().and_then(|_| SCRIPT.keep())
}

/// Each build of the runtime has a directory of its own, so what is there never changes.
pub fn data_directory() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let base = chosen.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    let base = base.ok_or_else(|| "set HOME or XDG_DATA_HOME, where the runtime is kept".to_owned())?;
    let directory = base.join(concat!("pragmacc/", env!("CARGO_PKG_VERSION"), "-", env!("RUNTIME_HASH")));
    fs::create_dir_all(&directory)
        .map_err(|error| format!("cannot make {}: {error}", directory.display()))?;
    Ok(directory)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_runtime_exports_its_interface_and_libgomps_and_nothing_else() {
        let directory = tempfile::tempdir().unwrap();
        for (library, table) in [(OWN, "--extern-only"), (WHOLE, "--extern-only"), (SHARED, "--dynamic")] {
            let mut nm = std::process::Command::new("nm");
            nm.args([table, "--defined-only", "--format=just-symbols"])
                .arg(library.put(directory.path()).unwrap());
            let listing = String::from_utf8(nm.output().unwrap().stdout).unwrap();
            let is_libgomps =
                |name: &&str| ["GOMP_", "OMP_", "omp_"].iter().any(|start| name.starts_with(start));
            let mut exported: Vec<_> = listing.lines().filter(|name| !is_libgomps(name)).collect();
            let mut interface: Vec<_> =
                abi::ROUTINES.iter().map(|name| format!("{}{name}", abi::PREFIX)).collect();
            interface.extend(abi::Entry::ALL.iter().map(|entry| entry.symbol().into()));
            exported.sort();
            interface.sort();
            assert_eq!(exported, interface);
        }
    }
}
