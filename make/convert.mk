TOOL_SOURCES += $(wildcard tools/events/*.c)
