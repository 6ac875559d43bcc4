# SPDX-License-Identifier: GPL-2.0
#
# make [O=DIR] [all|check|clean]
# make [O=DIR] CC=clang fuzz [SECONDS=N]
# make [O=DIR] install [PREFIX=DIR] [DESTDIR=DIR]

O ?= build
PREFIX ?= /usr/local
VERSION := 4.0
SONAME := libperfmon.so.1

TOP := ../..
CFLAGS ?= -O2 -g
SECONDS ?= 60
ALL_CFLAGS = -Wall -Wextra -Wno-unused-parameter -Wmissing-prototypes -Werror -D_GNU_SOURCE \
	     -DVERSION='"$(VERSION)"' -Ilib/include -I$(O)/include $(CPPFLAGS) $(CFLAGS)

objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $(1)))

# Copied, because the rest of a kernel's include/uapi would hide the C library's.
UAPI := $(patsubst $(TOP)/include/uapi/%,$(O)/include/%, \
	  $(wildcard $(TOP)/include/uapi/linux/perfmon*.h))
LIB_OBJECTS := $(call objects,lib/*.c)

PFMON_OBJECTS := $(call objects,pfmon/*.c pfmon/*/*.c)
PROGRAMS := $(O)/bin/pfmon $(O)/bin/pfdbg
LIBRARIES := $(O)/lib/libperfmon.a $(O)/lib/libperfmon.so
EXAMPLES := $(patsubst %.c,$(O)/%,$(wildcard examples/*.c))

# Loading and relocating these would cost more than all the rest of counting a
# command, so pfmon takes them in. PFMON_LINK= links them dynamically.
PFMON_LINK ?= -no-pie -Wl,-Bstatic
PFMON_LIBS = $(PFMON_LINK) -lpfm -ljson-c -ldw -lelf -lbz2 -llzma -lz -lsupc++ -Wl,-Bdynamic -lm

all: $(PROGRAMS) $(LIBRARIES) $(EXAMPLES)

$(UAPI): $(O)/include/%: $(TOP)/include/uapi/%
	install -D -m 644 $< $@

$(O)/obj/%.o: %.c Makefile | $(UAPI)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(LIB_OBJECTS): ALL_CFLAGS += -fPIC

$(O)/lib/libperfmon.a: $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(RM) $@ && $(AR) rcs $@ $^

# nodelete: threads call into the library when they exit.
$(O)/lib/libperfmon.so: $(LIB_OBJECTS) lib/libperfmon.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $(@D)/$(SONAME) $(LIB_OBJECTS) -lpfm \
		-Wl,-soname,$(SONAME),--version-script,lib/libperfmon.map,-z,nodelete,-z,defs,-z,now
	ln -sf $(SONAME) $@

$(O)/bin/pfmon: $(PFMON_OBJECTS) $(O)/lib/libperfmon.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(PFMON_LIBS) -o $@

$(O)/bin/pfdbg: $(call objects,pfdbg/*.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

$(EXAMPLES): $(O)/%: $(O)/obj/%.o $(O)/lib/libperfmon.so
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -Wl,-rpath,'$$ORIGIN/../lib' -o $@

TESTED := $(call objects,$(addprefix tests/,check.c command_line.c file.c fuzz/parsers.c)) \
	  $(filter-out %/main.o,$(PFMON_OBJECTS)) $(O)/lib/libperfmon.a
TEST_LIBS = -Wl,--wrap=exit,--wrap=read_text $(PFMON_LIBS)

$(O)/unit: $(call objects,tests/unit.c tests/*_test.c) $(TESTED)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TEST_LIBS) -o $@

check: $(O)/unit
	@$<

$(O)/fuzz: $(call objects,tests/fuzz/guided.c) $(TESTED)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $^ $(TEST_LIBS) -o $@

# CFLAGS must have -fsanitize=fuzzer-no-link. An input that fails is left in O.
fuzz: $(O)/fuzz
	for parser in $$($<); do \
		echo "$$parser:" && PARSER=$$parser $< -max_total_time=$(SECONDS) -timeout=20 \
			-verbosity=0 -print_final_stats=1 -artifact_prefix=$(O)/$$parser- || exit; \
	done

MAN := $(TOP)/Documentation/perfmon/man
DEST = $(DESTDIR)$(PREFIX)

install: $(PROGRAMS) $(LIBRARIES)
	install -D -t "$(DEST)/bin" $(PROGRAMS)
	install -D -m 644 -t "$(DEST)/include/perfmon" lib/include/perfmon/*.h
	install -D -m 644 -t "$(DEST)/include/linux" $(UAPI)
	install -D -m 644 -t "$(DEST)/lib" $(O)/lib/libperfmon.a $(O)/lib/$(SONAME)
	ln -sf $(SONAME) "$(DEST)/lib/libperfmon.so"
	install -D -m 644 -t "$(DEST)/share/man/man1" $(MAN)/pfmon.1 $(MAN)/pfdbg.1
	install -D -m 644 -t "$(DEST)/share/man/man2" $(MAN)/perfmonctl.2
	install -D -m 644 -t "$(DEST)/share/man/man3" $(MAN)/libperfmon.3
	install -D -m 644 pfmon/completion.bash "$(DEST)/share/bash-completion/completions/pfmon"
	install -d "$(DEST)/lib/pkgconfig"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' lib/perfmon.pc.in \
		>"$(DEST)/lib/pkgconfig/perfmon.pc"

clean:
	$(RM) -r $(O)/obj $(O)/include $(O)/bin $(O)/examples $(O)/unit $(O)/fuzz
	$(RM) $(LIBRARIES) $(O)/lib/$(SONAME)

.PHONY: all check fuzz install clean

-include $(wildcard $(O)/obj/*/*.d $(O)/obj/*/*/*.d)
