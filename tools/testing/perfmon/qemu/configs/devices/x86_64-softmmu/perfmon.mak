# SPDX-License-Identifier: GPL-2.0
#
# The only devices that the test guests use, which keeps the build short.

CONFIG_I440FX=y
CONFIG_HPET=y
CONFIG_ISA_DEBUG=y
CONFIG_ISA_TESTDEV=y
CONFIG_PVPANIC_ISA=y
CONFIG_Q35=y
CONFIG_VIRTIO_9P=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_SERIAL=y
