#include "model/forecaster.h"

#include <math.h>

#include "base/memory.h"

struct Forecaster {
    const Readout *readout;
    ForecastOptions options;
    double *predictions;
    Forecast forecast;
};

Forecaster *forecaster_open(const Readout *readout, ForecastOptions options, Error *error)
{
    if (options.coverage > 0 || options.alarm_rate > 0 || options.forget > 0) {
        error_set(error, ERROR_USAGE, "intervals, alarms and adaptation are not available");
        return NULL;
    }
    Forecaster *forecaster = allocate(1, sizeof *forecaster, error);
    double *predictions = allocate(readout->output_count, sizeof(double), error);
    if (!forecaster || !predictions) {
        free(forecaster);
        free(predictions);
        return NULL;
    }
    *forecaster = (Forecaster){readout, options, predictions, {.predictions = predictions}};
    return forecaster;
}

void forecaster_close(Forecaster *forecaster)
{
    if (forecaster)
        free(forecaster->predictions);
    free(forecaster);
}

double forecaster_memory_bytes(const Readout *readout, ForecastOptions options)
{
    (void)options;
    return (double)(readout->output_count * sizeof(double));
}

size_t forecaster_lane_bytes(const Readout *readout, ForecastOptions options)
{
    return readout->goal.classify && options.running ? readout->output_count * sizeof(double) : 0;
}

const Forecast *forecaster_row(Forecaster *forecaster, void *lane, uint64_t age,
                               const void *features, const double *actual)
{
    (void)actual;
    const Readout *readout = forecaster->readout;
    Forecast *forecast = &forecaster->forecast;
    double *scores = forecaster->predictions;
    forecast->confidence = NAN;
    if (!features) {
        for (size_t i = 0; i < readout->output_count; i++)
            scores[i] = NAN;
        return forecast;
    }
    readout_predict(readout, features, scores);
    if (!readout->goal.classify)
        return forecast;
    if (forecaster->options.running && age >= readout->goal.washout) {
        scores = lane;
        for (size_t i = 0; i < readout->output_count; i++)
            scores[i] += forecaster->predictions[i];
    }
    double total = 0;
    forecast->label = 0;
    for (size_t i = 0; i < readout->output_count; i++) {
        total += fmax(scores[i], 0);
        forecast->label = scores[i] > scores[forecast->label] ? i : forecast->label;
    }
    forecast->confidence = total > 0 ? scores[forecast->label] / total : 0;
    return forecast;
}

bool forecaster_save(Forecaster *forecaster, Span *learned, Error *error)
{
    (void)forecaster, (void)error;
    *learned = (Span){"", 0};
    return true;
}

bool forecaster_restore(Forecaster *forecaster, Span learned, Error *error)
{
    (void)forecaster;
    return learned.length == 0 || FAIL(error, "the checkpoint was made with --adapt");
}

const Readout *forecaster_readout(Forecaster *forecaster)
{
    return forecaster->readout;
}
