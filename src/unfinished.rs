//! Files that must not outlast a run that is interrupted.
//!
//! A thread waits for the signals that end a build, removes the paths listed here and lets the signal take
//! its course. It keeps the list locked meanwhile, so no file is made behind its back.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{fs, io};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn paths() -> MutexGuard<'static, Vec<PathBuf>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, an interruption removes its path. Drop it only after the file is whole or gone.
pub struct Unfinished(PathBuf);

impl Unfinished {
    /// For a file that another program is about to write.
    pub fn new(path: &Path) -> Unfinished {
        watch_signals();
        paths().push(path.to_owned());
        Unfinished(path.to_owned())
    }

    pub fn create<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<(Unfinished, T)> {
        watch_signals();
        let mut paths = paths();
        let made = make()?;
        paths.push(made.as_ref().to_owned());
        Ok((Unfinished(made.as_ref().to_owned()), made))
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        paths().retain(|path| *path != self.0);
    }
}

pub fn directory() -> io::Result<(Unfinished, tempfile::TempDir)> {
    Unfinished::create(|| tempfile::Builder::new().prefix("pragmacc-").tempdir())
}

/// A bit for each signal that the caller wants ignored, as `nohup` does.
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}

fn watch_signals() {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| {
        // The handlers are set only once their thread exists, or the signals would go unheard.
        let Ok(mut signals) = signal_hook::iterator::Signals::new([0; 0]) else { return };
        let handle = signals.handle();
        let watch = move || {
            // With `SIGXFSZ` caught, passing the limit on a file's size is an ordinary failed write.
            if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
                let paths = paths();
                for path in paths.iter() {
                    let is_own_directory = path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
                    _ = if is_own_directory { fs::remove_dir_all(path) } else { fs::remove_file(path) };
                }
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        };
        if std::thread::Builder::new().spawn(watch).is_ok() {
            let ignored = ignored_signals();
            for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ] {
                if ignored >> (signal - 1) & 1 == 0 {
                    _ = handle.add_signal(signal);
                }
            }
        }
    });
}
