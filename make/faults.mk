PACKAGES_test += e2fsprogs
PACKAGES_test-faults += $(PACKAGES_test)

# The trials wrap calls to libc, so they are a program of their own, which the tests run.
TRIALS := $(BUILD)/tests/trials
TRIAL_SOURCES := $(filter-out %_test.c,$(wildcard tests/faults/*.c)) \
	$(wildcard tests/support/specimen*.c)
TRIAL_WRAPS = $(shell sed -n 's/^WRAP[A-Z_]*.\([A-Za-z0-9_]*\),.*/-Wl,--wrap=\1/p' tests/faults/seam.c)
TEST_SOURCES += tests/faults/trials_test.c
TEST_NEEDS += $(TRIALS)

$(TRIALS): $(call objects,$(TRIAL_SOURCES)) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(TRIAL_WRAPS) $(LIBRARY_LIBS) -o $@

EFFORT ?= 20

.PHONY: test-faults
test-faults: ## the trials of kills, crashes and failures, with EFFORT times the rounds
	EFFORT=$(EFFORT) $(MAKE) --no-print-directory test ONLY='faults/*'
