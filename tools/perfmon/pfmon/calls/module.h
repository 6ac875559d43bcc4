/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFMON_TRIGGER_MODULE_H
#define PFMON_TRIGGER_MODULE_H

#include "symbols/image.h"
#include "symbols/name_list.h"
#include "symbols/names.h"

struct module_header {
	unsigned int word_size;		/* 0 if the file cannot be read */
	uint64_t entry;
	uint64_t begin, end;		/* of its segments; these three without the bias */
	bool is_go;
};

enum reach {
	IMPORTED,	/* undefined dynamic symbols */
	EXPORTED,	/* defined ones */
	INTERNAL,	/* the full table, from the debug file if need be */
	NR_REACHES
};

/* An ELF file that a process has loaded. It is opened when it is first needed. */
struct module {
	const char *path;
	const char *source;		/* a name by which we reach it */
	const char *symbol_path;	/* NULL unless its symbols are elsewhere */
	struct pfm_rec_file identity;
	uint64_t bias;			/* what loading added to its addresses */
	uint64_t mapped_at;		/* an address in it */
	bool is_fresh;			/* the loader has only begun to map it */
	bool may_go;			/* it came with dlopen() */

	struct module_header header;	/* for module_header() */
	struct Dwfl *dwfl;
	struct Dwfl_Module *file;
	struct name_list names[NR_REACHES];	/* from the first search until it is closed */
	struct module *symbols;			/* likewise: the file at @symbol_path */
};

/* Answers are remembered by the addresses of these strings, which must last. */
struct query {
	const char *name;
	const char *version;		/* NULL for the default */
	bool data, may_be_pattern;
	bool loosely;			/* whatever could have been meant */
};

struct definition {
	const char *name;		/* as its language writes it; this lasts */
	uint64_t address, size;		/* without the bias */
	bool indirect;			/* an IFUNC: @address is its resolver */
	bool is_function;		/* and not just a label */
};

/* The symbols that match best, one for each address. They last for good. */
struct definitions {
	struct definition *list;
	size_t count;
	enum match match;
};

struct definitions module_find(struct module *module, const struct query *query, enum reach reach);

struct module_header module_header(struct module *module);
/* Set its bias, given that its code at @offset is at @address. False if it has none there. */
bool module_place(struct module *module, uint64_t offset, uint64_t address);

/* A word that the loader fills in, and what the file has there */
struct slot {
	uint64_t address, initial;
};

/*
 * The slots for the symbol @name; or if that is NULL, those that take the result
 * of the module's own @resolver, which is without the bias. The caller
 * frees them.
 */
size_t module_slots(struct module *module, const char *name, uint64_t resolver,
		    struct slot **slots);

void module_close(struct module *module);

#endif /* PFMON_TRIGGER_MODULE_H */
