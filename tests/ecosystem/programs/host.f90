! Prints "shared" if part.c runs on the same runtime.
program host
  use omp_lib
  implicit none
  interface
    integer function number_part() bind(c)
    end function
  end interface
  integer :: bits
  bits = 0
  !$omp parallel num_threads(3) reduction(ior : bits)
  if (number_part() == omp_get_thread_num()) bits = 2**number_part()
  !$omp end parallel
  if (bits == 7) print '(a)', 'shared'
end program
