TOOLS += tbcheck tbrepair tbdump
TOOL_SOURCES += $(wildcard tools/cli/*.c tools/check/*.c tools/dump/*.c)
