//! Looking up, splitting and joining directives, and handing out their clauses.

use pragmacc_directives::Language::{OpenAcc, OpenMp};
use pragmacc_directives::{Clause, Directive, Language, Leaf, Version};

/// The directive that `text` starts with, and the words that are left.
fn lookup(language: Language, text: &str) -> Option<(Directive, String)> {
    let words: Vec<_> = text.split(' ').collect();
    Directive::lookup(language, &words).map(|(directive, count)| (directive, words[count..].join(" ")))
}

fn omp(name: &str) -> Directive {
    let (directive, rest) = lookup(OpenMp, name).unwrap();
    assert_eq!(rest, "");
    directive
}

#[test]
fn splitting_and_joining_agree_for_every_directive() {
    assert!(Directive::all().filter(|directive| directive.is_combined()).count() > 300);
    for directive in Directive::all() {
        let leaves = directive.leaves();
        assert_eq!(Directive::join(&leaves), Some(directive));
        assert_eq!(lookup(directive.language(), &directive.to_string()), Some((directive, String::new())));
        let kinds = [directive.as_leaf().is_some(), directive.is_combined(), directive.is_composite()];
        assert_eq!(kinds.iter().filter(|&&is| is).count(), 1, "{directive}");
        assert_eq!(directive.split().is_some(), directive.is_combined());
        if let Some((outer, rest)) = directive.split() {
            assert_eq!(rest.inside(outer), Some(directive));
            assert!(rest.since() <= directive.since());
        }
        assert!(directive.constituents().all(|part| !part.is_combined()));
        assert!(directive.constituents().flat_map(Directive::leaves).eq(leaves.iter().copied()));
        for taken in leaves.iter().flat_map(|leaf| leaf.info().clauses) {
            assert_eq!(directive.clause_named(taken.clause.info().name), Some(taken.clause), "{directive}");
            assert!(!directive.leaves_for(taken.clause, None).is_empty(), "{} on {directive}", taken.clause);
        }
    }
}

#[test]
fn the_tables_are_consistent() {
    for &clause in Clause::ALL {
        assert!(Leaf::ALL.iter().any(|leaf| leaf.takes(clause).is_some()), "no directive takes {clause:?}");
    }
    for leaf in Leaf::ALL {
        let info = leaf.info();
        assert!(info.clauses.iter().all(|taken| taken.clause.info().language == info.language));
        for &clause in info.exclusive.iter().chain(info.required).copied().flatten() {
            assert!(leaf.takes(clause).is_some(), "{leaf:?} has a rule for {clause:?}");
        }
    }
}

#[test]
fn lookup_takes_the_longest_name() {
    for (language, text, name, rest) in [
        (OpenMp, "parallel for ordered", "parallel for", "ordered"),
        (OpenMp, "ordered simd", "ordered", "simd"),
        (OpenMp, "cancel parallel", "cancel", "parallel"),
        (OpenMp, "target_enter_data map", "target enter data", "map"),
        (OpenMp, "parallel single taskloop simd", "parallel single taskloop simd", ""),
        (OpenMp, "distribute parallel", "distribute", "parallel"),
        (OpenMp, "parallel parallel", "parallel", "parallel"),
        (OpenAcc, "kernels loop gang", "kernels loop", "gang"),
        (OpenAcc, "parallel wait", "parallel", "wait"),
    ] {
        let (directive, left) = lookup(language, text).unwrap();
        assert_eq!((directive.to_string().as_str(), left.as_str()), (name, rest));
    }
    assert_eq!(lookup(OpenAcc, "enter_data"), None);
    assert_eq!(lookup(OpenMp, "declare"), None);
}

#[test]
fn composites_stay_whole_and_compounds_have_versions() {
    let parts = omp("target teams distribute parallel for simd").constituents().map(|part| part.to_string());
    assert_eq!(parts.collect::<Vec<_>>(), ["target", "teams", "distribute parallel for simd"]);
    for (name, since) in [
        ("parallel for", 10),
        ("target parallel for", 45),
        ("teams loop", 50),
        ("target parallel sections", 60),
    ] {
        assert_eq!(omp(name).since(), Version(since), "{name}");
    }
}

#[test]
fn clauses_go_to_the_leaves_that_the_specification_names() {
    let whole = "target teams distribute parallel for simd";
    for (name, clause, named, expected) in [
        (whole, "private", None, "simd"),
        (whole, "firstprivate", None, "target distribute for"),
        (whole, "lastprivate", None, "distribute for simd"),
        (whole, "reduction", None, "teams for simd"),
        (whole, "nowait", None, "target"),
        (whole, "if", None, "target teams parallel simd"),
        (whole, "if", Some("parallel"), "parallel"),
        (whole, "if", Some("task"), ""),
        (whole, "num_threads", Some("teams"), ""),
        ("teams loop", "reduction", None, "loop"),
        ("parallel loop", "firstprivate", None, "parallel"),
        ("parallel masked", "reduction", None, "parallel"),
        ("parallel masked taskloop", "reduction", None, "taskloop"),
    ] {
        let directive = omp(name);
        let leaves = directive.leaves_for(directive.clause_named(clause).unwrap(), named.map(omp));
        assert_eq!(
            leaves.iter().map(Leaf::to_string).collect::<Vec<_>>().join(" "),
            expected,
            "{clause} on {name}"
        );
    }
}
