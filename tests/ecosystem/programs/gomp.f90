! For gfortran, with either size of integer: its forms of the routines, and its own constructs.
program routines
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest(2)
  integer(omp_sched_kind) :: kind
  integer(omp_allocator_handle_kind) :: allocator
  integer :: count, chunk, values(100)
  character(8) :: text

  call omp_set_dynamic(.false.)
  call omp_set_num_threads(3)
  call omp_set_schedule(omp_sched_guided, 5)
  call omp_get_schedule(kind, chunk)
  if (kind /= omp_sched_guided .or. chunk /= 5 .or. omp_in_parallel()) error stop 'settings'

  call omp_init_lock(lock)
  nest(2) = 77
  call omp_init_nest_lock(nest(1))
  count = 0
  !$omp parallel
  if (omp_get_team_size(1) /= 3 .or. omp_get_ancestor_thread_num(1) /= omp_get_thread_num()) error stop 'team'
  call omp_set_lock(lock)
  count = count + 1
  call omp_unset_lock(lock)
  call omp_set_nest_lock(nest(1))
  if (omp_test_nest_lock(nest(1)) /= 2) error stop 'nest lock'
  call omp_unset_nest_lock(nest(1))
  call omp_unset_nest_lock(nest(1))
  !$omp workshare
  values = 2
  values(1) = sum(values)
  !$omp end workshare
  !$omp end parallel
  if (count /= 3 .or. values(1) /= 200 .or. nest(2) /= 77 .or. .not. omp_test_lock(lock)) error stop 'locks'
  call omp_destroy_nest_lock(nest(1))

  call omp_set_affinity_format('%L of %N')
  if (omp_get_affinity_format(text) /= 8 .or. text /= '%L of %N') error stop 'format'
  if (omp_capture_affinity(text, '') /= 6 .or. text /= '0 of 1  ') error stop 'padded text'
  if (omp_capture_affinity(text, 'thread number %n') /= 15 .or. text /= 'thread n') error stop 'cut text'

  allocator = omp_init_allocator(omp_default_mem_space, 1, [omp_alloctrait(omp_atk_alignment, 64)])
  call omp_set_default_allocator(allocator)
  if (omp_get_default_allocator() /= allocator .or. omp_get_wtick() > 0.1) error stop 'allocator'
end program
