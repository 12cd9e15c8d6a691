//! The rule that `-M` and its relatives write for `make`.

use std::path::Path;

use preprocess::Dependency;

use crate::options::DependencyOptions;

pub fn quote(path: &Path) -> Vec<u8> {
    let mut quoted = Vec::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b' ' | b'\t' | b'#' => quoted.push(b'\\'),
            b'$' => quoted.push(b'$'),
            _ => {}
        }
        quoted.push(byte);
    }
    quoted
}

/// `target` serves unless the options name others.
pub fn rule(options: &DependencyOptions, target: &Path, source: &Path, headers: &[Dependency]) -> Vec<u8> {
    let mut text = if options.targets.is_empty() { quote(target) } else { options.targets.join(&b' ') };
    text.push(b':');
    if !crate::files::is_stream(source) {
        text.push(b' ');
        text.extend(quote(source));
    }
    let wanted = headers.iter().filter(|header| !(header.is_system && options.skip_system_headers));
    let headers: Vec<_> = wanted.map(|header| quote(&header.path)).collect();
    for header in &headers {
        text.extend([b" \\\n ", &header[..]].concat());
    }
    text.push(b'\n');
    for header in headers.iter().filter(|_| options.phony_targets) {
        text.extend([&header[..], b":\n"].concat());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_quote_names_and_may_leave_out_system_headers() {
        let headers = [("my $1.h", false), ("/usr/include/stdio.h", true)]
            .map(|(path, is_system)| Dependency { path: path.into(), is_system });
        let options =
            DependencyOptions { skip_system_headers: true, phony_targets: true, ..Default::default() };
        let text = rule(&options, "a.o".as_ref(), "a.c".as_ref(), &headers);
        assert_eq!(String::from_utf8(text).unwrap(), "a.o: a.c \\\n my\\ $$1.h\nmy\\ $$1.h:\n");
    }
}
