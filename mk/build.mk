# The program, and the library of everything but cli/ that the tests link with.
has_header = $(shell $(CC) $(CPPFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo 1 || echo 0)
ifndef WITH_LIBDW
WITH_LIBDW := $(call has_header,elfutils/libdw.h)
endif
ifndef WITH_LIBIBERTY
WITH_LIBIBERTY := $(call has_header,libiberty/demangle.h)
endif

PROJECT_CPPFLAGS := -Iinclude -I. -I$(BUILD) -D_XOPEN_SOURCE=700 -DVERSION='"$(VERSION)"' \
	-DWITH_LIBDW=$(WITH_LIBDW) -DWITH_LIBIBERTY=$(WITH_LIBIBERTY)
PROJECT_CFLAGS := -std=c11 -Wall -Wextra
PROJECT_LIBS := $(if $(filter 1,$(WITH_LIBDW)),-ldw) $(if $(filter 1,$(WITH_LIBIBERTY)),-liberty) -lelf -lyajl -lm
COMPILE = $(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $^ $(PROJECT_LIBS) $(LDLIBS) -o $@

# The files of one kind in some folders and their rooms.
files = $(sort $(wildcard $(foreach d,$(1),$(d)/$(2) $(d)/*/$(2) $(d)/*/*/$(2))))

LAYERS := core lexer analysis sched exec optimize report
LIBRARY_SOURCES := $(call files,$(LAYERS),*.c)
CLI_SOURCES := $(call files,cli,*.c)
SOURCES := $(LIBRARY_SOURCES) $(CLI_SOURCES)
GRAMMARS := $(call files,lexer,*.y)
SCANNERS := $(call files,lexer,*.l)
ASSETS := $(wildcard $(addprefix report/html/*.,css js html)) cli/predefined-macros.txt

GENERATED_SOURCES := $(GRAMMARS:%.y=$(BUILD)/%.tab.c) $(SCANNERS:%.l=$(BUILD)/%.lex.c)
GENERATED_HEADERS := $(GENERATED_SOURCES:.c=.h) $(ASSETS:%=$(BUILD)/%.inc)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o) $(GENERATED_SOURCES:.c=.o)
CLI_OBJECTS := $(CLI_SOURCES:%.c=$(BUILD)/%.o)
LIBRARY := $(BUILD)/libspu-timing.a
PROGRAM := $(BUILD)/spu-timing

.PHONY: all clean
all: $(PROGRAM) $(BUILD)/spu_timing

$(PROGRAM): $(CLI_OBJECTS) $(LIBRARY)
	$(LINK)

$(BUILD)/spu_timing: | $(PROGRAM)
	ln -sf spu-timing $@

$(LIBRARY): $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/%.o: %.c Makefile mk/build.mk | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(COMPILE)

$(GENERATED_SOURCES:.c=.o): %.o: %.c | $(GENERATED_HEADERS)
	$(COMPILE)

$(BUILD)/%.tab.c $(BUILD)/%.tab.h: %.y
	@mkdir -p $(@D)
	$(BISON) -Wall --defines=$(BUILD)/$*.tab.h -o $(BUILD)/$*.tab.c $<

$(BUILD)/%.lex.c $(BUILD)/%.lex.h: %.l
	@mkdir -p $(@D)
	$(FLEX) --header-file=$(BUILD)/$*.lex.h -o $(BUILD)/$*.lex.c $<

# A file's bytes as an array's initializer.
$(ASSETS:%=$(BUILD)/%.inc): $(BUILD)/%.inc: %
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

clean:
	rm -rf $(BUILD)

-include $(LIBRARY_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)
