//! The copies of groupprivate variables.
//!
//! A contention group is known by its initial member. Members are reused and a copy starts without a value, so
//! one group inherits the storage of another, and none is ever freed.

use std::alloc::Layout;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::report::fatal;
use crate::team::current;

/// By the addresses of the member and the variable.
type Copies = BTreeMap<(usize, usize), usize>;

static ALL: Mutex<Copies> = Mutex::new(BTreeMap::new());

thread_local! {
    static SEEN: RefCell<Copies> = const { RefCell::new(BTreeMap::new()) };
}

pub fn copy_of(variable: usize, size: usize, align: usize) -> usize {
    let key = (current().team().region().initial.map_or(0, |member| member.as_context().addr()), variable);
    let allocate = || {
        // SAFETY: the layout is not empty.
        let storage = Layout::from_size_align(size.max(1), align)
            .map(|layout| unsafe { std::alloc::alloc_zeroed(layout) });
        let storage = storage.ok().filter(|storage| !storage.is_null());
        storage.unwrap_or_else(|| fatal("out of memory for a groupprivate variable")).expose_provenance()
    };
    let shared = || *ALL.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(allocate);
    SEEN.try_with(|seen| *seen.borrow_mut().entry(key).or_insert_with(shared)).unwrap_or_else(|_| shared())
}
