//! The library functions that a kernel may call, and the registers that say where a thread is.

use ir::{BinaryOp, Builder, Definition, Linkage, Module, OpKind, Predicate, Space, SymbolId, Type, Value};

/// The maths functions that NVIDIA's libdevice has, for `double` and with an `f` for `float`.
const LIBDEVICE: &[&str] = &[
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "copysign",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp10",
    "exp2",
    "expm1",
    "fabs",
    "fdim",
    "floor",
    "fma",
    "fmax",
    "fmin",
    "fmod",
    "frexp",
    "hypot",
    "ilogb",
    "j0",
    "j1",
    "jn",
    "ldexp",
    "lgamma",
    "llrint",
    "llround",
    "log",
    "log10",
    "log1p",
    "log2",
    "logb",
    "modf",
    "nearbyint",
    "nextafter",
    "pow",
    "remainder",
    "remquo",
    "rint",
    "round",
    "scalbn",
    "sin",
    "sincos",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "tgamma",
    "trunc",
    "y0",
    "y1",
    "yn",
];

/// The values of `acc_device_not_host` and `acc_device_nvidia` in `openacc.h`.
const ACC_DEVICE_TYPES: [i64; 2] = [4, 5];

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
        let [thread, threads, block, blocks] = ["tid", "ntid", "ctaid", "nctaid"].map(|register| {
            b.value(
                OpKind::Target { name: format!("nvvm.read.ptx.sreg.{register}.x"), arguments: Vec::new() },
                Type::I32,
            )
        });
        Registers { thread, threads, block, blocks }
    }
}

pub fn add_shared(module: &mut Module, name: &str, size: u64, align: u32) -> SymbolId {
    let variable = ir::Variable {
        size,
        align,
        space: Space::Block,
        data: Some(ir::Data::default()),
        ..Default::default()
    };
    module.add_internal(
        &format!("{name}_{}", module.symbol_ids().count()),
        Default::default(),
        Linkage::Internal,
        Definition::Variable(variable),
    )
}

/// Two `i32`s in shared memory that say how a kernel uses its grid, for the OpenMP routines. Every thread
/// stores the same values before it can read them, and an unread store is optimised away.
pub struct Shape {
    /// Zero if each thread of the grid is a team.
    pub team_size: SymbolId,
    pub teams: SymbolId,
}

impl Shape {
    pub fn new(module: &mut Module) -> Shape {
        Shape { team_size: add_shared(module, "team_size", 4, 4), teams: add_shared(module, "teams", 4, 4) }
    }
}

/// Gives an undefined function its meaning on the device, if it has one there.
pub fn define(module: &mut Module, id: SymbolId, shape: &Shape) -> bool {
    let name = module[id].name.clone();
    if LIBDEVICE
        .iter()
        .any(|&known| name.strip_prefix(known).is_some_and(|suffix| matches!(suffix, "" | "f")))
    {
        module.rename(id, format!("__nv_{name}"));
        return true;
    }
    let Some(function) = module[id].function() else { return false };
    let signature = &module[function.signature];
    let parameters: Vec<_> = signature.parameters.iter().map(|parameter| parameter.ty).collect();
    let mut b = Builder::new(&parameters, module[id].span);
    let Some(result) = routine(&mut b, &name, &parameters, shape) else { return false };
    if signature.variadic.is_some() || !signature.results.iter().map(|each| each.ty).eq([b.ty(result)]) {
        return false;
    }
    b.effect(OpKind::Return { values: vec![result] });
    let function = module[id].function_mut().expect("it is a function");
    (function.body, function.attributes.inlining) = (Some(Box::new(b.body)), ir::Inlining::Always);
    true
}

fn routine(b: &mut Builder, name: &str, parameters: &[Type], shape: &Shape) -> Option<Value> {
    let registers = Registers::read(b);
    let [team_size, teams] = [shape.team_size, shape.teams].map(|symbol| {
        let address = b.address_of(symbol);
        b.load_aligned(Type::I32, address)
    });
    let (thread_is_team, zero, one) = (b.compare_to(Predicate::Eq, team_size, 0), b.i32(0), b.i32(1));
    Some(match (name, parameters) {
        ("omp_is_initial_device", []) => zero,
        ("omp_get_thread_num", []) => b.select(thread_is_team, zero, registers.thread),
        ("omp_get_num_threads", []) => b.select(thread_is_team, one, team_size),
        ("omp_get_num_teams", []) => teams,
        ("omp_get_team_num", []) => {
            let before = b.binary(BinaryOp::Mul, registers.block, registers.threads);
            let in_grid = b.binary(BinaryOp::Add, before, registers.thread);
            b.select(thread_is_team, in_grid, registers.block)
        }
        ("acc_on_device", [Type::I32]) => {
            let [not_host, nvidia] =
                ACC_DEVICE_TYPES.map(|ty| b.compare_to(Predicate::Eq, b.argument(0), ty));
            let is_here = b.binary(BinaryOp::Or, not_host, nvidia);
            b.resize(is_here, Type::I32, false)
        }
        ("abs" | "labs" | "llabs", &[ty @ (Type::I32 | Type::I64)]) => {
            let (value, zero) = (b.argument(0), b.zero(ty));
            let (is_negative, negated) =
                (b.compare(Predicate::SLt, value, zero), b.binary(BinaryOp::Sub, zero, value));
            b.select(is_negative, negated, value)
        }
        ("memcpy", [Type::PTR, Type::PTR, Type::I64]) => {
            b.effect(OpKind::Copy {
                to: b.argument(0),
                from: b.argument(1),
                size: b.argument(2),
                align: 1,
                volatile: false,
            });
            b.argument(0)
        }
        ("memset", [Type::PTR, Type::I32, Type::I64]) => {
            let byte = b.resize(b.argument(1), Type::I8, false);
            b.effect(OpKind::Fill {
                to: b.argument(0),
                byte,
                size: b.argument(2),
                align: 1,
                volatile: false,
            });
            b.argument(0)
        }
        _ => return None,
    })
}
