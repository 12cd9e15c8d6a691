//! Choosing devices by their traits: `OMP_AVAILABLE_DEVICES` and `OMP_DEFAULT_DEVICE`.
//!
//! item := ("*" | condition) ("[" index "]" | "[" start? ":" length? (":" stride?)? "]")?

use std::ffi::CStr;
use std::sync::OnceLock;

use super::{Device, HOST, HOST_UID, INVALID, gpus};
use crate::settings::variable;

/// How deep parentheses may nest.
const DEEPEST: usize = 100;

#[derive(Clone, Copy)]
struct Candidate<'d> {
    /// None for the host.
    gpu: Option<&'d CStr>,
    /// None while the numbers are being given out.
    number: Option<usize>,
}

/// The GPUs that OpenMP may use, in the order of their numbers.
pub(super) fn available() -> &'static [&'static Device] {
    static AVAILABLE: OnceLock<Vec<&'static Device>> = OnceLock::new();
    let Ok(gpus) = gpus() else { return &[] };
    AVAILABLE.get_or_init(|| {
        let uids: Vec<_> = gpus.iter().map(|gpu| gpu.backend().uid()).collect();
        let expected = "a list of * and of traits such as kind(gpu) or uid(name), with subscripts";
        let chosen = variable("OMP_AVAILABLE_DEVICES", expected, |text| ordered(text, &uids));
        chosen.map_or_else(
            || gpus.iter().collect(),
            |chosen| chosen.into_iter().map(|index| &gpus[index]).collect(),
        )
    })
}

/// The indices of the GPUs that the list names, each where it is named first.
fn ordered(text: &str, uids: &[&CStr]) -> Option<Vec<usize>> {
    let candidates: Vec<_> = uids.iter().map(|&uid| Candidate { gpu: Some(uid), number: None }).collect();
    let mut chosen = Vec::new();
    for item in text.split(',') {
        for index in selected(item, &candidates)? {
            chosen.extend((!chosen.contains(&index)).then_some(index));
        }
    }
    Some(chosen)
}

/// The value of `OMP_DEFAULT_DEVICE`. A number on its own needs no driver, and is checked when it is used.
pub fn parse_default(text: &str) -> Option<i32> {
    let uids = || available().iter().map(|gpu| gpu.backend().uid()).collect();
    text.parse().ok().filter(|&number| number >= HOST).or_else(|| first_match(text, uids))
}

fn first_match<'d>(text: &str, uids: impl Fn() -> Vec<&'d CStr>) -> Option<i32> {
    let choice = |item: &str| match item.trim() {
        "initial" => Some(Some(HOST)),
        "invalid" => Some(Some(INVALID)),
        "default" => Some(Some(0)),
        item if let Ok(number) = item.parse::<u16>() => {
            Some((usize::from(number) <= uids().len()).then_some(number.into()))
        }
        item => {
            let all = uids().into_iter().map(Some).chain([None]).enumerate();
            let candidates: Vec<_> =
                all.map(|(number, gpu)| Candidate { gpu, number: Some(number) }).collect();
            Some(selected(item, &candidates)?.first().map(|&number| number as i32))
        }
    };
    let choices: Vec<_> = text.split(',').map(choice).collect::<Option<_>>()?;
    Some(choices.into_iter().flatten().next().unwrap_or(INVALID))
}

/// The indices of the candidates that one item stands for.
fn selected(item: &str, candidates: &[Candidate]) -> Option<Vec<usize>> {
    let item: String = item.split_whitespace().collect();
    let (item, subscript) =
        item.strip_suffix(']').map_or(Some((&*item, ":")), |rest| rest.rsplit_once('['))?;
    let bound =
        |text: &str, default| if text.is_empty() { Some(default) } else { text.parse::<usize>().ok() };
    let (start, length, stride) = match subscript.split(':').collect::<Vec<_>>()[..] {
        [index] => (index.parse().ok()?, 1, 1),
        [start, length] => (bound(start, 0)?, bound(length, usize::MAX)?, 1),
        [start, length, stride] => {
            (bound(start, 0)?, bound(length, usize::MAX)?, bound(stride, 1).filter(|&it| it > 0)?)
        }
        _ => return None,
    };
    let mut matching = Vec::new();
    for (index, &candidate) in candidates.iter().enumerate() {
        let (holds, rest) =
            if item == "*" { (candidate.gpu.is_some(), "") } else { condition(item, candidate, 0)? };
        rest.is_empty().then(|| matching.extend(holds.then_some(index)))?;
    }
    Some(matching.into_iter().skip(start).step_by(stride).take(length).collect())
}

/// condition := operand ("&&" operand)* | operand ("||" operand)*
fn condition<'t>(text: &'t str, candidate: Candidate, depth: usize) -> Option<(bool, &'t str)> {
    let (mut holds, mut text) = operand(text, candidate, depth)?;
    let operator = if text.starts_with("&&") { "&&" } else { "||" };
    while let Some(rest) = text.strip_prefix(operator) {
        let other;
        (other, text) = operand(rest, candidate, depth)?;
        holds = if operator == "&&" { holds && other } else { holds || other };
    }
    Some((holds, text))
}

/// operand := "!"? ("(" condition ")" | trait "(" value ")")
fn operand<'t>(text: &'t str, candidate: Candidate, depth: usize) -> Option<(bool, &'t str)> {
    let (is_negated, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
    let (holds, rest) = match text.split_once('(')? {
        ("", inner) if depth < DEEPEST => {
            let (holds, rest) = condition(inner, candidate, depth + 1)?;
            (holds, rest.strip_prefix(')')?)
        }
        (name, rest) => {
            let (value, rest) = rest.split_once(')')?;
            (candidate.has(name, value.trim_matches('"'))?, rest)
        }
    };
    Some((holds != is_negated, rest))
}

impl Candidate<'_> {
    /// The names are those of the compiler's selectors.
    fn has(self, name: &str, value: &str) -> Option<bool> {
        let among =
            |host: &[&str], gpu: &[&str]| if self.gpu.is_some() { gpu } else { host }.contains(&value);
        Some(match name {
            "kind" if value == "host" && self.number.is_none() => return None,
            "kind" => among(&["any", "host", "cpu"], &["any", "nohost", "gpu"]),
            "arch" => among(&["x86", "x86_64"], &["nvptx", "nvptx64"]),
            "isa" => among(&[], &["sm_70"]),
            "vendor" => among(&[], &["nvidia"]),
            "uid" => self.gpu.unwrap_or(HOST_UID).to_bytes().eq_ignore_ascii_case(value.as_bytes()),
            "device_num" => self.number? == value.parse().ok()?,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UIDS: [&CStr; 4] = [c"GPU-a", c"GPU-b", c"GPU-c", c"GPU-d"];

    #[test]
    fn available_devices() {
        let lists: [(&str, &[usize]); 7] = [
            ("*", &[0, 1, 2, 3]),
            ("uid(gpu-c), kind(gpu)", &[2, 0, 1, 3]),
            ("uid(gpu-d),kind(gpu)[:2]", &[3, 0, 1]),
            ("*[1::2],*[9]", &[1, 3]),
            ("arch(nvptx) && !(uid(gpu-a) || uid(gpu-c))", &[1, 3]),
            ("(vendor(amd) || isa(sm_70))[2]", &[2]),
            ("kind(fpga)", &[]),
        ];
        for (text, chosen) in lists {
            assert_eq!(ordered(text, &UIDS).as_deref(), Some(chosen), "{text}");
        }
        let deep = "(".repeat(1 << 20);
        for bad in [
            "0",
            "kind(host)",
            "device_num(0)",
            "kind(gpu)&&isa(a)||isa(b)",
            "*[::0]",
            "*[]",
            "(kind(gpu)",
            &deep,
        ] {
            assert_eq!(ordered(bad, &UIDS), None);
        }
    }

    #[test]
    fn default_devices() {
        let lists = [
            ("9,uid(gpu-b)", 1),
            ("kind(host)", 4),
            ("kind(gpu)[3]", 3),
            ("kind(fpga),initial", HOST),
            ("device_num(7)", INVALID),
        ];
        for (text, number) in lists {
            assert_eq!(first_match(text, || UIDS.to_vec()), Some(number), "{text}");
        }
        assert_eq!(first_match("initial,gpu", || UIDS.to_vec()), None);
    }
}
