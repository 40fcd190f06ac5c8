TOOL_SOURCES += $(wildcard tools/formats/*.c tools/formats/chrome/*.c tools/formats/otf2/*.c)
TEST_SOURCES += $(wildcard tests/foreign/*.c)

# The tools read and repair OTF2 by themselves; libotf2 only writes and judges test traces.
PACKAGES_test += libopen-trace-format2-dev otf2-tools jq xz-utils time
PACKAGES_bench-foreign += libopen-trace-format2-dev otf2-tools jq time
PACKAGES_bench += $(PACKAGES_bench-foreign)

OTF2_WRITER := $(BUILD)/bench/write_otf2
TEST_NEEDS += $(OTF2_WRITER)
$(OTF2_WRITER): bench/foreign/write_otf2.c
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra $< $(shell pkg-config --cflags --libs otf2) -o $@

$(BUILD)/bench/copy_otf2: bench/foreign/copy_otf2.c $(wildcard bench/support/*.c)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -Ibench -O2 -flto $^ $(shell pkg-config --cflags --libs otf2) -o $@

.PHONY: bench-foreign
bench-foreign: all $(OTF2_WRITER) $(BUILD)/bench/copy_otf2 ## time the Chrome JSON and OTF2 readers beside jq and libotf2
	bench/foreign/run.sh $(BUILD) $(EVENTS)

# An import of perf.data is bound where that can be built; the mark follows a change in that.
BIND_MARK := $(BUILD)/obj/bind-$(if $(HAVE_BIND),present,absent)
LINT_FLAGS += -DHAVE_BIND
$(call objects,tools/formats/imports.c): INCLUDES += $(if $(HAVE_BIND),-DHAVE_BIND)
$(call objects,tools/formats/imports.c): $(BIND_MARK)
$(BIND_MARK): FORCE_BIND_MARK
	@mkdir -p $(@D) && test -e $@ || { $(RM) $(@D)/bind-present $(@D)/bind-absent; touch $@; }
.PHONY: FORCE_BIND_MARK

FUZZ_SEEDS_chrome_json := fuzz/chrome_json_seeds
FUZZ_SEEDS_otf2 := fuzz/otf2_seeds
