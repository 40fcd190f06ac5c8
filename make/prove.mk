TEST_SOURCES += $(wildcard tests/damage/*.c)
REFUSAL_WRAPS := -Wl,--wrap=os_reallocate,--wrap=os_read # see tests/damage/refusals.c
TEST_LIBS += $(REFUSAL_WRAPS)

# What tests, fuzzers and the corpus share; none of it needs Criterion.
DAMAGE_SOURCES := $(wildcard tests/support/specimen*.c) tests/support/extremes.c \
	$(addprefix tests/damage/,image.c forge.c packed_journal.c exercise.c)

FUZZ_SOURCES += $(DAMAGE_SOURCES)
$(foreach target,file_reader journal_replay check_repair, \
	$(eval FUZZ_SEEDS_$(target) := $(wildcard corpus)) $(eval FUZZ_FLAGS_$(target) := -max_len=12000))
FUZZ_FLAGS_round_trip := -max_len=2000

PACKAGES_sweep += $(PACKAGES_test)

.PHONY: sweep corpus
sweep: all $$(TEST_RUNNER) ## every trial of the damage sweeps, of which `test` runs a share
	SWEEP=1 $(TEST_RUNNER) --filter '@(sweep|journal_sweep|lies|refusals)/*'

$(BUILD)/obj/corpus/%.o: INCLUDES += $(TEST_FLAGS)
$(BUILD)/obj/corpus/%.o: WARNINGS := -Wall -Wextra
$(BUILD)/tests/generate-corpus: $(call objects,corpus/generate.c $(DAMAGE_SOURCES)) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -Wl,--wrap=os_random,--wrap=os_boot_id $^ $(LIBRARY_LIBS) -o $@

corpus: $(BUILD)/tests/generate-corpus $(addprefix $(BUILD)/bin/,tbcheck tbdump) ## add the specimens that corpus/ lacks, and renew the transcripts
	cd corpus && $(abspath $<) && for file in *.tb; do \
		PATH="$(abspath $(BUILD)/bin):$$PATH" ./transcript.sh $$file >$${file%.tb}.txt; done

PACKAGES_coverage += $(PACKAGES_test) gcovr
PACKAGES_mutants += $(PACKAGES_test)
COVERAGE_BUILD ?= build-coverage
LEAST_BRANCH_COVERAGE := 95

.PHONY: coverage mutants
# The install tests link programs as a user would, which a library that counts does not allow.
coverage: ## run the tests, and require 95% of the branches in format/, read/ and fsck/
	find $(COVERAGE_BUILD) -name '*.gcda' -delete 2>/dev/null || true
	$(MAKE) --no-print-directory test BUILD=$(COVERAGE_BUILD) CC=gcc CFLAGS='-O1 -g' ONLY='!(install)/*' \
		LDFLAGS='--coverage -Wl,--exclude-libs,ALL' COVERED='--coverage -fprofile-update=atomic -O0'
	gcovr --filter 'libtrace/(format|read|fsck)/' --branches --print-summary \
		--html-details $(COVERAGE_BUILD)/coverage.html --txt - \
		--fail-under-branch $(LEAST_BRANCH_COVERAGE) $(COVERAGE_BUILD)/obj/libtrace

$(foreach part,format read fsck,$(BUILD)/obj/libtrace/$(part)/%.o): override CFLAGS += $(COVERED)

mutants: ## remove one safeguard after another, and require that the tests notice
	tests/damage/mutants.sh
