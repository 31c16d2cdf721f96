# SPDX-License-Identifier: GPL-2.0-only
# Builds what the emulated hosts need: the cache model, and the static l1dbench.

MODEL_SOURCES := vmm/model/cache.c vmm/model/plugin.c

# Some distributions ship no static libraries. There, plain "make" must still work.
ARCHIVES_MISSING := $(strip $(foreach name,c elf z jansson bpf,$(if $(call find_archive,$(name)),,$(name))))

# The sanitizers can be neither linked statically nor loaded into QEMU.
ifeq ($(SANITIZE),)
all: $(BUILD)/cache-model.so $(if $(ARCHIVES_MISSING),,$(BUILD)/l1dbench-static)
endif

$(BUILD)/cache-model.so: $(MODEL_SOURCES) $(wildcard vmm/model/*.h)
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) -std=gnu11 -D_GNU_SOURCE -Ivmm $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(LDFLAGS) \
		-shared -fPIC -fvisibility=hidden -fno-plt -o $@ $(MODEL_SOURCES)

$(BUILD)/vmm/model/cache.c.o: vmm/model/cache.c vmm/model/cache.h | $(GENERATED)
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(HOST_CFLAGS) -c -o $@ $<

$(BUILD)/tests/unit/test_cache: $(BUILD)/vmm/model/cache.c.o
