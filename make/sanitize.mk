PACKAGES_test-asan += $(PACKAGES_test)
PACKAGES_test-tsan += $(PACKAGES_test)

SANITIZED_FLAGS := -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all

TEST_SOURCES += $(if $(findstring -fsanitize=thread,$(CFLAGS)),tests/faults/runner/tsan_arena.c)
THREADED_SUITES := @(faults|definitions|reading|writing|specimen|core_tools)/*

.PHONY: test-asan test-tsan
test-asan: ## the tests under AddressSanitizer and UndefinedBehaviorSanitizer
	$(MAKE) --no-print-directory test BUILD=$(BUILD)/asan \
		CFLAGS='$(SANITIZED_FLAGS) -fsanitize=address,undefined'

test-tsan: ## the library's tests under ThreadSanitizer; ONLY picks others
	TSAN_OPTIONS="halt_on_error=1 $$TSAN_OPTIONS" $(MAKE) --no-print-directory test \
		BUILD=$(BUILD)/tsan CFLAGS='$(SANITIZED_FLAGS) -fsanitize=thread' \
		ONLY='$(or $(ONLY),$(THREADED_SUITES))'
