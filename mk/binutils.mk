# The comparison with the SPU's own assembler, linker and objdump, which are built once into a cache.
BINUTILS_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/spu-timing/binutils

.PHONY: binutils test-binutils
binutils:
	@tests/binutils/build-tools.sh $(BINUTILS_CACHE)

test-binutils: all binutils
	@PATH="$(BINUTILS_CACHE)/bin:$$PATH" SPU_TIMING_BUILD=$(BUILD) $(PYTHON) tests/run.py --binutils $(TESTS)
