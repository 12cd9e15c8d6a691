//! Types as the user would write them.

use ast::{ArrayLength, FloatKind, Qualifiers, Type, TypeKind};
use source::Symbol;

use crate::parser::Parser;

/// How many derivations are spelled out; the rest of a monstrous type is left as `...`.
const DETAIL_LIMIT: u32 = 64;

fn qualifier_words(ty: Type) -> String {
    let all = [
        (Qualifiers::CONST, "const "),
        (Qualifiers::VOLATILE, "volatile "),
        (Qualifiers::RESTRICT, "restrict "),
        (Qualifiers::ATOMIC, "_Atomic "),
    ];
    all.iter().filter(|entry| ty.is(entry.0)).map(|entry| entry.1).collect()
}

impl Parser<'_> {
    /// The type in quotes, followed by what it stands for if a typedef name hides that.
    pub(crate) fn quote(&self, ty: Type) -> String {
        let written = self.spell(ty, String::new(), &mut 0);
        match self.spell(self.unit.types.canonical(ty), String::new(), &mut 0) {
            meant if meant != written && !meant.contains("<anonymous>") => {
                format!("'{written}' (that is, '{meant}')")
            }
            _ => format!("'{written}'"),
        }
    }

    /// A declaration of `declarator` with the type `ty`.
    fn spell(&self, ty: Type, declarator: String, detail: &mut u32) -> String {
        let types = &self.unit.types;
        let qualifiers = qualifier_words(ty);
        let tagged = |word: &str, name: Option<Symbol>| {
            format!("{word} {}", name.map_or("<anonymous>", |name| self.name(name)))
        };
        let grouped =
            || if declarator.starts_with('*') { format!("({declarator})") } else { declarator.clone() };
        *detail += 1;
        let base = match (types.alias(ty).and_then(|alias| alias.name), self.kind(ty)) {
            (Some(name), _) => self.name(name).into(),
            _ if *detail > DETAIL_LIMIT => "...".into(),
            (_, TypeKind::Pointer(to)) => {
                return self.spell(to, format!("*{qualifiers}{declarator}").trim_end().into(), detail);
            }
            (_, TypeKind::Array(element, length)) => {
                let length = match length {
                    ArrayLength::Fixed(length) => length.to_string(),
                    ArrayLength::Unknown => String::new(),
                    _ => "*".into(),
                };
                return self.spell(element, format!("{}[{length}]", grouped()), detail);
            }
            (_, TypeKind::Function(_)) => {
                let Some(signature) = types.signature(ty) else { return declarator };
                let mut list: Vec<_> =
                    signature.parameters.iter().map(|&ty| self.spell(ty, String::new(), detail)).collect();
                if signature.variadic || (signature.prototype && list.is_empty()) {
                    list.push(if signature.variadic { "..." } else { "void" }.into());
                }
                return self.spell(signature.result, format!("{}({})", grouped(), list.join(", ")), detail);
            }
            (_, TypeKind::Error) => "<error>".into(),
            (_, TypeKind::Void) => "void".into(),
            (_, TypeKind::Bool) => "_Bool".into(),
            (_, TypeKind::NullPointer) => "nullptr_t".into(),
            (_, TypeKind::Int(kind)) => kind.name().into(),
            (_, TypeKind::BitInt(integer)) => {
                format!("{}_BitInt({})", if integer.signed { "" } else { "unsigned " }, integer.bits)
            }
            (_, TypeKind::Float(FloatKind::Float)) => "float".into(),
            (_, TypeKind::Float(FloatKind::Double)) => "double".into(),
            (_, TypeKind::Float(FloatKind::LongDouble)) => "long double".into(),
            (_, TypeKind::Float(kind)) => format!("_{kind:?}"),
            (_, TypeKind::Complex(part)) => format!("_Complex {}", self.spell(part, String::new(), detail)),
            (_, TypeKind::Vector(element, count)) => {
                format!("__vector({count}) {}", self.spell(element, String::new(), detail))
            }
            (_, TypeKind::Record(id)) => {
                tagged(if types.records[id].is_union { "union" } else { "struct" }, types.records[id].name)
            }
            (_, TypeKind::Enum(id)) => tagged("enum", types.enums[id].name),
        };
        let space = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        format!("{qualifiers}{base}{space}{declarator}")
    }
}
