# SPDX-License-Identifier: GPL-2.0
#
# The tests of the PMU model, and its profiler. Build with
# "scripts/build-tools model", which sets OUTPUT and KERNEL_TREE.

CFLAGS := -O2 -g -Wall -Werror -D_GNU_SOURCE
CFLAGS += -isystem $(KERNEL_TREE)/tools/testing/selftests

HEADERS := $(wildcard *.h) Makefile
PROGRAMS := $(basename $(wildcard *.c)) pmu-profile

WORKLOADS64 := $(shell sed -n 's|^program |workloads/|p' workloads64.S)
WORKLOADS32 := workloads/int80 workloads/fast_calls

all: $(addprefix $(OUTPUT)/,$(PROGRAMS) $(WORKLOADS64) $(WORKLOADS32))

$(OUTPUT)/%: %.c $(HEADERS)
	$(CC) $(CFLAGS) $(LDFLAGS) $< -o $@

# Its own instructions must not be taken for those of the program it runs.
$(OUTPUT)/profile-run: LDFLAGS += -static -Wl,-Ttext-segment=0x70000000

$(OUTPUT)/pmu-profile: pmu-profile
	install $< $@

$(addprefix $(OUTPUT)/,$(WORKLOADS64)): WORD_SIZE := 64
$(addprefix $(OUTPUT)/,$(WORKLOADS32)): WORD_SIZE := 32

$(OUTPUT)/workloads/%: workloads64.S workloads32.S $(HEADERS)
	mkdir -p $(@D)
	$(CC) -m$(WORD_SIZE) -static -nostdlib -e $* -Wl,--no-warn-rwx-segments \
		workloads$(WORD_SIZE).S -o $@

.PHONY: all
