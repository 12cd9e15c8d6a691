//! The device and data side of both languages, beyond the plain clauses of `mapping`.
//!
//! | File | Its job |
//! |---|---|
//! | `types` | `device_type` groups, and `init`, `shutdown` and `set` |
//! | `checks` | OpenACC's restrictions that the tables cannot state |
//! | `queues` | `async` and `wait` |
//! | `declared` | `acc declare`, `declare target`, `groupprivate` and `requires` |
//! | `routines` | `acc routine` |
//! | `deep` | Items that stand for more than one stretch of storage |
//! | `mappers` | `declare mapper` |
//! | `addresses` | `host_data`, `use_device_ptr` and `use_device_addr` |
//! | `target` | `target` and the data directives as tasks |
//! | `interop` | `omp interop` |
//! | `reach` | What regions reach through calls and pointers, once the whole file is known |

mod addresses;
mod checks;
mod declared;
mod deep;
mod interop;
mod mappers;
mod queues;
mod reach;
mod routines;
mod target;
mod types;

use ast::{ExprId, ExprKind, FunctionId, Initializer, Signature, StmtId, StmtKind, Type, VariableId};
use directives::Leaf;
use hashbrown::{HashMap, HashSet};
use preprocess::TokenKind;
use source::Span;

pub(super) use self::routines::Level;
pub(super) use self::types::DeviceType;
use super::clause::Argument;
use super::header::Header;
use crate::parser::Parser;

/// What the declarative directives so far have said.
#[derive(Default)]
pub(crate) struct Declarations {
    /// The open `declare target` ranges, each with whether devices get what it declares.
    ranges: Vec<(Span, bool)>,
    /// The variables of `link` clauses, which are mapped even if they are scalars.
    links: HashSet<VariableId>,
    pub(super) groupprivate: HashSet<VariableId>,
    /// The variables of `declare target` whose initial values have not been looked at.
    unfollowed: Vec<VariableId>,
    data: Vec<declared::Data>,
    routines: HashMap<FunctionId, routines::Routine>,
    /// For the function that is declared next.
    next_routine: Option<routines::Routine>,
    enclosing: checks::Enclosing,
    /// A region may hand work back to the host.
    pub(super) has_reverse_offload: bool,
    mappers: Vec<mappers::Mapper>,
    pub(super) shares_memory: bool,
    pub(super) atomic_order: Option<ast::directive::MemoryOrder>,
    /// The first device construct, which no `requires` may follow.
    pub(super) first_construct: Option<Span>,
}

impl Parser<'_> {
    /// The argument of a directive, if it has a grammar of its own that is read here.
    pub(super) fn device_directive_argument(&mut self, leaf: Leaf) -> Option<Option<Argument>> {
        Some(match leaf {
            Leaf::AccWait => self.directive_parentheses(Self::awaited_queues),
            Leaf::AccCache => self.directive_parentheses(Self::cached_items),
            Leaf::OmpDeclareMapper => self.directive_parentheses(Self::mapper_argument),
            Leaf::OmpDeclareTarget => self.directive_parentheses(Self::declared_names),
            _ => return None,
        })
    }

    /// As [`Self::device_directive_argument`], for a clause, inside its parentheses.
    pub(super) fn device_clause_argument(&mut self, kind: directives::Clause) -> Option<Option<Argument>> {
        use directives::Clause::*;
        Some(match kind {
            AccWaitFor => self.awaited_queues(),
            AccDeviceType => self.device_types(),
            AccBind => self.bound_name(),
            OmpEnter => self.declared_names(),
            _ => return None,
        })
    }

    /// Acts on a declarative directive. The scope's own data region is a statement.
    pub(super) fn device_declaration(&mut self, header: &mut Header) -> Option<StmtId> {
        match header.directive.outermost() {
            Leaf::AccRoutine => self.routine(header),
            Leaf::AccDeclare => return self.acc_declare(header),
            Leaf::OmpDeclareTarget | Leaf::OmpBeginDeclareTarget => self.declare_target(header),
            Leaf::OmpEndDeclareTarget => self.end_declare_target(header),
            Leaf::OmpDeclareMapper => self.declare_mapper(header),
            Leaf::OmpGroupprivate => self.groupprivate(header),
            Leaf::OmpRequires => self.requires(header),
            _ => {}
        }
        None
    }

    /// The position of the brace that ends the current block. The file's scope has no end.
    pub(super) fn end_of_scope(&self) -> usize {
        let (start, mut depth) = (self.position(), 0usize);
        let closes = |token: &preprocess::Token| {
            depth += usize::from(token.kind == TokenKind::LeftBrace);
            token.kind == TokenKind::RightBrace
                && depth.checked_sub(1).inspect(|&less| depth = less).is_none()
        };
        let rest = if self.scopes.is_file_scope() { &[] } else { &self.tokens[start..] };
        rest.iter().position(closes).map_or(usize::MAX, |offset| start + offset)
    }

    /// A call of a routine of `openacc.h` whose parameters are all `int`.
    fn routine_call(&mut self, name: &str, arguments: &[ExprId], result: Type, span: Span) -> ExprId {
        let parameters = vec![Type::INT; arguments.len()];
        let ty = self.unit.types.function(Signature { result, parameters, variadic: false, prototype: true });
        let name = self.intern(name);
        let function = self.library_function(name, ty, span);
        let (place, pointer) = (self.add(ExprKind::Function(function), ty, span), self.pointer_to(ty));
        let callee = self.add(ExprKind::AddressOf(place), pointer, span);
        let arguments: Vec<_> = arguments.iter().map(|&argument| self.coerce(argument, Type::INT)).collect();
        let arguments = self.unit.expr_list(&arguments);
        self.add(ExprKind::Call { callee, arguments }, result, span)
    }

    pub(super) fn routine_statement(&mut self, name: &str, arguments: &[ExprId], span: Span) -> StmtId {
        let call = self.routine_call(name, arguments, Type::VOID, span);
        self.add_statement(StmtKind::Expr(call), span)
    }

    /// A variable that holds the value of a clause, so that it is evaluated once and on the host.
    pub(super) fn held_in(&mut self, value: ExprId, declarations: &mut Vec<StmtId>) -> ExprId {
        if self.fold_integer(value).is_some() {
            return value;
        }
        let (ty, span) = (self.unit[value].ty, self.unit[value].span);
        let variable = self.hidden_variable(ty, Some(Initializer::Value(value)), span);
        declarations.push(self.add_statement(StmtKind::Declare(variable), span));
        self.value_of_variable(variable, span)
    }

    pub(super) fn value_of_variable(&mut self, variable: VariableId, span: Span) -> ExprId {
        let place = self.add(ExprKind::Variable(variable), self.unit[variable].ty, span);
        self.value(place)
    }

    /// `last`, in a block after any other statements.
    pub(super) fn preceded(&mut self, mut statements: Vec<StmtId>, last: StmtId) -> StmtId {
        if statements.is_empty() {
            return last;
        }
        statements.push(last);
        let list = self.unit.stmt_list(&statements);
        self.add_statement(StmtKind::Block(list), self.unit[last].span)
    }
}
