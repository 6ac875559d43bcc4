# SPDX-License-Identifier: GPL-2.0

ccflags-y += -I$(srctree)/arch/ia64/perfmon

obj-y += perfmon_mock.o
perfmon_mock-y := mock.o
