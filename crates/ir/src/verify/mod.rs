//! The verifier. A module that passes it can be lowered and exported without further checks:
//!
//! - A function's entry takes its parameters, and only its own region returns. Only an op's region yields.
//! - A region has a block. Each block ends in its one terminator, whose successors are blocks of the
//!   same region other than the entry, and get the arguments that they take.
//! - A value is defined, in the region of its use or one around it, before the use in layout order and
//!   on every path to it.
//! - An `alloca` stands in an entry block.
//! - Operands, results and region arguments have the types that the op takes (`ops.rs`).
//! - Data fits its variable, and an alias leads to a definition.

mod dominance;
mod ops;

use cranelift_entity::SecondaryMap;
use dominance::Dominance;
use source::{Diagnostic, Span};

use crate::{Block, Body, Definition, Module, Op, OpKind, Part, Region, Signature, Symbol, Value, Variable};

type Checked = Result<(), String>;

fn require(condition: bool, message: &str) -> Checked {
    if condition { Ok(()) } else { Err(message.into()) }
}

/// The first fault of each symbol.
pub fn verify(module: &Module) -> Vec<Diagnostic> {
    let faults = module.symbols().filter_map(|(_, symbol)| {
        let mut span = symbol.span;
        let message = check_symbol(module, symbol, &mut span).err()?;
        Some(Diagnostic::error(span, format!("invalid IR in '@{}': {message}", symbol.name)))
    });
    faults.collect()
}

fn check_symbol(module: &Module, symbol: &Symbol, span: &mut Span) -> Checked {
    match &symbol.definition {
        Definition::Alias(target) => {
            let target = &module[*target];
            let is_alias = matches!(target.definition, Definition::Alias(_));
            require(
                target.is_defined() && !is_alias,
                "an alias must name a function or variable that is defined here",
            )
        }
        Definition::Variable(variable) => check_variable(variable),
        Definition::Function(function) => {
            let signature = &module[function.signature];
            ops::check_signature(signature)?;
            let Some(body) = &function.body else { return Ok(()) };
            let mut verifier = Verifier {
                module,
                body,
                signature,
                span,
                defined_in: SecondaryMap::new(),
                region_of: SecondaryMap::new(),
                dominance: Dominance::default(),
                path: Vec::new(),
            };
            verifier.region(Body::ROOT)?;
            let parameters = signature.parameters.iter().map(|parameter| parameter.ty);
            require(
                verifier.types(body.arguments(Body::ROOT)).eq(parameters),
                "the entry must take the parameters",
            )
        }
    }
}

fn check_variable(variable: &Variable) -> Checked {
    require(variable.align.is_power_of_two(), "the alignment must be a power of two")?;
    let Some(data) = &variable.data else { return Ok(()) };
    let mut end = 0;
    for relocation in &data.relocations {
        require(relocation.offset >= end, "relocations must be in order and apart")?;
        end = relocation.offset.saturating_add(relocation.ty().size());
        require(
            relocation.distance.is_none_or(|distance| matches!(distance.size, 1 | 2 | 4 | 8)),
            "no such size",
        )?;
    }
    let length = data.bytes.0.len() as u64;
    require(end <= length && length <= variable.size, "the data does not fit")
}

struct Verifier<'a> {
    module: &'a Module,
    body: &'a Body,
    signature: &'a Signature,
    /// Of the op that is being checked.
    span: &'a mut Span,
    defined_in: SecondaryMap<Value, Option<Block>>,
    region_of: SecondaryMap<Block, Option<Region>>,
    dominance: Dominance,
    /// The current block of each open region.
    path: Vec<Block>,
}

impl Verifier<'_> {
    fn region(&mut self, region: Region) -> Checked {
        let body = self.body;
        let blocks = &body.regions[region];
        require(!blocks.is_empty(), "a region needs a block")?;
        for &block in blocks {
            require(self.region_of[block].replace(region).is_none(), "a block stands in two places")?;
        }
        for &block in blocks {
            let terminator = &body.ops[body.terminator(block).ok_or("a block must end in a terminator")?];
            *self.span = terminator.span;
            self.terminator(terminator, region)?;
        }
        self.dominance.add_region(body, region);
        for &block in blocks {
            self.path.push(block);
            self.block(block, block == blocks[0])?;
            self.path.pop();
        }
        Ok(())
    }

    fn terminator(&self, op: &Op, region: Region) -> Checked {
        let mut targets = Vec::new();
        op.kind.parts(&mut |part| {
            if let Part::Successor(block) = part {
                targets.push(block);
            }
        });
        for &target in &targets {
            require(self.region_of[target] == Some(region), "a successor must be in the same region")?;
            require(target != self.body.regions[region][0], "an entry block cannot be a successor")?;
        }
        let successors = op.kind.successors();
        for (index, &target) in targets.iter().enumerate() {
            let given = successors.get(index).map_or(&[][..], |successor| &successor.arguments);
            let taken = &self.body.blocks[target].arguments;
            require(
                self.types(given).eq(self.types(taken)),
                "a successor must get the arguments that it takes",
            )?;
        }
        match op.kind {
            OpKind::Return { .. } => require(region == Body::ROOT, "an op's region cannot return"),
            OpKind::Yield {} => require(region != Body::ROOT, "a function cannot yield"),
            _ => Ok(()),
        }
    }

    fn block(&mut self, block: Block, is_entry: bool) -> Checked {
        let body = self.body;
        let data = &body.blocks[block];
        for &argument in &data.arguments {
            self.defined_in[argument] = Some(block);
        }
        for (index, op) in data.ops.iter().map(|&op| &body.ops[op]).enumerate() {
            *self.span = op.span;
            require(!op.kind.is_terminator() || index + 1 == data.ops.len(), "an op follows a terminator")?;
            require(
                is_entry || !matches!(op.kind, OpKind::Alloca { .. }),
                "'alloca' must be in an entry block",
            )?;
            let mut available = true;
            op.kind.parts(&mut |part| {
                if let Part::Value(value) = part {
                    available &= self.is_available(value);
                }
            });
            require(available, "an operand is not defined on every path to its use")?;
            if let Some(region) = op.kind.region() {
                self.region(region)?;
                *self.span = op.span;
            }
            self.op(op).map_err(|message| format!("'{}': {message}", op.kind.name()))?;
            for result in op.results() {
                self.defined_in[result] = Some(block);
            }
        }
        Ok(())
    }

    fn is_available(&self, value: Value) -> bool {
        self.body.is_immediate(value)
            || self.defined_in[value].is_some_and(|definition| {
                let user =
                    self.path.iter().find(|&&block| self.region_of[block] == self.region_of[definition]);
                user.is_some_and(|&user| self.dominance.dominates(definition, user))
            })
    }

    fn types<'v>(&'v self, values: &'v [Value]) -> impl Iterator<Item = crate::Type> + 'v {
        values.iter().map(|&value| self.body.ty(value))
    }
}
