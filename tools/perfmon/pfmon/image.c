// SPDX-License-Identifier: GPL-2.0
/*
 * The files that code was mapped from.
 */
#include <elf.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "image.h"
#include "output.h"

#define VDSO "[vdso]"

enum { ID_PATH, ID_DEVICE, ID_INODE, ID_SECONDS, ID_NANOSECONDS, ID_WORDS };

struct image {
	const char *path;
	uint64_t id[ID_WORDS];
	bool loaded;
	struct symtab table;
};

static struct table images;
static struct image kernel = { .path = "kernel" };
static const char *first_program;

/* A build can put one program after another at the same path. */
static void identify(const char *path, uint64_t *id)
{
	struct stat status;

	if (*path != '/' || stat(path, &status) || !S_ISREG(status.st_mode))
		status = (struct stat){};
	id[ID_PATH] = (uintptr_t)path;
	id[ID_DEVICE] = status.st_dev;
	id[ID_INODE] = status.st_ino;
	id[ID_SECONDS] = status.st_mtim.tv_sec;
	id[ID_NANOSECONDS] = status.st_mtim.tv_nsec;
}

struct image *image_get(const char *path, uint64_t start)
{
	uint64_t id[ID_WORDS];
	struct image *image;

	if (!strcmp(path, VDSO) && start <= UINT32_MAX)
		path = "[vdso32]";
	path = table_intern(path);
	identify(path, id);
	image = table_get(&images, id, ID_WORDS, sizeof(*image));
	image->path = path;
	memcpy(image->id, id, sizeof(id));
	return image;
}

static void finish_loading(struct image *image)
{
	image->loaded = true;
	symtab_sort(&image->table);
	for (size_t i = 0; opt.print_syms && i < image->table.nr_symbols; i++) {
		const struct symbol *symbol = &image->table.symbols[i];
		char *text = location_text(&(struct location){ image, symbol, 0 }, false);

		fprintf(output_remarks(), "0x%016" PRIx64 " 0x%016" PRIx64 " ", symbol->start,
			symbol->end);
		text_print(output_remarks(), text);
		fputc('\n', output_remarks());
		free(text);
	}
}

/* Every 64-bit process has the same one as ours. Its section headers come last. */
static void read_vdso(struct symtab *table)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size = header ? header->e_shoff + header->e_shnum * header->e_shentsize : 0;
	int fd = memfd_create(VDSO, MFD_CLOEXEC);
	char *path = xasprintf("/proc/self/fd/%d", fd);

	if (write(fd, header, size) > 0)
		symtab_read_elf(table, path, true, true);
	free(path);
	close(fd);
}

static void load(struct image *image)
{
	bool replaced = opt.symbol_file && image->path == first_program;
	uint64_t id[ID_WORDS];

	identify(image->path, id);
	if (!strcmp(image->path, VDSO))
		read_vdso(&image->table);
	else if (id[ID_INODE] && !memcmp(id, image->id, sizeof(id)))
		symtab_read_elf(&image->table, image->path, true, !replaced);
	else if (*image->path == '/' && image->path[1] != '/')
		warning("no symbols for %s, which has gone or changed", image->path);
	if (replaced)
		symtab_read_elf(&image->table, opt.symbol_file, false, true);
	finish_loading(image);
}

static void load_kernel(void)
{
	const char *path = opt.sysmap_file ?: "/proc/kallsyms";

	if (opt.symbol_file && opt.system_wide) {
		path = opt.symbol_file;
		symtab_read_elf(&kernel.table, path, false, true);
	} else if (!symtab_read_map(&kernel.table, path) && opt.sysmap_file) {
		die_usage("cannot read --sysmap-file %s: %m", path);
	}
	if (!kernel.table.nr_symbols)
		warning("no kernel symbols: %s shows no addresses", path);
	finish_loading(&kernel);
}

void images_init(void)
{
	if (opt.symbol_file && !symtab_read_elf(NULL, opt.symbol_file, false, false))
		die_usage("--symbol-file %s is not a readable ELF file", opt.symbol_file);
	if (opt.sysmap_file)
		load_kernel();
}

void images_note_program(const char *path)
{
	first_program = first_program ?: table_intern(path);
}

bool images_is_first_program(const char *path)
{
	return table_intern(path) == first_program;
}

static struct location locate(struct image *image, uint64_t address)
{
	return (struct location){ image, symtab_find(&image->table, address), address };
}

struct location image_locate(struct image *image, uint64_t offset)
{
	if (!image->loaded)
		load(image);
	return locate(image, symtab_address(&image->table, offset));
}

struct location image_locate_kernel(uint64_t address)
{
	if (!kernel.loaded)
		load_kernel();
	return locate(&kernel, address);
}

const char *location_module(const struct location *location)
{
	if (location->symbol && location->symbol->owner)
		return location->symbol->owner;
	return location->image ? basename(location->image->path) : NULL;
}

char *location_text(const struct location *location, bool with_offset)
{
	const char *module = location_module(location);
	char *name, *text;

	if (!module)
		return xasprintf("0x%" PRIx64, location->address);
	if (!location->symbol && with_offset)
		return xasprintf("0x%" PRIx64 "<%s>", location->address, module);
	if (!location->symbol)
		return xasprintf("[unknown]<%s>", module);

	name = symbol_demangle(location->symbol);
	if (with_offset && location->address != location->symbol->start)
		text = xasprintf("%s+0x%" PRIx64 "<%s>", name,
				 location->address - location->symbol->start, module);
	else
		text = xasprintf("%s<%s>", name, module);
	free(name);
	return text;
}
