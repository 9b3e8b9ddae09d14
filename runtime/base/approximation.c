/* approximation.c: see approximation.h. */
#include "base/approximation.h"

#include "arch/owner.h"

RF_PROCESS const char *rf_approximation;
