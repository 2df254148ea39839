#include "model/plugin_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/text.h"

#define MAX_BYTES (256L << 20)
#define MAX_SEGMENTS 64
#define REMEDY "build it on this machine with cc -shared -fPIC"

struct segments {
    size_t count;
    ElfW(Phdr) at[MAX_SEGMENTS];
};

struct copy_name {
    char text[32];
};

static struct copy_name name_of(int copy)
{
    struct copy_name name;

    ds_text_format(name.text, sizeof name.text, "/proc/self/fd/%d", copy);
    return name;
}

static bool copy_from(struct ds_plugin_file *file, int source, struct ds_error *error)
{
    ssize_t sent = 0;

    if (fstat(source, &file->status) != 0 || !S_ISREG(file->status.st_mode) ||
        file->status.st_size > MAX_BYTES)
        return DS_FAIL(error, "it is no plain file of at most %ld MB", MAX_BYTES >> 20);

    file->copy = memfd_create("dynsub-plugin", MFD_CLOEXEC);
    for (off_t left = file->status.st_size; file->copy >= 0 && left > 0; left -= sent) {
        sent = sendfile(file->copy, source, NULL, (size_t)left);
        if (sent <= 0)
            return DS_FAIL(error, "cannot read it: %s", sent ? strerror(errno) : "it has shrunk");
    }
    return file->copy >= 0 || DS_FAIL(error, "cannot copy it into memory: %s", strerror(errno));
}

static bool make_copy(struct ds_plugin_file *file, struct ds_error *error)
{
    int source = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (source < 0)
        return DS_FAIL(error, "cannot open it: %s", strerror(errno));

    bool copied = copy_from(file, source, error);

    close(source);
    return copied;
}

/* The dynamic linker would crash on a file that is cut short. */
static bool read_segments(const struct ds_plugin_file *file, struct segments *segments,
                          struct ds_error *error)
{
    size_t size = (size_t)file->status.st_size;
    ElfW(Ehdr) header;

    if (pread(file->copy, &header, sizeof header, 0) != (ssize_t)sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_DYN ||
        header.e_phentsize != sizeof *segments->at || header.e_phnum > MAX_SEGMENTS)
        return DS_FAIL(error, "it is no shared object for this machine; " REMEDY);

    size_t bytes = header.e_phnum * sizeof *segments->at;
    bool whole = pread(file->copy, segments->at, bytes, (off_t)header.e_phoff) == (ssize_t)bytes;

    segments->count = header.e_phnum;
    for (size_t i = 0; whole && i < segments->count; i++) {
        const ElfW(Phdr) *segment = &segments->at[i];

        if (segment->p_type == PT_TLS)
            return DS_FAIL(error, "it has thread-local variables, which the loop would have to "
                                  "allocate; use local ones");
        whole = segment->p_offset <= size && segment->p_filesz <= size - segment->p_offset;
    }
    return whole || DS_FAIL(error, "it is cut short; " REMEDY);
}

static bool bind_now(struct ds_plugin_file *file, struct ds_error *error)
{
    struct copy_name name = name_of(file->copy);

    file->handle = dlopen(name.text, RTLD_NOW | RTLD_LOCAL);
    if (file->handle)
        return true;

    const char *cause = dlerror();

    if (cause && ds_text_starts(cause, name.text))
        cause += strlen(name.text) + strlen(": ");
    return DS_FAIL(error, "cannot load it: %s; " REMEDY ", and link it with all that it calls",
                   cause ? cause : "no cause is given");
}

/* For a daemon without the right to lock its memory, which would do this too. */
static void prefault(const struct ds_plugin_file *file, const struct segments *segments)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct link_map *map = NULL;

    if (dlinfo(file->handle, RTLD_DI_LINKMAP, (void *)&map) != 0)
        return;

    for (size_t i = 0; i < segments->count; i++) {
        const ElfW(Phdr) *segment = &segments->at[i];
        size_t lead = segment->p_vaddr % page;
        char *base = (char *)map->l_ld - ((ElfW(Addr))map->l_ld - map->l_addr);

        if (segment->p_type == PT_LOAD)
            madvise(base + segment->p_vaddr - lead, segment->p_memsz + lead, MADV_POPULATE_READ);
    }
}

bool ds_plugin_file_open(struct ds_plugin_file *file, const char *path, struct ds_error *error)
{
    struct segments segments;

    *file = (struct ds_plugin_file){.copy = -1};
    ds_text_copy(file->path, sizeof file->path, path);
    if (make_copy(file, error) && read_segments(file, &segments, error) && bind_now(file, error)) {
        prefault(file, &segments);
        return true;
    }
    if (file->copy >= 0)
        close(file->copy);
    return false;
}

/* C++ can make an object stay. It then keeps its name, which would be taken for the next one's. */
void ds_plugin_file_close(struct ds_plugin_file *file)
{
    dlclose(file->handle);
    if (!dlopen(name_of(file->copy).text, RTLD_NOW | RTLD_NOLOAD))
        close(file->copy);
}

bool ds_plugin_file_is_stale(const struct ds_plugin_file *file)
{
    const struct stat *then = &file->status;
    struct stat now;

    return stat(file->path, &now) == 0 &&
           (now.st_ino != then->st_ino || now.st_size != then->st_size ||
            now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}
