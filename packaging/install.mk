# SPDX-License-Identifier: GPL-2.0-only
# make install, uninstall and deb. docs/install.md says what goes where.

PREFIX ?= /usr/local

.PHONY: install uninstall up-to-date deb
# Through the environment, which needs no quoting.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall deb: export BUILD := $(BUILD)

# Under sudo, libperf is in another user's cache: we cannot build, only check what that user built.
install: $(if $(and $(LIBPERF_MISSING),$(wildcard $(BUILD)/l1dbench)),up-to-date,all)
install uninstall:
	$(Q)packaging/install $@

up-to-date:
	@$(MAKE) --no-print-directory --question --old-file=dependencies all || \
		{ echo "$(BUILD)/ is older than the sources. Run make as yourself first." >&2; exit 1; }

deb:
	$(Q)packaging/build-deb
