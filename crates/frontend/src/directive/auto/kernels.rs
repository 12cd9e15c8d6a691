//! A `kernels` region, which becomes a data region around offloaded pieces.
//!
//! Each parallel loop is a piece of its own, so that a GPU can give it the whole grid. Statements that use
//! only scalars which no device has stay on the host, and drive the pieces. Such a scalar reaches a piece by
//! value, or is copied in and out if the piece writes it.

use ast::directive::{Capture, Construct, Device, Language, Offload, Teams};
use ast::{ExprId, ExprKind, Node, StmtId, StmtKind, Storage, VariableId};
use directives::Clause::*;
use directives::Leaf;
use hashbrown::HashSet;

use super::nests::Rewriter;
use super::{Claim, first_declared, has_exit, loop_construct};
use crate::directive::header::Header;
use crate::directive::mapping::{Category, moving};
use crate::directive::openacc::Visible;
use crate::directive::uses::Uses;
use crate::parser::Parser;

/// What the pieces of a region need to know of its directive.
pub(in crate::directive) struct Kernels {
    device: Device,
    teams: Teams,
    visible: Visible,
}

impl Parser<'_> {
    /// Records what a `loop` directive says, where the analysis has a use for it.
    pub(in crate::directive) fn note_claim(&mut self, header: &Header, statement: StmtId) {
        let has = |clause| header.all().peek(&[clause]).next().is_some();
        let claim = match self.regions.acc_compute().map(|region| region.leaf) {
            _ if self.regions.is_in_nested_compute() => return,
            Some(Leaf::AccKernels) if has(AccSeq) => Claim::Sequential,
            Some(Leaf::AccKernels) if has(AccIndependent) => Claim::Independent,
            Some(Leaf::AccKernels) => Claim::Auto,
            Some(Leaf::AccParallel) if has(AccAuto) => Claim::Auto,
            _ => return,
        };
        self.regions.automatic.claims.insert(statement, claim);
    }

    /// The data region, whose body is split at the end of the file.
    pub(in crate::directive) fn kernels(&mut self, header: &Header, body: StmtId, region: usize) -> StmtId {
        let clauses = header.of(&header.leaves[..1]);
        let (mut maps, mut visible, mut items) =
            (self.explicit_maps(clauses), self.visible_for(clauses, region), Vec::new());
        let mut device = self.device(clauses, Language::OpenAcc);
        device.condition = device.condition.map(|condition| self.held_in(condition, &mut items));
        let (count, limit) = (self.single_count(clauses, AccNumGangs), clauses.value(AccVectorLength));
        // Gangs that are asked for are only a wish here, and the clauses are evaluated for their effects.
        clauses.allow(&[AccNumWorkers]);
        items.extend(count.map(|count| self.add_statement(StmtKind::Expr(count), header.span)));
        let teams = Teams {
            count: None,
            limit: limit.filter(|&limit| self.fold_integer(limit).is_some()),
            orphans: false,
        };

        visible.items.extend(maps.iter().map(|map| map.item.clone()));
        for used in Uses::of(&self.unit, Node::Stmt(body), header.start).iter() {
            let (variable, is_named) =
                (used.variable, visible.items.iter().any(|item| item.variable == used.variable));
            let Some(span) = used
                .free
                .filter(|_| self.is_captured(header, used) && !visible.device_pointers.contains(&variable))
            else {
                continue;
            };
            if is_named {
                self.map_holders(&mut maps, variable, span);
            } else {
                self.implicit_capture(&visible, &mut maps, variable, span);
            }
        }
        visible.items.extend(maps.iter().filter(|map| map.kind.implicit).map(|map| map.item.clone()));
        visible.default = None;
        let list = self.unit.stmt_list(&[body]);
        let body = self.add_statement(StmtKind::Block(list), header.span);
        self.regions.automatic.kernels.insert(body, Kernels { device, teams, visible });
        items.push(self.construct_statement(Construct::Data { device, maps, body }, header));
        let list = self.unit.stmt_list(&items);
        self.add_statement(StmtKind::Block(list), header.span)
    }

    /// Rewrites the loops of every function that has any to share out.
    pub(crate) fn parallelize(&mut self) {
        if self.diagnostics.has_errors() || self.options.openacc.or(self.options.openmp).is_none() {
            return;
        }
        for function in self.unit.functions.keys() {
            let Some(body) = self.unit[function].body.as_ref().map(|body| body.statement) else { continue };
            if !self.vector_loops(body).is_empty() {
                Rewriter::new(self, function, body).check_lanes(body);
            }
            self.rewrite_regions(function, body);
            let loops = self.vector_loops(body);
            if !loops.is_empty() {
                let mut rewriter = Rewriter::new(self, function, body);
                loops.into_iter().for_each(|statement| _ = rewriter.strip(statement));
            }
        }
    }

    fn vector_loops(&self, body: StmtId) -> Vec<StmtId> {
        let mut loops = Vec::new();
        self.unit.walk(Node::Stmt(body), &mut |node| {
            if let Node::Stmt(id) = node {
                loops.extend(
                    loop_construct(&self.unit, id)
                        .filter(|nest| nest.levels.lane && nest.strips.is_none())
                        .map(|_| id),
                );
            }
            true
        });
        loops
    }

    /// Rewrites every `kernels` region, and every `loop auto` that is in its region's one gang.
    fn rewrite_regions(&mut self, function: ast::FunctionId, body: StmtId) {
        let (mut regions, mut entered) = (Vec::new(), HashSet::new());
        self.unit.walk(Node::Stmt(body), &mut |node| {
            let Node::Stmt(id) = node else { return true };
            match &self.unit[id].kind {
                _ if self.regions.automatic.kernels.contains_key(&id) => regions.push(id),
                StmtKind::Directive(construct) => match &**construct {
                    Construct::EnterData { maps, .. } => {
                        entered.extend(maps.iter().map(|map| map.item.variable))
                    }
                    Construct::Launch(launch) if self.is_lone_gang_with_auto_loop(launch) => {
                        regions.push(launch.body)
                    }
                    _ => {}
                },
                _ => {}
            }
            true
        });
        if regions.is_empty() {
            return;
        }
        let mut rewriter = Rewriter::new(self, function, body);
        let mut rewritten = Vec::new();
        for region in regions {
            let (kernels, span) = (
                rewriter.parser.regions.automatic.kernels.remove(&region),
                rewriter.parser.unit[region].span,
            );
            (rewriter.takes_plain_loops, rewriter.teams) =
                (kernels.is_some(), kernels.as_ref().map_or(Teams::default(), |kernels| kernels.teams));
            // The region's own statement is replaced, so a version that keeps it needs a copy.
            let original = rewriter.parser.unit[region].kind.clone();
            let statement = match kernels {
                Some(kernels) => {
                    Splitter { rewriter: &mut rewriter, kernels: &kernels, entered: &entered }.region(region)
                }
                None => rewriter.with_launches(region),
            };
            let copy = rewriter.add(original, span);
            rewritten.push((region, copy, statement));
        }
        // Until here the analysis saw the function as it was written.
        for (region, copy, statement) in rewritten {
            if let StmtKind::If { otherwise: Some(otherwise), .. } = &mut self.unit.stmts[statement].kind
                && *otherwise == region
            {
                *otherwise = copy;
            }
            self.unit.stmts[region] = self.unit[statement].clone();
        }
    }

    fn is_lone_gang_with_auto_loop(&self, launch: &ast::directive::Launch) -> bool {
        let mut has_auto_loop = false;
        self.unit.walk(Node::Stmt(launch.body), &mut |node| {
            has_auto_loop |= matches!(node, Node::Stmt(id) if self.regions.automatic.claims.get(&id) == Some(&Claim::Auto));
            true
        });
        has_auto_loop && launch.teams.and_then(|teams| self.fold_integer(teams.count?)) == Some(1)
    }
}

struct Splitter<'s, 'r, 'a> {
    rewriter: &'s mut Rewriter<'r, 'a>,
    kernels: &'s Kernels,
    /// The variables that the function puts on a device with `enter data`.
    entered: &'s HashSet<VariableId>,
}

impl Splitter<'_, '_, '_> {
    fn region(&mut self, body: StmtId) -> StmtId {
        let remarks = self.rewriter.parser.unit.remarks.len();
        self.split(body).unwrap_or_else(|| {
            self.rewriter.parser.unit.remarks.truncate(remarks);
            let whole = self.rewriter.with_launches(body);
            self.offload(whole)
        })
    }

    /// Whether a variable is a scalar or pointer whose one copy is the host's.
    fn is_on_host(&self, variable: VariableId) -> bool {
        let (p, visible) = (&*self.rewriter.parser, &self.kernels.visible);
        let is_mapped = p.capture_by_items(visible.items.iter(), variable) == Some(Capture::Mapped)
            || matches!(&p.unit[variable].storage, Storage::Static(data) if data.linkage.device);
        match p.category(p.unit[variable].ty) {
            Category::Aggregate => false,
            Category::Pointer => !is_mapped,
            Category::Scalar => !is_mapped && !self.entered.contains(&variable),
        }
    }

    /// Whether the host can run some code, because it touches nothing that a device has.
    fn suits_host(&self, root: Node) -> bool {
        let (unit, mut suits) = (&self.rewriter.parser.unit, true);
        unit.walk(root, &mut |node| {
            suits &= match node {
                Node::Expr(id) => match unit[id].kind {
                    ExprKind::Variable(variable) => self.is_on_host(variable),
                    ExprKind::Deref(_)
                    | ExprKind::Call { .. }
                    | ExprKind::Builtin { .. }
                    | ExprKind::AddressOf(_)
                    | ExprKind::Statements { .. } => false,
                    _ => true,
                },
                Node::Stmt(id) => match unit[id].kind {
                    StmtKind::Declare(variable) => self.is_on_host(variable),
                    StmtKind::Loop { .. } | StmtKind::Directive(_) | StmtKind::Asm(_) => false,
                    _ => true,
                },
            };
            suits
        });
        suits
    }

    /// A test only takes addresses, which overlap on a device as they do on the host.
    fn test_suits_host(&self, test: ExprId) -> bool {
        let (unit, mut suits) = (&self.rewriter.parser.unit, true);
        unit.walk(Node::Expr(test), &mut |node| match node {
            Node::Expr(id) if let ExprKind::Load(_) = unit[id].kind => {
                (suits &= self.suits_host(node), false).1
            }
            _ => true,
        });
        suits
    }

    fn has_loop(&self, statement: StmtId) -> bool {
        let (unit, mut found) = (&self.rewriter.parser.unit, false);
        unit.walk(Node::Stmt(statement), &mut |node| {
            found |= matches!(node, Node::Stmt(id) if matches!(unit[id].kind, StmtKind::Loop { .. }) || loop_construct(unit, id).is_some());
            !found
        });
        found
    }

    /// The statement as host code around pieces, if it can be that.
    fn split(&mut self, statement: StmtId) -> Option<StmtId> {
        let span = self.rewriter.parser.unit[statement].span;
        if self.suits_host(Node::Stmt(statement)) {
            return Some(statement);
        }
        if let Some(parallel) = self.rewriter.parallel(statement) {
            let (first_clause, launch) =
                (parallel.first_clause.map(|first| self.split(first)), parallel.launch);
            let on_host = parallel.test.is_none_or(|test| self.test_suits_host(test));
            let piece = if on_host { self.offload(launch) } else { launch };
            let then = self.rewriter.block(
                &[first_clause.flatten().filter(|_| on_host).or(parallel.first_clause), Some(piece)]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>(),
                span,
            );
            let Some(condition) = parallel.test else { return Some(then) };
            let otherwise = Some(if on_host { self.offload(statement) } else { statement });
            let choice = self.rewriter.add(StmtKind::If { condition, then, otherwise }, span);
            return Some(if on_host { choice } else { self.offload(choice) });
        }
        let unit = &self.rewriter.parser.unit;
        let suit =
            |exprs: &[Option<ExprId>]| exprs.iter().flatten().all(|&expr| self.suits_host(Node::Expr(expr)));
        let is_driver = match &unit[statement].kind {
            StmtKind::Block(_) => true,
            StmtKind::If { condition, .. } => suit(&[Some(*condition)]),
            StmtKind::Loop { condition, step, body, .. } => {
                suit(&[*condition, *step]) && self.has_loop(*body)
            }
            StmtKind::Directive(_) => loop_construct(unit, statement).is_some_and(|nest| {
                let bounds: Vec<_> = nest
                    .nest
                    .iter()
                    .flat_map(|level| [level.start, level.bound, level.step].map(Some))
                    .collect();
                crate::directive::sharing::listed(&nest.sharing).all(|variable| self.is_on_host(variable))
                    && suit(&bounds)
                    && self.has_loop(nest.body)
            }),
            _ => false,
        };
        let (remarks, statements, mut is_whole) = (unit.remarks.len(), unit.stmts.len(), true);
        if is_driver {
            let driver = self.rewriter.with_parts(statement, |rewriter, part| {
                let mut inner = Splitter { rewriter, kernels: self.kernels, entered: self.entered };
                inner.split(part).unwrap_or_else(|| (is_whole = false, part).1)
            });
            // The host drives only what has a parallel loop in it.
            let new = self.rewriter.parser.unit.stmts.values().skip(statements);
            let has_launch = new.into_iter().any(|each| matches!(&each.kind, StmtKind::Directive(construct) if matches!(**construct, Construct::Launch(_))));
            if is_whole && (has_launch || has_exit(&self.rewriter.parser.unit, statement, true)) {
                return Some(driver);
            }
            self.rewriter.parser.unit.remarks.truncate(remarks);
        }
        let unit = &self.rewriter.parser.unit;
        // A piece cannot declare a variable for the next, hand a pointer back, or jump.
        let writes_pointer = |used: &crate::directive::uses::Use| {
            used.written
                && unit.types.pointee(unit[used.variable].ty).is_some()
                && self.rewriter.is_live_after(statement, used.variable)
        };
        if matches!(unit[statement].kind, StmtKind::Declare(_))
            || has_exit(unit, statement, true)
            || Uses::of(unit, Node::Stmt(statement), first_declared(unit, statement))
                .iter()
                .any(writes_pointer)
        {
            return None;
        }
        let whole = self.rewriter.with_parts(statement, Rewriter::with_launches);
        Some(self.offload(whole))
    }

    fn offload(&mut self, body: StmtId) -> StmtId {
        let unit = &self.rewriter.parser.unit;
        let (span, mut maps, mut captures) = (unit[body].span, Vec::new(), Vec::new());
        for used in Uses::of(unit, Node::Stmt(body), first_declared(unit, body)).iter() {
            let (variable, is_on_host) = (used.variable, self.is_on_host(used.variable));
            let (p, visible) = (&mut *self.rewriter.parser, &self.kernels.visible);
            let is_scalar = p.category(p.unit[variable].ty) == Category::Scalar;
            let capture = match used.free {
                None => Capture::Private,
                _ if visible.device_pointers.contains(&variable) => Capture::Value,
                Some(span) if is_scalar && (used.written || !is_on_host) => {
                    p.map_implicitly(&mut maps, variable, span, moving(true, true))
                }
                Some(span) => p.implicit_capture(visible, &mut maps, variable, span),
            };
            captures.push((variable, capture));
        }
        // The host goes on with the scalars that a piece hands back, so it cannot leave that piece on a queue.
        let mut device = self.kernels.device;
        let hands_back = maps.iter().any(|map| map.kind.from && self.is_on_host(map.item.variable));
        let queue = device.queue.take_if(|_| hands_back);
        let wait = queue.map(|queue| self.rewriter.parser.routine_statement("acc_wait", &[queue], span));
        let offload = Offload { device, maps, captures, body };
        let piece = self.rewriter.add(StmtKind::Directive(Box::new(Construct::Offload(offload))), span);
        self.rewriter.parser.preceded(wait.into_iter().collect(), piece)
    }
}
