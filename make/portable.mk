ARCHITECTURES ?= arm64 s390x
CPU_arm64 := aarch64
CPU_s390x := s390x
QEMU_FLAGS_arm64 := -p 65536 # the size of a page

PACKAGES_test-portable += qemu-user jq $(foreach name,$(ARCHITECTURES), \
	gcc-$(CPU_$(name))-linux-gnu libc6-dev-$(name)-cross)

PORTABLE := $(BUILD)/portable
PORTABLE_TEST_SOURCES := tests/portable/runner.c \
	$(wildcard tests/support/*.c tests/library/*.c tests/damage/*.c tests/faults/*_test.c)
EXCHANGE := $(BUILD)/tests/exchange
EMULATED_PROGRAMS := bin/tbcheck bin/tbrepair bin/tbdump tests/portable tests/exchange tests/trials

.PHONY: test-portable emulated
test-portable: $(BUILD)/bin/tbcheck $(EXCHANGE) $(addprefix cross-,$(ARCHITECTURES)) ## the library on arm64 and s390x, under qemu-user
	tests/portable/run.sh $(BUILD) $(foreach name,$(ARCHITECTURES),$(PORTABLE)/$(name)/emulated)

# libc-bin has the C.UTF-8 locale in the right byte order.
$(PORTABLE)/%/sysroot/usr:
	tests/portable/sysroot.sh $* $(@D) libxxhash-dev libzstd-dev zlib1g-dev libc-bin

# The tests find their programs in emulated/, where each is a script that starts the emulator.
cross-%: $(PORTABLE)/%/sysroot/usr
	PKG_CONFIG_LIBDIR=$< PKG_CONFIG_PATH= $(MAKE) --no-print-directory emulated BUILD=$(PORTABLE)/$* \
		$(foreach tool,CC=gcc LD=ld AR=ar OBJCOPY=objcopy,$(subst =,=$(CPU_$*)-linux-gnu-,$(tool))) \
		CPPFLAGS='-isystem $</include -Itests/portable -DEMULATED -UBUILD_DIRECTORY -DBUILD_DIRECTORY=\"$(PORTABLE)/$*/emulated\"' \
		CFLAGS='-O2 -g' LDFLAGS=-L$</lib/$(CPU_$*)-linux-gnu \
		QEMU='qemu-$(CPU_$*) $(QEMU_FLAGS_$*) -L /usr/$(CPU_$*)-linux-gnu -E LOCPATH=$(abspath $<)/lib/locale'

emulated: $(addprefix $(BUILD)/emulated/,$(EMULATED_PROGRAMS))

$(BUILD)/emulated/%: $(BUILD)/% make/portable.mk
	@mkdir -p $(@D)
	printf '#!/bin/sh\nexec $(QEMU) "$(abspath $<)" "$$@"\n' >$@ && chmod +x $@

ifneq ($(filter -p,$(QEMU)),)
$(addprefix $(BUILD)/,$(EMULATED_PROGRAMS)): $(call objects,tests/portable/large_pages.c)
endif

$(BUILD)/tests/portable: WRAPS = $(REFUSAL_WRAPS)
$(BUILD)/tests/portable: $(call objects,$(PORTABLE_TEST_SOURCES))
$(EXCHANGE): $(call objects,tests/portable/exchange.c $(wildcard tests/support/specimen*.c))
$(BUILD)/tests/portable $(EXCHANGE): $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(WRAPS) $(LIBRARY_LIBS) -o $@
