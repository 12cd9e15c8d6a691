//! The types that each op takes and gives.

use super::{Checked, Verifier, require};
use crate::{
    Access, AtomicOp, BinaryOp, CastKind, Device, Map, Op, OpKind, Parameter, Passing, Predicate, Reduction,
    Region, Signature, Space, Type, Value,
};

fn check_parameter(parameter: &Parameter) -> Checked {
    match (parameter.passing, &parameter.layout) {
        (Passing::Direct | Passing::Signed | Passing::Unsigned, _) => Ok(()),
        (_, None) => Err("a parameter that is passed by address needs a layout".into()),
        (_, Some(layout)) => {
            fits(layout.size)?;
            let inside = layout.scalars.iter().all(|scalar| scalar.offset < layout.size);
            require(
                parameter.ty == Type::PTR && layout.align.is_power_of_two() && inside,
                "ill-formed layout",
            )
        }
    }
}

pub fn check_signature(signature: &Signature) -> Checked {
    signature.parameters.iter().try_for_each(check_parameter)?;
    let is_result = |parameter: &Parameter| matches!(parameter.passing, Passing::Result | Passing::Hidden);
    let allowed = usize::from(signature.results.is_empty());
    require(
        !signature.parameters.iter().skip(allowed).any(is_result),
        "only a sole result is passed by address",
    )?;
    require(signature.results.iter().all(|result| result.layout.is_none()), "a result has no layout")?;
    let fixed = signature.variadic.unwrap_or(0) as usize;
    require(fixed <= signature.parameters.len(), "more fixed parameters than parameters")
}

/// No object outgrows the address space, so lowering may round and add sizes.
fn fits(size: u64) -> Checked {
    require(size < 1 << 48, "no object has this size")
}

fn aligned(align: u32) -> Checked {
    require(align.is_power_of_two(), "the alignment must be a power of two")
}

impl Verifier<'_> {
    fn all(&self, ty: Type, values: impl IntoIterator<Item = Value>) -> Checked {
        match values.into_iter().map(|value| self.body.ty(value)).find(|&found| found != ty) {
            Some(found) => Err(format!("an operand is {found}, not {ty}")),
            None => Ok(()),
        }
    }

    fn access(&self, address: Value, access: &Access) -> Checked {
        self.all(Type::PTR, [address])?;
        aligned(access.align)
    }

    fn takes(&self, region: Region, types: impl IntoIterator<Item = Type>) -> Checked {
        require(self.types(self.body.arguments(region)).eq(types), "the region has the wrong arguments")
    }

    fn reduction(&self, reduction: &Reduction) -> Checked {
        self.all(Type::PTR, [reduction.original])?;
        self.all(Type::I64, [reduction.count])?;
        for (symbol, count) in [(reduction.reducer.identity, 1), (reduction.reducer.combiner, 2)] {
            let signature = self.module[symbol].function().map(|function| &self.module[function.signature]);
            require(
                signature == Some(&Signature::direct(&vec![Type::PTR; count], &[])),
                "ill-typed reducer",
            )?;
        }
        require(reduction.reducer.size > 0, "no element has this size").and(fits(reduction.reducer.size))?;
        aligned(reduction.reducer.align)
    }

    fn maps(&self, device: &Device, maps: &[Map]) -> Checked {
        self.all(Type::I32, device.number.into_iter().chain(device.queue))?;
        self.all(Type::I1, device.condition)?;
        self.all(Type::I64, maps.iter().map(|map| map.size))?;
        self.all(Type::PTR, maps.iter().flat_map(|map| map.pointer.into_iter().chain([map.address])))
    }

    pub(super) fn op(&self, op: &Op) -> Checked {
        let results: Vec<Type> = op.results().map(|result| self.body.ty(result)).collect();
        let expected =
            if op.kind.is_directive() { self.directive(&op.kind)? } else { self.plain(&op.kind, &results)? };
        require(results == expected, "wrong result types")
    }

    /// Checks the operands and gives the types that the results must have.
    fn plain(&self, kind: &OpKind, results: &[Type]) -> Result<Vec<Type>, String> {
        use OpKind::*;
        let ty = |value: &Value| self.body.ty(*value);
        let declared = || results.first().copied().ok_or("a result is needed");
        let result = match kind {
            Alloca { size, align, .. } => fits(*size).and(aligned(*align)).map(|()| Type::PTR)?,
            DynamicAlloca { size, align } => {
                self.all(Type::I64, [*size]).and(aligned(*align)).map(|()| Type::PTR)?
            }
            ThreadLocal { symbol } => {
                let space = self.module[*symbol].variable().map(|variable| variable.space);
                require(space == Some(Space::Thread), "the symbol is not thread-local").map(|()| Type::PTR)?
            }
            Offset { base, index, .. } => {
                self.all(Type::PTR, [*base]).and(self.all(Type::I64, [*index])).map(|()| Type::PTR)?
            }
            Load { address, access } => self.access(*address, access).and(Ok(declared()?))?,
            AtomicModify { op, address, value, access } => {
                let on_floats = matches!(op, AtomicOp::FAdd | AtomicOp::FSub);
                require(
                    *op == AtomicOp::Exchange || ty(value).is_float() == on_floats,
                    "wrong kind of operand",
                )?;
                self.access(*address, access).map(|()| ty(value))?
            }
            CompareExchange { address, expected, new, access, .. } => {
                self.access(*address, access).and(self.all(ty(expected), [*new]))?;
                return Ok(vec![ty(new), Type::I1]);
            }
            Binary { op, left, right, .. } => {
                let on_floats =
                    matches!(op, BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv);
                require(
                    if on_floats { ty(left).is_float() } else { ty(left).is_int() },
                    "wrong kind of operand",
                )?;
                self.all(ty(left), [*right]).map(|()| ty(left))?
            }
            Negate { value, .. } => {
                require(ty(value).is_float(), "wrong kind of operand").map(|()| ty(value))?
            }
            Compare { predicate, left, right, .. } => {
                use Predicate::*;
                let on_floats = matches!(predicate, FEq | FNe | FLt | FLe | FGt | FGe | FUnordered);
                require(ty(left).is_float() == on_floats, "wrong kind of operand")?;
                self.all(ty(left), [*right]).map(|()| Type::I1.with_lanes(ty(left).lanes))?
            }
            Cast { kind, value } => {
                require(can_cast(*kind, ty(value), declared()?), "wrong types").and(Ok(declared()?))?
            }
            Select { condition, then, otherwise } => {
                let lanes = if ty(condition).is_vector() { ty(then).lanes } else { 0 };
                self.all(Type::I1.with_lanes(lanes), [*condition]).and(self.all(ty(then), [*otherwise]))?;
                ty(then)
            }
            Extract { vector, index } | Insert { vector, index, .. } => {
                require(
                    ty(vector).is_vector() && ty(index).is_int() && !ty(index).is_vector(),
                    "wrong kind of operand",
                )?;
                match kind {
                    Insert { element, .. } => {
                        self.all(ty(vector).element(), [*element]).map(|()| ty(vector))?
                    }
                    _ => ty(vector).element(),
                }
            }
            Shuffle { left, right, lanes } => {
                let range = -1..2 * i32::from(ty(left).lanes);
                require(
                    ty(left).is_vector() && lanes.iter().all(|lane| range.contains(lane)),
                    "no such lane",
                )?;
                self.all(ty(left), [*right]).map(|()| ty(left).with_lanes(lanes.len() as u16))?
            }
            Call { callee, arguments, signature, .. } => {
                let signature = &self.module[*signature];
                check_signature(signature).and(self.all(Type::PTR, [*callee]))?;
                let parameters = signature.parameters.iter().map(|parameter| parameter.ty);
                require(self.types(arguments).eq(parameters), "the arguments do not fit the signature")?;
                return Ok(signature.results.iter().map(|result| result.ty).collect());
            }
            VaArg { list, parameter, into } => {
                check_parameter(parameter).and(self.all(Type::PTR, into.iter().chain([list]).copied()))?;
                require(
                    into.is_some() == (parameter.passing == Passing::Aggregate),
                    "an aggregate needs 'into'",
                )?;
                return Ok(into.is_none().then_some(parameter.ty).into_iter().collect());
            }
            // The back end knows these operands' types.
            Intrinsic { .. } | Target { .. } | Asm { .. } | AsmJump { .. } => return Ok(results.to_vec()),
            _ => return self.without_result(kind).map(|()| Vec::new()),
        };
        Ok(vec![result])
    }

    fn without_result(&self, kind: &OpKind) -> Checked {
        use OpKind::*;
        match kind {
            Store { address, access, .. } => self.access(*address, access),
            Copy { to, from, size, align, .. } => {
                self.all(Type::PTR, [*to, *from]).and(self.all(Type::I64, [*size])).and(aligned(*align))
            }
            Fill { to, byte, size, align, .. } => {
                self.all(Type::PTR, [*to]).and(self.all(Type::I8, [*byte]))?;
                self.all(Type::I64, [*size]).and(aligned(*align))
            }
            Branch { condition, .. } => self.all(Type::I1, [*condition]),
            Switch { value, cases, .. } => {
                let ty = self.body.ty(*value);
                let mut seen = hashbrown::HashSet::new();
                let distinct = cases
                    .iter()
                    .all(|case| self.body.constant(case.value).is_some_and(|bits| seen.insert(bits)));
                require(
                    ty.is_int() && !ty.is_vector() && distinct,
                    "the cases must be distinct integer constants",
                )?;
                self.all(ty, cases.iter().map(|case| case.value))
            }
            IndirectJump { address, .. } => self.all(Type::PTR, [*address]),
            Return { values } => {
                let results = self.signature.results.iter().map(|result| result.ty);
                require(self.types(values).eq(results), "the values do not fit the signature")
            }
            _ => Ok(()),
        }
    }

    fn directive(&self, kind: &OpKind) -> Result<Vec<Type>, String> {
        use OpKind::*;
        match kind {
            Launch { launch, body } => {
                require((launch.levels.team || launch.levels.thread) && !launch.levels.lane, "wrong levels")?;
                self.all(Type::I32, [launch.teams, launch.limit, launch.threads].into_iter().flatten())?;
                launch.reductions.iter().try_for_each(|reduction| self.reduction(reduction))?;
                self.takes(*body, launch.reductions.iter().map(|_| Type::PTR))?;
            }
            Loop { nest, body } => {
                require(!nest.dimensions.is_empty(), "a loop needs a dimension")?;
                for dimension in &nest.dimensions {
                    let ty = self.body.ty(dimension.start);
                    require(ty.is_int() && !ty.is_vector(), "a counter is an integer")?;
                    self.all(ty, [dimension.step]).and(self.all(Type::I64, [dimension.count]))?;
                }
                self.all(Type::I64, nest.chunk.into_iter().chain(nest.team_chunk))?;
                let counters = nest.dimensions.iter().map(|dimension| self.body.ty(dimension.start));
                self.takes(*body, counters.chain([Type::I64]))?;
            }
            Reduce { partials, .. } => {
                self.all(Type::PTR, partials.iter().map(|partial| partial.address))?;
                partials.iter().try_for_each(|partial| self.reduction(&partial.reduction))?;
            }
            Broadcast { address } | Release { address } => self.all(Type::PTR, [*address])?,
            Allocate { size, .. } => self.all(Type::I64, [*size])?,
            Task { task, body } => {
                self.all(Type::I1, task.condition.into_iter().chain(task.is_final))?;
                self.all(Type::I32, task.priority)?;
                self.all(Type::PTR, task.copies.iter().map(|copy| copy.address))?;
                self.all(Type::PTR, task.dependences.iter().map(|dependence| dependence.address))?;
                task.copies.iter().try_for_each(|copy| fits(copy.size).and(aligned(copy.align)))?;
                self.takes(*body, task.copies.iter().map(|_| Type::PTR))?;
            }
            Offload { offload, body } => {
                self.maps(&offload.device, &offload.maps)?;
                self.all(
                    Type::PTR,
                    offload.translations.iter().flat_map(|each| [each.pointer, each.within]),
                )?;
                self.all(Type::I64, offload.translations.iter().map(|each| each.size))?;
                self.takes(*body, offload.translations.iter().map(|_| Type::PTR))?;
            }
            Data { device, maps, body } => self.maps(device, maps).and(self.takes(*body, []))?,
            DeviceAddress { device, translation } => {
                self.maps(device, &[]).and(self.all(Type::PTR, [translation.pointer, translation.within]))?;
                self.all(Type::I64, [translation.size])?;
            }
            Move { device, maps, .. } => self.maps(device, maps)?,
            Critical { body, .. } | Lanes { body } | Ordered { body } | Taskgroup { body } => {
                self.takes(*body, [])?
            }
            _ => {}
        }
        Ok(match kind {
            Loop { .. } | Single {} => vec![Type::I1],
            ThreadNumber {} => vec![Type::I32],
            Broadcast { .. } | Allocate { .. } | DeviceAddress { .. } => vec![Type::PTR],
            _ => Vec::new(),
        })
    }
}

fn can_cast(kind: CastKind, from: Type, to: Type) -> bool {
    use CastKind::*;
    let total = |ty: Type| u32::from(ty.bits()) * u32::from(ty.lanes.max(1));
    let fits = match kind {
        Bits => return total(from) == total(to) && from.element() != Type::PTR && to.element() != Type::PTR,
        Truncate => from.is_int() && to.is_int() && to.bits() < from.bits(),
        ZeroExtend | SignExtend => from.is_int() && to.is_int() && to.bits() > from.bits(),
        FloatTruncate => from.is_float() && to.is_float() && to.bits() < from.bits(),
        FloatExtend => from.is_float() && to.is_float() && to.bits() > from.bits(),
        FloatToSigned | FloatToUnsigned => from.is_float() && to.is_int(),
        SignedToFloat | UnsignedToFloat => from.is_int() && to.is_float(),
        PointerToInt => from.element() == Type::PTR && to.is_int(),
        IntToPointer => from.is_int() && to.element() == Type::PTR,
    };
    fits && from.lanes == to.lanes
}
