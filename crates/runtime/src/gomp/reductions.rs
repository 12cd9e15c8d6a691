//! Task reductions. GCC's code starts and combines the copies; the runtime gives each member a zeroed block
//! for them, and finds a task its block.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::NonNull;

use super::Function;
use super::regions::{barrier, fork};
use crate::report::fatal;
use crate::task::Reduction;
use crate::team::{Member, current};

/// The start of GCC's description of a construct's reductions. Its items follow.
#[repr(C)]
pub(super) struct Header {
    items: usize,
    /// Of one member's block.
    size: usize,
    /// The alignment that the blocks need, and then their address.
    blocks: usize,
    _allocator: usize,
    _next: usize,
    /// The runtime's own: what the blocks were allocated in, and where they end.
    storage: usize,
    end: usize,
}

#[repr(C)]
struct Item {
    original: usize,
    offset: usize,
    _unused: usize,
}

pub(super) type Reductions = NonNull<Header>;

/// Marks the descriptions among a taskgroup's reductions.
static MARK: u8 = 0;

/// Places the blocks of the member's team in the zeroed bytes that `allocate` gives.
unsafe fn place(member: &Member, mut reductions: Reductions, allocate: impl FnOnce(usize) -> usize) {
    // SAFETY: the caller passes a description that no other thread uses yet.
    let header = unsafe { reductions.as_mut() };
    let size = header.size.saturating_mul(member.team_size());
    header.storage = allocate(size.saturating_add(header.blocks));
    header.blocks = header.storage.next_multiple_of(header.blocks);
    header.end = header.blocks + size;
}

fn zeroed(size: usize) -> usize {
    // SAFETY: any size may be asked for.
    let storage = NonNull::new(unsafe { libc::calloc(size, 1) });
    storage.unwrap_or_else(|| fatal("out of memory for a task reduction")).expose_provenance().get()
}

/// The innermost taskgroup holds the description as a reduction of no elements.
fn offer(member: &Member, reductions: Reductions) {
    extern "C" fn never(_: *mut u8, _: *const u8) {}
    let (original, alias) = (reductions.as_ptr().cast(), (&raw const MARK).cast_mut());
    let element = Layout::new::<()>();
    // SAFETY: without elements nothing is read or called.
    unsafe {
        member.offer_reduction(Reduction {
            original,
            alias,
            count: 0,
            element,
            initializer: never,
            combiner: never,
        })
    };
}

/// The descriptions around the running task, innermost first.
fn around(member: &Member) -> impl Iterator<Item = (&Header, &[Item])> {
    member.offered_reductions().filter(|reduction| reduction.alias.cast_const() == &raw const MARK).map(
        |reduction| {
            let header = reduction.original.cast::<Header>();
            // SAFETY: a description outlives its taskgroup, and has as many items as it says.
            unsafe { (&*header, std::slice::from_raw_parts(header.add(1).cast(), (*header).items)) }
        },
    )
}

/// For a worksharing construct, of which each member has a description of its own.
pub(super) unsafe fn share(member: &'static Member, reductions: Reductions) {
    // SAFETY: the caller's guarantee.
    unsafe { place(member, reductions, |size| member.enter_workspace(size)) };
    member.enter_taskgroup();
    offer(member, reductions);
}

/// For a `taskloop` without tasks: tells GCC's code that there is nothing to combine.
pub(super) unsafe fn leave_unused(mut reductions: Reductions) {
    // SAFETY: the caller passes a description that no other thread uses.
    unsafe { reductions.as_mut().blocks = 0 };
}

/// Gives the member's copy of what is at `address`, an original or any member's copy, and that original.
fn remap(member: &Member, address: usize) -> (usize, usize) {
    let found = around(member).find_map(|(header, items)| {
        let offset = match items.iter().find(|item| item.original == address) {
            Some(item) => item.offset,
            None if (header.blocks..header.end).contains(&address) => (address - header.blocks) % header.size,
            None => return None,
        };
        let original = items.iter().find(|item| item.offset == offset).map_or(0, |item| item.original);
        Some((header.blocks + member.number() * header.size + offset, original))
    });
    found.unwrap_or_else(|| {
        fatal("no construct from the same compiler has a reduction that this task's 'in_reduction' matches")
    })
}

gomp! {
    fn GOMP_taskgroup_reduction_register(reductions: Reductions) {
        place(current(), reductions, zeroed);
        offer(current(), reductions);
    }

    fn GOMP_taskgroup_reduction_unregister(header: &Header) {
        libc::free(std::ptr::with_exposed_provenance_mut(header.storage));
    }

    /// The region's data starts with its description. Gives the size of the team.
    fn GOMP_parallel_reductions(function: Function, data: *mut u8, threads: u32, flags: u32) -> u32 {
        let (reductions, size) = (data.cast::<Reductions>().read(), &Cell::new(0));
        fork(threads, flags, move |member| {
            if member.number() == 0 {
                place(member, reductions, zeroed);
                size.set(member.team_size() as u32);
            }
            barrier(member);
            member.enter_taskgroup();
            offer(member, reductions);
            function(data);
            member.leave_taskgroup();
        });
        size.get()
    }

    fn GOMP_scope_start(reductions: Reductions) { share(current(), reductions) }

    fn GOMP_workshare_task_reduction_unregister(is_cancelled: bool) {
        let member = current();
        let storage = around(member).next().map_or(0, |(header, _)| header.storage);
        member.leave_taskgroup();
        member.leave_workspace(storage);
        if !is_cancelled {
            barrier(member);
        }
    }

    /// Swaps `count` addresses for the member's copies, and stores the first few's originals behind them.
    fn GOMP_task_reduction_remap(count: usize, originals: usize, addresses: *mut usize) {
        for index in 0..count {
            let (copy, original) = remap(current(), addresses.add(index).read());
            addresses.add(index).write(copy);
            if index < originals {
                addresses.add(count + index).write(original);
            }
        }
    }
}
