# Real programs to trace, and the comparison of the library and the core tools with their peers.

WORKLOADS := script images documents routes
WORKLOAD_PACKAGES := duktape-dev libstb-dev g++ nlohmann-json3-dev libboost-dev
PACKAGES_bench-calls += $(WORKLOAD_PACKAGES) libopen-trace-format2-dev otf2-tools \
	python3-barectf lttng-tools liblttng-ust-dev zstd procps
PACKAGES_lint += duktape-dev libstb-dev libopen-trace-format2-dev python3-barectf liblttng-ust-dev

BENCH := $(BUILD)/bench
BENCH_FLAGS := -Ibench -isystem $(BENCH)/barectf
LINT_FLAGS += $(BENCH_FLAGS)
INSTRUMENTED := -O2 -g -finstrument-functions
OTF2_LIBS = $(shell pkg-config --libs otf2)

$(BENCH)/duktape.o:
	@mkdir -p $(@D)
	$(CC) $(INSTRUMENTED) -O1 -c /usr/share/duktape/duktape.c -o $@

$(BENCH)/stb.o:
	@mkdir -p $(@D)
	$(CC) $(INSTRUMENTED) -DSTB_IMAGE_IMPLEMENTATION -DSTB_IMAGE_WRITE_IMPLEMENTATION \
		-DSTBI_NO_SIMD -include stb/stb_image.h -include stb/stb_image_write.h -xc -c /dev/null -o $@

WORKLOAD_script := bench/workloads/script.c $(BENCH)/duktape.o
WORKLOAD_images := bench/workloads/images.c $(BENCH)/stb.o
WORKLOAD_documents := bench/workloads/documents.cpp
WORKLOAD_routes := bench/workloads/routes.cpp

# Whole programs, for the benchmarks of the tools.
PROGRAM_script := -I/usr/share/duktape /usr/share/duktape/duktape.c
PROGRAM_images := -DSTB_IMAGE_IMPLEMENTATION -DSTB_IMAGE_WRITE_IMPLEMENTATION
PROGRAM = $(CC) -O2 -g $< $(PROGRAM_$*) -lm -lstdc++ -o $@
bench-record bench-report: $(foreach each,$(WORKLOADS),$(BENCH)/$(each)-traced $(BENCH)/$(each)-sampled)

$(BENCH)/%-traced: $$(firstword $$(WORKLOAD_$$*))
	@mkdir -p $(@D)
	$(PROGRAM) -finstrument-functions

$(BENCH)/%-sampled: $$(firstword $$(WORKLOAD_$$*))
	@mkdir -p $(@D)
	$(PROGRAM) -fno-omit-frame-pointer

$(BUILD)/obj/bench/calls/%.o: INCLUDES += $(BENCH_FLAGS)

$(BENCH)/%.calls: $$(WORKLOAD_$$*) $(BUILD)/obj/bench/calls/capture.o | $(STATIC_LIBRARY)
	$(CC) $(INSTRUMENTED) $^ $(STATIC_LIBRARY) $(LIBRARY_LIBS) -pthread -lm -lstdc++ \
		-o $(BENCH)/capture-$*
	$(BENCH)/capture-$* >$@

$(BENCH)/barectf/barectf.c: bench/support/barectf.yaml
	@mkdir -p $(@D)
	barectf generate --code-dir $(@D) --headers-dir $(@D) --metadata-dir $(@D) $<
$(addprefix $(BUILD)/tidy/bench/,calls/with_barectf.ok wide/shapes.ok wide/threads.ok): \
	 $(BENCH)/barectf/barectf.c

# With link-time optimisation, so that the generated tracer is inlined into the replay loop.
COMPARE_SOURCES := $(filter-out %/capture.c,$(wildcard bench/calls/*.c)) \
	$(wildcard bench/support/*.c) $(BENCH)/barectf/barectf.c
COMPARE = $(CC) $(LANGUAGE) $(BENCH_FLAGS) -O2 -g -flto -pthread $^ $(OTF2_LIBS) -llttng-ust \
	-llttng-ust-common -ldl

$(BENCH)/compare: $(COMPARE_SOURCES) $(STATIC_LIBRARY)
	$(COMPARE) $(LIBRARY_LIBS) -o $@

$(BENCH)/compare-shared: $(COMPARE_SOURCES) $(SHARED_LIBRARY)
	$(COMPARE) -Wl,-rpath,'$$ORIGIN/../lib' -o $@

$(BENCH)/wide: $(wildcard bench/wide/*.c) $(filter-out %/compare.c %_lttng.c,$(COMPARE_SOURCES)) \
	$(STATIC_LIBRARY)
	$(COMPARE) $(LIBRARY_LIBS) -o $@

.PHONY: bench bench-calls bench-wide
bench-calls: all $(BENCH)/compare $(BENCH)/compare-shared $(WORKLOADS:%=$(BENCH)/%.calls) ## writing, size and reading against the peers
	bench/calls/run $(BUILD)

bench-wide: all $(BENCH)/wide $(BENCH)/script.calls ## other shapes of event, threads, filters, latency; ONLY picks a part
	$(RM) -r $(BENCH)/work && mkdir $(BENCH)/work
	cd $(BENCH)/work && ../wide ../script.calls $(ONLY)

# One after the other, whatever -j says. bench-scale stands apart: it takes long, and much disk.
BENCHMARKS := calls wide record finalize report convert perf foreign
PACKAGES_bench-wide += $(PACKAGES_bench-calls)
PACKAGES_bench += $(PACKAGES_bench-calls)
bench: ## all benchmarks but bench-scale
	set -e; for part in $(BENCHMARKS); do $(MAKE) --no-print-directory bench-$$part; done
