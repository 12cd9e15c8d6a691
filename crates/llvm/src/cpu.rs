//! The x86-64 CPU that host code is for: `-march`, `-mtune` and the feature flags.

use std::collections::BTreeMap;

use llvm_sys::target_machine::{LLVMGetHostCPUFeatures, LLVMGetHostCPUName};

use crate::{missing, take_message};

/// The calling convention needs these, so they cannot be turned off.
const BASELINE: &[&str] = &["sse2", "x87"];

const NO_GATHERS: &[&str] = &["prefer-no-gather", "prefer-no-scatter"];

/// The features whose macro is not their name in capitals. An empty one means none.
const MACROS: &[(&str, &str)] = &[
    ("64bit", ""),
    ("cmov", ""),
    ("cx16", "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16"),
    ("cx8", ""),
    ("nopl", ""),
    ("sahf", "__LAHF_SAHF__"),
    ("x87", ""),
];

#[derive(Clone, Debug)]
pub struct Cpu {
    pub(crate) name: String,
    pub(crate) tune: String,
    features: BTreeMap<String, bool>,
}

impl Default for Cpu {
    fn default() -> Cpu {
        let features = ["cx8", "fxsr", "mmx", "sse", "sse2", "x87"].map(|name| (name.into(), true)).into();
        Cpu { name: "x86-64".into(), tune: "generic".into(), features }
    }
}

fn host_name() -> String {
    // SAFETY: the string is the caller's.
    unsafe { take_message(LLVMGetHostCPUName()) }
}

impl Cpu {
    /// The CPU that `-march` names, tuned for itself, or none if there is no such CPU.
    pub fn named(name: &str) -> Option<Cpu> {
        if name == "native" {
            // A virtual machine may hide features of the model that it reports, or report no known model.
            let mut cpu = Cpu::named(&host_name()).unwrap_or_default();
            // SAFETY: the string is the caller's.
            let features = unsafe { take_message(LLVMGetHostCPUFeatures()) };
            let features = features.split(',').filter_map(|feature| feature.split_at_checked(1));
            cpu.features.extend(features.map(|(sign, name)| (name.into(), sign == "+")));
            return Some(cpu);
        }
        let mut listed = missing::cpu_features(name)?;
        listed.extend(BASELINE.iter().map(|&feature| feature.into()));
        let implied = listed.iter().flat_map(|feature| missing::implied_features(feature, true));
        let features = implied.chain(listed.iter().cloned()).map(|feature| (feature, true)).collect();
        Some(Cpu { name: name.into(), tune: name.into(), features })
    }

    /// Every name that `named` takes.
    pub fn names() -> Vec<String> {
        let mut names = missing::cpus(false);
        names.push("native".into());
        names
    }

    /// Returns false if there is no such CPU.
    #[must_use]
    pub fn set_tune(&mut self, name: &str) -> bool {
        let known = matches!(name, "generic" | "native") || missing::cpus(true).iter().any(|cpu| cpu == name);
        if known {
            self.tune = if name == "native" { host_name() } else { name.into() };
        }
        known
    }

    /// Applies `avx2` or `no-avx2`, say, with all that follows from it.
    pub fn set_feature(&mut self, text: &str) -> Result<(), String> {
        let (name, enabled) = text.strip_prefix("no-").map_or((text, true), |name| (name, false));
        let name = match name {
            "sse4" if enabled => "sse4.2",
            "sse4" => "sse4.1",
            _ => name,
        };
        let dependants = missing::implied_features(name, false);
        if dependants.is_empty() {
            return Err(format!("unknown CPU feature '{name}'"));
        }
        if !enabled && dependants.iter().any(|feature| BASELINE.contains(&feature.as_str())) {
            return Err(format!("turning off '{name}' is not supported: the calling convention needs it"));
        }
        let changed = if enabled { missing::implied_features(name, true) } else { dependants };
        self.features.extend(changed.into_iter().chain([name.into()]).map(|feature| (feature, enabled)));
        if enabled && self.has("sse4.2") {
            // As in GCC, these come with SSE4.2 unless they were turned off by name.
            for feature in ["popcnt", "crc32"] {
                self.features.entry(feature.into()).or_insert(true);
            }
        }
        Ok(())
    }

    /// This CPU as changed by a function's `target` attribute.
    pub fn with_attribute(&self, attribute: &str) -> Result<Cpu, String> {
        let mut cpu = self.clone();
        let mut items: Vec<_> = attribute.split(',').map(str::trim).collect();
        items.sort_by_key(|item| !item.starts_with("arch="));
        for item in items {
            match item.split_once('=') {
                Some(("arch", name)) => cpu = Cpu::named(name).ok_or(format!("unknown CPU '{name}'"))?,
                Some(("tune", name)) if cpu.set_tune(name) => {}
                Some(_) => return Err(format!("unknown or unsupported target option '{item}'")),
                None if item == "default" => {}
                None => cpu.set_feature(item)?,
            }
        }
        Ok(cpu)
    }

    /// Whether a feature, by its name in `-m`, is on.
    pub fn has(&self, feature: &str) -> bool {
        self.features.get(feature) == Some(&true)
    }

    /// A feature of `other` that this CPU lacks: the one that brings the most others with it.
    pub(crate) fn lacks(&self, other: &Cpu) -> Option<String> {
        let lacking = other.features.keys().filter(|name| other.has(name) && !self.has(name));
        lacking.max_by_key(|name| missing::implied_features(name, true).len()).cloned()
    }

    /// Whether nothing has turned AVX2 on or off.
    pub fn leaves_vectors_open(&self) -> bool {
        !self.features.contains_key("avx2")
    }

    pub(crate) fn widen(&mut self, vectors: ir::Vectors) {
        let added: &[_] = match vectors {
            ir::Vectors::Plain => return,
            ir::Vectors::Avx2 => &["avx2", "f16c"],
            ir::Vectors::Avx512 => &["avx512f", "avx512vl", "avx512bw", "avx512dq"],
        };
        let implied = added.iter().flat_map(|feature| missing::implied_features(feature, true));
        // The CPU may be one of the many that gather and scatter slowly.
        let named = added.iter().chain(NO_GATHERS).map(|&feature| feature.into());
        self.features.extend(implied.chain(named).map(|feature| (feature, true)));
    }

    /// The size of the widest vector registers.
    pub fn vector_bytes(&self) -> u64 {
        [("avx512f", 64), ("avx", 32)]
            .iter()
            .find(|(feature, _)| self.has(feature))
            .map_or(16, |&(_, bytes)| bytes)
    }

    /// The macros, each with the value 1, that tell a program of this CPU's features.
    pub fn macros(&self) -> Vec<String> {
        let enabled = self.features.keys().filter(|name| self.has(name));
        let mut macros: Vec<String> = enabled
            .map(|name| match MACROS.iter().find(|(feature, _)| feature == name) {
                Some(&(_, special)) => special.into(),
                None => format!("__{}__", name.to_uppercase().replace(['.', '-'], "_")),
            })
            .filter(|name| !name.is_empty())
            .collect();
        if self.has("fma") {
            macros.extend(["__FP_FAST_FMA".into(), "__FP_FAST_FMAF".into()]);
        }
        if !self.name.starts_with("x86-64") {
            macros.push(format!("__{}__", self.name.replace('-', "_")));
        }
        macros
    }

    /// In LLVM's form.
    pub(crate) fn feature_string(&self) -> String {
        let signed =
            |(name, &enabled): (&String, &bool)| format!("{}{name}", if enabled { '+' } else { '-' });
        let mut features: Vec<_> = self.features.iter().map(signed).collect();
        // These CPUs gather and scatter more slowly than they load and store element by element.
        if self.tune.starts_with("znver") {
            features.extend(NO_GATHERS.iter().map(|name| format!("+{name}")));
        }
        features.join(",")
    }
}
