/* Forecasts each value of one series, has it judged, and learns from it. */
#ifndef ESN_WATCH_DETECTOR_H
#define ESN_WATCH_DETECTOR_H

#include "watch/detector_state.h"

Judgement detector_step(Detector *detector, double value, Scene scene);
/* For one that was read from a file. */
bool detector_is_sound(const Detector *detector, bool timed);

#endif
