//! Calls, and the addresses of functions and static variables.

use ir::{Definition, Flags, OpId, OpKind, Predicate, SignatureId, SymbolId, Type, Value};
use source::Diagnostic;

use super::emit::Emitter;
use super::legality::unsupported;
use super::library::substitute;
use super::program::Version;
use crate::rewrite::Lowering;

impl Emitter<'_, '_> {
    /// What a host symbol stands for, once aliases and the device's own library are seen through.
    fn resolved(&self, symbol: SymbolId) -> SymbolId {
        match self.program.host[symbol].definition {
            Definition::Alias(target) => target,
            _ => substitute(self.program.host, symbol).unwrap_or(symbol),
        }
    }

    pub fn linked(&mut self, symbol: SymbolId) -> Value {
        let ((table, offset), b) = (self.program.link(symbol), self.b());
        let table = b.address_of(table);
        let cell = b.field(table, offset);
        b.load_aligned(Type::PTR, cell)
    }

    /// A version of a function, if it can have one.
    fn device_function(&mut self, id: SymbolId, version: Version) -> Option<Value> {
        let (host, span) = (self.program.host, self.b().span);
        let (symbol, name) = (&host[id], &host[id].name);
        let error = match symbol.function()? {
            function if symbol.is_defined() && host[function.signature].variadic.is_some() => {
                unsupported(span, &format!("the variadic function '{name}'"))
            }
            _ if symbol.is_defined() || symbol.link.device => {
                let function = self.program.function(id, version, span);
                return Some(self.b().address_of(function));
            }
            _ if name.starts_with(abi::PREFIX) => unsupported(span, "this use of the directive"),
            _ => Diagnostic::error(span, format!("'{name}' is not available on a GPU")).help(
                "if another file defines it, mark it in both with 'omp declare target' or 'acc routine'",
            ),
        };
        self.program.report(error);
        None
    }

    pub fn device_address(&mut self, symbol: SymbolId) -> Value {
        let (symbol, span) = (self.resolved(symbol), self.b().span);
        let (host, null) = (&self.program.host[symbol], self.b().zero(Type::PTR));
        if host.function().is_some() {
            return self.device_function(symbol, Version::Solo).unwrap_or(null);
        }
        match self.program.constant(symbol, span) {
            Some(constant) => self.b().address_of(constant),
            None => self.linked(symbol),
        }
    }

    /// A pointer that came from the host may hold the host's address of a function that is on the device.
    fn translate_callee(&mut self, mut callee: Value, signature: SignatureId) -> Value {
        let host = self.program.host;
        let fits = |symbol: &ir::Symbol| {
            symbol.function().is_some_and(|function| {
                let types = |signature: SignatureId| {
                    host[signature].parameters.iter().map(|parameter: &ir::Parameter| parameter.ty)
                };
                types(function.signature).eq(types(signature)) && host[function.signature].variadic.is_none()
            })
        };
        for (id, _) in host.symbols().filter(|(_, symbol)| symbol.link.device && fits(symbol)) {
            let (on_host, on_device) = (self.linked(id), self.device_address(id));
            let is_it = self.b().compare(Predicate::Eq, callee, on_host);
            callee = self.b().select(is_it, on_device, callee);
        }
        callee
    }

    /// The block's copy of a groupprivate variable, if that is what the call asks for.
    fn group_copy(&mut self, callee: SymbolId, op: OpId) -> Option<Value> {
        let source = self.rewriter.source;
        let OpKind::Call { arguments, .. } = &source.ops[op].kind else { return None };
        let &[variable, size, align] = &arguments[..] else { return None };
        (self.program.host[callee].name == abi::Entry::GroupCopy.symbol()).then_some(())?;
        let (size, align) = (source.constant(size)? as u64, source.constant(align)? as u32);
        if size > super::uniform::KERNEL_BUDGET {
            self.program
                .report(unsupported(source.ops[op].span, "a groupprivate variable of more than 24 KB"));
        }
        let copy = self.program.group_copy(source.symbol(variable)?, size, align);
        Some(self.b().address_of(copy))
    }

    pub fn call(&mut self, op: OpId, callee: Value, mut arguments: Vec<Value>, signature: SignatureId) {
        let (types, mut version) = (self.result_types(op), Version::Solo);
        let callee = match self.rewriter.b.body.symbol(callee).map(|symbol| self.resolved(symbol)) {
            Some(symbol) if let Some(copy) = self.group_copy(symbol, op) => {
                return self.rewriter.map_results(op, [copy]);
            }
            Some(symbol) if let Some(results) = self.library_call(symbol, &arguments, signature) => {
                return self.rewriter.map_results(op, results);
            }
            Some(symbol) if self.program.host[symbol].function().is_some() => {
                if self.is_uniform && self.program.summaries.is_collective(symbol) {
                    version = Version::Collective;
                }
                let Some(callee) = self.device_function(symbol, version) else { return self.skip(op) };
                callee
            }
            _ => self.translate_callee(callee, signature),
        };
        let signature = self.program.signature(signature, version);
        arguments.extend(self.context.words(&mut self.rewriter.b));
        let call = |this: &mut Self| {
            this.b()
                .op(OpKind::Call { callee, arguments, signature, flags: Flags::NONE }, &types)
                .results()
                .collect()
        };
        let results =
            if version == Version::Collective { call(self) } else { self.once_with_results(&types, call) };
        self.rewriter.map_results(op, results);
    }
}
