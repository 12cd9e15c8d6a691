//! What a loop reads and writes in memory, with its subscripts as polynomials.

use ast::directive::{CanonicalLoop, Construct};
use ast::shapes::{named_variable, same};
use ast::{
    ArrayLength, BinaryOp, Builtin, CompareOp, ExprId, ExprKind, Initializer, Node, Qualifiers, StmtId,
    StmtKind,
};
use ast::{Storage, Type, TypeKind, UnaryOp, Unit, VariableId};
use hashbrown::{HashMap, HashSet};
use source::Span;

use super::polynomial::{Polynomial, Symbol};
use super::{Facts, Obstacle};
use crate::constant::called_function;
use crate::directive::sharing::listed;

pub enum Meaning {
    /// With its least and greatest values, where those are known.
    Counter(Option<[Polynomial; 2]>),
    /// An integer or pointer expression that can be evaluated before the loop.
    Invariant(ExprId),
    /// The hidden length of a variable-length array.
    Length(VariableId),
    Address(VariableId),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Base {
    /// A variable, and the symbol for its address.
    Object(VariableId, Symbol),
    /// What an invariant pointer points to.
    Pointer(Symbol),
    Unknown,
}

#[derive(Clone)]
pub struct Access {
    pub base: Base,
    /// Outermost first: each subscript, if it is known, and its stride in bytes. A member is a subscript too.
    pub subscripts: Vec<(Option<Polynomial>, Option<Polynomial>)>,
    pub size: i64,
    pub is_write: bool,
    /// It is of a scalar that each iteration is to have a copy of, which only a pointer can upset.
    pub is_private: bool,
    pub place: ExprId,
    pub span: Span,
}

impl Access {
    /// From the base, in bytes.
    pub fn offset(&self) -> Option<Polynomial> {
        self.subscripts.iter().try_fold(Polynomial::default(), |sum, (index, stride)| {
            sum.plus(&index.as_ref()?.times(stride.as_ref()?)?)
        })
    }
}

/// The loop's own counter is symbol 0, and an inner loop's comes after those that its bounds use.
pub struct Accesses {
    pub symbols: Vec<Meaning>,
    /// The least distance between two values of the loop's counter.
    pub step: i64,
    pub list: Vec<Access>,
    /// Values that have to lie in a range for the polynomials to be right.
    pub ranges: Vec<(Polynomial, i64, i64)>,
}

pub struct Collector<'c> {
    unit: &'c Unit,
    facts: &'c Facts<'c>,
    /// How often the loop assigns each scalar, or none if it also takes its address.
    changed: HashMap<VariableId, Option<u32>>,
    /// The variables that each iteration has to itself.
    own: HashSet<VariableId>,
    values: HashMap<VariableId, Polynomial>,
    /// The pointers that every iteration dereferences.
    dereferenced: HashSet<VariableId>,
    is_certain: bool,
    found: Accesses,
    obstacle: Option<Obstacle>,
}

impl<'c> Collector<'c> {
    /// `own` are the variables that clauses or the analysis of scalars make private.
    pub fn run(
        facts: &'c Facts<'c>,
        level: &CanonicalLoop,
        body: StmtId,
        own: HashSet<VariableId>,
    ) -> Result<Accesses, Obstacle> {
        let (unit, mut changed) = (facts.unit, HashMap::new());
        unit.walk(Node::Stmt(body), &mut |node| {
            match node {
                Node::Expr(expr) => match unit[expr].kind {
                    ExprKind::Assign { target, .. } | ExprKind::Update { target, .. }
                        if let Some(variable) = named_variable(unit, target) =>
                    {
                        let count = changed.entry(variable).or_insert(Some(0));
                        *count = count.map(|count| count + 1);
                    }
                    ExprKind::AddressOf(place) if let Some(variable) = named_variable(unit, place) => {
                        _ = changed.insert(variable, None)
                    }
                    _ => {}
                },
                Node::Stmt(_) => {}
            }
            true
        });
        let step = if let ExprKind::Constant(bits) = unit[level.step].kind {
            (bits.get() as i64).saturating_abs()
        } else {
            1
        };
        let found =
            Accesses { step, symbols: vec![Meaning::Counter(None)], list: Vec::new(), ranges: Vec::new() };
        let mut this = Collector {
            unit,
            facts,
            changed,
            own,
            values: HashMap::new(),
            dereferenced: HashSet::new(),
            is_certain: true,
            found,
            obstacle: None,
        };
        this.own.insert(level.counter);
        [level.start, level.bound, level.step].into_iter().for_each(|bound| this.expr(bound));
        this.found.symbols[0] = Meaning::Counter(this.range_of(level));
        this.values.extend(
            unit.types.integer(unit[level.counter].ty).map(|_| (level.counter, Polynomial::symbol(0))),
        );
        this.statement(body);
        this.obstacle.map_or(Ok(this.found), Err)
    }

    fn refuse(&mut self, span: Span, why: impl Into<String>) {
        self.obstacle.get_or_insert(Obstacle { span, why: why.into() });
    }

    fn uncertain(&mut self, inside: impl FnOnce(&mut Self)) {
        let (outer, values) = (std::mem::replace(&mut self.is_certain, false), self.values.clone());
        inside(self);
        (self.is_certain, self.values) = (outer, values);
    }

    fn children(&mut self, root: Node) {
        let (unit, mut is_root) = (self.unit, true);
        unit.walk(root, &mut |node| {
            match node {
                _ if is_root => {}
                Node::Expr(expr) => self.expr(expr),
                Node::Stmt(statement) => self.statement(statement),
            }
            std::mem::take(&mut is_root)
        });
    }

    fn statement(&mut self, id: StmtId) {
        let (unit, span) = (self.unit, self.unit[id].span);
        match &unit[id].kind {
            _ if let Some((level, body)) = self.facts.plain_loops.get(&id) => {
                self.own.insert(level.counter);
                self.inner_loops(std::slice::from_ref(level), *body);
            }
            StmtKind::Directive(construct) if let Construct::Loop(nest) = &**construct => {
                let fresh: Vec<_> =
                    listed(&nest.sharing).filter(|&variable| self.own.insert(variable)).collect();
                self.own.extend(nest.nest.iter().map(|level| level.counter));
                self.inner_loops(&nest.nest, nest.body);
                fresh.iter().for_each(|variable| _ = self.own.remove(variable));
                for reduction in &nest.sharing.reductions {
                    self.access(reduction.item.base, true, !reduction.item.section.is_empty());
                }
            }
            StmtKind::Declare(variable) => {
                self.own
                    .extend((!matches!(unit[*variable].storage, Storage::Static(_))).then_some(*variable));
                self.children(Node::Stmt(id));
                if let Storage::Automatic(ast::Automatic {
                    initializer: Some(Initializer::Value(value)),
                    ..
                }) = unit[*variable].storage
                {
                    self.define(*variable, value, 0);
                }
            }
            StmtKind::Expr(expr) => {
                self.expr(*expr);
                if let ExprKind::Assign { target, value } = unit[*expr].kind
                    && let Some(variable) = named_variable(unit, target)
                {
                    self.define(variable, value, 1);
                }
            }
            StmtKind::If { condition, then, otherwise } => {
                self.expr(*condition);
                [Some(*then), *otherwise]
                    .into_iter()
                    .flatten()
                    .for_each(|arm| self.uncertain(|this| this.statement(arm)));
            }
            StmtKind::Loop { .. } => self.uncertain(|this| this.children(Node::Stmt(id))),
            StmtKind::Switch { .. } => self.uncertain(|this| {
                // A case may skip a definition.
                let changed = std::mem::replace(&mut this.changed, HashMap::new());
                this.changed = changed.keys().map(|&variable| (variable, None)).collect();
                this.children(Node::Stmt(id));
                this.changed = changed;
            }),
            StmtKind::Continue | StmtKind::Break => self.is_certain = false,
            StmtKind::Empty | StmtKind::Block(_) | StmtKind::Case(..) | StmtKind::Default => {
                self.children(Node::Stmt(id))
            }
            StmtKind::Directive(_) => self.refuse(span, "it holds a directive that is no 'loop'"),
            _ => self.refuse(span, "it holds a jump, a label or assembly code"),
        }
    }

    /// Lets later subscripts see through a variable that is set only here.
    fn define(&mut self, variable: VariableId, value: ExprId, assignments: u32) {
        if self.changed.get(&variable).copied().unwrap_or(Some(0)) == Some(assignments)
            && self.own.contains(&variable)
        {
            let polynomial = self.polynomial(value);
            self.values.extend(polynomial.map(|polynomial| (variable, polynomial)));
        }
    }

    fn inner_loops(&mut self, levels: &[CanonicalLoop], body: StmtId) {
        levels
            .iter()
            .flat_map(|level| [level.start, level.bound, level.step])
            .for_each(|bound| self.expr(bound));
        self.uncertain(|this| {
            for level in levels {
                // The bound is read again in each iteration, so it must not be one that the body sets.
                let range = this.range_of(level).filter(|_| this.changed.get(&level.counter) != Some(&None));
                let is_known = range.is_some();
                this.found.symbols.push(Meaning::Counter(range));
                this.values.remove(&level.counter);
                this.values.extend(
                    is_known.then(|| (level.counter, Polynomial::symbol(this.found.symbols.len() - 1))),
                );
            }
            this.statement(body);
        });
    }

    fn range_of(&mut self, level: &CanonicalLoop) -> Option<[Polynomial; 2]> {
        // A counter that is narrower than `int` wraps.
        self.unit.types.integer(self.unit[level.counter].ty).filter(|integer| integer.bits >= 32)?;
        let (start, bound) = (self.polynomial(level.start)?, self.polynomial(level.bound)?);
        Some(match (level.test, self.polynomial(level.step)?.as_constant()?.signum()) {
            (CompareOp::LessEqual, 1) => [start, bound],
            (CompareOp::GreaterEqual, -1) => [bound, start],
            (CompareOp::Less | CompareOp::NotEqual, 1) => [start, bound.offset(-1)?],
            (CompareOp::Greater | CompareOp::NotEqual, -1) => [bound.offset(1)?, start],
            _ => return None,
        })
    }

    fn expr(&mut self, id: ExprId) {
        let (unit, span) = (self.unit, self.unit[id].span);
        match unit[id].kind {
            ExprKind::Load(place) => self.access(place, false, false),
            ExprKind::Assign { target, value: other } | ExprKind::Update { target, operand: other, .. } => {
                self.expr(other);
                self.access(target, true, false);
            }
            ExprKind::And(first, second) | ExprKind::Or(first, second) => {
                self.expr(first);
                self.uncertain(|this| this.expr(second));
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.expr(condition);
                [then, otherwise].into_iter().for_each(|arm| self.uncertain(|this| this.expr(arm)));
            }
            ExprKind::Call { callee, .. }
                if !called_function(unit, callee).is_some_and(|function| self.facts.is_pure(function)) =>
            {
                let name = called_function(unit, callee)
                    .map_or("a function through a pointer".into(), |function| {
                        format!("'{}'", self.facts.names.get(unit[function].name))
                    });
                self.refuse(span, format!("it calls {name}, which may have effects"));
            }
            ExprKind::Builtin { builtin, .. } if !is_pure_builtin(builtin) => {
                self.refuse(span, "it uses a builtin that has effects")
            }
            ExprKind::Let { variable, .. } | ExprKind::CompoundLiteral(variable) => {
                self.own.insert(variable);
                self.children(Node::Expr(id));
            }
            ExprKind::Statements { .. } => self.uncertain(|this| this.children(Node::Expr(id))),
            _ => self.children(Node::Expr(id)),
        }
    }

    /// Records an access to a place, or to some of its elements.
    fn access(&mut self, place: ExprId, is_write: bool, is_section: bool) {
        let (unit, span) = (self.unit, self.unit[place].span);
        self.expr(place);
        if unit[place].ty.is(Qualifiers::VOLATILE) || unit[place].ty.is(Qualifiers::ATOMIC) {
            return self.refuse(span, "it uses a volatile or atomic object");
        }
        let size = unit.types.size_of(unit[place].ty).unwrap_or(0) as i64;
        let mut access = Access {
            base: Base::Unknown,
            subscripts: Vec::new(),
            size,
            is_write,
            is_private: false,
            place,
            span,
        };
        let is_tracked = self.locate(place, &mut access);
        if is_section {
            access.base = Base::Unknown;
        }
        // Scalars have an analysis of their own.
        let is_scalar = named_variable(unit, place).is_some()
            && unit.types.record(unit[place].ty).is_none()
            && !is_section;
        if (is_tracked || is_section) && !is_scalar {
            self.found.list.push(access);
        }
    }

    /// Fills in the base and the subscripts. Returns false for storage that no two iterations share.
    fn locate(&mut self, place: ExprId, access: &mut Access) -> bool {
        let unit = self.unit;
        match unit[place].kind {
            ExprKind::Variable(variable) if self.own.contains(&variable) => return false,
            ExprKind::Variable(variable) => access.base = Base::Object(variable, self.address_of(variable)),
            ExprKind::Member { base, field } => {
                let is_tracked = self.locate(base, access);
                let record = unit.types.record(unit[base].ty).expect("members are in records");
                let field = &record.fields[field as usize];
                // Members of a union, and bit-fields, share bytes with their neighbours.
                if record.is_union || field.bits.is_some() {
                    access.size = access.size.max(record.size as i64);
                    access.subscripts.push((Polynomial::constant(0), Polynomial::constant(0)));
                    access.base =
                        if unit.types.size_of(field.ty).is_some() { access.base } else { Base::Unknown };
                } else {
                    access
                        .subscripts
                        .push((Polynomial::constant(field.offset as i64), Polynomial::constant(1)));
                }
                return is_tracked;
            }
            ExprKind::Part { base, .. } | ExprKind::Lane { base, .. } => {
                access.size = unit.types.size_of(unit[base].ty).unwrap_or(0) as i64;
                return self.locate(base, access);
            }
            ExprKind::Deref(pointer) => {
                let (mut pointer, mut index) = (pointer, Polynomial::constant(0));
                while let ExprKind::PointerAdd { pointer: inner, index: more, subtract } = unit[pointer].kind
                {
                    let more =
                        self.polynomial(more).and_then(|more| more.scaled(if subtract { -1 } else { 1 }));
                    (pointer, index) = (inner, index.zip(more).and_then(|(index, more)| index.plus(&more)));
                }
                let is_tracked = match unit[pointer].kind {
                    ExprKind::AddressOf(array) if matches!(unit.types.kind(unit[array].ty), TypeKind::Array(element, _) if element == unit[place].ty) => {
                        self.locate(array, access)
                    }
                    _ => {
                        let variable = ast::shapes::loaded_place(unit, pointer)
                            .and_then(|place| named_variable(unit, place));
                        self.dereferenced.extend(variable.filter(|_| self.is_certain));
                        access.base = self.invariant(pointer).map_or(Base::Unknown, Base::Pointer);
                        !variable.is_some_and(|variable| self.facts.private_sections.contains(&variable))
                    }
                };
                access.subscripts.push((index, self.size_of(unit[place].ty)));
                return is_tracked;
            }
            _ => return false,
        }
        true
    }

    fn symbol_for(&mut self, is_it: impl Fn(&Meaning) -> bool, meaning: Meaning) -> Symbol {
        self.found.symbols.iter().position(is_it).unwrap_or_else(|| {
            self.found.symbols.push(meaning);
            self.found.symbols.len() - 1
        })
    }

    fn address_of(&mut self, variable: VariableId) -> Symbol {
        self.symbol_for(
            |known| matches!(known, Meaning::Address(other) if *other == variable),
            Meaning::Address(variable),
        )
    }

    fn size_of(&mut self, ty: Type) -> Option<Polynomial> {
        let length = match (self.unit.types.size_of(ty), self.unit.types.kind(ty)) {
            (Some(size), _) => return Polynomial::constant(size.try_into().ok()?),
            (None, TypeKind::Array(_, ArrayLength::Fixed(length))) => {
                Polynomial::constant(length.try_into().ok()?)?
            }
            (None, TypeKind::Array(_, ArrayLength::Variable(length))) if !self.own.contains(&length) => {
                Polynomial::symbol(self.symbol_for(
                    |known| matches!(known, Meaning::Length(other) if *other == length),
                    Meaning::Length(length),
                ))
            }
            _ => return None,
        };
        let TypeKind::Array(element, _) = self.unit.types.kind(ty) else { return None };
        length.times(&self.size_of(element)?)
    }

    /// The symbol for a value that the loop does not change and that is safe to compute before it. Memory
    /// that it reads is among the accesses, so a write that might change it stops the loop anyway.
    fn invariant(&mut self, expr: ExprId) -> Option<Symbol> {
        let (unit, mut holds) = (self.unit, true);
        unit.walk(Node::Expr(expr), &mut |node| {
            let Node::Expr(id) = node else { return false };
            holds &= match unit[id].kind {
                ExprKind::Variable(variable) => !self.own.contains(&variable) && (!self.changed.contains_key(&variable) || unit.types.record(unit[variable].ty).is_some()),
                ExprKind::Deref(pointer) => ast::shapes::loaded_place(unit, pointer).and_then(|place| named_variable(unit, place)).is_some_and(|variable| self.dereferenced.contains(&variable)),
                ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => matches!(unit[divisor].kind, ExprKind::Constant(bits) if (1..1 << 31).contains(&bits.get())),
                ExprKind::Constant(_) | ExprKind::Load(_) | ExprKind::Member { .. } | ExprKind::Convert(_) | ExprKind::Cast(_) => true,
                ExprKind::Binary(..) | ExprKind::Unary(..) | ExprKind::Compare(..) | ExprKind::Conditional { .. } | ExprKind::PointerAdd { .. } => true,
                _ => false,
            };
            holds
        });
        holds.then(|| {
            self.symbol_for(
                |known| matches!(known, Meaning::Invariant(other) if same(unit, *other, expr)),
                Meaning::Invariant(expr),
            )
        })
    }

    /// The exact value of an integer expression.
    fn polynomial(&mut self, expr: ExprId) -> Option<Polynomial> {
        let unit = self.unit;
        let integer = unit.types.integer(unit[expr].ty).filter(|integer| integer.bits <= 64)?;
        let (value, may_wrap) = match unit[expr].kind {
            ExprKind::Constant(bits) => {
                return Polynomial::constant(crate::constant::wrap(bits.get() as i128, integer) as i64);
            }
            ExprKind::Load(place)
                if let Some(known) =
                    named_variable(unit, place).and_then(|variable| self.values.get(&variable)) =>
            {
                return Some(known.clone());
            }
            ExprKind::Convert(inner) | ExprKind::Cast(inner)
                if let Some(from) = unit.types.integer(unit[inner].ty).filter(|_| integer.bits > 1) =>
            {
                (
                    self.polynomial(inner),
                    if from.signed == integer.signed {
                        from.bits > integer.bits
                    } else {
                        from.signed || from.bits >= integer.bits
                    },
                )
            }
            ExprKind::Unary(UnaryOp::Negate, inner) => {
                (self.polynomial(inner).and_then(|inner| inner.scaled(-1)), !integer.signed)
            }
            ExprKind::Binary(
                op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::ShiftLeft),
                a,
                b,
            ) => {
                let value = self.polynomial(a).zip(self.polynomial(b)).and_then(|(a, b)| match op {
                    BinaryOp::Add => a.plus(&b),
                    BinaryOp::Subtract => a.minus(&b),
                    BinaryOp::Multiply => a.times(&b),
                    _ => a.scaled(1 << b.as_constant().filter(|shift| (0..31).contains(shift))?),
                });
                (value, !integer.signed)
            }
            _ => (None, false),
        };
        let Some(value) = value else { return self.invariant(expr).map(Polynomial::symbol) };
        // Addresses wrap as 64-bit values do.
        if may_wrap && integer.bits < 64 {
            let least = if integer.signed { -(1 << (integer.bits - 1)) } else { 0 };
            self.found.ranges.push((value.clone(), least, least + (1 << integer.bits) - 1));
        }
        Some(value)
    }
}

pub fn is_pure_builtin(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        Expect | IsConstant | Bits(_) | FloatClass(_) | SignBit | Unordered | Complex | Prefetch { .. }
    )
}
