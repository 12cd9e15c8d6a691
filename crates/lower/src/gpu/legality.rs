//! What a GPU cannot run.

use ir::{Body, Intrinsic, OpId, OpKind, Ordering, Part, Scalar};
use source::{Diagnostic, Span};

pub fn unsupported(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{what} is not supported on a GPU"))
}

pub fn fault(source: &Body, op: OpId) -> Option<Diagnostic> {
    use OpKind::*;
    let op = &source.ops[op];
    let is_wide = |value| matches!(source.ty(value).scalar, Scalar::F80 | Scalar::F128);
    // One report for each wide value is enough: where it is made, or where a constant is used.
    let (mut from_wide, mut from_constant) = (false, false);
    op.kind.parts(&mut |part| {
        if let Part::Value(value) = part
            && is_wide(value)
        {
            *(if source.defining_op(value).is_some() { &mut from_wide } else { &mut from_constant }) = true;
        }
    });
    let what = match &op.kind {
        _ if (from_constant || op.results().any(is_wide)) && !from_wide => {
            "a floating type wider than 'double'"
        }
        ThreadLocal { .. } => "a thread-local variable",
        Asm { .. } | AsmJump { .. } | Target { .. } => "the host's assembly code",
        IndirectJump { .. } => "a computed 'goto'",
        VaArg { .. } | Intrinsic { intrinsic: self::Intrinsic::VaStart, .. } => "a variable argument list",
        Load { access, .. }
        | Store { access, .. }
        | CompareExchange { access, .. }
        | AtomicModify { access, .. }
            if access.ordering != Ordering::NotAtomic && access.align > 8 =>
        {
            "an atomic object of more than 8 bytes"
        }
        Intrinsic { intrinsic, .. } => {
            use self::Intrinsic::*;
            matches!(intrinsic, FrameAddress | ReturnAddress | SetJump | LongJump)
                .then_some("this builtin")?
        }
        Offload { .. } | Data { .. } | Move { .. } | DeviceAddress { .. } => {
            "a device directive inside device code"
        }
        _ => return None,
    };
    Some(unsupported(op.span, what))
}
