//! The build checks that the runtime defines `abi::ROUTINES`; this checks that the headers agree.

#[test]
fn the_headers_declare_exactly_the_routines() {
    let text =
        [include_str!("../../../../include/omp.h"), include_str!("../../../../include/openacc.h")].concat();
    let mut declared: Vec<_> = text
        .lines()
        .filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next())
        .filter(|name| name.starts_with("omp_") || name.starts_with("acc_"))
        .collect();
    declared.sort_unstable();
    assert_eq!(declared, abi::ROUTINES);
}
