//! The library functions that device code may call. Each is built in here, comes from NVIDIA's libdevice
//! or driver, or is written in C in `device.c` and `openmp.c`.

use abi::Entry;
use hashbrown::HashMap;
use ir::{
    Definition, Intrinsic, Module, OpKind, Predicate, Signature, SignatureId, SymbolId, Type, Value,
    ValueKind,
};

use super::Gpu;
use super::emit::Emitter;
use crate::rewrite::Lowering;

/// The maths functions that libdevice has, for `double` and with an `f` for `float`.
const LIBDEVICE: &[&str] = &[
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "copysign",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp10",
    "exp2",
    "expm1",
    "fabs",
    "fdim",
    "floor",
    "fma",
    "fmax",
    "fmin",
    "fmod",
    "frexp",
    "hypot",
    "ilogb",
    "j0",
    "j1",
    "jn",
    "ldexp",
    "lgamma",
    "llrint",
    "llround",
    "log",
    "log10",
    "log1p",
    "log2",
    "logb",
    "modf",
    "nearbyint",
    "nextafter",
    "pow",
    "remainder",
    "remquo",
    "rint",
    "round",
    "scalbn",
    "sin",
    "sincos",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "tgamma",
    "trunc",
    "y0",
    "y1",
    "yn",
];

/// What the names in `device.c` start with.
const SUBSTITUTE: &str = "__device_";

/// What `openmp.c` calls for a barrier.
pub const TEAM_BARRIER: &str = "team_barrier";

/// What `openmp.c` calls for the address of the task's number of threads.
pub const WANTED_THREADS: &str = "wanted_threads";

/// The function of `device.c` that stands for one that the program does not define.
pub fn substitute(module: &Module, symbol: SymbolId) -> Option<SymbolId> {
    module
        .lookup(&format!("{SUBSTITUTE}{}", module[symbol].name.trim_start_matches(abi::PREFIX)))
        .filter(|_| !module[symbol].is_defined())
}

/// Adds the functions of `library`, which has no variables and no alias types.
pub fn import(module: &mut Module, library: &Module) {
    let mut ids = HashMap::new();
    for (id, symbol) in library.symbols() {
        let signature =
            module.signature(library[symbol.function().expect("it has only functions").signature].clone());
        // The program may use a library function's name for something of its own.
        let name = match &symbol.name {
            name if name.starts_with(SUBSTITUTE) => name.clone(),
            name if symbol.is_defined() => format!("{SUBSTITUTE}.{name}"),
            name => format!("{}{name}", abi::PREFIX),
        };
        ids.insert(id, module.declare(&name, signature, Default::default()));
    }
    for (id, symbol) in library.symbols() {
        let Some(mut body) = symbol.body().cloned() else { continue };
        for value in body.values.values_mut() {
            if let ValueKind::Symbol(symbol) = &mut value.kind {
                *symbol = ids[symbol];
            }
        }
        for op in body.ops.values_mut() {
            if let OpKind::Call { signature, .. } = &mut op.kind {
                *signature = module.signature(library[*signature].clone());
            }
        }
        if let Definition::Function(function) = &mut module[ids[&id]].definition {
            function.body = Some(Box::new(body));
        }
    }
}

impl Emitter<'_, '_> {
    fn call_external(&mut self, name: &str, signature: SignatureId, arguments: &[Value]) -> Vec<Value> {
        let module = &mut self.program.module;
        let results: Vec<_> = module[signature].results.iter().map(|result| result.ty).collect();
        let function = module.declare(name, signature, Default::default());
        self.rewriter.b.call(function, signature, arguments, &results).results().collect()
    }

    fn call_plain(&mut self, name: &str, arguments: &[Value], results: &[Type]) -> Vec<Value> {
        let types: Vec<_> = arguments.iter().map(|&argument| self.rewriter.b.ty(argument)).collect();
        let signature = self.program.module.signature(Signature::direct(&types, results));
        self.call_external(name, signature, arguments)
    }

    /// `malloc` or `free`.
    pub fn call_heap(&mut self, name: &str, argument: Value, results: &[Type]) -> Vec<Value> {
        self.program.image.flags |= abi::image::USES_HEAP;
        let simulated = if name == "free" { Entry::SimFree } else { Entry::SimAllocate };
        self.call_plain(
            if self.program.gpu == Gpu::Nvptx { name } else { simulated.symbol() },
            &[argument],
            results,
        )
    }

    pub fn allocate_or_trap(&mut self, size: Value) -> Value {
        let one = self.b().i64(1);
        let size = self.b().apply(Intrinsic::UnsignedMax, &[size, one]);
        let address = self.call_heap("malloc", size, &[Type::PTR])[0];
        let has_failed = self.b().compare_to(Predicate::Eq, address, 0);
        let after = self.b().when(has_failed);
        self.b().intrinsic(Intrinsic::Trap, &[], &[]);
        self.b().start(after);
        address
    }

    /// The driver's `vprintf` takes the arguments packed at their own alignments.
    fn printf(&mut self, arguments: &[Value]) -> Vec<Value> {
        let (b, mut size) = (self.b(), 0u64);
        let buffer = b.alloca(16 * arguments.len() as u64, 16);
        for &argument in &arguments[1..] {
            let offset = size.next_multiple_of(b.ty(argument).size());
            let field = b.field(buffer, offset);
            b.store_aligned(argument, field);
            size = offset + b.ty(argument).size();
        }
        self.call_plain("vprintf", &[arguments[0], buffer], &[Type::I32])
    }

    /// Emits a call of a function that the program does not define, if the device has it.
    pub fn library_call(
        &mut self,
        symbol: SymbolId,
        arguments: &[Value],
        signature: SignatureId,
    ) -> Option<Vec<Value>> {
        let host = self.program.host;
        let name =
            Some(&host[symbol]).filter(|symbol| !symbol.is_defined())?.name.trim_start_matches(abi::PREFIX);
        let types: Vec<_> = arguments.iter().map(|&argument| self.rewriter.b.ty(argument)).collect();
        let results: Vec<_> = host[signature].results.iter().map(|result| result.ty).collect();
        let is_real = self.program.gpu == Gpu::Nvptx;
        if results == [Type::I32]
            && let Some(answer) = self.query(name, arguments)
        {
            return Some(vec![self.b().resize(answer, Type::I32, false)]);
        }
        match host[symbol].name.strip_prefix(abi::PREFIX) {
            Some(TEAM_BARRIER) => {
                self.barrier();
                return Some(Vec::new());
            }
            Some(WANTED_THREADS) => return Some(vec![self.context.wanted_threads]),
            Some("team_broadcast") => return Some(vec![self.broadcast(arguments[0])]),
            _ => {}
        }
        if LIBDEVICE
            .iter()
            .any(|&known| name.strip_prefix(known).is_some_and(|suffix| matches!(suffix, "" | "f")))
        {
            let name = if is_real { format!("__nv_{name}") } else { name.into() };
            let call = |this: &mut Self| this.call_plain(&name, arguments, &results);
            return Some(if types.contains(&Type::PTR) {
                self.once_with_results(&results, call)
            } else {
                call(self)
            });
        }
        let effect: &dyn Fn(&mut Self) -> Vec<Value> = match (name, &types[..], &results[..]) {
            ("malloc", [Type::I64], [Type::PTR]) | ("free", [Type::PTR], []) => {
                &|this| this.call_heap(name, arguments[0], &results)
            }
            ("nanoseconds", [], [Type::I64]) if host[symbol].name.starts_with(abi::PREFIX) => {
                &|this| vec![super::machine::clock(this.b())]
            }
            ("printf", [Type::PTR, ..], [Type::I32]) if is_real => &|this| this.printf(arguments),
            ("__assert_fail", [Type::PTR, Type::PTR, Type::I32, Type::PTR], []) if is_real => &|this| {
                let character_size = this.b().i64(1);
                this.call_plain("__assertfail", &[arguments, &[character_size]].concat(), &[])
            },
            ("printf", [Type::PTR, ..], [Type::I32]) | ("__assert_fail", [_, _, _, _], []) => {
                &|this| this.call_external(name, signature, arguments)
            }
            ("abort" | "exit" | "_Exit", _, []) => {
                &|this| this.b().intrinsic(Intrinsic::Trap, &[], &[]).results().collect()
            }
            ("memcpy", [Type::PTR, Type::PTR, Type::I64], [Type::PTR]) => &|this| {
                this.b().effect(OpKind::Copy {
                    to: arguments[0],
                    from: arguments[1],
                    size: arguments[2],
                    align: 1,
                    volatile: false,
                });
                vec![arguments[0]]
            },
            ("memset", [Type::PTR, Type::I32, Type::I64], [Type::PTR]) => &|this| {
                let byte = this.b().resize(arguments[1], Type::I8, false);
                this.b().effect(OpKind::Fill {
                    to: arguments[0],
                    byte,
                    size: arguments[2],
                    align: 1,
                    volatile: false,
                });
                vec![arguments[0]]
            },
            _ => return None,
        };
        Some(self.once_with_results(&results, effect))
    }
}
