libcore_la_SOURCES += src/base/activity.c src/base/activity.h src/base/clock.h \
	src/base/environment.c src/base/environment.h src/base/error.c src/base/error.h \
	src/base/fault.c src/base/fault.h src/base/float_state.h src/base/hash.h src/base/launcher.h \
	src/base/ordering.h src/base/pause.c src/base/pause.h src/base/place.c src/base/place.h \
	src/base/recycler.c src/base/recycler.h src/base/regions.c src/base/regions.h \
	src/base/state.c src/base/state.h src/base/threads.c src/base/threads.h src/base/types.h

libcore_la_SOURCES += src/future/callbacks.c src/future/callbacks.h src/future/cause.c \
	src/future/cause.h src/future/future.c src/future/future.h src/future/loans.c \
	src/future/loans.h src/future/old_failures.c src/future/old_failures.h src/future/operation.c \
	src/future/operation.h src/future/operation_fail.c src/future/sequel.c src/future/sequel.h \
	src/future/throttle.c src/future/throttle.h

libcore_la_SOURCES += src/net/cluster.c src/net/cluster.h src/net/ranks.h src/net/wait.c \
	src/net/wire.h

libcore_la_SOURCES += src/device/allowance.c src/device/allowance.h src/device/cost.c \
	src/device/cost.h src/device/counters.c src/device/counters.h src/device/device.c \
	src/device/device.h src/device/gpu.h src/device/host_memory.c src/device/host_memory.h \
	src/device/neighbours.c src/device/neighbours.h src/device/pages.c src/device/pages.h \
	src/device/pool.c src/device/pool.h src/device/query.c src/device/survey.c \
	src/device/survey.h src/device/transfer.c src/device/transfer.h src/device/transfer_chunks.c

libcore_la_SOURCES += src/trace/record/labels.c src/trace/record/labels.h src/trace/record/log.c \
	src/trace/record/log.h src/trace/record/stopwatch.c src/trace/record/stopwatch.h \
	src/trace/record/trace.c src/trace/record/trace.h src/trace/record/tracing.c \
	src/trace/record/tracing.h

libcore_la_SOURCES += src/task/area.h src/task/cells.c src/task/cells.h src/task/hold.c \
	src/task/hold.h src/task/lease.c src/task/lease.h src/task/marks.c src/task/marks.h \
	src/task/message.c src/task/message.h src/task/replay/batch.c src/task/replay/batch.h \
	src/task/replay/batch_run.c src/task/replay/batch_steps.h src/task/replay/script.c \
	src/task/replay/script.h src/task/submit.c src/task/submit.h src/task/task.c src/task/task.h \
	src/task/task_parts.h src/task/task_run.c src/task/task_run.h src/task/tile.c src/task/tile.h \
	src/task/tile_copies.c src/task/tile_copies.h src/task/tile_interface.c \
	src/task/tile_interface.h src/task/window/bundle.c src/task/window/bundle.h \
	src/task/window/bundle_gpu.c src/task/window/bundle_gpu.h src/task/window/direct.c \
	src/task/window/direct.h src/task/window/hold_set.c src/task/window/hold_set.h \
	src/task/window/layout.c src/task/window/layout.h src/task/window/leasing.c \
	src/task/window/leasing.h src/task/window/repeats.c src/task/window/repeats.h \
	src/task/window/window.c src/task/window/window.h src/task/window/window_plan.c \
	src/task/window/window_plan.h src/task/workers/bus.c src/task/workers/bus.h \
	src/task/workers/engine.c src/task/workers/engine.h src/task/workers/ready_queue.c \
	src/task/workers/ready_queue.h src/task/workers/roaming.c src/task/workers/roaming.h \
	src/task/workers/workers.c src/task/workers/workers.h

libcore_la_SOURCES += src/array/array.c src/array/array.h src/array/axes.c src/array/axes.h \
	src/array/csr.c src/array/csr.h src/array/derive.c src/array/derive.h src/array/derive_axes.c \
	src/array/derive_steps.h src/array/destroy.c src/array/distribution.c \
	src/array/distribution.h src/array/kept.c src/array/kept.h src/array/previous_tiles.c \
	src/array/previous_tiles.h src/array/sparsity.c src/array/sparsity.h src/array/table.c \
	src/array/view.c src/array/view.h src/array/view_tiles.c src/array/wrapping.h

libcore_la_SOURCES += src/call/bands.c src/call/bands.h src/call/broadcast.c src/call/broadcast.h \
	src/call/butterfly.c src/call/butterfly.h src/call/call.c src/call/call.h src/call/cutting.c \
	src/call/cutting.h src/call/failure_group.c src/call/failure_group.h src/call/fingerprint.c \
	src/call/fingerprint.h src/call/finish.c src/call/graph.c src/call/graph.h src/call/holdups.c \
	src/call/holdups.h src/call/local.c src/call/local.h src/call/operands.c src/call/parcel.c \
	src/call/parcel.h src/call/perform.c src/call/perform.h src/call/piece.c src/call/piece.h \
	src/call/piece_task.c src/call/piece_task.h src/call/placement.c src/call/placement.h \
	src/call/scalar.c src/call/scalar.h src/call/temporary.c

libcore_la_SOURCES += src/patterns/arithmetic.c src/patterns/arithmetic.h src/patterns/boxes.c \
	src/patterns/boxes.h src/patterns/chain.c src/patterns/chain.h src/patterns/combine.c \
	src/patterns/combine.h src/patterns/custom.c src/patterns/custom.h src/patterns/distribute.c \
	src/patterns/distribute.h src/patterns/factor/cholesky.c src/patterns/factor/decompose.c \
	src/patterns/factor/factor.h src/patterns/factor/lu.c src/patterns/factor/solve.c \
	src/patterns/factor/steps.c src/patterns/factor/steps.h src/patterns/factor/tall.c \
	src/patterns/factor/tall.h src/patterns/factor/tiling.c src/patterns/factor/tiling.h \
	src/patterns/fold.c src/patterns/fold.h src/patterns/fold_chain.c src/patterns/fold_chain.h \
	src/patterns/fourier/fft.c src/patterns/fourier/fft.h src/patterns/fourier/fft_long.c \
	src/patterns/fourier/fft_rows.c src/patterns/halo.c src/patterns/halo.h src/patterns/host.c \
	src/patterns/host.h src/patterns/map.c src/patterns/map.h src/patterns/moving/compact.c \
	src/patterns/moving/compact.h src/patterns/moving/exchange.c src/patterns/moving/exchange.h \
	src/patterns/moving/gather.c src/patterns/moving/gather.h src/patterns/moving/routed.c \
	src/patterns/moving/routed.h src/patterns/moving/runs.c src/patterns/moving/runs.h \
	src/patterns/moving/scatter.c src/patterns/moving/scatter.h src/patterns/moving/splitters.c \
	src/patterns/moving/splitters.h src/patterns/own_part.c src/patterns/own_part.h \
	src/patterns/place.c src/patterns/place.h src/patterns/products/product.c \
	src/patterns/products/product.h src/patterns/products/product_any.h \
	src/patterns/products/product_batch.c src/patterns/products/product_boxes.c \
	src/patterns/products/product_boxes.h src/patterns/products/product_complex.c \
	src/patterns/products/product_tiles.c src/patterns/products/product_tiles.h \
	src/patterns/reduce_axes.c src/patterns/reduce_axes.h src/patterns/rows.c src/patterns/rows.h \
	src/patterns/sparse/band_survey.c src/patterns/sparse/band_survey.h \
	src/patterns/sparse/sparse.c src/patterns/sparse/sparse.h src/patterns/sparse/sparse_plan.c \
	src/patterns/sparse/sparse_plan.h src/patterns/sparse/sparse_planned.c \
	src/patterns/sparse/sparse_planned.h src/patterns/sparse/sparse_solve.c \
	src/patterns/sparse/sparse_solve.h src/patterns/stand_in.c src/patterns/stand_in.h \
	src/patterns/stencil.c src/patterns/stencil.h src/patterns/terms.c src/patterns/terms.h

libcore_la_SOURCES += src/ops/after.c src/ops/algebra/blas1.c src/ops/algebra/decompose.c \
	src/ops/algebra/eigen.c src/ops/algebra/eigen.h src/ops/algebra/factor.c \
	src/ops/algebra/factor.h src/ops/algebra/product.c src/ops/arrays/create.c \
	src/ops/arrays/create.h src/ops/arrays/distribution.c src/ops/arrays/lifetime.c \
	src/ops/arrays/lifetime.h src/ops/arrays/local.c src/ops/arrays/read_write.c \
	src/ops/arrays/sparse_create.c src/ops/arrays/sparse_read.c src/ops/arrays/sparse_read.h \
	src/ops/arrays/wrap.c src/ops/arrays/wrap.h src/ops/check.c src/ops/check.h src/ops/compare.c \
	src/ops/convolve.c src/ops/elementwise.c src/ops/elementwise.h src/ops/fft.c src/ops/random.c \
	src/ops/record.c src/ops/reduce.c src/ops/reduce.h src/ops/replay.c src/ops/scan.c \
	src/ops/scatter.c src/ops/select.c src/ops/sorting/reduce_by_key.c src/ops/sorting/sort.c \
	src/ops/sorting/sort.h src/ops/sorting/sort_along.c src/ops/sorting/top.c \
	src/ops/user_code/function.c src/ops/user_code/function.h src/ops/user_code/map.c \
	src/ops/user_code/map_reduce.c src/ops/user_code/reducer.c src/ops/user_code/reducer.h \
	src/ops/user_code/stencil.c src/ops/user_code/task.c

libcore_la_SOURCES += src/lifecycle/config.c src/lifecycle/config.h src/lifecycle/process_exit.c \
	src/lifecycle/process_exit.h src/lifecycle/runtime.c src/lifecycle/runtime.h

if HAVE_CUDA
libcore_la_SOURCES += src/device/cuda/gpu_context.c src/device/cuda/gpu_copy.c \
	src/device/cuda/gpu_cuda.c src/device/cuda/gpu_cuda.h src/device/cuda/gpu_lanes.c \
	src/device/cuda/gpu_stamp.c
else
libcore_la_SOURCES += src/device/gpu_none.c
endif
if HAVE_MPI
libcore_la_SOURCES += src/lifecycle/init_mpi.c src/net/mpi_lifetime.c src/net/mpi_lifetime.h \
	src/net/ranks_mpi.c src/net/ranks_mpi.h src/net/wire.c src/net/wire_mpi.c \
	src/net/wire_starpu.c
else
libcore_la_SOURCES += src/net/ranks_none.c
endif
