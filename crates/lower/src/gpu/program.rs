//! The device's module: the kernels, and what they refer to.
//!
//! It starts as the host's symbols without their definitions, so both modules use the same ids.

use hashbrown::HashMap;
use ir::{Definition, Link, Linkage, Module, OpId, OpKind, Passing, SignatureId, Space, SymbolId};
use source::{Diagnostic, Span};

use super::Kernel;
use super::kernel::Gpu;
use super::library::{self, Shape};
use crate::rewrite::{Lowering, add_procedure, parameter_types};

pub struct Program<'h> {
    pub host: &'h Module,
    pub module: Module,
    pub shape: Shape,
    errors: Vec<Diagnostic>,
    /// For each symbol that the device uses, the first function that refers to it, and where.
    users: HashMap<SymbolId, (SymbolId, Span)>,
    /// The function that is being built, unless it is a kernel.
    current: Option<SymbolId>,
}

impl<'h> Program<'h> {
    pub fn new(host: &'h Module) -> Self {
        let mut module = host.clone();
        module.assembly.clear();
        for id in module.symbol_ids() {
            module[id].link = Link::default();
            module[id].definition = match &host[id].definition {
                Definition::Function(function) => {
                    let given = &function.attributes;
                    let attributes = ir::FunctionAttributes {
                        inlining: given.inlining,
                        effects: given.effects,
                        ..Default::default()
                    };
                    Definition::Function(ir::Function {
                        signature: device_signature(&mut module, function.signature),
                        attributes,
                        body: None,
                    })
                }
                _ => Definition::Variable(ir::Variable { align: 1, ..Default::default() }),
            };
        }
        let shape = Shape::new(&mut module);
        Program { host, module, shape, errors: Vec::new(), users: HashMap::new(), current: None }
    }

    pub fn add_kernel(&mut self, function: SymbolId, op: OpId) -> Kernel {
        let source = self.host[function].body().expect("the region is in a body");
        let (b, mut kernel) = Gpu::kernel(self, source, op);
        kernel.name =
            format!("{}_region_{}", identifier(&self.host[function].name), self.module.symbol_ids().count());
        let symbol = add_procedure(
            &mut self.module,
            &kernel.name,
            b,
            ir::FunctionAttributes { kernel: true, ..Default::default() },
        );
        kernel.name.clone_from(&self.module[symbol].name);
        let mut pending = vec![symbol];
        while let Some(user) = pending.pop() {
            let mut used = Vec::new();
            self.module[user].references(&mut |symbol, span| used.push((symbol, span)));
            for (symbol, span) in used {
                if !self.module[symbol].is_defined() && self.users.try_insert(symbol, (user, span)).is_ok() {
                    self.define(symbol);
                    pending.push(symbol);
                }
            }
        }
        kernel
    }

    fn define(&mut self, id: SymbolId) {
        let (symbol, (user, span)) = (&self.host[id], self.users[&id]);
        let outer = self.current.replace(user);
        match &symbol.definition {
            Definition::Function(ir::Function { body: Some(source), signature, .. })
                if self.host[*signature].variadic.is_none() =>
            {
                self.current = Some(id);
                let mut gpu = Gpu::new(self, source, &parameter_types(source), symbol.span);
                gpu.copy_function();
                let body = Box::new(gpu.rewriter.b.body);
                self.module[id].function_mut().expect("it is a function").body = Some(body);
            }
            Definition::Function(_) => {
                if !library::define(&mut self.module, id, &self.shape) {
                    let what = match symbol.name.as_str() {
                        name if name.starts_with("__") && name.ends_with("c3") => {
                            "complex multiplication and division".into()
                        }
                        name if symbol.is_defined() => format!("the variadic function '{name}'"),
                        name => format!("calling '{name}', which is not defined in this file,"),
                    };
                    self.unsupported(span, &what);
                }
            }
            Definition::Variable(
                variable @ ir::Variable { constant: true, space: Space::Global, data: Some(data), .. },
            ) if data
                .relocations
                .iter()
                .all(|each| self.host[each.symbol].link.linkage == Linkage::Private) =>
            {
                self.module[id].definition = Definition::Variable(variable.clone());
            }
            _ => self.unsupported(
                span,
                &format!("using the static variable '{}' without mapping it", symbol.name),
            ),
        }
        if self.module[id].is_defined() {
            self.module[id].link.linkage = Linkage::Internal;
            self.module.rename(id, format!("{}_{}", identifier(&symbol.name), id.as_u32()));
        }
        self.current = outer;
    }

    /// Reports something in the current function, with the calls that lead there from a region.
    pub fn unsupported(&mut self, span: Span, what: &str) {
        let mut error = Diagnostic::error(span, format!("{what} is not supported on a GPU yet"));
        let mut function = self.current;
        while let Some((callee, &(caller, call))) = function.and_then(|id| Some((id, self.users.get(&id)?))) {
            error = error.label(call, format!("'{}' is called here", self.host[callee].name));
            function = Some(caller);
        }
        self.errors.push(error);
    }

    pub fn convert_call(&mut self, kind: &mut OpKind) {
        if let OpKind::Call { signature, .. } = kind {
            *signature = device_signature(&mut self.module, *signature);
        }
    }

    pub fn finish(self) -> Result<Module, Vec<Diagnostic>> {
        if self.errors.is_empty() { Ok(self.module) } else { Err(self.errors) }
    }
}

/// PTX allows fewer characters in a name than C does.
fn identifier(name: &str) -> String {
    name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect()
}

/// On the device every aggregate is copied by the call, and a result is written through a pointer.
fn device_signature(module: &mut Module, signature: SignatureId) -> SignatureId {
    let mut signature = module[signature].clone();
    for parameter in &mut signature.parameters {
        match parameter.passing {
            Passing::Aggregate => parameter.passing = Passing::Stack,
            Passing::Result => *parameter = ir::Parameter::direct(ir::Type::PTR),
            _ => {}
        }
    }
    module.signature(signature)
}
