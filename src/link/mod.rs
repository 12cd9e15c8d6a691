//! Linking, such that a process has one runtime.
//!
//! An executable holds the runtime and exports it, so the libraries that it loads bind to that copy. A shared
//! library needs [`SHARED`], which it finds beside itself or, once it has been moved, in the user's data
//! directory. Neither place belongs to the compiler's installation or to a cache.

mod runtime;
mod survey;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use self::runtime::{Library, OWN, SCRIPT, SHARED, TEAMS, VERSIONS, WHOLE, data_directory, keep_script};
use self::survey::{Survey, library_of};
use crate::options::Options;
use crate::{Result, files, host};

/// Atomic operations on wide objects are calls.
const ATOMICS: &str = "-Wl,--push-state,--as-needed,-latomic,--pop-state";
/// The runtime's devices keep pointers into a library, so its code has to outlive `dlclose`.
const STAY_LOADED: &str = "-Wl,-z,nodelete";

fn exports(starts: &[&str]) -> String {
    starts.iter().fold("-Wl".into(), |flag, start| format!("{flag},--export-dynamic-symbol={start}*"))
}

/// The last are the locks of named `critical` constructs.
const ALL_NAMES: &[&str] = &[abi::PREFIX, "GOMP_", "omp_", ".gomp_critical_user_"];

/// Answers the questions about the runtime, such as `-print-link-flags`.
pub fn answer(options: &Options, query: &str) -> Result<Option<String>> {
    Ok(Some(match query {
        "-print-link-flags" if options.link_shared => format!(
            "-Wl,--push-state,--no-as-needed,{},--pop-state,-rpath,{} {STAY_LOADED} {ATOMICS}",
            SHARED.keep()?.display(),
            data_directory()?.display()
        ),
        "-print-link-flags" => format!("{} {} {ATOMICS}", keep_script()?.display(), exports(ALL_NAMES)),
        _ if query.strip_prefix("-print-file-name=") == Some(SHARED.name) => {
            SHARED.keep()?.display().to_string()
        }
        _ => return Ok(None),
    }))
}

/// `arguments` are the objects, libraries and linker flags in the user's order.
pub fn link(options: &Options, mut arguments: Vec<OsString>, scratch: &Path, output: &Path) -> Result<()> {
    // The script is for other compilers' links, but CMake gives it to ours too.
    let scripts = arguments.extract_if(.., |argument| Path::new(argument).ends_with(SCRIPT.name)).count();
    let link =
        Link { options, arguments, scratch, output, is_parallel: options.is_parallel() || scripts > 0 };
    files::written_by(output, || match () {
        () if options.link_shared => link.library(),
        () if link.has(&["-r"]) => link.run(link.command().args(&link.arguments)),
        () => link.executable(),
    })
}

struct Link<'a> {
    options: &'a Options,
    arguments: Vec<OsString>,
    scratch: &'a Path,
    output: &'a Path,
    /// As far as the flags say.
    is_parallel: bool,
}

impl Link<'_> {
    fn has(&self, flags: &[&str]) -> bool {
        self.arguments.iter().any(|argument| flags.iter().any(|flag| argument == flag))
    }

    fn command(&self) -> Command {
        let mut command = host::tool();
        // CMake learns from the linker's command where the system's libraries are.
        command.args(self.options.verbose.then_some("-v")).arg("-o").arg(self.output);
        // An interruption can make the tool forget a temporary file of its own.
        command.env("TMPDIR", self.scratch);
        command
    }

    fn run(&self, command: &mut Command) -> Result<()> {
        host::run(
            self.options,
            command.args((!self.has(&["-nostdlib", "-nodefaultlibs", "-r"])).then_some(ATOMICS)),
        )
    }

    /// CMake takes each `.a` in the linker's command for a library that it must give to g++ and gfortran. So a
    /// temporary copy has no such name.
    fn temporary(&self, library: Library) -> Result<PathBuf> {
        Library { name: "pragmacc-runtime", ..library }.put(self.scratch)
    }

    /// Whether the file that was linked has this name in it.
    fn output_has(&self, name: &str) -> Result<bool> {
        Ok(self.output.is_file()
            && memchr::memmem::find(&files::read(self.output)?, name.as_bytes()).is_some())
    }

    /// If only its libraries turn out to have directives, it costs a second link.
    fn executable(&self) -> Result<()> {
        let survey = Survey::of(&self.arguments);
        let may_share = (survey.is_open || self.is_watched()) && !survey.refuses_libgomps_names;
        let is_parallel = self.is_parallel || survey.is_parallel;
        self.executable_as(&survey, may_share && is_parallel)?;
        if may_share && !is_parallel && self.output_has(abi::PREFIX)? {
            self.executable_as(&survey, true)?;
        }
        Ok(())
    }

    /// CMake is then shown the lasting script, for [the same reason](Self::temporary). gold cannot read it.
    fn is_watched(&self) -> bool {
        self.options.verbose && self.is_parallel && !self.has(&["-fuse-ld=gold"])
    }

    fn executable_as(&self, survey: &Survey, serves_gcc: bool) -> Result<()> {
        let mut command = self.command();
        if serves_gcc {
            // It goes first, so that libgomp is left only what ours lacks.
            match self.is_watched().then(keep_script).and_then(Result::ok) {
                Some(script) => command.arg(script),
                None => command
                    .args(["-u", abi::Entry::Context.symbol()])
                    .arg(self.temporary(WHOLE)?)
                    .args(["-Xlinker", "--version-script", "-Xlinker"])
                    .arg(VERSIONS.put(self.scratch)?),
            };
            command.args(&self.arguments);
        } else {
            let archive = if survey.is_open || survey.has_devices { OWN } else { TEAMS };
            command.args(&self.arguments).arg(self.temporary(archive)?);
        }
        if !self.has(&["-static", "-static-pie"]) {
            command.args((!self.has(&["-no-pie"])).then_some("-pie"));
            command
                .args(survey.is_open.then(|| exports(if serves_gcc { ALL_NAMES } else { &[abi::PREFIX] })));
        }
        // This links the start-up code that flushes subnormal numbers to zero.
        self.run(command.args(self.options.backend.fast_math.then_some("-ffast-math")))
    }

    /// Only the linker can tell whether a library needs the runtime. The flags are a guess, and a wrong one
    /// costs a second link.
    fn library(&self) -> Result<()> {
        self.library_as(self.is_parallel)?;
        let is_parallel = self.output_has(SHARED.name)?;
        if is_parallel != self.is_parallel {
            self.library_as(is_parallel)?;
        }
        if is_parallel {
            SHARED.put(self.output.parent().unwrap_or(self.output))?;
        }
        Ok(())
    }

    fn library_as(&self, is_parallel: bool) -> Result<()> {
        let (mut command, runtime) = (self.command(), SHARED.put(self.scratch)?);
        let runtime =
            ["-Wl,--push-state,--as-needed".as_ref(), runtime.as_os_str(), "-Wl,--pop-state".as_ref()];
        for (index, argument) in self.arguments.iter().enumerate() {
            // Ours also goes before libgomp, wherever that is asked for.
            let named = self.arguments.get(index + 1).filter(|_| argument == "-l");
            if named.map_or_else(|| library_of(argument.to_str()?), |name| name.to_str()) == Some("gomp") {
                command.args(runtime);
            }
            command.arg(argument);
        }
        command.args(runtime).arg("-shared");
        if is_parallel {
            command.args([STAY_LOADED, "-Wl,-rpath,$ORIGIN"]);
            // Without a home, as in a distribution's build, the copy beside the library has to do.
            if let Ok(directory) = SHARED.keep().and_then(|_| data_directory()) {
                command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(directory);
            }
        }
        self.run(&mut command)
    }
}
