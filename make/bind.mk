BIND_PACKAGES := libdw-dev libiberty-dev
PACKAGES_full += $(BIND_PACKAGES)
PACKAGES_demo += $(BIND_PACKAGES)
PACKAGES_test += $(BIND_PACKAGES) binutils clang dwz nodejs libdebuginfod1
PACKAGES_bench += $(PACKAGES_bench-finalize)
PACKAGES_bench-finalize += $(BIND_PACKAGES) libc6-dbg binutils llvm jq time

# libiberty, the demangler, has no pkg-config file.
HAVE_BIND := $(and $(call have_package,libdw),$(filter /%,$(shell $(CC) -print-file-name=libiberty.a)))

TOOL_SOURCES += tools/bind/search_dirs.c

ifneq ($(HAVE_BIND),)
TOOLS += tbfinalize
TOOL_SOURCES += $(filter-out %/search_dirs.c,$(wildcard tools/bind/*.c))
TOOL_LIBS += -ldw -lelf -liberty
TEST_SOURCES += $(wildcard tests/bind/*.c)
endif

$(BUILD)/bench/finalize_workload: $(call objects,bench/finalize/workload.c) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARY_LIBS) -o $@

.PHONY: bench-finalize
bench-finalize: all $(BUILD)/bench/finalize_workload ## tbfinalize by events and by addresses, beside symbolizers
	bench/finalize/run.sh $(BUILD)
