//! The C and directive parsers, and for an accepted program, `irgen` and `lower`.
#![no_main]

use fuzz::{pipeline, seeds};

fuzz::target!(seeds::c, &["crates/frontend/src", "crates/directives/src"], |input| {
    pipeline::translate(input).map(|(module, sources)| pipeline::lower(module, &sources, input)).is_some()
});
