# SPDX-License-Identifier: GPL-2.0
#
# make [O=DIR] [all|check|clean]
# make [O=DIR] install [PREFIX=DIR] [DESTDIR=DIR]

O ?= build
PREFIX ?= /usr/local
VERSION := 4.0
SONAME := libperfmon.so.1

TOP := ../..
CFLAGS ?= -O2 -g
ALL_CFLAGS = -Wall -Wextra -Wno-unused-parameter -Wmissing-prototypes -Werror -D_GNU_SOURCE \
	     -DVERSION='"$(VERSION)"' -Ilib/include -I$(O)/include $(CPPFLAGS) $(CFLAGS)

objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $(1)))

# Copied, because the rest of a kernel's include/uapi would hide the C library's.
UAPI := $(patsubst $(TOP)/include/uapi/%,$(O)/include/%, \
	  $(wildcard $(TOP)/include/uapi/linux/perfmon*.h))
LIB_OBJECTS := $(call objects,lib/*.c)

PFMON_OBJECTS := $(call objects,pfmon/*.c pfmon/*/*.c)
PROGRAMS := $(O)/bin/pfmon $(O)/bin/pfdbg

# Loading and relocating these would cost more than all the rest of counting a
# command, so pfmon takes them in. PFMON_LINK= links them dynamically.
PFMON_LINK ?= -no-pie -Wl,-Bstatic
PFMON_LIBS = $(PFMON_LINK) -lpfm -ljson-c -ldw -lelf -lbz2 -llzma -lz -lsupc++ -Wl,-Bdynamic -lm

all: $(PROGRAMS) $(O)/lib/libperfmon.a $(O)/lib/libperfmon.so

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

$(O)/unit: $(call objects,tests/*.c) $(filter-out %/main.o,$(PFMON_OBJECTS)) $(O)/lib/libperfmon.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(PFMON_LIBS) -o $@

check: $(O)/unit
	@$<

MAN := $(TOP)/Documentation/perfmon/man
DEST = $(DESTDIR)$(PREFIX)

install: all
	install -D -t "$(DEST)/bin" $(PROGRAMS)
	install -D -m 644 -t "$(DEST)/include/perfmon" lib/include/perfmon/*.h
	install -D -m 644 -t "$(DEST)/include/linux" $(UAPI)
	install -D -m 644 -t "$(DEST)/lib" $(O)/lib/libperfmon.a $(O)/lib/$(SONAME)
	ln -sf $(SONAME) "$(DEST)/lib/libperfmon.so"
	install -D -m 644 -t "$(DEST)/share/man/man1" $(MAN)/pfmon.1 $(MAN)/pfdbg.1
	install -D -m 644 -t "$(DEST)/share/man/man3" $(MAN)/libperfmon.3
	install -d "$(DEST)/lib/pkgconfig"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' lib/perfmon.pc.in \
		>"$(DEST)/lib/pkgconfig/perfmon.pc"

clean:
	$(RM) -r $(O)/obj $(O)/include $(O)/bin $(O)/unit $(O)/lib/libperfmon.a $(O)/lib/libperfmon.so*

.PHONY: all check install clean

-include $(wildcard $(O)/obj/*/*.d $(O)/obj/*/*/*.d)
