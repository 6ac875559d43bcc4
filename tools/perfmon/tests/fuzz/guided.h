/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_FUZZ_GUIDED_H
#define PFMON_FUZZ_GUIDED_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer comes with no header for C. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

#endif /* PFMON_FUZZ_GUIDED_H */
