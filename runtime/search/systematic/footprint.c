/* footprint.c: see footprint.h. What does not fit makes a footprint global. */
#include "search/systematic/footprint.h"

void rf_footprint_add(struct rf_footprint *footprint, const struct rf_op *op, bool is_step) {
    footprint->global |= op->global || op->size > UINT32_MAX;
    if (!op->address || footprint->global) return;
    struct rf_range range = {
        .address = op->address,
        .size = RF_MAX((uint32_t)op->size, 1U),
        .writes = op->writes,
        .releases = !is_step && (op->kind == RF_OP_UNLOCK || op->kind == RF_OP_END),
        .acquires = op->kind == RF_OP_LOCK || op->kind == RF_OP_READ_LOCK || op->kind == RF_OP_JOIN,
    };
    for (int i = 0; i < footprint->count; i++) {
        const struct rf_range *known = &footprint->ranges[i];
        if (known->address == range.address && known->size == range.size && known->writes == range.writes &&
            known->releases == range.releases && known->acquires == range.acquires)
            return;
    }
    if (footprint->count == RF_FOOTPRINT_RANGES)
        footprint->global = true;
    else
        footprint->ranges[footprint->count++] = range;
}

static enum rf_dependence between(const struct rf_range *earlier, const struct rf_range *later) {
    if (!(earlier->writes || later->writes) || earlier->address >= later->address + later->size ||
        later->address >= earlier->address + earlier->size || (later->releases && earlier->releases))
        return RF_INDEPENDENT;
    return earlier->releases && later->acquires ? RF_ORDERED : RF_RACING;
}

enum rf_dependence rf_dependence(const struct rf_footprint *earlier, const struct rf_footprint *later) {
    if (earlier->global || later->global) return RF_RACING;
    enum rf_dependence strongest = RF_INDEPENDENT;
    for (int i = 0; i < earlier->count; i++)
        for (int j = 0; j < later->count; j++) {
            enum rf_dependence dependence = between(&earlier->ranges[i], &later->ranges[j]);
            strongest = RF_MAX(strongest, dependence);
        }
    return strongest;
}
