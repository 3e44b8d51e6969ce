#include "forecast/intake.h"

#include <inttypes.h>
#include <math.h>

#include "flow/replay.h"
#include "format/checkpoint_file.h"

/* A key's state as it was at its origin, followed by room for the rows up to the furthest horizon.
 */
typedef struct {
    size_t later_count;
    uint64_t rows_read; /* since then */
    bool broken;        /* by a long gap, so that no more rows belong to it */
    uint64_t entry[];
} Aside;

static Stepper *stepper_of(const Intake *intake)
{
    return intake->origins->stepper;
}

static const Goal *goal_of(const Intake *intake)
{
    return &intake->applier->predictor->readout.goal;
}

static HistoryShape shape_of(const Intake *intake)
{
    return backlog_shape(&intake->applier->spec, goal_of(intake));
}

/* It lies in the bytes that outlast a sequence. */
static Aside **aside_in(const Intake *intake, void *entry)
{
    return (Aside **)((char *)entry + stepper_of(intake)->key_bytes) - 1;
}

static char *later_rows(const Intake *intake, Aside *aside)
{
    return (char *)aside->entry + stepper_of(intake)->key_bytes;
}

static void drop_aside(const Intake *intake, void *entry)
{
    free(*aside_in(intake, entry));
    *aside_in(intake, entry) = NULL;
}

static void *state_at_origin(void *context, void *entry)
{
    Aside *aside = *aside_in(context, entry);
    return aside ? aside->entry : entry;
}

static bool check_farewells(const Intake *intake, Error *error)
{
    if (intake->failed)
        *error = intake->failure;
    return !intake->failed;
}

static void say_farewell(void *context, void *entry)
{
    Intake *intake = context;
    /* An earlier run has told of a key that only ever had rows of the future. */
    if (!*aside_in(intake, entry) &&
        *key_state_in(&stepper_of(intake)->layout, entry).next_age == 0)
        return;
    Aside *aside = isnan(intake->origins->from) ? *aside_in(intake, entry) : NULL;
    intake->failed =
        intake->failed ||
        !origins_finish_key(intake->origins, keys_entry_of(entry)->key,
                            aside ? aside->entry : entry, aside ? later_rows(intake, aside) : NULL,
                            aside ? aside->later_count : 0, &intake->failure);
    drop_aside(intake, entry);
}

/* Without a segment, as after an empty text, the targets that are inputs are taken to be there. */
static bool name_columns(Intake *intake, const char *key, Error *error)
{
    const Goal *goal = goal_of(intake);
    const size_t *slots = intake->applier->target_slots;
    const char **spellings = allocate(goal->target_count, sizeof *spellings, error);
    for (size_t i = 0; spellings && i < goal->target_count; i++)
        if (intake->segment && slots[i] != NO_SLOT)
            spellings[i] = fields_name(intake->segment->fields, slots[i]);
        else if (goal->targets[i].input != NOT_AN_INPUT)
            spellings[i] = goal->targets[i].column.name;
    bool ok = spellings && table_writer_begin(intake->origins->writer, key, spellings, error);
    free(spellings);
    return ok;
}

static bool find_targets(void *context, const Segment *segment, Error *error)
{
    Intake *intake = context;
    const Goal *goal = goal_of(intake);
    intake->segment = segment;
    bool ok = columns_keep_apart(segment->spec, goal, segment->fields, error);
    for (size_t i = 0; ok && i < goal->target_count; i++)
        ok = fields_want(segment->fields, &goal->targets[i].column, COLUMN_OPTIONAL,
                         &intake->applier->target_slots[i], error);
    return ok;
}

static bool begin(void *context, const Segment *segment, Error *error)
{
    return check_farewells(context, error) && ((find_targets(context, segment, error) &&
                                                name_columns(context, segment->key_name, error)) ||
                                               FAIL_AT(error, "%s: ", segment->name));
}

static bool has_measured_input(const Intake *intake)
{
    const InputReader *reader = &stepper_of(intake)->reader;
    bool any = false;
    for (size_t i = 0; i < reader->spec->input_count; i++)
        any |= !reader->spec->inputs[i].known &&
               !fields_missing(reader->records.fields, reader->slots[i]);
    return any;
}

/* A text may lack a target that is no input. Then its other measurements show where it ends. */
static bool read_targets(Intake *intake, Error *error)
{
    const Segment *segment = intake->segment;
    const Goal *goal = goal_of(intake);
    bool expected = false, observed = false;
    for (size_t i = 0; i < goal->target_count; i++) {
        size_t slot = intake->applier->target_slots[i];
        bool is_input = goal->targets[i].input != NOT_AN_INPUT;
        double *value = &intake->applier->actual[i];
        if (!target_read(segment->spec, &goal->targets[i], segment->fields, slot, value, error)) {
            *value = NAN;
            if (!is_input && !records_tolerate(&stepper_of(intake)->reader.records, error))
                return false; /* the stepper speaks for the inputs */
        }
        expected |= is_input || (slot != NO_SLOT && fields_present(segment->fields, slot));
        observed |= !isnan(*value);
    }
    intake->deferral.may_be_future = !(expected ? observed : has_measured_input(intake));
    return true;
}

static bool before_record(void *context, void *entry, Error *error)
{
    Intake *intake = context;
    if (!check_farewells(intake, error) || !read_targets(intake, error))
        return false;
    Aside **aside = aside_in(intake, entry);
    if (!intake->deferral.may_be_future || *aside)
        return true;
    size_t bytes = stepper_of(intake)->key_bytes;
    *aside = allocate(1, sizeof(Aside) + bytes + history_bytes(shape_of(intake)), error);
    if (*aside)
        memcpy((*aside)->entry, entry, bytes);
    return *aside != NULL;
}

static bool before_restart(void *context, void *entry, Error *error)
{
    Intake *intake = context;
    Aside *aside = *aside_in(intake, entry);
    if (aside)
        aside->broken = true;
    return isnan(intake->origins->from) ||
           origins_finish_key(intake->origins, keys_entry_of(entry)->key, entry, NULL, 0, error);
}

static void fill_row(Intake *intake, const Row *row, Backlog backlog)
{
    const Spec *spec = &intake->applier->spec;
    const Timeline *timeline = intake->origins->writer->timeline;
    WaitingRow *waiting = intake->row;
    *waiting = (WaitingRow){timeline->time ? row->time : (double)(row->age + 1),
                            row->local_time,
                            stepper_of(intake)->stamp.form,
                            .real = true,
                            .readable = row->values != NULL,
                            .observed = row->line > 0 && !intake->deferral.may_be_future};
    size_t count = backlog_count(backlog);
    if (isnan(row->local_time) && count > 0)
        waiting->time =
            timeline_after(timeline, backlog_at(backlog, count - 1)->time, waiting->form, 1);
    for (size_t i = 0; i < spec->input_count; i++)
        waiting->cells[i] = row->values ? row->values[i] : NAN;
    for (size_t i = 0; i < goal_of(intake)->target_count; i++)
        waiting->cells[spec->input_count + i] = row->line > 0 ? intake->applier->actual[i] : NAN;
}

/* The stepper let these rows pass unremarked, since they might have been the future. */
static bool admit_to_history(Intake *intake, const Row *row, uint64_t count, Error *error)
{
    const Goal *goal = goal_of(intake);
    intake->targetless += count;
    if (count == 0 || intake->applier->spec.missing != MISSING_FAIL ||
        goal->targets[0].input == NOT_AN_INPUT)
        return true;
    error_set(error, ERROR_ROW,
              "column %s: the value is missing in the row before; fill it in, or use esn-gen "
              "--missing hold or skip",
              QUOTED(goal->targets[0].column.name));
    return segment_tolerate(intake->segment, row, error);
}

static bool take_row(void *context, const Row *row, Error *error)
{
    Intake *intake = context;
    if (!row_is_in_sequence(row))
        return true;
    applier_watch_rate(intake->applier, row);
    void *entry = (char *)row->key_state - stepper_of(intake)->layout.sink_at;
    Backlog backlog = origins_backlog(intake->origins, entry);
    fill_row(intake, row, backlog);
    Aside *aside = *aside_in(intake, entry);
    if (aside && intake->row->observed) {
        if (!admit_to_history(intake, row, aside->rows_read, error))
            return false;
        drop_aside(intake, entry);
    } else if (aside) {
        size_t bytes = backlog.shape.slot_bytes;
        aside->rows_read += row->line > 0;
        if (!aside->broken && aside->later_count < backlog.shape.slot_count)
            memcpy(later_rows(intake, aside) + aside->later_count++ * bytes, intake->row, bytes);
    }
    return origins_add_row(intake->origins, row->key, entry, row->age, intake->row, error);
}

/* Without --from, no row is an origin until the end. */
static bool warm_up(void *context, Stepper *stepper, Error *error)
{
    Intake *intake = context;
    Origins *origins = intake->origins;
    double from = origins->from;
    RowSink silent = intake->sink;
    silent.begin = find_targets;
    origins->from = NAN;
    bool ok = stepper_replay(stepper, &silent, &origins->stepper, error);
    origins->from = from;
    origins->stepper = stepper;
    intake->segment = NULL;
    intake->targetless = 0;
    return ok;
}

bool intake_open(Intake *intake, bool keyed, Error *error)
{
    Applier *applier = intake->applier;
    Origins *origins = intake->origins;
    size_t backlog_bytes = history_bytes(shape_of(intake));
    size_t unsaved_bytes = sizeof(uint64_t) + sizeof(Aside *); /* the first is the backlog's */
    applier->options.further_key_bytes = backlog_bytes + unsaved_bytes;
    if (!applier_prepare(applier, keyed, error))
        return false;
    intake->kept = applier->kept;
    intake->kept.state_to_save = state_at_origin;
    intake->kept.warm_up = warm_up;
    intake->kept.context = intake;
    origins->forecaster = applier->predictor->forecaster;
    origins->backlog_at = state_layout_add(&intake->kept.parts, TAG_BACKLOG, backlog_bytes / 8, 8);
    /* Under a limit on memory, each key needs room for the copy that is set aside. */
    intake->sink =
        (RowSink){begin, take_row, intake, intake->kept.parts.end + unsaved_bytes,
                  .key_cap = applier->sink.key_cap / (applier->options.max_memory ? 2 : 1)};
    intake->deferral = (Deferral){before_record, before_restart, .lasting_bytes = sizeof(Aside *)};
    intake->row = allocate(1, shape_of(intake).slot_bytes, error);
    return intake->row && origins_open(origins, error);
}

void intake_start(Intake *intake, Stepper *stepper)
{
    intake->origins->stepper = stepper;
    keys_on_farewell(stepper->key_table, say_farewell, intake);
    for (KeyEntry *entry = keys_oldest(stepper->key_table); entry; entry = entry->newer) {
        Backlog backlog = origins_backlog(intake->origins, entry->key_state);
        *backlog.first_new_age = backlog.history->next_age;
    }
}

bool intake_finish(Intake *intake, Error *error)
{
    Stepper *stepper = stepper_of(intake);
    const KeyEntry *oldest = keys_oldest(stepper->key_table);
    bool keyed = !stepper->options.key_optional || (oldest && oldest->key.length > 0);
    if (!intake->segment && !name_columns(intake, keyed ? stepper->options.key->name : NULL, error))
        return false;
    if (intake->targetless > 0)
        report_warning(stepper->options.text->reporter,
                       "rows of history without a target: %" PRIu64, intake->targetless);
    applier_report(intake->applier);
    keys_clear(stepper->key_table);
    return check_farewells(intake, error);
}

void intake_close(Intake *intake)
{
    Stepper *stepper = stepper_of(intake);
    for (KeyEntry *at = stepper ? keys_oldest(stepper->key_table) : NULL; at; at = at->newer)
        drop_aside(intake, at->key_state);
    free(intake->row);
}
