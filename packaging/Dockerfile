# Pleiad with its compilers and Open MPI. From the top folder of the source:
#
#   docker build -f packaging/Dockerfile --build-arg CUDA_ARCH=90 -t pleiad .
#   docker run --rm --gpus all pleiad pleiad info
FROM nvidia/cuda:13.0.0-devel-ubuntu24.04

ARG CUDA_ARCH=75,80,90,120
COPY . /source
RUN /source/bootstrap install /opt/pleiad --with-cuda --with-cuda-arch="$CUDA_ARCH" \
        --with-mpi --with-fortran && \
    rm -rf /source /var/lib/apt/lists/*

ENV PATH=/opt/pleiad/bin:$PATH PKG_CONFIG_PATH=/opt/pleiad/lib/pkgconfig CMAKE_PREFIX_PATH=/opt/pleiad
