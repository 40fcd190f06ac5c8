PACKAGES_test += linux-perf
PACKAGES_bench += $(PACKAGES_bench-perf)
PACKAGES_bench-perf += $(BIND_PACKAGES) linux-perf jq time

PERF_LEFT_OUT := $(if $(HAVE_BIND),%/without_libdw.c,%/unwind.c)
TOOL_SOURCES += $(filter-out $(PERF_LEFT_OUT),$(wildcard tools/formats/perf/*.c))

