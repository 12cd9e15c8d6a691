//! The host's side of offloading: choosing the device, moving data, and launching kernels.
//!
//! Every directive asks the runtime for its device, even in a file without device code, so that one
//! program never mixes regions that use device memory with regions that silently do not.

use std::mem::offset_of;

use abi::{Entry, map};
use ir::{BinaryOp, Block, CastKind, Device, Direction, Intrinsic, Language, Map, Offload, OpId, OpKind};
use ir::{Predicate, Region, Remap, Translation, Type, Value};

use super::Cpu;
use super::forecast::Known;
use super::image::add_kernel;
use crate::gpu::{Kernel, parameter_type};
use crate::loops::Member;
use crate::rewrite::Lowering;

/// A directive's site and its device, which is null for the host.
#[derive(Clone, Copy)]
pub(super) struct Target {
    site: Value,
    device: Value,
    queue: Option<Value>,
    /// What every map of the directive has. OpenMP keeps one count, which `delete` clears.
    flags: u32,
}

impl Cpu<'_, '_> {
    pub(super) fn target(&mut self, device: &Device) -> Target {
        let (site, b) = (self.site(), self.b());
        let language = match device.language {
            Language::OpenMp => abi::language::OPENMP,
            Language::OpenAcc => abi::language::OPENACC,
        };
        let language = b.i32(language | if device.shares_memory { abi::language::SHARES_MEMORY } else { 0 });
        let number = device.number.unwrap_or_else(|| b.int(Type::I32, abi::DEFAULT_DEVICE.into()));
        let (condition, host) = (device.condition.unwrap_or_else(|| b.bool(true)), b.zero(Type::PTR));
        let (ask, join) = (b.block(), b.body.add_block(&[Type::PTR]));
        b.branch(condition, ask, ir::Successor { block: join, arguments: vec![host] });
        b.start(ask);
        let chosen = self.call(Entry::Device, &[site, language, number]);
        self.b().jump(join, &chosen);
        Target {
            site,
            device: self.b().start_with_argument(join),
            queue: device.queue,
            flags: if device.language == Language::OpenMp { map::DYNAMIC | map::JOINT } else { 0 },
        }
    }

    pub(super) fn translate(&mut self, target: Target, translation: &Translation) -> Value {
        let Translation { pointer, within, size } = *translation;
        self.call(Entry::DeviceAddress, &[target.device, pointer, within, size])[0]
    }

    /// Goes on in code that runs only with a device, until the returned block is started.
    fn on_device(&mut self, target: Target) -> Block {
        let has_device = self.b().compare_to(Predicate::Ne, target.device, 0);
        self.b().when(has_device)
    }

    fn map_array(&mut self, maps: &[Map], extra_flags: u32) -> Value {
        let fields = |item: &Map| {
            let kind = item.kind;
            let flags = [
                (kind.to, map::TO),
                (kind.from, map::FROM),
                (kind.always, map::ALWAYS),
                (kind.present, map::PRESENT),
                (kind.no_create, map::NO_CREATE),
                (kind.zero, map::ZERO),
                (kind.finalize, map::FINALIZE),
                (kind.implicit, map::IMPLICIT),
                (kind.list, map::LIST),
                (kind.temporary, map::TEMPORARY),
                (kind.in_place, map::SELF),
                (kind.cover, map::COVER),
            ];
            let flags =
                flags.iter().filter(|(is_set, _)| *is_set).fold(extra_flags, |all, (_, flag)| all | flag);
            let (name, b) = (self.string(&item.name), self.b());
            vec![
                (offset_of!(abi::Map, host), item.address),
                (offset_of!(abi::Map, size), item.size),
                (offset_of!(abi::Map, pointer), item.pointer.unwrap_or_else(|| b.zero(Type::PTR))),
                (offset_of!(abi::Map, name), b.address_of(name)),
                (offset_of!(abi::Map, flags), b.i32(flags)),
            ]
        };
        let elements: Vec<_> = maps.iter().map(fields).collect();
        self.array_of::<abi::Map>(&elements)
    }

    fn apply_maps(&mut self, entry: Entry, target: Target, maps: &[Map], flags: u32) {
        let (array, count) = (self.map_array(maps, flags | target.flags), self.b().i32(maps.len() as u32));
        let queue = target.queue.unwrap_or_else(|| self.b().int(Type::I32, abi::queue::SYNC.into()));
        self.call(entry, &[target.site, target.device, array, count, queue]);
    }

    fn apply_maps_on_device(&mut self, entry: Entry, target: Target, maps: &[Map], flags: u32) {
        let after = self.on_device(target);
        self.apply_maps(entry, target, maps, flags);
        self.b().start(after);
    }

    pub(super) fn data(&mut self, device: &Device, maps: &[Map], body: Region) {
        let target = self.target(device);
        self.apply_maps_on_device(Entry::DataEnter, target, maps, 0);
        self.inline(body, &[]);
        // What had to be present at the start may have been deleted since.
        let absent = |map: &Map| Map { kind: ir::MapKind { present: false, ..map.kind }, ..map.clone() };
        self.apply_maps_on_device(Entry::DataExit, target, &maps.iter().map(absent).collect::<Vec<_>>(), 0);
    }

    pub(super) fn move_data(&mut self, direction: Direction, device: &Device, maps: &[Map]) {
        let counted = map::DYNAMIC | if device.language == Language::OpenMp { map::POINT } else { 0 };
        let (entry, flags) = match direction {
            Direction::Enter => (Entry::DataEnter, counted),
            Direction::Exit => (Entry::DataExit, counted),
            Direction::Update => (Entry::DataUpdate, 0),
            Direction::Begin => (Entry::DataEnter, 0),
            Direction::End => (Entry::DataExit, 0),
        };
        let target = self.target(device);
        self.apply_maps_on_device(entry, target, maps, flags);
    }

    pub(super) fn offload(&mut self, op: OpId, offload: &Offload, body: Region) {
        let target = self.target(&offload.device);
        let (on_host, after) = (self.on_device(target), self.b().block());
        match self.shared.device.kernels.get(&(self.function, op)) {
            Some(kernel) => {
                let (offload, copies) = &self.with_temporaries_copied(offload);
                self.apply_maps(Entry::DataEnter, target, &offload.maps, 0);
                self.launch_kernel(target, kernel, offload, body);
                self.apply_maps(Entry::DataExit, target, &offload.maps, 0);
                self.release_copies(copies);
                self.b().jump(after, &[]);
            }
            None => {
                let (null, none) = (self.b().zero(Type::PTR), self.b().i32(0));
                self.call(Entry::Launch, &[target.site, target.device, null, null, none, null]);
                self.b().effect(OpKind::Unreachable {});
            }
        }
        self.b().start(on_host);
        let addresses: Vec<_> = offload.translations.iter().map(|translation| translation.pointer).collect();
        let (outer, alone) = (self.frame.team.take(), Member::alone(self.b()));
        match (offload.device.language, target.queue) {
            (Language::OpenMp, _) => self.in_team(alone, None, |this| this.inline(body, &addresses)),
            (Language::OpenAcc, Some(queue)) => self.queue_region(op, offload, body, queue),
            (Language::OpenAcc, None) => self.inline(body, &addresses),
        }
        self.frame.team = outer;
        self.b().start(after);
    }

    /// The op with its temporary items moved to the heap, where they are not present and can outlive the
    /// caller, and that storage.
    fn with_temporaries_copied(&mut self, offload: &Offload) -> (Offload, Vec<Value>) {
        let (mut offload, mut copies) = (offload.clone(), Vec::new());
        for map in offload.maps.iter_mut().filter(|map| map.kind.temporary) {
            let (to, b) = (self.call(Entry::Allocate, &[map.size])[0], self.b());
            let from = std::mem::replace(&mut map.address, to);
            b.effect(OpKind::Copy { to, from, size: map.size, align: 1, volatile: false });
            for each in offload.translations.iter_mut().filter(|each| each.within == from) {
                let [new, old, pointer] =
                    [to, from, each.pointer].map(|it| b.cast(CastKind::PointerToInt, it, Type::I64));
                let moved = b.binary(BinaryOp::Sub, new, old);
                let pointer = b.binary(BinaryOp::Add, pointer, moved);
                (each.pointer, each.within) = (b.cast(CastKind::IntToPointer, pointer, Type::PTR), to);
            }
            copies.push(to);
        }
        (offload, copies)
    }

    fn release_copies(&mut self, copies: &[Value]) {
        copies.iter().for_each(|&copy| drop(self.call(Entry::Release, &[copy])));
    }

    /// Hands the region to a queue of the cores.
    fn queue_region(&mut self, op: OpId, offload: &Offload, body: Region, queue: Value) {
        let (offload, copies) = self.with_temporaries_copied(offload);
        let addresses = offload.translations.iter().map(|translation| translation.pointer);
        let arguments = self.arguments(op, body, &addresses.chain(copies).collect::<Vec<_>>());
        let function = self.outline("async", &arguments, |this, _, addresses| {
            let (addresses, copies) = addresses.split_at(offload.translations.len());
            this.inline(body, addresses);
            this.release_copies(copies);
        });
        let (site, block, b) = (self.site(), self.pack(&arguments, 1), self.b());
        let arguments = [site, b.address_of(function), block, b.i64(arguments.size), queue];
        self.call(Entry::QueueRegion, &arguments);
    }

    fn launch_kernel(&mut self, target: Target, kernel: &Kernel, offload: &Offload, body: Region) {
        let mut parameters: Vec<_> =
            offload.translations.iter().map(|each| self.translate(target, each)).collect();
        let captures = self.source().captures(body);
        let mut known: Known =
            captures.iter().map(|&capture| (capture, Some(self.rewriter().value(capture)))).collect();
        parameters.extend(captures.iter().filter_map(|capture| known[capture]));
        let b = self.b();
        let slot = |parameter| {
            let parameter = b.resize(parameter, parameter_type(b.ty(parameter)), false);
            let mut fields = vec![(offset_of!(abi::Extent, start), b.spill(parameter))];
            fields
                .extend(target.queue.map(|_| (offset_of!(abi::Extent, size), b.i64(b.ty(parameter).size()))));
            fields
        };
        let slots: Vec<_> = parameters.into_iter().map(slot).collect();
        let (entry, parameters) = match target.queue {
            Some(_) => (Entry::QueueLaunch, self.array_of::<abi::Extent>(&slots)),
            None => (Entry::Launch, self.array_of::<*const u8>(&slots)),
        };
        let geometry = self.geometry(kernel, &mut known);

        let image = self.shared.image.expect("a kernel is in an image");
        let record = add_kernel(self.module, &mut self.shared.constants, image, kernel);
        let (record, count) = (self.b().address_of(record), self.b().i32(slots.len() as u32));
        let arguments = [target.site, target.device, record, parameters, count, geometry];
        self.call(entry, &[&arguments, target.queue.as_slice()].concat());
    }

    fn geometry(&mut self, kernel: &Kernel, known: &mut Known) -> Value {
        let factors: Option<Vec<_>> =
            kernel.iterations.iter().flatten().map(|&factor| self.beforehand(factor, known)).collect();
        let blocks = kernel.blocks.and_then(|blocks| self.beforehand(blocks, known));
        let limits: Vec<_> =
            kernel.thread_limits.iter().filter_map(|&limit| self.beforehand(limit, known)).collect();
        let b = self.b();
        let (one, unknown, default) = (b.i64(1), b.i64(0), b.i32(0));
        let iterations = factors.filter(|_| kernel.iterations.is_some()).map_or(unknown, |factors| {
            let total = factors.into_iter().fold(one, |total, factor| {
                let factor = b.resize(factor, Type::I64, false);
                b.binary(BinaryOp::Mul, total, factor)
            });
            b.apply(Intrinsic::UnsignedMax, &[total, one])
        });
        let (per_block, most_blocks) =
            (b.i32(kernel.iteration_per_block.into()), b.i32(kernel.most_blocks.unwrap_or(0)));
        let threads = crate::gpu::least_limit(b, &limits);
        self.array_of::<abi::Geometry>(&[vec![
            (offset_of!(abi::Geometry, iterations), iterations),
            (offset_of!(abi::Geometry, blocks), blocks.unwrap_or(default)),
            (offset_of!(abi::Geometry, threads), threads),
            (offset_of!(abi::Geometry, iteration_per_block), per_block),
            (offset_of!(abi::Geometry, most_blocks), most_blocks),
        ]])
    }
}
