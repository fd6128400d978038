/* Batcher's merge exchange (Knuth, algorithm 5.2.2M), whose comparisons depend on n alone. */
#define KEMBENCH_SORT(name, T)                                                                     \
    static inline void name(void *array, long long n) {                                            \
        T *x = (T *)array;                                                                         \
        long long top = 1;                                                                         \
        while (2 * top < n) {                                                                      \
            top *= 2;                                                                              \
        }                                                                                          \
        for (long long p = top; p > 0; p /= 2) {                                                   \
            for (long long q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) {               \
                for (long long i = 0; i < n - d; i++) {                                            \
                    if ((i & p) == r) {                                                            \
                        T##_minmax(x + i, x + i + d);                                              \
                    }                                                                              \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }
