//! The command line as a build system uses it: several files, several steps, and what is left on disk.

mod project;

use project::Project;

const MAIN: &str = "#include <stdio.h>\n#include \"twice.h\"\nint main(void) { printf(\"%d\", twice(N)); }\n";
const TWICE: &str = "int twice(int x) { return 2 * x; }\n";
const TEAM: &str = "int twice(int x) {
  int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += x;
  return sum;
}
";

fn sources() -> Project {
    Project::with(&[("main.c", MAIN), ("twice.c", TWICE), ("team.c", TEAM), ("twice.h", "int twice(int);\n")])
}

#[test]
fn parallel_programs_link_in_every_way() {
    let project = sources();
    for flag in [
        "-fuse-ld=gold",
        "-fuse-ld=bfd",
        "-static",
        "-static-pie",
        "-no-pie",
        "-rdynamic",
        "-Wl,--gc-sections",
    ] {
        project.run(&format!("pragmacc -fopenmp -DN=4 {flag} main.c team.c -L."));
        assert_eq!(project.run("./a.out"), "8", "{flag}");
    }
}

#[test]
fn every_intermediate_file_is_an_input_too() {
    let project = sources();
    for (flag, file) in [("-E", "t.i"), ("--emit=ir", "t.pir"), ("-S", "t.s"), ("-c", "t.o")] {
        project.run(&format!("pragmacc -O1 -fopenmp {flag} team.c -o {file}"));
        project.run(&format!("pragmacc -fopenmp -DN=21 main.c {file}"));
        assert_eq!(project.run("./a.out"), "42", "{file}");
    }
}

#[test]
fn libraries_carry_parallel_code_without_a_flag_at_the_link() {
    let project = sources();
    project.run("pragmacc -c -fopenmp -fPIC -DN=4 main.c team.c");
    project.run("ar rc libstatic.a team.o");
    project.run("pragmacc -shared team.o -o libshared.so");
    for libraries in ["-lstatic", "-lstatic -static", "-lshared '-Wl,-rpath,$ORIGIN'"] {
        project.run(&format!("pragmacc main.o -L . {libraries} -o main"));
        assert_eq!(project.run("./main"), "8", "{libraries}");
    }
}

#[test]
fn a_serial_program_gets_no_runtime() {
    let project = sources();
    project.write("flags", "-D 'N=(1 + 2)'\r\n@more");
    project.write("more", "main.c twice.c");
    project.run("pragmacc @flags");
    assert_eq!(project.run("./a.out"), "6");
    assert!(!project.run("nm a.out").contains(abi::PREFIX));
}

#[test]
fn standard_input_and_output() {
    let output = sources().start("pragmacc -E -P -march=haswell -fopenmp -", "__AVX2__ _OPENMP\n");
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "1 202411");
}

#[test]
fn dependency_rules() {
    let project = sources();
    assert_eq!(project.run("pragmacc -MM main.c"), "main.o: main.c \\\n twice.h\n");
    project.run("pragmacc -c -DN=1 -MD -MP main.c -o out.o");
    let rule = project.read("out.d").unwrap();
    assert!(
        rule.starts_with("out.o: main.c") && rule.contains("stdio.h") && rule.ends_with("twice.h:\n"),
        "{rule}"
    );
}

#[test]
fn a_failure_reports_every_file_and_leaves_no_output() {
    let project = sources();
    project.write("bad.c", "int f(void) { return missing; }\n");
    for line in ["pragmacc -c bad.c -o out", "pragmacc bad.c twice.c -o out", "pragmacc -DN=1 main.c -o out"]
    {
        project.write("out", "stale");
        project.fail(line);
        assert_eq!(project.read("out"), None, "{line}");
    }
    let errors = project.fail("pragmacc -fsyntax-only bad.c main.c");
    assert!(errors.contains("bad.c:1:22: error:") && errors.contains("main.c:3:"), "{errors}");
}

#[test]
fn a_slip_of_the_hand_costs_no_source_file() {
    let project = sources();
    assert!(project.fail("pragmacc -c twice.c -o ./twice.c").contains("overwrite"));
    assert!(project.fail("pragmacc -o twice.c").contains("no input files"));
    project.fail("pragmacc -o twice.c main.c");
    assert_eq!(project.read("twice.c").unwrap(), TWICE);
}

#[test]
fn the_flags_of_distributions_are_taken() {
    let project = sources();
    let hardening = "-g -O2 -fstack-protector-strong -fstack-clash-protection -fcf-protection -fno-plt -fexceptions \
                     -flto=auto -ffat-lto-objects -Wformat -Werror=format-security -Wp,-D_FORTIFY_SOURCE=3 \
                     -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer --param ssp-buffer-size=4 -Wl,-z,relro";
    project.run(&format!("pragmacc {hardening} -DN=21 main.c twice.c -o program"));
    assert_eq!(project.run("./program"), "42");
    let assembly = project.run(&format!("pragmacc {hardening} -DN=21 -S main.c -o -"));
    assert!(assembly.contains("endbr64") && assembly.contains("twice@GOTPCREL"), "{assembly}");

    project.write("unset.c", "const char *file = __FILE__; int f(void) { int x; return x; }\n");
    let assembly = project
        .run("pragmacc -O2 -g -ffile-prefix-map=./=here/ -ftrivial-auto-var-init=pattern -S ./unset.c -o -");
    assert!(!assembly.contains(".asciz\t\"./unset.c") && assembly.contains("\"here/unset.c\""), "{assembly}");
    assert!(assembly.contains(&format!("${}", 0xfefefefe_u32 as i32)), "{assembly}");
}

#[test]
fn the_questions_of_build_systems_are_answered() {
    let project = sources();
    assert_eq!(project.run("pragmacc -dumpversion"), "12\n");
    assert_eq!(project.run("pragmacc -print-file-name=libc.so"), project.run("cc -print-file-name=libc.so"));
    assert!(project.start("pragmacc -Wl,--version", "").stdout.starts_with(b"GNU"));
    let listed = String::from_utf8(project.start("pragmacc -xc -E -v -", "").stderr).unwrap();
    assert!(listed.ends_with(" /usr/include\nEnd of search list.\n"), "{listed}");
    project.write("value.h", "#define VALUE 7\n");
    project.write("data.S", "#include \"value.h\"\n.long VALUE\n");
    assert!(project.run("pragmacc -E data.S").contains(".long 7"));
    project.run("pragmacc -MMD -MT out -MF data.deps -c data.S");
    assert_eq!(project.read("data.deps").unwrap(), "out: data.S value.h\n");
}

#[test]
fn a_file_that_is_split_over_threads_keeps_its_names_private_and_its_bytes() {
    let (project, count) = (sources(), 3000);
    let mut text = String::from("static _Thread_local int calls; static int start;\n");
    text += "__attribute__((constructor)) static void begin(void) { start = 5; }\n";
    text += "static int step0(int x) { return x + start; }\n";
    for n in 1..=count {
        text += &format!(
            "static int step{n}(int x) {{ static int seen; calls++; seen += x * \"\\1\"[x - x]; return step{}(seen + 1); }}\n",
            n - 1
        );
    }
    project
        .write("large.c", &format!("{text}int twice(int x) {{ x = step{count}(x); return x + calls; }}\n"));
    project.run("pragmacc -c -fPIC large.c");
    project.run("env MAKEFLAGS=--jobserver-auth=-1,-1 pragmacc -c -fPIC large.c -o alone.o");
    project.run("cmp large.o alone.o");
    assert!(project.run("readelf -sW large.o").matches("large.c").count() > 1, "it is in several parts");
    assert_eq!(project.run("nm -g --defined-only -j large.o"), "twice\n");
    project.run("pragmacc -DN=1 main.c large.o");
    assert_eq!(project.run("./a.out"), (6 + 2 * count).to_string());
}
