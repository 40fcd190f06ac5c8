TOOLS += $(basename $(notdir $(wildcard tools/tbcheck.c tools/tbrepair.c tools/tbdump.c)))
TOOL_SOURCES += $(wildcard tools/cli/*.c tools/check/*.c tools/dump/*.c)
