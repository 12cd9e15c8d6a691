//! The GPU's own instructions, by their NVVM names. The simulated GPU implements exactly these.

use ir::{Builder, OpKind, Type, Value};

pub const REGISTERS: [&str; 4] = [
    "nvvm.read.ptx.sreg.tid.x",
    "nvvm.read.ptx.sreg.ntid.x",
    "nvvm.read.ptx.sreg.ctaid.x",
    "nvvm.read.ptx.sreg.nctaid.x",
];
pub const SYNCHRONIZE: &str = "nvvm.barrier.cta.sync.aligned.all";
pub const MEET: &str = "nvvm.barrier.cta.red.or.all";
pub const SHUFFLE_DOWN: &str = "nvvm.shfl.sync.down.i32";
pub const CLOCK: &str = "nvvm.read.ptx.sreg.globaltimer";
pub const FENCE: &str = "nvvm.membar.gl";

fn instruction(b: &mut Builder, name: &str, arguments: &[Value], result: Type) -> Value {
    b.value(OpKind::Target { name: name.into(), arguments: arguments.into() }, result)
}

/// The special registers, each as an `i32`.
#[derive(Clone, Copy)]
pub struct Registers {
    pub thread: Value,
    pub threads: Value,
    pub block: Value,
    pub blocks: Value,
}

impl Registers {
    pub fn read(b: &mut Builder) -> Registers {
        let [thread, threads, block, blocks] =
            REGISTERS.map(|register| instruction(b, register, &[], Type::I32));
        Registers { thread, threads, block, blocks }
    }
}

/// Nanoseconds, as an `i64`.
pub fn clock(b: &mut Builder) -> Value {
    instruction(b, CLOCK, &[], Type::I64)
}

/// A barrier that every thread of the block reaches at this very place.
pub fn synchronize(b: &mut Builder) {
    let arguments = vec![b.i32(0)];
    b.effect(OpKind::Target { name: SYNCHRONIZE.into(), arguments });
}

/// A barrier that the block's threads may reach at different places. Gives whether any said `flag`.
pub fn meet(b: &mut Builder, flag: bool) -> Value {
    let arguments = [b.i32(1), b.bool(flag)];
    instruction(b, MEET, &arguments, Type::I1)
}

/// The `i32` of the lane that is `distance` further on in the warp, or else the caller's own.
pub fn shuffle_down(b: &mut Builder, word: Value, distance: u32) -> Value {
    let arguments = [b.i32(u32::MAX), word, b.i32(distance), b.i32(abi::WARP_SIZE - 1)];
    instruction(b, SHUFFLE_DOWN, &arguments, Type::I32)
}

/// Orders the caller's accesses as the whole device sees them.
pub fn fence(b: &mut Builder) {
    b.effect(OpKind::Target { name: FENCE.into(), arguments: Vec::new() });
}
