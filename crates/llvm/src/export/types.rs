//! Types, constants and signatures.

use std::rc::Rc;

use ir::{Parameter, Passing, Scalar, Type};
use llvm_sys::LLVMAttributeReturnIndex;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use smallvec::SmallVec;
use source::Span;

use super::Exporter;
use crate::{Result, error};

pub struct Signature {
    pub ty: LLVMTypeRef,
    /// By LLVM's attribute index. They include those of variadic arguments.
    pub attributes: Vec<(u32, LLVMAttributeRef)>,
}

impl Exporter<'_> {
    pub fn ty(&self, ty: Type) -> LLVMTypeRef {
        let context = self.context;
        // SAFETY: valid handles.
        unsafe {
            let scalar = match ty.scalar {
                Scalar::Int(bits) => LLVMIntTypeInContext(context, bits.into()),
                Scalar::F16 => LLVMHalfTypeInContext(context),
                Scalar::F32 => LLVMFloatTypeInContext(context),
                Scalar::F64 => LLVMDoubleTypeInContext(context),
                Scalar::F80 => LLVMX86FP80TypeInContext(context),
                Scalar::F128 => LLVMFP128TypeInContext(context),
                Scalar::Ptr => LLVMPointerTypeInContext(context, 0),
            };
            if ty.is_vector() { LLVMVectorType(scalar, ty.lanes.into()) } else { scalar }
        }
    }

    pub fn bytes_type(&self, size: u64) -> LLVMTypeRef {
        // SAFETY: valid handles.
        unsafe { LLVMArrayType2(self.ty(Type::I8), size) }
    }

    /// How LLVM returns these: as nothing, as the one value, or as a struct.
    pub fn result_type(&self, results: impl Iterator<Item = Type>) -> LLVMTypeRef {
        let mut types: SmallVec<[_; 2]> = results.map(|ty| self.ty(ty)).collect();
        // SAFETY: valid handles.
        unsafe {
            match types[..] {
                [] => LLVMVoidTypeInContext(self.context),
                [one] => one,
                _ => LLVMStructTypeInContext(self.context, types.as_mut_ptr(), types.len() as u32, 0),
            }
        }
    }

    pub fn constant(&self, ty: Type, bits: u128) -> LLVMValueRef {
        // SAFETY: valid handles.
        unsafe {
            if ty.is_vector() {
                let mut lanes = vec![self.constant(ty.element(), bits); ty.lanes.into()];
                return LLVMConstVector(lanes.as_mut_ptr(), ty.lanes.into());
            }
            let words = [bits as u64, (bits >> 64) as u64];
            let integer = LLVMConstIntOfArbitraryPrecision(self.ty(Type::int(ty.bits())), 2, words.as_ptr());
            match ty.scalar {
                Scalar::Int(_) => integer,
                Scalar::Ptr => LLVMConstIntToPtr(integer, self.ty(ty)),
                _ => LLVMConstBitCast(integer, self.ty(ty)),
            }
        }
    }

    pub fn signature(&mut self, id: ir::SignatureId, span: Span) -> Result<Rc<Signature>> {
        if let Some(known) = self.signatures.get(&id) {
            return Ok(known.clone());
        }
        let signature = &self.ir[id];
        let fixed = signature.variadic.map_or(usize::MAX, |fixed| fixed as usize);
        let mut parameters: Vec<_> = signature.parameters.iter().take(fixed).map(|p| self.ty(p.ty)).collect();
        let result = self.result_type(signature.results.iter().map(|result| result.ty));
        let variadic = signature.variadic.is_some().into();
        // SAFETY: valid handles.
        let ty =
            unsafe { LLVMFunctionType(result, parameters.as_mut_ptr(), parameters.len() as u32, variadic) };

        let mut attributes = Vec::new();
        let only_result = signature.results.first().filter(|_| signature.results.len() == 1);
        let only_result = only_result.map(|result| (LLVMAttributeReturnIndex, result));
        for (index, parameter) in (1..).zip(&signature.parameters).chain(only_result) {
            attributes.extend(self.parameter_attributes(parameter, span)?.into_iter().map(|a| (index, a)));
        }
        let signature = Rc::new(Signature { ty, attributes });
        self.signatures.insert(id, signature.clone());
        Ok(signature)
    }

    fn parameter_attributes(&self, parameter: &Parameter, span: Span) -> Result<Vec<LLVMAttributeRef>> {
        let mut attributes = match (parameter.passing, &parameter.layout) {
            (Passing::Direct, _) => Vec::new(),
            (Passing::Signed, _) => vec![self.attribute("signext", 0)],
            (Passing::Unsigned, _) => vec![self.attribute("zeroext", 0)],
            (Passing::Stack, Some(layout)) => {
                vec![self.bytes_attribute("byval", layout.size), self.attribute("align", layout.align.into())]
            }
            (Passing::Hidden, Some(layout)) => {
                vec![self.bytes_attribute("sret", layout.size), self.attribute("align", layout.align.into())]
            }
            _ => return error(span, "a parameter of this function has no calling convention yet"),
        };
        if parameter.noalias && parameter.ty == Type::PTR {
            attributes.push(self.attribute("noalias", 0));
        }
        Ok(attributes)
    }
}
