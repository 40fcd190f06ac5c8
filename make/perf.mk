PACKAGES_test += linux-perf
PACKAGES_bench += $(PACKAGES_bench-perf)
PACKAGES_bench-perf += $(BIND_PACKAGES) linux-perf jq time

PERF_LEFT_OUT := $(if $(HAVE_BIND),%/without_libdw.c,%/unwind.c)
TOOL_SOURCES += $(filter-out $(PERF_LEFT_OUT),$(wildcard tools/formats/perf/*.c))
TEST_SOURCES += $(wildcard tests/perf/*.c)

$(BUILD)/bench/faults: bench/perf/faults.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 -g -fno-omit-frame-pointer $< -o $@

.PHONY: bench-perf
bench-perf: all $(BUILD)/bench/faults ## check, repair and import of perf.data, beside perf
	bench/perf/run.sh $(BUILD)

FUZZ_SEEDS_perf_data := fuzz/perf_seeds
FUZZ_FLAGS_perf_data := -max_len=8192
