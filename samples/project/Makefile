# A project that times its SPU code on every build. `make sum.s.timing` needs no SPU compiler.
# Outside this tree, the rules are in PREFIX/share/spu-timing/.
include ../../share/spu-timing.mk

SPU_TIMING_FLAGS = --running-count
KERNELS = saxpy.s sum.s

.PHONY: all check clean
all: $(KERNELS:=.timing) $(KERNELS:=.timing.html)

# Fails when an edit, or another compiler, makes one of these slower.
check: $(KERNELS:=.budget)
saxpy.s.budget: SPU_LOOP_BUDGETS = saxpy=19
sum.s.budget: SPU_LOOP_BUDGETS = .Lloop=7

clean:
	rm -f saxpy.s .saxpy.s.made *.timing *.timing.html *.baseline
