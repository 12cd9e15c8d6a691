//! What offloaded regions reach through calls and pointers. This runs when the whole file has been read,
//! since a function may be defined after the region that calls it.

use ast::directive::{Capture, Construct, MapKind, Offload};
use ast::shapes::named_variable;
use ast::{ExprId, ExprKind, FunctionId, Node, Qualifiers, StmtId, StmtKind, Storage, Type, VariableId};
use hashbrown::{HashMap, HashSet};
use source::{Diagnostic, Span};

use crate::constant::called_function;
use crate::directive::mapping::moving;
use crate::directive::uses::{Mark, Uses};
use crate::parser::Parser;
use crate::scope::Entity;

/// `acc_device_not_host`
const NOT_HOST: i128 = 4;

/// What one function's own body mentions.
#[derive(Default)]
struct Mentions {
    functions: Vec<FunctionId>,
    /// Static variables, each with whether it may be written.
    statics: Vec<(VariableId, Span, bool)>,
}

type Known = HashMap<FunctionId, Mentions>;

impl Parser<'_> {
    pub(crate) fn finish_device_code(&mut self) {
        if let Some((span, _)) = self.regions.declarations.ranges.pop() {
            self.error(span, "this 'declare target' has no 'end declare target'");
        }
        if let Some(routine) = self.regions.declarations.next_routine.take() {
            self.apply_routine(routine, None);
        }
        self.check_routine_calls();
        self.follow_initial_values();
        let declarations = &self.regions.declarations;
        let has_device_code = declarations.first_construct.is_some() || !declarations.routines.is_empty();
        if self.diagnostics.has_errors() || (!has_device_code && declarations.groupprivate.is_empty()) {
            return;
        }
        let (bound, mut known) = (self.bound_functions(), Known::new());
        for function in self.unit.functions.keys() {
            let Some(body) = self.unit[function].body.as_ref().map(|body| body.statement) else { continue };
            if self.unit[function].linkage.device {
                self.rebind(body, &bound, true);
            }
            let statement = self.with_group_copies(body);
            self.unit.functions[function].body.iter_mut().for_each(|body| body.statement = statement);
        }
        for statement in self.unit.stmts.keys() {
            if let Some(Construct::Offload(offload)) = self.construct_mut(statement) {
                let mut offload = offload.clone();
                self.rebind(offload.body, &bound, false);
                self.complete(&mut offload, &mut known);
                self.unit.stmts[statement].kind = StmtKind::Directive(Box::new(Construct::Offload(offload)));
            }
        }
    }

    /// The function that `bind` puts in the place of each routine that has the clause.
    fn bound_functions(&mut self) -> HashMap<FunctionId, FunctionId> {
        let mut bound = HashMap::new();
        for function in self.unit.functions.keys() {
            let routine = self.regions.declarations.routines.get(&function);
            let Some((name, span)) = routine.and_then(|routine| routine.bound) else { continue };
            let ty = self.unit[function].ty;
            let other = self.library_function(name, ty, span);
            if !self.compatible(self.unit[other].ty, ty) {
                let message =
                    format!("'{}' must have the type of the routine, {}", self.name(name), self.quote(ty));
                self.report(
                    Diagnostic::error(span, message).label(self.unit[other].span, "it is declared here"),
                );
            }
            self.put_on_devices(Entity::Function(other));
            bound.insert(function, other);
        }
        bound
    }

    /// Makes the calls in some code go to bound functions. The host calls routines too, so those ask where they are.
    fn rebind(&mut self, body: StmtId, bound: &HashMap<FunctionId, FunctionId>, asks: bool) {
        let mut calls = Vec::new();
        self.unit.walk(Node::Stmt(body), &mut |node| {
            if let Node::Expr(id) = node
                && let ExprKind::Call { callee, arguments } = self.unit[id].kind
                && let Some(&other) =
                    called_function(&self.unit, callee).and_then(|function| bound.get(&function))
            {
                calls.push((id, callee, arguments, other));
            }
            !bound.is_empty()
        });
        for (call, callee, arguments, other) in calls {
            let ast::Expr { kind, ty, span } = self.unit[call];
            let place = self.add(ExprKind::Function(other), self.unit[other].ty, span);
            let callee = self.add(ExprKind::AddressOf(place), self.unit[callee].ty, span);
            let mut on_device = ExprKind::Call { callee, arguments };
            if asks {
                let not_host = self.long(NOT_HOST, span);
                let condition = self.routine_call("acc_on_device", &[not_host], Type::INT, span);
                let (then, otherwise) = (self.add(on_device, ty, span), self.add(kind, ty, span));
                on_device = ExprKind::Conditional { condition, then, otherwise };
            }
            self.unit.exprs[call].kind = on_device;
        }
    }

    fn mentions(&self, body: StmtId) -> Mentions {
        let mut functions = Vec::new();
        self.unit.walk(Node::Stmt(body), &mut |node| {
            if let Node::Expr(id) = node
                && let ExprKind::Function(function) = self.unit[id].kind
            {
                functions.push(function);
            }
            true
        });
        let uses = Uses::of(&self.unit, Node::Stmt(body), Mark::NEVER);
        let statics =
            uses.iter().filter(|used| matches!(self.unit[used.variable].storage, Storage::Static(_)));
        Mentions {
            functions,
            statics: statics.filter_map(|used| Some((used.variable, used.free?, used.written))).collect(),
        }
    }

    /// The static variables of the functions that some code may call.
    fn statics_of_callees(
        &self,
        mut pending: Vec<FunctionId>,
        known: &mut Known,
    ) -> Vec<(VariableId, Span, bool)> {
        let (mut seen, mut statics) = (HashSet::new(), Vec::new());
        while let Some(function) = pending.pop() {
            if let Some(body) = self.unit[function].body.as_ref().filter(|_| seen.insert(function)) {
                let mentions = known.entry(function).or_insert_with(|| self.mentions(body.statement));
                pending.extend(&mentions.functions);
                statics.extend(&mentions.statics);
            }
        }
        statics
    }

    fn complete(&mut self, offload: &mut Offload, known: &mut Known) {
        self.map_base_pointers(&mut offload.maps);
        let own = self.mentions(offload.body);
        for (variable, ..) in own.statics {
            if offload.captures.iter().all(|&(captured, _)| captured != variable) {
                self.put_on_devices(Entity::Variable(variable));
            }
        }
        for (variable, span, is_written) in self.statics_of_callees(own.functions, known) {
            let (ty, is_whole) = (self.unit[variable].ty, |map: &ast::directive::Map| {
                map.item.variable == variable
                    && !map.kind.implicit
                    && ast::shapes::home(&self.unit, &map.item) == Some((variable, false))
            });
            let has_value = matches!(&self.unit[variable].storage, Storage::Static(data) if matches!(data.definition, ast::Definition::Data(_)));
            let is_constant = has_value && self.unit.types.innermost_element(ty).is(Qualifiers::CONST);
            if is_constant
                || self.is_on_every_device(variable)
                || self.is_threadprivate(variable)
                || !self.is_complete(ty)
            {
                continue;
            }
            if !self.variable_facts[variable].has_linkage {
                self.put_on_devices(Entity::Variable(variable));
            } else if !offload.maps.iter().any(is_whole) {
                self.map_implicitly(&mut offload.maps, variable, span, moving(true, is_written));
                if self.capture_by_value(variable) == Capture::Pointer && !is_written {
                    let item = self.whole_item(variable, span);
                    offload.maps.push(self.attachment(item.base, &item));
                }
            }
        }
        self.attach_members(offload);
    }

    /// Attaches the pointers that a region only reads in the structs that it maps implicitly, in case what
    /// they point to is present.
    fn attach_members(&mut self, offload: &mut Offload) {
        let is_whole = |variable| {
            let is_it =
                |map: &ast::directive::Map| named_variable(&self.unit, map.item.base) == Some(variable);
            offload
                .maps
                .iter()
                .any(|map| is_it(map) && map.kind == MapKind { implicit: true, ..moving(true, true) })
        };
        let member = |place: ExprId| match self.unit[place].kind {
            ExprKind::Member { base, field } => named_variable(&self.unit, base).zip(Some(field)),
            _ => None,
        };
        let (mut read, mut changed, mut replaced) = (Vec::new(), HashSet::new(), HashSet::new());
        self.unit.walk(Node::Stmt(offload.body), &mut |node| {
            let Node::Expr(id) = node else { return true };
            match self.unit[id].kind {
                ExprKind::Load(place) if self.is_pointer(self.unit[id].ty) => {
                    read.extend(member(place).filter(|&(variable, _)| is_whole(variable)).zip(Some(place)));
                }
                ExprKind::Assign { target, .. }
                | ExprKind::Update { target, .. }
                | ExprKind::AddressOf(target) => {
                    changed.extend(member(target));
                    replaced.extend(named_variable(&self.unit, target));
                }
                _ => {}
            }
            true
        });
        for (key @ (variable, _), place) in read {
            let is_struct =
                self.unit.types.record(self.unit[variable].ty).is_some_and(|record| !record.is_union);
            let is_data =
                self.unit.types.pointee(self.unit[place].ty).is_some_and(|to| !self.is_function(to));
            if is_struct && is_data && !replaced.contains(&variable) && changed.insert(key) {
                let item = self.whole_item(variable, self.unit[place].span);
                offload.maps.push(self.attachment(place, &item));
            }
        }
    }
}
