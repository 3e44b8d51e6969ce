#include "watch/parts.h"

#include "base/memory.h"
#include "base/state_layout.h"

/* So many f64, and then so many bytes of anything else. */
typedef struct {
    uint16_t reals, others;
} Run;

/* Its runs are repeated until it ends. A part whose layout or meaning changes needs a new tag. */
typedef struct {
    char tag[TAG_BYTES];
    uint16_t offset, bytes;
    Run runs[2];
} Part;

#define END(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))
/* It does not compile unless the members from `first` to `last` take the bytes that esn(5) says. */
#define PLACE(type, first, last, bytes)                                                            \
    offsetof(type, first),                                                                         \
        sizeof(char[END(type, last) - offsetof(type, first) == (bytes) ? (bytes) : -1])
#define IN_MEMBER(member, bytes) PLACE(Member, member, member, bytes)
#define IN_CHANNEL(first, last, bytes) PLACE(Watched, channel.first, channel.last, bytes)
#define IN_DETECTOR(first, last, bytes) IN_CHANNEL(detector.first, detector.last, bytes)

static const Part member_parts[] = {
    {"LAST", IN_MEMBER(sensor.now, 24), {{0, 24}}},
    {"PULS", IN_MEMBER(pulse, 72), {{8, 8}}},
    {"TIRE", IN_MEMBER(sensor.fatigue, 8), {{1, 0}}},
};

static const Part watched_parts[] = {
    {"EVNT", PLACE(Watched, leader, event, 72), {{0, 56}, {1, 8}}},
    {"RUNS", IN_CHANNEL(values, recovering, 144), {{0, 8}, {15, 16}}},
    {"DRFT", IN_CHANNEL(first_errors, drift_rows, 56), {{7, 0}}},
    {"AGES", IN_DETECTOR(age, event_tick, 64), {{0, 32}, {1, 24}}},
    {"NEAR", IN_DETECTOR(taps, usual, 176), {{22, 0}}},
    {"ONST", IN_DETECTOR(onset, onset, 32), {{2, 16}}},
    {"RLS.", IN_DETECTOR(regression, regression, 888), {{0, 8}, {110, 0}}},
    {"BOOK", IN_DETECTOR(evidence.books, evidence.books, 7920), {{5, 8}, {128, 512}}},
    {"NORM", IN_DETECTOR(evidence.usual, evidence.unit, 216), {{27, 0}}},
    {"TAIL", IN_DETECTOR(evidence.tail, evidence.tail, 56), {{7, 0}}},
    {"WAIT", IN_DETECTOR(lessons, lessons, 4096), {{15, 8}}},
    {"PROF", IN_DETECTOR(rhythm.profiles, rhythm.profiles, 640), {{0, 8}, {9, 0}}},
    {"SHAP", IN_DETECTOR(rhythm.best, rhythm.agreement, 48), {{0, 8}, {5, 0}}},
    {"BINS", IN_DETECTOR(rhythm.means, rhythm.counts, 6960), {{0, 6960}}},
};

_Static_assert(sizeof(Watched) == 21368, "a new member needs a part, here and in esn(5)");

static void put_parts(Buffer *out, const Part *parts, uint32_t count, const char *state)
{
    put_u32(out, count);
    for (const Part *part = parts; part < parts + count; part++) {
        buffer_add(out, part->tag, TAG_BYTES);
        put_text(out, (Span){state + part->offset, part->bytes});
    }
}

static bool fits(const Part *part, Span stored)
{
    Cursor in = {stored, stored.length != part->bytes};
    for (size_t turn = 0; !in.failed && in.rest.length > 0; turn++) {
        Run run = part->runs[turn % COUNT_OF(part->runs)];
        while (run.reals-- > 0)
            if (!isfinite(take_f64(&in)))
                return false;
        (void)take_span(&in, run.others);
    }
    return !in.failed;
}

static void take_parts(Cursor *in, const Part *parts, size_t count, char *state)
{
    for (uint32_t left = take_at_most(in, MAX_STATE_PARTS); left > 0; left--) {
        char tag[TAG_BYTES];
        take_bytes(in, tag, TAG_BYTES);
        Span stored = take_text(in, UINT32_MAX);
        for (const Part *part = parts; part < parts + count; part++) {
            if (memcmp(tag, part->tag, TAG_BYTES) != 0)
                continue;
            if (fits(part, stored))
                memcpy(state + part->offset, stored.text, part->bytes);
            else
                in->failed = true;
        }
    }
}

void put_member_parts(Buffer *out, const Member *member)
{
    put_parts(out, member_parts, COUNT_OF(member_parts), (const char *)member);
}

void put_watched_parts(Buffer *out, const Watched *watched)
{
    put_parts(out, watched_parts, COUNT_OF(watched_parts), (const char *)watched);
}

void take_member_parts(Cursor *in, Member *member)
{
    take_parts(in, member_parts, COUNT_OF(member_parts), (char *)member);
}

void take_watched_parts(Cursor *in, Watched *watched)
{
    take_parts(in, watched_parts, COUNT_OF(watched_parts), (char *)watched);
}
