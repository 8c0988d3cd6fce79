# Rules for timing SPU code. Include this file in a makefile; FILE is assembly, an object or an executable,
# and x.s is made from x.c, x.cpp or x.S if need be. An x.s that these rules did not make, or that was edited
# since, is never replaced.
#
#   make FILE.timing         write the listing
#   make FILE.timing.html    write the page
#   make FILE.summary        show the costliest functions, loops and lines
#   make FILE.baseline       keep a copy to compare with
#   make FILE.compare        show what got slower or faster since
#   make FILE.budget         fail if SPU_BUDGETS or SPU_LOOP_BUDGETS (words NAME=CYCLES) are exceeded
#   make FILE.run            run the workload SPU_RUN, show its profile, and fail if it ends badly or takes more
#                            than SPU_RUN_BUDGET cycles
#   make FILE.run.html       write the page of that run
#
# With SPU_OPTIMIZE=1, every C or C++ file that $(SPU_CC) compiles to an object or a program is optimized on its
# way to the assembler, with SPU_OPTIMIZE_FLAGS. That holds for CC and CXX too if their names have "spu" in them.
# Set all of these before the include.

ifndef spu_timing_folder
spu_timing_folder := $(dir $(lastword $(MAKEFILE_LIST)))

# The program that was installed or built with this file, or else the one on PATH.
SPU_TIMING ?= $(firstword $(wildcard $(addprefix $(spu_timing_folder),../../bin/spu-timing ../build/spu-timing)) spu-timing)
SPU_TIMING_FLAGS ?=
SPU_CC ?= spu-gcc
SPU_CFLAGS ?= -O2
SPU_CXXFLAGS ?= $(SPU_CFLAGS)
SPU_OPTIMIZE ?=
SPU_OPTIMIZE_FLAGS ?= --abi
SPU_BASELINE ?= $<.baseline
# The options that describe the workload, as in --run=saxpy --arg=1024. Without any, main is called.
SPU_RUN ?=
SPU_RUN_BUDGET ?=

spu_quote = '$(subst ','\'',$(1))'
spu_optimizer = sh $(call spu_quote,$(abspath $(spu_timing_folder))/optimize-cc.sh) \
	$(call spu_quote,$(SPU_TIMING) $(SPU_TIMING_FLAGS) $(SPU_OPTIMIZE_FLAGS))
ifneq ($(filter-out 0 no off false NO OFF FALSE,$(SPU_OPTIMIZE)),)
# A make that another one started may have inherited the longer command.
$(foreach v,SPU_CC $(foreach v,CC CXX,$(if $(findstring spu,$(notdir $($(v)))),$(v))), \
	$(if $(findstring optimize-cc.sh,$($(v))),,$(eval override $(v) := $$(spu_optimizer) $$($(v)))))
endif

spu_input = $(call spu_quote,$<)
spu_output = $(call spu_quote,$@)
spu_timing = $(SPU_TIMING) $(SPU_TIMING_FLAGS)
spu_budgets = $(strip $(foreach b,$(SPU_BUDGETS),--budget=$(call spu_quote,$(b))) \
	$(foreach b,$(SPU_LOOP_BUDGETS),--loop-budget=$(call spu_quote,$(b))))

# Make cannot quote every file name in a rule, so no list of dependencies is included. The rules run each
# time instead, and their recipes are empty if there is nothing to do. They begin with +, or make -q and -n
# would take every target for changed; so spu_do obeys those flags itself. It shows $(1), and runs $(1)$(2).
.PHONY: spu-timing-always
spu_flag = $(findstring $(1),$(firstword -$(MAKEFLAGS)))
spu_show = $(if $(call spu_flag,s),,$(info $(1)))
spu_do = $(if $(call spu_flag,q),@exit 1,$(call spu_show,$(1))$(if $(call spu_flag,n),,@$(1)$(2)))
spu_changed = $(filter-out spu-timing-always,$?)
# What is made from assembly that includes other files is always made again.
spu_includes := ^[[:space:]]*\#[[:space:]]*include|\.inc(lude|bin)|^[[:space:]]*inc(lude|bin)[[:space:]]
spu_assembly_changed = $(or $(spu_changed),$(shell grep -IilsE '$(spu_includes)' -- $(spu_input)))

%.timing: % spu-timing-always
	+$(if $(spu_assembly_changed),$(call spu_do,$(spu_timing) -o $(spu_output) $(spu_input)))

%.timing.html: % spu-timing-always
	+$(if $(spu_assembly_changed),$(call spu_do,$(spu_timing) --format=html -o $(spu_output) $(spu_input)))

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

# A run may read buffers from files that make does not know of.
spu_run = $(spu_timing) --run $(SPU_RUN) $(if $(SPU_RUN_BUDGET),--run-budget=$(call spu_quote,$(strip $(SPU_RUN_BUDGET))))

%.run: % spu-timing-always
	@$(spu_run) $(spu_input)

%.run.html: % spu-timing-always
	$(spu_run) --format=html -o $(spu_output) $(spu_input)

# The record .x.s.made holds the checksum of the x.s that was made, and then the files that it was made from.
# Version 0.1.0 left no record: its x.s is known by an x.s.d of the same moment, or by cpp's first line. That
# is no proof, so such a file is kept as x.s.orig. The scripts are joined into one line before they run.
define spu_shell_functions
record=$(dirname -- "$out")/.$(basename -- "$out").made;
new=$out.spu-timing-new;
prerequisites() {
    awk '{ more = sub(/\\$/, ""); rule = rule $0 " "; if (!more) exit }
        END { rule = substr(rule, index(rule, ": ") + 1);
              gsub(/\\ /, "\001", rule); gsub(/\\#/, "#", rule); gsub(/\\:/, ":", rule); gsub(/\$\$/, "$", rule);
              count = split(rule, names, " ");
              for (i = 1; i <= count; i++) { gsub(/\001/, " ", names[i]); print names[i] } }' <"$1";
};
any_newer() {
    while IFS= read -r name; do
        if [ ! -e "$name" ] || [ "$name" -nt "$out" ]; then return 0; fi;
    done;
    return 1;
};
keep_old() {
    old=$out.orig;
    while [ -e "$old" ] || [ -L "$old" ]; do old=$old~; done;
    mv -- "$out" "$old";
};
endef

# Prints a word if x.s may be replaced and is out of date.
define spu_shell_is_stale
if [ ! -e "$out" ] && [ ! -L "$out" ]; then
    echo missing;
elif [ -f "$record" ] && [ "$(cksum <"$out")" = "$(head -n 1 <"$record")" ]; then
    if [ -n "$changed" ] || tail -n +2 <"$record" | any_newer; then echo stale; fi;
elif [ ! -f "$record" ] && [ -f "$out.d" ] && prerequisites "$out.d" | grep -qxF -- "$in" &&
    gap=$(($(date -r "$out" +%s) - $(date -r "$out.d" +%s))) && [ "${gap#-}" -le 1 ]; then
    if [ -n "$changed" ] || prerequisites "$out.d" | any_newer; then echo stale; fi;
elif [ ! -f "$record" ] && [ "$(head -n 1 <"$out" | sed -n 's/^# [01] //p')" = "\"$in\"" ] &&
    [ "$in" = "${out%.s}.S" ]; then
    echo stale;
elif [ -n "$changed" ]; then
    printf '%s\n' "$out: note: kept, though $in may be newer: it was edited, or not made by these rules" >&2;
fi
endef

define spu_shell_install
status=$1;
if [ "$status" = 0 ]; then
    { [ -f "$record" ] || [ ! -e "$out" ] || cmp -s -- "$out" "$new" || keep_old; } &&
    mv -f -- "$new" "$out" &&
    { cksum <"$out"; [ ! -f "$new.d" ] || prerequisites "$new.d"; } >"$record";
    status=$?;
fi;
rm -f -- "$new" "$new.d";
exit "$status"
endef

spu_shell = out=$(spu_output) in=$(spu_input); $(strip $(value spu_shell_functions) $(value $(1)))
spu_new = $(call spu_quote,$@.spu-timing-new)
# The command $(1) writes $(spu_new); $(2) is not empty if a prerequisite changed.
spu_make_assembly = $(if $(shell changed=$(if $(2),yes); $(call spu_shell,spu_shell_is_stale)), \
	$(call spu_do,$(1),; set -- $$?; $(call spu_shell,spu_shell_install)))
spu_compile = $(SPU_CC) -S -g $(1) -MMD -MP -MF$(spu_new).d -o $(spu_new) $(spu_input)
spu_from.c = $(call spu_make_assembly,$(call spu_compile,$(SPU_CFLAGS)),$(spu_changed))
spu_from.cpp = $(call spu_make_assembly,$(call spu_compile,$(SPU_CXXFLAGS)),$(spu_changed))
# Make's own rule for x.S would run the host's preprocessor, with the host's macros.
spu_from.S = $(call spu_make_assembly,$(spu_timing) --expand -o $(spu_new) $(spu_input),$(spu_assembly_changed))

# The last rule is the plain one, so that a makefile can still replace it with its own.
define spu_assembly_rules
%.s: %$(1) spu-timing-always | .%.s.made
	+$$(spu_from$(1))
%.s: %$(1) spu-timing-always | %.s.d
	+$$(spu_from$(1))
%.s: %$(1)
	+$$(spu_from$(1))
endef
$(foreach spu_suffix,.c .cpp .S,$(eval $(call spu_assembly_rules,$(spu_suffix))))
.PRECIOUS: %.s
endif
