/* Between bytes and polynomials: what a back end provides, each with its contract. */
#ifndef CTRU_CODEC_H
#define CTRU_CODEC_H

#include "params.h"
#include "rows.h"

/* B_eta, or NTTRU's ternary distribution. */
void poly_sample(poly *a, const uint8_t in[NOISE_BYTES]);

#ifdef PARAM_PKE_NTTRU

/* NTTRU's fields run across rows of 16 values: column l is one bit string, cut into 16-bit words
 * that again lie in column l. Residues are packed in wire order, in which entry 96 i + 6 l + t of
 * the list is at 96 i + 16 t + l. */
#if LANES <= 16

/* Between the back end's order of residues and that one. The two polynomials must be distinct.
 * From these, pke/columns.h makes the four functions below. */
void poly_to_wire_order(poly *r, const poly *a);
void poly_from_wire_order(poly *r, const poly *a);

#else

/* Fields of Q_BITS. Residues must lie in [0, q), and are small when read. */
void poly_pack_residues(uint8_t out[PK_BYTES], const poly *a, poly *scratch);
void poly_unpack_residues(poly *a, const uint8_t in[PK_BYTES], poly *scratch);
/* Coefficients in [0, 4), as fields of 2 bits. */
void poly_pack_message(uint8_t out[MESSAGE_BYTES], const poly *a);
void poly_unpack_message(poly *a, const uint8_t in[MESSAGE_BYTES]);

#endif

#else

/* Little-endian fields of PK_BITS, D and F_BITS bits. Values must fit them, and are not reduced on
 * reading. The public key is a list of residues if KEY_IS_RESIDUES, and else of coefficients. */
void poly_pack_pk(uint8_t out[PK_BYTES], const poly *a);
void poly_unpack_pk(poly *a, const uint8_t in[PK_BYTES]);
void poly_pack_ct(uint8_t out[CT_BYTES], const poly *a);
void poly_unpack_ct(poly *a, const uint8_t in[CT_BYTES]);
void poly_pack_sk(uint8_t out[PKE_SK_BYTES], const poly *a);
void poly_unpack_sk(poly *a, const uint8_t in[PKE_SK_BYTES]);

/* Unless PARAM_ECC_NONE is defined: */

/* The codeword of each nibble, as masks: -1 for a one. */
void poly_e8_encode(poly *a, const uint8_t m[MESSAGE_BYTES]);
/* Input in [0, q2). */
void poly_e8_decode(uint8_t m[MESSAGE_BYTES], const poly *a);

#endif
#endif
