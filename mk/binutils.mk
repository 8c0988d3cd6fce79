# The comparison with the SPU's own assembler, linker and objdump, which are built once into a cache.
BINUTILS_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/spu-timing/binutils

.PHONY: binutils test-binutils
binutils:
	@tests/binutils/build-tools.sh $(BINUTILS_CACHE)

$(BUILD)/tests/binutils/dump_sections: %: %.o $(LIBRARY)
	$(LINK)

test-binutils: all binutils $(BUILD)/tests/binutils/dump_sections
	@PATH="$(BINUTILS_CACHE)/bin:$$PATH" SPU_TIMING_BUILD=$(BUILD) $(PYTHON) tests/run.py --binutils $(TESTS)
