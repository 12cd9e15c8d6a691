//! Compiles a module as several parts on several threads, and joins their objects.
//!
//! The parts depend only on the module, so the object is the same for any number of threads. Each part has a
//! context of its own. A module is split as early as its code allows:
//!
//! | When | For | Each part |
//! |---|---|---|
//! | Before export | `-O0` | Exports its own functions |
//! | Before inlining | A module whose parts share few small functions, and any very large one | Reads the module from bitcode, and keeps its own functions and the small ones that they call |
//! | After inlining | Any other | The same, with its own functions only |

mod globals;
mod join;
mod plan;
mod threads;

use std::ptr::null_mut;

use hashbrown::HashMap;
use llvm_sys::bit_reader::LLVMParseBitcodeInContext2;
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use source::{Diagnostic, Span};

use self::plan::{Plan, Role};
use crate::passes::Passes;
use crate::unit::{Machine, Unit};
use crate::{Level, Options, Output, Result, error, export};

const MOST_PARTS: usize = 8;
/// The sizes are in instructions. A smaller module does not repay a second context.
const LEAST_OPTIMIZED: usize = 500;
const LEAST_PLAIN: usize = 12_000;
/// From this size on, waiting for the inliner costs more than what parts repeat.
const VERY_LARGE: usize = 50_000;
/// A function with several callers is seldom inlined above the second size, and hardly ever above the first.
const INLINABLE: usize = 250;
const OFTEN_INLINED: usize = 45;

/// Twice the parts for twenty times the size, since each one also pays for reading the whole module.
fn part_count(size: usize, least: usize) -> usize {
    (size / least).checked_ilog(20).map_or(1, |steps| 2 << steps).min(MOST_PARTS)
}

/// Aliases, label addresses and assembler directives tie functions and variables together.
pub fn is_possible(module: &ir::Module) -> bool {
    let has_directive = |op: &ir::Op| match &op.kind {
        ir::OpKind::Asm { asm } | ir::OpKind::AsmJump { asm, .. } => asm.template.contains(['.', ':']),
        _ => false,
    };
    let is_tied = |symbol: &ir::Symbol| match symbol.body() {
        Some(body) => {
            body.blocks.values().any(|block| block.label.is_some()) || body.ops.values().any(has_directive)
        }
        None => matches!(symbol.definition, ir::Definition::Alias(_)),
    };
    module.assembly.is_empty() && !module.symbols().any(|(_, symbol)| is_tied(symbol))
}

/// The functions that must be inlined, each with whether calls in this module are its only use.
fn always_inlined(module: &ir::Module) -> HashMap<ir::SymbolId, bool> {
    let must_inline = |symbol: &ir::Symbol| {
        symbol
            .function()
            .is_some_and(|it| it.body.is_some() && it.attributes.inlining == ir::Inlining::Always)
    };
    let is_private = |link: &ir::Link| link.linkage == ir::Linkage::Internal && !link.used;
    let found = module.symbols().filter(|(_, symbol)| must_inline(symbol));
    // The references to each that are not calls, counting one if others can name it.
    let mut counts: HashMap<_, _> =
        found.map(|(id, symbol)| (id, i64::from(!is_private(&symbol.link)))).collect();
    let names_one =
        |value: &ir::ValueData| matches!(value.kind, ir::ValueKind::Symbol(id) if must_inline(&module[id]));
    for (_, symbol) in module.symbols() {
        if counts.is_empty() || symbol.body().is_some_and(|body| !body.values.values().any(names_one)) {
            continue;
        }
        let mut count = |id, change| counts.get_mut(&id).into_iter().for_each(|count| *count += change);
        symbol.references(&mut |id, _| count(id, 1));
        let Some(body) = symbol.body() else { continue };
        for (_, op) in body.ops_in(ir::Body::ROOT) {
            if let ir::OpKind::Call { callee, .. } = op.kind {
                body.symbol(callee).into_iter().for_each(|id| count(id, -1));
            }
        }
    }
    counts.into_iter().map(|(id, count)| (id, count == 0)).collect()
}

pub struct Splitter<'a> {
    pub module: &'a ir::Module,
    pub name: &'a str,
    /// With these, each part has a compilation unit in DWARF.
    pub sources: Option<&'a source::SourceMap>,
    pub options: &'a Options,
}

struct Part {
    object: Vec<u8>,
    exposed: Vec<globals::Exposed>,
    diagnostics: Vec<Diagnostic>,
}

impl Splitter<'_> {
    /// Gives the object. `unit` is empty, and serves the first part.
    pub fn compile(&self, unit: &Unit) -> Result<Vec<u8>> {
        if self.options.level == Level::O0 {
            return self.before_export(unit);
        }
        export::export(self.module, self.sources, unit, self.options)?;
        let passes = Passes::new(unit, self.options);
        if globals::bodies(unit).iter().map(globals::size).sum::<usize>() >= LEAST_OPTIMIZED {
            passes.survey();
            if let Some(plan) = self.plan_before_inlining(unit) {
                drop(passes);
                return self.through_bitcode(unit, &plan, true);
            }
        }
        passes.simplify();
        globals::drop_imports(unit);
        let sizes: Vec<_> = globals::bodies(unit).iter().map(globals::size).collect();
        let plan = Plan::apart(&sizes, part_count(sizes.iter().sum(), LEAST_OPTIMIZED));
        if plan.roles.len() == 1 {
            passes.finish();
            return unit.emit(Output::Object);
        }
        drop(passes);
        self.through_bitcode(unit, &plan, false)
    }

    fn plan_before_inlining(&self, unit: &Unit) -> Option<Plan> {
        let functions = globals::describe(&globals::bodies(unit), &self.options.cpu.feature_string());
        let size: usize = functions.iter().map(|function| function.size).sum();
        let small = if size < VERY_LARGE { INLINABLE } else { OFTEN_INLINED };
        let plan = Plan::for_inlining(&functions, part_count(size, LEAST_OPTIMIZED), small);
        let loads = plan.loads(&functions);
        let repeats_little = loads.iter().sum::<usize>() * 10 <= size * 11;
        let is_even = loads.iter().all(|load| load * 10 <= size * 7);
        (is_even && (repeats_little || size >= VERY_LARGE) && loads.len() > 1).then_some(plan)
    }

    fn before_export(&self, first: &Unit) -> Result<Vec<u8>> {
        let (ids, functions): (Vec<_>, Vec<_>) =
            self.module.symbols().filter_map(|(id, symbol)| Some((id, symbol.function()?))).unzip();
        let sizes: Vec<_> =
            functions.iter().map(|it| it.body.as_ref().map_or(0, |body| body.ops.len())).collect();
        let mut plan = Plan::apart(&sizes, part_count(sizes.iter().sum(), LEAST_PLAIN));
        if plan.roles.len() == 1 {
            export::export(self.module, self.sources, first, self.options)?;
            Passes::new(first, self.options).run_all();
            return first.emit(Output::Object);
        }
        let numbers: HashMap<_, _> = ids.into_iter().zip(0..).collect();
        let inlined = always_inlined(self.module);
        inlined.iter().for_each(|(id, &is_only_called)| plan.lend(numbers[id], is_only_called));
        let compile = |unit: &Unit, index: usize| {
            let roles = &plan.roles[index];
            let is_wanted = |id| roles[numbers[&id]] != Role::Declared;
            let is_doubtful = export::export_some(self.module, self.sources, unit, self.options, &is_wanted)?;
            let functions: Vec<_> = globals::functions(unit).collect();
            let exposed = self.cut(unit, &functions, roles, index);
            unit.verify(is_doubtful)?;
            if !inlined.is_empty() {
                Passes::new(unit, self.options).run_all();
            }
            emit(unit, exposed)
        };
        self.join(
            first,
            threads::run(plan.roles.len(), || compile(first, 0), |index| compile(&self.unit()?, index)),
        )
    }

    fn through_bitcode(&self, whole: &Unit, plan: &Plan, inlines: bool) -> Result<Vec<u8>> {
        globals::name_all(whole);
        // SAFETY: the module is live, and the buffer is the caller's.
        let bitcode = unsafe { crate::take_buffer(LLVMWriteBitcodeToMemoryBuffer(whole.module)) };
        let compile = |unit: &Unit, index: usize| {
            let passes = Passes::new(unit, self.options);
            passes.become_part();
            let exposed = self.cut(unit, &globals::bodies(unit), &plan.roles[index], index);
            if inlines {
                passes.simplify();
                globals::drop_imports(unit);
            }
            passes.finish();
            emit(unit, exposed)
        };
        let read = || {
            let mut unit = self.unit()?;
            // SAFETY: the bitcode outlives the call that reads it, and the context owns the new module.
            unsafe {
                let buffer = LLVMCreateMemoryBufferWithMemoryRange(
                    bitcode.as_ptr().cast(),
                    bitcode.len(),
                    c"".as_ptr(),
                    0,
                );
                unit.module = null_mut();
                assert_eq!(
                    LLVMParseBitcodeInContext2(unit.context, buffer, &mut unit.module),
                    0,
                    "LLVM wrote it"
                );
                LLVMDisposeMemoryBuffer(buffer);
            }
            Result::Ok(unit)
        };
        self.join(
            whole,
            threads::run(plan.roles.len(), || compile(whole, 0), |index| compile(&read()?, index)),
        )
    }

    fn cut(
        &self,
        unit: &Unit,
        functions: &[LLVMValueRef],
        roles: &[Role],
        index: usize,
    ) -> Vec<globals::Exposed> {
        if self.sources.is_some() && index > 0 {
            globals::keep_variables(unit);
        }
        globals::cut(unit, functions, roles, index == 0)
    }

    fn unit(&self) -> Result<Unit> {
        Unit::new(Machine::Host, self.name, self.options)
    }

    fn join(&self, first: &Unit, parts: Vec<Result<Part>>) -> Result<Vec<u8>> {
        let (mut objects, mut exposed) = (Vec::new(), Vec::new());
        for part in parts {
            let part = part?;
            first.add_diagnostics(part.diagnostics);
            objects.push(part.object);
            exposed.extend(part.exposed);
        }
        let locals = exposed.iter().map(|(name, is_private)| (&name[..], *is_private)).collect();
        join::join(&objects, &locals)
            .or_else(|cause| error(Span::NONE, format!("cannot join the parts of {}: {cause}", self.name)))
    }
}

fn emit(unit: &Unit, exposed: Vec<globals::Exposed>) -> Result<Part> {
    globals::drop_unused(unit);
    Ok(Part { object: unit.emit(Output::Object)?, exposed, diagnostics: unit.take_diagnostics() })
}
