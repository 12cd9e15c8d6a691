//! Directives become region ops. Both languages share every piece here.

mod copyprivate;
mod cover;
mod device;
mod extremum;
mod item;
mod launch;
mod loops;
mod maps;
mod memberwise;
mod reduction;
mod roots;
mod scope;
mod sharing;
mod task;

use ast::directive::{Atomic, Construct, Language, MemoryOrder, ReductionOp, Sharing};
use ast::{ExprId, ExprKind, StmtId, VariableId};
use hashbrown::HashMap;
use ir::{Direction, Levels, OpKind, Ordering, Predicate, Region, Value};

use crate::expr::Update;
use crate::function::{Binding, Emitter, Rvalue};
use crate::place::{Address, Place};

/// The lock for atomic accesses that no instruction can make. No `critical` can have this name.
const ATOMIC_LOCK: &str = ".atomic";

#[derive(Default)]
pub struct Directives {
    /// How many regions are open.
    pub depth: usize,
    pub offloaded: bool,
    /// The `i1` slot in which the loop around notes that a square root had a negative operand.
    pub negative_root: Option<Value>,
    pub strip: Option<loops::Strip>,
    /// The bindings that private copies hide, innermost last.
    hidden: Vec<(VariableId, Option<Binding>)>,
    /// For each loop reduction that takes effect at the end of its compute construct, by its item's base.
    gang_accumulators: HashMap<ExprId, Value>,
    /// The operator of each reduction's private copy, by its address.
    partials: HashMap<Value, ReductionOp>,
    /// The original of each reduction's private copy, by the address that its variable is bound to.
    originals: HashMap<Value, item::Extent>,
    /// The variables that have been mapped whole so far.
    mapped: hashbrown::HashSet<VariableId>,
    /// What the data regions around have mapped through each pointer, outermost first.
    sections: Vec<(VariableId, item::Extent)>,
    /// The data of the scopes that have any, by the number in their cleanups.
    scope_data: Vec<(ir::Device, maps::Maps)>,
}

#[derive(Clone, Copy)]
enum AtomicAccess {
    Read,
    Write(Rvalue),
    Update(Update),
}

fn ordering(order: MemoryOrder) -> Ordering {
    match order {
        MemoryOrder::Relaxed => Ordering::Relaxed,
        MemoryOrder::Acquire => Ordering::Acquire,
        MemoryOrder::Release => Ordering::Release,
        MemoryOrder::AcquireRelease => Ordering::AcquireRelease,
        MemoryOrder::SequentiallyConsistent => Ordering::SequentiallyConsistent,
    }
}

fn language(language: Language) -> ir::Language {
    match language {
        Language::OpenMp => ir::Language::OpenMp,
        Language::OpenAcc => ir::Language::OpenAcc,
    }
}

impl Emitter<'_, '_> {
    pub fn construct(&mut self, construct: &Construct) {
        match construct {
            Construct::Launch(launch) => self.launch(launch),
            Construct::Loop(nest) => self.directive_loop(nest),
            Construct::Lanes { body } => self.lanes(*body),
            Construct::Sections { sections, sharing, nowait } => self.sections(sections, sharing, *nowait),
            Construct::Single { body, sharing, copyprivate, nowait } => {
                self.single(*body, sharing, copyprivate, *nowait)
            }
            Construct::Scope(scope) => self.scope_construct(scope),
            Construct::Relocate { variable, address, has_value } => {
                self.relocate(*variable, *address, *has_value)
            }
            Construct::Masked { body, filter } => {
                let chosen = filter.map_or(self.b.i32(0), |filter| self.integer(filter, ir::Type::I32));
                let number = self.b.value(OpKind::ThreadNumber {}, ir::Type::I32);
                let is_chosen = self.b.compare(Predicate::Eq, number, chosen);
                let after = self.b.when(is_chosen);
                self.statement(*body);
                self.b.start(after);
            }
            Construct::Critical { body, name } => {
                let name = name.map_or("", |name| self.generator.names.get(name)).into();
                self.block_op(*body, |body| OpKind::Critical { name, body });
            }
            Construct::Ordered { body } => self.block_op(*body, |body| OpKind::Ordered { body }),
            Construct::Atomic(atomic) => self.atomic_construct(atomic),
            Construct::Barrier => self.b.effect(OpKind::Barrier {}),
            Construct::Flush(order) => self.fence(ordering(*order), false),
            Construct::Task(task) => self.task(task),
            Construct::Taskwait => self.b.effect(OpKind::Taskwait {}),
            Construct::Taskyield => self.b.effect(OpKind::Taskyield {}),
            Construct::Taskgroup { body } => self.block_op(*body, |body| OpKind::Taskgroup { body }),
            Construct::Offload(offload) => self.offload(offload),
            Construct::Data { device, maps, body } => self.data_region(device, maps, *body),
            Construct::ScopeData { device, maps } => self.scope_data(device, maps, &[]),
            Construct::UseDevice { device, items, body } => self.use_device(device, items, *body),
            Construct::EnterData { device, maps } => self.move_data(Direction::Enter, device, maps),
            Construct::ExitData { device, maps } => self.move_data(Direction::Exit, device, maps),
            Construct::Update { device, maps } => self.move_data(Direction::Update, device, maps),
        }
    }

    /// Builds an op's region. What it binds is undone at its end.
    fn region(&mut self, arguments: &[ir::Type], inside: impl FnOnce(&mut Self, &[Value])) -> Region {
        let arguments = self.b.open_region(arguments);
        self.directives.depth += 1;
        self.with_bindings(|this| this.scope(|this| inside(this, &arguments)));
        self.directives.depth -= 1;
        self.b.close_region()
    }

    fn block_op(&mut self, body: StmtId, op: impl FnOnce(Region) -> OpKind) {
        let body = self.region(&[], |this, _| this.statement(body));
        self.b.effect(op(body));
    }

    /// Runs `inside`, and then restores the bindings that it hid and the current span.
    fn with_bindings(&mut self, inside: impl FnOnce(&mut Self)) {
        let (depth, span) = (self.directives.hidden.len(), self.b.span);
        inside(self);
        for (variable, binding) in self.directives.hidden.drain(depth..).rev() {
            match binding {
                Some(binding) => self.bindings.insert(variable, binding),
                None => self.bindings.remove(&variable),
            };
        }
        self.b.span = span;
    }

    fn bind(&mut self, variable: VariableId, address: Address) {
        self.describe(variable, address.pointer, self.b.span, None);
        self.directives.hidden.push((variable, self.bindings.insert(variable, Binding::Memory(address))));
    }

    /// Reads the array lengths in scope, for a region that cannot reach their slots.
    fn freeze_lengths(&mut self) {
        for variable in self.lengths.clone() {
            let length = Binding::Value(self.length(variable));
            self.directives.hidden.push((variable, self.bindings.insert(variable, length)));
        }
    }

    fn single(&mut self, body: StmtId, sharing: &Sharing, copyprivate: &[VariableId], nowait: bool) {
        let chosen = self.b.value(OpKind::Single {}, ir::Type::I1);
        let after = self.b.when(chosen);
        self.with_bindings(|this| {
            let copies = this.privatize(sharing, Levels::default());
            this.statement(body);
            this.end_private_copies(copies, None, Levels::default());
        });
        self.b.start(after);
        if !copyprivate.is_empty() {
            self.copy_from_chosen(chosen, copyprivate);
        } else if !nowait {
            self.b.effect(OpKind::Barrier {});
        }
    }

    fn copy_variable(&mut self, variable: VariableId, to: Address, from: Address) {
        let ty = self.unit[variable].ty;
        let value = self.load_plain(Place::Memory(from), ty);
        self.store_plain(value, Place::Memory(to), ty);
    }

    fn atomic_construct(&mut self, atomic: &Atomic) {
        let (target, access) = match self.unit[atomic.access].kind {
            ExprKind::Load(target) => (target, AtomicAccess::Read),
            ExprKind::Assign { target, value } => (target, AtomicAccess::Write(self.value(value))),
            ExprKind::Update { target, operand, value, yields_old } => {
                (target, AtomicAccess::Update(Update { operand: self.unrounded(operand), value, yields_old }))
            }
            _ => unreachable!("an atomic access loads, assigns or updates"),
        };
        let (place, ty, order) = (self.place(target), self.ty(target), ordering(atomic.order));
        let size = self.generator.size(ty);
        // Whether a lock is needed must not depend on the path to the object, so only its type decides.
        let result = match place {
            Place::Memory(address) if size <= 8 && u64::from(self.generator.align(ty)) >= size => {
                match access {
                    AtomicAccess::Read => self.atomic_load(address, ty, order),
                    AtomicAccess::Update(update) => self.atomic_update(address, ty, update, order),
                    AtomicAccess::Write(value) => {
                        self.atomic_store(value, address, ty, order);
                        value
                    }
                }
            }
            _ => self.under_atomic_lock(ty, |this| match access {
                AtomicAccess::Read => this.load_plain(place, ty),
                AtomicAccess::Update(update) => this.update(place, ty, update),
                AtomicAccess::Write(value) => {
                    this.store_plain(value, place, ty);
                    value
                }
            }),
        };
        if let Some(ExprKind::Assign { target, .. }) = atomic.capture.map(|capture| self.unit[capture].kind) {
            let (value, place) = (self.cast(result, ty, self.ty(target)), self.place(target));
            self.store(value, place, self.ty(target));
        }
    }

    fn under_atomic_lock(&mut self, ty: ast::Type, access: impl FnOnce(&mut Self) -> Rvalue) -> Rvalue {
        let result = Place::Memory(self.temporary(ty));
        let body = self.region(&[], |this, _| {
            let value = access(this);
            this.store_plain(value, result, ty);
        });
        self.b.effect(OpKind::Critical { name: ATOMIC_LOCK.into(), body });
        self.load_plain(result, ty)
    }
}
