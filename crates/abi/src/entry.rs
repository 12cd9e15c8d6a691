//! The runtime's entry points. All use the C calling convention and none unwinds.

/// The type of a parameter or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    I32,
    I64,
    Ptr,
}

macro_rules! entries {
    ($($(#[$doc:meta])* $variant:ident = $name:ident($($parameter:ident: $ty:ident),*) $(-> $result:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Entry {
            $($(#[$doc])* $variant,)*
        }

        impl Entry {
            pub const ALL: &[Entry] = &[$(Entry::$variant),*];

            pub fn symbol(self) -> &'static str {
                match self {
                    $(Entry::$variant => crate::symbol!(stringify!($name)),)*
                }
            }

            pub fn parameters(self) -> &'static [Scalar] {
                match self {
                    $(Entry::$variant => &[$(Scalar::$ty),*],)*
                }
            }

            pub fn results(self) -> &'static [Scalar] {
                match self {
                    $(Entry::$variant => &[$(Scalar::$result)?],)*
                }
            }
        }
    };
}

entries! {
    /// The calling thread's current [`crate::Context`].
    Context = context() -> Ptr;
    /// Runs a [`crate::Body`] on a team and returns when the team and its tasks have finished.
    /// `threads` is 0 for the default. The `size` bytes of `arguments` may be copied; they are aligned to 8.
    Fork = fork(site: Ptr, body: Ptr, arguments: Ptr, size: I64, threads: I32, flags: I32);
    /// Makes the caller the initial thread of one team of an OpenMP league, and gives that team's
    /// context. `thread_limit` is 0 for the default.
    TeamEnter = team_enter(context: Ptr, team: I32, teams: I32, thread_limit: I32) -> Ptr;
    /// Takes the context that `TeamEnter` gave, finishes its tasks and restores the one before.
    TeamLeave = team_leave(context: Ptr);
    Barrier = barrier(context: Ptr);
    /// Combines the team's partial results with a [`crate::Combiner`], in an order that depends only on
    /// the team's size. Returns 1 on thread 0, whose `partial` then holds the total, and 0 elsewhere.
    /// It is no barrier. `partial` is aligned to 16, as any copy of it must be.
    Reduce = reduce(context: Ptr, partial: Ptr, size: I64, combiner: Ptr, flags: I32) -> I32;

    /// Every thread of the team starts a loop over `0..count`. A `chunk` of 0 is the default.
    LoopStart = loop_start(context: Ptr, schedule: I32, count: I64, chunk: I64);
    /// Stores the next [`crate::Chunk`] and returns 1, or returns 0 to end the loop, with no barrier.
    /// The thread that gets the last iteration gets no chunk after it.
    LoopNext = loop_next(context: Ptr, chunk: Ptr) -> I32;
    /// Waits until every earlier chunk has passed its `ordered` regions.
    OrderedEnter = ordered_enter(context: Ptr);
    OrderedLeave = ordered_leave(context: Ptr);
    /// Returns 1 on exactly one thread of the team, with no barrier.
    Single = single(context: Ptr) -> I32;
    /// A barrier that returns, on every thread, the one `data` that was not null. Another barrier
    /// always comes before the next broadcast.
    Broadcast = broadcast(context: Ptr, data: Ptr) -> Ptr;
    /// Takes a [`crate::CriticalLock`], or null if the construct has no name.
    CriticalEnter = critical_enter(context: Ptr, lock: Ptr);
    CriticalLeave = critical_leave(context: Ptr, lock: Ptr);

    /// Creates a task. It runs either on `arguments` during the call or later on a copy of them.
    Task = task(
        context: Ptr, body: Ptr, arguments: Ptr, size: I64, align: I64, flags: I32,
        dependences: Ptr, dependence_count: I32, site: Ptr
    );
    /// Ends a task that ran as a plain call and gained a record. See [`crate::Context`].
    TaskRetire = task_retire(context: Ptr);
    Taskwait = taskwait(context: Ptr, site: Ptr);
    Taskyield = taskyield(context: Ptr);
    TaskgroupEnter = taskgroup_enter(context: Ptr);
    TaskgroupLeave = taskgroup_leave(context: Ptr);

    /// The calling thread starts a [`crate::Timed`] construct.
    ProfileEnter = profile_enter(site: Ptr, construct: I32);
    ProfileLeave = profile_leave(site: Ptr);

    /// Heap storage for a private copy, aligned to 64. Running out of memory stops the program.
    Allocate = allocate(size: I64) -> Ptr;
    Release = release(storage: Ptr);

    // Services: plain calls in the code that a directive stands for. They find the context themselves.

    /// `OMP_NUM_TEAMS`, or 0 for no preference.
    DefaultTeams = default_teams() -> I32;
    /// The list of `count` and then `rest`, for nested `num_threads`. The empty list is 0.
    ThreadCounts = thread_counts(count: I32, rest: I32) -> I32;
    /// Makes the list the sizes of the teams that the running task and those inside it start.
    UseThreadCounts = use_thread_counts(list: I32);
    /// Every thread of the team gets the same `size` zeroed bytes, with no barrier. Null if `size` is 0.
    WorkspaceEnter = workspace_enter(size: I64) -> Ptr;
    WorkspaceLeave = workspace_leave(workspace: Ptr);
    /// Stores `count` in a word of a workspace, with release order.
    DoacrossPost = doacross_post(word: Ptr, count: I64);
    /// Waits until the word is at least `count`.
    DoacrossWait = doacross_wait(word: Ptr, count: I64);
    /// A workspace of one word for `Cancel`, or null while cancellation is off.
    CancelFlag = cancel_flag() -> Ptr;
    /// Cancels a construct of [`crate::cancel`] if `request` is not 0, and says whether it is cancelled.
    /// `flag` is a word of a workspace, for a loop or `sections`. Always 0 while cancellation is off.
    Cancel = cancel(construct: I32, flag: Ptr, request: I32) -> I32;
    /// Gives the list, which starts as null, with one more [`crate::Dependence`].
    DependenceAppend = dependence_append(list: Ptr, address: Ptr, kind: I32) -> Ptr;
    /// An `omp_event_handle_t` for the next task.
    EventCreate = event_create() -> I64;
    /// Offers the innermost taskgroup's tasks a reduction onto `count` elements of `size` bytes. They name it
    /// by `original`, by `alias` or by a copy. The functions take pointers to a new element and its
    /// original, and as a [`crate::Combiner`] does. Where tasks run in place, it does nothing.
    ReductionOffer = reduction_offer(
        original: Ptr, alias: Ptr, count: I64, size: I64, align: I64, initializer: Ptr, combiner: Ptr
    );
    /// The running thread's copy of an offered reduction. Where tasks run in place, `address` itself.
    ReductionJoin = reduction_join(address: Ptr) -> Ptr;
    /// Storage from an `omp_allocator_handle_t`. Running out of memory stops the program.
    AllocateWith = allocate_with(size: I64, align: I64, allocator: I64) -> Ptr;
    ReleaseWith = release_with(storage: Ptr);
    /// The copy of a groupprivate variable that the caller's contention group has.
    GroupCopy = group_copy(variable: Ptr, size: I64, align: I64) -> Ptr;
    /// Prints a warning, or an error that stops the program. Both texts are C strings.
    Message = message(origin: Ptr, text: Ptr, is_fatal: I32);

    /// Registers an [`crate::Image`]. A program without one never loads a driver.
    RegisterImage = register_image(image: Ptr);
    /// Makes a static variable present on every device for good, with the value that it has now. Only
    /// its first `initialised` bytes can be other than zero.
    RegisterVariable = register_variable(variable: Ptr, size: I64, initialised: I64);
    /// Attaches a pointer in a registered variable, whose value now is derived from the variable `target`.
    RegisterPointer = register_pointer(pointer: Ptr, target: Ptr);
    /// The device that a directive acts on, or null for the host, where data clauses do nothing.
    Device = device(site: Ptr, language: I32, number: I32) -> Ptr;
    /// Enters an array of [`crate::Map`]. Items may overlap or repeat: their flags add up.
    /// `queue` is the `async` value for the transfers; the present table changes at once.
    DataEnter = data_enter(site: Ptr, device: Ptr, maps: Ptr, count: I32, queue: I32);
    DataExit = data_exit(site: Ptr, device: Ptr, maps: Ptr, count: I32, queue: I32);
    DataUpdate = data_update(site: Ptr, device: Ptr, maps: Ptr, count: I32, queue: I32);
    /// Moves `pointer` by the distance from host to device of the present data that overlaps the `size`
    /// bytes at `within` (if `size` is 0, that holds `within` or else ends there). Without such data it stays
    /// as it is.
    DeviceAddress = device_address(device: Ptr, pointer: Ptr, within: Ptr, size: I64) -> Ptr;
    /// Runs a [`crate::Kernel`] in a [`crate::Geometry`] and waits for it. `parameters` holds `count`
    /// pointers to the kernel's parameters. A kernel with scratch memory takes its address as one more.
    /// `kernel` is null if the region was compiled without device code, which stops the program.
    Launch = launch(site: Ptr, device: Ptr, kernel: Ptr, parameters: Ptr, count: I32, geometry: Ptr);
    /// As `Launch`, on the queue that an `async` value names. Each parameter is a [`crate::Extent`].
    QueueLaunch = queue_launch(
        site: Ptr, device: Ptr, kernel: Ptr, parameters: Ptr, count: I32, geometry: Ptr, queue: I32
    );
    /// Runs a [`crate::Body`] on the host in its turn on a queue, with a copy of the arguments.
    QueueRegion = queue_region(site: Ptr, body: Ptr, arguments: Ptr, size: I64, queue: I32);

    /// Gives an `omp_interop_t` for an OpenMP device, or null if it has no foreign runtime.
    InteropInit = interop_init(number: I32) -> Ptr;
    /// Waits for the work on the object's stream.
    InteropUse = interop_use(object: Ptr);
    InteropDestroy = interop_destroy(object: Ptr);

    /// The simulated GPU's instructions. `place` is a [`crate::sim::Place`] or null. The registers are
    /// the thread, the block's size, the block and the grid's size.
    SimRegister = sim_register(register: I32) -> I32;
    /// Returns whether any thread of the block passed a flag.
    SimBarrier = sim_barrier(place: Ptr, flag: I32) -> I32;
    SimShuffle = sim_shuffle(place: Ptr, word: I32, distance: I32) -> I32;
    /// Checks an access that the caller is about to make. The flags are those of [`crate::sim`].
    SimAccess = sim_access(place: Ptr, address: Ptr, size: I64, flags: I32);
    SimCopy = sim_copy(place: Ptr, to: Ptr, from: Ptr, size: I64);
    /// In nanoseconds.
    SimClock = sim_clock() -> I64;
    SimTrap = sim_trap(place: Ptr);
    SimAllocate = sim_allocate(size: I64) -> Ptr;
    SimFree = sim_free(storage: Ptr);
}
