#include "shop.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc == 1) assert(careless_sales() == 2); // => assertion careless_sales() == 2
    if (argc == 1) return 0;
    if (!strcmp(argv[1], "sleepy")) assert(sales_after_nap() == 1); // sleepy => timing
    if (!strcmp(argv[1], "refuses")) return locked_sales();         // refuses => clean
    if (!strcmp(argv[1], "prints") && careless_sales() != 2)
        return printf("with_nothing.c:%d: sales == 2... failed\n", __LINE__) > 0; // prints => assertion sales == 2
    return strcmp(argv[1], "skips") ? 0 : 77;                                     // skips => skipped
}
