//! `declare simd`: the variants of the x86-64 vector function ABI.
//!
//! A definition gets one variant for each of SSE, AVX, AVX2 and AVX-512, with a mask or without. Each is a
//! `simd` loop over its lanes that calls the scalar function, which the optimiser inlines and vectorises.

use ast::directive::{Construct, Language, Levels, Loop};
use ast::{ExprKind, FunctionId, Parameter, StmtKind, Type, TypeKind, VariableId};
use directives::Clause::*;
use directives::Word;
use source::{Span, Symbol};

use super::header::Header;
use super::synthesis::{Step, Term, term};
use super::variants::Declared;
use crate::parser::Parser;
use crate::scope::Entity;
use ast::shapes::{loaded_place, named_variable};

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Vector,
    Uniform,
    /// By so many elements for each lane.
    Linear(i128),
    /// By the value of the parameter with this index.
    LinearBy(usize),
}

pub(super) struct VectorVariant {
    name: Symbol,
    span: Span,
    /// Each with its alignment, if it is promised one.
    parameters: Vec<(Passing, Option<i128>)>,
    lanes: Option<u32>,
    /// Whether a variant without a mask is wanted, and one with.
    masks: [bool; 2],
}

/// An instruction set: its letter, its feature, and the bytes of its integer and floating vectors.
struct Isa(char, &'static str, [u64; 2]);
const ISAS: [Isa; 4] = [
    Isa('b', "sse2", [16, 16]),
    Isa('c', "avx", [16, 32]),
    Isa('d', "avx2", [32, 32]),
    Isa('e', "avx512f", [64, 64]),
];

impl Parser<'_> {
    pub(super) fn declare_simd(&mut self, header: &Header, function: &Declared) -> Option<()> {
        let (clauses, mut parameters) =
            (header.all(), vec![(Passing::Vector, None); function.parameters.len()]);
        let index_of = |variable: VariableId| function.parameters.iter().position(|&it| it == variable);
        for clause in clauses.each(&[OmpUniform, OmpLinear, OmpAligned]) {
            clause.allow(&[Word::Val]);
            let number = clause.operand.map(|operand| self.fold_integer(operand).ok_or(operand));
            for item in clause.items() {
                let Some(index) = index_of(item.variable) else {
                    return self
                        .refuse(item.span, format!("'{}' is not a parameter of the function", item.text));
                };
                if clause.kind != OmpAligned && parameters[index].0 != Passing::Vector {
                    return self.refuse(
                        item.span,
                        format!("'{}' can be only one of 'uniform' and 'linear'", item.text),
                    );
                }
                match (clause.kind, number) {
                    (OmpUniform, _) => parameters[index].0 = Passing::Uniform,
                    (OmpAligned, None) => parameters[index].1 = Some(0),
                    (OmpAligned, Some(Ok(align @ 1..))) => parameters[index].1 = Some(align),
                    (OmpAligned, _) => {
                        return self.refuse(clause.span, "an alignment must be a positive constant");
                    }
                    (_, None) => parameters[index].0 = Passing::Linear(1),
                    (_, Some(Ok(step))) => parameters[index].0 = Passing::Linear(step),
                    (_, Some(Err(step))) => {
                        let variable = loaded_place(&self.unit, step)
                            .and_then(|place| named_variable(&self.unit, place));
                        let is_uniform =
                            |&it: &VariableId| clauses.items(&[OmpUniform]).any(|item| item.variable == it);
                        let Some(by) = variable.filter(is_uniform).and_then(index_of) else {
                            return self.refuse(
                                self.span_of(step),
                                "the step must be a constant or a 'uniform' parameter",
                            );
                        };
                        parameters[index].0 = Passing::LinearBy(by);
                    }
                }
            }
        }
        let masks = [!self.flag(clauses, OmpInbranch), !self.flag(clauses, OmpNotinbranch)];
        let lanes = self.small_constant(clauses, OmpSimdlen);
        self.openmp.vector_variants.push(VectorVariant {
            name: function.name,
            span: header.span,
            parameters,
            lanes,
            masks,
        });
        Some(())
    }

    /// GNU's `simd` attribute, which makes every parameter a vector.
    pub(crate) fn declare_plain_simd(&mut self, function: FunctionId, masks: [bool; 2], span: Span) {
        let ast::Function { name, ty, .. } = self.unit[function];
        let count = self.unit.types.signature(ty).map_or(0, |signature| signature.parameters.len());
        let parameters = vec![(Passing::Vector, None); count];
        self.openmp.vector_variants.push(VectorVariant { name, span, parameters, lanes: None, masks });
    }

    /// The type of the lanes that carry a `ty`, if the ABI has one.
    fn lane_type(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Pointer(_) => Some(Type::ULONG),
            TypeKind::Float(_) if matches!(self.unit.types.size_of(ty), Some(4 | 8)) => Some(self.plain(ty)),
            TypeKind::Int(_) | TypeKind::Bool | TypeKind::Enum(_) => {
                crate::types::integer_of_size(self.unit.types.size_of(ty).filter(|&size| size <= 8)?, true)
            }
            _ => None,
        }
    }

    /// Declares those of a function that is defined elsewhere. A static function needs none, since every caller can inline it.
    pub(super) fn define_vector_variants(&mut self) {
        let mut defined = Vec::new();
        for variant in std::mem::take(&mut self.openmp.vector_variants) {
            let Some(&Entity::Function(function)) = self.scopes.linked.get(&variant.name) else { continue };
            let ast::Function { linkage, attributes, body, .. } = &self.unit[function];
            if !linkage.external || self.diagnostics.has_errors() {
                continue;
            }
            if body.is_none() || attributes.inline_only {
                // A loop can call the plain variants that the target has the instructions for.
                let has = |isa: &&Isa| {
                    self.options
                        .target_macros
                        .iter()
                        .any(|it| it.split('=').next() == Some(&format!("__{}__", isa.1.to_uppercase())))
                };
                let usable: Vec<_> = ISAS
                    .iter()
                    .filter(has)
                    .filter(|_| variant.masks[0] && self.function_facts[function].is_used)
                    .collect();
                usable.into_iter().rev().for_each(|isa| {
                    _ = self.define_vector_variant(&variant, function, isa, false, &mut defined)
                });
                continue;
            }
            let wanted = ISAS.iter().flat_map(|isa| [false, true].map(|is_masked| (isa, is_masked)));
            let mut wanted = wanted.filter(|&(_, is_masked)| variant.masks[usize::from(is_masked)]);
            if wanted
                .try_for_each(|(isa, is_masked)| {
                    self.define_vector_variant(&variant, function, isa, is_masked, &mut defined)
                })
                .is_none()
            {
                self.warn(
                    variant.span,
                    "openmp-simd",
                    "the vector ABI has no variant for these types and this 'simdlen'",
                );
            }
        }
    }

    fn define_vector_variant(
        &mut self,
        variant: &VectorVariant,
        function: FunctionId,
        isa: &Isa,
        is_masked: bool,
        defined: &mut Vec<String>,
    ) -> Option<()> {
        let (span, signature) = (variant.span, self.unit.types.signature(self.unit[function].ty)?.clone());
        let typed = || signature.parameters.iter().copied().zip(&variant.parameters);
        let returned =
            if self.is_void(signature.result) { None } else { Some(self.lane_type(signature.result)?) };
        let first_vector =
            typed().find(|(_, passed)| passed.0 == Passing::Vector).and_then(|(ty, _)| self.lane_type(ty));
        let characteristic = returned.or(first_vector).unwrap_or(Type::INT);
        let size = |p: &Self, ty| p.unit.types.size_of(ty).unwrap_or(1);
        let capacity = |p: &Self, ty| isa.2[usize::from(p.is_float(ty))] / size(p, ty);
        let lanes = variant.lanes.map_or(capacity(self, characteristic), u64::from);
        if !(2..=64).contains(&lanes)
            || !lanes.is_power_of_two()
            || signature.variadic
            || typed().count() != variant.parameters.len()
        {
            return None;
        }

        let (lane, mut parameters, mut steps) = (self.new_counter(span), Vec::new(), Vec::new());
        let mut parameter = |p: &mut Self, passed_as| {
            let variable = p.hidden_variable(passed_as, None, span);
            parameters.push(Parameter { variable, passed_as });
            variable
        };
        // Gives the array that holds the lanes, which arrive in as many registers as they need.
        let mut gathered = |p: &mut Self, ty, parameter: &mut dyn FnMut(&mut Self, Type) -> VariableId| {
            let each = capacity(p, ty).min(lanes);
            let register = p.unit.types.intern(TypeKind::Vector(ty, each as u16));
            let array = p.array_of(register, ast::ArrayLength::Fixed(lanes / each));
            let (array, pointer) = (p.storage(array, &mut steps, span), p.pointer_to(ty));
            steps.extend(
                (0..lanes / each)
                    .map(|index| (term(array) + i128::from(index)).pointee().set(parameter(p, register))),
            );
            (term(array).to(pointer) + lane).pointee()
        };
        let (mut name, mut values) =
            (format!("_ZGV{}{}{lanes}", isa.0, if is_masked { 'M' } else { 'N' }), Vec::new());
        for (ty, &(passing, align)) in typed() {
            let unit = self.unit.types.pointee(ty).map_or(1, |pointee| size(self, pointee));
            name += &match passing {
                Passing::Vector => "v".into(),
                Passing::Uniform => "u".into(),
                Passing::Linear(1) if unit == 1 => "l".into(),
                Passing::Linear(step) => {
                    format!("l{}{}", if step < 0 { "n" } else { "" }, step.unsigned_abs() * u128::from(unit))
                }
                Passing::LinearBy(index) => format!("ls{index}"),
            };
            name.extend(align.map(|align| format!("a{}", if align == 0 { isa.2[1].into() } else { align })));
            values.push(match passing {
                Passing::Vector => gathered(self, self.lane_type(ty)?, &mut parameter).to(ty),
                _ => term(parameter(self, ty)),
            });
        }
        let is_active = match isa.0 {
            _ if !is_masked => term(1),
            'e' => {
                let (each, ty) = (
                    capacity(self, characteristic).min(lanes),
                    if size(self, characteristic) == 1 { Type::ULONG } else { Type::UINT },
                );
                let shift = |op, value: Term, by: Term| Term::Binary(op, Box::new([value, by]));
                let words = (0..lanes / each).map(|index| {
                    let word = term(parameter(self, ty)).to(Type::ULONG);
                    let word = if each < 64 { word % (1i128 << each) } else { word };
                    shift(ast::BinaryOp::ShiftLeft, word, term(i128::from(index * each)))
                });
                shift(ast::BinaryOp::ShiftRight, words.reduce(|all, word| all + word)?, term(lane)) % 2
            }
            _ => {
                let bits = self.pointer_to(crate::types::integer_of_size(size(self, characteristic), true)?);
                gathered(self, characteristic, &mut parameter).address().to(bits).pointee()
            }
        };
        let symbol = self.unit[function].linkage.symbol.unwrap_or(variant.name);
        name = format!("{name}_{}", self.name(symbol));
        if defined.contains(&name) {
            return Some(());
        }
        if self.unit[function].body.is_none() || self.unit[function].attributes.inline_only {
            // The vectoriser passes each operand as one whole register of its own type.
            let vectors = typed().filter(|(_, passed)| passed.0 == Passing::Vector).map(|(ty, _)| ty);
            let fits = |ty| {
                matches!(self.kind(ty), TypeKind::Int(_) | TypeKind::Float(_))
                    && lanes <= capacity(self, ty)
                    && lanes * size(self, ty) >= 16
            };
            if vectors.chain(returned.map(|_| signature.result)).all(fits)
                && signature.parameters.iter().all(|&ty| self.lane_type(ty).is_some())
            {
                let result = returned
                    .map_or(Type::VOID, |ty| self.unit.types.intern(TypeKind::Vector(ty, lanes as u16)));
                let id = self.define_function(&name, result, parameters, Vec::new(), span);
                let declared = &mut self.unit.functions[id];
                (declared.body, declared.linkage.external) = (None, true);
                self.unit.functions[function].attributes.vector_variants.push(id);
                defined.push(name);
            }
            return Some(());
        }

        let argument = |(value, &(passing, _)): (&Term, &(Passing, _))| match passing {
            Passing::Linear(step) => value.clone() + term(lane) * step,
            Passing::LinearBy(index) => value.clone() + term(lane) * values[index].clone(),
            _ => value.clone(),
        };
        let arguments = values
            .iter()
            .zip(&variant.parameters)
            .zip(&signature.parameters)
            .map(|(it, &ty)| argument(it).to(ty));
        let call = Term::Call(Box::new(self.function_term(function, span)), arguments.collect());
        let result = returned.map(|ty| {
            let vector = self.unit.types.intern(TypeKind::Vector(ty, lanes as u16));
            (self.storage(vector, &mut steps, span), ty, vector)
        });
        let each = match result {
            Some((result, ty, _)) => {
                let (base, index) = (self.built_place(term(result), span), self.built(term(lane), span));
                term(self.add(ExprKind::Lane { base, index }, ty, span)).set(call)
            }
            None => Step::Do(call),
        };
        let (nest, body) = (
            vec![self.counting_loop(lane, term(i128::from(lanes)), span)],
            self.statement_of(is_active.then(vec![each]), span),
        );
        let levels = Levels { lane: true, ..Levels::default() };
        steps.push(Step::construct(Construct::Loop(Loop {
            levels,
            ..Loop::sequential(Language::OpenMp, nest, body)
        })));
        steps.extend(
            result.map(|(result, ..)| Step::Kind(StmtKind::Return(Some(self.built(term(result), span))))),
        );
        let id = self.define_function(
            &name,
            result.map_or(Type::VOID, |result| result.2),
            parameters,
            steps,
            span,
        );
        let (linkage, target) = (self.unit[function].linkage.clone(), self.intern(isa.1));
        self.unit.functions[id].linkage = ast::Linkage { symbol: None, alias: None, ..linkage };
        self.unit.functions[id].attributes.target = Some(target);
        self.function_facts[id].has_external_declaration = true;
        defined.push(name);
        Some(())
    }
}
