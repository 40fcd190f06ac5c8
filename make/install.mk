PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
ZSH_DIR ?= $(PREFIX)/share/zsh/site-functions

PACKAGES_deb += $(PACKAGES_full) build-essential debhelper
PACKAGES_dist += git
PACKAGES_abi-check += abigail-tools
PACKAGES_abi-refresh += abigail-tools
PACKAGES_test += bash-completion cmake file man-db util-linux zsh
PACKAGES_test-install += $(PACKAGES_deb) git mount util-linux

TEST_SOURCES += $(wildcard tests/ship/*.c)

# $(call run_installer,install or uninstall,tools,preloaded libraries)
run_installer = TOOLS='$(sort $(2))' PRELOADS='$(3)' $(foreach name,DESTDIR PREFIX LIBDIR INCLUDEDIR \
	ZSH_DIR BUILD VERSION SONAME LIBRARY_LIBS,$(name)='$($(name))') packaging/install.sh $(1)

.PHONY: install install-library uninstall dist deb abi-check abi-refresh abi-library test-install
install: all ## install under PREFIX (/usr/local); DESTDIR stages it
	@$(call run_installer,install,$(TOOLS),$(filter $(BUILD)/lib/tracebook/%,$(PRODUCTS)))

install-library: $(STATIC_LIBRARY) $(SHARED_LIBRARY) ## install only the library; works in a cross build
	@$(call run_installer,install)

# Also the optional parts that could not be built today.
uninstall: ## remove what install put under PREFIX
	@$(call run_installer,uninstall,$(basename $(notdir $(wildcard tools/tb*.c))),$(CALLS_PRELOAD) $(MPI_PRELOAD))

dist: ## the source archive of the last commit
	@git diff --quiet HEAD || echo "The archive leaves out changes that are not committed." >&2
	@mkdir -p $(BUILD)
	git archive --prefix=tracebook-$(VERSION)/ -o $(BUILD)/tracebook-$(VERSION).tar.gz HEAD

deb: ## Debian packages, in build/deb
	packaging/deb.sh $(VERSION) $(BUILD)/deb

abi-library:
	@$(MAKE) -s BUILD=$(BUILD)/abi CC=gcc CFLAGS=-g LDFLAGS= $(BUILD)/abi/lib/libtracebook.so

abi-check: abi-library ## compare the library's ABI with the stored description
	@packaging/abi.sh $(BUILD)/abi $(BUILD)/abi/now
	@diff packaging/abi/constants.txt $(BUILD)/abi/now/constants.txt && \
	abidiff --harmless packaging/abi/libtracebook.xml $(BUILD)/abi/now/libtracebook.xml || \
		{ echo "The ABI has changed. If it has only grown, run: make abi-refresh" >&2; exit 1; }
	@echo "The ABI is as stored."

abi-refresh: abi-library ## store the library's ABI
	packaging/abi.sh $(BUILD)/abi packaging/abi

test-install: deb dist ## the main job from the packages and from a clone, and the core-only build
	tests/ship/releases.sh $(BUILD)/deb $(BUILD)/tracebook-$(VERSION).tar.gz
