VERSION = 0.1.0
BUILD ?= build

# Any of these may be set on the command line, for another libc, libsodium or architecture.
ifeq ($(origin CC),default)
CC = musl-gcc
endif
CFLAGS ?= -O2
LDFLAGS ?= -static -s
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
ARCH := $(firstword $(subst -, ,$(MACHINE)))
SODIUM_INCLUDE ?= /usr/include
SODIUM_LIB ?= $(firstword $(wildcard /usr/lib/$(ARCH)-linux-gnu/libsodium.a) /usr/lib/libsodium.a)

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Werror
# Contraction would fuse a*b+c on some CPUs only, and so change the bytes.
ESN_CFLAGS = -std=c11 -D_GNU_SOURCE -DESN_VERSION='"$(VERSION)"' -Ilib -isystem $(BUILD)/include \
	-ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections \
	-fno-asynchronous-unwind-tables $(WARNINGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections -o $@ $^ $(SODIUM_LIB) -lm -pthread

LIB_SOURCES := $(sort $(wildcard lib/*/*.c))
ifneq ($(ARCH),x86_64)
LIB_SOURCES := $(filter-out %_avx2.c %_avx512.c,$(LIB_SOURCES))
endif
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o)
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(sort $(wildcard tools/*.c)))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(sort $(wildcard tests/unit/*.c)))

.PHONY: all unit-tests clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(TOOLS)

unit-tests: $(UNIT_TESTS)

# -I/usr/include would put glibc's headers before musl's, so only libsodium's are exposed.
$(BUILD)/include/sodium.h:
	@command -v $(firstword $(CC)) >/dev/null && test -f $(SODIUM_INCLUDE)/sodium.h || \
		{ echo "$(firstword $(CC)) or libsodium is missing: run 'make deps'" >&2; exit 1; }
	@mkdir -p $(@D)
	ln -sf $(abspath $(SODIUM_INCLUDE))/sodium $(abspath $(SODIUM_INCLUDE))/sodium.h $(@D)

$(BUILD)/obj/%_avx2.o: ISA_FLAGS = -mavx2 -mfma
$(BUILD)/obj/%_avx512.o: ISA_FLAGS = -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma
$(BUILD)/obj/%.o: %.c Makefile | $(BUILD)/include/sodium.h
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(ESN_CFLAGS) $(ISA_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libesn.a: $(LIB_OBJECTS)
	@rm -f $@
	@$(AR) qcsD $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(BUILD)/libesn.a
	@mkdir -p $(@D)
	@echo "link $@"
	@$(LINK)

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libesn.a
	@mkdir -p $(@D)
	@$(LINK)

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
