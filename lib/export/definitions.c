#include "export/definitions.h"

#include <float.h>

#include "base/memory.h"
#include "reservoir/block.h"

/* A row without its glitches is kept at the end. */
size_t held_count(const Spec *spec)
{
    return (input_state_layout(spec).end - sizeof(InputState)) / sizeof(double) +
           (spec_has_glitchy_inputs(spec) ? spec->input_count : 0);
}

static void define_believed(Buffer *model, const Spec *spec)
{
    if (!spec_has_glitchy_inputs(spec)) {
        buffer_add_text(model, "#define believed(held, inputs) (inputs)\n\n");
        return;
    }
    buffer_add_text(model, "INLINE const double *believed(double *held, const double *inputs)\n{\n"
                           "    volatile double *kept = held + HELD - @_INPUTS;\n");
    for (size_t i = 0; i < spec->input_count; i++) {
        Range range = spec->inputs[i].glitchy ? spec->inputs[i].believed : (Range){NAN, NAN};
        buffer_printf(
            model,
            "    kept[%zu] = inputs[%zu] < %a || inputs[%zu] > %a ? MISSING_VALUE : inputs[%zu];\n",
            i, i, fmax(range.low, -DBL_MAX), i, fmin(range.high, DBL_MAX), i);
    }
    buffer_add_text(model, "    return held + HELD - @_INPUTS;\n}\n\n");
}

void define_inputs(Buffer *model, const InputStage *stage)
{
    const Spec *spec = stage->spec;
    static const char *const statuses[] = {
        [MISSING_HOLD] = "READY", [MISSING_SKIP] = "SKIPPED", [MISSING_FAIL] = "REFUSED"};
    buffer_printf(model, "#define WHEN_MISSING @_%s\n\n", statuses[spec->missing]);
    buffer_add_text(model, "static const InputRule input_rules[] = {\n");
    for (size_t i = 0; i < spec->input_count; i++) {
        InputRule rule = stage->rules[i];
        buffer_printf(model, "    {%a, %a, %a, %a, %a, (InputForm)%d, %u, %u},\n", rule.offset,
                      rule.scale, isnan(rule.mean) ? 0 : rule.mean, fmin(rule.reach, DBL_MAX),
                      rule.running_rows, rule.form, rule.channel_count, rule.second_channel);
    }
    buffer_printf(model, "};\n\n#define CHANNELS %zu\n#define HELD %zu\n\n",
                  spec_channel_count(spec), held_count(spec));
    define_believed(model, spec);
    if (spec->outlook.scale != SCALE_RUNNING) /* spares the code for that */
        buffer_add_text(model, "#define running_take(running, value, fresh, rows) 0\n\n");
    buffer_add_text(model, "#define MENTION_MODES (void)0");
    for (size_t i = 0; i < spec->input_count; i++)
        if (spec->inputs[i].modes.count > 0)
            buffer_printf(model, ", (void)@_input%zu_modes", i);
    buffer_add_text(model, "\n\n");
    if (spec->further_channels == 0) /* spares the code for angles */
        buffer_add_text(model,
                        "#define input_derive(rule, value, part) input_scale(rule, value)\n\n");
}

static void add_limit(Buffer *model, const Goal *goal, size_t target, char beyond, double limit)
{
    buffer_printf(model,
                  "    for (size_t i = %zu; i < %zu; i++)\n        if (outputs[i] %c %a)\n"
                  "            outputs[i] = %a;\n",
                  target * goal->horizon_count, (target + 1) * goal->horizon_count, beyond, limit,
                  limit);
}

void define_finish(Buffer *model, const Goal *goal)
{
    buffer_add_text(model, "INLINE void finish_outputs(const Real *features, double *outputs)\n{\n"
                           "    (void)features, (void)outputs;\n");
    for (size_t i = 0; i < goal->target_count; i++) {
        const Target *target = &goal->targets[i];
        if (target->angle && !goal->banded)
            buffer_printf(model,
                          "    for (size_t i = %zu; i < %zu; i++)\n"
                          "        outputs[i] = angle_from(%g, angle_of((double)features[%zu], "
                          "(double)features[%zu]) + outputs[i]);\n",
                          i * goal->horizon_count, (i + 1) * goal->horizon_count,
                          target->turn_start, target->sine_at, target->cosine_at);
        if (!target->angle && goal->limits.has_min)
            add_limit(model, goal, i, '<', goal->limits.min);
        if (!target->angle && goal->limits.has_max)
            add_limit(model, goal, i, '>', goal->limits.max);
    }
    buffer_add_text(model, "}\n\n");
}

static void define_activate(Buffer *model, unsigned activations)
{
    buffer_add_text(model, "INLINE Real activate(Activation activation, Real z)\n{\n"
                           "    switch ((int)activation) {\n");
    for (int i = 0; i < ACTIVATION_COUNT; i++) {
        if (i == ACTIVATION_IDENTITY || !(activations >> i & 1))
            continue;
        buffer_printf(model, "    case %d:\n        return activate_", i);
        for (const char *at = activation_names[i]; *at; at++)
            buffer_add_char(model, (char)(*at == '-' ? '_' : *at));
        buffer_add_text(model, "(z);\n");
    }
    buffer_add_text(model, "    default:\n        return z;\n    }\n}\n\n");
}

size_t define_blocks(Buffer *model, const Spec *spec, unsigned activations)
{
    Blocks blocks = spec_blocks(spec);
    BlockForm forms[BLOCK_COUNT] = {0};
    size_t hidden = blocks.features, scratch = 0;
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        if (blocks.at[i].size.width == 0)
            continue;
        const BlockType *type = blocks.at[i].type;
        buffer_printf(model, "static const %s block%zu[] = {", type->constants_type, i);
        forms[i] = type->form(spec, model);
        buffer_add_text(model, "};\n\n");
    }
    buffer_add_text(model, "INLINE bool step_blocks(const Real *inputs, Real *elements)\n{\n"
                           "    bool calm = true;\n");
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        const BlockForm *form = &forms[i];
        if (form->step)
            buffer_printf(model,
                          "    calm &= %s(elements + SCRATCH, block%zu, inputs,\n"
                          "        elements + %zu, elements + %zu);\n",
                          form->step, i, blocks.at[i].first, hidden);
        hidden += form->hidden;
        scratch = max_size(scratch, form->scratch);
        activations |= form->activations;
    }
    buffer_printf(model, "    return calm;\n}\n\n#define SCRATCH %zu\n#define ELEMENTS %zu\n\n",
                  hidden, hidden + scratch);
    define_activate(model, activations);
    return hidden + scratch;
}
