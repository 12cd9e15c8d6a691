//! `teams`, and the device constructs. GCC's device code is not ours to run, so they all run on the host.

use super::Function;
use super::services::PLAIN_ALLOCATOR;
use super::tasks::{Object, dependences, of_object, spawn};
use crate::entries::slice;
use crate::report::fatal;
use crate::routines::{self, target};
use crate::services::{allocate_with, release_with};
use crate::team::{Member, current};

const NOWAIT: u32 = 1;
/// Kinds of map. The byte above holds the logarithm of the alignment.
const FIRSTPRIVATE: u8 = 12;
const ATTACH: u8 = 80;
/// Stands for a false `if` clause.
const HOST: i32 = -2;

fn task_flags(flags: u32) -> u32 {
    if flags & NOWAIT != 0 { 0 } else { abi::task::UNDEFERRED }
}

/// Stops the program if the device does not exist, or if offloading is mandatory. GCC writes the default
/// device as -1, and so counts other negative numbers from -2.
fn check_device(number: i32) {
    if number != HOST {
        let number = (number != -1).then(|| number + i32::from(number < 0));
        crate::device::for_openmp(number).unwrap_or_else(|message| fatal(message));
    }
}

fn as_initial_thread(member: &'static Member, thread_limit: u32, work: impl FnOnce()) {
    let initial = member.enter_team(0, 1, thread_limit);
    work();
    initial.leave_team();
}

/// The list ends with 0. An entry has its device in bits 0 to 6, and its meaning in bits 8 to 15. Its value
/// is in the bits above, or in the next word if bit 7 is set.
unsafe fn thread_limit(mut list: *const isize) -> u32 {
    const LIMIT_FOR_ALL: isize = 2 << 8;
    // SAFETY: the caller passes null or such a list.
    let mut words = std::iter::from_fn(|| unsafe { list.as_ref().inspect(|_| list = list.add(1)).copied() });
    while let Some(entry) = words.next().filter(|&entry| entry != 0) {
        let value = if entry & 0x80 != 0 { words.next().unwrap_or(0) } else { entry >> 16 };
        if entry & 0xff7f == LIMIT_FOR_ALL {
            return value.clamp(0, i32::MAX as isize) as u32;
        }
    }
    0
}

unsafe fn objects(count: i32, objects: *const Object) -> Vec<abi::Dependence> {
    // SAFETY: the caller passes `count` objects.
    unsafe { slice(objects, count) }.iter().map(of_object).collect()
}

gomp! {
    /// Says whether to run the body once more, as the next team. Each team may use all the threads.
    fn GOMP_teams4(at_least: u32, _at_most: u32, thread_limit: u32, is_first: bool) -> bool {
        let (team, teams) = if is_first {
            (0, if at_least != 0 { at_least } else { crate::services::default_teams().max(1) })
        } else {
            let region = current().team().region();
            current().leave_team();
            (region.team_num + 1, region.teams)
        };
        if team < teams {
            let limit = if thread_limit != 0 { thread_limit } else { routines::teams_thread_limit() };
            current().enter_team(team, teams, limit);
        }
        team < teams
    }

    fn GOMP_teams_reg(function: Function, data: *mut u8, teams: u32, thread_limit: u32, _flags: u32) {
        let mut is_first = true;
        while GOMP_teams4(teams, teams, thread_limit, std::mem::take(&mut is_first)) {
            function(data);
        }
    }

    /// Before GCC 12 a league in a `target` region has one team.
    fn GOMP_teams(_teams: u32, thread_limit: u32) {
        if thread_limit != 0 {
            current().change_icvs(|icvs| icvs.thread_limit = thread_limit.min(i32::MAX as u32));
        }
    }

    fn GOMP_target(device: i32, function: Function, _table: usize, _count: usize, addresses: *mut u8) {
        check_device(device);
        as_initial_thread(current(), 0, || function(addresses));
    }

    fn GOMP_target_ext(
        device: i32, function: Function, count: usize, addresses: *mut *mut u8, sizes: *const usize,
        kinds: *const [u8; 2], flags: u32, list: *const usize, arguments: *const isize,
    ) {
        check_device(device);
        let (sizes, kinds) = (slice(sizes, count as i32), slice(kinds, count as i32));
        let mut copies = Vec::new();
        for (index, &[kind, align]) in kinds.iter().enumerate() {
            let address = addresses.add(index);
            if kind == FIRSTPRIVATE && !address.read().is_null() {
                let copy = allocate_with(sizes[index], 1 << align, PLAIN_ALLOCATOR);
                copy.copy_from_nonoverlapping(address.replace(copy), sizes[index]);
                copies.push(copy);
                // The next item points to an earlier one: a Fortran array's descriptor, which is a copy by now.
                if kinds.get(index + 1).is_some_and(|next| next[0] == ATTACH) {
                    let descriptor = address.add(1).read().cast::<*mut u8>().read();
                    descriptor.add(sizes[index + 1]).cast::<*mut u8>().write(copy);
                }
            }
        }
        let mut addresses = slice(addresses, count as i32).to_vec();
        let limit = thread_limit(arguments);
        spawn(task_flags(flags), &dependences(list), move |member| {
            as_initial_thread(member, limit, || function(addresses.as_mut_ptr().cast()));
            copies.into_iter().for_each(|copy| release_with(copy));
        });
    }

    fn GOMP_target_data(device: i32) { check_device(device) }
    /// The host's data is where it belongs.
    fn GOMP_target_end_data() {}
    fn GOMP_target_map_indirect_ptr(function: usize) -> usize { function }

    fn GOMP_target_update_ext(
        device: i32, _count: usize, _addresses: usize, _sizes: usize, _kinds: usize, flags: u32, list: *const usize,
    ) {
        check_device(device);
        spawn(task_flags(flags), &dependences(list), |_| {});
    }

    /// The host has no foreign runtime, so every object is `omp_interop_none`.
    fn GOMP_interop(
        _device: i32, new: i32, new_objects: *const *mut usize, _types: usize, _preferences: usize, _used: i32,
        _used_objects: usize, old: i32, old_objects: *const *mut usize, flags: u32, list: *const usize,
    ) {
        spawn(task_flags(flags), &dependences(list), |_| {});
        slice(new_objects, new).iter().chain(slice(old_objects, old)).for_each(|object| object.write(0));
    }

    fn omp_target_memcpy_async(
        to: usize, from: usize, size: usize, to_offset: usize, from_offset: usize, to_device: i32, from_device: i32,
        count: i32, list: *const Object,
    ) -> i32 {
        let list = objects(count, list);
        target::omp_target_memcpy_async(to, from, size, to_offset, from_offset, to_device, from_device, count, list.as_ptr())
    }

    fn omp_target_memcpy_rect_async(
        to: usize, from: usize, size: usize, rank: i32, volume: *const usize, to_offsets: *const usize,
        from_offsets: *const usize, to_dimensions: *const usize, from_dimensions: *const usize, to_device: i32,
        from_device: i32, count: i32, list: *const Object,
    ) -> i32 {
        target::omp_target_memcpy_rect_async(
            to, from, size, rank, volume, to_offsets, from_offsets, to_dimensions, from_dimensions, to_device,
            from_device, count, objects(count, list).as_ptr(),
        )
    }

    fn omp_target_memset_async(address: usize, byte: i32, size: usize, device: i32, count: i32, list: *const Object) -> usize {
        target::omp_target_memset_async(address, byte, size, device, count, objects(count, list).as_ptr())
    }
}
