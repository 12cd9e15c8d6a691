//! Checks that each function's CPU has the features that its code needs. LLVM would stop without a place, or
//! pass a vector in the wrong registers.

use hashbrown::HashMap;
use ir::{Body, Inlining, OpKind};
use source::Diagnostic;

use crate::{Cpu, Result};

/// The feature of each family of instructions that the intrinsics' macros use.
const FAMILIES: &[(&str, &str)] = &[
    ("sse41", "sse4.1"),
    ("sse42", "sse4.2"),
    ("avx", "avx"),
    ("avx2", "avx2"),
    ("aesni", "aes"),
    ("pclmulqdq", "pclmul"),
    ("vcvtps2ph", "f16c"),
];

pub fn check(module: &ir::Module, base: &Cpu, is_wanted: &dyn Fn(ir::SymbolId) -> bool) -> Result<()> {
    // An attribute that is not valid is reported with its function.
    let cpu = |target: Option<&str>| {
        target.and_then(|it| base.with_attribute(it).ok()).unwrap_or_else(|| base.clone())
    };
    let mut known = HashMap::new();
    for (id, symbol) in module.symbols() {
        let (Some(function), Some(body)) = (symbol.function(), symbol.body().filter(|_| is_wanted(id)))
        else {
            continue;
        };
        let own = function.attributes.target.as_deref();
        for (_, op) in body.ops_in(Body::ROOT) {
            let Some((what, wanted)) = needs(module, body, &op.kind) else { continue };
            let lacking = known.entry((own, wanted)).or_insert_with(|| cpu(own).lacks(&cpu(Some(wanted))));
            if let Some(feature) = lacking {
                let error = Diagnostic::error(op.span, format!("'{what}' needs the CPU feature '{feature}'"));
                let help = format!("compile with '-m{feature}', or give this function a 'target' attribute");
                return Err(error.help(help).into());
            }
        }
    }
    Ok(())
}

/// What an op uses, and the `target` attribute that allows that.
fn needs<'m>(module: &'m ir::Module, body: &Body, kind: &'m OpKind) -> Option<(&'m str, &'m str)> {
    match kind {
        OpKind::Target { name, .. } => {
            let family = name.strip_prefix("x86.")?.split('.').next()?;
            Some((name, FAMILIES.iter().find(|entry| entry.0 == family)?.1))
        }
        OpKind::Call { callee, signature, .. } => {
            let callee = &module[body.symbol(*callee)?];
            let attributes = &callee.function()?.attributes;
            let (target, signature) = (attributes.target.as_deref()?, &module[*signature]);
            let widest = signature.parameters.iter().chain(&signature.results).map(|it| it.ty.size()).max();
            match widest {
                _ if attributes.inlining == Inlining::Always => Some((&callee.name, target)),
                Some(32) => Some((&callee.name, "avx")),
                Some(64) => Some((&callee.name, "avx512f")),
                _ => None,
            }
        }
        _ => None,
    }
}
