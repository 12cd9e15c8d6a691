//! The x86-64 System V calling convention: rewrites definitions, calls and `va_arg` so that every
//! parameter is one that a back end places by its type alone.

mod classify;
mod varargs;

use classify::{Convention, How, Piece};
use hashbrown::HashMap;
use ir::{Access, Body, Builder, CastKind, Layout, Module, OpId, OpKind, SignatureId, SymbolId, Type, Value};

use crate::Options;
use crate::rewrite::{Lowering, Rewriter};

pub fn apply_calling_convention(module: &mut Module, options: &Options) {
    let mut conventions = Conventions::new(module, options);
    for symbol in module.symbol_ids() {
        let Some(function) = module[symbol].function_mut() else { continue };
        let (signature, mut body) = (function.signature, function.body.take());
        conventions.caller = symbol;
        let own = conventions.of(module, signature, Some(symbol));
        let mut needs_rewriting = |source: &Body| {
            source.any(Body::ROOT, &mut |kind| match *kind {
                OpKind::Call { signature, callee, .. } => {
                    conventions.of(module, signature, source.symbol(callee)).is_some()
                }
                OpKind::VaArg { .. } => true,
                _ => false,
            })
        };
        if let Some(source) = &mut body
            && (own.is_some() || needs_rewriting(source))
        {
            **source = Caller::rewrite(module, &mut conventions, source, signature, symbol);
        }
        let function = module[symbol].function_mut().expect("it is a function");
        (function.signature, function.body) = (own.map_or(signature, |own| own.signature), body);
    }
}

struct Conventions {
    known: HashMap<(SignatureId, u64), Option<std::rc::Rc<Convention>>>,
    vector_bytes: u64,
    /// The vector registers of the functions whose CPU is known.
    widths: HashMap<SymbolId, u64>,
    caller: SymbolId,
}

impl Conventions {
    fn new(module: &Module, options: &Options) -> Conventions {
        let vector_bytes = options.vector_bytes.max(16);
        let widths = module.symbols().filter_map(|(id, symbol)| {
            let own = symbol
                .function()?
                .attributes
                .target
                .as_ref()
                .and_then(|it| options.target_vector_bytes.get(it));
            Some((id, own.copied().or(symbol.is_defined().then_some(vector_bytes))?))
        });
        Conventions {
            known: HashMap::new(),
            vector_bytes,
            widths: widths.collect(),
            caller: SymbolId::from_u32(0),
        }
    }

    /// A callee of which nothing is known is taken to have the caller's registers.
    fn width(&self, callee: Option<SymbolId>) -> u64 {
        callee
            .iter()
            .chain([&self.caller])
            .find_map(|id| self.widths.get(id))
            .copied()
            .unwrap_or(self.vector_bytes)
    }

    /// None for a signature that stays as it is.
    fn of(
        &mut self,
        module: &mut Module,
        signature: SignatureId,
        callee: Option<SymbolId>,
    ) -> Option<std::rc::Rc<Convention>> {
        let width = self.width(callee);
        let compute = || {
            Some(Convention::new(module, signature, width))
                .filter(|new| new.signature != signature)
                .map(Into::into)
        };
        self.known.entry((signature, width)).or_insert_with(compute).clone()
    }
}

struct Caller<'s> {
    rewriter: Rewriter<'s>,
    module: &'s mut Module,
    conventions: &'s mut Conventions,
    /// How the function's result goes back, and where it is until then.
    result: Option<(How, Option<Value>)>,
}

/// A slot that holds an aggregate and all the pieces that it is passed in.
fn slot_for(b: &mut Builder, layout: &Layout) -> Value {
    b.alloca(layout.size.next_multiple_of(8), layout.align.max(8))
}

fn piece_access(layout: &Layout, piece: &Piece) -> Access {
    Access::aligned(if piece.offset == 0 { layout.align } else { layout.align.min(8) })
}

/// Whether a piece reaches past the aggregate's end.
fn overhangs(layout: &Layout, pieces: &[Piece]) -> bool {
    pieces.iter().any(|piece| {
        piece.offset + u64::from(piece.ty.bits() / 8) * u64::from(piece.ty.lanes.max(1)) > layout.size
    })
}

fn load_pieces(b: &mut Builder, mut address: Value, layout: &Layout, pieces: &[Piece]) -> Vec<Value> {
    if overhangs(layout, pieces) {
        let slot = slot_for(b, layout);
        b.copy(slot, std::mem::replace(&mut address, slot), layout.size, layout.align);
    }
    let load = |piece: &Piece| {
        let address = b.field(address, piece.offset);
        b.load(piece.ty, address, piece_access(layout, piece))
    };
    pieces.iter().map(load).collect()
}

fn store_pieces(
    b: &mut Builder,
    to: Value,
    layout: &Layout,
    pieces: &[Piece],
    values: impl Iterator<Item = Value>,
) {
    let slot = if overhangs(layout, pieces) { slot_for(b, layout) } else { to };
    for (piece, value) in pieces.iter().zip(values) {
        let address = b.field(slot, piece.offset);
        b.store(value, address, piece_access(layout, piece));
    }
    if slot != to {
        b.copy(to, slot, layout.size, layout.align);
    }
}

impl<'s> Caller<'s> {
    fn rewrite(
        module: &'s mut Module,
        conventions: &'s mut Conventions,
        source: &'s Body,
        signature: SignatureId,
        symbol: SymbolId,
    ) -> Body {
        let own = Convention::new(module, signature, conventions.width(None));
        let types: Vec<_> = module[own.signature].parameters.iter().map(|parameter| parameter.ty).collect();
        let mut rewriter = Rewriter::new(source, &types, module[symbol].span);
        let b = &mut rewriter.b;
        let mut incoming = b.body.arguments(Body::ROOT).to_vec().into_iter();
        let mut result = own.result.clone().map(|how| (how, None));
        if let Some((How::Memory(_), address)) = &mut result {
            *address = incoming.next();
        }
        let mut arguments = Vec::new();
        if own.result_is_parameter
            && let Some((how, address)) = &mut result
        {
            if let How::Registers(layout, _) = how {
                *address = Some(slot_for(b, layout));
            }
            arguments.extend(*address);
        }
        for (how, &parameter) in own.parameters.iter().zip(&source.arguments(Body::ROOT)[arguments.len()..]) {
            let mut next = || incoming.next().expect("the signature has a parameter for each piece");
            arguments.push(match how {
                How::Registers(layout, pieces) => {
                    let slot = slot_for(b, layout);
                    store_pieces(b, slot, layout, pieces, pieces.iter().map(|_| next()));
                    slot
                }
                How::Memory(_) if source.ty(parameter) != Type::PTR => {
                    b.load(source.ty(parameter), next(), Access::aligned(8))
                }
                How::Memory(_) | How::Direct(_) => b.cast(CastKind::Bits, next(), source.ty(parameter)),
            });
        }
        let mut caller = Caller { rewriter, module, conventions, result };
        caller.inline(Body::ROOT, &arguments);
        caller.rewriter.b.body
    }

    fn call(&mut self, op: OpId, convention: &Convention, callee: Value, given: &[Value], flags: ir::Flags) {
        let (source, b) = (self.rewriter.source, &mut self.rewriter.b);
        let (destination, given) = given.split_at(convention.result_is_parameter.into());
        let mut arguments = Vec::new();
        if let Some(How::Memory(layout)) = &convention.result {
            arguments.push(destination.first().copied().unwrap_or_else(|| slot_for(b, layout)));
        }
        for (how, &value) in convention.parameters.iter().zip(given) {
            match how {
                How::Direct(ty) => arguments.push(b.cast(CastKind::Bits, value, *ty)),
                How::Registers(layout, pieces) => arguments.extend(load_pieces(b, value, layout, pieces)),
                How::Memory(_) if b.ty(value) != Type::PTR => arguments.push(b.spill(value)),
                // The copy on the stack is at least aligned to 8, and a back end assumes that the original is.
                How::Memory(layout) if layout.align < 8 => {
                    let slot = slot_for(b, layout);
                    b.copy(slot, value, layout.size, layout.align);
                    arguments.push(slot);
                }
                How::Memory(_) => arguments.push(value),
            }
        }
        let (signature, hidden) = (convention.signature, arguments.first().copied());
        let types: Vec<_> = self.module[signature].results.iter().map(|result| result.ty).collect();
        let flags = if matches!(convention.result, Some(How::Direct(ty)) if ty.is_float()) {
            flags
        } else {
            ir::Flags::NONE
        };
        let mut returned = b.op(OpKind::Call { callee, arguments, signature, flags }, &types).results();
        let wanted = source.ops[op].results().next().map(|result| source.ty(result));
        let results: Vec<_> = match (&convention.result, wanted) {
            (Some(How::Registers(layout, pieces)), _) => {
                return store_pieces(b, destination[0], layout, pieces, returned);
            }
            (Some(How::Memory(layout)), Some(ty)) => {
                hidden.map(|slot| b.load(ty, slot, Access::aligned(layout.align))).into_iter().collect()
            }
            (Some(How::Direct(_)), Some(ty)) => {
                returned.next().map(|value| b.cast(CastKind::Bits, value, ty)).into_iter().collect()
            }
            _ => returned.collect(),
        };
        self.rewriter.map_results(op, results);
    }

    fn leave(&mut self, mut values: Vec<Value>) {
        let b = &mut self.rewriter.b;
        match &self.result {
            Some((How::Direct(ty), _)) => values[0] = b.cast(CastKind::Bits, values[0], *ty),
            Some((How::Registers(layout, pieces), Some(slot))) => {
                values = load_pieces(b, *slot, layout, pieces)
            }
            Some((How::Memory(layout), Some(address))) => values
                .drain(..)
                .for_each(|vector| b.store(vector, *address, Access::aligned(layout.align.min(16)))),
            _ => {}
        }
        b.effect(OpKind::Return { values });
    }
}

impl<'s> Lowering<'s> for Caller<'s> {
    fn rewriter(&mut self) -> &mut Rewriter<'s> {
        &mut self.rewriter
    }

    fn lower(&mut self, op: OpId, kind: OpKind) {
        match kind {
            OpKind::Call { callee, ref arguments, signature, flags }
                if let Some(convention) =
                    self.conventions.of(self.module, signature, self.rewriter.b.body.symbol(callee)) =>
            {
                self.call(op, &convention, callee, arguments, flags);
            }
            OpKind::Return { values } => self.leave(values),
            OpKind::VaArg { list, parameter, into } => {
                let value = varargs::next_argument(&mut self.rewriter.b, list, &parameter, into);
                self.rewriter.map_results(op, value);
            }
            _ => self.rewriter.keep(op, kind),
        }
    }
}
