//! Functions, variables and aliases as the linker sees them, and the data of variables.

use ir::{Definition, Linkage, Space, Symbol, SymbolId, Type, Variable, Visibility};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMCallConv, LLVMLinkage, LLVMModuleFlagBehavior};
use llvm_sys::{LLVMUnnamedAddr, LLVMVisibility};

use super::Exporter;
use crate::{Result, c_string, error, missing};

const SHARED_ADDRESS_SPACE: u32 = 3;

/// A stretch of a variable's data.
enum Piece<'a> {
    Bytes(&'a [u8]),
    Zeros(u64),
    Address(&'a ir::Relocation),
}

fn pieces(variable: &Variable) -> Vec<Piece<'_>> {
    let Some(data) = &variable.data else { return vec![Piece::Zeros(variable.size)] };
    let bytes = &data.bytes.0[..];
    let (mut pieces, mut done) = (Vec::new(), 0);
    let end = variable.size.max(bytes.len() as u64);
    for (next, relocation) in data.relocations.iter().map(|r| (r.offset, Some(r))).chain([(end, None)]) {
        let stored = next.min(bytes.len() as u64);
        if done < stored {
            pieces.push(Piece::Bytes(&bytes[done as usize..stored as usize]));
        }
        if done.max(stored) < next {
            pieces.push(Piece::Zeros(next - done.max(stored)));
        }
        pieces.extend(relocation.map(Piece::Address));
        done = next + relocation.map_or(0, |relocation| relocation.ty().size());
    }
    pieces
}

impl Exporter<'_> {
    /// Gives the variables that `define_variables` has to fill in.
    pub fn declare_symbols(&mut self) -> Result<Vec<(SymbolId, LLVMValueRef)>> {
        let mut variables = Vec::new();
        for (id, symbol) in self.ir.symbols() {
            if symbol.name.starts_with("llvm.") {
                return error(symbol.span, "symbol names that start with 'llvm.' are reserved");
            }
            let global = match &symbol.definition {
                Definition::Function(function) => self.declare_function(symbol, function)?,
                Definition::Variable(variable) => {
                    let global = self.declare_variable(symbol, variable);
                    variables.push((id, global));
                    global
                }
                Definition::Alias(_) => continue,
            };
            self.set_link(global, symbol);
            // SAFETY: valid handles.
            self.symbols[id] = unsafe { LLVMConstPointerCast(global, self.ty(Type::PTR)) };
        }
        for (id, symbol) in self.ir.symbols() {
            if matches!(symbol.definition, Definition::Alias(_)) {
                self.symbols[id] = self.declare_alias(id, symbol)?;
            }
        }
        Ok(variables)
    }

    fn declare_function(&mut self, symbol: &Symbol, function: &ir::Function) -> Result<LLVMValueRef> {
        let in_ptx_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_$".contains(&byte);
        if self.on_device && function.attributes.kernel && !symbol.name.bytes().all(in_ptx_name) {
            return error(symbol.span, format!("the kernel name '{}' is not valid in PTX", symbol.name));
        }
        let signature = self.signature(function.signature, symbol.span)?;
        let attributes = self.function_attributes(symbol, function)?;
        // SAFETY: valid handles.
        unsafe {
            let global = LLVMAddFunction(self.module, c_string(&symbol.name).as_ptr(), signature.ty);
            let declared = |(index, _): &&(u32, _)| *index <= LLVMCountParams(global);
            for &(index, attribute) in signature.attributes.iter().filter(declared) {
                LLVMAddAttributeAtIndex(global, index, attribute);
            }
            for attribute in attributes {
                LLVMAddAttributeAtIndex(global, LLVMAttributeFunctionIndex, attribute);
            }
            if let Some(align) = function
                .attributes
                .align
                .or(self.options.function_align.filter(|_| symbol.is_defined() && !self.on_device))
            {
                LLVMSetAlignment(global, align);
            }
            if function.attributes.kernel && self.on_device {
                LLVMSetFunctionCallConv(global, LLVMCallConv::LLVMPTXKernelCallConv as u32);
            }
            Ok(global)
        }
    }

    fn declare_variable(&self, symbol: &Symbol, variable: &Variable) -> LLVMValueRef {
        let piece_type = |piece: &Piece| match piece {
            Piece::Bytes(bytes) => self.bytes_type(bytes.len() as u64),
            Piece::Zeros(size) => self.bytes_type(*size),
            Piece::Address(relocation) => self.ty(relocation.ty()),
        };
        let mut types: Vec<_> = pieces(variable).iter().map(piece_type).collect();
        let space = if variable.space == Space::Block { SHARED_ADDRESS_SPACE } else { 0 };
        // SAFETY: valid handles.
        unsafe {
            let ty = match types[..] {
                [one] => one,
                _ => LLVMStructTypeInContext(self.context, types.as_mut_ptr(), types.len() as u32, 1),
            };
            let global = LLVMAddGlobalInAddressSpace(self.module, ty, c_string(&symbol.name).as_ptr(), space);
            LLVMSetAlignment(global, variable.align.max(1));
            LLVMSetGlobalConstant(
                global,
                (variable.constant && symbol.link.linkage != Linkage::Common).into(),
            );
            LLVMSetThreadLocal(global, (variable.space == Space::Thread).into());
            if variable.mergeable.is_some() {
                LLVMSetUnnamedAddress(global, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr);
            }
            global
        }
    }

    fn declare_alias(&self, id: SymbolId, symbol: &Symbol) -> Result<LLVMValueRef> {
        let aliased = |id: SymbolId| match self.ir[id].definition {
            Definition::Alias(target) => Some(target),
            _ => None,
        };
        let chain = std::iter::successors(Some(id), |&id| aliased(id));
        let Some(target) = chain.take(self.ir.symbol_ids().count()).find(|&id| aliased(id).is_none()) else {
            return error(symbol.span, format!("the alias '{}' refers to itself", symbol.name));
        };
        let value = self.symbols[target];
        if !self.ir[target].is_defined() || self.ir[target].link.linkage == Linkage::InlineOnly {
            if matches!(symbol.link.linkage, Linkage::Internal | Linkage::Private) {
                return Ok(value);
            }
            let (name, target) = (&symbol.name, &self.ir[target].name);
            return error(
                symbol.span,
                format!("'{name}' is an alias of '{target}', which this file does not define"),
            );
        }
        if self.on_device {
            return Ok(value);
        }
        // SAFETY: valid handles; on the host a symbol's value is the global itself.
        unsafe {
            let name = c_string(&symbol.name);
            let alias = LLVMAddAlias2(self.module, LLVMGlobalGetValueType(value), 0, value, name.as_ptr());
            let thread_local =
                self.ir[target].variable().is_some_and(|variable| variable.space == Space::Thread);
            if thread_local {
                LLVMSetThreadLocal(alias, 1);
            }
            self.set_link(alias, symbol);
            Ok(alias)
        }
    }

    fn set_link(&self, global: LLVMValueRef, symbol: &Symbol) {
        let link = &symbol.link;
        let defined = symbol.is_defined() || symbol.variable().is_some_and(|v| v.space == Space::Block);
        let linkage = match link.linkage {
            Linkage::Weak if !defined => LLVMLinkage::LLVMExternalWeakLinkage,
            _ if !defined => LLVMLinkage::LLVMExternalLinkage,
            // Nothing outside a device module can refer to its variables, unless they are marked as used.
            _ if self.on_device && symbol.variable().is_some() && !link.used => {
                LLVMLinkage::LLVMInternalLinkage
            }
            Linkage::External => LLVMLinkage::LLVMExternalLinkage,
            Linkage::Internal => LLVMLinkage::LLVMInternalLinkage,
            Linkage::Private => LLVMLinkage::LLVMPrivateLinkage,
            Linkage::Weak => LLVMLinkage::LLVMWeakAnyLinkage,
            Linkage::Common => LLVMLinkage::LLVMCommonLinkage,
            Linkage::InlineOnly => LLVMLinkage::LLVMAvailableExternallyLinkage,
        };
        let local = matches!(linkage, LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage);
        // SAFETY: valid handles.
        unsafe {
            LLVMSetLinkage(global, linkage);
            if self.on_device {
                return;
            }
            match link.visibility {
                Visibility::Hidden if !local => {
                    LLVMSetVisibility(global, LLVMVisibility::LLVMHiddenVisibility)
                }
                Visibility::Protected if !local => {
                    LLVMSetVisibility(global, LLVMVisibility::LLVMProtectedVisibility)
                }
                _ => {}
            }
            if defined && link.linkage != Linkage::InlineOnly && !self.options.shared_library {
                missing::pragmacc_set_dso_local(global);
            }
            if let Some(section) =
                link.section.as_ref().filter(|_| !matches!(symbol.definition, Definition::Alias(_)))
            {
                LLVMSetSection(global, c_string(section).as_ptr());
            }
        }
    }

    pub fn define_variables(&self, variables: &[(SymbolId, LLVMValueRef)]) -> Result<()> {
        for &(id, global) in variables {
            let symbol = &self.ir[id];
            let Some(variable) = symbol.variable() else { continue };
            // SAFETY: valid handles, and the pieces are those that the global's type was made from.
            unsafe {
                if variable.space == Space::Block {
                    LLVMSetInitializer(global, LLVMGetUndef(LLVMGlobalGetValueType(global)));
                } else if variable.data.is_some() {
                    let values = pieces(variable).into_iter().map(|piece| self.piece_value(piece, symbol));
                    let mut values = values.collect::<Result<Vec<_>>>()?;
                    let value = match values[..] {
                        [one] => one,
                        _ => LLVMConstStructInContext(
                            self.context,
                            values.as_mut_ptr(),
                            values.len() as u32,
                            1,
                        ),
                    };
                    LLVMSetInitializer(global, value);
                }
            }
        }
        Ok(())
    }

    fn piece_value(&self, piece: Piece, owner: &Symbol) -> Result<LLVMValueRef> {
        // SAFETY: valid handles.
        unsafe {
            Ok(match piece {
                Piece::Bytes(bytes) => {
                    LLVMConstStringInContext2(self.context, bytes.as_ptr().cast(), bytes.len(), 1)
                }
                Piece::Zeros(size) => LLVMConstNull(self.bytes_type(size)),
                Piece::Address(relocation) => {
                    let base = match relocation.label {
                        Some(label) => self.label(label, owner.span)?,
                        None => self.symbols[relocation.symbol],
                    };
                    let mut addend = self.constant(Type::I64, (relocation.addend as u64).into());
                    let address = LLVMConstGEP2(self.ty(Type::I8), base, &mut addend, 1);
                    let Some(distance) = relocation.distance else { return Ok(address) };
                    let [to, from] = [address, self.label(distance.origin, owner.span)?]
                        .map(|address| LLVMConstPtrToInt(address, self.ty(Type::I64)));
                    LLVMConstTruncOrBitCast(LLVMConstSub(to, from), self.ty(relocation.ty()))
                }
            })
        }
    }

    pub fn label(&self, label: u32, span: source::Span) -> Result<LLVMValueRef> {
        self.labels
            .get(&label)
            .map_or_else(|| error(span, "this label is not in its function's code"), |&value| Ok(value))
    }

    /// Adds what belongs to the module as a whole.
    pub fn finish_module(&self) {
        // Nothing calls a vector variant until the vectoriser does.
        let used = self.ir.symbols().filter(|(_, symbol)| {
            (symbol.is_defined() && symbol.link.used) || symbol.name.starts_with("_ZGV")
        });
        self.append_list("llvm.compiler.used", used.map(|(id, _)| self.symbols[id]).collect());
        if self.on_device {
            return;
        }
        self.append_list("llvm.global_ctors", self.by_priority(|attributes| attributes.constructor));
        self.append_list("llvm.global_dtors", self.by_priority(|attributes| attributes.destructor));
        // SAFETY: valid handles, and every string comes with its length.
        unsafe {
            for text in &self.ir.assembly {
                LLVMAppendModuleInlineAsm(self.module, text.as_ptr().cast(), text.len());
            }
            let options = self.options;
            let flags = [
                ("PIC Level", 2, true),
                ("PIE Level", 2, !options.shared_library),
                ("cf-protection-branch", 1, options.control_flow_protection.0),
                ("cf-protection-return", 1, options.control_flow_protection.1),
                ("RtLibUseGOT", 1, options.no_plt),
                ("Dwarf Version", options.dwarf_version.unwrap_or(5), options.debug),
                ("Debug Info Version", llvm_sys::debuginfo::LLVMDebugMetadataVersion(), options.debug),
            ];
            for (name, value, _) in flags.into_iter().filter(|&(_, _, is_set)| is_set) {
                let (behavior, level) = (
                    LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorError,
                    self.constant(Type::I32, value.into()),
                );
                LLVMAddModuleFlag(
                    self.module,
                    behavior,
                    name.as_ptr().cast(),
                    name.len(),
                    LLVMValueAsMetadata(level),
                );
            }
        }
    }

    fn by_priority(&self, priority: impl Fn(&ir::FunctionAttributes) -> Option<u16>) -> Vec<LLVMValueRef> {
        let entry = |(id, symbol): (SymbolId, &Symbol)| {
            let priority = priority(&symbol.function().filter(|_| symbol.is_defined())?.attributes)?;
            let mut fields =
                [self.constant(Type::I32, priority.into()), self.symbols[id], self.constant(Type::PTR, 0)];
            // SAFETY: valid handles.
            Some(unsafe { LLVMConstStructInContext(self.context, fields.as_mut_ptr(), 3, 0) })
        };
        self.ir.symbols().filter_map(entry).collect()
    }

    /// Defines one of LLVM's special arrays, unless it would be empty.
    fn append_list(&self, name: &str, mut items: Vec<LLVMValueRef>) {
        let Some(&first) = items.first() else { return };
        // SAFETY: valid handles, and the items have one type.
        unsafe {
            let array = LLVMConstArray2(LLVMTypeOf(first), items.as_mut_ptr(), items.len() as u64);
            let global = LLVMAddGlobal(self.module, LLVMTypeOf(array), c_string(name).as_ptr());
            LLVMSetInitializer(global, array);
            LLVMSetLinkage(global, LLVMLinkage::LLVMAppendingLinkage);
            if name.ends_with("used") {
                LLVMSetSection(global, c"llvm.metadata".as_ptr());
            }
        }
    }
}
