//! Directives on the host: teams and gangs run on threads, and lanes are SIMD lanes.

mod atomic;
mod device;
mod forecast;
mod image;
mod launch;
mod outline;
mod profile;
mod reduce;
mod runtime;
mod schedule;
mod strips;
mod task;
mod versions;

use abi::Entry;
use hashbrown::{HashMap, HashSet};
pub use image::embed_ptx;
use ir::{Access, AliasTag, Body, Module, OpId, OpKind, Region, SymbolId, Type, Value};
use source::SourceMap;

use crate::gpu::DeviceCode;
use crate::loops::Member;
use crate::rewrite::{Lowering, Rewriter, parameter_types};
use crate::runtime::Constants;
use crate::slots::Slots;

pub fn lower(module: &mut Module, sources: &SourceMap, device: &DeviceCode, has_versions: bool) {
    let mut constants = Constants::new(sources);
    let image = device.image.as_ref().map(|image| image::add_image(module, &mut constants, image));
    let mut shared = Shared { constants, device, image, groups: 0, parallel: Vec::new() };
    for function in module.symbol_ids() {
        let has_work = |op: &ir::Op| op.kind.is_directive() || atomic::is_floating_update(&op.kind);
        if !module[function].body().is_some_and(|body| body.ops.values().any(has_work)) {
            continue;
        }
        let source =
            module[function].function_mut().and_then(|function| function.body.take()).expect("it has a body");
        let mut cpu = Cpu {
            frame: Frame::new(Rewriter::new(&source, &parameter_types(&source), module[function].span)),
            module,
            shared: &mut shared,
            function,
            slots: Slots::analyze(&source),
            vectorizable: HashSet::new(),
            alias_tags: HashMap::new(),
            redundant_barriers: HashSet::new(),
            marks: profile::Marks::default(),
        };
        cpu.find_vectorizable_loops(Body::ROOT, false);
        cpu.copy_function();
        cpu.shared.parallel.extend(cpu.frame.is_parallel.then_some(function));
        let body = Box::new(cpu.frame.rewriter.b.body);
        module[function].function_mut().expect("it is a function").body = Some(body);
    }
    if has_versions {
        versions::add_versions(module, &shared.parallel);
    }
    runtime::rename_routines(module);
}

/// What lasts from one function to the next.
struct Shared<'m> {
    constants: Constants<'m>,
    device: &'m DeviceCode,
    image: Option<SymbolId>,
    groups: u32,
    /// The functions whose frames were parallel.
    parallel: Vec<SymbolId>,
}

#[derive(Clone, Copy)]
enum Context {
    /// Nothing has needed it yet.
    Unknown,
    /// In this slot, or null there until the runtime has been asked.
    Cached(Value),
    Known(Value),
}

/// The state of one function that is being built: the source function, or one outlined from it.
struct Frame<'s> {
    rewriter: Rewriter<'s>,
    context: Context,
    /// The caller's team or gang, if a launch around this point made one.
    team: Option<Member>,
    /// The access group of the vector loop around this point.
    group: Option<u32>,
    strip: Option<strips::Strip>,
    /// It holds a shared loop, or the body of a launch.
    is_parallel: bool,
}

impl<'s> Frame<'s> {
    fn new(rewriter: Rewriter<'s>) -> Self {
        Frame {
            rewriter,
            context: Context::Unknown,
            team: None,
            group: None,
            strip: None,
            is_parallel: false,
        }
    }
}

struct Cpu<'s, 'm> {
    frame: Frame<'s>,
    module: &'s mut Module,
    shared: &'s mut Shared<'m>,
    function: SymbolId,
    slots: Slots,
    /// The lane loops whose accesses may be declared independent.
    vectorizable: HashSet<OpId>,
    alias_tags: HashMap<Value, AliasTag>,
    redundant_barriers: HashSet<OpId>,
    marks: profile::Marks,
}

impl<'s> Lowering<'s> for Cpu<'s, '_> {
    fn rewriter(&mut self) -> &mut Rewriter<'s> {
        &mut self.frame.rewriter
    }

    fn lower(&mut self, op: OpId, kind: OpKind) {
        self.with_marks(op, kind, Self::lower_op);
    }
}

impl Cpu<'_, '_> {
    fn lower_op(&mut self, op: OpId, mut kind: OpKind) {
        self.frame.is_parallel |= matches!(kind, OpKind::Loop { .. });
        let result = match kind {
            OpKind::Launch { launch, body } => return self.launch(op, &launch, body),
            OpKind::Loop { nest, body } => self.share_loop(op, &nest, body),
            OpKind::Lanes { body } => return self.lanes(body),
            OpKind::Reduce { partials, levels } => return self.reduce(&partials, levels),
            OpKind::Barrier {} if self.redundant_barriers.contains(&op) => return,
            OpKind::Barrier {} => return drop(self.call_in_context(Entry::Barrier, &[])),
            OpKind::ThreadNumber {} => self.thread_numbers()[0],
            OpKind::Single {} => {
                let chosen = self.call_in_context(Entry::Single, &[])[0];
                self.b().compare_to(ir::Predicate::Ne, chosen, 0)
            }
            OpKind::Broadcast { address } => self.call_in_context(Entry::Broadcast, &[address])[0],
            OpKind::Critical { name, body } => {
                let lock = self.critical_lock(&name);
                return self.between(Entry::CriticalEnter, Entry::CriticalLeave, &[lock], body);
            }
            OpKind::Ordered { body } => {
                return self.between(Entry::OrderedEnter, Entry::OrderedLeave, &[], body);
            }
            OpKind::Task { task, body } => return self.task(op, &task, body),
            OpKind::Taskwait {} => return self.taskwait(),
            OpKind::Taskyield {} => return drop(self.call_in_context(Entry::Taskyield, &[])),
            OpKind::Taskgroup { body } => {
                return self.between(Entry::TaskgroupEnter, Entry::TaskgroupLeave, &[], body);
            }
            OpKind::Allocate { size, .. } => self.call(Entry::Allocate, &[size])[0],
            OpKind::Release { address } => return drop(self.call(Entry::Release, &[address])),
            OpKind::Offload { offload, body } => return self.offload(op, &offload, body),
            OpKind::Data { device, maps, body } => return self.data(&device, &maps, body),
            OpKind::Move { direction, device, maps } => return self.move_data(direction, &device, &maps),
            OpKind::DeviceAddress { device, translation } => {
                let target = self.target(&device);
                self.translate(target, &translation)
            }
            OpKind::AtomicModify { op, address, value, access } if atomic::is_floating_update(&kind) => {
                self.update_floating(op, address, value, access)
            }
            OpKind::Call { ref mut flags, .. } => {
                flags.lanes = self.frame.group.is_some();
                return self.rewriter().keep(op, kind);
            }
            OpKind::Load { ref mut access, .. } | OpKind::Store { ref mut access, .. } => {
                self.refine(op, access);
                return self.rewriter().keep(op, kind);
            }
            _ => return self.rewriter().keep(op, kind),
        };
        self.rewriter().map_results(op, [result]);
    }
}

impl<'s> Cpu<'s, '_> {
    fn source(&self) -> &'s Body {
        self.frame.rewriter.source
    }

    fn between(&mut self, enter: Entry, leave: Entry, arguments: &[Value], body: Region) {
        self.call_in_context(enter, arguments);
        self.inline(body, &[]);
        self.call_in_context(leave, arguments);
    }

    fn critical_lock(&mut self, name: &str) -> Value {
        if name.is_empty() {
            return self.b().zero(Type::PTR);
        }
        // GCC's code has the lock under this name too.
        let name = format!(".gomp_critical_user_{name}");
        let lock = self.module.lookup(&name).unwrap_or_else(|| {
            let (size, align) =
                (size_of::<abi::CriticalLock>() as u64, align_of::<abi::CriticalLock>() as u32);
            let variable =
                ir::Variable { size, align, data: Some(ir::Data::default()), ..Default::default() };
            self.module.add_internal(
                &name,
                Default::default(),
                ir::Linkage::Common,
                ir::Definition::Variable(variable),
            )
        });
        self.b().address_of(lock)
    }

    /// Adds to an access what the directives around it imply.
    fn refine(&mut self, op: OpId, access: &mut Access) {
        let (OpKind::Load { address, .. } | OpKind::Store { address, .. }) = self.source().ops[op].kind
        else {
            return;
        };
        if access.is_plain() {
            access.group = self.frame.group.or(access.group);
        }
        if access.tag.is_some() && self.slots.is_distinct(address) {
            access.tag = Some(*self.alias_tags.entry(address).or_insert_with(|| {
                let name = format!("shared variable {}", self.module.alias_types.len());
                let ty = self.module.alias_types.push(ir::AliasTypeData { name, fields: Vec::new() });
                AliasTag { base: ty, access: ty, offset: 0 }
            }));
        }
    }

    /// A vectoriser gives each lane its own copy only of what lives in registers. So a loop's accesses are
    /// independent only if no private storage in or around it stays in memory.
    fn find_vectorizable_loops(&mut self, region: Region, mut has_private_memory: bool) {
        let source = self.source();
        has_private_memory |= source.ops_in(region).any(|(_, op)| match op.kind {
            OpKind::Alloca { per_lane, .. } => {
                (per_lane || region != Body::ROOT) && !self.slots.is_contained(op.result())
            }
            OpKind::DynamicAlloca { .. } => region != Body::ROOT,
            OpKind::Allocate { .. } => true,
            _ => false,
        });
        for (id, op) in source.ops_in(region) {
            if let OpKind::Loop { nest, body } = &op.kind
                && nest.levels.lane
                && !has_private_memory
                && !self.slots.has_memory(source, *body)
            {
                self.vectorizable.insert(id);
            }
            if let Some(inner) = op.kind.region() {
                // An array's accumulator is private memory too.
                let reduces_array = matches!(&op.kind, OpKind::Launch { launch, .. }
                    if launch.reductions.iter().any(|reduction| source.constant(reduction.count) != Some(1)));
                self.find_vectorizable_loops(inner, has_private_memory || reduces_array);
            }
        }
    }

    fn thread_numbers(&mut self) -> [Value; 2] {
        let context = self.context();
        [std::mem::offset_of!(abi::Context, thread_num), std::mem::offset_of!(abi::Context, team_size)]
            .map(|offset| self.load_field(Type::I32, context, offset))
    }

    fn thread(&mut self) -> Member {
        let [index, count] = self.thread_numbers();
        Member::from_i32(self.b(), index, count)
    }
}
