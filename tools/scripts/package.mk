# Installing, and the files of a release. Included by the Makefile.
# `make dist` also heeds SOURCE_DATE_EPOCH, DIST_MAINTAINER (see package) and DIST_SOURCES (sysroot).
PREFIX ?= /usr/local
DIST_ARCHS ?= x86_64 aarch64
DIST_SYSROOTS ?= $(BUILD)/sysroots
DIST = $(BUILD)/dist

# A release takes no compiler, flags or libraries from the command line or the environment.
# musl applies RELRO only in its dynamic loader, and on aarch64 it pads a tool by up to 64 kB.
release_make = $(MAKE) --no-print-directory BUILD=$(BUILD)/$1 CC=$(DIST_SYSROOTS)/$1/cc \
	AR=$1-linux-gnu-ar CFLAGS=-O2 LDFLAGS='-static -s -Wl,-z,norelro,-z,noseparate-code' \
	SODIUM_INCLUDE=$(DIST_SYSROOTS)/$1/usr/include \
	SODIUM_LIB=$(DIST_SYSROOTS)/$1/usr/lib/$1-linux-gnu/libsodium.a

.PHONY: install uninstall dist test-dist $(DIST_ARCHS:%=release-%)

install: all
	@tools/scripts/install "$(DESTDIR)$(PREFIX)" $(BUILD)/bin

uninstall:
	@tools/scripts/install --remove "$(DESTDIR)$(PREFIX)"

$(DIST_SYSROOTS)/%/cc: | $(filter deps,$(MAKECMDGOALS))
	@tools/scripts/sysroot $* $(@D)

$(DIST_ARCHS:%=release-%): release-%: $(DIST_SYSROOTS)/%/cc
	+@$(call release_make,$*) all

# The tools of this machine print the completion scripts, which foreign ones could not.
dist: all $(DIST_ARCHS:%=release-%)
	@rm -rf $(DIST)
	@for arch in $(DIST_ARCHS); do \
		tools/scripts/package $(VERSION) $$arch $(BUILD) $(DIST_SYSROOTS)/$$arch || exit; done
	@cd $(DIST) && LC_ALL=C ls | xargs sha256sum >../SHA256SUMS && mv ../SHA256SUMS .
	@ls -d $(DIST)/*

test-dist: dist
	+@$(call release_make,aarch64) unit-tests
	@ESN_SYSROOTS=$(abspath $(DIST_SYSROOTS)) tests/run tests/dist/*.bats
