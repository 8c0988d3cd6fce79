# The tests, plain and under the sanitizers. TESTS=word runs those whose name holds the word.
UNIT_SOURCES := $(sort $(wildcard tests/*/test_*.c))
UNIT_PROGRAMS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

$(UNIT_PROGRAMS): %: %.o $(LIBRARY)
	$(LINK) -lcmocka

.PHONY: test test-sanitize
test: all $(UNIT_PROGRAMS)
	@SPU_TIMING_BUILD=$(BUILD) $(PYTHON) tests/run.py $(TESTS)

test-sanitize:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZE)' test

-include $(wildcard $(BUILD)/tests/*/*.d)
