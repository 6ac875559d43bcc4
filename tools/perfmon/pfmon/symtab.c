// SPDX-License-Identifier: GPL-2.0
/*
 * Symbol tables, sorted so that an address is found by bisection. elfutils
 * finds the symbols, in a separate debug file if need be.
 */
#include <ctype.h>

#include <elfutils/libdwfl.h>

#include "symtab.h"
#include "table.h"
#include "util.h"

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* Of aliases, people know the exported one, without underscores. */
static void add_symbol(struct symtab *table, struct symbol symbol, const char *name, bool local)
{
	symbol.name = must(strndup(name, strcspn(name, "@")));
	symbol.rank = !symbol.sized << 20 | local << 16 | strspn(name, "_") << 8 |
		      MIN(strlen(symbol.name), 255);
	*array_add(table->symbols, table->nr_symbols) = symbol;
}

static void read_segments(struct symtab *table, Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			*array_add(table->segments, table->nr_segments) = (struct segment){
				header.p_offset, header.p_filesz, header.p_vaddr,
			};
}

static void read_symbols(struct symtab *table, Dwfl_Module *module)
{
	for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
		GElf_Word index;
		GElf_Shdr section;
		GElf_Addr start;
		GElf_Sym sym;
		const char *name;
		Elf *elf;

		name = dwfl_module_getsym_info(module, i, &sym, &start, &index, &elf, NULL);
		if (!name || !*name || !gelf_getshdr(elf_getscn(elf, index), &section) ||
		    !(section.sh_flags & SHF_EXECINSTR))
			continue;
		add_symbol(table, (struct symbol){
			.start = start,
			.end = sym.st_size ? start + sym.st_size :
					     section.sh_addr + section.sh_size,
			.sized = sym.st_size,
		}, name, GELF_ST_BIND(sym.st_info) == STB_LOCAL);
	}
}

Dwfl_Module *symtab_open(const char *path, Dwfl **dwfl)
{
	static const Dwfl_Callbacks callbacks = {
		/* The standard search can wait on a server, and the task on us. */
		.find_debuginfo = dwfl_build_id_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	Dwfl_Module *module;

	*dwfl = must(dwfl_begin(&callbacks));
	/* With no bias, so that addresses are the file's own. */
	module = dwfl_report_elf(*dwfl, path, path, -1, 0, true);
	dwfl_report_end(*dwfl, NULL, NULL);
	return module;
}

bool symtab_read_elf(struct symtab *table, const char *path, bool segments, bool symbols)
{
	Dwfl *dwfl;
	Dwfl_Module *module = symtab_open(path, &dwfl);
	GElf_Addr bias;

	if (module && segments)
		read_segments(table, dwfl_module_getelf(module, &bias));
	if (module && symbols)
		read_symbols(table, module);
	dwfl_end(dwfl);
	return module;
}

/* Lines of "ADDRESS TYPE NAME [MODULE]", as in System.map and /proc/kallsyms */
bool symtab_read_map(struct symtab *table, const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size;

	if (!file)
		return false;
	while (getline(&line, &size, file) > 0) {
		struct symbol symbol = { .end = UINT64_MAX };
		char *rest, *type, *name, *owner;

		symbol.start = strtoull(line, &rest, 16);
		type = strtok(rest, " \t\r\n");
		name = strtok(NULL, " \t\r\n");
		owner = strtok(NULL, "[] \t\r\n");
		if (!symbol.start || !name || !strchr("tTwW", *type))
			continue;
		symbol.owner = owner ? table_intern(owner) : NULL;
		add_symbol(table, symbol, name, islower(*type));
	}
	free(line);
	fclose(file);
	return true;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: a->rank - b->rank ?: strcmp(a->name, b->name);
}

/* Drop aliases, and labels inside a function. A symbol with no size ends at the next. */
void symtab_sort(struct symtab *table)
{
	struct symbol *kept = NULL;

	if (!table->nr_symbols)
		return;
	qsort(table->symbols, table->nr_symbols, sizeof(*kept), compare_symbols);
	for (size_t i = 0; i < table->nr_symbols; i++) {
		struct symbol *symbol = &table->symbols[i];

		if (kept && (symbol->start == kept->start ||
			     (kept->sized && symbol->start < kept->end))) {
			free(symbol->name);
			continue;
		}
		if (kept)
			kept->end = MIN(kept->end, symbol->start);
		kept = kept ? kept + 1 : table->symbols;
		*kept = *symbol;
	}
	table->nr_symbols = kept + 1 - table->symbols;
}

uint64_t symtab_address(const struct symtab *table, uint64_t offset)
{
	for (size_t i = 0; i < table->nr_segments; i++)
		if (offset - table->segments[i].offset < table->segments[i].size)
			return offset - table->segments[i].offset + table->segments[i].address;
	return offset;
}

static int compare_address(const void *key, const void *element)
{
	const struct symbol *symbol = element;
	const uint64_t *address = key;

	return *address < symbol->start ? -1 : *address >= symbol->end;
}

const struct symbol *symtab_find(const struct symtab *table, uint64_t address)
{
	if (!table->nr_symbols)
		return NULL;
	return bsearch(&address, table->symbols, table->nr_symbols, sizeof(*table->symbols),
		       compare_address);
}

char *symbol_demangle(const struct symbol *symbol)
{
	/* It would also take the C function "f" for the type "float". */
	bool mangled = !strncmp(symbol->name, "_Z", 2);

	return (mangled ? __cxa_demangle(symbol->name, NULL, NULL, NULL) : NULL) ?:
	       xstrdup(symbol->name);
}
