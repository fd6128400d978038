/* Tells the taint check that a value derived from secrets is public. */
#ifndef KEMBENCH_CRYPTO_DECLASSIFY_H
#define KEMBENCH_CRYPTO_DECLASSIFY_H

#ifdef __cplusplus
extern "C" {
#endif

void crypto_declassify(const void *value, unsigned long long length);

#ifdef __cplusplus
}
#endif

#endif
