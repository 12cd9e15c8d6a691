//! TableGen's evaluator and its back ends.
#![no_main]

use tablegen::{Description, Options};

fuzz::target!(fuzz::seeds::tablegen, &["crates/tablegen/src"], |input| {
    // Only this keyword reads a file.
    if input.windows(7).any(|word| word == b"include") {
        return false;
    }
    let Ok(description) = Description::parse("input.td", input, &Options::default()) else { return false };
    description.write_records(&mut std::io::sink()).unwrap();
    description.write_json(&mut std::io::sink()).unwrap();
    let _ = (description.directive_declarations(), description.directive_implementation());
    true
});
