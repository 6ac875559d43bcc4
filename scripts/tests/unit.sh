#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The unit tests of the library and the tools.

exec "$(dirname "$0")/../build-tools" --check
