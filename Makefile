# SPDX-License-Identifier: GPL-2.0
#
# The commands that people type. The work is done in scripts/, which
# Documentation/perfmon/testbed.rst describes.

LINUX ?= 6.12
PMU ?= core2
PREFIX ?= /usr/local
export LINUX

all: setup
	@scripts/build-qemu >/dev/null
	@scripts/build-kernel >/dev/null
	@scripts/build-tools

setup:
	@scripts/setup

demo:
	@scripts/demo

test: setup
	@scripts/test

test-full: setup
	@scripts/test --full

lint: setup
	@scripts/lint

bench: setup
	@scripts/build-tools bench
	@scripts/vm --pmu=$(PMU) --timeout=3600 --append=nmi_watchdog=0 -- build/bench/perfmon-bench
	@echo
	@scripts/vm --pmu=$(PMU) --timeout=3600 -- build/bench/perfmon-bench

patch:
	@mkdir -p build
	@scripts/make-patch >build/patch.new
	@mv build/patch.new build/perfmon-$(LINUX).patch
	@echo build/perfmon-$(LINUX).patch

install:
	@scripts/setup --tools
	@scripts/build-tools --install "$(PREFIX)" "$(DESTDIR)"

clean:
	rm -rf build

.PHONY: all setup demo test test-full lint bench patch install clean
