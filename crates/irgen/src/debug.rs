//! Describes types, variables and scopes for a debugger. Without `-g` nothing here does anything.

use ast::{
    ArrayLength, FloatKind, FunctionId, IntKind, Node, Qualifiers, StmtKind, Type, TypeKind, VariableId,
};
use hashbrown::HashMap;
use ir::debug::{self, Encoding, Length, LocalId, Qualifier, TypeId};
use ir::{SymbolId, Value};
use source::{Span, Symbol};

use crate::function::Emitter;
use crate::symbols::Generator;

#[derive(Default)]
pub struct Described {
    info: debug::Info,
    types: HashMap<Type, TypeId>,
    lengths: HashMap<VariableId, LocalId>,
    /// The function that each static local is in.
    owners: HashMap<VariableId, SymbolId>,
}

const QUALIFIERS: [(Qualifiers, Qualifier); 4] = [
    (Qualifiers::CONST, Qualifier::Const),
    (Qualifiers::VOLATILE, Qualifier::Volatile),
    (Qualifiers::RESTRICT, Qualifier::Restrict),
    (Qualifiers::ATOMIC, Qualifier::Atomic),
];

/// Debuggers tell the formats of one size apart by these names.
fn float_name(kind: FloatKind) -> &'static str {
    match kind {
        FloatKind::Float16 => "_Float16",
        FloatKind::Float => "float",
        FloatKind::Float32 => "_Float32",
        FloatKind::Float32x => "_Float32x",
        FloatKind::Double => "double",
        FloatKind::Float64 => "_Float64",
        FloatKind::Float64x => "_Float64x",
        FloatKind::LongDouble => "long double",
        FloatKind::Float128 => "_Float128",
    }
}

/// A directive's own span ends with its line.
fn with_body(unit: &ast::Unit, statement: ast::StmtId) -> Span {
    let mut span = unit[statement].span;
    unit.walk(Node::Stmt(statement), &mut |node| {
        let Node::Stmt(id) = node else { return false };
        span = span.to(unit[id].span);
        unit[id].span == unit[statement].span || matches!(unit[id].kind, StmtKind::Directive(_))
    });
    span
}

impl Generator<'_> {
    pub fn finish_description(&mut self) {
        if !self.options.debug {
            return;
        }
        // An enumeration's constants can be used without its type.
        for id in self.unit.types.enums.keys() {
            if let Some(ty) = self.unit.types.find(TypeKind::Enum(id)) {
                self.describe_type(ty);
            }
        }
        self.module.debug = std::mem::take(&mut self.described.info);
    }

    pub fn describe_function(&mut self, symbol: SymbolId, id: FunctionId) {
        let (unit, function) = (self.unit, &self.unit[id]);
        let Some(body) = function.body.as_ref().filter(|_| self.options.debug) else { return };
        self.describe_global(symbol, function.name, function.ty, None);
        let Described { info, owners, .. } = &mut self.described;
        let declares = |list: ast::List<ast::StmtId>| {
            unit[list].iter().any(|&id| matches!(unit[id].kind, StmtKind::Declare(_)))
        };
        unit.walk(Node::Stmt(body.statement), &mut |node| {
            match node {
                Node::Stmt(id) => match unit[id].kind {
                    StmtKind::Block(list) if id != body.statement && declares(list) => {
                        info.scopes.push(unit[id].span)
                    }
                    StmtKind::Directive(_) => info.scopes.push(with_body(unit, id)),
                    StmtKind::Declare(variable) if matches!(unit[variable].storage, ast::Storage::Static(_)) => {
                        owners.insert(variable, symbol);
                    }
                    _ => {}
                },
                Node::Expr(id) => {
                    if matches!(unit[id].kind, ast::ExprKind::Statements { statements, .. } if declares(statements)) {
                        info.scopes.push(unit[id].span);
                    }
                }
            }
            true
        });
    }

    pub fn describe_static(&mut self, symbol: SymbolId, id: VariableId) {
        if let Some(name) = self.unit[id].name.filter(|_| self.options.debug) {
            self.describe_global(symbol, name, self.unit[id].ty, self.described.owners.get(&id).copied());
        }
    }

    fn describe_global(&mut self, symbol: SymbolId, name: Symbol, ty: Type, owner: Option<SymbolId>) {
        let (name, ty) = (self.text(Some(name)), self.describe_type(ty));
        self.described.info.globals.push(debug::Global { symbol, name, ty, owner });
    }

    fn text(&self, name: Option<Symbol>) -> String {
        name.map_or("", |name| self.names.get(name)).into()
    }

    fn describe_type(&mut self, ty: Type) -> TypeId {
        if let Some(&known) = self.described.types.get(&ty) {
            return known;
        }
        // The id exists first, since a record may refer to itself.
        let id = self.described.info.types.push(debug::Type::Void);
        self.described.types.insert(ty, id);
        self.described.info.types[id] = self.type_description(ty);
        id
    }

    fn type_description(&mut self, ty: Type) -> debug::Type {
        let types = &self.unit.types;
        let alias = types.alias(ty);
        let own = ty.qualifiers().without(alias.map_or(Qualifiers::NONE, |alias| alias.of.qualifiers()));
        if let Some(&(bit, qualifier)) = QUALIFIERS.iter().find(|(bit, _)| own.contains(*bit)) {
            let rest = ty.unqualified().with(ty.qualifiers().without(bit));
            return debug::Type::Qualified(qualifier, self.describe_type(rest));
        }
        match alias {
            Some(alias) if alias.name.is_some() => {
                return debug::Type::Typedef(self.text(alias.name), self.describe_type(alias.of));
            }
            Some(alias) => return self.type_description(alias.of),
            None => {}
        }
        let size = self.size(ty).saturating_mul(8);
        match types.kind(ty) {
            TypeKind::Error | TypeKind::Void => debug::Type::Void,
            TypeKind::Pointer(to) => debug::Type::Pointer(self.describe_type(to)),
            TypeKind::NullPointer => debug::Type::Pointer(self.describe_type(Type::VOID)),
            TypeKind::Array(element, length) => {
                let length = match length {
                    ArrayLength::Fixed(length) => Length::Fixed(length),
                    ArrayLength::Variable(id) if let Some(&local) = self.described.lengths.get(&id) => {
                        Length::Variable(local)
                    }
                    _ => Length::Unknown,
                };
                debug::Type::Array { element: self.describe_type(element), length, size }
            }
            TypeKind::Vector(element, lanes) => {
                debug::Type::Vector { element: self.describe_type(element), lanes, size }
            }
            TypeKind::Function(_) => {
                let signature = types.signature(ty).expect("it is a function type");
                debug::Type::Function {
                    result: self.describe_type(signature.result),
                    parameters: signature.parameters.iter().map(|&ty| self.describe_type(ty)).collect(),
                    variadic: signature.variadic,
                    prototype: signature.prototype,
                }
            }
            TypeKind::Record(id) => {
                let record = &types.records[id];
                let fields =
                    record.fields.iter().filter(|field| field.name.is_some() || field.bits.is_none());
                let members = record.complete.then(|| fields.map(|field| self.member(field)).collect());
                let (name, span, is_union) = (self.text(record.name), record.span, record.is_union);
                debug::Type::Record { name, span, is_union, size, members }
            }
            TypeKind::Enum(id) => {
                let declared = &types.enums[id];
                let values = declared.enumerators.iter();
                debug::Type::Enum {
                    name: self.text(declared.name),
                    span: declared.span,
                    size,
                    signed: types.integer(ty).is_some_and(|integer| integer.signed),
                    values: values.map(|&(name, value)| (self.text(Some(name)), value as i64)).collect(),
                    underlying: self.describe_type(declared.underlying),
                }
            }
            _ => {
                let (name, encoding) = self.base_type(ty);
                debug::Type::Base { name, size, encoding }
            }
        }
    }

    fn member(&mut self, field: &ast::Field) -> debug::Member {
        debug::Member {
            name: self.text(field.name),
            span: field.span,
            ty: self.describe_type(field.ty),
            offset: field.offset.saturating_mul(8) | field.bits.map_or(0, |bits| bits.shift.into()),
            size: field.bits.map_or(self.size(field.ty).saturating_mul(8), |bits| bits.width.into()),
            is_bit_field: field.bits.is_some(),
        }
    }

    fn base_type(&self, ty: Type) -> (String, Encoding) {
        let by_sign = |signed| if signed { Encoding::Signed } else { Encoding::Unsigned };
        match self.unit.types.kind(ty) {
            TypeKind::Int(kind @ (IntKind::Char | IntKind::SChar)) => {
                (kind.name().into(), Encoding::SignedChar)
            }
            TypeKind::Int(kind @ IntKind::UChar) => (kind.name().into(), Encoding::UnsignedChar),
            TypeKind::Int(kind) => (kind.name().into(), by_sign(kind.integer().signed)),
            TypeKind::BitInt(ast::Integer { bits, signed }) => {
                (format!("{}_BitInt({bits})", if signed { "" } else { "unsigned " }), by_sign(signed))
            }
            TypeKind::Float(kind) => (float_name(kind).into(), Encoding::Float),
            TypeKind::Complex(part) => match self.base_type(part) {
                (name, Encoding::Float) => (format!("complex {name}"), Encoding::Complex),
                (name, _) => (format!("complex {name}"), Encoding::ComplexInteger),
            },
            _ => ("_Bool".into(), Encoding::Boolean),
        }
    }
}

impl Emitter<'_, '_> {
    /// Says that `address` holds the variable, in the scope that is around `span`.
    pub fn describe(&mut self, id: VariableId, address: Value, span: Span, parameter: Option<u32>) {
        let (generator, variable) = (&mut *self.generator, &self.unit[id]);
        let is_length = matches!(variable.storage, ast::Storage::Length(_));
        if !generator.options.debug || (variable.name.is_none() && !is_length) {
            return;
        }
        let name = variable.name.map(|name| generator.names.get(name).into());
        let ty = generator.describe_type(variable.ty);
        let local = generator.described.info.locals.push(debug::Local { name, span, ty, parameter });
        if is_length {
            generator.described.lengths.insert(id, local);
        }
        self.b.body.variables.insert((address, local));
    }
}
