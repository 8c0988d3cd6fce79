# The linters, on all code; and the strict compiles, on the product's own source.
tree = $(shell find $(1) -type f \( $(2) \) -not -path '*/node_modules/*' 2>/dev/null | sort)
C_FILES = $(call tree,include $(LAYERS) cli tests bench,-name '*.c' -o -name '*.h')
SHELL_FILES = .ci/run $(call tree,tests bench share samples,-name '*.sh' -o -name '*.bash')
RUFF ?= ruff

.PHONY: lint format lint-format lint-shell lint-python lint-types lint-tidy
lint: lint-format lint-shell lint-python lint-types lint-tidy

format:
	clang-format -i $(C_FILES)
	$(RUFF) format -q .

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)

lint-shell:
	shellcheck $(SHELL_FILES)

lint-python:
	$(RUFF) check -q .
	$(RUFF) format -q --check .

lint-types: $(GENERATED_HEADERS)
	@for compiler in gcc clang; do \
		$$compiler $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS) -Wconversion -Werror -fsyntax-only $(SOURCES) || exit; \
	done

lint-tidy: $(addprefix tidy/,$(filter %.c,$(C_FILES)))

tidy/%: % $(GENERATED_HEADERS)
	@clang-tidy --quiet $< -- $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS) 2>/dev/null
