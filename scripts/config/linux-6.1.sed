# SPDX-License-Identifier: GPL-2.0
#
# What Linux 6.1 calls the options of normal.config and debug.config.
s/_MITIGATION_PAGE_TABLE_ISOLATION=/_PAGE_TABLE_ISOLATION=/
s/_SAMPLE_KMEMLEAK=/_DEBUG_KMEMLEAK_TEST=/
