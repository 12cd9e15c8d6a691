//! Writing the code that a directive stands for.
//!
//! Most of OpenMP is other directives and plain C in disguise. A [`Term`] or [`Step`] describes such code
//! without touching the parser, and is then checked and added to the tree as if the user had written it.

use abi::{Entry, Scalar};
use ast::directive::{Construct, Private, Reduction, Scope, Sharing};
use ast::{
    BinaryOp, CompareOp, ExprId, ExprKind, Initializer, LoopHints, Signature, StmtId, StmtKind, Storage,
    Type, UnaryOp, VariableId,
};
use source::Span;

use crate::parser::Parser;

/// A value or a place.
#[derive(Clone)]
pub(super) enum Term {
    Node(ExprId),
    Variable(VariableId),
    Long(i128),
    Binary(BinaryOp, Box<[Term; 2]>),
    Compare(CompareOp, Box<[Term; 2]>),
    And(Box<[Term; 2]>),
    Select(Box<[Term; 3]>),
    Not(Box<Term>),
    Cast(Type, Box<Term>),
    Address(Box<Term>),
    Deref(Box<Term>),
    /// Of any type, arrays too.
    Assign(Box<[Term; 2]>),
    Call(Box<Term>, Vec<Term>),
    Service(Entry, Vec<Term>),
    /// One of `omp.h`, with its result type, whether or not the program declares it.
    Routine(&'static str, Type, Vec<Term>),
}

impl From<ExprId> for Term {
    fn from(expr: ExprId) -> Term {
        Term::Node(expr)
    }
}

impl From<VariableId> for Term {
    fn from(variable: VariableId) -> Term {
        Term::Variable(variable)
    }
}

impl From<i128> for Term {
    fn from(value: i128) -> Term {
        Term::Long(value)
    }
}

pub(super) fn term(of: impl Into<Term>) -> Term {
    of.into()
}

macro_rules! arithmetic {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl<T: Into<Term>> std::ops::$name<T> for Term {
            type Output = Term;
            fn $method(self, right: T) -> Term {
                Term::Binary(BinaryOp::$op, Box::new([self, right.into()]))
            }
        }
    )*};
}
arithmetic! { Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Remainder, }

impl std::ops::Not for Term {
    type Output = Term;
    fn not(self) -> Term {
        Term::Not(Box::new(self))
    }
}

impl Term {
    pub fn compare(self, op: CompareOp, right: impl Into<Term>) -> Term {
        Term::Compare(op, Box::new([self, right.into()]))
    }

    pub fn below(self, right: impl Into<Term>) -> Term {
        self.compare(CompareOp::Less, right)
    }

    pub fn equals(self, right: impl Into<Term>) -> Term {
        self.compare(CompareOp::Equal, right)
    }

    pub fn and(self, right: impl Into<Term>) -> Term {
        Term::And(Box::new([self, right.into()]))
    }

    pub fn select(self, then: impl Into<Term>, otherwise: impl Into<Term>) -> Term {
        Term::Select(Box::new([self, then.into(), otherwise.into()]))
    }

    /// Evaluates its operands twice.
    pub fn min(self, right: impl Into<Term>) -> Term {
        let right = right.into();
        self.clone().below(right.clone()).select(self, right)
    }

    /// Evaluates its operands twice.
    pub fn max(self, right: impl Into<Term>) -> Term {
        let right = right.into();
        self.clone().below(right.clone()).select(right, self)
    }

    pub fn to(self, ty: Type) -> Term {
        Term::Cast(ty, Box::new(self))
    }

    pub fn address(self) -> Term {
        Term::Address(Box::new(self))
    }

    pub fn pointee(self) -> Term {
        Term::Deref(Box::new(self))
    }

    pub fn set(self, value: impl Into<Term>) -> Step {
        Step::Do(Term::Assign(Box::new([self, value.into()])))
    }

    pub fn then(self, steps: Vec<Step>) -> Step {
        Step::If(self, steps, Vec::new())
    }
}

/// An `int` routine without arguments.
pub(super) fn query(routine: &'static str) -> Term {
    Term::Routine(routine, Type::INT, Vec::new())
}

/// A statement.
#[derive(Clone)]
pub(super) enum Step {
    Node(StmtId),
    Kind(StmtKind),
    Do(Term),
    Declare(VariableId),
    Block(Vec<Step>),
    If(Term, Vec<Step>, Vec<Step>),
    While(Term, Vec<Step>),
    /// The canonical loop `for (long counter = start; counter < bound; counter += step)`, which declares
    /// its counter.
    For(VariableId, [Term; 3], LoopHints, Vec<Step>),
    /// A loop's body, whose `continue` goes on with the next step.
    Once(StmtId),
    /// With private copies.
    Scope(Sharing, Vec<Step>),
}

impl Step {
    pub fn construct(construct: Construct) -> Step {
        Step::Kind(StmtKind::Directive(Box::new(construct)))
    }

    /// A loop over `0..count`.
    pub fn counting(counter: VariableId, count: impl Into<Term>, body: Vec<Step>) -> Step {
        Step::For(counter, [term(0), count.into(), term(1)], LoopHints::default(), body)
    }

    pub fn with_privates(privates: Vec<Private>, body: Vec<Step>) -> Step {
        Step::Scope(Sharing { privates, ..Sharing::default() }, body)
    }

    /// The copies start as the identity, and are folded into the originals after `body`.
    pub fn reducing(reductions: &[Reduction], body: Vec<Step>) -> Step {
        Step::Scope(Sharing { reductions: reductions.to_vec(), ..Sharing::default() }, body)
    }
}

impl Parser<'_> {
    /// The term's value.
    pub(super) fn built(&mut self, term: Term, span: Span) -> ExprId {
        let expr = self.built_place(term, span);
        self.value(expr)
    }

    /// The term as a place, if it is one.
    pub(super) fn built_place(&mut self, term: Term, span: Span) -> ExprId {
        match term {
            Term::Node(expr) => expr,
            Term::Variable(variable) => self.add(ExprKind::Variable(variable), self.unit[variable].ty, span),
            Term::Long(value) => self.long(value, span),
            Term::Binary(op, operands) => {
                let [left, right] = operands.map(|operand| self.built(operand, span));
                self.binary(op, left, right, span)
            }
            Term::Compare(op, operands) => {
                let [left, right] = operands.map(|operand| self.built(operand, span));
                self.compare(op, left, right, span)
            }
            Term::And(operands) => {
                let [left, right] = operands.map(|operand| self.built(operand, span));
                self.logical(true, left, right, span)
            }
            Term::Select(operands) => {
                let [condition, then, otherwise] = operands.map(|operand| self.built(operand, span));
                self.conditional(condition, then, otherwise, span)
            }
            Term::Not(operand) => {
                let operand = self.built(*operand, span);
                self.unary(Some(UnaryOp::Not), operand, span)
            }
            Term::Cast(ty, operand) => {
                let operand = self.built(*operand, span);
                self.coerce(operand, ty)
            }
            Term::Address(place) => {
                let place = self.built_place(*place, span);
                let ty = self.pointer_to(self.type_of(place));
                self.add(ExprKind::AddressOf(place), ty, span)
            }
            Term::Deref(pointer) => {
                let pointer = self.built(*pointer, span);
                self.dereference(pointer, span)
            }
            Term::Assign(operands) => {
                let [target, value] = operands.map(|operand| self.built_place(operand, span));
                let ty = self.type_of(target).unqualified();
                let value = if self.is_array(ty) {
                    self.add(ExprKind::Load(value), ty, span)
                } else {
                    self.built(self.fitted(value, ty), span)
                };
                self.add(ExprKind::Assign { target, value }, ty, span)
            }
            Term::Call(callee, arguments) => {
                let callee = self.built(*callee, span);
                let mut arguments: Vec<_> = arguments.into_iter().map(|it| self.built(it, span)).collect();
                self.call(callee, &mut arguments, span)
            }
            Term::Service(entry, arguments) => {
                let pointer = self.pointer_to(Type::VOID);
                let ty = |scalar: &Scalar| match scalar {
                    Scalar::I32 => Type::INT,
                    Scalar::I64 => Type::LONG,
                    Scalar::Ptr => pointer,
                };
                let arguments = arguments.into_iter().zip(entry.parameters()).map(|(it, to)| it.to(ty(to)));
                let result = entry.results().first().map_or(Type::VOID, ty);
                self.built(Term::Routine(entry.symbol(), result, arguments.collect()), span)
            }
            Term::Routine(name, result, arguments) => {
                let mut arguments: Vec<_> = arguments.into_iter().map(|it| self.built(it, span)).collect();
                let parameters = arguments.iter().map(|&argument| self.type_of(argument)).collect();
                let ty = self.unit.types.function(Signature {
                    result,
                    parameters,
                    variadic: false,
                    prototype: true,
                });
                let name = self.intern(name);
                let function = self.library_function(name, ty, span);
                let callee = self.add(ExprKind::Function(function), self.unit[function].ty, span);
                self.call(callee, &mut arguments, span)
            }
        }
    }

    fn fitted(&self, value: ExprId, ty: Type) -> Term {
        if self.is_scalar(ty) { term(value).to(ty) } else { term(value) }
    }

    /// A hidden variable that `steps` declare, with the value's type.
    pub(super) fn temporary(
        &mut self,
        value: impl Into<Term>,
        steps: &mut Vec<Step>,
        span: Span,
    ) -> VariableId {
        let value = self.built(value.into(), span);
        let variable = self.hidden_variable(self.type_of(value), Some(Initializer::Value(value)), span);
        steps.push(Step::Declare(variable));
        variable
    }

    /// A hidden variable that `steps` declare without a value.
    pub(super) fn storage(&mut self, ty: Type, steps: &mut Vec<Step>, span: Span) -> VariableId {
        let ty = self.unqualified(ty);
        let variable = self.hidden_variable(ty, None, span);
        steps.push(Step::Declare(variable));
        variable
    }

    /// Has `steps` evaluate the term, and gives an expression for the result that may be used many times.
    pub(super) fn held(&mut self, value: impl Into<Term>, steps: &mut Vec<Step>, span: Span) -> ExprId {
        let value = self.built(value.into(), span);
        let ty = self.type_of(value);
        match self.fold_integer(value).filter(|_| self.is_integer(ty)) {
            Some(known) => self.integer(known, ty, span),
            None => {
                let variable = self.temporary(value, steps, span);
                self.built(term(variable), span)
            }
        }
    }

    pub(super) fn new_counter(&mut self, span: Span) -> VariableId {
        self.hidden_variable(Type::LONG, None, span)
    }

    /// One statement for all the steps.
    pub(super) fn block_of(&mut self, mut steps: Vec<Step>, span: Span) -> StmtId {
        if let Some(only) =
            (steps.len() == 1).then(|| steps.pop_if(|it| !matches!(it, Step::Declare(_)))).flatten()
        {
            return self.statement_of(only, span);
        }
        self.statement_of(Step::Block(steps), span)
    }

    /// `({ steps; value; })`
    pub(super) fn value_after(&mut self, steps: Vec<Step>, value: Term, span: Span) -> ExprId {
        let statements: Vec<_> = steps.into_iter().map(|step| self.statement_of(step, span)).collect();
        let (statements, value) = (self.unit.stmt_list(&statements), self.built(value, span));
        self.add(ExprKind::Statements { statements, value: Some(value) }, self.type_of(value), span)
    }

    pub(super) fn statement_of(&mut self, step: Step, span: Span) -> StmtId {
        let hints = LoopHints::default();
        let kind = match step {
            Step::Node(statement) => return statement,
            Step::Kind(kind) => kind,
            Step::Do(term) => StmtKind::Expr(self.built(term, span)),
            Step::Declare(variable) => StmtKind::Declare(variable),
            Step::Block(steps) => {
                let statements: Vec<_> =
                    steps.into_iter().map(|step| self.statement_of(step, span)).collect();
                StmtKind::Block(self.unit.stmt_list(&statements))
            }
            Step::If(condition, then, otherwise) => StmtKind::If {
                condition: self.built(condition, span),
                then: self.block_of(then, span),
                otherwise: (!otherwise.is_empty()).then(|| self.block_of(otherwise, span)),
            },
            Step::While(condition, body) => {
                let (condition, body) = (Some(self.built(condition, span)), self.block_of(body, span));
                StmtKind::Loop { condition, step: None, body, test_first: true, hints }
            }
            Step::Once(body) => {
                let condition = Some(self.long(0, span));
                StmtKind::Loop { condition, step: None, body, test_first: false, hints }
            }
            Step::For(counter, [start, bound, step], hints, body) => {
                let start = self.built(start.to(Type::LONG), span);
                if let Storage::Automatic(automatic) = &mut self.unit.variables[counter].storage {
                    automatic.initializer = Some(Initializer::Value(start));
                }
                let condition = Some(self.built(term(counter).below(bound), span));
                let (place, step) = (self.built_place(term(counter), span), self.built(step, span));
                let (step, body) =
                    (Some(self.update(BinaryOp::Add, place, step, false, span)), self.block_of(body, span));
                let repeat = StmtKind::Loop { condition, step, body, test_first: true, hints };
                return self
                    .statement_of(Step::Block(vec![Step::Declare(counter), Step::Kind(repeat)]), span);
            }
            Step::Scope(sharing, body) => {
                let body = self.block_of(body, span);
                if sharing.privates.is_empty() && sharing.reductions.is_empty() {
                    return body;
                }
                StmtKind::Directive(Box::new(Construct::Scope(Scope { sharing, ..Scope::around(body) })))
            }
        };
        self.add_statement(kind, span)
    }

    /// A structured block, in a form that may stand in the tree several times.
    pub(super) fn repeatable(&mut self, body: StmtId) -> StmtId {
        let mut labels = Vec::new();
        self.unit.walk(ast::Node::Stmt(body), &mut |node| {
            if let ast::Node::Stmt(id) = node
                && let StmtKind::Label(label) = self.unit[id].kind
            {
                labels.push(label);
            }
            true
        });
        if let Some(&label) = labels.iter().find(|&&label| self.unit[label].address_taken) {
            self.error(
                self.unit[label].span,
                "this directive copies the label, which therefore has no address",
            );
        }
        if labels.is_empty() {
            return body;
        }
        self.statement_of(
            Step::construct(Construct::Scope(Scope { labels, ..Scope::around(body) })),
            self.unit[body].span,
        )
    }

    /// Makes a statement that is already in the tree do something else.
    pub(super) fn replace_statement(&mut self, statement: StmtId, steps: Vec<Step>) {
        let new = self.statement_of(Step::Block(steps), self.unit[statement].span);
        self.unit.stmts[statement].kind = self.unit[new].kind.clone();
    }
}
