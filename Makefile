# `make demo` and `make test` first install what a fresh Debian machine with Rust lacks.

TARGET := $(or $(CARGO_TARGET_DIR),$(CURDIR)/target)
PRAGMACC := $(TARGET)/release/pragmacc
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

BUILD_PACKAGES := gcc g++ libc6-dev binutils llvm-22-dev libpolly-22-dev libzstd-dev zlib1g-dev
BENCH_PACKAGES := clang-22 libomp-22-dev time
ECOSYSTEM_PACKAGES := cmake meson autoconf ccache gfortran libopenblas-openmp-dev openmpi-bin libopenmpi-dev linux-perf
TEST_PACKAGES := gdb python3-pip shellcheck mlir-22-tools $(ECOSYSTEM_PACKAGES) $(BENCH_PACKAGES)

# NVIDIA's ptxas and libdevice, unless CUDA_HOME names a toolkit.
CUDA_WHEEL := nvidia-cuda-nvcc-cu12==12.9.86
export CUDA_HOME ?= $(TARGET)/cuda/nvidia/cuda_nvcc

install-packages = @missing=$$(for name in $(1); do \
	  dpkg-query -W -f '$${Status}' $$name 2>/dev/null | grep -q 'ok installed' || echo $$name; done); \
	if [ -n "$$missing" ]; then \
	  $(SUDO) apt-get update || true; \
	  $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; \
	fi

.PHONY: build demo test bench dist gpu-pack build-tools test-tools
.NOTPARALLEL:

build: build-tools
	cargo build --release --locked

demo: build
	$(PRAGMACC) -O3 -march=native examples/heat.c -lm -o $(TARGET)/heat-serial
	$(PRAGMACC) -O3 -march=native -fopenacc examples/heat.c -lm -o $(TARGET)/heat-parallel
	@printf 'serial:   ' && $(TARGET)/heat-serial
	@printf 'parallel: ' && $(TARGET)/heat-parallel

test: test-tools
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	shellcheck .ci/run benches/gpu/run.sh
	cargo test --workspace --locked

bench: build-tools
	$(call install-packages,$(BENCH_PACKAGES))
	cargo xtask bench

dist: build-tools
	$(call install-packages,dpkg-dev)
	cargo xtask dist

gpu-pack: test-tools
	cargo xtask gpu-pack

build-tools:
	$(call install-packages,$(BUILD_PACKAGES))

test-tools: build-tools
	$(call install-packages,$(TEST_PACKAGES))
	@cargo fmt --version >/dev/null && cargo clippy --version >/dev/null || rustup component add rustfmt clippy
	@test -x $(CUDA_HOME)/bin/ptxas || python3 -m pip install --quiet --no-deps --upgrade --target $(TARGET)/cuda $(CUDA_WHEEL)
