# Everything is built under $(BUILD). docs/development.md lists the targets.
VERSION := 0.2.0

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O3 -g
FLEX ?= flex
BISON ?= bison
PYTHON ?= python3

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all

# `make deps demo` must not start compiling before the packages are in, even with -j.
ifneq ($(and $(filter deps deps-dev,$(MAKECMDGOALS)),$(filter-out deps deps-dev,$(MAKECMDGOALS))),)
LATER_GOALS := $(filter-out deps deps-dev,$(MAKECMDGOALS))
.PHONY: $(LATER_GOALS) after-deps
$(LATER_GOALS): after-deps
	@:
after-deps: $(filter deps deps-dev,$(MAKECMDGOALS))
	$(MAKE) $(LATER_GOALS)
else
include mk/build.mk
include $(sort $(filter-out mk/build.mk mk/deps.mk,$(wildcard mk/*.mk)))
endif

include mk/deps.mk
