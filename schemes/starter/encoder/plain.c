/* One coefficient for each bit. */
#define COPIES 1
#include "copies.h"
