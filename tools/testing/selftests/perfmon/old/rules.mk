# SPDX-License-Identifier: GPL-2.0

OLD := $(OUTPUT)/old

$(OLD)_libpfm3: old/libpfm3.c
	$(Q)$(CC) -Wall -Werror -fPIC -shared -Wl,-soname,$(@F) $< -o $@

$(OLD)_shared: old/program.c $(OLD)_libpfm3
	$(Q)$(CC) $(CFLAGS) -z now $^ -Wl,-rpath,'$$ORIGIN' -o $@

$(OLD)_static: old/program.c $(OUTPUT)/64/shared.a old/libpfm3.c
	$(Q)$(CC) $(CFLAGS) $^ -Wl,--allow-multiple-definition -o $@
