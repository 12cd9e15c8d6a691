//! Layout and the calling convention: random types and signatures, called across the two compilers.
//!
//! The caller fills each argument's leaves with known values. The callee prints them and returns others.

use std::fmt::Write;

use crate::{ORACLE, OURS, Random, Scratch, assert_same_lines};

const INTEGERS: &[(&str, usize)] = &[
    ("_Bool", 1),
    ("signed char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long", 64),
    ("unsigned long", 64),
    ("__int128", 128),
];
const REALS: &[&str] = &["float", "float", "double", "double", "long double", "_Float16", "_Float128"];
/// The element, and how many there are.
const VECTORS: &[(&str, usize)] =
    &[("float", 2), ("float", 4), ("double", 2), ("int", 2), ("char", 4), ("short", 8), ("int", 8)];

#[derive(Clone)]
struct Type {
    name: String,
    /// The scalars that hold its value, with `@` for the object.
    leaves: Vec<String>,
    /// The default promotions change it.
    is_promoted: bool,
    has_wide_vector: bool,
}

struct Generator {
    random: Random,
    declarations: String,
    layouts: String,
    records: Vec<Type>,
}

impl Generator {
    fn scalar(&mut self) -> Type {
        let (name, leaves) = match self.random.below(10) {
            0..4 => (INTEGERS[self.random.below(INTEGERS.len())].0.into(), vec!["@".into()]),
            4..8 => (self.random.pick(REALS).into(), vec!["@".into()]),
            8 => (
                format!("_Complex {}", self.random.pick(REALS)),
                vec!["__real__ @".into(), "__imag__ @".into()],
            ),
            _ => {
                let (element, count) = VECTORS[self.random.below(VECTORS.len())];
                (format!("{element}{count}"), (0..count).map(|lane| format!("@[{lane}]")).collect())
            }
        };
        let is_promoted = ["_Bool", "signed char", "unsigned char", "short", "float"].contains(&&*name);
        Type { has_wide_vector: name == "int8", name, leaves, is_promoted }
    }

    fn any(&mut self, records_in_ten: usize) -> Type {
        match self.random.below(10) < records_in_ten && !self.records.is_empty() {
            true => self.records[self.random.below(self.records.len())].clone(),
            false => self.scalar(),
        }
    }

    /// A member's declaration and leaves.
    fn member(&mut self, name: &str) -> (String, Vec<String>) {
        if self.random.below(4) == 0 {
            let (ty, bits) = INTEGERS[self.random.below(INTEGERS.len())];
            return match (self.random.below(bits + 1), self.random.below(6)) {
                (0, _) | (_, 0) => (format!("{ty} : 0;"), Vec::new()),
                (width, 1) => (format!("{ty} : {width};"), Vec::new()),
                (width, _) => (format!("{ty} {name} : {width};"), vec![format!("@.{name}")]),
            };
        }
        let ty = self.any(2);
        let length = (self.random.below(6) == 0).then(|| 1 + self.random.below(3));
        let places =
            length.map_or(vec![format!("@.{name}")], |n| (0..n).map(|i| format!("@.{name}[{i}]")).collect());
        let leaves =
            places.iter().flat_map(|place| ty.leaves.iter().map(move |leaf| leaf.replace('@', place)));
        let attribute = match self.random.below(24) {
            0 => "__attribute__((packed))".into(),
            1 => format!("__attribute__((aligned({})))", 2 << self.random.below(5)),
            _ => String::new(),
        };
        let brackets = length.map_or(String::new(), |length| format!("[{length}]"));
        (format!("{} {name}{brackets} {attribute};", ty.name), leaves.take(24).collect())
    }

    fn record(&mut self) {
        let keyword = if self.random.below(5) == 0 { "union" } else { "struct" };
        let name = format!("{keyword} r{}", self.records.len());
        let members: Vec<_> =
            (0..=self.random.below(4)).map(|index| self.member(&format!("m{index}"))).collect();
        let mut parts = members.iter().map(|member| member.1.clone()).filter(|leaves| !leaves.is_empty());
        let leaves: Vec<_> = if keyword == "union" {
            parts.next_back().unwrap_or_default()
        } else {
            parts.flatten().collect()
        };
        if leaves.is_empty() {
            return;
        }
        let body: String = members.into_iter().map(|member| member.0).collect();
        let (pack, attribute) = match self.random.below(12) {
            0 => (String::new(), "__attribute__((packed))"),
            1 => ((1 << self.random.below(4)).to_string(), ""),
            _ => (String::new(), ""),
        };
        writeln!(self.declarations, "#pragma pack({pack})\n{name} {{ {body} }} {attribute};").unwrap();
        let fill = self.fill("object", &leaves);
        writeln!(self.layouts, "{{ static {name} object; {fill} layout(\"{name}\", &object, sizeof object, __alignof__(object)); }}").unwrap();
        let is_wide = |ty: &Type| ty.has_wide_vector && body.contains(&format!("{} ", ty.name));
        let has_wide_vector = body.contains("int8") || self.records.iter().any(is_wide);
        self.records.push(Type { name, leaves, is_promoted: false, has_wide_vector });
    }

    fn fill(&mut self, object: &str, leaves: &[String]) -> String {
        leaves
            .iter()
            .map(|leaf| format!("{} = {};", leaf.replace('@', object), self.random.below(120) as i32 - 60))
            .collect()
    }

    /// A function's definition, and a call of it.
    fn function(&mut self, number: usize) -> (String, String) {
        let show = |object: &str, ty: &Type| -> String {
            ty.leaves.iter().map(|leaf| format!("show({number}, {});", leaf.replace('@', object))).collect()
        };
        let (result, count) = (self.any(7), 1 + self.random.below(12));
        let named = if self.random.below(3) == 0 { 1 + self.random.below(count) } else { count };
        let (mut parameters, mut body, mut call) = (Vec::new(), String::new(), String::new());
        for index in 0..count {
            // LLVM cannot pass a variadic function's named parameter in a 256-bit register.
            let fits = |ty: &Type| {
                if index < named { named == count || !ty.has_wide_vector } else { !ty.is_promoted }
            };
            let ty = std::iter::repeat_with(|| self.any(5)).find(fits).unwrap();
            let name = format!("a{index}");
            write!(call, "static {} {name}; {}", ty.name, self.fill(&name, &ty.leaves)).unwrap();
            if index == named {
                parameters.push("...".into());
                write!(body, "va_list list; va_start(list, a{});", named - 1).unwrap();
            }
            match index < named {
                true => parameters.push(format!("{} {name}", ty.name)),
                false => write!(body, "{0} {name} = va_arg(list, {0});", ty.name).unwrap(),
            }
            body += &show(&name, &ty);
        }
        let head = format!("{} f{number}({})", result.name, parameters.join(", "));
        writeln!(self.declarations, "{head};").unwrap();
        let arguments = (0..count).map(|index| format!("a{index}")).collect::<Vec<_>>().join(", ");
        (
            format!(
                "{head} {{ {body} static {} r; {} return r; }}\n",
                result.name,
                self.fill("r", &result.leaves)
            ),
            format!(
                "void call{number}(void) {{ {call} {} r = f{number}({arguments}); {} }}\n",
                result.name,
                show("r", &result)
            ),
        )
    }
}

const PRELUDE: &str = r#"
#include <stdarg.h>
#include <stdio.h>
void show(int function, double value);
"#;

const SUPPORT: &str = r#"
void show(int function, double value) { printf("f%d %g\n", function, value); }
static void layout(const char *name, const void *object, int size, int align) {
  printf("%s %d %d ", name, size, align);
  for (int i = 0; i < size; i++) printf("%02x", ((const unsigned char *)object)[i]);
  puts("");
}
"#;

fn check(seed: u64, flags: &str, pragma: &str) {
    const FUNCTIONS: usize = 60;
    let (declarations, layouts, records) = (format!("{PRELUDE}{pragma}"), String::new(), Vec::new());
    let mut generator = Generator { random: Random::new(seed), declarations, layouts, records };
    for (element, count) in VECTORS {
        let size = format!("{count} * sizeof({element})");
        writeln!(
            generator.declarations,
            "typedef {element} {element}{count} __attribute__((vector_size({size})));"
        )
        .unwrap();
    }
    (0..60).for_each(|_| generator.record());
    let (callees, callers): (String, String) =
        (0..FUNCTIONS).map(|number| generator.function(number)).unzip();
    let calls: String = (0..FUNCTIONS).map(|number| format!("call{number}();")).collect();
    let Generator { declarations, layouts, .. } = generator;
    let caller = format!("{declarations}{SUPPORT}{callers}int main(void) {{\n{layouts}{calls} }}\n");
    let scratch = Scratch::with(&[("callee.c", &format!("{declarations}{callees}")), ("caller.c", &caller)]);
    for side in ["caller", "callee"] {
        scratch.run(
            ORACLE,
            &format!("{flags} -w -Wno-psabi -Wno-packed-bitfield-compat -c {side}.c -o gcc-{side}.o"),
        );
        scratch.run(OURS, &format!("{flags} -w -c {side}.c -o our-{side}.o"));
    }
    let expected = scratch.output_of(ORACLE, "gcc-caller.o gcc-callee.o");
    for objects in ["our-caller.o gcc-callee.o", "gcc-caller.o our-callee.o"] {
        assert_same_lines(&scratch.output_of(ORACLE, objects), &expected, objects);
    }
}

#[test]
fn calls_cross_between_the_compilers() {
    check(4, "-O0", "");
}

#[test]
fn calls_cross_with_wide_vectors_in_optimized_code() {
    check(5, "-O1 -mavx", "");
}

#[test]
fn a_target_pragma_widens_the_registers() {
    check(6, "-O0", "#pragma GCC target(\"avx\")\n");
}
