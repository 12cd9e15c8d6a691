//! The module's symbols. What other units can see is defined first, and the rest when something uses it.

use ast::directive::ReductionOp;
use ast::{FunctionId, LabelId, Qualifiers, StringId, TypeKind, Unit, VariableId};
use hashbrown::HashMap;
use ir::{Definition, Effects, Inlining, Link, Linkage, Module, SymbolId};
use source::{Diagnostic, Interner, Span};

use crate::Options;
use crate::alias::AliasTypes;
use crate::function::Emitter;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entity {
    Function(FunctionId),
    Variable(VariableId),
}

pub struct Generator<'a> {
    pub unit: &'a Unit,
    pub names: &'a Interner,
    /// As they hold in the current function.
    pub options: Options,
    pub module: Module,
    pub errors: Vec<Diagnostic>,
    pub alias_types: AliasTypes,
    pub described: crate::debug::Described,
    pub reducers: HashMap<(ReductionOp, ast::Type), ir::Reducer>,
    symbols: HashMap<Entity, SymbolId>,
    strings: HashMap<(&'a [u8], u32), SymbolId>,
    label_owners: HashMap<LabelId, FunctionId>,
    /// Declared, and still to be defined.
    pending: std::collections::VecDeque<Entity>,
}

impl<'a> Generator<'a> {
    pub fn new(unit: &'a Unit, names: &'a Interner, options: &'a Options) -> Self {
        let mut module = Module::default();
        module.assembly.clone_from(&unit.assembly);
        let bodies = unit.functions.iter().filter_map(|(id, function)| Some((id, function.body.as_ref()?)));
        let labels = bodies.flat_map(|(id, body)| body.labels.iter().map(move |&label| (label, id)));
        Generator {
            unit,
            names,
            options: *options,
            module,
            errors: Vec::new(),
            alias_types: AliasTypes::default(),
            described: Default::default(),
            reducers: HashMap::new(),
            symbols: HashMap::new(),
            strings: HashMap::new(),
            label_owners: labels.filter(|&(label, _)| unit[label].address_taken).collect(),
            pending: Default::default(),
        }
    }

    pub fn define_all(&mut self) {
        for entity in self.entities() {
            if self.is_root(entity) {
                self.symbol(entity);
            }
        }
        while let Some(entity) = self.pending.pop_front() {
            let symbol = self.symbols[&entity];
            match (entity, self.linkage(entity).alias) {
                (_, Some(target)) => self.define_alias(symbol, target),
                (Entity::Function(id), None) => self.define_function(symbol, id),
                (Entity::Variable(id), None) => self.define_variable(symbol, id),
            }
        }
    }

    fn entities(&self) -> impl Iterator<Item = Entity> + use<'a> {
        let statics =
            self.unit.variables.iter().filter(|(_, each)| matches!(each.storage, ast::Storage::Static(_)));
        statics.map(|(id, _)| Entity::Variable(id)).chain(self.unit.functions.keys().map(Entity::Function))
    }

    fn statics(&self, id: VariableId) -> &'a ast::Static {
        match &self.unit[id].storage {
            ast::Storage::Static(data) => data,
            _ => unreachable!("only static variables have symbols"),
        }
    }

    fn linkage(&self, entity: Entity) -> &'a ast::Linkage {
        match entity {
            Entity::Function(id) => &self.unit[id].linkage,
            Entity::Variable(id) => &self.statics(id).linkage,
        }
    }

    fn symbol_name(&self, entity: Entity) -> Option<source::Symbol> {
        self.linkage(entity).symbol.or(match entity {
            Entity::Function(id) => Some(self.unit[id].name),
            Entity::Variable(id) => self.unit[id].name,
        })
    }

    /// Whether this unit provides the symbol.
    fn is_defined(&self, entity: Entity) -> bool {
        self.linkage(entity).alias.is_some()
            || match entity {
                Entity::Function(id) => self.unit[id].body.is_some() && !self.unit[id].attributes.inline_only,
                Entity::Variable(id) => !matches!(self.statics(id).definition, ast::Definition::None),
            }
    }

    fn is_root(&self, entity: Entity) -> bool {
        let runs_by_itself = matches!(entity, Entity::Function(id)
            if self.unit[id].attributes.constructor.or(self.unit[id].attributes.destructor).is_some());
        let linkage = self.linkage(entity);
        self.is_defined(entity) && (linkage.external || linkage.used || runs_by_itself)
    }

    pub fn function(&mut self, id: FunctionId) -> SymbolId {
        self.symbol(Entity::Function(id))
    }

    pub fn variable(&mut self, id: VariableId) -> SymbolId {
        self.symbol(Entity::Variable(id))
    }

    fn symbol(&mut self, entity: Entity) -> SymbolId {
        if let Some(&symbol) = self.symbols.get(&entity) {
            return symbol;
        }
        let (span, definition) = match entity {
            Entity::Function(id) => (self.unit[id].span, self.declare_function(id)),
            Entity::Variable(id) => (self.unit[id].span, self.declare_variable(id)),
        };
        let name = self.symbol_name(entity).map_or(".literal", |name| self.names.get(name));
        let declared = ir::Symbol { name: name.into(), span, link: self.link(entity), definition };
        let symbol = match self.module.lookup(name).filter(|_| declared.link.linkage != Linkage::Internal) {
            // A static local gives way to an external symbol of its name.
            Some(other) if self.module[other].link.linkage == Linkage::Internal => {
                self.module.rename(other, format!("{name}.{}", other.as_u32()));
                self.module.add(declared)
            }
            // `asm` labels can give two declarations one symbol.
            Some(other) => {
                if self.is_defined(entity) {
                    self.module[other] = declared;
                }
                other
            }
            None => self.module.add(declared),
        };
        self.symbols.insert(entity, symbol);
        self.pending.push_back(entity);
        symbol
    }

    fn link(&self, entity: Entity) -> Link {
        let (given, defined) = (self.linkage(entity), self.is_defined(entity));
        let is_common = matches!(entity, Entity::Variable(id)
            if matches!(self.statics(id), ast::Static { definition: ast::Definition::Tentative, thread_local: false, .. }));
        let linkage = match () {
            () if !given.external && defined => Linkage::Internal,
            () if given.weak => Linkage::Weak,
            () if self.options.common && is_common && given.section.is_none() => Linkage::Common,
            () => Linkage::External,
        };
        let visibility = match given.visibility.or(defined.then_some(self.options.visibility)) {
            _ if linkage == Linkage::Internal => ir::Visibility::Default,
            Some(ast::Visibility::Hidden) => ir::Visibility::Hidden,
            Some(ast::Visibility::Protected) => ir::Visibility::Protected,
            Some(ast::Visibility::Default) | None => ir::Visibility::Default,
        };
        let section = given.section.map(|section| self.names.get(section).into());
        Link { linkage, visibility, section, used: given.used && defined, device: given.device }
    }

    fn declare_function(&mut self, id: FunctionId) -> Definition {
        let function = &self.unit[id];
        let given = &function.attributes;
        let inlining = match () {
            () if given.noinline => Inlining::Never,
            () if given.always_inline => Inlining::Always,
            () if given.inline => Inlining::Hint,
            () => Inlining::Default,
        };
        let mut signature = self.function_signature(function);
        let in_memory = signature.parameters.iter().any(|parameter| parameter.layout.is_some());
        let effects = match () {
            () if in_memory || given.noreturn || signature.results.is_empty() => Effects::Any,
            () if given.constant || self.is_pure_math(id) => Effects::None,
            () if given.pure => Effects::Read,
            () => Effects::Any,
        };
        if let Some(result) = signature.results.first_mut() {
            result.noalias = given.malloc && result.ty == ir::Type::PTR;
        }
        let name = self.names.get(function.name).trim_start_matches('_');
        let attributes = ir::FunctionAttributes {
            vectors: None,
            inlining,
            effects,
            noreturn: given.noreturn,
            returns_twice: given.returns_twice
                || matches!(name, "setjmp" | "sigsetjmp" | "vfork" | "getcontext"),
            cold: given.cold,
            hot: given.hot,
            align: given.align,
            constructor: given.constructor.filter(|_| function.body.is_some()),
            destructor: given.destructor.filter(|_| function.body.is_some()),
            target: given.target.map(|target| self.names.get(target).into()),
            kernel: false,
            vector_variants: given
                .vector_variants
                .iter()
                .map(|&it| self.names.get(self.unit[it].name).into())
                .collect(),
        };
        Definition::Function(ir::Function {
            signature: self.module.signature(signature),
            attributes,
            body: None,
        })
    }

    fn define_function(&mut self, symbol: SymbolId, id: FunctionId) {
        let function = &self.unit[id];
        function.attributes.vector_variants.iter().for_each(|&variant| _ = self.function(variant));
        let Some(source) = &function.body else { return };
        let inline_only = function.attributes.inline_only;
        if inline_only && (self.module[symbol].is_defined() || !self.is_worth_inlining(function, source)) {
            return;
        }
        let options = self.options;
        self.options = options.restricted(function.attributes.strictness);
        let body = Some(Box::new(Emitter::function(self, function, source)));
        self.options = options;
        self.describe_function(symbol, id);
        let Some(declared) = self.module[symbol].function_mut() else {
            return self.error(function.span, "the symbol is both a function and a variable");
        };
        declared.body = body;
        if inline_only {
            // A wrapper that calls its own symbol means the external function, and must not replace it.
            let mut wraps_itself = false;
            self.module[symbol].references(&mut |other, _| wraps_itself |= other == symbol);
            match self.module[symbol].function_mut() {
                Some(declared) if wraps_itself => declared.body = None,
                _ => self.module[symbol].link.linkage = Linkage::InlineOnly,
            }
        }
    }

    fn is_worth_inlining(&self, function: &ast::Function, body: &ast::Body) -> bool {
        let mut usable = self.options.optimize || function.attributes.always_inline;
        self.unit.walk(ast::Node::Stmt(body.statement), &mut |node| {
            usable &= !matches!(node, ast::Node::Expr(id)
                if matches!(self.unit[id].kind, ast::ExprKind::Builtin { builtin: ast::Builtin::VaArgPack, .. }));
            usable
        });
        usable
    }

    fn declare_variable(&mut self, id: VariableId) -> Definition {
        let (types, variable, statics) = (&self.unit.types, &self.unit[id], self.statics(id));
        let size = types.size_of(variable.ty).unwrap_or(0);
        let mut align = self.variable_align(id);
        if self.is_defined(Entity::Variable(id))
            && statics.linkage.section.is_none()
            && variable.align.is_none()
        {
            align = align.max(self.preferred_align(variable.ty));
        }
        let element = types.innermost_element(variable.ty);
        Definition::Variable(ir::Variable {
            size,
            align,
            space: if statics.thread_local { ir::Space::Thread } else { ir::Space::Global },
            constant: element.is(Qualifiers::CONST) && !element.is(Qualifiers::VOLATILE),
            mergeable: None,
            data: None,
        })
    }

    pub fn variable_align(&self, id: VariableId) -> u32 {
        self.unit.types.align_of(self.unit[id].ty).max(self.unit[id].align.unwrap_or(1))
    }

    /// The ABI wants arrays of 16 bytes aligned to 16, and vector loops want large ones on cache lines.
    pub fn preferred_align(&self, ty: ast::Type) -> u32 {
        match (self.unit.types.kind(ty), self.unit.types.size_of(ty)) {
            (TypeKind::Array(..), Some(4096..)) => 64,
            (TypeKind::Array(..), Some(16..) | None) => 16,
            _ => 1,
        }
    }

    fn define_variable(&mut self, symbol: SymbolId, id: VariableId) {
        let data = match &self.statics(id).definition {
            ast::Definition::None => return,
            ast::Definition::Tentative => ir::Data::default(),
            ast::Definition::Data(data) => self.data(data),
        };
        self.describe_static(symbol, id);
        match &mut self.module[symbol].definition {
            Definition::Variable(variable) => {
                variable.size = variable.size.max(data.bytes.0.len() as u64);
                variable.data = Some(data);
            }
            _ => self.error(self.unit[id].span, "the symbol is both a function and a variable"),
        }
    }

    fn define_alias(&mut self, symbol: SymbolId, mut name: source::Symbol) {
        // A chain of aliases that is longer than the unit is a cycle.
        for _ in self.entities() {
            let mut candidates = self.entities().filter(|&entity| self.symbol_name(entity) == Some(name));
            let Some(target) = candidates.find(|&entity| self.is_defined(entity)) else { break };
            match self.linkage(target).alias {
                Some(next) => name = next,
                None => {
                    self.module[symbol].definition = Definition::Alias(self.symbol(target));
                    return;
                }
            }
        }
        let message = format!("the alias's target '{}' is not defined in this file", self.names.get(name));
        self.error(self.module[symbol].span, message);
    }

    pub fn data(&mut self, data: &ast::StaticData) -> ir::Data {
        let relocations = data.relocations.iter().map(|relocation| {
            let (symbol, label) = match relocation.target {
                ast::Address::Variable(id) => (self.variable(id), None),
                ast::Address::Function(id) => (self.function(id), None),
                // Without its type, only the length bounds the size of a string's characters.
                ast::Address::String(id) => {
                    (self.string(id, 1 << self.unit.strings[id].len().trailing_zeros().min(2), 0), None)
                }
                ast::Address::Label(id) => (self.function(self.label_owners[&id]), Some(id.as_u32())),
            };
            let distance = relocation
                .origin
                .map(|origin| ir::Distance { origin: origin.as_u32(), size: relocation.size });
            ir::Relocation { offset: relocation.offset, symbol, label, addend: relocation.addend, distance }
        });
        ir::Data { relocations: relocations.collect(), bytes: ir::Bytes(data.bytes.clone()) }
    }

    /// A string whose characters are `character` bytes long, or of an unknown length if that is 0.
    pub fn string(&mut self, id: StringId, align: u32, character: u8) -> SymbolId {
        let bytes = &*self.unit.strings[id];
        // A wide string's terminator is more than one zero byte.
        let (align, character) = if bytes.ends_with(&[0, 0]) { (align, character) } else { (1, 1) };
        *self.strings.entry((bytes, align)).or_insert_with(|| {
            let data = ir::Data { bytes: ir::Bytes(bytes.into()), relocations: Vec::new() };
            self.module.add_constant(".str", data, align, character)
        })
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.errors.push(Diagnostic::error(span, message));
    }
}
