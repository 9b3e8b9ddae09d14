/* What the suites test. Each function starts two threads and joins them. */
#ifndef SHOP_H
#define SHOP_H

#ifdef __cplusplus
extern "C" {
#endif

int locked_sales(void);    /* 2 */
int careless_sales(void);  /* 2, or 1 under some schedules */
int first_buyer(void);     /* 1 or 2; 2 only under some schedules */
int sales_after_nap(void); /* 1, unless the seller is held for longer than the nap */
void racing_sales(void);
int *stock_or_null(void); /* null under some schedules */

#ifdef __cplusplus
}
#endif

#endif
