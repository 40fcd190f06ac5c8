# Every fuzz/NAME.c that defines LLVMFuzzerTestOneInput is a target; the other files there are shared.
# FUZZ_SEEDS_NAME lists its seed directories, and FUZZ_FLAGS_NAME adds options for libFuzzer.
FUZZ_PACKAGES := clang libclang-rt-dev llvm
PACKAGES_fuzz += $(FUZZ_PACKAGES) $(PACKAGES_full)
PACKAGES_fuzz-smoke += $(PACKAGES_fuzz)

FUZZ_TARGET_SOURCES := $(shell grep -ls '^int LLVMFuzzerTestOneInput.*{' fuzz/*.c)
FUZZ_SOURCES += $(filter-out $(FUZZ_TARGET_SOURCES),$(wildcard fuzz/*.c))
FUZZ_BUILD ?= build-fuzz
# With the checks inside them, some loops cannot be unrolled as they ask.
FUZZ_CFLAGS := -O1 -g -Wno-pass-failed -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
TARGETS ?= $(basename $(notdir $(FUZZ_TARGET_SOURCES)))
SECONDS ?= 60
SMOKE_RUNS ?= 5000

$(BUILD)/obj/fuzz/%.o: INCLUDES += $(TEST_FLAGS)
$(BUILD)/obj/fuzz/%.o: WARNINGS := -Wall -Wextra

$(BUILD)/obj/fuzz.a: $$(call objects,$$(FUZZ_SOURCES))
	$(RM) $@ && $(AR) qcs $@ $^

$(BUILD)/fuzzers/%: $(BUILD)/obj/fuzz/%.o $(BUILD)/obj/fuzz.a $(TOOL_ARCHIVE) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $^ $(TOOL_LIBS) $(LIBRARY_LIBS) -o $@

.PHONY: fuzzers fuzz fuzz-smoke
fuzzers:
	$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
		$(addprefix $(FUZZ_BUILD)/fuzzers/,$(TARGETS))

# A log may be all that is left of a run, so it ends with the cause and the input.
show_finding = tail -n 60 $(1).log; grep -iE '^broken|ERROR|runtime error' $(1).log; \
	echo 'The input, through gzip and base64:'; \
	sed -n 's/.*Test unit written to //p' $(1).log | xargs -r gzip -c | base64 -w 400

# $(call run_fuzzer,NAME,directory for the inputs that it finds,options)
run_fuzzer = mkdir -p $(2) && { $(FUZZ_BUILD)/fuzzers/$(1) -timeout=20 -print_final_stats=1 \
	-artifact_prefix=$(FUZZ_BUILD)/$(1)- $(FUZZ_FLAGS_$(1)) $(3) $(2) $(FUZZ_SEEDS_$(1)) \
	2>$(FUZZ_BUILD)/$(1).log || { $(call show_finding,$(FUZZ_BUILD)/$(1)); exit 1; }; } && \
	sed -n 's/^Done/$(1): no finding after/p' $(FUZZ_BUILD)/$(1).log

fuzz: $(addprefix fuzz-long-,$(TARGETS)) ## fuzz each of TARGETS (all) for SECONDS (60)
fuzz-smoke: $(addprefix fuzz-brief-,$(TARGETS)) ## fuzz each target briefly, with a fixed seed

fuzz-long-%: fuzzers
	@$(call run_fuzzer,$*,$(FUZZ_BUILD)/found/$*,-max_total_time=$(SECONDS))

fuzz-brief-%: fuzzers
	@$(RM) -r $(FUZZ_BUILD)/smoke/$*
	@$(call run_fuzzer,$*,$(FUZZ_BUILD)/smoke/$*,-seed=1 -runs=$(SMOKE_RUNS) -max_total_time=30)
