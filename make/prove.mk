TEST_SOURCES += $(wildcard tests/damage/*.c)
