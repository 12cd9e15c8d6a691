//! Linking, such that a process has one runtime.
//!
//! An executable holds the runtime and exports it, so the libraries that it loads bind to that copy. A shared
//! library needs [`SHARED`], which it finds beside itself or, once it has been moved, in the user's data
//! directory. Neither place belongs to the compiler's installation or to a cache.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::options::Options;
use crate::{Result, files, host};

/// A file that `build.rs` made, by its name and its bytes. Each is linked only into what uses it.
type Library = (&'static str, &'static [u8]);

macro_rules! library {
    ($name:literal) => {
        ($name, include_bytes!(concat!(env!("OUT_DIR"), "/", $name)))
    };
}

static STATIC: Library = library!("libpragmacc.a");
/// Without libgomp's names.
static OWN: Library = library!("libpragmacc-own.a");
/// Without devices either.
static SMALL: Library = library!("libpragmacc-teams.a");
static VERSIONS: Library = library!("versions.map");
static SHARED: Library = library!("libpragmacc.so.1");

/// Atomic operations on wide objects are calls.
const ATOMICS: &str = "-Wl,--push-state,--as-needed,-latomic,--pop-state";
/// The runtime's devices keep pointers into a library, so its code has to outlive `dlclose`.
const STAY_LOADED: &str = "-Wl,-z,nodelete";

fn exports() -> String {
    let patterns = [abi::PREFIX, "GOMP_", "omp_"].map(|start| format!(",--export-dynamic-symbol={start}*"));
    format!("-Wl{}", patterns.concat())
}

/// Builds that run side by side may all do this: the file is replaced whole, and only if it differs.
fn put((name, bytes): Library, directory: &Path) -> Result<PathBuf> {
    let path = directory.join(name);
    if !fs::read(&path).is_ok_and(|found| found == bytes) {
        files::write(&path, bytes)?;
    }
    Ok(path)
}

/// Each build of the runtime has a directory of its own, so what is there never changes.
fn data_directory() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let base = chosen.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    let base = base.ok_or_else(|| "set HOME or XDG_DATA_HOME, where the runtime is kept".to_owned())?;
    let directory = base.join(concat!("pragmacc/", env!("CARGO_PKG_VERSION"), "-", env!("RUNTIME_HASH")));
    fs::create_dir_all(&directory)
        .map_err(|error| format!("cannot make {}: {error}", directory.display()))?;
    Ok(directory)
}

/// Answers the questions about the runtime, such as `-print-link-flags`.
pub fn answer(options: &Options, query: &str) -> Result<Option<String>> {
    let keep = |library| put(library, &data_directory()?).map(|path| path.display().to_string());
    Ok(Some(match (query, query.strip_prefix("-print-file-name=")) {
        (_, Some(name)) if name == STATIC.0 => keep(STATIC)?,
        (_, Some(name)) if name == SHARED.0 => keep(SHARED)?,
        ("-print-link-flags", _) if options.link_shared => {
            let (library, directory) = (keep(SHARED)?, data_directory()?);
            let library = format!("-Wl,--push-state,--no-as-needed,{library},--pop-state");
            format!("{library} -Wl,-rpath,{} {STAY_LOADED} {ATOMICS}", directory.display())
        }
        // With `-u` the flags may stand before the objects too.
        ("-print-link-flags", _) => format!(
            "-Wl,-u,{},--version-script={} {} {} {ATOMICS}",
            abi::Entry::Context.symbol(),
            keep(VERSIONS)?,
            keep(STATIC)?,
            exports()
        ),
        _ => return Ok(None),
    }))
}

/// `arguments` are the objects, libraries and linker flags in the user's order.
pub fn link(options: &Options, arguments: &[OsString], scratch: &Path, output: &Path) -> Result<()> {
    let has = |flags: &[&str]| arguments.iter().any(|argument| flags.iter().any(|flag| argument == flag));
    let run = |runtime: &[OsString], flags: &[OsString]| {
        let mut command = host::tool();
        command.arg("-o").arg(output);
        // Wherever libgomp is asked for, ours comes first and leaves it only what ours lacks.
        let mut rest = arguments;
        while let Some(at) = rest.windows(2).position(|pair| pair == ["-l", "gomp"]) {
            command.args(&rest[..at]).args(runtime).arg("-lgomp");
            rest = &rest[at + 2..];
        }
        command.args(rest).args(runtime).args(flags);
        command.args((!has(&["-nostdlib", "-nodefaultlibs", "-r"])).then_some(ATOMICS));
        // An interruption can make the tool forget a temporary file of its own.
        host::run(options, command.env("TMPDIR", scratch))
    };
    files::written_by(output, || {
        if options.link_shared {
            return link_library(options, scratch, output, run);
        }
        if has(&["-r"]) {
            return run(&[], &[]);
        }
        let need = need(arguments);
        let flags = [
            (!has(&["-static", "-static-pie", "-no-pie"])).then(|| "-pie".into()),
            (need >= Need::Sharing && !has(&["-static", "-static-pie"])).then(|| exports().into()),
            // This links the start-up code that flushes subnormal numbers to zero.
            options.backend.fast_math.then(|| "-ffast-math".into()),
        ];
        let runtime = match need {
            Need::Teams => SMALL,
            Need::Devices | Need::BesideLibomp => OWN,
            Need::Sharing => STATIC,
        };
        run(&[put(runtime, scratch)?.into()], &flags.into_iter().flatten().collect::<Vec<_>>())
    })
}

/// How much of the runtime an executable needs. All of it, exported, makes a small link a third slower.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Teams,
    Devices,
    /// It may meet a library or GCC's code.
    Sharing,
    /// It also has the runtime of Clang and Intel, whose code must find its own `omp_*` routines.
    BesideLibomp,
}

/// Looks for names anywhere in the bytes, which can only overestimate.
fn need_of_object(object: &[u8]) -> Need {
    let starts = |text: &'static str| memmem::find_iter(object, text);
    let is_plain =
        |at: usize| ![abi::PREFIX, ".g"].iter().any(|start| object[..at].ends_with(start.as_bytes()));
    // An archive starts with the names that it defines.
    let is_in_small = |at: usize| {
        let name = object[at..].split_inclusive(|&byte| byte == 0).next().unwrap_or_default();
        memmem::find(&SMALL.1[..1 << 14], name).is_some()
    };
    if !object.starts_with(b"\x7fELF")
        || ["dlopen", "dlmopen", "GOMP_"].into_iter().flat_map(starts).next().is_some()
        || starts("omp_").any(is_plain)
    {
        Need::Sharing
    } else if starts(abi::PREFIX).all(is_in_small) {
        Need::Teams
    } else {
        Need::Devices
    }
}

fn need(arguments: &[OsString]) -> Need {
    let mut arguments = arguments.iter().map(|argument| argument.to_str().unwrap_or_default());
    let mut most = Need::Teams;
    while let Some(argument) = arguments.next() {
        let file = argument.rsplit('/').next().and_then(|name| name.strip_prefix("lib")?.split('.').next());
        let library =
            if argument == "-l" { arguments.next() } else { file.filter(|_| !argument.ends_with(".o")) };
        most = most.max(match (argument, library) {
            ("-pthread", _) | ("-l", Some("m" | "pthread" | "rt")) => Need::Teams,
            (_, Some("omp" | "omp5" | "iomp5")) => Need::BesideLibomp,
            (path, None) if path.ends_with(".o") && most < Need::Sharing => {
                fs::read(path).map_or(Need::Sharing, |object| need_of_object(&object))
            }
            _ => Need::Sharing,
        });
    }
    most
}

/// Only the linker can tell whether a library needs the runtime. The flags are a guess, and a wrong one
/// costs a second link.
fn link_library(
    options: &Options,
    scratch: &Path,
    output: &Path,
    run: impl Fn(&[OsString], &[OsString]) -> Result<()>,
) -> Result<()> {
    let runtime =
        ["-Wl,--push-state,--as-needed".into(), put(SHARED, scratch)?.into(), "-Wl,--pop-state".into()];
    let link = |is_parallel: bool| {
        let mut flags: Vec<OsString> = vec!["-shared".into()];
        if is_parallel {
            flags.extend([STAY_LOADED.into(), "-Wl,-rpath,$ORIGIN".into()]);
            // Without a home, as in a distribution's build, the copy beside the library has to do.
            if let Ok(directory) = data_directory().and_then(|it| put(SHARED, &it).map(|_| it)) {
                flags.extend(["-Wl,-rpath".into(), "-Xlinker".into(), directory.into()]);
            }
        }
        run(&runtime, &flags)
    };
    link(options.is_parallel())?;
    let library = if output.is_file() { files::read(output)? } else { return Ok(()) };
    let is_parallel = memmem::find(&library, SHARED.0.as_bytes()).is_some();
    if is_parallel != options.is_parallel() {
        link(is_parallel)?;
    }
    if is_parallel {
        put(SHARED, output.parent().unwrap_or(output))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_runtime_exports_its_interface_and_libgomps_and_nothing_else() {
        let directory = tempfile::tempdir().unwrap();
        for (library, table) in [(STATIC, "--extern-only"), (SHARED, "--dynamic")] {
            let mut nm = std::process::Command::new("nm");
            nm.args([table, "--defined-only", "--format=just-symbols"])
                .arg(put(library, directory.path()).unwrap());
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
