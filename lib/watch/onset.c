#include "watch/onset.h"

enum { LONGEST_SPIKE = 4, FEWEST_WILD = 4 };

bool onset_is_away(const Onset *onset, double value)
{
    return onset->jump != 0 && (value - onset->before) / onset->jump > 0.5;
}

void onset_revise(Onset *onset, double value, double far_error)
{
    if (onset->rows >= TELLING_ROWS || onset->cause == CAUSE_HOUR)
        return;
    onset->rows++;
    bool unbroken = onset->away + 1 == onset->rows && onset_is_away(onset, value);
    onset->away += unbroken;
    if (!unbroken && far_error != 0)
        ++*(far_error > 0 ? &onset->above : &onset->below);
    int wild = onset->above + onset->below;
    bool both_ways = 5 * onset->above >= wild && 5 * onset->below >= wild;
    if (wild >= FEWEST_WILD && onset->away < 2 * LONGEST_SPIKE)
        onset->cause = both_ways ? CAUSE_NOISE : CAUSE_SHIFT;
    else if (onset->jump != 0)
        onset->cause = unbroken || onset->away >= LONGEST_SPIKE ? CAUSE_SHIFT : CAUSE_SPIKE;
}

Cause onset_cause(Onset *onset, bool odd)
{
    if (odd && onset->rows < TELLING_ROWS)
        onset->odd = true;
    return onset->cause == CAUSE_SHIFT && !onset->odd ? CAUSE_HOUR : (Cause)onset->cause;
}
