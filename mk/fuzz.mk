# libFuzzer targets under AddressSanitizer and UBSan. `make fuzz` runs each for FUZZ_SECONDS, and
# `make fuzz-elf` runs one. Copy what they leave in $(FUZZ_BUILD)/found to tests/fuzz/findings once it is fixed.
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_TARGETS := assembly elf objdump optimize loader interpreter

FUZZ_SEEDS_assembly := $(wildcard samples/*/*.s tests/hardware/*.s tests/fixtures/*.s tests/fuzz/*.s)
FUZZ_SEEDS_elf := $(wildcard $(addprefix tests/fixtures/*.,o a elf))
FUZZ_SEEDS_objdump := $(wildcard tests/fixtures/*.dump)
FUZZ_SEEDS_optimize := $(FUZZ_SEEDS_assembly)
FUZZ_SEEDS_loader := $(FUZZ_SEEDS_elf) $(FUZZ_SEEDS_assembly)
FUZZ_SEEDS_interpreter := $(FUZZ_SEEDS_elf)
FUZZ_LENGTH_loader := 12000
FUZZ_LENGTH_interpreter := 1024
FUZZ_LENGTH_optimize := 1200
FUZZ_LENGTH_assembly := 4096
FUZZ_LENGTH_elf := 12000
FUZZ_LENGTH_objdump := 4096

$(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%): %: %.o $(BUILD)/tests/fuzz/harness.o $(LIBRARY)
	$(LINK) -fsanitize=fuzzer

.PHONY: fuzz fuzzers $(FUZZ_TARGETS:%=fuzz-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) \
		CFLAGS='-O1 -g $(SANITIZE) -fsanitize=fuzzer-no-link' $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/tests/fuzz/%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$* $(FUZZ_BUILD)/found
	@cp $(FUZZ_SEEDS_$*) $(FUZZ_BUILD)/corpus/$*
	cd $(FUZZ_BUILD) && tests/fuzz/$* corpus/$* -artifact_prefix=found/$*- -max_total_time=$(FUZZ_SECONDS) \
		-max_len=$(FUZZ_LENGTH_$*) -timeout=60 -rss_limit_mb=2560 -print_final_stats=1 \
		$(addprefix -dict=,$(abspath $(wildcard tests/fuzz/$(subst optimize,assembly,$*).dict)))
