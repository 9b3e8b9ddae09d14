/* repair_words.c: a repair in words, for every form of report. */
#include "supervisor/report/report_view.h"

#include <inttypes.h>

const char *rf_report_change(struct rf_pool *pool, const struct rf_source_change *change) {
    const char *operation = rf_name_of_atomic(change->operation), *needed = rf_name_of_order(change->needed);
    const char *why = change->is_for_another ? ", against another failure that would remain" : "";
    if (change->kind == RF_MAKE_STRONG) return rf_pool_text(pool, "make the %s strong, not weak%s", operation, why);
    if (change->kind >= RF_FENCE_BEFORE)
        return rf_pool_text(pool, "add a%s %s fence right %s the %s%s", *needed == 'a' ? "n" : "", needed,
                            change->kind == RF_FENCE_BEFORE ? "before" : "after", operation, why);
    const char *when = change->kind == RF_CHANGE_FAILURE_ORDER ? " on failure" : "";
    return rf_pool_text(pool, "make the %s %s%s, not %s%s", operation, needed, when, rf_name_of_order(change->written),
                        why);
}

const char *rf_report_check(struct rf_pool *pool, const struct rf_repair *repair) {
    if (repair->is_proved && !repair->leaves_another) return "proved: no execution of this test fails then";
    return rf_pool_text(pool, "not proved: it did not show in %" PRIu64 " executions%s", repair->executions,
                        repair->leaves_another ? ", but another failure did, which is no matter of memory order" : "");
}

const char *rf_report_remedy(const struct rf_report_view *view) {
    const struct rf_explanation *explanation = &view->explanation;
    if (explanation->remedy == RF_REMEDY_ELSEWHERE && view->x86_only)
        return "x86 lets a load pass its thread's earlier stores to other places, unless mfence or a locked "
               "instruction stands between them.";
    switch (explanation->remedy) {
    case RF_REMEDY_UNFINISHED:
        return "rf could not tell whether stronger memory orders would help; a longer --shrink may.";
    case RF_REMEDY_ELSEWHERE:
        return "It needs an order weaker than seq_cst inside the standard library; no change to your own orders "
               "removes it.";
    case RF_REMEDY_NEEDS_LINES:
        return "Stronger memory orders would stop this execution. To learn which, build with -g, and with -O0 if you "
               "had that.";
    case RF_REMEDY_NONE: return "This is no matter of memory order: it fails under sequential consistency too.";
    case RF_REMEDY_FOUND:
        return explanation->repairs[RF_BY_ORDERS].count ? "" : "No stronger order on your own operations removes it.";
    default: return "";
    }
}
