/* For the labels of assembly files. */
#define ASM_HIDDEN .hidden
