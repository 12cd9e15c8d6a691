//! The text form, which parses back to the same module. `docs/ir.md` gives its grammar.

mod parser;
mod printer;

pub use parser::parse;
pub(crate) use parser::{Parsed, Parser};
pub(crate) use printer::Printer;
pub use printer::print;

use crate::{Bytes, Scalar, Signature, SignatureId, Type};

pub(crate) trait Text: Sized {
    fn print(&self, printer: &mut Printer);

    fn parse(parser: &mut Parser) -> Parsed<Self>;

    /// The value of a named field that the text leaves out, if it may be left out.
    fn absent() -> Option<Self> {
        None
    }

    /// What follows a field's name.
    fn print_named(&self, printer: &mut Printer) {
        printer.write(" = ");
        self.print(printer);
    }

    fn parse_named(parser: &mut Parser) -> Parsed<Self> {
        parser.expect("=")?;
        Self::parse(parser)
    }
}

/// A flag is its name alone.
impl Text for bool {
    fn print(&self, printer: &mut Printer) {
        printer.write(self);
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.number()
    }

    fn absent() -> Option<Self> {
        Some(false)
    }

    fn print_named(&self, _: &mut Printer) {}

    fn parse_named(_: &mut Parser) -> Parsed<Self> {
        Ok(true)
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn print(&self, printer: &mut Printer) {
                printer.write(self);
            }

            fn parse(parser: &mut Parser) -> Parsed<Self> {
                parser.number()
            }

            fn absent() -> Option<Self> {
                Some(0)
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, i32, i64);

impl Text for Bytes {
    fn print(&self, printer: &mut Printer) {
        printer.string(&self.0);
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.string().map(Bytes)
    }

    fn absent() -> Option<Self> {
        Some(Bytes::default())
    }
}

impl Text for String {
    fn print(&self, printer: &mut Printer) {
        printer.string(self.as_bytes());
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        String::from_utf8(parser.string()?).map_err(|_| parser.error_behind("the string is not UTF-8"))
    }
}

impl<T: Text> Text for Option<T> {
    fn print(&self, printer: &mut Printer) {
        if let Some(value) = self {
            value.print(printer);
        }
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        T::parse(parser).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Text> Text for Vec<T> {
    fn print(&self, printer: &mut Printer) {
        printer.list("[", self, "]");
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.expect("[")?;
        parser.list("]", T::parse)
    }

    fn absent() -> Option<Self> {
        Some(Vec::new())
    }
}

impl Text for Type {
    fn print(&self, printer: &mut Printer) {
        printer.write(self);
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        if !parser.eat("vector") {
            return parse_scalar(parser).map(Type::of);
        }
        parser.expect("<")?;
        let lanes = parser.number()?;
        parser.expect("x")?;
        let scalar = parse_scalar(parser)?;
        parser.expect(">")?;
        Ok(Type { scalar, lanes })
    }
}

fn parse_scalar(parser: &mut Parser) -> Parsed<Scalar> {
    Ok(match parser.word()? {
        "ptr" => Scalar::Ptr,
        "f16" => Scalar::F16,
        "f32" => Scalar::F32,
        "f64" => Scalar::F64,
        "f80" => Scalar::F80,
        "f128" => Scalar::F128,
        word => match word.strip_prefix('i').and_then(|bits| bits.parse().ok()) {
            Some(bits @ 1..) => Scalar::Int(bits),
            _ => return Err(parser.error_behind(format!("expected a type, found '{word}'"))),
        },
    })
}

/// `(i32, ptr <ty = ptr, noalias>) -> (f64) variadic 1`, where a plain parameter is just its type.
impl Text for SignatureId {
    fn print(&self, printer: &mut Printer) {
        let signature = &printer.module[*self];
        for (open, parameters) in [("(", &signature.parameters), (" -> (", &signature.results)] {
            printer.write(open);
            for (index, parameter) in parameters.iter().enumerate() {
                printer.write(if index == 0 { "" } else { ", " });
                if *parameter == crate::Parameter::direct(parameter.ty) {
                    parameter.ty.print(printer);
                } else {
                    parameter.print(printer);
                }
            }
            printer.write(")");
        }
        if let Some(fixed) = signature.variadic {
            printer.write(format_args!(" variadic {fixed}"));
        }
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        let list = |parser: &mut Parser| {
            parser.expect("(")?;
            parser.list(")", |parser| match parser.peek() {
                "<" => crate::Parameter::parse(parser),
                _ => Type::parse(parser).map(crate::Parameter::direct),
            })
        };
        let parameters = list(parser)?;
        parser.expect("->")?;
        let results = list(parser)?;
        let variadic = if parser.eat("variadic") { Some(parser.number()?) } else { None };
        Ok(parser.module.signature(Signature { parameters, results, variadic }))
    }
}

macro_rules! references {
    ($($ty:ty => $print:ident, $parse:ident;)*) => {$(
        impl Text for $ty {
            fn print(&self, printer: &mut Printer) {
                printer.$print(*self);
            }

            fn parse(parser: &mut Parser) -> Parsed<Self> {
                parser.$parse()
            }
        }
    )*};
}
references! {
    crate::Value => value, value;
    crate::Block => block_name, successor;
    crate::Region => region, region;
    crate::SymbolId => symbol_name, symbol;
}

impl Text for crate::AliasType {
    fn print(&self, printer: &mut Printer) {
        printer.write(format_args!("!{}", self.as_u32()));
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        parser.expect("!")?;
        match parser.number()? {
            index if (index as usize) < parser.module.alias_types.len() => Ok(Self::from_u32(index)),
            index => Err(parser.error_behind(format!("alias type !{index} is not defined"))),
        }
    }
}
