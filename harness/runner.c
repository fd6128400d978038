/* runner PLUGIN: serves calls of one plug-in over standard input and output.
 *
 * A message is its length, a code, and fields, each with its length; all numbers are 32-bit
 * little-endian. docs/architecture.md lists the requests and replies. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/loader.h"
#include "plugin.h"

enum { LIST_KERNELS = OPERATIONS, RUN_KERNEL };
enum { REPLY_RESULT, REPLY_MORE_COINS };
enum { MAX_FIELDS = 5, WORD = sizeof(uint32_t) };

typedef struct {
    const void *bytes;
    size_t length;
} span;

typedef struct {
    uint32_t code;
    size_t count;
    span fields[MAX_FIELDS];
    uint8_t *storage;
} message;

static FILE *replies;
static span coins;
static uint32_t *draws;
static size_t draw_count;

static uint32_t word_at(const void *bytes) {
    uint32_t word;
    memcpy(&word, bytes, WORD);
    return word;
}

static void add_field(message *m, const void *bytes, size_t length) {
    if (m->count == MAX_FIELDS) {
        die("too many fields in a message");
    }
    m->fields[m->count++] = (span){bytes, length};
}

/* Exits at the end of the input. */
static message receive(void) {
    uint32_t length;
    if (fread(&length, WORD, 1, stdin) != 1) {
        exit(0);
    }
    message m = {.storage = allocate(length)};
    if (length < WORD || fread(m.storage, 1, length, stdin) != length) {
        die("a request was cut short");
    }
    m.code = word_at(m.storage);
    for (size_t at = WORD; at < length; at += WORD + m.fields[m.count - 1].length) {
        if (length - at < WORD || word_at(m.storage + at) > length - at - WORD) {
            die("a field is longer than its request");
        }
        add_field(&m, m.storage + at + WORD, word_at(m.storage + at));
    }
    return m;
}

static void send_word(size_t value) {
    const uint32_t word = (uint32_t)value;
    fwrite(&word, WORD, 1, replies);
}

static void send_message(const message *m) {
    size_t length = WORD;
    for (size_t i = 0; i < m->count; i++) {
        length += WORD + m->fields[i].length;
    }
    send_word(length);
    send_word(m->code);
    for (size_t i = 0; i < m->count; i++) {
        send_word(m->fields[i].length);
        if (m->fields[i].length > 0) {
            fwrite(m->fields[i].bytes, 1, m->fields[i].length, replies);
        }
    }
    fflush(replies);
}

static void copy_field(void *to, size_t length, const message *m, size_t index) {
    if (index >= m->count || m->fields[index].length != length) {
        die("field %zu of a request should have %zu bytes", index, length);
    }
    memcpy(to, m->fields[index].bytes, length);
}

/* Serves the coins that came with the request, and asks the driver for any beyond them. */
int randombytes(uint8_t *out, size_t length) {
    uint32_t *grown = realloc(draws, (draw_count + 1) * WORD);
    if (grown == NULL) {
        die("out of memory");
    }
    draws = grown;
    draws[draw_count++] = (uint32_t)length;

    const size_t at_hand = length < coins.length ? length : coins.length;
    if (at_hand > 0) {
        memcpy(out, coins.bytes, at_hand);
        coins = (span){(const uint8_t *)coins.bytes + at_hand, coins.length - at_hand};
    }
    if (at_hand < length) {
        const uint32_t missing = (uint32_t)(length - at_hand);
        send_message(&(message){REPLY_MORE_COINS, 1, {{&missing, WORD}}, NULL});
        message answer = receive();
        copy_field(out + at_hand, missing, &answer, 0);
        free(answer.storage);
    }
    return 0;
}

void crypto_declassify(const void *value, unsigned long long length) {
    (void)value;
    (void)length;
}

static message result(const int32_t *status) {
    message reply = {.code = REPLY_RESULT};
    add_field(&reply, status, WORD);
    add_field(&reply, draws, draw_count * WORD);
    return reply;
}

/* The request holds the key, and then a message or a ciphertext of any length. */
static void serve_encryption(const plugin *p, const buffers *b, const message *request) {
    const bool opens = request->code == DEC;
    const field key = opens ? SK : PK;
    const span in = request->fields[2];
    const span before = request->fields[3];
    const size_t room = p->bytes[CT] + in.length + before.length + SPARE_BYTES;
    uint8_t *out = allocate(room);
    if (before.length > 0) {
        memcpy(out, before.bytes, before.length);
    }
    unsigned long long length = 0;
    copy_field(b->of[key], p->bytes[key], request, 1);
    const int32_t status =
        (opens ? p->open : p->encrypt)(out, &length, in.bytes, in.length, b->of[key]);

    message reply = result(&status);
    add_field(&reply, out, status != 0 ? 0 : length < room ? length : room);
    send_message(&reply);
    free(out);
}

static void serve_operation(const plugin *p, const buffers *b, const message *request) {
    const operation op = (operation)request->code;
    coins = request->fields[0];
    draw_count = 0;
    if (p->encrypt != NULL && op != KEYPAIR) {
        serve_encryption(p, b, request);
        return;
    }
    size_t next = 1;
    for (int f = 0; f < FIELDS; f++) {
        if (READS[op] >> f & 1) {
            copy_field(b->of[f], p->bytes[f], request, next++);
        } else {
            memset(b->of[f], 0, p->bytes[f]);
        }
    }
    for (int f = 0; f < FIELDS && next < request->count; f++) { /* outputs, filled beforehand */
        if (WRITES[op] >> f & 1) {
            copy_field(b->of[f], p->bytes[f], request, next++);
        }
    }
    const int32_t status = plugin_call(p, op, b);

    message reply = result(&status);
    for (int f = 0; f < FIELDS; f++) {
        if (WRITES[op] >> f & 1) {
            add_field(&reply, b->of[f], p->bytes[f]);
        }
    }
    send_message(&reply);
}

/* One reply for each kernel, and then an empty one. */
static void list_kernels(const plugin *p) {
    for (size_t i = 0; i < p->kernel_count; i++) {
        const kembench_kernel *k = &p->kernels[i];
        message reply = {.code = REPLY_RESULT};
        add_field(&reply, k->name, strlen(k->name));
        add_field(&reply, k->inputs, sizeof k->inputs);
        add_field(&reply, &k->output, sizeof k->output);
        add_field(&reply, &k->modulus, WORD);
        send_message(&reply);
    }
    send_message(&(message){.code = REPLY_RESULT});
}

static void run_kernel(const plugin *p, const message *request) {
    uint32_t index;
    copy_field(&index, WORD, request, 0);
    if (index >= p->kernel_count) {
        die("there is no kernel %u", index);
    }
    const kembench_kernel *k = &p->kernels[index];
    const size_t in_bytes = kernel_operand_count(k) * WORD;
    const size_t out_bytes = (size_t)k->output.count * WORD;
    void *operands = allocate(in_bytes);
    void *output = allocate(out_bytes);
    void *state = allocate(k->state_bytes);
    copy_field(operands, in_bytes, request, 1);
    k->load(state, operands);
    k->run(state);
    k->store(output, state);
    send_message(&(message){REPLY_RESULT, 1, {{output, out_bytes}}, NULL});
    free(operands);
    free(output);
    free(state);
}

int main(int argc, char **argv) {
    (void)argc;
    /* Whatever the plug-in prints must stay out of the replies. */
    const int channel = dup(STDOUT_FILENO);
    replies = channel < 0 ? NULL : fdopen(channel, "wb");
    if (replies == NULL || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        die("cannot set up the reply channel");
    }
    arguments args = {argv + 1};
    const plugin p = plugin_load(&args);
    const buffers b = buffers_allocate(p.bytes, SPARE_BYTES);
    send_message(&(message){.code = REPLY_RESULT});

    for (;;) {
        message request = receive();
        if (request.code < OPERATIONS) {
            serve_operation(&p, &b, &request);
        } else if (request.code == LIST_KERNELS) {
            list_kernels(&p);
        } else if (request.code == RUN_KERNEL) {
            run_kernel(&p, &request);
        } else {
            die("unknown request %u", request.code);
        }
        free(request.storage);
    }
}
