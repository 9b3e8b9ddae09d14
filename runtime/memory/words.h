/* words.h: the rf_word of a shadow word that two cells cannot hold, as shadow.c needs it. */
#ifndef RF_MEMORY_WORDS_H
#define RF_MEMORY_WORDS_H

#include "memory/shadow.h"

/* How many this process has made and not recycled. */
extern uint32_t rf_word_count;

struct rf_word *rf_make_word(uint64_t cells[2]);

/* One that is pinned is left to those who still use it. */
void rf_recycle_word(struct rf_word *word);

/* Passes a page of cells, with all that hangs from them; see packing.h. */
void rf_pass_page(uint64_t *page);

#endif
