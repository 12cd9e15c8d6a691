//! An LLVM module's functions and variables: who refers to which, and cutting the module down to one part.

use std::iter::successors;
use std::ptr::null_mut;

use hashbrown::{HashMap, HashSet};
use llvm_sys::LLVMLinkage::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMVisibility};

use super::plan::{Function, Role};
use crate::missing;
use crate::unit::Unit;

// Every `unsafe` block here relies on its values being in a live module.

fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let live = |item: *mut T| (!item.is_null()).then_some(item);
    // SAFETY: each item is in its list.
    successors(live(first), move |&item| live(unsafe { next(item) }))
}

pub fn functions(unit: &Unit) -> impl Iterator<Item = LLVMValueRef> {
    // SAFETY: the module is live.
    list(unsafe { LLVMGetFirstFunction(unit.module) }, LLVMGetNextFunction)
}

fn is_defined(&global: &LLVMValueRef) -> bool {
    // SAFETY: it is a global.
    unsafe { LLVMIsDeclaration(global) == 0 }
}

pub fn bodies(unit: &Unit) -> Vec<LLVMValueRef> {
    functions(unit).filter(is_defined).collect()
}

pub fn size(&function: &LLVMValueRef) -> usize {
    // SAFETY: it is a function.
    unsafe { missing::pragmacc_instruction_count(function) }
}

fn is_local(global: LLVMValueRef) -> bool {
    // SAFETY: it is a global.
    matches!(unsafe { LLVMGetLinkage(global) }, LLVMInternalLinkage | LLVMPrivateLinkage)
}

fn is_imported(global: LLVMValueRef) -> bool {
    // SAFETY: it is a global.
    unsafe { LLVMGetLinkage(global) == LLVMAvailableExternallyLinkage }
}

fn name(global: LLVMValueRef) -> Vec<u8> {
    let mut length = 0;
    // SAFETY: the name comes with its length.
    unsafe { crate::bytes(LLVMGetValueName2(global, &mut length), length).to_vec() }
}

fn kind(attribute: &str) -> u32 {
    // SAFETY: the name comes with its length.
    unsafe { LLVMGetEnumAttributeKindForName(attribute.as_ptr().cast(), attribute.len()) }
}

/// `features` are those of the functions that have no others. Such a function can be inlined into any.
pub fn describe(bodies: &[LLVMValueRef], features: &str) -> Vec<Function> {
    let numbers: HashMap<_, _> = bodies.iter().copied().zip(0..).collect();
    let never_inline = kind("noinline");
    let features_of = |function| {
        let (key, mut length) = ("target-features", 0);
        // SAFETY: strings come with their lengths, and the attribute lives as long as the context.
        unsafe {
            let found = LLVMGetStringAttributeAtIndex(
                function,
                LLVMAttributeFunctionIndex,
                key.as_ptr().cast(),
                key.len() as u32,
            );
            if found.is_null() {
                &[]
            } else {
                crate::bytes(LLVMGetStringAttributeValue(found, &mut length), length as usize)
            }
        }
    };
    let describe = |&body: &LLVMValueRef| {
        let (is_public, is_foreign) = (!is_local(body), is_imported(body));
        let mut function = Function { size: size(&body), is_public, is_foreign, ..Function::default() };
        let (own, mut pending, mut seen) = (features_of(body), vec![body], HashSet::new());
        // SAFETY: each user is asked only what its kind can answer.
        unsafe {
            let may_inline =
                LLVMGetEnumAttributeAtIndex(body, LLVMAttributeFunctionIndex, never_inline).is_null();
            while let Some(value) = pending.pop() {
                for usage in list(LLVMGetFirstUse(value), LLVMGetNextUse) {
                    let user = LLVMGetUser(usage);
                    if !LLVMIsAGlobalValue(user).is_null() {
                        function.is_public = true;
                    } else if LLVMIsAInstruction(user).is_null() {
                        pending.extend(seen.insert(user).then_some(user));
                    } else {
                        let within = LLVMGetBasicBlockParent(LLVMGetInstructionParent(user));
                        let is_call = value == body
                            && !LLVMIsACallInst(user).is_null()
                            && usage == LLVMGetOperandUse(user, LLVMGetNumOperands(user) as u32 - 1);
                        let fits = own == features.as_bytes() || features_of(within) != features.as_bytes();
                        let list = if is_call && may_inline && fits {
                            &mut function.callers
                        } else {
                            &mut function.holders
                        };
                        list.push(numbers[&within]);
                    }
                }
            }
        }
        function
    };
    bodies.iter().map(describe).collect()
}

/// Gives a name to each variable that the optimiser made without one.
pub fn name_all(unit: &Unit) {
    for variable in variables(unit).into_iter().filter(|&variable| name(variable).is_empty()) {
        // SAFETY: LLVM numbers the name if it is taken.
        unsafe { LLVMSetValueName2(variable, c".".as_ptr(), 1) };
    }
}

fn variables(unit: &Unit) -> Vec<LLVMValueRef> {
    // SAFETY: the module is live.
    list(unsafe { LLVMGetFirstGlobal(unit.module) }, LLVMGetNextGlobal).filter(is_defined).collect()
}

/// Keeps every variable known to a part that does not use it, so that a debugger finds it from there.
pub fn keep_variables(unit: &Unit) {
    let mut variables = variables(unit);
    // SAFETY: they are the module's variables.
    unsafe {
        variables.retain(|&variable| LLVMGetLinkage(variable) != LLVMAppendingLinkage);
        missing::pragmacc_keep(unit.module, variables.as_mut_ptr(), variables.len());
    }
}

/// A symbol that was local, with whether it was also private.
pub type Exposed = (Vec<u8>, bool);

/// Lets other parts refer to a symbol.
fn expose(global: LLVMValueRef) -> Option<Exposed> {
    // SAFETY: it is a global.
    is_local(global).then(|| unsafe {
        let is_private = LLVMGetLinkage(global) == LLVMPrivateLinkage;
        LLVMSetLinkage(global, LLVMExternalLinkage);
        LLVMSetVisibility(global, LLVMVisibility::LLVMHiddenVisibility);
        (name(global), is_private)
    })
}

fn declare(function: LLVMValueRef) {
    // SAFETY: it is a function.
    unsafe { missing::pragmacc_delete_body(function) }
}

/// Leaves what the roles say of the functions. The first part defines every variable, and the others can still
/// read the constants. Gives the symbols that this part defines and has exposed.
pub fn cut(unit: &Unit, functions: &[LLVMValueRef], roles: &[Role], is_first: bool) -> Vec<Exposed> {
    let mut exposed = Vec::new();
    // SAFETY: they are functions and variables, and nothing refers to a list of constructors.
    unsafe {
        for (&function, role) in functions.iter().zip(roles) {
            match role {
                _ if LLVMGetLinkage(function) == LLVMExternalWeakLinkage => {}
                Role::Local => {}
                Role::Shared => exposed.extend(expose(function)),
                Role::Imported | Role::Declared => {
                    let may_be_replaced = LLVMGetLinkage(function) == LLVMWeakAnyLinkage;
                    expose(function);
                    if *role == Role::Declared || may_be_replaced {
                        declare(function)
                    } else {
                        LLVMSetLinkage(function, LLVMAvailableExternallyLinkage)
                    }
                }
            }
        }
        for variable in variables(unit) {
            exposed.extend(expose(variable).filter(|_| is_first));
            match LLVMGetLinkage(variable) {
                _ if is_first => {}
                LLVMAppendingLinkage if name(variable).ends_with(b"used") => {}
                LLVMAppendingLinkage => LLVMDeleteGlobal(variable),
                LLVMExternalLinkage if LLVMIsGlobalConstant(variable) != 0 => {
                    LLVMSetLinkage(variable, LLVMAvailableExternallyLinkage)
                }
                _ => {
                    LLVMSetInitializer(variable, null_mut());
                    LLVMSetLinkage(variable, LLVMExternalLinkage);
                }
            }
        }
    }
    exposed
}

/// Drops the bodies that were only there to be inlined.
pub fn drop_imports(unit: &Unit) {
    bodies(unit).into_iter().filter(|&function| is_imported(function)).for_each(declare);
}

/// Drops the declarations that nothing uses. A hidden one would still be listed in the object.
pub fn drop_unused(unit: &Unit) {
    let all: Vec<_> = functions(unit).collect();
    // SAFETY: only functions without a use go.
    unsafe {
        for function in all.into_iter().filter(|it| !is_defined(it) && LLVMGetFirstUse(*it).is_null()) {
            LLVMDeleteFunction(function);
        }
    }
}
