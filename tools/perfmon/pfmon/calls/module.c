// SPDX-License-Identifier: GPL-2.0
/*
 * Finding a symbol by name. A profile needs one name for each address; a
 * trigger needs every alias and version, and variables too.
 */
#include <unistd.h>

#include <elfutils/libdwfl.h>

#include "calls/module.h"
#include "symbols/demangle.h"
#include "util/table.h"
#include "util/util.h"

#define VERSION_HIDDEN	0x8000

struct search {
	const struct query *query;
	struct typed_name name;
	struct definitions best;
	int rank;		/* of @best; higher is better */
	size_t position;	/* in the list of names */
};

static Elf *module_elf(struct module *module)
{
	GElf_Addr bias;

	if (!module->dwfl)
		module->file = symtab_open(module->source, &module->dwfl);
	return module->file ? dwfl_module_getelf(module->file, &bias) : NULL;
}

void module_close(struct module *module)
{
	dwfl_end(module->dwfl);
	module->dwfl = NULL;
	for (enum reach reach = 0; reach < NR_REACHES; reach++)
		name_list_clear(&module->names[reach]);
	if (module->symbols)
		module_close(module->symbols);
	free(module->symbols);
	module->symbols = NULL;
}

struct section {
	Elf_Scn *scn;
	GElf_Shdr header;
	Elf_Data *data;
};

/* Step to the next section of @type. A zeroed @section is before the first. */
static bool next_section(Elf *elf, GElf_Word type, struct section *section)
{
	while ((section->scn = elf_nextscn(elf, section->scn))) {
		if (gelf_getshdr(section->scn, &section->header) &&
		    section->header.sh_type == type) {
			section->data = elf_getdata(section->scn, NULL);
			return true;
		}
	}
	return false;
}

static enum match match_symbol(const struct search *search, const char *name)
{
	if (!search->query->loosely)
		return name_match(&search->name, name);
	return name_is_near(&search->name, name) ? MATCHES_PATTERN : NO_MATCH;
}

/* @hidden marks a version that only old programs are bound to. */
static void consider(struct search *search, const char *name, const GElf_Sym *sym,
		     const char *version, bool hidden)
{
	int type = GELF_ST_TYPE(sym->st_info), rank;
	const struct query *query = search->query;
	bool code = type == STT_FUNC || type == STT_GNU_IFUNC;
	bool of_kind = query->data ? type == STT_OBJECT : code;
	enum match match = name && (of_kind || type == STT_NOTYPE) ? match_symbol(search, name) :
			   NO_MATCH;
	char *plain;

	if (!match || (query->version && (!version || strcmp(version, query->version))))
		return;
	if (match == MATCHES_PATTERN && (!of_kind || (hidden && !query->version)))
		return;

	rank = 4 * match;
	if (match == MATCHES_IN_FULL)
		rank += 2 * (GELF_ST_BIND(sym->st_info) != STB_LOCAL);
	rank += !hidden;
	if (rank < search->rank)
		return;
	search->best.count *= rank == search->rank;
	search->best.match = match;
	search->rank = rank;

	plain = demangle(name);
	*array_add(search->best.list, search->best.count) = (struct definition){
		table_intern(plain), sym->st_value, sym->st_size, type == STT_GNU_IFUNC, code,
	};
	free(plain);
}

static const char *version_name(Elf *elf, unsigned int index)
{
	struct section versions = {};
	GElf_Verdaux name;
	GElf_Verdef def;

	if (!next_section(elf, SHT_GNU_verdef, &versions))
		return NULL;
	for (size_t at = 0; gelf_getverdef(versions.data, at, &def); at += def.vd_next) {
		if (def.vd_ndx == index && gelf_getverdaux(versions.data, at + def.vd_aux, &name))
			return elf_strptr(elf, versions.header.sh_link, name.vda_name);
		if (!def.vd_next)
			break;
	}
	return NULL;
}

/* The number of the next symbol that could match, or -1 */
static int next_candidate(struct search *search, const struct name_list *names)
{
	bool has_word = search->name.word_is_in_symbol && !search->query->loosely;

	return name_list_next(names, has_word ? search->name.word : "", &search->position);
}

static const char *dynamic_symbol(Elf *elf, const struct section *symbols, int number,
				  GElf_Sym *sym)
{
	return gelf_getsym(symbols->data, number, sym) ?
	       elf_strptr(elf, symbols->header.sh_link, sym->st_name) ?: "" : NULL;
}

static void list_dynamic(struct module *module, const struct section *symbols)
{
	Elf *elf = module_elf(module);
	const char *name;
	GElf_Sym sym;

	for (int i = 1; (name = dynamic_symbol(elf, symbols, i, &sym)); i++)
		name_list_add(&module->names[sym.st_shndx == SHN_UNDEF ? IMPORTED : EXPORTED], name,
			      i);
}

static void search_dynamic(struct search *search, struct module *module, enum reach reach)
{
	struct section symbols = {}, versions = {};
	Elf *elf = module_elf(module);
	GElf_Sym sym;

	if (!next_section(elf, SHT_DYNSYM, &symbols))
		return;
	next_section(elf, SHT_GNU_versym, &versions);
	if (!module->names[IMPORTED].count && !module->names[EXPORTED].count)
		list_dynamic(module, &symbols);

	for (int i; (i = next_candidate(search, &module->names[reach])) >= 0;) {
		GElf_Versym version = 0;

		gelf_getversym(versions.data, i, &version);
		consider(search, dynamic_symbol(elf, &symbols, i, &sym), &sym,
			 search->query->version ? version_name(elf, version & ~VERSION_HIDDEN) :
						  NULL,
			 version & VERSION_HIDDEN);
	}
}

/* NULL unless it is defined */
static const char *full_symbol(struct module *module, int number, GElf_Sym *sym)
{
	GElf_Word section;
	GElf_Addr address;
	const char *name = dwfl_module_getsym_info(module->file, number, sym, &address, &section,
						   NULL, NULL);

	return name && section != SHN_UNDEF ? name : NULL;
}

static void list_full(struct module *module)
{
	for (int i = 1, count = dwfl_module_getsymtab(module->file); i < count; i++) {
		const char *name = full_symbol(module, i, &(GElf_Sym){});

		if (name)
			name_list_add(&module->names[INTERNAL], name, i);
	}
}

/* Here a version is part of the name. */
static void search_full(struct search *search, struct module *module)
{
	if (!module->names[INTERNAL].count)
		list_full(module);

	for (int i; (i = next_candidate(search, &module->names[INTERNAL])) >= 0;) {
		GElf_Sym sym;
		const char *name = full_symbol(module, i, &sym), *mark = strrchr(name, '@');
		char *stem = mark ? must(strndup(name, strcspn(name, "@"))) : NULL;

		consider(search, stem ?: name, &sym, mark ? mark + 1 : NULL,
			 mark && mark == strchr(name, '@'));
		free(stem);
	}
}

/* Of aliases, people know the one with the fewest underscores. */
static int compare_definitions(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;

	return COMPARE(a->address, b->address) ?:
	       COMPARE(strspn(a->name, "_"), strspn(b->name, "_")) ?:
	       COMPARE(strlen(a->name), strlen(b->name)) ?: strcmp(a->name, b->name);
}

static void drop_aliases(struct definitions *found)
{
	size_t kept = 1;

	qsort(found->list, found->count, sizeof(*found->list), compare_definitions);
	for (size_t i = 1; i < found->count; i++)
		if (found->list[i].address != found->list[kept - 1].address)
			found->list[kept++] = found->list[i];
	found->count = kept;
}

static struct definitions search_file(struct module *module, const struct query *query,
				      enum reach reach)
{
	struct search search = { query, name_prepare(query->name, query->may_be_pattern) };

	if (reach == INTERNAL)
		search_full(&search, module);
	else
		search_dynamic(&search, module, reach);
	if (search.best.count && !query->loosely)
		drop_aliases(&search.best);
	name_release(&search.name);
	return search.best;
}

/* A build can put one program after another at the same path. */
static void *answer_for(struct table *answers, const struct module *module, uint64_t question[3],
			size_t size)
{
	const struct pfm_rec_file *file = &module->identity;

	return table_get(answers, (uint64_t[]){
		(uintptr_t)module->path, file->inode, file->size, file->mtime,
		question[0], question[1], question[2],
	}, 7, size);
}

struct definitions module_find(struct module *module, const struct query *query, enum reach reach)
{
	static struct table answers;
	uint64_t kind = reach << 3 | query->data << 2 | query->may_be_pattern << 1 | query->loosely;
	struct answer {
		bool known;
		struct definitions found;
	} *answer;

	if (reach == INTERNAL && module->symbol_path) {
		module->symbols = module->symbols ?: xcalloc(1, sizeof(*module->symbols));
		module->symbols->path = module->symbol_path;
		module->symbols->source = module->symbol_path;
		return module_find(module->symbols, query, reach);
	}

	answer = answer_for(&answers, module, (uint64_t[]){
		(uintptr_t)query->name, (uintptr_t)query->version, kind,
	}, sizeof(*answer));
	if (!answer->known && module_elf(module))
		*answer = (struct answer){ true, search_file(module, query, reach) };
	return answer->found;
}

static struct module_header read_header(Elf *elf)
{
	struct module_header result = { .begin = UINT64_MAX };
	GElf_Phdr segment;
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return (struct module_header){};
	result.word_size = gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT);
	result.entry = header.e_entry;
	result.is_go = elf_file_has(elf, ".go.buildinfo");
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD) {
			result.begin = MIN(result.begin, segment.p_vaddr);
			result.end = segment.p_vaddr + segment.p_memsz;
		}
	}
	return result;
}

struct module_header module_header(struct module *module)
{
	if (!module->header.word_size)
		module->header = read_header(module_elf(module));
	return module->header;
}

bool module_place(struct module *module, uint64_t offset, uint64_t address)
{
	Elf *elf = module_elf(module);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    offset >= segment.p_offset - segment.p_offset % getpagesize() &&
		    offset < segment.p_offset + segment.p_filesz) {
			module->bias = address - offset + segment.p_offset - segment.p_vaddr;
			return true;
		}
	}
	return false;
}

static uint64_t initial_word(Elf *elf, uint64_t address)
{
	size_t word_size = gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT), size;
	const char *bytes = elf_rawfile(elf, &size);
	GElf_Phdr segment;
	uint64_t word = 0;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t offset = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && offset < segment.p_filesz &&
		    segment.p_offset + offset <= size - word_size)
			memcpy(&word, bytes + segment.p_offset + offset, word_size);
	}
	return word;
}

static bool has_dynamic_symbol(struct module *module, const char *name)
{
	const struct query query = { name };

	return module_find(module, &query, IMPORTED).count ||
	       module_find(module, &query, EXPORTED).count;
}

static bool is_named(Elf *elf, const struct section *symbols, int number,
		     const struct typed_name *name)
{
	return name_match(name, dynamic_symbol(elf, symbols, number, &(GElf_Sym){}) ?: "") ==
	       MATCHES_IN_FULL;
}

size_t module_slots(struct module *module, const char *name, uint64_t resolver,
		    struct slot **slots)
{
	Elf *elf = module_elf(module);
	bool wide = gelf_getclass(elf) == ELFCLASS64;
	unsigned int indirect = wide ? R_X86_64_IRELATIVE : R_386_IRELATIVE;
	struct section section = {}, symbols = {};
	struct typed_name typed;
	size_t count = 0;
	GElf_Rela entry;

	*slots = NULL;
	if (name && !has_dynamic_symbol(module, name))
		return 0;
	typed = name_prepare(name ?: "", false);
	next_section(elf, SHT_DYNSYM, &symbols);
	while (next_section(elf, wide ? SHT_RELA : SHT_REL, &section)) {
		for (int i = 0; elf_file_relocation(section.data, i, &entry); i++) {
			size_t index = GELF_R_SYM(entry.r_info);
			bool wanted;

			if (name)
				wanted = index && is_named(elf, &symbols, index, &typed);
			else	/* i386 keeps the addend in the slot itself. */
				wanted = GELF_R_TYPE(entry.r_info) == indirect &&
					 (wide ? (uint64_t)entry.r_addend :
						 initial_word(elf, entry.r_offset)) == resolver;
			if (wanted)
				*array_add(*slots, count) = (struct slot){
					entry.r_offset + module->bias,
					initial_word(elf, entry.r_offset),
				};
		}
	}
	name_release(&typed);
	return count;
}
