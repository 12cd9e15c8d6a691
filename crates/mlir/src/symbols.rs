//! The module: functions, globals, and OpenMP's declarations.

use ir::{Definition, Link, Linkage, Passing, SymbolId, ValueKind, Visibility};

use crate::region::Exit;
use crate::types::{FunctionType, POINTER, Type};
use crate::{Reader, Result};

#[derive(Clone)]
pub enum Declaration {
    Function(SymbolId, FunctionType),
    Global(SymbolId),
    Critical,
    Private(Privatizer),
    Reduction(ir::Reducer),
}

/// The regions are positions among the tokens.
#[derive(Clone)]
pub struct Privatizer {
    pub ty: Type,
    pub init: Option<usize>,
    pub copy: Option<usize>,
    pub dealloc: Option<usize>,
}

/// What is read once every symbol is declared.
type Deferred<'s> = Box<dyn FnOnce(&mut Reader<'s>) -> Result<()> + 's>;

const LINKAGES: &[(&str, Linkage)] = &[
    ("external", Linkage::External),
    ("internal", Linkage::Internal),
    ("private", Linkage::Private),
    ("weak", Linkage::Weak),
    ("weak_odr", Linkage::Weak),
    ("linkonce", Linkage::Weak),
    ("linkonce_odr", Linkage::Weak),
    ("extern_weak", Linkage::Weak),
    ("common", Linkage::Common),
];

impl<'s> Reader<'s> {
    pub fn module(&mut self) -> Result<()> {
        let (mut deferred, mut end) = (Vec::new(), None);
        while !self.peek().is_empty() {
            self.b.span = self.span();
            let word = self.advance();
            match word {
                "module" if end.is_none() => {
                    _ = self.peek().starts_with('@').then(|| self.advance());
                    _ = self.eat("attributes").then(|| self.skip());
                    end = Some(self.tokens[self.at].end);
                    self.expect("{")?;
                }
                "}" if end == Some(self.at - 1) => {}
                _ if word.starts_with("#loc") => self.expect("=")?,
                "llvm.func" => deferred.push((self.b.span, self.function()?)),
                "llvm.mlir.global" => deferred.push((self.b.span, self.global()?)),
                "omp.private" => deferred.push((self.b.span, self.privatizer()?)),
                "omp.declare_reduction" => deferred.push((self.b.span, self.reduction()?)),
                "omp.critical.declare" => {
                    let name = self.name('@')?;
                    _ = self.eat("hint").then(|| self.skip());
                    self.declare(name, Declaration::Critical)?;
                }
                _ => return self.refuse(format!("'{word}' is not supported in a module")),
            }
            self.skip_location();
        }
        deferred.into_iter().try_for_each(|(span, read)| {
            self.b = ir::Builder::new(&[], span);
            read(self)
        })
    }

    fn declare(&mut self, name: &'s str, declaration: Declaration) -> Result<()> {
        match self.declarations.insert(name, declaration) {
            Some(_) => self.refuse(format!("'@{name}' is defined twice")),
            None => Ok(()),
        }
    }

    pub fn declaration(&mut self) -> Result<Declaration> {
        let name = self.name('@')?;
        self.declarations
            .get(name)
            .cloned()
            .map_or_else(|| self.refuse(format!("'@{name}' is not defined")), Ok)
    }

    fn link(&mut self) -> Link {
        let linkage = self.keyword(LINKAGES).unwrap_or(Linkage::External);
        let visibility =
            self.keyword(&[("hidden", Visibility::Hidden), ("protected", Visibility::Protected)]);
        _ = self.eat("unnamed_addr") || self.eat("local_unnamed_addr");
        Link { linkage, visibility: visibility.unwrap_or(Visibility::Default), ..Link::default() }
    }

    fn add_symbol(&mut self, name: &str, link: Link, definition: Definition) -> SymbolId {
        self.module.add(ir::Symbol { name: name.into(), span: self.b.span, link, definition })
    }

    /// Passes a region, if one comes, and gives its position.
    fn skip_region(&mut self) -> Option<usize> {
        (self.peek() == "{").then(|| self.skip())
    }

    fn named_region(&mut self, name: &str) -> Result<Option<usize>> {
        if !self.eat(name) {
            return Ok(None);
        }
        self.skip_region().map_or_else(|| self.expected("a region"), |region| Ok(Some(region)))
    }

    /// A parameter's or result's type, and its scalars as the IR passes them.
    fn parameter(&mut self, scalars: &mut Vec<ir::Parameter>) -> Result<Type> {
        let ty = self.ty()?;
        let attributes = self.attributes(&["llvm.signext", "llvm.zeroext"])?;
        let extensions = [("llvm.signext", Passing::Signed), ("llvm.zeroext", Passing::Unsigned)];
        let passing = extensions
            .iter()
            .find(|each| attributes.get(each.0).is_some())
            .map_or(Passing::Direct, |each| each.1);
        scalars.extend(
            self.flat_types([&ty])?
                .into_iter()
                .map(|ty| ir::Parameter { passing, ..ir::Parameter::direct(ty) }),
        );
        self.skip_location();
        Ok(ty)
    }

    fn function(&mut self) -> Result<Deferred<'s>> {
        let (link, mut names, mut signature) = (self.link(), Vec::new(), ir::Signature::default());
        let (name, mut parameters) = (self.name('@')?, Vec::new());
        self.list("()", |this| {
            this.require(signature.variadic.is_none(), "'...' must come last")?;
            if this.eat("...") {
                signature.variadic = Some(signature.parameters.len() as u32);
                return Ok(());
            }
            if this.peek().starts_with('%') {
                names.push(this.name('%')?);
                this.expect(":")?;
            }
            this.parameter(&mut signature.parameters).map(|ty| parameters.push(ty))
        })?;
        let result = match self.eat("->") {
            true if self.peek() == "(" => {
                self.list("()", |this| this.parameter(&mut signature.results))?.pop()
            }
            true => {
                let ty = self.ty()?;
                signature.results.extend(self.flat_types([&ty])?.into_iter().map(ir::Parameter::direct));
                Some(ty)
            }
            false => None,
        };
        if self.eat("attributes") {
            self.attributes(&["frame_pointer"])?;
        }
        let (ty, region) = (
            FunctionType { parameters, result, is_variadic: signature.variadic.is_some() },
            self.skip_region(),
        );
        let function = ir::Function {
            signature: self.module.signature(signature),
            attributes: Default::default(),
            body: None,
        };
        let symbol = self.add_symbol(name, link, Definition::Function(function));
        self.declare(name, Declaration::Function(symbol, ty.clone()))?;
        Ok(Box::new(move |this| {
            let Some(region) = region else { return Ok(()) };
            this.b = ir::Builder::new(&this.flat_types(&ty.parameters)?, this.b.span);
            let arguments = this.grouped(&ty.parameters, this.b.body.arguments(ir::Body::ROOT).to_vec());
            this.reading_at(region, |this| this.region(&names, &arguments, Exit::Return(ty.result)))?;
            this.finish_function(symbol);
            Ok(())
        }))
    }

    fn finish_function(&mut self, symbol: SymbolId) {
        let body = Box::new(std::mem::take(&mut self.b.body));
        self.module[symbol].function_mut().expect("it is a function").body = Some(body);
    }

    fn global(&mut self) -> Result<Deferred<'s>> {
        let mut link = self.link();
        let space = if self.eat("thread_local") { ir::Space::Thread } else { ir::Space::Global };
        _ = self.eat("unnamed_addr") || self.eat("local_unnamed_addr");
        let (constant, name) = (self.eat("constant"), self.name('@')?);
        if self.peek() != "(" {
            return self.expected("'('");
        }
        let value = Some(self.skip() + 1).filter(|&at| self.text_at(at) != ")");
        let attributes = self.attributes(&["alignment", "addr_space", "section"])?;
        self.require(
            attributes.get("addr_space").is_none_or(|at| self.text_at(at) == "0"),
            "address spaces are not supported",
        )?;
        if let Some(at) = attributes.get("section") {
            link.section = Some(String::from_utf8_lossy(&self.reading_at(at, Self::string)?).into_owned());
        }
        let ty = match value {
            Some(at) if self.peek() != ":" => {
                Type::array(Type::Scalar(ir::Type::I8), self.reading_at(at, Self::string)?.len() as u64)
            }
            _ => self.expect(":").and_then(|()| self.ty())?,
        };
        let (align, region) = (self.alignment(&attributes, ty.align())?, self.skip_region());
        let is_defined =
            value.is_some() || region.is_some() || !matches!(link.linkage, Linkage::External | Linkage::Weak);
        let variable = ir::Variable { size: ty.size(), align, space, constant, mergeable: None, data: None };
        let symbol = self.add_symbol(name, link, Definition::Variable(variable.clone()));
        self.declare(name, Declaration::Global(symbol))?;
        Ok(Box::new(move |this| {
            let data = match (value, region) {
                (Some(_), Some(_)) => return this.refuse("a global cannot have both a value and a region"),
                (Some(value), _) => this.reading_at(value, |this| this.literal_data(&ty))?,
                (_, Some(region)) => this.reading_at(region, |this| this.computed_data(ty))?,
                _ => ir::Data::default(),
            };
            this.module[symbol].definition =
                Definition::Variable(ir::Variable { data: is_defined.then_some(data), ..variable });
            Ok(())
        }))
    }

    fn literal_data(&mut self, ty: &Type) -> Result<ir::Data> {
        let (element, elements) = self.elements(ty)?;
        let length = if elements == [0] { 0 } else { ty.size() };
        self.require(length <= 1 << 30, "this initial value is too large")?;
        let bytes =
            elements.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(element.size() as usize));
        Ok(ir::Data {
            bytes: ir::Bytes(bytes.cycle().take(length as usize).collect()),
            relocations: Vec::new(),
        })
    }

    fn computed_data(&mut self, ty: Type) -> Result<ir::Data> {
        let (span, mut data) = (self.b.span, ir::Data::default());
        // This may be too large to be a value.
        if matches!(self.text_at(self.at + 3), "llvm.mlir.zero" | "llvm.mlir.undef")
            && (self.at..self.tokens[self.at].end).filter(|&at| self.text_at(at) == "=").count() == 1
        {
            return self.reading_at(self.at + 5, |this| this.this_type(&ty)).map(|()| data);
        }
        let layout = self.layout(&ty)?;
        data.bytes.0.resize(ty.size() as usize, 0);
        self.region(&[], &[], Exit::Return(Some(ty)))?;
        let body = &self.b.body;
        let first = body.ops_in(ir::Body::ROOT).next().map(|(_, op)| op);
        let Some(ir::OpKind::Return { values }) = first.map(|op| &op.kind) else {
            return crate::error(
                first.map_or(span, |op| op.span),
                "this op is not supported in a global's region",
            );
        };
        for (&value, (ty, offset)) in values.iter().zip(layout) {
            match body.values[value].kind {
                ValueKind::Symbol(symbol) => {
                    data.relocations.push(ir::Relocation {
                        offset,
                        symbol,
                        label: None,
                        addend: 0,
                        distance: None,
                    });
                }
                ValueKind::Constant(bits) => {
                    let lane = bits.to_le_bytes().into_iter().take(ty.element().size() as usize);
                    data.bytes.0[offset as usize..][..ty.size() as usize]
                        .iter_mut()
                        .zip(lane.cycle())
                        .for_each(|(to, byte)| *to = byte);
                }
                _ => {}
            }
        }
        Ok(data)
    }

    fn privatizer(&mut self) -> Result<Deferred<'s>> {
        self.expect("{ type =")?;
        let is_first = self.choice(&[("private", false), ("firstprivate", true)])?;
        self.expect("}")?;
        let name = self.name('@')?;
        self.expect(":")?;
        let ty = self.ty()?;
        let (init, copy, dealloc) =
            (self.named_region("init")?, self.named_region("copy")?, self.named_region("dealloc")?);
        self.require(is_first == copy.is_some(), "'firstprivate', and only it, has a 'copy' region")?;
        let privatizer = Privatizer { ty, init, copy, dealloc };
        self.declare(name, Declaration::Private(privatizer.clone()))?;
        // This checks the regions, even if nothing uses them.
        Ok(Box::new(move |this| {
            let original = this.b.zero(ir::Type::PTR);
            let copy = this.private_copy(&privatizer, original)?;
            this.run_declared(dealloc, &[copy], &[]).map(drop)
        }))
    }

    /// Runs a region of `omp.private` on addresses, if it has that region.
    pub fn run_declared(
        &mut self,
        region: Option<usize>,
        addresses: &[ir::Value],
        results: &[Type],
    ) -> Result<Option<ir::Value>> {
        let Some(region) = region else { return Ok(None) };
        let arguments: Vec<_> = addresses.iter().map(|&address| self.scalar(address)).collect();
        let outer = std::mem::take(&mut self.values);
        let results = self.reading_at(region, |this| this.inline(&arguments, results))?;
        self.values = outer;
        Ok(results.first().map(|result| result.scalars[0]))
    }

    pub fn private_copy(&mut self, privatizer: &Privatizer, original: ir::Value) -> Result<ir::Value> {
        let mut copy = self.b.alloca(privatizer.ty.size(), privatizer.ty.align() as u32);
        for region in [privatizer.init, privatizer.copy] {
            copy = self.run_declared(region, &[original, copy], &[POINTER])?.unwrap_or(copy);
        }
        Ok(copy)
    }

    fn reduction(&mut self) -> Result<Deferred<'s>> {
        let name = self.name('@')?;
        self.expect(":")?;
        let ty = self.ty()?;
        let (Some(init), Some(combiner)) = (self.named_region("init")?, self.named_region("combiner")?)
        else {
            return self.expected("an 'init' and a 'combiner' region");
        };
        // It only offers another way to combine.
        self.named_region("atomic")?;
        let original = self.text_at(init + 3);
        let uses = (init..self.tokens[init].end).filter(|&at| self.text_at(at) == original).count();
        self.require(uses == 1, "an 'init' region that uses its argument is not supported")?;
        let [identity, combine] = [("init", 1), ("combiner", 2)].map(|(part, count)| {
            let signature = self.module.signature(ir::Signature::direct(&vec![ir::Type::PTR; count], &[]));
            let function = ir::Function { signature, attributes: Default::default(), body: None };
            self.module.add_internal(
                &format!("{name}:{part}"),
                self.b.span,
                Linkage::Internal,
                Definition::Function(function),
            )
        });
        let reducer = ir::Reducer { size: ty.size(), align: ty.align() as u32, identity, combiner: combine };
        self.declare(name, Declaration::Reduction(reducer))?;
        Ok(Box::new(move |this| {
            let access = ir::Access::aligned(reducer.align);
            for (symbol, region, count) in [(identity, init, 1), (combine, combiner, 2)] {
                this.b = ir::Builder::new(&vec![ir::Type::PTR; count], this.b.span);
                let argument = |index| match count {
                    1 => this.filled(ty.clone(), ValueKind::Undefined),
                    _ => this.load(&ty, this.b.argument(index), access),
                };
                let arguments = (0..count).map(argument).collect::<Result<Vec<_>>>()?;
                let results =
                    this.reading_at(region, |this| this.inline(&arguments, std::slice::from_ref(&ty)))?;
                this.store(&results[0], this.b.argument(0), access)?;
                this.b.effect(ir::OpKind::Return { values: Vec::new() });
                this.finish_function(symbol);
            }
            Ok(())
        }))
    }
}
