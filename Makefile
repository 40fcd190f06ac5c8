# The library and the tools. Each file in make/ adds one group of goals; `make help` lists them.

BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
VERSION := $(shell sed -n 's/^.define TB_VERSION "\(.*\)"/\1/p' libtrace/include/tracebook.h)
SONAME := libtracebook.so.$(firstword $(subst ., ,$(VERSION)))

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Ilibtrace/include
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -pthread -fPIC -fvisibility=hidden -MMD -MP \
	$(INCLUDES) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed
LIBRARY_LIBS := -lxxhash -lzstd -lz

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
have_package = $(shell pkg-config --exists $(1) 2>/dev/null && echo yes)

LIBRARY_SOURCES := $(wildcard libtrace/*/*.c)
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES))
STATIC_LIBRARY := $(BUILD)/lib/libtracebook.a
SHARED_LIBRARY := $(BUILD)/lib/libtracebook.so
TOOL_ARCHIVE := $(BUILD)/obj/tools.a

# The files in make/ add to these.
TOOLS :=        # each is built from tools/NAME.c
TOOL_SOURCES := # go into one archive, of which a tool links what it uses
TOOL_LIBS :=
PRODUCTS :=     # whatever else `make` builds
TEST_NEEDS :=   # built before the tests run
TEST_SOURCES :=
TEST_LIBS :=
# PACKAGES_goal lists the Debian packages that a goal needs; see make/deps.mk.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: all always clean help

ifneq ($(and $(filter deps,$(MAKECMDGOALS)),$(filter-out deps,$(MAKECMDGOALS))),)
# What can be built depends on what deps installs, so the other goals get a make of their own.
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: deps $(OTHER_GOALS)
deps:
	@$(MAKE) --no-print-directory deps FOR="$(OTHER_GOALS)"
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc)) $(OTHER_GOALS)
$(OTHER_GOALS): deps
	@:
else

include $(sort $(wildcard make/*.mk))

TOOL_PROGRAMS := $(addprefix $(BUILD)/bin/,$(TOOLS))

all: $(STATIC_LIBRARY) $(SHARED_LIBRARY) $(TOOL_PROGRAMS) $(PRODUCTS) ## the library and the tools

# Packing neighbouring stores into vectors doubles the cost of the paths that run for each event.
$(BUILD)/obj/libtrace/%.o: INCLUDES += -Ilibtrace -fno-tree-slp-vectorize
$(BUILD)/obj/tools/%.o: INCLUDES += -Itools
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# One object with its inner symbols made local, so that they cannot clash with the host's. It takes
# the compiler's own helpers in, which a program in another language may not link.
$(STATIC_LIBRARY): $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LD) -r $^ $(shell $(CC) -print-libgcc-file-name) -o $(BUILD)/obj/tracebook.o
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/tracebook.o
	$(RM) $@ && $(AR) rcs $@ $(BUILD)/obj/tracebook.o

# Bound at load time, because a first call may come from a signal handler.
$(SHARED_LIBRARY): $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(SONAME),-z,now,-Bsymbolic-functions $^ $(LIBRARY_LIBS) \
		-o $@.$(VERSION)
	ln -sf $(@F).$(VERSION) $(@D)/$(SONAME)
	ln -sf $(SONAME) $@

# Installing a package adds optional parts, and changes how the others are compiled.
$(call objects,$(TOOL_SOURCES) $(TOOLS:%=tools/%.c)): $(BUILD)/obj/parts
$(BUILD)/obj/parts: always
	@mkdir -p $(@D)
	@echo $(sort $(TOOL_SOURCES)) | cmp -s - $@ || echo $(sort $(TOOL_SOURCES)) >$@

$(TOOL_ARCHIVE): $(call objects,$(TOOL_SOURCES))
	$(RM) $@ && $(AR) qcs $@ $^

$(TOOL_PROGRAMS): $(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(TOOL_ARCHIVE) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(TOOL_LIBS) $(LIBRARY_LIBS) -o $@

clean: ## remove all that was built
	$(RM) -r $(BUILD)

help: ## this list
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' Makefile make/*.mk | sort | expand -t 16

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
