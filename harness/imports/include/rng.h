/* NIST's name for the header. */
#include "randombytes.h"
