/* The faults that -DFAULT=... can plant in the toy. */
#ifndef TOY_FAULTS_H
#define TOY_FAULTS_H

typedef enum {
    NO_FAULT,
    /* bytes */
    WRONG_CT_BYTE,
    RARE_WRONG_KEY,
    SPLIT_DRAWS,
    OWN_GENERATOR,
    CONSTANT_COINS,
    SECRETS_DIFFER,
    SECRETS_DIFFER_LATE,
    /* buffers */
    WRITES_PAST_END,
    WRITES_BEFORE_START,
    CHANGES_INPUT,
    LEAVES_BYTE_UNWRITTEN,
    NEEDS_ALIGNMENT,
    CLEARS_OUTPUT_FIRST,
    READS_PAST_END,
    /* rejection */
    IGNORES_LAST_BYTE,
    REJECTS_ONE_BIT_A_BYTE,
    REVEALS_REJECTION,
    CONSTANT_REJECTION,
    OTHER_REJECTION_SECRET,
    /* timing */
    BRANCHES_ON_REJECTION,
    INDEXES_BY_KEY,
    DECLASSIFIES_COINS,
    DECLASSIFIES_SECRET,
    ILLEGAL_INSTRUCTION,
    /* the process */
    CRASHES,
    CRASHES_ON_REJECTION,
    HANGS,
    EXITS,
    EATS_MEMORY,
    PRINTS,
    USES_STACK,
    /* kernels */
    KERNEL_OVERFLOWS,
    KERNEL_LEAVES_RANGE,
} fault;

#define PLANTED(name) ((fault)(FAULT) == (name))

#endif
