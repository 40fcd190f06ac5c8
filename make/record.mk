PRELOAD_PACKAGES := libelf-dev libiberty-dev
MPI_PACKAGES := libopenmpi-dev libpmix-dev openmpi-bin
PACKAGES_full += $(PRELOAD_PACKAGES) $(MPI_PACKAGES)
PACKAGES_demo += $(PRELOAD_PACKAGES)
PACKAGES_test += $(PRELOAD_PACKAGES) $(MPI_PACKAGES) clang linux-perf util-linux
PACKAGES_bench += $(PACKAGES_bench-record)
PACKAGES_bench-record += $(PRELOAD_PACKAGES) libdw-dev $(WORKLOAD_PACKAGES) uftrace linux-perf jq

TOOLS += tbrecord
TOOL_SOURCES += $(wildcard tools/record/*.c tools/record/*/*.c)
TEST_SOURCES += $(wildcard tests/record/*.c)

# The libraries that tbrecord preloads. It finds them relative to itself.
HAVE_PRELOAD := $(and $(call have_package,libelf),$(filter /%,$(shell $(CC) -print-file-name=libiberty.a)))
HAVE_MPI_PRELOAD := $(and $(HAVE_PRELOAD),$(call have_package,ompi-c pmix))
CALLS_PRELOAD := $(BUILD)/lib/tracebook/libtracebook-calls.so
MPI_PRELOAD := $(BUILD)/lib/tracebook/libtracebook-mpi.so
PRODUCTS += $(if $(HAVE_PRELOAD),$(CALLS_PRELOAD)) $(if $(HAVE_MPI_PRELOAD),$(MPI_PRELOAD))

MPI_PRELOAD_FLAGS := $(if $(HAVE_MPI_PRELOAD),$(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi-c pmix)))
LINT_FLAGS += $(MPI_PRELOAD_FLAGS)

# They load into programs that have no sanitizer's runtime, so they get objects of their own.
preload_objects = $(patsubst %.c,$(BUILD)/obj/preload/%.o,$(1))
without_sanitizers = $(filter-out -fsanitize% -fno-sanitize%,$(1))
CALLS_OBJECTS := $(call preload_objects,$(wildcard tools/preload/*.c tools/record/shared/*.c))
PRELOAD_ARCHIVE := $(BUILD)/obj/preload/tracebook.a

$(BUILD)/obj/preload/tools/preload/mpi/%.o: INCLUDES += $(MPI_PRELOAD_FLAGS)
$(BUILD)/obj/preload/%.o: %.c
	@mkdir -p $(@D)
	$(call without_sanitizers,$(COMPILE)) -Ilibtrace -Itools -c $< -o $@

$(PRELOAD_ARCHIVE): $(if $(findstring -fsanitize,$(CFLAGS)),$(call preload_objects,$(LIBRARY_SOURCES)),$(LIBRARY_OBJECTS))
	@mkdir -p $(@D)
	$(RM) $@ && $(AR) qcs $@ $^

$(CALLS_PRELOAD): $(CALLS_OBJECTS) $(PRELOAD_ARCHIVE)
$(MPI_PRELOAD): $(CALLS_OBJECTS) $(call preload_objects,$(wildcard tools/preload/mpi/*.c)) $(PRELOAD_ARCHIVE)
$(MPI_PRELOAD): PRELOAD_LIBS = $(shell pkg-config --libs ompi-c pmix)

# What comes from archives stays hidden, so that a program may use Tracebook itself.
$(CALLS_PRELOAD) $(MPI_PRELOAD):
	@mkdir -p $(@D)
	$(call without_sanitizers,$(LINK)) -shared $(filter %.o,$^) $(PRELOAD_ARCHIVE) \
		-Wl,-z,now,-z,defs,--exclude-libs,ALL,--wrap=pthread_create \
		$(PRELOAD_LIBS) -lelf -liberty $(LIBRARY_LIBS) -o $@

# The programs that the tests record.
SUBJECTS := $(BUILD)/tests/record
SUBJECT_FLAGS := -std=c11 -D_GNU_SOURCE -O1 -g -fno-omit-frame-pointer -pthread
TEST_NEEDS += $(SUBJECTS)/traced $(SUBJECTS)/sampled $(if $(HAVE_MPI_PRELOAD),$(SUBJECTS)/ranks)

$(SUBJECTS)/traced $(SUBJECTS)/sampled: tests/record/programs/subject.c
$(SUBJECTS)/ranks: tests/record/programs/ranks.c
$(SUBJECTS)/ranks: SUBJECT_LIBS = $(shell pkg-config --cflags --libs ompi-c)
$(SUBJECTS)/traced $(SUBJECTS)/ranks: SUBJECT_FLAGS += -finstrument-functions
$(SUBJECTS)/traced $(SUBJECTS)/sampled $(SUBJECTS)/ranks:
	@mkdir -p $(@D)
	$(CC) $(SUBJECT_FLAGS) $< $(SUBJECT_LIBS) -o $@

.PHONY: bench-record
bench-record: all ## the cost of tbrecord against uftrace and perf
	bench/record/run.sh $(BUILD)
