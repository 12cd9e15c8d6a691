//! Function attributes, from the IR and from the options.

use ir::{Effects, Inlining, Passing};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::Exporter;
use crate::{Cpu, Level, Result, StackProtector, error, missing};

/// The value of `uwtable` for tables that are right at every instruction, as the x86-64 ABI asks.
const ASYNCHRONOUS: u64 = 2;

fn kind(name: &str) -> u32 {
    // SAFETY: the name comes with its length.
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    debug_assert_ne!(kind, 0, "LLVM has no attribute {name}");
    kind
}

impl Exporter<'_> {
    pub fn attribute(&self, name: &str, value: u64) -> LLVMAttributeRef {
        // SAFETY: valid handles.
        unsafe { LLVMCreateEnumAttribute(self.context, kind(name), value) }
    }

    /// An attribute that says how many bytes a pointer points to.
    pub fn bytes_attribute(&self, name: &str, size: u64) -> LLVMAttributeRef {
        // SAFETY: valid handles.
        unsafe { LLVMCreateTypeAttribute(self.context, kind(name), self.bytes_type(size)) }
    }

    fn text_attribute(&self, key: &str, value: &str) -> LLVMAttributeRef {
        let (key_length, length) = (key.len() as u32, value.len() as u32);
        // SAFETY: valid handles, and both strings come with their lengths.
        unsafe {
            LLVMCreateStringAttribute(
                self.context,
                key.as_ptr().cast(),
                key_length,
                value.as_ptr().cast(),
                length,
            )
        }
    }

    /// For a call that the vectoriser may turn into a call of one of the function's variants. Outside the
    /// lanes of a `simd` loop, calls may depend on each other unless the function has no effects.
    pub fn vector_variants(&self, function: ir::SymbolId, in_lanes: bool) -> Option<LLVMAttributeRef> {
        let attributes = &self.ir[function].function()?.attributes;
        let is_free = in_lanes || (attributes.effects == ir::Effects::None && !self.on_device);
        let list: Vec<_> = attributes
            .vector_variants
            .iter()
            .filter(|_| is_free)
            .map(|name| format!("{name}({name})"))
            .collect();
        (!list.is_empty()).then(|| self.text_attribute("vector-function-abi-variant", &list.join(",")))
    }

    fn cpu_attributes(&self, cpu: &Cpu) -> [LLVMAttributeRef; 3] {
        [("target-cpu", &cpu.name), ("tune-cpu", &cpu.tune), ("target-features", &cpu.feature_string())]
            .map(|(key, value)| self.text_attribute(key, value))
    }

    pub fn attributes_from_options(&self) -> Vec<LLVMAttributeRef> {
        let options = self.options;
        let mut list = vec![self.text_attribute("no-trapping-math", "true")];
        if options.fast_math {
            let keys = ["no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math"];
            list.extend(keys.map(|key| self.text_attribute(key, "true")));
        }
        if options.no_builtins || self.on_device {
            list.push(self.text_attribute("no-builtins", ""));
        }
        if self.on_device {
            return list;
        }
        list.push(self.attribute("uwtable", ASYNCHRONOUS));
        list.extend(self.cpu_attributes(&options.cpu));
        if options.frame_pointer.unwrap_or(options.level == Level::O0) {
            list.push(self.text_attribute("frame-pointer", "all"));
        }
        if options.stack_probes {
            list.push(self.text_attribute("probe-stack", "inline-asm"));
        }
        let texts = [
            ("disable-tail-calls", options.no_tail_calls.then_some("true")),
            ("no-jump-tables", options.no_jump_tables.then_some("true")),
            ("zero-call-used-regs", options.zeroed_registers),
        ];
        list.extend(texts.iter().filter_map(|&(key, value)| Some(self.text_attribute(key, value?))));
        let width = options.preferred_vector_width;
        list.extend(width.map(|bits| self.text_attribute("prefer-vector-width", &bits.to_string())));
        let flags = [
            ("optsize", matches!(options.level, Level::Os | Level::Oz)),
            ("noredzone", options.no_red_zone),
            ("null_pointer_is_valid", options.null_is_valid),
            ("minsize", options.level == Level::Oz),
            ("ssp", options.stack_protector == Some(StackProtector::Arrays)),
            ("sspstrong", options.stack_protector == Some(StackProtector::Strong)),
            ("sspreq", options.stack_protector == Some(StackProtector::All)),
        ];
        list.extend(flags.iter().filter(|(_, set)| *set).map(|(name, _)| self.attribute(name, 0)));
        list
    }

    /// Code for a CPU without fused operations must give the same results in a version for wider vectors,
    /// which any function may be inlined into.
    pub fn may_fuse(&self, function: &ir::Function) -> bool {
        let own = function
            .attributes
            .target
            .as_ref()
            .and_then(|target| self.options.cpu.with_attribute(target).ok());
        let cpu = own.as_ref().unwrap_or(&self.options.cpu);
        self.on_device || cpu.has("fma") || cpu.has("fma4")
    }

    /// A later attribute replaces an earlier one of the same name.
    pub fn function_attributes(
        &self,
        symbol: &ir::Symbol,
        function: &ir::Function,
    ) -> Result<Vec<LLVMAttributeRef>> {
        let attributes = &function.attributes;
        // Even a function without effects reads its stack arguments and writes its hidden result.
        let parameters = &self.ir[function.signature].parameters;
        let in_memory = parameters.iter().any(|p| matches!(p.passing, Passing::Stack | Passing::Hidden));
        let pure = attributes.effects != Effects::Any && !in_memory && !attributes.noreturn;
        let never_inline = attributes.inlining == Inlining::Never
            || (self.options.no_inlining && !self.on_device && attributes.inlining != Inlining::Always);
        let flags = [
            ("nounwind", true),
            ("convergent", self.on_device),
            ("noreturn", attributes.noreturn),
            ("returns_twice", attributes.returns_twice),
            ("cold", attributes.cold),
            ("optsize", attributes.cold && self.options.level != Level::O0),
            ("hot", attributes.hot && !attributes.cold),
            ("willreturn", pure),
            ("inlinehint", attributes.inlining == Inlining::Hint),
            ("alwaysinline", attributes.inlining == Inlining::Always),
            ("noinline", never_inline),
            // A static function may have the name of one in the C library.
            ("nobuiltin", symbol.link.linkage == ir::Linkage::Internal),
            ("nonlazybind", self.options.no_plt && !self.on_device && function.body.is_none()),
        ];
        let mut list: Vec<_> =
            flags.iter().filter(|(_, set)| *set).map(|(name, _)| self.attribute(name, 0)).collect();
        if pure {
            list.push(
                self.attribute(
                    "memory",
                    missing::pragmacc_memory_effects(attributes.effects == Effects::Read),
                ),
            );
        }
        let Some(body) = &function.body else { return Ok(list) };
        list.extend(&self.common_attributes);
        if !self.on_device {
            // Without this, LLVM uses 512-bit registers even on CPUs that are faster without them.
            let widest = body
                .values
                .values()
                .filter(|value| value.ty.is_vector())
                .map(|value| value.ty.size() * 8)
                .max();
            list.push(self.text_attribute("min-legal-vector-width", &widest.unwrap_or(0).to_string()));
            if let Some(target) = &attributes.target {
                let cpu =
                    self.options.cpu.with_attribute(target).or_else(|message| error(symbol.span, message))?;
                list.extend(self.cpu_attributes(&cpu));
            } else if let Some(vectors) = attributes.vectors {
                let mut cpu = self.options.cpu.clone();
                cpu.widen(vectors);
                list.extend(self.cpu_attributes(&cpu));
            }
        }
        Ok(list)
    }
}
