/* The routines offered to `bench` and `kat`. A sparse operand is given by its seed. */
#include "common/kernels.h"

#include "sparse.h"

#define BYTES(count) {(count), 0, 255}
#define ELEMENT {N, 0, Q - 1}
#define SEED BYTES(KEY_SEED_BYTES)

typedef struct {
    poly c, a, b;
    sparse r;
} product;

typedef struct {
    mgf1_seed Z;
    sparse r;
    uint16_t indices[FACTORS * D];
    uint8_t mask[N_LEN];
} expansion;

static void load_seed(mgf1_seed *Z, const int32_t *operands, uint32_t length) {
    *Z = (mgf1_seed){.length = length, .longest = length};
    kernel_load_bytes(Z->bytes, operands, length);
}

static void store_product(int32_t *output, const void *state) {
    kernel_store_int16(output, ((const product *)state)->c.c, N);
}

static void load_sparse_mul(void *state, const int32_t *operands) {
    product *s = state;
    mgf1_seed Z;
    load_seed(&Z, kernel_load_int16(s->a.c, operands, N), KEY_SEED_BYTES);
    sparse_generate(&s->r, NULL, &Z);
}

/* Pattern finding, precomputation and the reduction modulo q are all in the time. */
static void run_sparse_mul(void *state) {
    product *s = state;
    sparse_multiply(&s->c, &s->a, &s->r);
}

static void load_dense_mul(void *state, const int32_t *operands) {
    product *s = state;
    kernel_load_int16(s->b.c, kernel_load_int16(s->a.c, operands, N), N);
}

static void run_dense_mul(void *state) {
    product *s = state;
    poly_multiply(&s->c, &s->a, &s->b);
}

/* The divisor is f = 1 + 2 F. */
static void load_divide(void *state, const int32_t *operands) {
    product *s = state;
    const poly one = {{1}};
    load_sparse_mul(state, operands);
    sparse_multiply(&s->b, &one, &s->r);
    poly_double_and_add(&s->b, &one);
}

static void run_divide(void *state) {
    product *s = state;
    poly_divide(&s->c, &s->a, &s->b);
}

static void load_bpgm(void *state, const int32_t *operands) {
    load_seed(&((expansion *)state)->Z, operands, KEY_SEED_BYTES);
}

static void run_bpgm(void *state) {
    expansion *s = state;
    sparse_generate(&s->r, s->indices, &s->Z);
}

static void store_bpgm(int32_t *output, const void *state) {
    kernel_store_int16(output, (const int16_t *)((const expansion *)state)->indices, FACTORS * D);
}

static void load_mgf1(void *state, const int32_t *operands) {
    load_seed(&((expansion *)state)->Z, operands, N_LEN);
}

static void run_mgf1(void *state) {
    expansion *s = state;
    mgf1(s->mask, N_LEN, &s->Z, 0);
}

static void store_mgf1(int32_t *output, const void *state) {
    kernel_store_bytes(output, ((const expansion *)state)->mask, N_LEN);
}

#define PRODUCT_KERNEL(id, ...)                                                                    \
    {#id, sizeof(product), {ELEMENT, __VA_ARGS__}, ELEMENT, 0, load_##id, run_##id, store_product}

static const kembench_kernel KERNELS[] = {
    PRODUCT_KERNEL(sparse_mul, SEED),
    PRODUCT_KERNEL(dense_mul, ELEMENT),
    PRODUCT_KERNEL(divide, SEED),
    {"bpgm",
     sizeof(expansion),
     {SEED},
     {D * FACTORS, 0, N - 1},
     0,
     load_bpgm,
     run_bpgm,
     store_bpgm},
    {"mgf1", sizeof(expansion), {BYTES(N_LEN)}, BYTES(N_LEN), 0, load_mgf1, run_mgf1, store_mgf1},
};

KEMBENCH_EXPORT_KERNELS(KERNELS);
