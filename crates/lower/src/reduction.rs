//! Applying a reducer to storage, element by element. Every target uses these.

use ir::{Builder, Module, Partial, Reduction, SymbolId, Value};

pub fn call_reducer(b: &mut Builder, module: &Module, function: SymbolId, arguments: &[Value]) {
    let signature = module[function].function().expect("a reducer is a function").signature;
    b.call(function, signature, arguments, &[]);
}

/// Runs `each` on the elements at one index of each array.
pub fn for_each_element<const N: usize>(
    b: &mut Builder,
    reduction: &Reduction,
    arrays: [Value; N],
    each: impl FnOnce(&mut Builder, [Value; N]),
) {
    if b.body.constant(reduction.count) == Some(1) {
        return each(b, arrays);
    }
    let zero = b.i64(0);
    b.for_each(zero, reduction.count, |b, index| {
        let elements = arrays.map(|array| b.element(array, index, reduction.reducer.size));
        each(b, elements);
    });
}

pub fn fill_with_identity(b: &mut Builder, module: &Module, partial: &Partial) {
    for_each_element(b, &partial.reduction, [partial.address], |b, element| {
        call_reducer(b, module, partial.reduction.reducer.identity, &element);
    });
}

/// Folds a partial result into its original.
pub fn fold(b: &mut Builder, module: &Module, partial: &Partial) {
    for_each_element(b, &partial.reduction, [partial.reduction.original, partial.address], |b, elements| {
        call_reducer(b, module, partial.reduction.reducer.combiner, &elements);
    });
}

/// The size in bytes, if it is constant.
pub fn constant_size(b: &Builder, reduction: &Reduction) -> Option<u64> {
    u64::try_from(b.body.constant(reduction.count)?).ok()?.checked_mul(reduction.reducer.size)
}
