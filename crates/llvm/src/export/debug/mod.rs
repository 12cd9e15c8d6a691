//! DWARF: the unit, its functions and variables, and each instruction's place.
//!
//! Each function gets its own copy of the scopes that its code is in. So a region that was outlined has
//! the scopes of its source function, and in them those variables whose addresses it was given.

mod scopes;
mod types;

use std::ptr::{null, null_mut};

use hashbrown::HashMap;
use ir::debug::{Global, Info, LocalId, Type, TypeId};
use ir::{Linkage, SymbolId, Value};
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;
use source::{SourceMap, Span};

use self::scopes::Scopes;
use crate::unit::Unit;
use crate::{Level, Options};

pub struct Debug<'a> {
    ir: &'a ir::Module,
    info: &'a Info,
    sources: &'a SourceMap,
    options: &'a Options,
    context: LLVMContextRef,
    builder: LLVMDIBuilderRef,
    unit: LLVMMetadataRef,
    main_file: LLVMMetadataRef,
    directory: String,
    files: HashMap<&'a str, LLVMMetadataRef>,
    types: HashMap<TypeId, LLVMMetadataRef>,
    /// How many variable lengths the types have named so far.
    variable_lengths: usize,
    globals: HashMap<SymbolId, &'a Global>,
    functions: HashMap<SymbolId, LLVMMetadataRef>,
    scopes: Scopes,

    // Of the current function.
    function: LLVMMetadataRef,
    blocks: HashMap<usize, LLVMMetadataRef>,
    lengths: HashMap<LocalId, LLVMMetadataRef>,
}

/// A variable, and the place that LLVM wants its declaration to have.
pub type Declaration = (LLVMMetadataRef, LLVMMetadataRef);

impl<'a> Debug<'a> {
    pub fn new(ir: &'a ir::Module, sources: &'a SourceMap, unit: &Unit, options: &'a Options) -> Debug<'a> {
        let directory = std::env::current_dir().unwrap_or_default();
        let mut debug = Debug {
            ir,
            info: &ir.debug,
            sources,
            options,
            context: unit.context,
            // SAFETY: valid handles.
            builder: unsafe { LLVMCreateDIBuilder(unit.module) },
            unit: null_mut(),
            main_file: null_mut(),
            directory: options.debug_paths.apply(&directory.to_string_lossy()).into_owned(),
            files: HashMap::new(),
            types: HashMap::new(),
            variable_lengths: 0,
            globals: ir.debug.globals.iter().map(|global| (global.symbol, global)).collect(),
            functions: HashMap::new(),
            scopes: Scopes::new(&ir.debug.scopes, sources),
            function: null_mut(),
            blocks: HashMap::new(),
            lengths: HashMap::new(),
        };
        let producer = concat!("pragmacc ", env!("CARGO_PKG_VERSION"));
        let kind = match ir.debug.globals.is_empty() {
            true => LLVMDWARFEmissionKind::LLVMDWARFEmissionKindLineTablesOnly,
            false => LLVMDWARFEmissionKind::LLVMDWARFEmissionKindFull,
        };
        // SAFETY: valid handles, and every string comes with its length.
        unsafe {
            let mut length = 0;
            let name = LLVMGetSourceFileName(unit.module, &mut length);
            debug.main_file = debug.new_file(&String::from_utf8_lossy(crate::bytes(name, length)));
            debug.unit = crate::missing::pragmacc_compile_unit(
                debug.builder,
                debug.main_file,
                crate::c_string(producer).as_ptr(),
                options.level != Level::O0,
                kind,
            );
        }
        debug
    }

    fn new_file(&self, name: &str) -> LLVMMetadataRef {
        let (name, directory) = (self.options.debug_paths.apply(name), &self.directory);
        // SAFETY: valid handles, and both strings come with their lengths.
        unsafe {
            LLVMDIBuilderCreateFile(
                self.builder,
                name.as_ptr().cast(),
                name.len(),
                directory.as_ptr().cast(),
                directory.len(),
            )
        }
    }

    /// The file, line and column. Line 0 is no line.
    fn place(&mut self, span: Span) -> (LLVMMetadataRef, u32, u32) {
        let Some(position) = self.sources.position(span) else { return (self.main_file, 0, 0) };
        let file = self.files.get(position.file).copied().unwrap_or_else(|| self.new_file(position.file));
        self.files.insert(position.file, file);
        (file, position.line, position.column)
    }

    fn is_local(&self, symbol: SymbolId) -> LLVMBool {
        matches!(self.ir[symbol].link.linkage, Linkage::Internal | Linkage::Private).into()
    }

    /// Gives the function's variables by their addresses.
    pub fn begin_function(
        &mut self,
        id: SymbolId,
        function: LLVMValueRef,
        body: &ir::Body,
    ) -> HashMap<Value, Vec<Declaration>> {
        let (symbol, described) = (&self.ir[id], self.globals.get(&id).copied());
        let name = described.map_or(&symbol.name, |global| &global.name);
        let (file, line, _) = self.place(symbol.span);
        let has_prototype = described.is_some_and(|global| {
            !matches!(self.info.types[global.ty], Type::Function { prototype: false, .. })
        });
        let flags = if has_prototype { LLVMDIFlagPrototyped } else { 0 };
        let optimized = self.options.level != Level::O0;
        let flags = if optimized { flags | ALL_CALLS_DESCRIBED } else { flags };
        self.blocks.clear();
        self.lengths.clear();
        // SAFETY: valid handles, and the name comes with its length.
        unsafe {
            let mut ty = described.map(|global| global.ty);
            while let Some(Type::Typedef(_, of) | Type::Qualified(_, of)) = ty.map(|ty| &self.info.types[ty])
            {
                ty = Some(*of);
            }
            let ty = match ty {
                Some(ty) => self.ty(ty),
                None => LLVMDIBuilderCreateSubroutineType(self.builder, file, &mut null_mut(), 1, 0),
            };
            let (start, length, local) = (name.as_ptr().cast(), name.len(), self.is_local(id));
            self.function = LLVMDIBuilderCreateFunction(
                self.builder,
                file,
                start,
                length,
                null(),
                0,
                file,
                line,
                ty,
                local,
                1,
                line,
                flags,
                optimized.into(),
            );
            LLVMSetSubprogram(function, self.function);
        }
        self.functions.insert(id, self.function);
        if self.globals.is_empty() { HashMap::new() } else { self.variables(body, described.is_some()) }
    }

    fn variables(&mut self, body: &ir::Body, has_parameters: bool) -> HashMap<Value, Vec<Declaration>> {
        // Of the copies that one scope has of a variable, the code uses the last.
        let mut all: Vec<_> = body.variables.iter().map(|&(address, local)| (local, address)).collect();
        all.sort();
        let key = |local: LocalId| {
            let described = &self.info.locals[local];
            (self.scopes.around(described.span, self.sources), described.name.as_deref().ok_or(local))
        };
        let last: HashMap<_, _> = all.iter().map(|&entry| (key(entry.0), entry)).collect();
        all.retain(|&entry| last[&key(entry.0)] == entry);
        // A parameter's type may name a length that is described after it.
        all.sort_by_key(|&(local, _)| self.info.locals[local].name.is_some());

        let mut variables: HashMap<_, Vec<_>> = HashMap::new();
        for (id, address) in all {
            let local = &self.info.locals[id];
            let (file, line, _) = self.place(local.span);
            let parameter = local.parameter.filter(|&number| has_parameters && number <= u16::MAX.into());
            let scope = if parameter.is_some() { self.function } else { self.scope(local.span) };
            let (builder, ty) = (self.builder, self.ty(local.ty));
            let name = local.name.as_deref().unwrap_or_default();
            let (start, length) = (name.as_ptr().cast(), name.len());
            let flags = if local.name.is_none() { LLVMDIFlagArtificial } else { 0 };
            // SAFETY: valid handles, and the name comes with its length.
            unsafe {
                let variable = match parameter {
                    Some(number) => LLVMDIBuilderCreateParameterVariable(
                        builder, scope, start, length, number, file, line, ty, 1, flags,
                    ),
                    None => LLVMDIBuilderCreateAutoVariable(
                        builder, scope, start, length, file, line, ty, 1, flags, 0,
                    ),
                };
                self.lengths.extend(local.name.is_none().then_some((id, variable)));
                let place = LLVMDIBuilderCreateDebugLocation(self.context, line, 0, scope, null_mut());
                variables.entry(address).or_default().push((variable, place));
            }
        }
        variables
    }

    /// From the end of `block` on, the variable is at `address`.
    pub fn declare(&self, (variable, place): Declaration, address: LLVMValueRef, block: LLVMBasicBlockRef) {
        // SAFETY: valid handles.
        unsafe {
            let plain = LLVMDIBuilderCreateExpression(self.builder, null_mut(), 0);
            LLVMDIBuilderInsertDeclareRecordAtEnd(self.builder, address, variable, plain, place, block);
        }
    }

    fn scope(&mut self, span: Span) -> LLVMMetadataRef {
        self.block(self.scopes.around(span, self.sources))
    }

    fn block(&mut self, index: Option<usize>) -> LLVMMetadataRef {
        let Some(index) = index else { return self.function };
        if let Some(&known) = self.blocks.get(&index) {
            return known;
        }
        let parent = self.block(self.scopes.0[index].parent);
        let (file, line, column) = self.place(self.scopes.0[index].span);
        // SAFETY: valid handles.
        let block = unsafe { LLVMDIBuilderCreateLexicalBlock(self.builder, parent, file, line, column) };
        self.blocks.insert(index, block);
        block
    }

    pub fn location(&mut self, span: Span) -> LLVMMetadataRef {
        let ((file, line, column), mut scope) = (self.place(span), self.scope(span));
        // SAFETY: valid handles.
        unsafe {
            if line != 0 && LLVMDIScopeGetFile(scope) != file {
                scope = LLVMDIBuilderCreateLexicalBlockFile(self.builder, scope, file, 0);
            }
            LLVMDIBuilderCreateDebugLocation(self.context, line, column, scope, null_mut())
        }
    }

    pub fn finish(mut self, variables: &[(SymbolId, LLVMValueRef)]) {
        self.lengths.clear();
        for &(id, value) in variables {
            let Some(&global) = self.globals.get(&id) else { continue };
            let scope =
                global.owner.and_then(|owner| self.functions.get(&owner).copied()).unwrap_or(self.unit);
            let ((file, line, _), ty) = (self.place(self.ir[id].span), self.ty(global.ty));
            let (start, length, local) = (global.name.as_ptr().cast(), global.name.len(), self.is_local(id));
            // SAFETY: valid handles, and each string comes with its length.
            unsafe {
                let plain = LLVMDIBuilderCreateExpression(self.builder, null_mut(), 0);
                let description = LLVMDIBuilderCreateGlobalVariableExpression(
                    self.builder,
                    scope,
                    start,
                    length,
                    null(),
                    0,
                    file,
                    line,
                    ty,
                    local,
                    plain,
                    null_mut(),
                    0,
                );
                LLVMGlobalSetMetadata(
                    value,
                    LLVMGetMDKindIDInContext(self.context, c"dbg".as_ptr(), 3),
                    description,
                );
            }
        }
        for (id, ty) in self.info.types.iter() {
            if matches!(ty, Type::Enum { span, .. } if !self.sources.is_system_header(*span)) {
                self.ty(id);
            }
        }
        // SAFETY: valid handles.
        unsafe { LLVMDIBuilderFinalize(self.builder) }
    }
}

/// Lets a debugger recover parameters from the caller, and show the frames of tail calls.
const ALL_CALLS_DESCRIBED: LLVMDIFlags = 1 << 29;

impl Drop for Debug<'_> {
    fn drop(&mut self) {
        // SAFETY: the builder is this one's own. After an error, the module is not used again.
        unsafe { LLVMDisposeDIBuilder(self.builder) }
    }
}
