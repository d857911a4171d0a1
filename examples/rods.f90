! An MPI program in Fortran. Each rank has some rods, of which a codelet cools each for a minute.
! Pleiad then sorts the temperatures of all ranks, and finds their sum and the highest.
module cooling
  use, intrinsic :: iso_c_binding
  use pleiad
  implicit none

contains

  ! Several threads run it at once, so it is recursive.
  recursive integer(c_int) function cool(tiles, argument) bind(c) result(status)
    type(pld_tile), intent(in) :: tiles(*)
    type(c_ptr), value :: argument
    real(c_double), pointer :: degrees(:), room
    status = pld_elements(tiles(1), degrees)
    if (status /= PLD_OK) return
    call c_f_pointer(argument, room)
    degrees = room + (degrees - room)/2
  end function

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= PLD_OK) error stop pld_error()
  end subroutine
end module

program rods
  use cooling
  use mpi_f08
  implicit none
  integer, parameter :: n = 100000
  real(c_double), allocatable :: own(:)
  real(c_double), target :: room = 20, summary(2)
  type(pld_array) :: all_rods, wrapped
  type(pld_future) :: f
  integer :: threading, rank, ranks, i

  call MPI_Init_thread(MPI_THREAD_MULTIPLE, threading)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call check(pld_init_mpi(communicator=MPI_COMM_WORLD%MPI_VAL))

  ! Between them, the ranks have 20, 22, 24, ... degrees.
  allocate (own(n))
  own(:) = [(room + 2*((n - i)*ranks + rank), i=1, n)]
  all_rods = pld_vector_from_local(PLD_F64, n, own)
  wrapped = pld_wrap_vector(PLD_F64, size(summary), c_loc(summary))

  f = pld_task(pld_codelet("cool", cpu=cool), 1, [pld_operand(all_rods, PLD_READ_WRITE)], &
               c_loc(room), c_sizeof(room))
  f = pld_sort(all_rods, PLD_ASCENDING)
  f = pld_reduce(pld_at(wrapped, 0), PLD_SUM, PLD_OVER_ALL, all_rods)
  f = pld_reduce(pld_at(wrapped, 1), PLD_MAX, PLD_OVER_ALL, all_rods)
  call check(pld_read_local(own, 8*n, pld_local(all_rods)))
  call check(pld_wait(pld_free(wrapped)))

  if (any(abs(own - [(room + rank*n + i - 1, i=1, n)]) > 0)) error stop "the sorted rods are wrong"
  if (abs(summary(2) - (room + ranks*n - 1)) > 0) error stop "the highest is wrong"
  if (abs(summary(1) - (room + summary(2))/2*ranks*n) > 0) error stop "the sum is wrong"
  print "(3(a, i0), a)", "rank ", rank, " has ", nint(own(1)), " to ", nint(own(n)), " degrees"

call check(pld_shutdown())
  call MPI_Finalize()
end program
