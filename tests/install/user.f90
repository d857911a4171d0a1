! A user's program, built against an installation.
program user
  use pleiad
  implicit none
  type(pld_array) :: x
  type(pld_future) :: f
  real :: values(3) = [3, 1, 2]

  if (pld_init() /= PLD_OK) error stop pld_error()
  x = pld_vector(PLD_F32, size(values))
  if (pld_write(x, values, 4*size(values)) /= PLD_OK) error stop pld_error()
  f = pld_sort(x, PLD_ASCENDING)
  if (pld_read(values, 4*size(values), x) /= PLD_OK) error stop pld_error()
  if (pld_shutdown() == PLD_OK .and. all(nint(values) == [1, 2, 3])) print "(a)", "ok"
end program
