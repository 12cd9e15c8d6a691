//! Reading inputs and writing outputs. The path `-` is the standard stream.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use crate::Result;
use crate::unfinished::Unfinished;

pub fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read =
        if is_stream(path) { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(path) };
    Ok(read.map_err(|error| format!("cannot read {}: {error}", path.display()))?)
}

/// Whether a new file may take this path's place. A device, a pipe or a link must be written through.
fn is_replaceable(path: &Path) -> bool {
    !is_stream(path) && !fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

/// A file appears whole or not at all, even if the compiler is killed.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || {
        if is_stream(path) {
            return io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
        }
        if !is_replaceable(path) {
            return fs::write(path, bytes);
        }
        let (_unfinished, mut file) = Unfinished::create(|| {
            tempfile::Builder::new()
                .prefix(".pragmacc-")
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(path.parent().unwrap_or(path))
        })?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    match attempt() {
        // The reader has seen all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(crate::Failure::Reported),
        result => Ok(result.map_err(|error| format!("cannot write {}: {error}", path.display()))?),
    }
}

fn is_disposable(path: &Path) -> bool {
    // `-o` before the wrong word is an easy slip, and a failed run must not cost the user a source file.
    let is_source = path.extension().is_some_and(|extension| extension == "c" || extension == "h");
    is_replaceable(path) && !is_source
}

/// Removes what an earlier run left, so that it is not taken for the result of a failed one.
pub fn discard(path: &Path) {
    if is_disposable(path) {
        let _ = fs::remove_file(path);
    }
}

/// Runs another program that writes `path`, and discards the file if that fails or is interrupted.
pub fn written_by(path: &Path, program: impl FnOnce() -> Result<()>) -> Result<()> {
    let _unfinished = is_disposable(path).then(|| Unfinished::new(path));
    program().inspect_err(|_| discard(path))
}

pub fn is_same(first: &Path, second: &Path) -> bool {
    let identity = |path| {
        let metadata = fs::metadata(path).ok().filter(|metadata| metadata.is_file() && !is_stream(path))?;
        Some((metadata.dev(), metadata.ino()))
    };
    identity(first).is_some_and(|first| Some(first) == identity(second))
}
