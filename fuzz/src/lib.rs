//! What the fuzz targets share. `docs/testing.md` says how to run them.
//!
//! A find is a panic, a hang, a flood of memory, or IR that the verifier refuses after a stage that was given
//! valid input.

mod mutate;
pub mod pipeline;
pub mod seeds;

use std::panic;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, OnceLock};

use libfuzzer_sys::Corpus;
pub use mutate::Material;

/// One target's state.
pub struct Target {
    pub name: &'static str,
    /// Makes the first corpus.
    pub seeds: fn() -> Vec<String>,
    /// The folders whose Rust sources spell the language's words.
    pub vocabulary: &'static [&'static str],
    pub material: OnceLock<Material>,
}

/// Defines a target's entry points.
#[macro_export]
macro_rules! target {
    ($seeds:expr, $vocabulary:expr, $run:expr) => {
        static TARGET: $crate::Target = $crate::Target {
            name: env!("CARGO_BIN_NAME"),
            seeds: $seeds,
            vocabulary: $vocabulary,
            material: std::sync::OnceLock::new(),
        };
        libfuzzer_sys::fuzz_target!(init: TARGET.start(), |input: &[u8]| -> libfuzzer_sys::Corpus { TARGET.run(input, $run) });
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, limit: usize, seed: u32| {
            TARGET.material().mutate(buffer, size, limit, seed)
        });
    };
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// Left alone, a corpus fills with inputs that have errors, and few runs reach the later stages.
static VALID_ONLY: LazyLock<bool> = LazyLock::new(|| std::env::var_os("FUZZ_VALID_ONLY").is_some());

/// The place and the message of the latest panic.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

impl Target {
    /// Also writes the seeds into the corpus, if it has none.
    pub fn start(&self) {
        if std::env::var_os("FUZZ_KEEP_GOING").is_some() {
            panic::set_hook(Box::new(|panic| {
                let place = panic.location().map(ToString::to_string).unwrap_or_default();
                *PANIC.lock().unwrap() = (place, panic.payload_as_str().unwrap_or_default().to_owned());
            }));
        }
        let corpus = self.corpus();
        if !corpus.join("seed-0").exists() {
            std::fs::create_dir_all(&corpus).unwrap();
            for (index, seed) in (self.seeds)().iter().enumerate() {
                std::fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
            }
        }
    }

    fn corpus(&self) -> PathBuf {
        in_repository("fuzz/corpus").join(self.name)
    }

    pub fn material(&self) -> &Material {
        self.material.get_or_init(|| {
            let seed = |index| std::fs::read_to_string(self.corpus().join(format!("seed-{index}"))).ok();
            Material::new(&(0..).map_while(seed).collect::<Vec<_>>(), seeds::words(self.vocabulary))
        })
    }

    /// The stack is larger than libFuzzer's limit on memory, so endless recursion is caught with its input.
    /// `run` says whether the input was accepted.
    pub fn run(&self, input: &[u8], run: fn(&[u8]) -> bool) -> Corpus {
        let outcome = panic::catch_unwind(|| stacker::grow(4 * frontend::STACK_SIZE, || run(input)));
        match outcome.inspect_err(|_| self.keep(input)) {
            Ok(is_accepted) if is_accepted || !*VALID_ONLY => Corpus::Keep,
            _ => Corpus::Reject,
        }
    }

    /// Keeps the shortest input for each kind of panic, so that one run gathers many finds.
    fn keep(&self, input: &[u8]) {
        let (place, message) = &*PANIC.lock().unwrap();
        let complaint = message.strip_prefix(pipeline::INVALID).and_then(|text| text.lines().next());
        let kind = place.chars().chain(complaint.unwrap_or_default().chars().filter(|c| c.is_alphabetic()));
        let name: String = kind.map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(120).collect();
        let path = in_repository("fuzz/artifacts").join(self.name).join(name);
        if !path.metadata().is_ok_and(|known| known.len() <= input.len() as u64) {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, input).unwrap();
            std::fs::write(path.with_extension("txt"), format!("{place}\n{message}\n")).unwrap();
        }
    }
}
