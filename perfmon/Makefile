# SPDX-License-Identifier: GPL-2.0

GCOV_PROFILE := $(CONFIG_PERFMON_GCOV)
# gcov derives most counts from others, so one lost update can invent a hit.
ccflags-$(CONFIG_PERFMON_GCOV) += -fprofile-update=atomic

# The two interfaces
obj-y += syscall.o native.o v20.o file.o reason.o

# Contexts and what they hold
obj-y += context.o session.o permission.o registers.o sets.o setup.o
obj-y += queue.o memory.o

# Tasks and CPUs
obj-y += monitor.o switch.o cpu.o overflow.o reset.o view.o
obj-y += task.o follow.o threads.o records.o wait.o

# Descriptions and formats
obj-y += pmu.o formats.o format_default.o format_v20.o
obj-$(CONFIG_PERF_EVENTS) += stack.o

# Control files
obj-y += debug.o sysfs.o sysfs_desc.o
obj-$(CONFIG_PROC_FS) += proc.o

obj-$(CONFIG_PERFMON_CALLSTACK) += perfmon_callstack.o
perfmon_callstack-y := format_callstack.o

obj-$(CONFIG_PERFMON_KUNIT_TEST) += perfmon_kunit.o
perfmon_kunit-y := counter_kunit.o
