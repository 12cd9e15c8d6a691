//! Modules and their symbols.

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
use hashbrown::HashMap;
use source::Span;

use crate::field::Field;
use crate::{AliasType, AliasTypeData, Body, Part, Signature, SignatureId, SymbolId, ValueKind};

keywords! {
    pub enum Linkage {
        /// Defined here if it has a body or data, else elsewhere.
        External = "external",
        Internal = "internal",
        /// Internal, and left out of the symbol table.
        Private = "private",
        /// A weak definition, or a weak reference.
        Weak = "weak",
        /// Zeroed data that the linker merges by name.
        Common = "common",
        /// The body is only for inlining; the symbol is defined elsewhere.
        InlineOnly = "inline_only",
    }

    pub enum Visibility {
        Default = "default",
        Protected = "protected",
        Hidden = "hidden",
    }

    pub enum Inlining {
        Default = "default",
        Hint = "hint",
        Always = "always",
        Never = "never",
    }

    /// What memory a function may touch.
    pub enum Effects {
        Any = "any",
        Read = "read",
        /// It also always returns, as does one that only reads.
        None = "none",
    }

    pub enum Vectors {
        /// Those of the CPU that the program is built for, where no wider ones are present.
        Plain = "plain",
        Avx2 = "avx2",
        Avx512 = "avx512",
    }

    pub enum Space {
        Global = "global",
        Thread = "thread",
        /// A GPU block's shared memory, with no initial value. The symbol's value is a generic pointer.
        Block = "block",
    }
}

record! {
    /// How the linker sees a symbol.
    #[derive(Default)]
    pub struct Link {
        pub linkage: Linkage,
        pub visibility: Visibility,
        pub section: Option<String>,
        /// Keep it even if nothing refers to it.
        pub used: bool,
        /// Every device has it too: a function that other objects' device code may call, or a variable that is
        /// always present.
        pub device: bool,
    }

    #[derive(Default)]
    pub struct FunctionAttributes {
        pub inlining: Inlining,
        pub effects: Effects,
        pub noreturn: bool,
        pub returns_twice: bool,
        pub cold: bool,
        pub hot: bool,
        pub align: Option<u32>,
        /// Run at start-up, with this priority: through `.init_array`, sorted as GCC's are.
        pub constructor: Option<u16>,
        pub destructor: Option<u16>,
        /// Extra CPU features, as in GCC's `target` attribute.
        pub target: Option<String>,
        /// It runs only on CPUs with these vectors, and uses them without changing any result.
        pub vectors: Option<Vectors>,
        /// An entry point of a device module. In such a module every call is convergent.
        pub kernel: bool,
        /// The names, in the vector function ABI, of declared functions that do its work for several lanes.
        pub vector_variants: Vec<String>,
    }

    #[derive(Default)]
    pub struct Variable {
        /// Zero if unknown.
        pub size: u64,
        pub align: u32,
        pub space: Space,
        pub constant: bool,
        /// Its address does not matter, so equal constants may merge. A string says its character's size.
        pub mergeable: Option<u8>,
        /// None if it is defined elsewhere.
        pub data: Option<Data>,
    }

    #[derive(Default)]
    pub struct Data {
        /// The first bytes; the rest is zero.
        pub bytes: Bytes,
        /// In order of offset. Each replaces as many of the `bytes` as its type has.
        pub relocations: Vec<Relocation>,
    }

    pub struct Relocation {
        pub offset: u64,
        pub symbol: SymbolId,
        /// The block with this [`crate::BlockData::label`], in place of the symbol.
        pub label: Option<u32>,
        pub addend: i64,
        pub distance: Option<Distance>,
    }

    /// In place of an address: how far it is from the block with the label `origin`, in `size` bytes.
    #[derive(Copy)]
    pub struct Distance {
        pub origin: u32,
        pub size: u8,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bytes(pub Vec<u8>);

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: SignatureId,
    pub attributes: FunctionAttributes,
    pub body: Option<Box<Body>>,
}

#[derive(Clone, Debug)]
pub enum Definition {
    Function(Function),
    Variable(Variable),
    Alias(SymbolId),
}

#[derive(Clone, Debug)]
pub struct Symbol {
    /// The name in the object file, unique in the module.
    pub name: String,
    pub span: Span,
    pub link: Link,
    pub definition: Definition,
}

impl Relocation {
    pub fn ty(&self) -> crate::Type {
        self.distance
            .map_or(crate::Type::PTR, |distance| crate::Type::int(8 * u16::from(distance.size.max(1))))
    }
}

impl Symbol {
    pub fn function(&self) -> Option<&Function> {
        match &self.definition {
            Definition::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn function_mut(&mut self) -> Option<&mut Function> {
        match &mut self.definition {
            Definition::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&Variable> {
        match &self.definition {
            Definition::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn body(&self) -> Option<&Body> {
        self.function()?.body.as_deref()
    }

    pub fn is_defined(&self) -> bool {
        match &self.definition {
            Definition::Function(function) => function.body.is_some(),
            Definition::Variable(variable) => variable.data.is_some(),
            Definition::Alias(_) => true,
        }
    }

    /// Visits each symbol that this one's definition refers to, with the place of the reference.
    pub fn references(&self, visit: &mut impl FnMut(SymbolId, Span)) {
        match &self.definition {
            Definition::Alias(target) => visit(*target, self.span),
            Definition::Variable(variable) => variable.parts(&mut |part| {
                if let Part::Symbol(symbol) = part {
                    visit(symbol, self.span);
                }
            }),
            Definition::Function(function) => {
                let Some(body) = &function.body else { return };
                body.walk(Body::ROOT, &mut |_, op| {
                    op.kind.parts(&mut |part| match part {
                        Part::Symbol(symbol) => visit(symbol, op.span),
                        Part::Value(value) => {
                            if let ValueKind::Symbol(symbol) = body.values[value].kind {
                                visit(symbol, op.span);
                            }
                        }
                        _ => {}
                    });
                });
            }
        }
    }
}

/// Index it with a [`SymbolId`] or a [`SignatureId`].
#[derive(Clone, Debug, Default)]
pub struct Module {
    symbols: PrimaryMap<SymbolId, Symbol>,
    names: HashMap<String, SymbolId>,
    signatures: PrimaryMap<SignatureId, Signature>,
    interned_signatures: HashMap<Signature, SignatureId>,
    pub alias_types: PrimaryMap<AliasType, AliasTypeData>,
    /// Assembly text outside any function.
    pub assembly: Vec<String>,
    /// Empty without `-g`.
    pub debug: crate::debug::Info,
}

impl Module {
    pub fn symbols(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        self.symbols.iter()
    }

    pub fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        self.symbols.keys()
    }

    pub fn lookup(&self, name: &str) -> Option<SymbolId> {
        self.names.get(name).copied()
    }

    /// Adds a symbol. If its name is taken, it gets a numbered one.
    pub fn add(&mut self, mut symbol: Symbol) -> SymbolId {
        while self.names.contains_key(&symbol.name) {
            symbol.name = format!("{}.{}", symbol.name, self.symbols.len());
        }
        self.names.insert(symbol.name.clone(), self.symbols.next_key());
        self.symbols.push(symbol)
    }

    /// Gives a symbol a name that no other has.
    pub fn rename(&mut self, symbol: SymbolId, name: String) {
        self.names.remove(&self.symbols[symbol].name);
        self.names.insert(name.clone(), symbol);
        self.symbols[symbol].name = name;
    }

    pub fn add_internal(
        &mut self,
        name: &str,
        span: Span,
        linkage: Linkage,
        definition: Definition,
    ) -> SymbolId {
        self.add(Symbol { name: name.into(), span, link: Link { linkage, ..Link::default() }, definition })
    }

    /// Adds a private constant whose address does not matter.
    pub fn add_constant(&mut self, name: &str, data: Data, align: u32, character: u8) -> SymbolId {
        let size = data.bytes.0.len() as u64;
        let (mergeable, data) = (Some(character), Some(data));
        let variable = Variable { size, align, space: Space::Global, constant: true, mergeable, data };
        self.add_internal(name, Span::default(), Linkage::Private, Definition::Variable(variable))
    }

    /// The external function with this name, declared if it is new.
    pub fn declare(
        &mut self,
        name: &str,
        signature: SignatureId,
        attributes: FunctionAttributes,
    ) -> SymbolId {
        self.lookup(name).unwrap_or_else(|| {
            let definition = Definition::Function(Function { signature, attributes, body: None });
            self.add(Symbol { name: name.into(), span: Span::default(), link: Link::default(), definition })
        })
    }

    pub fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.signatures.values()
    }

    pub fn signature(&mut self, signature: Signature) -> SignatureId {
        let signatures = &mut self.signatures;
        *self.interned_signatures.entry(signature).or_insert_with_key(|key| signatures.push(key.clone()))
    }
}

impl Index<SymbolId> for Module {
    type Output = Symbol;
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id]
    }
}

impl IndexMut<SymbolId> for Module {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id]
    }
}

impl Index<SignatureId> for Module {
    type Output = Signature;
    fn index(&self, id: SignatureId) -> &Signature {
        &self.signatures[id]
    }
}
