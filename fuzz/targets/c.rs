//! The C and directive parsers, and for an accepted program, `irgen` and `lower`.
#![no_main]

use fuzz::{pipeline, seeds};

fuzz::target!(seeds::c, &["crates/frontend/src", "crates/directives/src"], |input| {
    if let Some((module, sources)) = pipeline::translate(input) {
        pipeline::lower(module, &sources, input);
    }
});
