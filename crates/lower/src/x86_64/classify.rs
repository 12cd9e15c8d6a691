//! Which registers carry a value (System V psABI, 3.2.3).

use ir::{Layout, Module, Parameter, Passing, Scalar, Signature, SignatureId, Type};

/// The part of an aggregate that one register carries.
#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: u64,
    pub ty: Type,
}

#[derive(Clone)]
pub enum How {
    /// A scalar or vector, as this type of the same size.
    Direct(Type),
    Registers(Layout, Vec<Piece>),
    /// An aggregate, or a vector that is wider than the registers.
    Memory(Layout),
}

/// A number of integer and of vector registers.
#[derive(Clone, Copy, Default)]
pub struct Registers {
    pub integer: u64,
    pub vector: u64,
}

impl Registers {
    pub const FOR_ARGUMENTS: Registers = Registers { integer: 6, vector: 8 };

    pub fn for_types(types: impl IntoIterator<Item = Type>) -> Registers {
        types.into_iter().fold(Registers::default(), |Registers { integer, vector }, ty| match ty.scalar {
            Scalar::F80 => Registers { integer, vector },
            _ if is_vector_class(ty) => Registers { integer, vector: vector + 1 },
            _ => Registers { integer: integer + ty.size().div_ceil(8), vector },
        })
    }

    /// Takes all of `needed`, or none.
    fn take(&mut self, needed: Registers) -> bool {
        let fits = needed.integer <= self.integer && needed.vector <= self.vector;
        if fits {
            *self = Registers { integer: self.integer - needed.integer, vector: self.vector - needed.vector };
        }
        fits
    }
}

pub fn is_vector_class(ty: Type) -> bool {
    ty.is_float() || (ty.is_vector() && ty.size() >= 8)
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    None,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
}

/// The class of each eightbyte, or none for memory.
fn classes(layout: &Layout, vector_bytes: u64) -> Option<Vec<Class>> {
    use Class::*;
    if layout.size > vector_bytes {
        return Option::None;
    }
    let mut classes = vec![None; layout.size.div_ceil(8) as usize];
    for scalar in &layout.scalars {
        let size = scalar.ty.size();
        if scalar.offset % size.min(if scalar.ty.is_int() && !scalar.ty.is_vector() { 8 } else { size }) != 0
        {
            return Option::None;
        }
        let (first, rest) = match scalar.ty {
            Type::F80 => (X87, X87Up),
            ty if is_vector_class(ty) => (Sse, SseUp),
            _ => (Integer, Integer),
        };
        let covered = classes.iter_mut().skip((scalar.offset / 8) as usize).take(size.div_ceil(8) as usize);
        for (class, own) in covered.zip([first].into_iter().chain(std::iter::repeat(rest))) {
            *class = match (*class, own) {
                (None, own) => own,
                (old, own) if old == own => own,
                (Integer, _) | (_, Integer) => Integer,
                (X87 | X87Up, _) | (_, X87 | X87Up) => return Option::None,
                _ => Sse,
            };
        }
    }
    let is_one_vector = classes.first() == Some(&Sse) && classes[1..].iter().all(|&class| class == SseUp);
    match classes[..] {
        [first, SseUp] if first != Sse => Some(vec![first, Sse]),
        [first, X87Up] if first != X87 => Option::None,
        _ => (classes.len() <= 2 || is_one_vector).then_some(classes),
    }
}

/// The type that best shows an optimiser what an eightbyte holds.
fn piece_type(layout: &Layout, offset: u64, class: Class) -> Type {
    let bytes = (layout.size - offset).min(8);
    let inside = layout.scalars.iter().filter(|scalar| (offset..offset + 8).contains(&scalar.offset));
    let all = |ty: Type| inside.clone().all(|scalar| scalar.ty == ty);
    match class {
        Class::Integer if bytes == 8 && all(Type::PTR) && inside.clone().next().is_some() => Type::PTR,
        Class::Integer => Type::int(8 * bytes as u16),
        _ if bytes <= 2 => Type::F16,
        _ if bytes <= 4 => Type::F32,
        _ if all(Type::F32) => Type::F32.with_lanes(2),
        _ => Type::F64,
    }
}

fn pieces(layout: &Layout, vector_bytes: u64, is_result: bool) -> Option<Vec<Piece>> {
    if layout.complex && layout.scalars.iter().all(|part| part.ty == Type::F80) {
        return is_result
            .then(|| layout.scalars.iter().map(|part| Piece { offset: part.offset, ty: part.ty }).collect());
    }
    let classes = classes(layout, vector_bytes)?;
    let whole = |ty| Some(vec![Piece { offset: 0, ty }]);
    match classes[..] {
        [Class::X87, ..] => whole(Type::F80).filter(|_| is_result),
        [Class::Sse, Class::SseUp, ..] => whole(Type::F64.with_lanes(classes.len() as u16)),
        _ => {
            let used = (0..).step_by(8).zip(classes).filter(|&(_, class)| class != Class::None);
            Some(
                used.map(|(offset, class)| Piece { offset, ty: piece_type(layout, offset, class) }).collect(),
            )
        }
    }
}

/// How a value is passed while registers last.
pub fn classify(parameter: &Parameter, vector_bytes: u64, is_result: bool) -> How {
    let ty = parameter.ty;
    let size = if ty.bits() > 128 { u64::from(ty.bits().div_ceil(64)) * 8 } else { ty.size() };
    let in_memory = |align| How::Memory(Layout { size, align, scalars: Vec::new(), complex: false });
    match (&parameter.layout, parameter.passing) {
        (Some(layout), Passing::Aggregate | Passing::Result) => match pieces(layout, vector_bytes, is_result)
        {
            Some(pieces) => How::Registers(layout.clone(), pieces),
            None => How::Memory(layout.clone()),
        },
        _ if !ty.is_vector() && ty.bits() > 128 => in_memory(8),
        _ if !ty.is_vector() => How::Direct(ty),
        _ if size > vector_bytes || (ty.lanes == 1 && ty.is_float()) => in_memory(size as u32),
        _ if size == 8 => How::Direct(Type::F64),
        _ if size < 8 => How::Direct(if ty.is_float() { Type::F32 } else { Type::int(8 * size as u16) }),
        _ => How::Direct(ty),
    }
}

/// How a signature's values travel.
pub struct Convention {
    pub signature: SignatureId,
    /// None if there is no result, or several.
    pub result: Option<How>,
    /// Whether the source signature starts with the result's address.
    pub result_is_parameter: bool,
    /// Without that one.
    pub parameters: Vec<How>,
}

impl Convention {
    pub fn new(module: &mut Module, source: SignatureId, vector_bytes: u64) -> Convention {
        let source = &module[source];
        let result_is_parameter =
            source.parameters.first().is_some_and(|first| first.passing == Passing::Result);
        let (result_parameter, parameters) = source.parameters.split_at(result_is_parameter.into());
        let result =
            result_parameter.first().or(source.results.first().filter(|_| source.results.len() == 1));
        let (result, mut lowered) =
            (result.map(|result| classify(result, vector_bytes, true)), Signature::default());
        let mut free = Registers::FOR_ARGUMENTS;
        let plain =
            |layout: &Layout, align| Layout { size: layout.size, align, scalars: Vec::new(), complex: false };
        match &result {
            Some(How::Registers(_, pieces)) => {
                lowered.results.extend(pieces.iter().map(|piece| Parameter::direct(piece.ty)))
            }
            Some(How::Memory(layout)) => {
                lowered.parameters.push(Parameter::by_address(Passing::Hidden, plain(layout, layout.align)));
                free.integer -= 1;
            }
            Some(How::Direct(ty)) => lowered.results.push(Parameter { ty: *ty, ..source.results[0].clone() }),
            None => lowered.results.clone_from(&source.results),
        }

        let fixed = source.variadic.map(|fixed| (fixed as usize).saturating_sub(result_is_parameter.into()));
        let mut hows = Vec::new();
        lowered.variadic = fixed.map(|_| lowered.parameters.len() as u32);
        for (index, parameter) in parameters.iter().enumerate() {
            // A variadic function saves only the low 16 bytes of each vector register, and LLVM gives
            // even its named parameters no more.
            let is_named = fixed.is_none_or(|fixed| index < fixed);
            let how = match classify(parameter, if fixed.is_none() { vector_bytes } else { 16 }, false) {
                How::Registers(layout, pieces)
                    if !free.take(Registers::for_types(pieces.iter().map(|each| each.ty))) =>
                {
                    How::Memory(layout)
                }
                how => how,
            };
            match &how {
                How::Direct(ty) => {
                    free.take(Registers::for_types((parameter.passing != Passing::Stack).then_some(*ty)));
                    lowered.parameters.push(Parameter { ty: *ty, ..parameter.clone() });
                }
                How::Registers(_, pieces) => {
                    lowered.parameters.extend(pieces.iter().map(|piece| Parameter::direct(piece.ty)))
                }
                How::Memory(layout) => lowered
                    .parameters
                    .push(Parameter::by_address(Passing::Stack, plain(layout, layout.align.max(8)))),
            }
            if is_named && fixed.is_some() {
                lowered.variadic = Some(lowered.parameters.len() as u32);
            }
            hows.push(how);
        }
        Convention { signature: module.signature(lowered), result, result_is_parameter, parameters: hows }
    }
}
