//! `va_arg` (System V psABI, 3.5.7): from the register save area while registers last, then from the stack.

use ir::{Access, BinaryOp, Builder, CastKind, Parameter, Predicate, Type, Value};

use super::classify::{How, Piece, Registers, classify, is_vector_class};

// The fields of a `va_list`.
const INTEGER_OFFSET: u64 = 0;
const VECTOR_OFFSET: u64 = 4;
const STACK_AREA: u64 = 8;
const SAVE_AREA: u64 = 16;

const INTEGER_END: u64 = 8 * Registers::FOR_ARGUMENTS.integer;
const VECTOR_END: u64 = INTEGER_END + 16 * Registers::FOR_ARGUMENTS.vector;

/// Gives a scalar argument, or copies an aggregate to `into`.
pub fn next_argument(
    b: &mut Builder,
    list: Value,
    parameter: &Parameter,
    into: Option<Value>,
) -> Option<Value> {
    let (size, align, pieces) = match classify(parameter, 16, false) {
        How::Direct(Type::F80) => (16, 16, None),
        How::Direct(ty) => (ty.size(), ty.size() as u32, Some(vec![Piece { offset: 0, ty }])),
        How::Registers(layout, pieces) => (layout.size, layout.align, Some(pieces)),
        How::Memory(layout) => (layout.size, layout.align, None),
    };
    let join = b.body.add_block(&[Type::PTR]);
    if let Some(pieces) = pieces {
        let on_stack = b.block();
        let address = from_registers(b, list, &pieces, on_stack);
        b.jump(join, &[address]);
        b.start(on_stack);
    }
    let address = from_stack(b, list, size, align);
    b.jump(join, &[address]);
    let address = b.start_with_argument(join);
    match into {
        Some(into) => b.copy(into, address, size, align.min(8)),
        None => return Some(b.load(parameter.ty, address, Access::aligned(8))),
    }
    None
}

/// Gathers the pieces in a slot, or goes to `on_stack` if there are too few registers left.
fn from_registers(b: &mut Builder, list: Value, pieces: &[Piece], on_stack: ir::Block) -> Value {
    let needed = Registers::for_types(pieces.iter().map(|piece| piece.ty));
    for (field, bytes, end) in
        [(INTEGER_OFFSET, 8 * needed.integer, INTEGER_END), (VECTOR_OFFSET, 16 * needed.vector, VECTOR_END)]
    {
        if bytes > 0 {
            let field = b.field(list, field);
            let offset = b.load_aligned(Type::I32, field);
            let (fits, next) = (b.compare_to(Predicate::ULe, offset, (end - bytes) as i64), b.block());
            b.branch(fits, next, on_stack);
            b.start(next);
        }
    }
    let (slot, save_area) = (b.alloca(16, 16), b.field(list, SAVE_AREA));
    let save_area = b.load_aligned(Type::PTR, save_area);
    for piece in pieces {
        let (field, bytes) = if is_vector_class(piece.ty) {
            (VECTOR_OFFSET, 16)
        } else {
            (INTEGER_OFFSET, piece.ty.size().max(8))
        };
        let field = b.field(list, field);
        let offset = b.load_aligned(Type::I32, field);
        let next = b.binary_by(BinaryOp::Add, offset, bytes as i64);
        b.store_aligned(next, field);
        let offset = b.resize(offset, Type::I64, false);
        let (from, to) = (b.element(save_area, offset, 1), b.field(slot, piece.offset));
        let value = b.load(piece.ty, from, Access::aligned(8));
        b.store(value, to, Access::aligned(8));
    }
    slot
}

fn from_stack(b: &mut Builder, list: Value, size: u64, align: u32) -> Value {
    let field = b.field(list, STACK_AREA);
    let mut address = b.load_aligned(Type::PTR, field);
    if align > 8 {
        let (number, zero) = (b.cast(CastKind::PointerToInt, address, Type::I64), b.i64(0));
        let negated = b.binary(BinaryOp::Sub, zero, number);
        let padding = b.binary_by(BinaryOp::And, negated, i64::from(align) - 1);
        address = b.element(address, padding, 1);
    }
    let next = b.field(address, size.next_multiple_of(8));
    b.store_aligned(next, field);
    address
}
