TOOL_SOURCES += $(wildcard tools/formats/*.c tools/formats/chrome/*.c tools/formats/otf2/*.c)
TEST_SOURCES += $(wildcard tests/foreign/*.c)
