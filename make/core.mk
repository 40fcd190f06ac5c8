TOOLS += tbcheck tbrepair tbdump
TOOL_SOURCES += $(wildcard tools/cli/*.c tools/containers/*.c tools/check/*.c tools/dump/*.c)

EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))
TEST_NEEDS += $(EXAMPLES)

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/%.o $(STATIC_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARY_LIBS) -o $@
