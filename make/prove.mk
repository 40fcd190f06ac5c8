TEST_SOURCES += $(wildcard tests/damage/*.c)

# What tests, fuzzers and the corpus share; none of it needs Criterion.
DAMAGE_SOURCES := $(wildcard tests/support/specimen*.c) \
	$(addprefix tests/damage/,image.c forge.c packed_journal.c exercise.c)

FUZZ_SOURCES += $(DAMAGE_SOURCES)
$(foreach target,file_reader journal_replay check_repair, \
	$(eval FUZZ_SEEDS_$(target) := $(wildcard corpus)) $(eval FUZZ_FLAGS_$(target) := -max_len=12000))
FUZZ_FLAGS_round_trip := -max_len=2000
