#include "watch/diagnosis.h"

enum { LONGEST_SPIKE = 4, FEWEST_WILD = 4 };

bool diagnosis_is_away(const Diagnosis *diagnosis, double value)
{
    return diagnosis->jump != 0 && (value - diagnosis->before) / diagnosis->jump > 0.5;
}

void diagnosis_revise(Diagnosis *diagnosis, double value, double far_error)
{
    if (diagnosis->rows >= TELLING_ROWS || diagnosis->cause == CAUSE_HOUR)
        return;
    diagnosis->rows++;
    bool unbroken = diagnosis->away + 1 == diagnosis->rows && diagnosis_is_away(diagnosis, value);
    diagnosis->away += unbroken;
    if (!unbroken && far_error != 0)
        ++*(far_error > 0 ? &diagnosis->above : &diagnosis->below);
    int wild = diagnosis->above + diagnosis->below;
    bool both_ways = 5 * diagnosis->above >= wild && 5 * diagnosis->below >= wild;
    if (wild >= FEWEST_WILD && diagnosis->away < 2 * LONGEST_SPIKE)
        diagnosis->cause = both_ways ? CAUSE_NOISE : CAUSE_SHIFT;
    else if (diagnosis->jump != 0)
        diagnosis->cause = unbroken || diagnosis->away >= LONGEST_SPIKE ? CAUSE_SHIFT : CAUSE_SPIKE;
}

Cause diagnosis_cause(Diagnosis *diagnosis, bool odd)
{
    if (odd && diagnosis->rows < TELLING_ROWS)
        diagnosis->odd = true;
    return diagnosis->cause == CAUSE_SHIFT && !diagnosis->odd ? CAUSE_HOUR
                                                              : (Cause)diagnosis->cause;
}
