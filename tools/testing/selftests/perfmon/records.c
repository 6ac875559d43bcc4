// SPDX-License-Identifier: GPL-2.0
#include "records.h"

/* It lasts until the next call. */
const union record *next_record(int fd)
{
	static uint64_t buffer[PFM_MAX_RECORD / 8];
	static size_t offset, length;
	const union record *record;

	if (offset == length) {
		length = must(read(fd, buffer, sizeof(buffer)));
		offset = 0;
	}
	record = (const void *)buffer + offset;
	offset += record->head.size;
	check(record->head.size >= sizeof(struct pfm_rec) && record->head.size % 8 == 0);
	check(offset <= length);
	return record;
}

const union record *expect_record(int fd, uint32_t type, pid_t tid)
{
	const union record *record = next_record(fd);

	if (record->head.type != type || record->head.tid != tid)
		fprintf(stderr, "# expected record %u of %d, got %u of %d\n",
			type, tid, record->head.type, record->head.tid);
	check(record->head.type == type && record->head.tid == tid);
	return record;
}

const union record *skip_to(int fd, uint32_t type)
{
	const union record *record;

	do {
		record = next_record(fd);
		check(record->head.type == type || record->head.type != PFM_MSG_END);
	} while (record->head.type != type);
	return record;
}
