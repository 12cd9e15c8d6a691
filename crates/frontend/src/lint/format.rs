//! `-Wformat`: the conversions of `printf` and `scanf` against the arguments. Signedness may differ.

use ast::{Address, ExprId, FloatKind, FunctionId, IntKind, Type, TypeKind};
use source::Span;

use crate::constant::Value;
use crate::parser::Parser;

/// The `format` attribute. Its numbers count parameters from 1; `first` is 0 for a `va_list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    pub(crate) scans: bool,
    pub(crate) string: u16,
    pub(crate) first: u16,
}

/// The C library's headers leave it to the compiler to know these.
fn library_format(name: &str) -> Option<Format> {
    let string = match name {
        "printf" | "scanf" => 1,
        "fprintf" | "sprintf" | "fscanf" | "sscanf" => 2,
        "snprintf" => 3,
        _ => return None,
    };
    Some(Format { scans: name.ends_with("scanf"), string, first: string + 1 })
}

/// What a conversion takes.
#[derive(Clone, Copy)]
enum Wanted {
    Value(Type),
    PointerTo(Type),
    AnyPointer,
}

fn integer_of(length: &str) -> Option<Type> {
    Some(match length {
        "hh" => Type::CHAR,
        "h" => Type::int(IntKind::Short),
        "" => Type::INT,
        "l" | "j" | "z" | "Z" | "t" => Type::LONG,
        "ll" | "q" | "L" => Type::int(IntKind::LongLong),
        _ => return None,
    })
}

/// None if there is no such conversion.
fn wanted(scans: bool, length: &str, letter: char) -> Option<Wanted> {
    use Wanted::*;
    let character = if length.ends_with('l') || letter.is_ascii_uppercase() { Type::INT } else { Type::CHAR };
    let real = match length {
        "L" | "ll" => Type::float(FloatKind::LongDouble),
        "" if scans => Type::FLOAT,
        _ => Type::DOUBLE,
    };
    Some(match letter {
        'n' => PointerTo(integer_of(length)?),
        'd' | 'i' | 'o' | 'u' | 'x' | 'X' | 'b' | 'B' if scans => PointerTo(integer_of(length)?),
        'd' | 'i' | 'o' | 'u' | 'x' | 'X' | 'b' | 'B' => {
            Value(if length.starts_with('h') { Type::INT } else { integer_of(length)? })
        }
        'a' | 'e' | 'f' | 'g' | 'A' | 'E' | 'F' | 'G' => {
            if scans {
                PointerTo(real)
            } else {
                Value(real)
            }
        }
        'p' => AnyPointer,
        'c' | 's' | '[' if scans && length.starts_with('m') => AnyPointer,
        'c' | 'C' if !scans => Value(Type::INT),
        's' | 'S' => PointerTo(character),
        'c' | 'C' | '[' if scans => PointerTo(character),
        _ => return None,
    })
}

/// Each argument that the text takes, with its conversion; or the conversion that is not valid. It gives
/// none for a text that numbers its arguments.
fn conversions(mut text: &str, scans: bool) -> Result<Option<Vec<(&str, Wanted)>>, &str> {
    let mut list = Vec::new();
    while let Some(start) = text.find('%').map(|at| &text[at..]) {
        let after_flags =
            start[1..].trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #'I.*".contains(c));
        let stars = start[..start.len() - after_flags.len()].matches('*').count();
        let rest = after_flags.trim_start_matches(|c| "hlLqjzZt".contains(c) || (scans && c == 'm'));
        let length = &after_flags[..after_flags.len() - rest.len()];
        let letter = rest.chars().next().ok_or(start)?;
        text = &rest[letter.len_utf8()..];
        if letter == '[' && scans {
            let set = text.strip_prefix('^').unwrap_or(text);
            text = set.strip_prefix(']').unwrap_or(set).split_once(']').ok_or(start)?.1;
        }
        let written = &start[..start.len() - text.len()];
        match letter {
            '$' | 'w' => return Ok(None),
            '%' | 'm' => {}
            _ if scans && stars > 0 => {}
            _ => {
                list.extend(std::iter::repeat_n(("*", Wanted::Value(Type::INT)), stars));
                list.push((written, wanted(scans, length, letter).ok_or(written)?));
            }
        }
    }
    Ok(Some(list))
}

impl Parser<'_> {
    /// The arguments are converted and promoted.
    pub(crate) fn lint_format(&mut self, id: FunctionId, arguments: &[ExprId], span: Span) -> Option<()> {
        let function = &self.unit[id];
        let is_library = function.linkage.external && function.body.is_none() && !self.options.freestanding;
        let format = self.function_facts[id]
            .format
            .or(library_format(self.name(function.name)).filter(|_| is_library))?;
        let string = *arguments.get(usize::from(format.string).checked_sub(1)?)?;
        let given = usize::from(format.first).checked_sub(1).and_then(|first| arguments.get(first..));
        if !self.diagnostics.may_warn("format") && !self.diagnostics.may_warn("format-security") {
            return None;
        }
        let Some(Value::Address(Address::String(text), 0)) = self.evaluate(string) else {
            let is_variable = ast::shapes::loaded_place(&self.unit, string)
                .is_some_and(|it| !self.type_of(it).is(ast::Qualifiers::CONST));
            if is_variable && given?.is_empty() {
                self.warn(
                    self.span_of(string),
                    "format-security",
                    "the format is no literal, and has no arguments",
                );
            }
            return None;
        };
        let text =
            String::from_utf8_lossy(self.unit.strings[text].split(|&byte| byte == 0).next()?).into_owned();
        let list = conversions(&text, format.scans)
            .inspect_err(|bad| {
                self.warn(
                    self.span_of(string),
                    "format",
                    format!("'{}' is no valid conversion", bad.escape_debug()),
                )
            })
            .ok()??;
        let given = given?;
        for (&(written, wanted), &argument) in list.iter().zip(given) {
            let ty = self.type_of(argument);
            if !self.is_error(ty) && !self.fits_conversion(ty, wanted) {
                let wanted = match wanted {
                    Wanted::Value(ty) => self.quote(ty),
                    Wanted::PointerTo(ty) => format!("a pointer to {}", self.quote(ty)),
                    Wanted::AnyPointer => "a pointer".into(),
                };
                self.warn(
                    self.span_of(argument),
                    "format",
                    format!("'{written}' takes {wanted}, but this is {}", self.quote(ty)),
                );
            }
        }
        if let Some((written, _)) = list.get(given.len()) {
            self.warn(span, "format", format!("there is no argument for '{written}'"));
        } else if let Some(&extra) = given.get(list.len()) {
            self.warn(
                self.span_of(extra),
                "format-extra-args",
                "the format has no conversion for this argument",
            );
        }
        None
    }

    fn fits_conversion(&self, ty: Type, wanted: Wanted) -> bool {
        match (wanted, self.unit.types.pointee(ty)) {
            (Wanted::AnyPointer, pointee) => pointee.is_some() || self.kind(ty) == TypeKind::NullPointer,
            (Wanted::PointerTo(wanted), pointee) => {
                pointee.is_some_and(|to| self.fits_conversion(to, Wanted::Value(wanted)))
            }
            (Wanted::Value(wanted), _) => {
                let (types, size) = (&self.unit.types, |ty| self.unit.types.size_of(ty));
                let is_long_long =
                    |ty| matches!(self.kind(ty), TypeKind::Int(IntKind::LongLong | IntKind::ULongLong));
                match types.float(wanted) {
                    Some(format) => types.float(ty) == Some(format),
                    None => {
                        self.is_integer(ty)
                            && size(ty) == size(wanted)
                            && is_long_long(ty) == is_long_long(wanted)
                    }
                }
            }
        }
    }
}
