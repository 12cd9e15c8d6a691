//! The preprocessor, as far as each form of `-E`'s text.
#![no_main]

use fuzz::{pipeline, seeds};
use preprocess::{Progress, Stream, TextFormat};

fuzz::target!(seeds::preprocessor, &["crates/preprocess/src"], |input| {
    let mut options = pipeline::options(input);
    // The length picks among the modes, so that a short input can reach each.
    let standard = ["gnu17", "gnu23", "c89", "c11"][input.len() % 4];
    options.standard = preprocess::Standard::from_name(standard).unwrap();
    // The predefined macros take longer than most inputs.
    options.preprocessed = input.len() % 11 != 0;
    let (file, features) = (pipeline::main_file(input), frontend::FEATURES);
    let (sources, diagnostics) = (&mut source::SourceMap::new(), &mut pipeline::all_warnings());
    match [TextFormat::LineMarkers, TextFormat::Plain, TextFormat::Macros].get(input.len() % 5) {
        Some(&format) => {
            drop(preprocess::preprocess_to_text(file, &options, features, format, sources, diagnostics))
        }
        None => {
            let ((mut stream, mut spellings), tokens) =
                (Stream::new(file, &options, features), &mut Vec::new());
            while stream.read(tokens, &mut spellings, sources, diagnostics) == Progress::Paused {}
        }
    }
    diagnostics.render(sources);
    !diagnostics.has_errors()
});
