PACKAGES_lint += $(PACKAGES_test) clang clang-format clang-tidy

C_FILES ?= $(shell git ls-files '*.c' '*.h' '*.cpp' '*.hpp' 2>/dev/null)
TIDY_GOALS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

.PHONY: lint format
lint: $$(TIDY_GOALS) ## clang-format, clang-tidy, and gcc and clang with warnings as errors
	clang-format --dry-run --Werror $(C_FILES)
	$(MAKE) --no-print-directory all CC=gcc BUILD=$(BUILD)/strict-gcc CFLAGS='-O2 -Werror'
	$(MAKE) --no-print-directory all CC=clang BUILD=$(BUILD)/strict-clang CFLAGS='-O2 -Werror'
	@# Two objects of an archive can define one name, and the linker silently takes either.
	! nm -g --defined-only $(BUILD)/strict-gcc/obj/tools.a | awk 'NF == 3 { print $$3 }' | sort | uniq -d | grep .

# LINT_FLAGS holds the include paths and macros that optional parts need.
$(BUILD)/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(LANGUAGE) $(TEST_FLAGS) $(LINT_FLAGS)
	@touch $@

format: ## apply clang-format
	clang-format -i $(C_FILES)
