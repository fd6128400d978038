/* ciphertext_length FILE PLUGIN: writes to FILE how long an encryption scheme's ciphertext is for
 * the message that is measured. SUPERCOP's api.h gives only a bound. */
#include "coins.h"
#include "plugin.h"

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    FILE *out = open_file(take_text(&args), "w");
    const plugin p = plugin_load(&args);
    buffers b = buffers_allocate(p.bytes, SPARE_BYTES);
    unsigned long long length = 0;
    coins_seed(0);
    if (p.keypair(b.of[PK], b.of[SK]) == 0 &&
        p.encrypt(b.of[CT], &length, b.of[SS], p.bytes[SS], b.of[PK]) == 0) {
        fprintf(out, "%llu", length);
    }
    buffers_free(&b);
    close_file(out);
    return 0;
}
