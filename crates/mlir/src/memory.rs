//! The `llvm` dialect's ops on memory, and atomic updates of both dialects.

use ir::{Access, AtomicOp, CastKind, Intrinsic, OpKind, Ordering, Predicate, Successor, Value};

use crate::symbols::Declaration;
use crate::types::{POINTER, Type};
use crate::{Operand, Reader, Result};

pub const ORDERINGS: &[(&str, Ordering)] = &[
    ("unordered", Ordering::Relaxed),
    ("monotonic", Ordering::Relaxed),
    ("relaxed", Ordering::Relaxed),
    ("acquire", Ordering::Acquire),
    ("release", Ordering::Release),
    ("acq_rel", Ordering::AcquireRelease),
    ("seq_cst", Ordering::SequentiallyConsistent),
];

#[derive(Clone, Copy)]
enum Modification {
    Native(AtomicOp),
    /// The old value stays if it compares so with the new one.
    Keep(Predicate),
    Apply(Intrinsic),
}

const MODIFICATIONS: &[(&str, Modification)] = {
    use Modification::*;
    &[
        ("xchg", Native(AtomicOp::Exchange)),
        ("add", Native(AtomicOp::Add)),
        ("sub", Native(AtomicOp::Sub)),
        ("_and", Native(AtomicOp::And)),
        ("_or", Native(AtomicOp::Or)),
        ("_xor", Native(AtomicOp::Xor)),
        ("nand", Native(AtomicOp::Nand)),
        ("fadd", Native(AtomicOp::FAdd)),
        ("fsub", Native(AtomicOp::FSub)),
        ("max", Keep(Predicate::SGt)),
        ("min", Keep(Predicate::SLt)),
        ("umax", Keep(Predicate::UGt)),
        ("umin", Keep(Predicate::ULt)),
        ("fmax", Apply(Intrinsic::Max)),
        ("fmin", Apply(Intrinsic::Min)),
    ]
};

impl Reader<'_> {
    pub fn memory_op(&mut self, word: &str) -> Result<Option<Operand>> {
        let value = match word {
            "llvm.mlir.addressof" => {
                let (Declaration::Function(symbol, _) | Declaration::Global(symbol)) = self.declaration()?
                else {
                    return self.refuse("this is neither a function nor a global");
                };
                self.expect(":").and_then(|()| self.this_type(&POINTER))?;
                match self.module[symbol]
                    .variable()
                    .is_some_and(|variable| variable.space == ir::Space::Thread)
                {
                    true => self.b.value(OpKind::ThreadLocal { symbol }, ir::Type::PTR),
                    false => self.b.address_of(symbol),
                }
            }
            "llvm.alloca" => self.alloca()?,
            "llvm.getelementptr" => self.element_address()?,
            "llvm.load" => {
                let (volatile, address) = (self.eat("volatile"), self.value()?);
                let (ordering, attributes) = (self.optional_ordering()?, self.attributes(&["alignment"])?);
                let ty =
                    self.types_of(&[address]).and_then(|()| self.expect("->")).and_then(|()| self.ty())?;
                let access = Access {
                    volatile,
                    ordering,
                    ..Access::aligned(self.alignment(&attributes, ty.align())?)
                };
                return self.load(&ty, address, access).map(Some);
            }
            "llvm.store" => {
                let (volatile, stored) = (self.eat("volatile"), self.operand()?);
                let address = self.expect(",").and_then(|()| self.value())?;
                let (ordering, attributes) = (self.optional_ordering()?, self.attributes(&["alignment"])?);
                self.expect(":")
                    .and_then(|()| self.this_type(&stored.ty))
                    .and_then(|()| self.expect(", !llvm.ptr"))?;
                let access = Access {
                    volatile,
                    ordering,
                    ..Access::aligned(self.alignment(&attributes, stored.ty.align())?)
                };
                return self.store(&stored, address, access).map(|()| None);
            }
            "llvm.fence" => {
                let ordering = self.choice(ORDERINGS)?;
                self.b.effect(OpKind::Fence { ordering, signal: false });
                return Ok(None);
            }
            "llvm.atomicrmw" => self.read_modify_write()?,
            "llvm.cmpxchg" => return self.compare_exchange().map(Some),
            "\"llvm.intr.memcpy\"" | "\"llvm.intr.memset\"" => {
                return self.fill(word.contains("cpy")).map(|()| None);
            }
            _ => return self.refuse(format!("the op '{word}' is not supported")),
        };
        Ok(Some(self.scalar(value)))
    }

    fn optional_ordering(&mut self) -> Result<Ordering> {
        if self.eat("atomic") { self.choice(ORDERINGS) } else { Ok(Ordering::NotAtomic) }
    }

    pub fn wide(&mut self, value: Value, is_signed: bool) -> Result<Value> {
        let ty = self.b.ty(value);
        self.require(ty.is_int() && !ty.is_vector(), "this operand must be an integer")?;
        Ok(self.b.resize(value, ir::Type::I64, is_signed))
    }

    /// The address and access of each scalar of a value.
    fn places(
        &mut self,
        ty: &Type,
        address: Value,
        access: Access,
    ) -> Result<Vec<(ir::Type, Value, Access)>> {
        self.require(
            matches!(ty, Type::Scalar(_)) || access.ordering == Ordering::NotAtomic,
            "an aggregate cannot be atomic",
        )?;
        let layout = self.layout(ty)?;
        let place = |(ty, offset): (_, u64)| {
            let align = access.align.min(1 << offset.trailing_zeros().min(31));
            (ty, self.b.field(address, offset), Access { align, ..access })
        };
        Ok(layout.into_iter().map(place).collect())
    }

    pub fn load(&mut self, ty: &Type, address: Value, access: Access) -> Result<Operand> {
        let places = self.places(ty, address, access)?.into_iter();
        Ok(Operand {
            ty: ty.clone(),
            scalars: places.map(|(ty, address, access)| self.b.load(ty, address, access)).collect(),
        })
    }

    pub fn store(&mut self, stored: &Operand, address: Value, access: Access) -> Result<()> {
        for ((_, address, access), &value) in
            self.places(&stored.ty, address, access)?.into_iter().zip(&stored.scalars)
        {
            self.b.store(value, address, access);
        }
        Ok(())
    }

    fn alloca(&mut self) -> Result<Value> {
        let count = self.value()?;
        let (ty, attributes) = (self.expect("x").and_then(|()| self.ty())?, self.attributes(&["alignment"])?);
        self.signature_of(&[count], Some(POINTER))?;
        let (align, count) = (self.alignment(&attributes, ty.align())?, self.wide(count, false)?);
        let size = self.b.binary_by(ir::BinaryOp::Mul, count, ty.size() as i64);
        Ok(match self.b.body.constant(size) {
            Some(size @ ..0x1_0000_0000) if self.region.is_in_entry => self.b.alloca(size as u64, align),
            _ => self.b.value(OpKind::DynamicAlloca { size, align }, ir::Type::PTR),
        })
    }

    /// `: (T, …) -> R`, for the values that came before.
    fn signature_of(&mut self, values: &[Value], result: Option<Type>) -> Result<()> {
        let ty = self.expect(":").and_then(|()| self.function_type())?;
        let fits = ty.parameters.into_iter().eq(values.iter().map(|&value| Type::Scalar(self.b.ty(value))));
        self.require(fits && ty.result == result, "these are not the op's types")
    }

    fn element_address(&mut self) -> Result<Value> {
        let mut inbounds = false;
        while let Some(flag) =
            self.keyword(&[("inbounds", true), ("nusw", false), ("nuw", false), ("|", false)])
        {
            inbounds |= flag;
        }
        let mut values = vec![self.value()?];
        let indices = self.list("[]", |this| match this.peek().starts_with('%') {
            true => {
                this.value().inspect(|&index| values.push(index)).and_then(|index| this.wide(index, true))
            }
            false => this.integer().map(|index| this.b.int(ir::Type::I64, index)),
        })?;
        self.signature_of(&values, Some(POINTER))?;
        let mut ty = Type::array(self.expect(",").and_then(|()| self.ty())?, 0);
        indices.into_iter().try_fold(values[0], |base, position| {
            let field = self.b.body.constant(position).and_then(|index| ty.member(index as u64));
            let (index, stride);
            (index, stride, ty) = match (ty.element(), field) {
                (Some(element), _) => (position, element.size(), element),
                (None, Some((field, offset, _))) => (self.b.i64(offset), 1, field),
                _ => return self.refuse("the type has no such member"),
            };
            Ok(self.b.value(OpKind::Offset { base, index, stride, inbounds }, ir::Type::PTR))
        })
    }

    fn fill(&mut self, copies: bool) -> Result<()> {
        let values = self.list("()", Self::value)?;
        let &[to, from, size] = &values[..] else { return self.refuse("this op takes three operands") };
        let volatile = self.expect("< { isVolatile =").and_then(|()| self.integer::<u8>())? != 0;
        self.expect("} >").and_then(|()| self.signature_of(&values, None))?;
        let (size, align) = (self.wide(size, false)?, 1);
        self.b.effect(match copies {
            true => OpKind::Copy { to, from, size, align, volatile },
            false => OpKind::Fill { to, byte: from, size, align, volatile },
        });
        Ok(())
    }

    /// The attributes and types that end an atomic op.
    fn atomic_access(
        &mut self,
        address: Value,
        value: Value,
        ordering: Ordering,
        volatile: bool,
    ) -> Result<Access> {
        let attributes = self.attributes(&["alignment"])?;
        self.types_of(&[address, value])?;
        Ok(Access {
            ordering,
            volatile,
            ..Access::aligned(self.alignment(&attributes, self.b.ty(value).size())?)
        })
    }

    fn read_modify_write(&mut self) -> Result<Value> {
        let (volatile, modification, address) =
            (self.eat("volatile"), self.choice(MODIFICATIONS)?, self.value()?);
        let (value, ordering) = (self.expect(",").and_then(|()| self.value())?, self.choice(ORDERINGS)?);
        let (access, ty) = (self.atomic_access(address, value, ordering, volatile)?, self.b.ty(value));
        if let Modification::Native(op) = modification {
            return Ok(self.b.value(OpKind::AtomicModify { op, address, value, access }, ty));
        }
        let [old, _] = self.update(ty, address, access, |this, old| {
            Ok(match modification {
                Modification::Keep(predicate) => {
                    let stays = this.b.compare(predicate, old, value);
                    this.b.select(stays, old, value)
                }
                Modification::Apply(intrinsic) => this.b.apply(intrinsic, &[old, value]),
                Modification::Native(_) => unreachable!("it needs no loop"),
            })
        })?;
        Ok(old)
    }

    /// Replaces a value atomically with what `change` makes of it. Gives the old and the new one.
    pub fn update(
        &mut self,
        ty: ir::Type,
        address: Value,
        access: Access,
        change: impl FnOnce(&mut Self, Value) -> Result<Value>,
    ) -> Result<[Value; 2]> {
        self.require(ty.size() <= 8 && !ty.is_vector(), "an atomic update of this type is not supported")?;
        let (bits, b) = (if ty.is_float() { ir::Type::int(ty.bits()) } else { ty }, &mut self.b);
        let first = b.load(bits, address, Access { ordering: Ordering::Relaxed, ..access });
        let (retry, done) = (b.body.add_block(&[bits]), b.block());
        b.jump(retry, &[first]);
        let expected = b.start_with_argument(retry);
        let old = b.cast(CastKind::Bits, expected, ty);
        let (changed, b) = (change(self, old)?, &mut self.b);
        let (new, failure) = (b.cast(CastKind::Bits, changed, bits), Ordering::Relaxed);
        let exchange = OpKind::CompareExchange { address, expected, new, access, failure, weak: true };
        let results: Vec<_> = b.op(exchange, &[bits, ir::Type::I1]).results().collect();
        b.branch(results[1], done, Successor { block: retry, arguments: vec![results[0]] });
        b.start(done);
        Ok([old, changed])
    }

    fn compare_exchange(&mut self) -> Result<Operand> {
        let (weak, volatile, address) = (self.eat("weak"), self.eat("volatile"), self.value()?);
        let [expected, new] = self.expect(",").and_then(|()| self.pair())?;
        let (ordering, failure) = (self.choice(ORDERINGS)?, self.choice(ORDERINGS)?);
        let (access, types) =
            (self.atomic_access(address, new, ordering, volatile)?, [self.b.ty(new), ir::Type::I1]);
        let exchange = OpKind::CompareExchange { address, expected, new, access, failure, weak };
        Ok(Operand {
            ty: Type::structure(types.map(Type::Scalar).into(), false),
            scalars: self.b.op(exchange, &types).results().collect(),
        })
    }
}
