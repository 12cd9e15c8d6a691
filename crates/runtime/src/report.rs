//! Warnings and fatal errors, on standard error.

use std::ffi::CStr;
use std::fmt::Display;
use std::io::Write;

pub fn print(origin: &str, severity: &str, message: &dyn Display) {
    // One write keeps the lines of different threads apart. A closed stream is no reason to stop.
    let _ = std::io::stderr().write_all(format!("{origin}: {severity}: {message}\n").as_bytes());
}

pub fn warn(message: impl Display) {
    print("pragmacc", "warning", &message);
}

#[cold]
pub fn fatal(message: impl Display) -> ! {
    fatal_at(None, message)
}

/// Stops the program with status 1, naming the directive if there is one.
#[cold]
pub fn fatal_at(site: Option<&abi::Site>, message: impl Display) -> ! {
    let origin = site.map_or("pragmacc".into(), |site| {
        // SAFETY: a site's file is a constant C string.
        format!("{}:{}:{}", unsafe { CStr::from_ptr(site.file) }.to_string_lossy(), site.line, site.column)
    });
    print(&origin, "error", &message);
    stop()
}

pub fn stop() -> ! {
    // SAFETY: flushes what the program has printed. Exit handlers are skipped, because they could wait
    // for a lock or a team that this thread holds up.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(1)
    }
}
