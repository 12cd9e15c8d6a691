//! Which variables from outside a piece of code it uses, and how.

use ast::directive::{Construct, Private, Reduction};
use ast::{ExprId, ExprKind, Node, StmtKind, Storage, Unit, VariableId};
use hashbrown::HashMap;
use source::Span;

/// A point in the parse. Variables are numbered in order, so it tells those declared after it.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

impl Mark {
    pub const NEVER: Mark = Mark(usize::MAX);

    pub fn before(variable: VariableId) -> Mark {
        Mark(variable.as_u32() as usize)
    }

    pub fn now(unit: &Unit) -> Mark {
        Mark(unit.variables.len())
    }

    pub fn precedes(self, variable: VariableId) -> bool {
        variable.as_u32() as usize >= self.0
    }
}

pub(super) struct Use {
    pub variable: VariableId,
    /// The first mention that means the variable itself, and not a nested construct's copy of it.
    pub free: Option<Span>,
    /// Every mention, also of such copies.
    pub mentions: u32,
    /// The first free mention is a plain assignment to it.
    pub assigned_first: bool,
    /// It is assigned, or its address is taken.
    pub written: bool,
    /// An atomic construct accesses it.
    pub atomic: bool,
}

/// In order of first mention. Automatic variables that the code declares are left out.
#[derive(Default)]
pub(super) struct Uses {
    list: Vec<Use>,
    index: HashMap<VariableId, usize>,
}

impl Uses {
    pub fn of(unit: &Unit, root: Node, start: Mark) -> Uses {
        let mut finder = Finder { unit, start, hidden: Vec::new(), uses: Uses::default() };
        finder.walk(root);
        finder.uses
    }

    pub fn get(&self, variable: VariableId) -> Option<&Use> {
        self.index.get(&variable).map(|&index| &self.list[index])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Use> {
        self.list.iter()
    }

    /// The variables that are used themselves, each with its first such use.
    pub fn free(&self) -> impl Iterator<Item = (VariableId, Span)> {
        self.iter().filter_map(|used| Some((used.variable, used.free?)))
    }
}

/// The variable whose storage holds `place`.
pub(super) fn holder(unit: &Unit, mut place: ExprId) -> Option<VariableId> {
    loop {
        match unit[place].kind {
            ExprKind::Variable(variable) => return Some(variable),
            ExprKind::Member { base, .. } | ExprKind::Part { base, .. } | ExprKind::Lane { base, .. } => {
                place = base
            }
            _ => return None,
        }
    }
}

struct Finder<'a> {
    unit: &'a Unit,
    start: Mark,
    /// The variables of which the constructs around the current node have copies.
    hidden: Vec<VariableId>,
    uses: Uses,
}

impl Finder<'_> {
    fn entry(&mut self, variable: VariableId) -> Option<&mut Use> {
        match self.unit[variable].storage {
            Storage::Automatic(_) if self.start.precedes(variable) => return None,
            Storage::Length(_) => return None,
            _ => {}
        }
        let Uses { list, index } = &mut self.uses;
        let index = *index.entry(variable).or_insert_with(|| {
            list.push(Use {
                variable,
                free: None,
                mentions: 0,
                assigned_first: false,
                written: false,
                atomic: false,
            });
            list.len() - 1
        });
        Some(&mut list[index])
    }

    /// The entry of a variable that no nested construct hides.
    fn visible(&mut self, variable: Option<VariableId>) -> Option<&mut Use> {
        let variable = variable.filter(|variable| !self.hidden.contains(variable))?;
        self.entry(variable)
    }

    fn mention(&mut self, variable: VariableId, span: Span, assigns: bool) {
        if let Some(used) = self.entry(variable) {
            used.mentions += 1;
        }
        if let Some(used) = self.visible(Some(variable)).filter(|used| used.free.is_none()) {
            (used.free, used.assigned_first) = (Some(span), assigns);
        }
    }

    fn write(&mut self, variable: Option<VariableId>) {
        if let Some(used) = self.visible(variable) {
            used.written = true;
        }
    }

    fn walk(&mut self, root: Node) {
        let unit = self.unit;
        unit.walk(root, &mut |node| match node {
            Node::Expr(expr) => self.expression(expr),
            Node::Stmt(statement) => match &unit[statement].kind {
                StmtKind::Directive(construct) => {
                    self.construct(node, construct, unit[statement].span);
                    false
                }
                _ => true,
            },
        });
    }

    /// Says whether the operands are still to be visited.
    fn expression(&mut self, expr: ExprId) -> bool {
        let unit = self.unit;
        match unit[expr].kind {
            ExprKind::Variable(variable) => self.mention(variable, unit[expr].span, false),
            ExprKind::Assign { target, value } => {
                self.write(holder(unit, target));
                if let ExprKind::Variable(variable) = unit[target].kind {
                    self.walk(Node::Expr(value));
                    self.mention(variable, unit[target].span, true);
                    return false;
                }
            }
            ExprKind::Update { target: place, .. } | ExprKind::AddressOf(place) => {
                self.write(holder(unit, place))
            }
            _ => {}
        }
        true
    }

    fn construct(&mut self, node: Node, construct: &Construct, span: Span) {
        let (privates, reductions) = copies(construct);
        let mut hidden: Vec<_> = privates.iter().map(|private| private.item.variable).collect();
        for private in privates.iter().filter(|private| private.last) {
            self.write(Some(private.item.variable));
        }
        for reduction in reductions {
            self.write(Some(reduction.item.variable));
            hidden.push(reduction.item.variable);
        }
        match construct {
            Construct::Loop(nest) => hidden.extend(nest.nest.iter().map(|level| level.counter)),
            Construct::Scope(scope) => hidden.extend(&scope.grouped),
            Construct::Single { copyprivate, .. } => {
                copyprivate.iter().for_each(|&variable| self.mention(variable, span, false));
            }
            Construct::Atomic(atomic) => {
                if let ExprKind::Load(target)
                | ExprKind::Assign { target, .. }
                | ExprKind::Update { target, .. } = self.unit[atomic.access].kind
                    && let Some(used) = self.visible(holder(self.unit, target))
                {
                    used.atomic = true;
                }
            }
            _ => {}
        }
        for &variable in &hidden {
            self.entry(variable);
        }
        // The children that are statements are the construct's bodies. The others are its clauses,
        // which are evaluated outside it.
        let mut is_root = true;
        self.unit.walk(node, &mut |child| {
            let is_only_named =
                |expr| privates.iter().any(|it| it.item.base == expr && !it.first && !it.last);
            match child {
                _ if is_root => return std::mem::take(&mut is_root),
                Node::Expr(expr) if is_only_named(expr) => {}
                Node::Expr(_) => self.walk(child),
                Node::Stmt(_) => {
                    let outer = self.hidden.len();
                    self.hidden.extend(&hidden);
                    self.walk(child);
                    self.hidden.truncate(outer);
                }
            }
            false
        });
    }
}

pub(super) fn copies(construct: &Construct) -> (&[Private], &[Reduction]) {
    let sharing = match construct {
        Construct::Launch(launch) => &launch.sharing,
        Construct::Loop(nest) => &nest.sharing,
        Construct::Sections { sharing, .. } | Construct::Single { sharing, .. } => sharing,
        Construct::Scope(scope) => &scope.sharing,
        Construct::Task(task) => return (&task.privates, &[]),
        _ => return (&[], &[]),
    };
    (&sharing.privates, &sharing.reductions)
}
