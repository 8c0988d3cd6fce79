# Speed and memory against other tools, and the tests' coverage.
.PHONY: bench coverage
bench: all $(if $(filter peers,$(or $(BENCH),peers)),binutils)
	$(PYTHON) bench/run.py $(PROGRAM) $(BINUTILS_CACHE)/bin $(BUILD)/bench $(BENCH)

coverage:
	@find $(BUILD)/coverage -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/coverage CC=gcc CFLAGS='-O0 -g --coverage' test
	gcovr $(BUILD)/coverage --root . --exclude '$(BUILD)/|tests/' --sort-percentage --print-summary --txt
	gcovr $(BUILD)/coverage --root . --filter sched/pipeline/ --branches
