//! The routines that tell device code where it stands, and what its device's control variables hold.

use ir::{BinaryOp, Module, Predicate, Signature, Type, Value};

use super::emit::Emitter;
use super::tasks::{EXPLICIT, FINAL};
use crate::rewrite::Lowering;

/// The values of `acc_device_not_host` and `acc_device_nvidia` in `openacc.h`.
const ACC_DEVICE_TYPES: [i64; 2] = [4, 5];

/// A link needs a symbol of the host's, even where the program asks nothing itself.
pub fn declare_queries(host: &mut Module) {
    let signature = host.signature(Signature::direct(&[], &[Type::I32]));
    for query in abi::DEVICE_QUERIES {
        host.declare(&format!("{}{query}", abi::PREFIX), signature, Default::default());
    }
}

impl Emitter<'_, '_> {
    /// The answer to one of [`abi::DEVICE_QUERIES`].
    pub fn control_variable(&mut self, query: &str) -> Option<Value> {
        let answer = self.linked(self.program.host.lookup(&format!("{}{query}", abi::PREFIX))?);
        Some(self.b().cast(ir::CastKind::PointerToInt, answer, Type::I32))
    }

    /// Gives an integer of any width, if `name` is such a routine.
    pub fn query(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let mut limits = vec![self.thread_limit];
        match name {
            "omp_get_max_threads" => {
                limits.extend([Some(self.wanted_threads()), self.control_variable("omp_get_thread_limit")])
            }
            "omp_get_thread_limit" => limits.push(self.control_variable(name)),
            _ if abi::DEVICE_QUERIES.contains(&name) => return self.control_variable(name),
            _ => {}
        }
        let (context, b) = (self.context, &mut self.rewriter.b);
        Some(match (name, arguments) {
            ("omp_is_initial_device" | "omp_get_dynamic" | "omp_get_cancellation", []) => b.i32(0),
            ("omp_get_thread_num", []) => context.thread.index,
            ("omp_get_num_threads", []) => context.thread.count,
            ("omp_get_team_num", []) => context.team.index,
            ("omp_get_num_teams", []) => context.team.count,
            ("omp_in_explicit_task" | "omp_in_final", []) => {
                let flag = if name == "omp_in_final" { FINAL } else { EXPLICIT };
                let flag = b.binary_by(BinaryOp::And, context.task, flag.into());
                b.compare_to(Predicate::Ne, flag, 0)
            }
            ("omp_get_level", []) => context.level,
            ("omp_in_parallel" | "omp_get_active_level", []) => {
                b.compare_to(Predicate::UGt, context.thread.count, 1)
            }
            ("omp_get_max_active_levels" | "omp_get_supported_active_levels", []) => b.i32(1),
            ("omp_get_max_threads" | "omp_get_thread_limit" | "omp_get_num_procs", []) => {
                let threads = super::machine::Registers::read(b).threads;
                super::least_limit(b, &limits.into_iter().flatten().chain([threads]).collect::<Vec<_>>())
            }
            ("acc_on_device", &[ty]) if b.ty(ty) == Type::I32 => {
                let [not_host, nvidia] = ACC_DEVICE_TYPES.map(|known| b.compare_to(Predicate::Eq, ty, known));
                b.binary(BinaryOp::Or, not_host, nvidia)
            }
            _ => return None,
        })
    }
}
