# Rules for timing SPU code. Include this file in a makefile; FILE is assembly, an object or an executable,
# and x.s is made from x.c or x.cpp if need be.
#
#   make FILE.timing         write the listing
#   make FILE.timing.html    write the page
#   make FILE.summary        show the costliest functions, loops and lines
#   make FILE.baseline       keep a copy to compare with
#   make FILE.compare        show what got slower or faster since
#   make FILE.budget         fail if SPU_BUDGETS or SPU_LOOP_BUDGETS (words NAME=CYCLES) are exceeded

ifndef spu_timing_folder
spu_timing_folder := $(dir $(lastword $(MAKEFILE_LIST)))

# The program that was installed or built with this file, or else the one on PATH.
SPU_TIMING ?= $(firstword $(wildcard $(addprefix $(spu_timing_folder),../../bin/spu-timing ../build/spu-timing)) spu-timing)
SPU_TIMING_FLAGS ?=
SPU_CC ?= spu-gcc
SPU_CFLAGS ?= -O2
SPU_CXXFLAGS ?= $(SPU_CFLAGS)
SPU_BASELINE ?= $<.baseline

spu_quote = '$(subst ','\'',$(1))'
spu_input = $(call spu_quote,$<)
spu_output = $(call spu_quote,$@)
spu_timing = $(SPU_TIMING) $(SPU_TIMING_FLAGS)
spu_compile = $(SPU_CC) -S -g $(1) -MMD -MP -MF$(spu_output).d -o $(spu_output) $(spu_input)
# A report on a file that includes others is always made again.
spu_note_includes = if grep -IqiE '\.inc(lude|bin)|^[[:space:]]*\#[[:space:]]*include' $(spu_input); \
	then echo $(spu_output): spu-timing-always >$(spu_output).d; else rm -f $(spu_output).d; fi
spu_budgets = $(strip $(foreach b,$(SPU_BUDGETS),--budget=$(call spu_quote,$(b))) \
	$(foreach b,$(SPU_LOOP_BUDGETS),--loop-budget=$(call spu_quote,$(b))))

.PHONY: spu-timing-always
.PRECIOUS: %.s

%.s: %.c
	$(call spu_compile,$(SPU_CFLAGS))

%.s: %.cpp
	$(call spu_compile,$(SPU_CXXFLAGS))

%.timing: %
	$(spu_timing) -o $(spu_output) $(spu_input)
	@$(spu_note_includes)

%.timing.html: %
	$(spu_timing) --format=html -o $(spu_output) $(spu_input)
	@$(spu_note_includes)

%.summary: % spu-timing-always
	@$(spu_timing) --format=summary $(spu_input)

# Assembly is expanded, or the baseline would read today's included files.
%.baseline: % spu-timing-always
	$(spu_timing) --expand -o $(call spu_quote,$(SPU_BASELINE)) $(spu_input)

# The baseline is no prerequisite, or make would bring it up to date.
%.compare: % spu-timing-always
	@test -f $(call spu_quote,$(SPU_BASELINE)) || { echo no baseline yet: make $(spu_input).baseline >&2; exit 1; }
	@$(spu_timing) --compare $(call spu_quote,$(SPU_BASELINE)) $(spu_input)

%.budget: % spu-timing-always
	$(spu_timing) $(or $(spu_budgets),$(error $@ needs SPU_BUDGETS or SPU_LOOP_BUDGETS)) -o /dev/null $(spu_input)

# The lists of dependencies hold targets, none of which may become the default goal.
spu_default_goal := $(.DEFAULT_GOAL)
-include $(wildcard $(foreach f,*.s.d *.timing.d *.timing.html.d,$(f) */$(f) */*/$(f)))
.DEFAULT_GOAL := $(spu_default_goal)
endif
