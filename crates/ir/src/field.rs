//! What ops are made of. Each op, record and keyword set is declared once, by a macro here, which gives
//! it its traversal and its text form.

use crate::text::{Parsed, Parser, Printer, Text};
use crate::{Block, Region, SymbolId, Value};

/// Something that an op refers to.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Value(Value),
    Successor(Block),
    Region(Region),
    Symbol(SymbolId),
}

/// Replaces what an op refers to.
pub trait Remap {
    fn value(&mut self, value: Value) -> Value;

    fn block(&mut self, block: Block) -> Block {
        block
    }

    fn region(&mut self, region: Region) -> Region {
        region
    }
}

pub(crate) trait Field: Text {
    fn parts(&self, _visit: &mut impl FnMut(Part)) {}

    fn remap(&mut self, _map: &mut impl Remap) {}
}

macro_rules! references {
    ($($ty:ty => $part:ident $(, $method:ident)?;)*) => {$(
        impl Field for $ty {
            fn parts(&self, visit: &mut impl FnMut(Part)) {
                visit(Part::$part(*self));
            }

            $(fn remap(&mut self, map: &mut impl Remap) {
                *self = map.$method(*self);
            })?
        }
    )*};
}
references! {
    Value => Value, value;
    Block => Successor, block;
    Region => Region, region;
    SymbolId => Symbol;
}

macro_rules! plain {
    ($($ty:ty),*) => {$(impl Field for $ty {})*};
}
plain!(
    bool,
    u8,
    u16,
    u32,
    u64,
    i32,
    i64,
    String,
    crate::Bytes,
    crate::Type,
    crate::SignatureId,
    crate::AliasType
);

macro_rules! containers {
    ($($container:ident),*) => {$(
        impl<T: Field> Field for $container<T> {
            fn parts(&self, visit: &mut impl FnMut(Part)) {
                self.iter().for_each(|item| item.parts(visit));
            }

            fn remap(&mut self, map: &mut impl Remap) {
                self.iter_mut().for_each(|item| item.remap(map));
            }
        }
    )*};
}
containers!(Option, Vec);

impl<T: Field> Field for Box<T> {
    fn parts(&self, visit: &mut impl FnMut(Part)) {
        T::parts(self, visit);
    }

    fn remap(&mut self, map: &mut impl Remap) {
        T::remap(self, map);
    }
}

impl<T: Text> Text for Box<T> {
    fn print(&self, printer: &mut Printer) {
        T::print(self, printer);
    }

    fn parse(parser: &mut Parser) -> Parsed<Self> {
        T::parse(parser).map(Box::new)
    }
}

/// Parses `name = value, …` up to `$close` into one local variable for each name.
macro_rules! named_fields {
    ($parser:ident, $close:expr, $present:expr, $($field:ident: $ty:ty),*) => {
        $(let mut $field = <$ty as $crate::text::Text>::absent();)*
        if $present {
            $parser.list($close, |$parser| {
                match $parser.word()? {
                    $(stringify!($field) => $field = Some($crate::text::Text::parse_named($parser)?),)*
                    other => return Err($parser.error_behind(format!("unknown attribute '{other}'"))),
                }
                Ok(())
            })?;
        }
        $(let $field = $field.ok_or_else(|| {
            $parser.error_behind(concat!("missing attribute '", stringify!($field), "'"))
        })?;)*
    };
}

/// A struct whose text is `<name = value, flag>`, without the fields that are absent, zero or empty.
macro_rules! record {
    ($($(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $ty:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name { $($(#[$doc])* pub $field: $ty,)* }

        impl $crate::field::Field for $name {
            fn parts(&self, visit: &mut impl FnMut($crate::Part)) {
                $(self.$field.parts(visit);)*
            }

            fn remap(&mut self, map: &mut impl $crate::Remap) {
                $(self.$field.remap(map);)*
            }
        }

        impl $crate::text::Text for $name {
            fn print(&self, printer: &mut $crate::text::Printer) {
                let mut first = true;
                printer.write("<");
                $(printer.named(&mut first, stringify!($field), &self.$field);)*
                printer.write(">");
            }

            fn parse(parser: &mut $crate::text::Parser) -> $crate::text::Parsed<Self> {
                parser.expect("<")?;
                named_fields!(parser, ">", true, $($field: $ty),*);
                Ok($name { $($field),* })
            }

            fn absent() -> Option<Self> {
                Some($name { $($field: $crate::text::Text::absent()?),* })
            }
        }
    )*};
}

/// An enum whose text is one word. The first variant is the default.
macro_rules! keywords {
    ($($(#[$meta:meta])* pub enum $name:ident {
        $(#[$first_doc:meta])* $first:ident = $first_word:literal,
        $($(#[$doc:meta])* $variant:ident = $word:literal,)*
    })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name { $(#[$first_doc])* #[default] $first, $($(#[$doc])* $variant,)* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $name::$first => $first_word, $($name::$variant => $word,)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name { $first_word => Some($name::$first), $($word => Some($name::$variant),)* _ => None }
            }
        }

        impl $crate::field::Field for $name {}

        impl $crate::text::Text for $name {
            fn print(&self, printer: &mut $crate::text::Printer) {
                printer.write(self.name());
            }

            fn parse(parser: &mut $crate::text::Parser) -> $crate::text::Parsed<Self> {
                let word = parser.word()?;
                Self::from_name(word).ok_or_else(|| parser.error_behind(format!("unexpected '{word}'")))
            }

            fn absent() -> Option<Self> {
                Some($name::$first)
            }
        }
    )*};
}

/// The enum of ops. Each has `(operands) {attributes} [region]`, and its text is
/// `name operand, operand <attribute = value> : result types { region }`.
macro_rules! ops {
    ($($(#[$doc:meta])* $variant:ident $name:literal
        ($($operand:ident: $operand_ty:ty),*) $({$($attribute:ident: $attribute_ty:ty),*})? $([$region:ident])?;)*) => {
        #[derive(Clone, Debug)]
        pub enum OpKind {
            $($(#[$doc])* $variant { $($operand: $operand_ty,)* $($($attribute: $attribute_ty,)*)? $($region: Region)? },)*
        }

        impl OpKind {
            pub fn name(&self) -> &'static str {
                match self { $(OpKind::$variant { .. } => $name,)* }
            }

            /// Visits the operands, successors, symbols and region.
            pub fn parts(&self, visit: &mut impl FnMut($crate::Part)) {
                use $crate::field::Field;
                match self {
                    $(OpKind::$variant { $($operand,)* $($($attribute,)*)? $($region)? } => {
                        $($operand.parts(visit);)* $($($attribute.parts(visit);)*)? $($region.parts(visit);)?
                    })*
                }
            }

            pub fn remap(&mut self, map: &mut impl $crate::Remap) {
                use $crate::field::Field;
                match self {
                    $(OpKind::$variant { $($operand,)* $($($attribute,)*)? $($region)? } => {
                        $($operand.remap(map);)* $($($attribute.remap(map);)*)? $($region.remap(map);)?
                    })*
                }
            }

            pub fn region(&self) -> Option<Region> {
                match self { $($(OpKind::$variant { $region, .. } => Some(*$region),)?)* _ => None }
            }

            pub(crate) fn print(&self, printer: &mut $crate::text::Printer, results: &[Type]) {
                printer.write(self.name());
                match self {
                    $(OpKind::$variant { $($operand,)* $($($attribute,)*)? $($region)? } => {
                        let _first = &mut true;
                        $(printer.operand(_first, $operand);)*
                        $(printer.attributes(|printer, first| {
                            $(printer.named(first, stringify!($attribute), $attribute);)*
                        });)?
                        printer.result_types(results);
                        $($crate::text::Text::print($region, printer);)?
                    })*
                }
            }

            pub(crate) fn parse(parser: &mut $crate::text::Parser) -> $crate::text::Parsed<(Self, Vec<Type>)> {
                match parser.word()? {
                    $($name => {
                        let _first = &mut true;
                        $(let $operand = parser.operand(_first)?;)*
                        $(named_fields!(parser, ">", parser.eat("<"), $($attribute: $attribute_ty),*);)?
                        let results = parser.result_types()?;
                        $(let $region = $crate::text::Text::parse(parser)?;)?
                        Ok((OpKind::$variant { $($operand,)* $($($attribute,)*)? $($region)? }, results))
                    })*
                    other => Err(parser.error_behind(format!("unknown op '{other}'"))),
                }
            }
        }
    };
}
