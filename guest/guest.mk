# SPDX-License-Identifier: GPL-2.0-only
# Builds the guest with the host's compiler, but none of its flags, for the VMM to embed.

GUEST_CPPFLAGS := -std=gnu11 -ffreestanding -Iinclude
GUEST_CFLAGS := $(GUEST_CPPFLAGS) $(WARNINGS) -O2 -fno-pic -fno-pie -mno-red-zone \
	-mgeneral-regs-only -fno-stack-protector -fno-asynchronous-unwind-tables \
	-fcf-protection=none -fno-strict-aliasing
GUEST_OBJECTS := $(patsubst %,$(BUILD)/%.o,$(sort $(wildcard guest/*.c guest/*.S)))
GENERATED += $(BUILD)/guest/symbols.h

$(GUEST_OBJECTS): $(BUILD)/%.o: % | dependencies
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(GUEST_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/guest/link.ld: guest/link.lds include/guest_abi.h | dependencies
	@mkdir -p $(@D)
	$(Q)$(CC) -E -P -x assembler-with-cpp -Iinclude -o $@ $<

$(BUILD)/guest/guest.elf: $(BUILD)/guest/link.ld $(GUEST_OBJECTS)
	$(call say,LINK)
	$(Q)$(LD) -z noexecstack -o $@ -T $^

$(BUILD)/guest/guest.bin: $(BUILD)/guest/guest.elf
	$(Q)$(OBJCOPY) -O binary $< $@

# The VMM names a guest function guest_pio() as GUEST(pio).
$(BUILD)/guest/symbols.h: $(BUILD)/guest/guest.elf
	$(Q)$(NM) $< | sed -n 's/^0*\(.*\) T guest_\(.*\)/#define GUEST_ADDRESS_\2 0x\1/p' >$@

$(BUILD)/vmm/kvm/image.S.o: $(BUILD)/guest/guest.bin
$(BUILD)/vmm/kvm/image.S.o: HOST_CFLAGS += -DGUEST_BINARY='"$(BUILD)/guest/guest.bin"'
$(BUILD)/tidy/guest/%: TIDY_FLAGS = $(GUEST_CPPFLAGS)

-include $(GUEST_OBJECTS:.o=.d)
