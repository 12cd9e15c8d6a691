//! The device's side of a module: the kernels, and the functions and data that they use.
//!
//! Device symbols are added after the host's, so an id says which side it belongs to. A static variable
//! has no symbol on the device. Its address there is read from a table of links, which the runtime fills
//! from the present table.

use std::hash::{Hash, Hasher};

use hashbrown::HashMap;
use ir::{
    Body, Definition, Link, Linkage, Module, OpId, OpKind, Parameter, Passing, SignatureId, Space, SymbolId,
    Type,
};
use source::{Diagnostic, SourceMap, Span};

use super::emit::{CONTEXT_WORDS, Emitter};
use super::plan::Summaries;
use super::{Gpu, Kernel};
use crate::rewrite::add_procedure;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Version {
    /// One thread runs it, and is told where it stands by more parameters.
    Solo,
    /// The same, but the whole block enters it in uniform mode.
    Collective,
    /// It keeps its signature and stands alone. For reducers.
    Plain,
}

/// What the runtime has to know of an object's device code.
#[derive(Default)]
pub struct Image {
    pub is_simulated: bool,
    /// The host symbols whose addresses the table of links holds.
    pub links: Vec<SymbolId>,
    /// The table's name on the device.
    pub table_name: String,
    /// On the simulated GPU: the table, and all the memory that the device code has in the object.
    pub table: Option<SymbolId>,
    pub statics: Vec<SymbolId>,
    /// A set of [`abi::image`] flags.
    pub flags: u32,
}

pub struct Program<'h> {
    pub host: &'h Module,
    pub module: Module,
    pub gpu: Gpu,
    pub summaries: Summaries<'h>,
    pub image: Image,
    /// Tells this object's device symbols from another's.
    suffix: String,
    errors: Vec<Diagnostic>,
    functions: HashMap<(SymbolId, Version), SymbolId>,
    pending: Vec<(SymbolId, Version)>,
    constants: HashMap<SymbolId, SymbolId>,
    named: HashMap<String, SymbolId>,
    /// For each function that the device uses, the one that first called it, and where.
    callers: HashMap<SymbolId, (Option<SymbolId>, Span)>,
    /// The function that is being built, unless it is a kernel.
    pub current: Option<SymbolId>,
}

/// PTX allows fewer characters in a name than C does.
fn identifier(name: &str) -> String {
    name.chars()
        .map(
            |letter| {
                if letter.is_ascii_alphanumeric() { letter.into() } else { format!("_{:x}", letter as u32) }
            },
        )
        .collect::<String>()
        .replace("_5f", "_")
}

impl<'h> Program<'h> {
    pub fn new(host: &'h Module, gpu: Gpu, sources: &SourceMap) -> Self {
        let (mut module, mut hasher) = (host.clone(), std::hash::DefaultHasher::new());
        for (id, symbol) in host.symbols() {
            (&symbol.name, sources.position(symbol.span).map(|position| position.file)).hash(&mut hasher);
            if gpu == Gpu::Nvptx {
                let unused = Definition::Variable(ir::Variable { align: 1, ..Default::default() });
                (module[id].link, module[id].definition) = (Link::default(), unused);
                module.rename(id, format!("host.{}", id.as_u32()));
            }
        }
        if gpu == Gpu::Nvptx {
            module.assembly.clear();
        }
        Program {
            host,
            module,
            gpu,
            summaries: Summaries::new(host),
            image: Image { is_simulated: gpu == Gpu::Simulated, ..Image::default() },
            suffix: format!("{:08x}", hasher.finish() as u32),
            errors: Vec::new(),
            functions: HashMap::new(),
            pending: Vec::new(),
            constants: HashMap::new(),
            named: HashMap::new(),
            callers: HashMap::new(),
            current: None,
        }
    }

    pub fn is_host_symbol(&self, symbol: SymbolId) -> bool {
        self.host.symbol_ids().nth(symbol.as_u32() as usize).is_some()
    }

    fn local_name(&self, name: &str) -> String {
        format!("{}_{}_{}", identifier(name), self.module.symbol_ids().count(), self.suffix)
    }

    pub fn add_kernel(&mut self, function: SymbolId, op: OpId) -> Kernel {
        let (b, mut kernel) =
            Emitter::kernel(self, self.host[function].body().expect("the region is in a body"), op);
        kernel.name = self.local_name(&format!("{}_region", self.host[function].name));
        add_procedure(
            &mut self.module,
            &kernel.name,
            b,
            ir::FunctionAttributes { kernel: true, ..Default::default() },
        );
        self.define_pending();
        kernel
    }

    /// Compiles a function for the device if other objects' kernels may call it.
    pub fn export(&mut self, function: SymbolId) {
        let link = &self.host[function].link;
        if link.device && matches!(link.linkage, Linkage::External | Linkage::Weak) {
            self.image.flags |= abi::image::EXPORTS;
            self.function(function, Version::Solo, Span::default());
            self.define_pending();
        }
    }

    fn define_pending(&mut self) {
        while let Some((function, version)) = self.pending.pop() {
            let symbol = self.functions[&(function, version)];
            self.current = Some(function);
            let body = Emitter::function(self, function, symbol, version);
            self.module[symbol].function_mut().expect("it is a function").body = Some(Box::new(body));
            self.current = None;
        }
    }

    pub fn signature(&mut self, signature: SignatureId, version: Version) -> SignatureId {
        let mut signature = self.module[signature].clone();
        for parameter in &mut signature.parameters {
            match parameter.passing {
                // A collective function makes the one copy itself.
                Passing::Result | Passing::Aggregate
                    if parameter.passing == Passing::Result || version == Version::Collective =>
                {
                    *parameter = Parameter::direct(Type::PTR);
                }
                Passing::Aggregate if self.gpu == Gpu::Nvptx => parameter.passing = Passing::Stack,
                // Other threads write what it points to.
                _ if version == Version::Collective => parameter.noalias = false,
                _ => {}
            }
        }
        if version != Version::Plain {
            signature.parameters.extend(CONTEXT_WORDS.map(Parameter::direct));
        }
        signature.variadic = None;
        self.module.signature(signature)
    }

    /// A version of a function that is defined here, or declared to be on the device.
    pub fn function(&mut self, id: SymbolId, version: Version, call: Span) -> SymbolId {
        if let Some(&known) = self.functions.get(&(id, version)) {
            return known;
        }
        let (symbol, function) = (&self.host[id], self.host[id].function().expect("it is a function"));
        let is_shared = version == Version::Solo
            && symbol.link.device
            && matches!(symbol.link.linkage, Linkage::External | Linkage::Weak);
        let (name, link) = match is_shared {
            true => (format!("{}$device", identifier(&symbol.name)), symbol.link.clone()),
            false => (self.local_name(&symbol.name), Link { linkage: Linkage::Internal, ..Link::default() }),
        };
        let attributes =
            ir::FunctionAttributes { inlining: function.attributes.inlining, ..Default::default() };
        let definition = Definition::Function(ir::Function {
            signature: self.signature(function.signature, version),
            attributes,
            body: None,
        });
        let link = Link { section: None, device: false, ..link };
        let copy = self.module.add(ir::Symbol { name, span: symbol.span, link, definition });
        self.functions.insert((id, version), copy);
        self.callers.entry(id).or_insert((self.current, call));
        match symbol.is_defined() {
            true => self.pending.push((id, version)),
            false => self.image.flags |= abi::image::IMPORTS,
        }
        copy
    }

    /// The device's copy of a constant, if all that it points to can have one too.
    pub fn constant(&mut self, id: SymbolId, span: Span) -> Option<SymbolId> {
        if let Some(&known) = self.constants.get(&id) {
            return Some(known);
        }
        let mut variable = self.host[id]
            .variable()
            .filter(|variable| variable.constant && variable.space == Space::Global)?
            .clone();
        for relocation in &mut variable.data.as_mut()?.relocations {
            let target = &self.host[relocation.symbol];
            relocation.symbol = match &target.definition {
                Definition::Function(_) if target.is_defined() && relocation.label.is_none() => {
                    self.function(relocation.symbol, Version::Solo, span)
                }
                // Only literals are followed, which cannot form a cycle.
                Definition::Variable(_) if target.link.linkage == Linkage::Private => {
                    self.constant(relocation.symbol, span)?
                }
                _ => return None,
            };
        }
        let copy = self.add_variable(&self.host[id].name, variable);
        self.constants.insert(id, copy);
        Some(copy)
    }

    pub fn add_variable(&mut self, name: &str, variable: ir::Variable) -> SymbolId {
        self.module.add_internal(
            &self.local_name(name),
            Span::default(),
            Linkage::Internal,
            Definition::Variable(variable),
        )
    }

    pub fn add_shared(&mut self, name: &str, size: u64, align: u32) -> SymbolId {
        self.add_variable(
            name,
            ir::Variable {
                size: size.max(1),
                align,
                space: Space::Block,
                data: Some(Default::default()),
                ..Default::default()
            },
        )
    }

    /// Shared memory that every use with this name and size has in common.
    pub fn shared(&mut self, name: &str, size: u64) -> SymbolId {
        let key = format!("{name}{size}");
        self.named.get(&key).copied().unwrap_or_else(|| {
            let symbol = self.add_shared(name, size, 16);
            *self.named.entry(key).or_insert(symbol)
        })
    }

    /// The shared memory for a groupprivate variable. Every object that can name the variable means the same.
    pub fn group_copy(&mut self, variable: SymbolId, size: u64, align: u32) -> SymbolId {
        let (original, key) =
            (&self.host[variable], format!("{}$group", identifier(&self.host[variable].name)));
        self.named.get(&key).copied().unwrap_or_else(|| {
            let copy = self.add_shared(&original.name, size, align);
            if !matches!(original.link.linkage, Linkage::Internal | Linkage::Private) {
                self.module.rename(copy, key.clone());
                self.module[copy].link.linkage = Linkage::Weak;
            }
            *self.named.entry(key).or_insert(copy)
        })
    }

    /// A zeroed variable that is visible outside the device module.
    fn visible_variable(&mut self, name: &str, linkage: Linkage) -> SymbolId {
        self.module.lookup(name).unwrap_or_else(|| {
            let definition = Definition::Variable(ir::Variable {
                size: 8,
                align: 8,
                data: Some(Default::default()),
                ..Default::default()
            });
            let link = Link { linkage, used: true, ..Link::default() };
            self.module.add(ir::Symbol { name: name.into(), span: Span::default(), link, definition })
        })
    }

    pub fn lock(&mut self, name: &str) -> SymbolId {
        self.visible_variable(&format!("{}lock_{}", abi::PREFIX, identifier(name)), Linkage::Weak)
    }

    /// The table of links, and the offset in it of a host symbol's address on the device.
    pub fn link(&mut self, symbol: SymbolId) -> (SymbolId, u64) {
        let links = &mut self.image.links;
        let index = links.iter().position(|&known| known == symbol).unwrap_or(links.len());
        links.extend((index == links.len()).then_some(symbol));
        self.image.table_name = format!("pragmacc_links_{}", self.suffix);
        let linkage = if self.gpu == Gpu::Nvptx { Linkage::External } else { Linkage::Internal };
        let table = self.visible_variable(&self.image.table_name.clone(), linkage);
        if let Definition::Variable(variable) = &mut self.module[table].definition {
            variable.size = 8 * self.image.links.len() as u64;
        }
        (table, 8 * index as u64)
    }

    /// Reports something in the current function, with the calls that lead there from a region.
    pub fn report(&mut self, mut error: Diagnostic) {
        let mut function = self.current;
        while let Some((callee, &(caller, call))) = function.and_then(|id| Some((id, self.callers.get(&id)?)))
        {
            if !call.is_none() {
                error = error.label(call, format!("'{}' is called here", self.host[callee].name));
            }
            function = caller;
        }
        if self.errors.iter().all(|known| (known.span, &known.message) != (error.span, &error.message)) {
            self.errors.push(error);
        }
    }

    pub fn finish(self) -> Result<(Module, Image), Vec<Diagnostic>> {
        if self.errors.is_empty() { Ok((self.module, self.image)) } else { Err(self.errors) }
    }
}

/// The slot that an address lies in, if that is plain to see.
pub fn base_of(body: &Body, mut address: ir::Value) -> ir::Value {
    while let Some(OpKind::Offset { base, .. }) = body.defining_op(address) {
        address = *base;
    }
    address
}
