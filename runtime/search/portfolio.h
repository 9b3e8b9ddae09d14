/* portfolio.h: the `auto` strategy, which shares the executions among the strategies.
 *
 * Invariant: a strategy's share of the steps follows the new behaviour that it has lately found per step, and never
 * falls to nothing. Nothing depends on the clock, so a seed repeats.
 */
#ifndef RF_SEARCH_PORTFOLIO_H
#define RF_SEARCH_PORTFOLIO_H

#include "search/strategy.h"

struct rf_portfolio *rf_portfolio_create(struct rf_search *search, size_t bytes);
void rf_portfolio_begin(struct rf_portfolio *portfolio, struct rf_search *search);

/* Credits the strategy that led the execution with search->news. */
void rf_portfolio_end(struct rf_portfolio *portfolio, const struct rf_search *search);

#endif
