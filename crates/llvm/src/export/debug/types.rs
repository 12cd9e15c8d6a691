//! DWARF's types.

use std::ptr::{null, null_mut};

use ir::debug::{Length, Member, Type, TypeId};
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;

use super::Debug;
use crate::missing;

const STRUCTURE_TAG: u32 = 0x13;
const UNION_TAG: u32 = 0x17;

impl Debug<'_> {
    /// Null for `void`.
    pub(super) fn ty(&mut self, id: TypeId) -> LLVMMetadataRef {
        if let Some(&known) = self.types.get(&id) {
            return known;
        }
        let before = self.variable_lengths;
        let ty = self.new_type(id);
        // A length is a variable of one function.
        if self.variable_lengths == before {
            self.types.insert(id, ty);
        }
        ty
    }

    fn new_type(&mut self, id: TypeId) -> LLVMMetadataRef {
        let builder = self.builder;
        // SAFETY: valid handles, and every string and list comes with its length.
        unsafe {
            match &self.info.types[id] {
                Type::Void => null_mut(),
                Type::Base { name, size, encoding } => LLVMDIBuilderCreateBasicType(
                    builder,
                    name.as_ptr().cast(),
                    name.len(),
                    *size,
                    *encoding as u32,
                    0,
                ),
                Type::Pointer(to) => missing::pragmacc_pointer_type(builder, self.ty(*to)),
                Type::Qualified(qualifier, of) => {
                    LLVMDIBuilderCreateQualifiedType(builder, *qualifier as u32, self.ty(*of))
                }
                Type::Typedef(name, of) => {
                    let (of, none) = (self.ty(*of), null_mut());
                    LLVMDIBuilderCreateTypedef(
                        builder,
                        of,
                        name.as_ptr().cast(),
                        name.len(),
                        none,
                        0,
                        none,
                        0,
                    )
                }
                Type::Array { element, length, size } => {
                    let (mut range, element) = (self.range(*length), self.ty(*element));
                    LLVMDIBuilderCreateArrayType(builder, *size, 0, element, &mut range, 1)
                }
                Type::Vector { element, lanes, size } => {
                    let (mut range, element) =
                        (self.range(Length::Fixed((*lanes).into())), self.ty(*element));
                    LLVMDIBuilderCreateVectorType(builder, *size, 0, element, &mut range, 1)
                }
                Type::Function { result, parameters, variadic, prototype } => {
                    let mut types: Vec<_> =
                        [result].into_iter().chain(parameters).map(|&ty| self.ty(ty)).collect();
                    types.extend((*variadic || !prototype).then_some(null_mut()));
                    LLVMDIBuilderCreateSubroutineType(
                        builder,
                        null_mut(),
                        types.as_mut_ptr(),
                        types.len() as u32,
                        0,
                    )
                }
                Type::Record { name, span, is_union, size, members } => {
                    let (file, line, _) = self.place(*span);
                    let tag = if *is_union { UNION_TAG } else { STRUCTURE_TAG };
                    let flags = if members.is_none() { LLVMDIFlagFwdDecl } else { 0 };
                    let (start, length) = (name.as_ptr().cast(), name.len());
                    let record =
                        missing::pragmacc_make_distinct(LLVMDIBuilderCreateReplaceableCompositeType(
                            builder,
                            tag,
                            start,
                            length,
                            null_mut(),
                            file,
                            line,
                            0,
                            *size,
                            0,
                            flags,
                            null(),
                            0,
                        ));
                    self.types.insert(id, record);
                    // The record outlives the function, so it cannot refer to its variables.
                    let (lengths, count) = (std::mem::take(&mut self.lengths), self.variable_lengths);
                    let mut members: Vec<_> =
                        members.iter().flatten().map(|each| self.member(record, each)).collect();
                    (self.lengths, self.variable_lengths) = (lengths, count);
                    let members = LLVMDIBuilderGetOrCreateArray(builder, members.as_mut_ptr(), members.len());
                    missing::pragmacc_set_members(record, members);
                    record
                }
                Type::Enum { name, span, size, underlying, signed, values } => {
                    let enumerator = |(name, value): &(String, i64)| {
                        LLVMDIBuilderCreateEnumerator(
                            builder,
                            name.as_ptr().cast(),
                            name.len(),
                            *value,
                            (!signed).into(),
                        )
                    };
                    let mut values: Vec<_> = values.iter().map(enumerator).collect();
                    let ((file, line, _), underlying) = (self.place(*span), self.ty(*underlying));
                    let (start, length, count) = (name.as_ptr().cast(), name.len(), values.len() as u32);
                    LLVMDIBuilderCreateEnumerationType(
                        builder,
                        null_mut(),
                        start,
                        length,
                        file,
                        line,
                        *size,
                        0,
                        values.as_mut_ptr(),
                        count,
                        underlying,
                    )
                }
            }
        }
    }

    fn range(&mut self, length: Length) -> LLVMMetadataRef {
        self.variable_lengths += usize::from(matches!(length, Length::Variable(_)));
        // SAFETY: valid handles.
        unsafe {
            match length {
                Length::Fixed(count) => LLVMDIBuilderGetOrCreateSubrange(self.builder, 0, count as i64),
                Length::Variable(local) if let Some(&count) = self.lengths.get(&local) => {
                    missing::pragmacc_variable_range(self.builder, count)
                }
                _ => LLVMDIBuilderGetOrCreateSubrange(self.builder, 0, -1),
            }
        }
    }

    fn member(&mut self, record: LLVMMetadataRef, member: &Member) -> LLVMMetadataRef {
        let &Member { ref name, span, ty, offset, size, is_bit_field } = member;
        let ((file, line, _), ty) = (self.place(span), self.ty(ty));
        let (builder, start, length) = (self.builder, name.as_ptr().cast(), name.len());
        // SAFETY: valid handles, and the name comes with its length.
        unsafe {
            if is_bit_field {
                let storage = offset & !7;
                LLVMDIBuilderCreateBitFieldMemberType(
                    builder, record, start, length, file, line, size, offset, storage, 0, ty,
                )
            } else {
                LLVMDIBuilderCreateMemberType(
                    builder, record, start, length, file, line, size, 0, offset, 0, ty,
                )
            }
        }
    }
}
