TBMPI_PACKAGES := libopenmpi-dev openmpi-bin
PACKAGES_full += $(TBMPI_PACKAGES)
PACKAGES_test += $(TBMPI_PACKAGES) chromium
PACKAGES_bench += $(PACKAGES_bench-report)
PACKAGES_bench-report += $(PACKAGES_bench-finalize) $(WORKLOAD_PACKAGES) uftrace linux-perf jq time
PACKAGES_bench-scale += $(TBMPI_PACKAGES) jq time

TOOLS += tbreport
TOOL_SOURCES += $(wildcard tools/report/*.c)
TEST_SOURCES += $(filter-out %/mpi_test.c,$(wildcard tests/report/*.c))

# The assembler includes them.
$(call objects,tools/report/page.c): $(addprefix tools/report/page.,html css js)

ifneq ($(call have_package,ompi-c),)
TBMPI_SOURCES := $(filter-out $(if $(HAVE_BIND),,%/finalize.c),$(wildcard tools/mpi/*.c))
TBMPI_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi-c)) $(if $(HAVE_BIND),-DHAVE_BIND)
TOOLS += tbmpi
TOOL_SOURCES += $(TBMPI_SOURCES)
TEST_SOURCES += tests/report/mpi_test.c
LINT_FLAGS += $(TBMPI_FLAGS)
$(call objects,tools/tbmpi.c $(TBMPI_SOURCES)): INCLUDES += $(TBMPI_FLAGS)
$(BUILD)/bin/tbmpi: TOOL_LIBS += $(shell pkg-config --libs ompi-c)
endif

$(BUILD)/bench/scale-generate: $(call objects,bench/scale/generate.c) $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARY_LIBS) -o $@

.PHONY: bench-report bench-scale
bench-report: all ## tbreport against uftrace report and perf report
	bench/report/run.sh $(BUILD)

bench-scale: all $(BUILD)/bench/scale-generate ## 10 billion events, 10,000 files, 200 GB offsets, tbmpi
	bench/scale/run.sh $(BUILD)
