//! What an executable's inputs ask of the runtime. All of it, exported, makes a small link a third slower.

use std::ffi::OsString;

use memchr::memmem;

use super::runtime::TEAMS;

#[derive(Default)]
pub struct Survey {
    /// An object calls our runtime or libgomp, or libgomp is among the libraries.
    pub is_parallel: bool,
    /// An object calls what [`TEAMS`] lacks.
    pub has_devices: bool,
    /// The program may meet a library, or code from another compiler.
    pub is_open: bool,
    /// The program links the runtime of Clang and Intel, whose `omp_*` routines their code must find, or has
    /// a version script that would clash with ours.
    pub refuses_libgomps_names: bool,
}

/// The name of the library that a path stands for, as in `-l`.
pub fn library_of(path: &str) -> Option<&str> {
    path.rsplit('/').next()?.strip_prefix("lib")?.split('.').next().filter(|_| !path.ends_with(".o"))
}

impl Survey {
    pub fn of(arguments: &[OsString]) -> Survey {
        let mut arguments = arguments.iter().map(|argument| argument.to_str().unwrap_or_default());
        let mut survey = Survey::default();
        while let Some(argument) = arguments.next() {
            let library = if argument == "-l" { arguments.next() } else { library_of(argument) };
            survey.is_parallel |= library == Some("gomp");
            survey.refuses_libgomps_names |=
                matches!(library, Some("omp" | "omp5" | "iomp5")) || argument.contains("-version-script");
            match (argument, library) {
                ("-pthread", _) | ("-l", Some("m" | "pthread" | "rt")) => {}
                _ if let Some(Ok(object)) = argument.ends_with(".o").then(|| std::fs::read(argument)) => {
                    survey.add(&object)
                }
                _ => survey.is_open = true,
            }
        }
        survey
    }

    /// Looks for names anywhere in the bytes, which can only overestimate.
    fn add(&mut self, object: &[u8]) {
        let starts = |text: &'static str| memmem::find_iter(object, text);
        let has = |text| starts(text).next().is_some();
        // An archive starts with the names that it defines.
        let is_for_devices = |at: usize| {
            let name = object[at..].split_inclusive(|&byte| byte == 0).next().unwrap_or_default();
            memmem::find(&TEAMS.bytes[..1 << 14], name).is_none()
        };
        // The locks of `critical` start with `.gomp_`.
        let is_plain =
            |at: usize| ![abi::PREFIX, ".g"].iter().any(|start| object[..at].ends_with(start.as_bytes()));
        self.is_parallel |= has(abi::PREFIX) || has("GOMP_");
        self.has_devices |= starts(abi::PREFIX).any(is_for_devices);
        self.is_open |= !object.starts_with(b"\x7fELF")
            || ["dlopen", "dlmopen", "GOMP_"].into_iter().any(has)
            || starts("omp_").any(is_plain);
    }
}
