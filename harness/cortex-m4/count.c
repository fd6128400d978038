/* count SEED CALLS: prints the instructions, stack and coins of each operation as a line of JSON.
 *
 * Under QEMU's `-icount shift=0` an instruction takes 1 ns, so the board's 25 MHz timer steps once
 * in 40 instructions. It has 32 bits, where SysTick's 24 would wrap within a slow operation. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "coins.h"
#include "common/loader.h"
#include "plugin.h"

enum { STEP = 40, MAX_CALLS = 64, PAINT = 0x5A3CC3A5, SLACK = 8, COINS_AHEAD = 1 << 14 };

typedef struct {
    uint32_t control, value, reload;
} timer;

extern volatile timer board_timer; /* counts down */
extern volatile uint32_t board_stack[];

typedef struct {
    uint32_t steps[MAX_CALLS];
    size_t stack;
    uint64_t coins;
} figures;

static void start_timer(void) {
    enum { INSTRUCTIONS = 100000 };
    board_timer.reload = board_timer.value = UINT32_MAX;
    board_timer.control = 1;
    uint32_t left = INSTRUCTIONS / 2;
    const uint32_t start = board_timer.value;
    __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(left) : : "cc", "memory");
    const uint32_t steps = start - board_timer.value;
    if (steps < INSTRUCTIONS / STEP || steps > INSTRUCTIONS / STEP + 1) {
        die("the timer stepped %lu times in %d instructions", (unsigned long)steps, INSTRUCTIONS);
    }
}

static void fail(const char *what) {
    fprintf(stderr, "%s\n", what);
    _Exit(1);
}

/* The stack below this frame is painted before the call, and searched after it. */
static __attribute__((noinline)) void measure(const plugin *p, operation op, const buffers *b,
                                              figures *out, size_t call) {
    static size_t painted; /* words at the far end that still hold the paint */
    volatile uint32_t *top = NULL;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    const size_t words = (size_t)(top - board_stack);
    for (size_t i = painted; i < words; i++) {
        board_stack[i] = PAINT;
    }
    const uint32_t start = board_timer.value;
    const int status = plugin_call(p, op, b);
    out->steps[call] = start - board_timer.value;
    for (painted = 0; painted < words && board_stack[painted] == PAINT;) {
        painted++;
    }
    if (status != 0) {
        fail("an operation returned an error for valid input");
    }
    if (painted < SLACK) {
        die("the stack is deeper than the %u bytes that can be measured", 4 * words);
    }
    const size_t depth = 4 * (words - painted);
    out->stack = depth > out->stack ? depth : out->stack;
    out->coins = coins_drawn() > out->coins ? coins_drawn() : out->coins;
    /* The harness's own calls until the next measurement stay within this. */
    painted = painted > 1024 ? painted - 1024 : 0;
}

int main(int argc, char **argv) {
    (void)argc;
    static figures of[OPERATIONS];
    arguments args = {argv + 1};
    uint64_t seed = take_number(&args);
    const uint64_t calls = take_number(&args);
    if (calls > MAX_CALLS) {
        die("at most %d calls", MAX_CALLS);
    }
    const plugin p = plugin_load(&args);
    const buffers b = buffers_allocate(p.bytes, SPARE_BYTES);
    const buffers receiver = {{b.of[PK], b.of[SK], b.of[CT], allocate(p.bytes[SS] + SPARE_BYTES)}};
    const size_t harness_heap = mallinfo().arena;
    start_timer();

    /* A first draw makes the coins of every call ready beforehand. */
    randombytes(b.of[PK], COINS_AHEAD);
    for (size_t call = 0; call < calls; call++) {
        for (operation op = KEYPAIR; op < OPERATIONS; op++) {
            for (size_t i = 0; op == DEC && i < p.bytes[SS]; i++) {
                receiver.of[SS][i] = (uint8_t)~b.of[SS][i];
            }
            coins_seed(next_random(&seed));
            measure(&p, op, op == DEC ? &receiver : &b, &of[op], call);
        }
        if (memcmp(receiver.of[SS], b.of[SS], p.bytes[SS]) != 0) {
            fail("the two shared secrets differ");
        }
    }

    const size_t heap = mallinfo().arena - harness_heap;
    printf("\n{\"heap\": %u", heap);
    for (operation op = KEYPAIR; op < OPERATIONS; op++) {
        printf(", \"%s\": {\"stack\": %u, \"coins\": %lu, \"readings\": [", OPERATION_NAMES[op],
               of[op].stack, (unsigned long)of[op].coins);
        for (size_t call = 0; call < calls; call++) {
            printf("%s%.0f", call > 0 ? ", " : "", (double)of[op].steps[call] * (double)STEP);
        }
        printf("]}");
    }
    printf("}\n");
    return 0;
}
