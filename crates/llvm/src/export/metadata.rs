//! What the optimiser is told beside the instructions: alias types, access groups and loop hints.

use hashbrown::HashMap;
use ir::{AliasTag, LoopHints, Vectors};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::missing::pragmacc_distinct_node;

/// Of a loop whose count is not known.
const NO_UNROLLING: &str = "llvm.loop.unroll.runtime.disable";

pub struct Cache {
    context: LLVMContextRef,
    /// By `ir::AliasType`.
    types: Vec<LLVMMetadataRef>,
    tags: HashMap<AliasTag, LLVMMetadataRef>,
    /// Those of the current function.
    pub groups: HashMap<u32, LLVMMetadataRef>,
}

impl Cache {
    pub fn new(context: LLVMContextRef, module: &ir::Module) -> Cache {
        let mut cache = Cache { context, types: Vec::new(), tags: HashMap::new(), groups: HashMap::new() };
        let root = cache.node(&mut [cache.text("Pragmacc alias types")]);
        let character = cache.node(&mut [cache.text("char"), root, cache.integer(64, 0)]);
        for ty in module.alias_types.values() {
            let mut operands = vec![cache.text(&ty.name)];
            for field in &ty.fields {
                operands.extend([cache.types[field.ty.as_u32() as usize], cache.integer(64, field.offset)]);
            }
            if ty.fields.is_empty() {
                operands.extend([if ty.name == "char" { root } else { character }, cache.integer(64, 0)]);
            }
            cache.types.push(cache.node(&mut operands));
        }
        cache
    }

    fn text(&self, text: &str) -> LLVMMetadataRef {
        // SAFETY: valid handles.
        unsafe { LLVMMDStringInContext2(self.context, text.as_ptr().cast(), text.len()) }
    }

    fn integer(&self, bits: u32, value: u64) -> LLVMMetadataRef {
        // SAFETY: valid handles.
        unsafe { LLVMValueAsMetadata(LLVMConstInt(LLVMIntTypeInContext(self.context, bits), value, 0)) }
    }

    fn node(&self, operands: &mut [LLVMMetadataRef]) -> LLVMMetadataRef {
        // SAFETY: valid handles.
        unsafe { LLVMMDNodeInContext2(self.context, operands.as_mut_ptr(), operands.len()) }
    }

    fn distinct(&self, operands: &mut [LLVMMetadataRef]) -> LLVMMetadataRef {
        // SAFETY: valid handles.
        unsafe { pragmacc_distinct_node(self.context, operands.as_mut_ptr(), operands.len()) }
    }

    fn attach(&self, instruction: LLVMValueRef, kind: &str, node: LLVMMetadataRef) {
        // SAFETY: valid handles.
        unsafe {
            let kind = LLVMGetMDKindIDInContext(self.context, kind.as_ptr().cast(), kind.len() as u32);
            LLVMSetMetadata(instruction, kind, LLVMMetadataAsValue(self.context, node));
        }
    }

    fn group(&mut self, group: u32) -> LLVMMetadataRef {
        let node = self.groups.get(&group).copied().unwrap_or_else(|| self.distinct(&mut []));
        *self.groups.entry(group).or_insert(node)
    }

    pub fn describe_access(&mut self, instruction: LLVMValueRef, access: &ir::Access) {
        if let Some(tag) = access.tag {
            let node = self.tags.get(&tag).copied().unwrap_or_else(|| {
                let [base, access] = [tag.base, tag.access].map(|ty| self.types[ty.as_u32() as usize]);
                let node = self.node(&mut [base, access, self.integer(64, tag.offset)]);
                self.tags.insert(tag, node);
                node
            });
            self.attach(instruction, "tbaa", node);
        }
        if access.streaming {
            self.attach(instruction, "nontemporal", self.node(&mut [self.integer(32, 1)]));
        }
        if let Some(group) = access.group {
            let group = self.group(group);
            self.attach(instruction, "llvm.access.group", group);
        }
    }

    /// A function with `vectors` is one of three versions, so it does without the copies of a loop that gain least.
    pub fn describe_loop(&mut self, back_edge: LLVMValueRef, hints: &LoopHints, vectors: Option<Vectors>) {
        if *hints == LoopHints::default() {
            return;
        }
        let group = hints.group.map(|group| self.group(group));
        let number = |count: u32| Some(self.integer(32, count.into()));
        let is_fallback = vectors == Some(Vectors::Plain);
        let properties = [
            (is_fallback || (vectors.is_some() && !hints.vectorize))
                .then(|| ("llvm.loop.interleave.count", number(1))),
            (is_fallback && hints.unroll.is_none()).then_some((NO_UNROLLING, None)),
            hints.progress.then_some(("llvm.loop.mustprogress", None)),
            hints.vectorize.then(|| ("llvm.loop.vectorize.enable", Some(self.integer(1, 1)))),
            hints.width.map(|width| ("llvm.loop.vectorize.width", number(width))),
            group.map(|group| ("llvm.loop.parallel_accesses", Some(group))),
            hints.unroll.map(|count| match count {
                0 | 1 => ("llvm.loop.unroll.disable", None),
                _ => ("llvm.loop.unroll.count", number(count)),
            }),
        ];
        let mut operands = vec![std::ptr::null_mut()];
        operands.extend(properties.into_iter().flatten().map(|(name, value)| match value {
            Some(value) => self.node(&mut [self.text(name), value]),
            None => self.node(&mut [self.text(name)]),
        }));
        if vectors.is_some() {
            let done = self.node(&mut [self.text("llvm.loop.isvectorized"), self.integer(32, 1)]);
            let rolled = self.node(&mut [self.text(NO_UNROLLING)]);
            operands.push(self.node(&mut [self.text("llvm.loop.vectorize.followup_epilogue"), done, rolled]));
        }
        self.attach(back_edge, "llvm.loop", self.distinct(&mut operands));
    }

    pub fn locate_asm(&self, call: LLVMValueRef, span: source::Span) {
        self.attach(call, "srcloc", self.node(&mut [self.integer(64, crate::unit::cookie(span))]));
    }
}
