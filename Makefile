# The front door. CMakeLists.txt is the build.
BUILD ?= build
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
FUZZ ?= source format ir lsp
FUZZ_SECONDS ?= 600
NXC := $(BUILD)/nxc
CTEST_OPTIONS := -j $(JOBS) --output-on-failure --timeout 1200 --no-tests=error
CTEST := ctest --test-dir $(BUILD) $(CTEST_OPTIONS)

.PHONY: all configure setup build-tests run test test-full bootstrap lint format docs bench
.PHONY: configure-address configure-thread test-address test-thread fuzz installable install deb clean

all: configure
	cmake --build $(BUILD) -j $(JOBS) --target nxc

configure:
	@scripts/setup build
	@test -f $(BUILD)/build.ninja || cmake -S . -B $(BUILD) -G Ninja -DNX_TESTS=OFF

# Installs all that the tests, the linters and the benchmarks need.
setup:
	@scripts/setup build test lint

# With MODEL=FILE.gguf, it also tells a story.
run: all
	$(NXC) run examples/sha256sum.nx -- README.md $(NXC)
	$(NXC) run examples/q8_matvec.nx
ifdef MODEL
	$(NXC) run examples/llama/main.nx -- "$$MODEL" -p "Once upon a time" -n 120
endif

build-tests: setup
	cmake -S . -B $(BUILD) -G Ninja -DNX_TESTS=ON
	cmake --build $(BUILD) -j $(JOBS)

test: build-tests
	$(CTEST) --label-exclude full

test-full: build-tests
	@scripts/setup full
	$(CTEST)
	$(MAKE) test-address test-thread
	$(MAKE) fuzz FUZZ_SECONDS=120

# Builds with sanitizers, beside the ordinary one; docs/testing.md explains.
configure-address configure-thread: configure-%: setup
	@scripts/setup sanitize
	cmake -S . -B $(BUILD)-$* -G Ninja -DNX_TESTS=ON -DNX_SANITIZE=$* -DCMAKE_CXX_COMPILER=clang++

test-address: configure-address
	cmake --build $(BUILD)-address -j $(JOBS)
	scripts/test-sanitized $(BUILD)-address $(CTEST_OPTIONS) --label-exclude full

test-thread: configure-thread
	cmake --build $(BUILD)-thread -j $(JOBS) --target nxc libnx
	scripts/test-sanitized $(BUILD)-thread $(CTEST_OPTIONS) --tests-regex '^tools[.]threads$$'

fuzz: configure-address
	cmake --build $(BUILD)-address -j $(JOBS) --target fuzzer
	scripts/fuzz $(BUILD)-address $(FUZZ_SECONDS) $(FUZZ)

# Builds the compiler in Nx three times; docs/selfhost.md explains.
bootstrap: all
	scripts/bootstrap $(NXC) $(BUILD)/bootstrap

lint: setup
	@test -f $(BUILD)/tests/CTestTestfile.cmake || cmake -S . -B $(BUILD) -G Ninja -DNX_TESTS=ON
	scripts/lint $(BUILD) $(JOBS)

format:
	@scripts/setup lint
	git ls-files '*.c' '*.cpp' '*.cu' '*.cuh' '*.h' | xargs clang-format -i
	git ls-files '*.cjs' '*.mjs' | xargs node_modules/.bin/prettier --write --log-level warn

# Renews the generated pages, and the tables of the compiler in Nx.
docs: all
	@scripts/setup docs
	$(NXC) ops --markdown > docs/opcodes.md
	$(NXC) ops --gpu --markdown > docs/gpu-support.md
	$(NXC) doc --std > docs/std.md
	scripts/generate-selfhost $(NXC)

bench: setup all
	@scripts/setup bench
	bench/compare run $(NXC) bench/programs bench/more
	bench/compare compile $(NXC) --lines 30000
	bench/compare selfhost $(NXC) bench/programs
	bench/riscv/count programs $(NXC) bench/programs bench/more
	bench/riscv/count dots $(NXC)
	bench/latency $(NXC)
	bench/growth $(NXC)
	bench/peers/run $(NXC)
	node bench/wasm.mjs $(NXC) bench/programs

installable: configure
	cmake --build $(BUILD) -j $(JOBS) --target nxc libnx manuals

install: installable
	cmake --install $(BUILD) --prefix "$(PREFIX)"

deb: installable
	@scripts/setup package
	cpack --config $(BUILD)/CPackConfig.cmake

clean:
	rm -rf $(BUILD)
