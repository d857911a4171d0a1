! Each way in which the module passes a value, with a call whose result shows that it arrived.
module calls_codelets
  use, intrinsic :: iso_c_binding
  use pleiad
  implicit none

  interface
    type(c_ptr) function address_in_c(which) bind(c)
      import
      integer(c_int), value :: which
    end function
  end interface

contains

  ! Sets each element to its row, plus the argument times its column.
  recursive integer(c_int) function label(tiles, argument) bind(c) result(status)
    type(pld_tile), intent(in) :: tiles(*)
    type(c_ptr), value :: argument
    real(c_double), pointer :: x(:, :), factor
    integer :: i, j
    status = pld_elements(tiles(1), x)
    if (status /= PLD_OK) return
    call c_f_pointer(argument, factor)
    do concurrent(i=1:size(x, 1), j=1:size(x, 2))
      x(i, j) = tiles(1)%first_row + i + factor*(tiles(1)%first_column + j)
    end do
  end function

  recursive integer(c_int) function note(status, argument) bind(c)
    integer(c_int), value :: status
    type(c_ptr), value :: argument
    integer(c_int), pointer :: seen
    call c_f_pointer(argument, seen)
    seen = status
    note = pld_fail(PLD_E_VALUE, "100%s noted")
  end function
end module

program calls
  use calls_codelets
  implicit none
  type(pld_future) :: f

  call expect(pld_init(pld_config(gpus=PLD_NONE, tile_bytes=-5)) == PLD_E_CONFIG, "a bad setting")
  call expect(index(pld_error(), "tile_bytes") > 0, "the setting's name")
  call ok(pld_init(pld_config(gpus=PLD_NONE, tile_bytes=256)))
  call expect(pld_status_name(PLD_E_TIMEOUT) == "PLD_E_TIMEOUT", "the last status")
  call numbers_and_sections()
  call own_memory()
  call codelets()
  call functions_from_c()
  call files_and_devices()
  call ok(pld_shutdown())

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    print *, "Wrong: ", what, "; the last error is: ", pld_error()
    error stop 1
  end subroutine

  subroutine ok(status)
    integer, intent(in) :: status
    call expect(status == PLD_OK, "a status")
  end subroutine

  subroutine expect_values(x, wanted, what)
    type(pld_array), intent(in) :: x
    integer, intent(in) :: wanted(:)
    character(*), intent(in) :: what
    real(c_double) :: found(size(wanted))
    call ok(pld_read(found, 8*size(found), x))
    call expect(all(abs(found - wanted) < 1d-12), what)
  end subroutine

  subroutine numbers_and_sections()
    type(pld_array) :: x, out, sparse
    type(pld_reducer), parameter :: reducers(4) = [PLD_SUM, PLD_PRODUCT, PLD_MIN, PLD_MAX]
    real(c_double) :: table(2, 4), scalar
    integer :: i
    table = reshape([(i, i=1, 8)], shape(table))
    x = pld_vector(PLD_F64, 4)
    call ok(pld_write(x, table(2, :), 32))
    call expect_values(pld_slice(x, 1, pld_size(x)), [4, 6, 8], "integers of both kinds")
    f = pld_sort(x, PLD_DESCENDING)
    call ok(pld_read(table(1, :), 32, x))
    call expect(all(nint(pack(table, .true.)) == [8, 2, 6, 4, 4, 6, 2, 8]), "a strided section")
    call ok(pld_read(scalar, c_sizeof(scalar), pld_at(x, 1)))
    call expect(nint(scalar) == 6, "a scalar as memory")

    out = pld_like(x)
    do i = 1, 4
      f = pld_reduce(pld_at(out, i - 1), reducers(i), PLD_OVER_ALL, x)
    end do
    call expect_values(out, [20, 384, 2, 8], "the built-in reducers")

    sparse = pld_sparse_from_triplets(PLD_F64, 4, 4, 2, [0, 3], [0, 0], [2d0, 1d0])
    f = pld_trsm(x, pld_int(1), sparse, PLD_LOWER, .true.)
    call expect_values(x, [8, 6, 4, -6], "lists, and a logical")

    x = pld_tensor(PLD_F64, 3, [4, 2, 3], PLD_COLUMN_MAJOR)
    f = pld_copy(x, pld_index(0))
    f = pld_reduce_along(out, PLD_SUM, ior(PLD_AXIS(1), PLD_AXIS(2)), x)
    call expect_values(out, [0, 6, 12, 18], "axes")
    f = pld_distribute(out, pld_distribution(PLD_BLOCK_CYCLIC + 1))
    call expect(pld_wait(f) == PLD_E_ARGUMENT, "a bad distribution")
    x = pld_vector(PLD_F64, 4)
    call ok(pld_wait(pld_distribute(x, pld_distribution(PLD_SPREAD_BLOCK, weights=[1d0]))))
    call ok(pld_wait(pld_distribute(x, pld_distribution(PLD_SPREAD_COPY, combine=PLD_MAX))))
    call expect(pld_spread_of(x) == PLD_SPREAD_COPY, "a distribution")
  end subroutine

  subroutine own_memory()
    real(c_double), target :: a(3, 2), b(2)
    type(pld_array) :: matrix, vector, values
    type(c_ptr) :: graph
    a = reshape([2, 1, 99, 1, 2, 99], shape(a))
    b = [4, 5]
    matrix = pld_wrap_matrix(PLD_F64, 2, 2, PLD_COLUMN_MAJOR, 3, c_loc(a))
    vector = pld_wrap_vector(PLD_F64, 2, c_loc(b))
    values = pld_vector(PLD_F64, 2)
    f = pld_eigenvalues(values, matrix, PLD_LOWER)
    call expect_values(values, [1, 3], "options left out")
    f = pld_eigenvalues(pld_slice(values, 0, 1), matrix, PLD_LOWER, pld_eigen_options(first=1))
    call expect_values(values, [3, 3], "options")
    f = pld_solve(vector, matrix, vector)
    call ok(pld_record_begin())
    f = pld_scal(vector, pld_real(2d0))
    call ok(pld_record_end(graph))
    f = pld_all(2, [pld_replay(graph), pld_replay(graph)])
    call ok(pld_wait(f))
    call expect(pld_ready(f), "a logical result")
    call pld_graph_free(graph)
    call ok(pld_wait(pld_free(matrix)))
    call ok(pld_wait(pld_free(vector)))
    call expect(all(abs(b - [4, 8]) < 1d-12), "wrapped memory")
  end subroutine

  subroutine codelets()
    type(pld_array) :: x
    type(pld_codelet) :: codelet
    real(c_double), target :: factor
    integer(c_int), target :: seen
    integer :: i, j
    factor = 100
    codelet = pld_codelet("label", cpu=label)
    x = pld_matrix(PLD_F64, 9, 20, PLD_COLUMN_MAJOR)
    x = pld_range(x, 0, 1, 9, 2)
    f = pld_task(codelet, 1, [pld_operand(x, PLD_ACCESS_WRITE)], c_loc(factor), c_sizeof(factor))
    call expect_values(x, [((i + 100*j, i=1, 4), j=1, 20)], "a codelet on strided tiles")

    x = pld_matrix(PLD_F64, 3, 3, PLD_ROW_MAJOR)
    f = pld_task(codelet, 1, [pld_operand(x, PLD_ACCESS_WRITE, .true.)], c_loc(factor), 8)
    call expect(pld_wait(f) == PLD_E_ARGUMENT, "a tile that Fortran cannot point to")
    call expect(index(pld_error(), "label") > 0 .and. index(pld_error(), "row-major") > 0, "why")
    x = pld_vector(PLD_F32, 3)
    f = pld_task(codelet, 1, [pld_operand(x, PLD_ACCESS_WRITE)], c_loc(factor), 8)
    call expect(pld_wait(f) == PLD_E_ARGUMENT, "a tile of another type")

    call expect(pld_wait(pld_then(f, note, c_loc(seen))) == PLD_E_VALUE, "a callback's status")
    call expect(seen == PLD_E_ARGUMENT .and. index(pld_error(), "100%s noted") > 0, "its words")
  end subroutine

  subroutine functions_from_c()
    type(pld_array) :: x, y, out
    x = pld_vector(PLD_F64, 3)
    y = pld_like(x)
    out = pld_scalar(PLD_F64)
    f = pld_map_n(x, address_in_c(0), 2, [pld_index(0), pld_real(-5d0)])
    call expect_values(x, [-5, -3, -1], "a function")
    f = pld_stencil_n(y, address_in_c(1), pld_window(1, PLD_PADDED, padding=10d0), 1, [x])
    call expect_values(y, [7, -6, 7], "a stencil")
    f = pld_reduce(out, pld_reducer(address_in_c(2)), PLD_OVER_ALL, x)
    call expect_values(out, [5], "a reducer")
  end subroutine

  subroutine files_and_devices()
    character(64), parameter :: path = "fortran_calls.csv"
    type(pld_device) :: device
    type(pld_counters) :: counters
    type(pld_array) :: x
    integer :: unit
    open (newunit=unit, file=path)
    write (unit, "(a)") "a;mass", "1;2,0", "3;4,0"
    flush (unit)
    x = pld_load(path, pld_load_options(PLD_F64, "mass", separator=";", decimal_mark=","))
    close (unit, status="delete")
    call expect_values(x, [2, 4], "text in options, and a padded path")
    call ok(pld_get_device(device, 0))
    call expect(.not. device%is_gpu .and. device%cores > 0 .and. device%peak_gflops > 0, "a device")
    call expect(index(pld_text(device%name), c_null_char) == 0 .and. pld_text(device%name) /= "", "its name")
    call ok(pld_get_counters(counters))
    call expect(counters%cpu_tasks > 0 .and. counters%gpu_tasks == 0, "the counters")
  end subroutine
end program
