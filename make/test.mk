PACKAGES_test += libcriterion-dev g++ jq

TEST_SOURCES += $(wildcard tests/support/*.c tests/library/*.c tests/tools/*.c)
TEST_RUNNER := $(BUILD)/tests/run

# Tests run from the top of the tree, and find what was built through BUILD_DIRECTORY.
TEST_FLAGS = -Ilibtrace -Itools -Itests -DBUILD_DIRECTORY='"$(BUILD)"' \
	-DLINK_FLAGS='"$(filter -fsanitize=% --coverage,$(CFLAGS) $(LDFLAGS))"'
$(BUILD)/obj/tests/%.o: INCLUDES += $(TEST_FLAGS)
$(BUILD)/obj/tests/%.o: WARNINGS := -Wall -Wextra

$(TEST_RUNNER): $$(call objects,$$(TEST_SOURCES)) $(TOOL_ARCHIVE) $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $^ -lcriterion $(TEST_LIBS) $(TOOL_LIBS) $(LIBRARY_LIBS) -o $@

.PHONY: test
test: all $(TEST_RUNNER) $$(TEST_NEEDS) ## run the tests; ONLY='suite/*' picks some
	$(TEST_RUNNER) $(if $(ONLY),--filter '$(ONLY)')
