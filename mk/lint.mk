# The linters, on all code; and the strict compiles, on the product's own source.
tree = $(shell find $(1) -type f \( $(2) \) -not -path '*/node_modules/*' 2>/dev/null | sort)
C_FILES = $(call tree,include $(LAYERS) cli tests bench,-name '*.c' -o -name '*.h')
SHELL_FILES = .ci/run $(call tree,tests bench share samples,-name '*.sh' -o -name '*.bash')
PYTHON_FILES = $(call tree,.ci tests bench samples,-name '*.py')
RUFF ?= ruff

.PHONY: lint format lint-format lint-shell lint-python lint-layers lint-circles lint-types lint-tidy
lint: lint-format lint-shell lint-python lint-layers lint-types lint-tidy lint-circles

format:
	clang-format -i $(C_FILES)
	$(RUFF) format -q .

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)

lint-shell:
	shellcheck $(SHELL_FILES)

# Debian 12 has no ruff. flake8 has most of its rules; those left out here dispute ruff's layout, or tabs in strings.
lint-python:
	@if command -v $(RUFF) >/dev/null; then \
		echo "Python is checked by $$($(RUFF) --version)"; \
		$(RUFF) check -q . && $(RUFF) format -q --check .; \
	else \
		echo "Python is checked by flake8, since there is no ruff; its formatting is not checked"; \
		flake8 --max-line-length=125 --ignore=E1,E2,E3,E704,W191,W503,W504 $(PYTHON_FILES); \
	fi

lint-layers:
	$(PYTHON) .ci/check_layers.py source .

lint-circles: $(LIBRARY_OBJECTS) $(CLI_OBJECTS)
	@$(PYTHON) .ci/check_layers.py circles $^

lint-types: $(GENERATED_HEADERS)
	@for compiler in gcc clang; do \
		$$compiler $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS) -Wconversion -Werror -fsyntax-only $(SOURCES) || exit; \
	done

lint-tidy: $(addprefix tidy/,$(filter %.c,$(C_FILES)))

tidy/%: % $(GENERATED_HEADERS)
	@clang-tidy --quiet $< -- $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS) 2>/dev/null
