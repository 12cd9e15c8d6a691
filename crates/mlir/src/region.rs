//! Regions, blocks, the names of values, and the ops that end a block.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use ir::{Block, LoopHints, OpKind, Successor, Value};

use crate::types::Type;
use crate::{Operand, Reader, Result, error};

/// How control leaves a region.
#[derive(Clone, Default)]
pub enum Exit {
    Return(Option<Type>),
    /// It is a region of the IR too.
    #[default]
    Yield,
    /// It is inlined, and goes on in this block with values of these types.
    Jump(Block, Vec<Type>),
}

#[derive(Default)]
pub struct Region<'s> {
    exit: Exit,
    /// All but the entry, with their arguments' types.
    blocks: HashMap<&'s str, (Block, Vec<Type>)>,
    pub is_in_entry: bool,
}

/// A block's place among the tokens.
#[derive(Default)]
struct Outline<'s> {
    label: &'s str,
    arguments: Vec<(&'s str, Type)>,
    ops: std::ops::Range<usize>,
    successors: Vec<&'s str>,
}

impl<'s> Reader<'s> {
    pub fn define(&mut self, name: &'s str, operand: Operand) -> Result<()> {
        self.defined.push(name);
        match self.values.insert(name, operand) {
            Some(_) => self.refuse(format!("'%{name}' is defined twice")),
            None => Ok(()),
        }
    }

    pub fn forget_since(&mut self, count: usize) {
        self.defined.drain(count..).for_each(|name| _ = self.values.remove(name));
    }

    pub fn operand(&mut self) -> Result<Operand> {
        let (span, name) = (self.span(), self.name('%')?);
        self.values
            .get(name)
            .cloned()
            .map_or_else(|| error(span, format!("'%{name}' is not defined here")), Ok)
    }

    /// An operand that is no aggregate.
    pub fn value(&mut self) -> Result<Value> {
        match self.operand()? {
            Operand { ty: Type::Scalar(_), scalars } => Ok(scalars[0]),
            _ => self.refuse("an aggregate is not allowed here"),
        }
    }

    /// Reads a type, which must be this one.
    pub fn this_type(&mut self, ty: &Type) -> Result<()> {
        let span = self.span();
        if self.ty()? == *ty { Ok(()) } else { error(span, "this is not the operand's type") }
    }

    /// `: T, …`, for the values that came before.
    pub fn types_of(&mut self, values: &[Value]) -> Result<()> {
        values.iter().enumerate().try_for_each(|(index, &value)| {
            self.expect(if index == 0 { ":" } else { "," })?;
            self.this_type(&Type::Scalar(self.b.ty(value)))
        })
    }

    /// `%a : T`
    pub fn typed_value(&mut self) -> Result<Value> {
        let value = self.value()?;
        self.types_of(&[value]).map(|()| value)
    }

    /// `%a, … : T, …`, or nothing if no type is wanted. Gives the scalars.
    fn operands_for(&mut self, types: &[Type]) -> Result<Vec<Value>> {
        let operands = if self.peek().starts_with('%') { self.commas(Self::operand)? } else { Vec::new() };
        if !operands.is_empty() {
            self.expect(":")?;
            let written = self.commas(Self::ty)?;
            self.require(
                written.iter().eq(operands.iter().map(|each| &each.ty)),
                "these are not the operands' types",
            )?;
        }
        self.require(
            types.iter().eq(operands.iter().map(|each| &each.ty)),
            "the operands are not those that their target takes",
        )?;
        Ok(operands.into_iter().flat_map(|operand| operand.scalars).collect())
    }

    pub fn grouped(&self, types: &[Type], scalars: Vec<Value>) -> Vec<Operand> {
        let mut scalars = scalars.into_iter();
        let group = |ty: &Type| Operand {
            ty: ty.clone(),
            scalars: scalars.by_ref().take(ty.scalar_count() as usize).collect(),
        };
        types.iter().map(group).collect()
    }

    fn outline(&mut self) -> Result<Vec<Outline<'s>>> {
        let end = self.tokens[self.at].end;
        self.expect("{")?;
        let (start, mut blocks) = (self.at, vec![Outline { ops: self.at..end, ..Outline::default() }]);
        while self.at < end {
            let here = self.at;
            let block = blocks.last_mut().expect("there is an entry");
            let Some(label) = self.peek().strip_prefix('^') else {
                // A switch has its successors in square brackets.
                _ = if self.peek() == "{" { self.skip() } else { self.advance().len() };
                continue;
            };
            self.advance();
            let after = if self.peek() == "(" { self.tokens[self.at].end + 1 } else { self.at };
            if self.text_at(after) != ":" {
                block.successors.push(label);
                continue;
            }
            block.ops.end = here;
            let argument = |this: &mut Self| {
                let name = this.name('%')?;
                let ty = this.expect(":").and_then(|()| this.ty())?;
                this.skip_location();
                Ok((name, ty))
            };
            let arguments = if self.peek() == "(" { self.list("()", argument)? } else { Vec::new() };
            self.expect(":")?;
            blocks.truncate(if here == start { 0 } else { blocks.len() });
            blocks.push(Outline { label, arguments, ops: self.at..end, successors: Vec::new() });
        }
        Ok(blocks)
    }

    /// Builds a region's entry in the current block. Its arguments have `names`, unless it names them itself.
    pub fn region(&mut self, names: &[&'s str], arguments: &[Operand], exit: Exit) -> Result<()> {
        let (outlines, end, span, defined) = (self.outline()?, self.at, self.b.span, self.defined.len());
        let mut blocks = HashMap::new();
        for outline in &outlines[1..] {
            let types: Vec<_> = outline.arguments.iter().map(|argument| argument.1.clone()).collect();
            let block = self.flat_types(&types).map(|flat| self.b.body.add_block(&flat))?;
            if blocks.insert(outline.label, (block, types)).is_some() {
                return error(
                    self.tokens[outline.ops.start - 1].span,
                    format!("'^{}' is defined twice", outline.label),
                );
            }
        }
        let own = &outlines[0].arguments;
        let fits = names.len() + own.len() == arguments.len()
            && own.iter().zip(arguments).all(|(own, given)| own.1 == given.ty);
        self.require(fits, "the region does not have the arguments that this op gives it")?;
        for (name, argument) in own.iter().map(|own| own.0).chain(names.iter().copied()).zip(arguments) {
            self.define(name, argument.clone())?;
        }
        let outer = std::mem::replace(&mut self.region, Region { exit, blocks, is_in_entry: true });
        self.nested(|this| {
            in_order(&outlines).into_iter().try_for_each(|index| this.block(&outlines[index], index == 0))
        })?;
        (self.region, self.at, self.b.span) = (outer, end + 1, span);
        self.forget_since(defined);
        Ok(())
    }

    /// Builds a region in place, and gives what it yields.
    pub fn inline(&mut self, arguments: &[Operand], results: &[Type]) -> Result<Vec<Operand>> {
        let after = self.flat_types(results).map(|flat| self.b.body.add_block(&flat))?;
        self.region(&[], arguments, Exit::Jump(after, results.to_vec()))?;
        self.b.start(after);
        Ok(self.grouped(results, self.b.body.blocks[after].arguments.clone()))
    }

    fn block(&mut self, outline: &Outline<'s>, is_entry: bool) -> Result<()> {
        self.region.is_in_entry = is_entry;
        if !is_entry {
            let (block, types) = self.region.blocks[outline.label].clone();
            self.b.start(block);
            let arguments = self.grouped(&types, self.b.body.blocks[block].arguments.clone());
            outline
                .arguments
                .iter()
                .zip(arguments)
                .try_for_each(|(own, argument)| self.define(own.0, argument))?;
        }
        self.at = outline.ops.start;
        while self.at < outline.ops.end {
            if !self.b.is_open() {
                return self.expected("the end of the block");
            }
            self.op()?;
        }
        self.require(!self.b.is_open(), "the block ends without a terminator")
    }

    fn op(&mut self) -> Result<()> {
        let name = self.peek().starts_with('%').then(|| self.name('%')).transpose()?;
        name.map_or(Ok(()), |_| self.expect("="))?;
        self.b.span = self.span();
        let word = self.advance();
        let result = match word {
            "llvm.br" | "llvm.cond_br" | "llvm.switch" | "llvm.return" | "llvm.unreachable" | "omp.yield"
            | "omp.terminator" => {
                let kind = self.terminator(word)?;
                self.b.effect(kind);
                self.attributes(&[]).map(|_| None)?
            }
            _ if word.starts_with("omp.") => self.openmp_op(word).map(|()| None)?,
            _ => self.llvm_op(word)?,
        };
        self.skip_location();
        match (name, result) {
            (Some(name), Some(result)) => self.define(name, result),
            (name, _) => self.require(name.is_none(), "this op has no result"),
        }
    }

    fn successor(&mut self) -> Result<Successor> {
        let label = self.name('^')?;
        let Some((block, types)) = self.region.blocks.get(label).cloned() else {
            return self.refuse(format!("'^{label}' is no block of this region that can be a successor"));
        };
        let arguments = if self.peek() == "(" {
            self.parenthesized(|this| this.operands_for(&types))?
        } else {
            Vec::new()
        };
        Ok(Successor { block, arguments })
    }

    fn terminator(&mut self, word: &str) -> Result<OpKind> {
        let hints = LoopHints::default();
        Ok(match (word, self.region.exit.clone()) {
            ("llvm.unreachable", _) => OpKind::Unreachable {},
            ("llvm.br", _) => OpKind::Jump { to: self.successor()?, hints },
            ("llvm.cond_br", _) => {
                let condition = self.value()?;
                _ = self.eat("weights").then(|| self.skip());
                let mut next = || self.expect(",").and_then(|()| self.successor());
                OpKind::Branch { condition, then: next()?, otherwise: next()?, hints }
            }
            ("llvm.switch", _) => {
                let value = self.typed_value()?;
                let default = self.expect(",").and_then(|()| self.successor())?;
                let cases = self.list("[]", |this| {
                    let ty = this.b.ty(value);
                    let value = this.number(ty).map(|bits| this.b.constant(ty, bits))?;
                    Ok(ir::Case { value, to: this.expect(":").and_then(|()| this.successor())? })
                })?;
                OpKind::Switch { value, default, cases }
            }
            ("llvm.return", Exit::Return(result)) => {
                OpKind::Return { values: self.operands_for(result.as_slice())? }
            }
            ("llvm.return", _) | (_, Exit::Return(_)) => {
                return self.refuse(format!("'{word}' cannot end this region"));
            }
            (_, Exit::Yield) => OpKind::Yield {},
            (_, Exit::Jump(block, types)) => {
                let arguments = if self.peek() == "(" {
                    self.parenthesized(|this| this.operands_for(&types))?
                } else {
                    Vec::new()
                };
                OpKind::Jump { to: Successor { block, arguments }, hints }
            }
        })
    }
}

/// The order of the text, except that a block waits for a predecessor. That puts its dominators before it.
fn in_order(blocks: &[Outline]) -> Vec<usize> {
    let indices: HashMap<_, _> =
        blocks.iter().enumerate().map(|(index, block)| (block.label, index)).collect();
    let (mut order, mut ready, mut is_seen) = (Vec::new(), BTreeSet::from([0]), vec![false; blocks.len()]);
    is_seen[0] = true;
    while let Some(index) = ready.pop_first() {
        order.push(index);
        let successors = blocks[index].successors.iter().filter_map(|label| indices.get(label).copied());
        ready.extend(successors.filter(|&next| !std::mem::replace(&mut is_seen[next], true)));
    }
    order.extend((0..blocks.len()).filter(|&index| !is_seen[index]));
    order
}
