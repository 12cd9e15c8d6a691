//! Every intrinsic of `immintrin.h`, on random operands. The functions are read from the header itself.

use std::fmt::Write;

use regex_lite::Regex;

use crate::{ORACLE, OURS, Random, Scratch, assert_same_lines};

const FEATURES: &str = "-mavx2 -mfma -mf16c -mbmi -mbmi2 -mlzcnt -maes -mpclmul -mxsave";

/// Their results are the machine's state, or are partly undefined.
const NOT_REPEATABLE: &str =
    "rdtsc|undefined|setcsr|getcsr|xgetbv|cast.*128_.*256|zeroall|_mm_malloc|_mm_free";

/// The macros, as the functions that they would be.
const MACROS: &[(&str, &str)] = &[
    ("__m128 (__m128 __a, int __rounding)", "_mm_round_ps"),
    ("__m128d (__m128d __a, int __rounding)", "_mm_round_pd"),
    ("__m256 (__m256 __a, int __rounding)", "_mm256_round_ps"),
    ("__m256d (__m256d __a, int __rounding)", "_mm256_round_pd"),
    ("__m128 (__m128 __a, __m128 __b, int __rounding)", "_mm_round_ss _mm_cmp_ss"),
    ("__m128d (__m128d __a, __m128d __b, int __rounding)", "_mm_round_sd _mm_cmp_sd _mm_cmp_pd"),
    ("__m128 (__m128 __a, __m128 __b, int __predicate)", "_mm_cmp_ps"),
    ("__m256 (__m256 __a, __m256 __b, int __predicate)", "_mm256_cmp_ps"),
    ("__m256d (__m256d __a, __m256d __b, int __predicate)", "_mm256_cmp_pd"),
    ("__m128 (__m128 __a, __m128 __b, int __imm)", "_mm_dp_ps _mm_insert_ps"),
    ("__m128d (__m128d __a, __m128d __b, int __imm)", "_mm_dp_pd"),
    ("__m256 (__m256 __a, __m256 __b, int __imm)", "_mm256_dp_ps"),
    ("__m128i (__m128i __a, __m128i __b, int __imm)", "_mm_clmulepi64_si128 _mm_mpsadbw_epu8 _mm_cmpistrm"),
    ("__m256i (__m256i __a, __m256i __b, int __imm)", "_mm256_mpsadbw_epu8"),
    ("__m128i (__m128i __a, int __imm)", "_mm_aeskeygenassist_si128"),
    ("__m128i (__m128 __a, int __rounding)", "_mm_cvtps_ph"),
    ("__m128i (__m256 __a, int __rounding)", "_mm256_cvtps_ph"),
    ("short (float __a, int __rounding)", "_cvtss_sh"),
    (
        "int (__m128i __a, __m128i __b, int __imm)",
        "_mm_cmpistri _mm_cmpistra _mm_cmpistrc _mm_cmpistro _mm_cmpistrs _mm_cmpistrz",
    ),
    (
        "int (__m128i __a, int __rounding, __m128i __b, int __predicate, int __imm)",
        "_mm_cmpestri _mm_cmpestra _mm_cmpestrc _mm_cmpestro _mm_cmpestrs _mm_cmpestrz",
    ),
    ("__m128i (__m128i __a, int __rounding, __m128i __b, int __predicate, int __imm)", "_mm_cmpestrm"),
];

const PRELUDE: &str = r#"
#include <x86intrin.h>
#include <stdio.h>
#include <string.h>
static unsigned long long state = 1, sum;
static union { char bytes[64]; float f[16]; double d[8]; int i[16]; long long q[8]; __m256i align; } in[33], memory, out;
static unsigned next(void) { return (state = state * 6364136223846793005 + 1442695040888963407) >> 32; }
static double real(int may_be_nan) {
  double special[] = {0.0, -0.0, 2.5, -1.5, 3e9, 1e-42, __builtin_inf(), may_be_nan ? __builtin_nan("") : 1};
  return next() % 4 ? (int)next() / 1048576.0 : special[next() % 8];
}
/* Each letter is the kind of an operand. Only the first can hold a NaN, since which of two is kept is open. */
__attribute__((noinline)) static void fill(const char *kinds) {
  for (int i = 0; i < 16; i++) memory.i[i] = next() & ~(1 << 30), out.i[i] = 0;
  for (int n = 0, small = next() % 3 == 0; kinds[n]; n++)
    for (int i = 0; i < 8; i++)
      switch (kinds[n]) {
      case 'f': case 'F': in[n].f[i] = real(!n && kinds[n] == 'f'); break;
      case 'd': case 'D': in[n].d[i] = real(!n && kinds[n] == 'd'); break;
      case '4': in[n].i[i] = next() % 4; break;
      case '8': in[n].q[i] = next() % 4; break;
      default: in[n].i[i] = small && n ? (i % 2 ? 0 : next() % 40) : n && next() % 4 == 0 ? in[0].i[i] : next();
      }
}
__attribute__((noinline)) static void add(int kind) {
  for (int i = 0; i < 8; i++) {
    if (kind == 'f' && out.f[i] != out.f[i]) out.i[i] = -1;
    if (kind == 'd' && out.d[i] != out.d[i]) out.q[i] = -1;
  }
  for (int i = 0; i < 16; i++) sum = (sum + out.i[i]) * 1000003 + memory.i[i];
}
static void show(const char *name) { printf("%s %llx\n", name, sum); sum = 0; }
"#;

fn kind(ty: &str) -> char {
    match ty {
        "float" | "__m128" | "__m256" => 'f',
        "double" | "__m128d" | "__m256d" => 'd',
        _ => 'i',
    }
}

/// One call with its own constants, in a loop over random operands.
fn call(random: &mut Random, result: &str, name: &str, parameters: &str) -> String {
    let lane_bits = ["8", "16", "32", "64"].into_iter().find(|bits| name.ends_with(&format!("epi{bits}")));
    let lane_bits =
        lane_bits.map_or(if name.ends_with("pd") { 64 } else { 32 }, |bits| bits.parse().unwrap());
    let lanes = if name.contains("256") { 256 } else { 128 } / lane_bits;
    let (mut kinds, mut operands) = (String::new(), Vec::new());
    for (index, parameter) in parameters.split(',').filter(|&parameter| parameter != "void").enumerate() {
        let (ty, role) = parameter.rsplit_once("__").unwrap();
        let (ty, byte_limit) = (ty.trim(), [20, 40, 256][random.below(3)]);
        operands.push(match role {
            "imm" => random.below(byte_limit).to_string(),
            "lane" => random.below(lanes).to_string(),
            "mask" => random.below(1 << lanes.min(8)).to_string(),
            "half" => random.below(2).to_string(),
            "rounding" => random.below(12).to_string(),
            "predicate" => random.below(32).to_string(),
            "scale" => (1 << random.below(4)).to_string(),
            _ if ty.ends_with('*') => {
                format!("(void *)(memory.bytes + {})", if role == "high" { 32 } else { 0 })
            }
            _ => format!("*({ty} *)&in[{index}]"),
        });
        kinds.push(match role {
            "indices32" => '4',
            "indices64" => '8',
            // GCC 12 gives the processor's flags for a NaN, where Intel's guide compares as C does.
            _ if name.contains("comi") => kind(ty).to_ascii_uppercase(),
            _ => kind(ty),
        });
    }
    let store = if result == "void" { String::new() } else { format!("*({result} *)&out = ") };
    format!(
        "for (int n = 0; n < 24; n++) fill(\"{kinds}\"), {store}{name}({}), add('{}');",
        operands.join(", "),
        kind(result)
    )
}

fn gathers() -> Vec<(String, String, String)> {
    let mut list = Vec::new();
    for (prefix, width, index) in
        [("_mm", 128, 32), ("_mm", 128, 64), ("_mm256", 256, 32), ("_mm256", 256, 64)]
    {
        for (suffix, bits, letter) in
            [("ps", 32, ""), ("pd", 64, "d"), ("epi32", 32, "i"), ("epi64", 64, "i")]
        {
            let register = |lane: usize| (width / bits.max(index) * lane).max(128);
            let (ty, name) = (format!("__m{}{letter}", register(bits)), format!("i{index}gather_{suffix}"));
            let source = format!("void *__p, __m{}i __indices{index}", register(index));
            list.push((ty.clone(), format!("{prefix}_{name}"), format!("{source}, int __scale")));
            list.push((
                ty.clone(),
                format!("{prefix}_mask_{name}"),
                format!("{ty} __a, {source}, {ty} __b, int __scale"),
            ));
        }
    }
    list
}

#[test]
fn intrinsics_give_the_results_of_gccs() {
    assert!(
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("aes"),
        "this test needs a CPU with AVX2"
    );
    let header = Scratch::with(&[("header.c", "#include <immintrin.h>\n")]).run(OURS, "-E -P header.c");
    let definition =
        Regex::new(r#"__target__\s*\(\s*"[^"]*"\s*\)\)\)\s+([\w ]+?)\s+(\w+)\s*\(([^)]*)\)"#).unwrap();
    let mut functions: Vec<_> = definition
        .captures_iter(&header)
        .map(|found| (found[1].into(), found[2].into(), found[3].trim().into()))
        .collect();
    let skipped = Regex::new(&format!("^__x(128|256)|{NOT_REPEATABLE}")).unwrap();
    functions.retain(|(_, name, _): &(String, String, String)| !skipped.is_match(name));
    assert!(functions.len() > 800, "only {} functions were found", functions.len());
    for (signature, names) in MACROS {
        let (result, parameters) = signature.trim_end_matches(')').split_once(" (").unwrap();
        functions.extend(names.split(' ').map(|name| (result.into(), name.into(), parameters.into())));
    }
    functions.extend(gathers());

    let (mut random, mut program, mut main) = (Random::new(3), PRELUDE.to_owned(), String::new());
    let constant = Regex::new("__(imm|lane|mask|half|rounding|predicate)").unwrap();
    for (number, (result, name, parameters)) in functions.iter().enumerate() {
        let count = if constant.is_match(parameters) { 5 } else { 1 };
        let calls: String = (0..count).map(|_| call(&mut random, result, name, parameters)).collect();
        writeln!(program, "void test{number}(void) {{ {calls} show(\"{name}\"); }}").unwrap();
        writeln!(main, "test{number}();").unwrap();
    }
    let scratch = Scratch::with(&[("all.c", &format!("{program}int main(void) {{ {main} }}\n"))]);
    let output = |compiler, level| {
        scratch.output_of(compiler, &format!("{FEATURES} {level} -fno-strict-aliasing all.c"))
    };
    let expected = output(ORACLE, "-O0");
    for level in ["-O0", "-O1"] {
        assert_same_lines(&output(OURS, level), &expected, level);
    }
}
