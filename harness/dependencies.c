/* dependencies FILE PLUGIN: writes to FILE the paths of the process's libraries, each ended by a
 * zero byte. It does so before the plug-in is loaded, after that, and after a round trip, in which
 * the plug-in may open more. An empty path ends each list. */
#include <link.h>
#include <string.h>

#include "coins.h"
#include "plugin.h"

static int write_path(struct dl_phdr_info *library, size_t size, void *out) {
    (void)size;
    if (library->dlpi_name[0] != '\0') {
        fwrite(library->dlpi_name, 1, strlen(library->dlpi_name) + 1, out);
    }
    return 0;
}

static void write_list(FILE *out) {
    dl_iterate_phdr(write_path, out);
    fputc('\0', out);
    fflush(out); /* the plug-in may crash next */
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    FILE *out = open_file(take_text(&args), "wb");
    write_list(out);
    const plugin subject = plugin_load(&args);
    write_list(out);
    buffers data = buffers_allocate(subject.bytes, SPARE_BYTES);
    coins_seed(0);
    (void)plugin_round_trip(&subject, &data); /* the stages report what is wrong with it */
    write_list(out);
    buffers_free(&data);
    close_file(out);
    return 0;
}
