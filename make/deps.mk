PACKAGES_all += gcc libc6-dev pkg-config libxxhash-dev libzstd-dev zlib1g-dev

AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
WANTED = $(sort $(PACKAGES_all) $(foreach goal,$(FOR),$(PACKAGES_$(goal))))
INSTALLED = $(shell dpkg-query -W -f '$${db:Status-Status}=$${Package}\n' | sed -n 's/^installed=//p')
MISSING = $(filter-out $(INSTALLED),$(WANTED))

.PHONY: deps
deps: ## install the Debian packages for the goals named beside it
	$(if $(MISSING),$(AS_ROOT) apt-get update -q && $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qy --no-install-recommends $(MISSING),@echo "All packages are installed.")
