VERSION = 0.1.0
BUILD ?= build

# Any of these may be set on the command line, for another libc, libsodium or architecture.
ifeq ($(origin CC),default)
CC = musl-gcc
endif
CFLAGS ?= -O2
LDFLAGS ?= -static -s -Wl,-z,norelro,-z,noseparate-code
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))
SODIUM_INCLUDE ?= /usr/include
SODIUM_LIB ?= $(shell ls /usr/lib/$(ARCH)-linux-gnu/libsodium.a 2>/dev/null || echo /usr/lib/libsodium.a)
SANITIZE = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SECONDS ?= 20

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Werror
# Contraction would fuse a*b+c on some CPUs only, and so change the bytes.
ESN_CFLAGS = -std=c11 -D_GNU_SOURCE -DESN_VERSION='"$(VERSION)"' -Ilib -isystem $(BUILD)/include \
	-ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections \
	-fno-asynchronous-unwind-tables -fno-unwind-tables $(WARNINGS)
# To keep the binaries small, only code that every row passes through is optimised for speed.
PER_ROW := $(addprefix lib/,kernel/% resample/% forecast/% score/% check/% signal/% watch/% \
	$(addprefix base/,buffer.c checksum.c input.c output.c) clock/civil.c clock/zone.c \
	$(addprefix num/,cholesky.c elementary.c gram.c random.c triangle.c) \
	reservoir/block_% reservoir/input_stage.c reservoir/reservoir.c fit/readout.c \
	$(addprefix online/,adapt.c covariance.c forecaster.c monitor.c window.c) \
	detect/footer.c detect/reader.c format/container.c format/stream_file.c \
	fit/alignment.c fit/sums.c glitch/% flow/example_maker.c flow/shards.c flow/trainer.c \
	$(addprefix text/,cells.c delimited.c echo.c fields_% json% line% number_p% times.c times_write.c) \
	$(addprefix flow/,answer_writer.c applier.c frame_source.c input_reader.c \
	keys.c routine_run.c state_writer.c stepper.c) \
	$(addprefix record/,key_reader.c records.c stamp_cache.c time_reader.c))
optimised = $(if $(filter $(PER_ROW),$1),$(CFLAGS),$(CFLAGS:-O2=-Os)) $(if $(filter -static,$(LDFLAGS)),-fno-pie)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections -o $@ $^ $(SODIUM_LIB) -lm -pthread

# Each of these sources is compiled several times, and its objects are named for their variants.
KERNEL_SOURCES := $(addprefix lib/kernel/,step_reference.c step_vector.c dense_vector.c)
ISAS := baseline $(if $(filter x86_64,$(ARCH)),avx2 avx512)
KERNELS := $(foreach isa,reference $(ISAS),step_f32_$(isa) step_f64_$(isa)) $(ISAS:%=dense_%)
FLAGS_f32 = -DSTEP_BITS=32
FLAGS_f64 = -DSTEP_BITS=64
FLAGS_baseline = -DVECTOR_SIZE=16
FLAGS_avx2 = -DVECTOR_SIZE=32 -mavx2 -mfma
FLAGS_avx512 = -DVECTOR_SIZE=64 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma
kernel_flags = -DKERNEL_NAME=$1 $(foreach word,$(subst _, ,$1),$(FLAGS_$(word)))
kernel_source = lib/kernel/$(firstword $(subst _, ,$1))_$(if $(filter %_reference,$1),reference,vector).c
KERNEL_OBJECTS := $(KERNELS:%=$(BUILD)/obj/kernels/%.o)

# What esn-export copies from. Where a name is defined twice, the first wins.
EMBEDDED := lib/export/model.in lib/base/memory.h \
	$(addprefix lib/kernel/,precision.h activation.h step.h) $(sort $(wildcard lib/*/plain_*))

LIB_SOURCES := $(filter-out $(KERNEL_SOURCES),$(sort $(wildcard lib/*/*.c)))
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o) $(KERNEL_OBJECTS) $(BUILD)/obj/embedded.o
# Only libsodium refers to its glue, and the linker will not go back to our archive for it.
LIBRARY := $(BUILD)/obj/lib/base/sodium_glue.o $(BUILD)/libesn.a
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(sort $(wildcard tools/*.c)))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(sort $(wildcard tests/unit/*.c)))

.PHONY: all unit-tests deps demo test test-sanitized test-races test-cluster fuzz lint reproduce \
	bench clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(TOOLS)

unit-tests: $(UNIT_TESTS) $(BUILD)/times/echo

# -I/usr/include would put glibc's headers before musl's, so only libsodium's are exposed.
$(BUILD)/include/sodium.h: | $(filter deps,$(MAKECMDGOALS))
	@command -v $(firstword $(CC)) >/dev/null && test -f $(SODIUM_INCLUDE)/sodium.h || \
		{ echo "$(firstword $(CC)) or libsodium is missing: run 'make deps'" >&2; exit 1; }
	@mkdir -p $(@D)
	@ln -sf $(abspath $(SODIUM_INCLUDE))/sodium $(abspath $(SODIUM_INCLUDE))/sodium.h $(@D)

$(BUILD)/obj/%.o: %.c Makefile | $(BUILD)/include/sodium.h
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(ESN_CFLAGS) $(call optimised,$<) -MMD -MP -c -o $@ $<

$(KERNEL_OBJECTS): $(BUILD)/obj/kernels/%.o: $(KERNEL_SOURCES) Makefile | $(BUILD)/include/sodium.h
	@mkdir -p $(@D)
	@echo "cc $(call kernel_source,$*) as $*"
	@$(CC) $(ESN_CFLAGS) $(call kernel_flags,$*) $(call optimised,$(if $(filter %_reference,$*),,$<)) \
		-MMD -MP -c -o $@ $(call kernel_source,$*)

$(BUILD)/embedded.c: $(EMBEDDED) Makefile
	@mkdir -p $(@D)
	@{ echo 'const char embedded_sources[] ='; for file in $(EMBEDDED); do \
		sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $$file && printf '%s\n' '"\n"' || exit; done; echo ';'; } >$@

$(BUILD)/obj/embedded.o: $(BUILD)/embedded.c | $(BUILD)/include/sodium.h
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) -c -o $@ $<

$(BUILD)/libesn.a: $(LIB_OBJECTS)
	@rm -f $@
	@$(AR) qcsD $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(LINK)

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK)

$(BUILD)/bench/probe $(BUILD)/times/echo: $(BUILD)/%: $(BUILD)/obj/tests/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK)

$(BUILD)/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK)

# The only target that installs packages: those that the other goals on its command line need.
deps:
	@tools/scripts/deps $(filter-out deps,$(MAKECMDGOALS))

# The scripts below find the tools through this.
export ESN_BUILD = $(abspath $(BUILD))

demo: all
	@tools/scripts/demo $(BUILD)/demo

test: all unit-tests
	@tests/run $(TESTS)

test-sanitized: | $(filter deps,$(MAKECMDGOALS))
	ESN_SANITIZED=1 $(MAKE) BUILD=$(BUILD)/sanitized CC=gcc CFLAGS='$(SANITIZE)' LDFLAGS= test

test-races: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) BUILD=$(BUILD)/races CC=gcc CFLAGS='-O1 -g -fsanitize=thread' LDFLAGS= \
		all $(addprefix $(BUILD)/races/unit/,arena downdate parallel)
	@ESN_BUILD=$(ESN_BUILD)/races tests/races/run

test-cluster: all
	@tests/cluster/run

fuzz: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) BUILD=$(BUILD)/fuzzing CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
		LDFLAGS=-fsanitize=fuzzer $(patsubst tests/%.c,$(BUILD)/fuzzing/%,$(wildcard tests/fuzz/*.c))
	@tests/fuzz/run $(BUILD)/fuzzing $(FUZZ_SECONDS)

lint: $(BUILD)/include/sodium.h
	@KERNEL_VARIANTS='$(foreach name,$(KERNELS),$(call kernel_source,$(name)) $(call kernel_flags,$(name));)' \
		tests/lint/run $(filter-out $(WARNINGS),$(ESN_CFLAGS))

reproduce: all
	@PATH="$(ESN_BUILD)/bin:$$PATH" tests/reproduce/run $(BUILD)/reproduce

bench: all $(BUILD)/bench/probe
	@tests/bench/run $(PARTS)

clean:
	rm -rf $(BUILD)

include tools/scripts/package.mk

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
