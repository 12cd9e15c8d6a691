//! The `llvm` dialect's ops that compute values, and its calls.

use ir::{BinaryOp, CastKind, Flags, Intrinsic, OpKind, Predicate, Value, ValueKind};

use crate::symbols::Declaration;
use crate::types::{POINTER, Type};
use crate::{Operand, Reader, Result};

fn binary(name: &str) -> Option<BinaryOp> {
    use BinaryOp::*;
    let all = [Add, Sub, Mul, SDiv, UDiv, SRem, URem, Shl, LShr, AShr, And, Or, Xor, FAdd, FSub, FMul, FDiv];
    all.into_iter().find(|op| op.name() == name)
}

fn cast(name: &str) -> Option<CastKind> {
    use CastKind::*;
    Some(match name {
        "trunc" => Truncate,
        "zext" => ZeroExtend,
        "sext" => SignExtend,
        "fptrunc" => FloatTruncate,
        "fpext" => FloatExtend,
        "fptosi" => FloatToSigned,
        "fptoui" => FloatToUnsigned,
        "sitofp" => SignedToFloat,
        "uitofp" => UnsignedToFloat,
        "ptrtoint" => PointerToInt,
        "inttoptr" => IntToPointer,
        "bitcast" => Bits,
        _ => return None,
    })
}

fn intrinsic(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    let all =
        [Abs, Ceil, CopySign, Floor, FusedMultiplyAdd, Max, Min, MultiplyAdd, Population, Rint, Round, Sqrt];
    all.into_iter().chain([SwapBytes, Trunc, UnsignedMax, UnsignedMin]).find(|op| op.name() == name)
}

/// The C library's functions that stand for an op, for `f64` and with an `f` for `f32`.
const MATHS: &[&str] = &["sin", "cos", "tan", "tanh", "exp", "exp2", "log", "log2", "log10", "pow"];

impl Reader<'_> {
    pub fn llvm_op(&mut self, word: &str) -> Result<Option<Operand>> {
        let name = word.strip_prefix("llvm.").unwrap_or_default();
        let value = match name {
            _ if binary(name).is_some() || name == "frem" => {
                let exact = self.eat("exact");
                self.eat("disjoint");
                let [left, right] = self.pair()?;
                let flags = Flags { exact, ..self.flags()? };
                self.types_of(&[left])?;
                match binary(name) {
                    Some(op) => self.b.value(OpKind::Binary { op, left, right, flags }, self.b.ty(left)),
                    None => self.maths("fmod", &[left, right])?,
                }
            }
            _ if let Some(kind) = cast(name) => {
                self.eat("nneg");
                let value = self.value()?;
                self.flags()?;
                self.types_of(&[value]).and_then(|()| self.expect("to"))?;
                match self.scalar_type()? {
                    same if kind == CastKind::Bits && same == self.b.ty(value) => value,
                    to => self.b.value(OpKind::Cast { kind, value }, to),
                }
            }
            _ if let Some(name) = name.strip_prefix("intr.") => self.intrinsic(name)?,
            "fneg" => {
                let (value, flags) = (self.value()?, self.flags()?);
                self.types_of(&[value])?;

                self.b.value(OpKind::Negate { value, flags }, self.b.ty(value))
            }
            "icmp" | "fcmp" => self.comparison(name == "fcmp")?,
            "select" => return self.select().map(Some),
            "call" => return self.call(),
            "mlir.constant" => return self.constant().map(Some),
            "mlir.zero" | "mlir.undef" | "mlir.poison" => {
                let ty = self.expect(":").and_then(|()| self.ty())?;
                return self
                    .filled(
                        ty,
                        if name == "mlir.zero" { ValueKind::Constant(0) } else { ValueKind::Undefined },
                    )
                    .map(Some);
            }
            "extractvalue" | "insertvalue" => return self.member(name == "insertvalue").map(Some),
            "extractelement" | "insertelement" => {
                let element = (name == "insertelement")
                    .then(|| self.value().and_then(|value| self.expect(",").map(|()| value)))
                    .transpose()?;
                let vector = self.value()?;
                let index = self.expect("[").and_then(|()| self.typed_value())?;
                self.expect("]").and_then(|()| self.types_of(&[vector]))?;
                match element {
                    Some(element) => {
                        self.b.value(OpKind::Insert { vector, element, index }, self.b.ty(vector))
                    }
                    None => self.b.value(OpKind::Extract { vector, index }, self.b.ty(vector).element()),
                }
            }
            _ => return self.memory_op(word),
        };
        Ok(Some(self.scalar(value)))
    }

    /// Two values of one type.
    pub fn pair(&mut self) -> Result<[Value; 2]> {
        let (left, right) = (self.value()?, self.expect(",").and_then(|()| self.value())?);
        self.require(self.b.ty(left) == self.b.ty(right), "the operands' types differ")
            .map(|()| [left, right])
    }

    fn flags(&mut self) -> Result<Flags> {
        let overflow =
            if self.eat("overflow") { self.list("<>", |this| Ok(this.advance()))? } else { Vec::new() };
        let words = match self.attributes(&[])?.get("fastmathFlags") {
            Some(at) => self.reading_at(at, |this| {
                this.expect("#llvm.fastmath").and_then(|()| this.list("<>", |this| Ok(this.advance())))
            })?,
            None => overflow,
        };
        let [nsw, nuw, contract, reassociate, fast] =
            ["nsw", "nuw", "contract", "reassoc", "fast"].map(|word| words.contains(&word));
        Ok(Flags { nsw, nuw, contract, reassociate, fast, ..Flags::NONE })
    }

    fn comparison(&mut self, is_float: bool) -> Result<Value> {
        use Predicate::*;
        // Any of the predicates holds, or else none does.
        let (predicates, is_negated): (&[Predicate], bool) = if is_float {
            self.choice(&[
                ("oeq", (&[FEq][..], false)),
                ("une", (&[FNe], false)),
                ("olt", (&[FLt], false)),
                ("ole", (&[FLe], false)),
                ("ogt", (&[FGt], false)),
                ("oge", (&[FGe], false)),
                ("uno", (&[FUnordered], false)),
                ("one", (&[FLt, FGt], false)),
                ("ueq", (&[FLt, FGt], true)),
                ("uge", (&[FLt], true)),
                ("ugt", (&[FLe], true)),
                ("ule", (&[FGt], true)),
                ("ult", (&[FGe], true)),
                ("ord", (&[FUnordered], true)),
            ])?
        } else {
            let all: &[_] = &[Eq, Ne, SLt, SLe, SGt, SGe, ULt, ULe, UGt, UGe];
            self.choice(
                &all.iter()
                    .map(|each| (each.name(), (std::slice::from_ref(each), false)))
                    .collect::<Vec<_>>(),
            )?
        };
        let ([left, right], flags) = (self.pair()?, self.flags()?);
        self.types_of(&[left])?;
        let (ty, b) = (ir::Type::I1.with_lanes(self.b.ty(left).lanes), &mut self.b);
        let each: Vec<_> = predicates
            .iter()
            .map(|&predicate| b.value(OpKind::Compare { predicate, left, right, flags }, ty))
            .collect();
        let any = each[1..].iter().fold(each[0], |any, &next| b.binary(BinaryOp::Or, any, next));
        Ok(if is_negated { b.binary_by(BinaryOp::Xor, any, 1) } else { any })
    }

    fn select(&mut self) -> Result<Operand> {
        let condition = self.value()?;
        let mut next = || self.expect(",").and_then(|()| self.operand());
        let (then, otherwise) = (next()?, next()?);
        self.flags()?;
        self.types_of(&[condition])
            .and_then(|()| self.expect(","))
            .and_then(|()| self.this_type(&then.ty))?;
        self.require(then.ty == otherwise.ty, "the operands' types differ")?;
        let select =
            |(then, otherwise)| self.b.value(OpKind::Select { condition, then, otherwise }, self.b.ty(then));
        Ok(Operand {
            scalars: then.scalars.into_iter().zip(otherwise.scalars).map(select).collect(),
            ty: then.ty,
        })
    }

    fn intrinsic(&mut self, name: &str) -> Result<Value> {
        if intrinsic(name).is_none() && !MATHS.contains(&name) && !matches!(name, "smin" | "smax") {
            return self.refuse(format!("'llvm.intr.{name}' is not supported"));
        }
        let (arguments, flags) = (self.list("()", Self::value)?, self.flags()?);
        let ty = self.expect(":").and_then(|()| self.function_type())?;
        let written = ty
            .parameters
            .iter()
            .chain(&ty.result)
            .all(|ty| arguments.iter().all(|&each| *ty == Type::Scalar(self.b.ty(each))));
        self.require(written && !arguments.is_empty(), "the operands and the result must have one type")?;
        Ok(match (intrinsic(name), &arguments[..]) {
            (Some(intrinsic), &[first, ..]) => {
                self.b.value(OpKind::Intrinsic { intrinsic, arguments, flags }, self.b.ty(first))
            }
            (_, &[left, right]) if !MATHS.contains(&name) => {
                let is_left =
                    self.b.compare(if name == "smin" { Predicate::SLt } else { Predicate::SGt }, left, right);
                self.b.select(is_left, left, right)
            }
            _ => {
                self.require(
                    MATHS.contains(&name) && arguments.len() == 1 + usize::from(name == "pow"),
                    "wrong number of operands",
                )?;
                self.maths(name, &arguments)?
            }
        })
    }

    fn maths(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        let ty = self.b.ty(arguments[0]);
        self.require(
            ty == ir::Type::F32 || ty == ir::Type::F64,
            "this op is supported only for 'f32' and 'f64'",
        )?;
        let signature = self.module.signature(ir::Signature::direct(&vec![ty; arguments.len()], &[ty]));
        let name = format!("{name}{}", if ty == ir::Type::F32 { "f" } else { "" });
        let function = self.module.declare(&name, signature, Default::default());
        Ok(self.b.call(function, signature, arguments, &[ty]).result())
    }

    pub fn filled(&mut self, ty: Type, kind: ValueKind) -> Result<Operand> {
        Ok(Operand {
            scalars: self.flat_types([&ty])?.into_iter().map(|ty| self.b.immediate(ty, kind)).collect(),
            ty,
        })
    }

    fn constant(&mut self) -> Result<Operand> {
        if self.peek() != "(" {
            return self.expected("'('");
        }
        let literal = self.skip() + 1;
        let ty = self.expect(":").and_then(|()| self.ty())?;
        let (types, (element, elements)) =
            (self.flat_types([&ty])?, self.reading_at(literal, |this| this.elements(&ty))?);
        let (is_splat, mut elements, b) = (elements.len() == 1, elements.into_iter().cycle(), &mut self.b);
        let scalar = |ty: ir::Type| {
            let first = b.constant(ty, elements.next().unwrap_or(0));
            (1..if is_splat { 0 } else { ty.lanes }).zip(&mut elements).fold(first, |vector, (lane, bits)| {
                let (element, index) = (b.constant(element, bits), b.i32(lane.into()));
                b.value(OpKind::Insert { vector, element, index }, ty)
            })
        };
        Ok(Operand { scalars: types.into_iter().map(scalar).collect(), ty })
    }

    fn member(&mut self, inserts: bool) -> Result<Operand> {
        let new =
            inserts.then(|| self.operand().and_then(|new| self.expect(",").map(|()| new))).transpose()?;
        let (mut whole, indices) = (self.operand()?, self.list("[]", Self::integer)?);
        self.expect(":").and_then(|()| self.this_type(&whole.ty))?;
        let step =
            |(ty, first): (Type, u64), index| ty.member(index).map(|(ty, _, before)| (ty, first + before));
        let Some((ty, first)) = indices.into_iter().try_fold((whole.ty.clone(), 0), step) else {
            return self.refuse("the aggregate has no such member");
        };
        let scalars = &mut whole.scalars[first as usize..][..ty.scalar_count() as usize];
        let Some(new) = new else { return Ok(Operand { scalars: scalars.to_vec(), ty }) };
        self.require(new.ty == ty, "the value does not have the member's type")?;
        scalars.copy_from_slice(&new.scalars);
        Ok(whole)
    }

    fn call(&mut self) -> Result<Option<Operand>> {
        self.eat("tail");
        let (callee, declared) = match self.peek().starts_with('@').then(|| self.declaration()).transpose()? {
            Some(Declaration::Function(symbol, ty)) => (self.b.address_of(symbol), Some((symbol, ty))),
            Some(_) => return self.refuse("the callee is not a function"),
            None => (self.value()?, None),
        };
        let (operands, mut fixed) = (self.list("()", Self::operand)?, None);
        if self.eat("vararg") {
            self.expect("( !llvm.func <")?;
            _ = self.eat("void") || self.ty().map(|_| true)?;
            let parameters = self.list("()", |this| (!this.eat("...")).then(|| this.ty()).transpose())?;
            fixed = Some(self.flat_types(parameters.iter().flatten())?.len() as u32);
            self.expect("> )")?;
        }
        let flags = self.flags()?;
        self.expect(":")?;
        if declared.is_none() {
            self.this_type(&POINTER).and_then(|()| self.expect(","))?;
        }
        let ty = self.function_type()?;
        self.require(
            ty.parameters.iter().eq(operands.iter().map(|each| &each.ty)),
            "these are not the operands' types",
        )?;
        let results = self.flat_types(&ty.result)?;
        let mut signature = ir::Signature {
            variadic: fixed,
            ..ir::Signature::direct(&self.flat_types(&ty.parameters)?, &results)
        };
        if let Some((symbol, declared)) = declared {
            let fits = ty.parameters.starts_with(&declared.parameters)
                && (declared.is_variadic || ty.parameters == declared.parameters);
            self.require(
                fits && ty.result == declared.result && declared.is_variadic == fixed.is_some(),
                "the call does not have its callee's type",
            )?;
            let own =
                self.module[self.module[symbol].function().expect("it is a function").signature].clone();
            signature.parameters[..own.parameters.len()].clone_from_slice(&own.parameters);
            (signature.results, signature.variadic) = (own.results, own.variadic);
        }
        let (signature, arguments) =
            (self.module.signature(signature), operands.into_iter().flat_map(|each| each.scalars).collect());
        let scalars =
            self.b.op(OpKind::Call { callee, arguments, signature, flags }, &results).results().collect();
        Ok(ty.result.map(|ty| Operand { ty, scalars }))
    }
}
