//! Seeds and words, all from the project's own files.

use crate::{in_repository, pipeline};

/// The texts of the files under `folders` whose names end in `ending`.
fn files(folders: &[&str], ending: &str) -> Vec<String> {
    let walk = |folder: &&str| walkdir::WalkDir::new(in_repository(folder)).sort_by_file_name();
    let paths = folders.iter().flat_map(walk).map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.to_string_lossy().ends_with(ending));
    paths.filter_map(|path| std::fs::read_to_string(path).ok()).collect()
}

/// The string literals without spaces in Rust sources: keywords, operators, and the names in tables.
pub(crate) fn words(folders: &[&str]) -> Vec<String> {
    let is_word = |text: &&str| (1..40).contains(&text.len()) && !text.contains([' ', '\n', '{', '\\']);
    let sources = files(folders, ".rs");
    let mut words: Vec<_> = sources.iter().flat_map(|text| text.split('"').filter(is_word)).collect();
    words.sort_unstable();
    words.dedup();
    words.into_iter().map(String::from).collect()
}

/// Small files run faster. Each piece is one top-level block of `text`, after the lines outside any block.
fn pieces(text: &str) -> Vec<String> {
    let (mut common, mut block, mut pieces) = (String::new(), String::new(), Vec::new());
    for line in text.lines().map(|line| line.split("//").next().unwrap_or_default().trim_end()) {
        let is_light =
            ["omp.h", "openacc.h", "stdarg.h", "stdatomic.h", "stdint.h"].map(|name| line.contains(name));
        if line.is_empty() || (line.starts_with("#include") && !is_light.contains(&true)) {
            continue;
        }
        let is_in_block = !block.is_empty() || (line.ends_with(") {") && !line.starts_with([' ', '#']));
        *if is_in_block { &mut block } else { &mut common } += &format!("{}\n", line.trim_start());
        if is_in_block && line.starts_with('}') {
            pieces.push(common.clone() + &std::mem::take(&mut block));
        }
    }
    pieces.push(common + &block);
    pieces
}

/// Each starts with a line of flags, which the targets obey.
pub fn c() -> Vec<String> {
    let mut seeds = Vec::new();
    for text in files(&["tests", "examples", "crates/frontend/tests"], ".c") {
        let standard = if text.contains("23") && text.contains("-std=") { " -std=gnu23" } else { "" };
        let offloads = text.contains("omp target") || text.contains("#pragma acc");
        for mut piece in pieces(&text) {
            for (header, prefix) in [("#include <omp.h>\n", "omp_"), ("#include <openacc.h>\n", "acc_")] {
                if !piece.contains(prefix) {
                    piece = piece.replace(header, "");
                }
            }
            let rare = if piece.contains("#pragma omp") { " -fopenmp-simd" } else { " -fsyntax-only" };
            let more = [" -O2", " -g", " -O2 -ffast-math", " -O2", " -g", "", rare][seeds.len() % 7];
            let offload = if offloads && seeds.len() % 2 == 0 { " --offload" } else { "" };
            seeds.push(format!("//{standard}{more}{offload}\n{piece}"));
        }
    }
    seeds
}

pub fn preprocessor() -> Vec<String> {
    let uses_macros = |text: &String| text.contains("#define") || text.contains("#if");
    let mut seeds = files(&["tests"], ".c");
    seeds.extend(files(&["include"], ".h"));
    seeds.retain(uses_macros);
    // The crate's own tests hold their cases in string literals.
    let tests = files(&["crates/preprocess/tests"], ".rs").concat().replace("\\\"", "\0");
    seeds.extend(
        tests.split('"').map(|case| case.replace('\0', "\"").replace("\\n", "\n")).filter(uses_macros),
    );
    let parts =
        |text: &String| text.lines().collect::<Vec<_>>().chunks(30).map(|part| part.join("\n")).collect();
    seeds.iter().flat_map::<Vec<_>, _>(parts).collect()
}

pub fn tablegen() -> Vec<String> {
    let mut seeds = files(&["tests", "spec", "crates/tablegen/tests"], ".td");
    seeds.retain(|text| text.len() < 5000);
    seeds
}

pub fn ir() -> Vec<String> {
    let mut seeds = [".pir", ".mlir"].map(|ending| files(&["tests", "crates/llvm/tests"], ending)).concat();
    let printed =
        c().into_iter().filter_map(|text| Some(ir::print(&pipeline::translate(text.as_bytes())?.0)));
    seeds.extend(printed.filter(|text| (100..4000).contains(&text.len())));
    seeds
}
