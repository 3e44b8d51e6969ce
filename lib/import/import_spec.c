#include "import/import_spec.h"

#include <math.h>

#include "base/memory.h"
#include "num/spectral_radius.h"
#include "reservoir/generate.h"
#include "reservoir/input_stage.h"
#include "reservoir/kind_classic.h"
#include "text/number.h"

/* Listed links cost a gather each, so they pay only when they are this few. */
enum { UNITS_PER_LISTED_LINK = 4 };

typedef enum { OF_W1, OF_W2, OF_B, OF_LEAK, OF_W3, OF_O, OF_SCALING, FILES } File;

static const struct {
    const char *name, *meaning;
} files[FILES] = {
    {"W1", "a row and a column for each unit"},
    {"W2", "a row for each unit of W1.csv, and a column for each of --inputs"},
    {"b", "a number for each unit of W1.csv, or one for all"},
    {"leak", "a number for each unit of W1.csv, or one for all"},
    {"W3", "a row and a column for each unit of W1.csv"},
    {"O", "a row and a column for each unit of W1.csv"},
    {"scaling", "a row of offset and scale for each of --inputs"},
};

static bool check_shapes(MatrixFile *given, const Spec *spec, Error *error)
{
    size_t units = given[OF_W1].rows, inputs = spec->input_count;
    for (File file = 0; file < FILES; file++) {
        MatrixFile *matrix = &given[file];
        bool vector = file == OF_B || file == OF_LEAK;
        if (vector && matrix->rows == 1) {
            matrix->rows = matrix->columns;
            matrix->columns = 1;
        }
        size_t rows = file == OF_SCALING ? inputs : vector && matrix->rows == 1 ? 1 : units;
        size_t columns = file == OF_SCALING ? 2 : file == OF_W2 ? inputs : vector ? 1 : units;
        if (matrix->rows > 0 &&
            !matrix_file_expect(matrix, rows, columns, files[file].meaning, error))
            return false;
    }
    return true;
}

static double of_unit(const MatrixFile *vector, size_t unit)
{
    return matrix_file_at(vector, vector->rows > 1 ? unit : 0, 0);
}

static bool count_taps(Spec *spec, const MatrixFile *wout, Error *error)
{
    Recipe *recipe = &spec->recipe;
    size_t own = 1 + recipe->units, inputs = spec->input_count;
    if (recipe->taps == UNSET)
        recipe->taps = wout->rows > own ? (unsigned)((wout->rows - own) / inputs) : 0;
    return wout->rows == 0 || wout->rows == own + recipe->taps * inputs ||
           FAIL(error,
                "%s: is %zu by %zu, and should have %zu rows; give a column for each output, with "
                "its intercept, then a weight for each unit, then any for the taps",
                wout->path.data, wout->rows, wout->columns, own + recipe->taps * inputs);
}

/* The settings that would have drawn such weights, as far as those show. */
static bool describe_units(Recipe *recipe, const MatrixFile *given, Error *error)
{
    size_t links = 1;
    double squares = 0;
    recipe->bias_scale = 0;
    for (size_t unit = 0; unit < recipe->units; unit++) {
        double leak = of_unit(&given[OF_LEAK], unit);
        if (!(leak >= LEAST_LEAK && leak <= 1))
            return FAIL(error,
                        "%s: unit %zu has %g; give the share of a unit that each step "
                        "renews, from %g to 1",
                        given[OF_LEAK].path.data, unit + 1, leak, LEAST_LEAK);
        recipe->leak = (Range){fmin(recipe->leak.low, leak), fmax(recipe->leak.high, leak)};
        recipe->bias_scale = fmax(recipe->bias_scale, fabs(of_unit(&given[OF_B], unit)));
        size_t count = 0;
        for (size_t source = 0; source < recipe->units; source++)
            count += matrix_file_at(&given[OF_W1], unit, source) != 0;
        links = max_size(links, count);
        for (size_t input = 0; input < given[OF_W2].columns; input++)
            squares += matrix_file_at(&given[OF_W2], unit, input) *
                       matrix_file_at(&given[OF_W2], unit, input);
    }
    size_t layer_units = recipe->units / recipe_layers(recipe);
    double scale = fmin(sqrt(squares / (double)max_size(layer_units, 1)), LARGEST_SCALE);
    recipe->input_scale = (Range){scale, scale};
    recipe->bias_scale = fmin(recipe->bias_scale, LARGEST_SCALE);
    recipe->kind = given[OF_O].rows > 0                           ? KIND_ORTHOGONAL
                   : links * UNITS_PER_LISTED_LINK <= layer_units ? KIND_SPARSE
                                                                  : KIND_DENSE;
    recipe->links = recipe->kind == KIND_DENSE ? UNSET : (unsigned)min_size(links, layer_units);
    return true;
}

/* Where one unit's weights go. */
typedef struct {
    Spec *layer;
    size_t unit, row; /* in the layer, and in the files */
} Place;

static bool put(Place place, int array, size_t index, double value, const MatrixFile *from,
                Error *error)
{
    weight_set(place.layer, array, index, place.unit, value);
    return fabs(value) <= LARGEST_SCALE ||
           FAIL(error, "%s: row %zu has %g; keep weights within %g, by scaling the inputs",
                from->path.data, place.row + 1, value, LARGEST_SCALE);
}

/* Takes `count` columns from `first` on; the rest of the row must be zero. */
static bool put_row(Place place, int array, const MatrixFile *from, size_t first, size_t count,
                    Error *error)
{
    Spec *layer = place.layer;
    const Array *sources = &layer->arrays[ARRAY_SOURCES];
    bool listed = array == ARRAY_RECURRENT && sources->rows > 0;
    for (size_t column = 0, link = 0; column < from->columns; column++) {
        double value = matrix_file_at(from, place.row, column);
        if (value == 0)
            continue;
        size_t index = column - first;
        if (index >= count)
            return FAIL(error,
                        "%s: row %zu, column %zu joins units that these layers keep apart; check "
                        "--layers",
                        from->path.data, place.row + 1, column + 1);
        if (listed && link == sources->rows)
            return FAIL(error,
                        "%s: row %zu has more links than the smallest layer has units; make the "
                        "layers equal in size",
                        from->path.data, place.row + 1);
        if (listed) {
            ((uint32_t *)array_row(sources, link))[place.unit] = (uint32_t)index;
            index = link++;
        }
        if (array == ARRAY_ORTHOGONAL)
            weight_set(layer, array, place.unit, index, value);
        else if (!put(place, array, index, value, from, error))
            return false;
    }
    return true;
}

static bool put_layer(Spec *layer, size_t first, const MatrixFile *given, Error *error)
{
    size_t units = layer->recipe.units, inputs = layer->input_count;
    bool ok = true;
    for (size_t unit = 0; ok && unit < units; unit++) {
        Place place = {layer, unit, first + unit};
        weight_set(layer, ARRAY_LEAK, 0, unit, of_unit(&given[OF_LEAK], place.row));
        ok = put(place, ARRAY_BIAS, 0, of_unit(&given[OF_B], place.row), &given[OF_B], error) &&
             put_row(place, ARRAY_RECURRENT, &given[OF_W1], first, units, error) &&
             put_row(place, ARRAY_ORTHOGONAL, &given[OF_O], first, units, error) &&
             put_row(place, ARRAY_INPUT, &given[OF_W2], 0, first == 0 ? inputs : 0, error) &&
             put_row(place, ARRAY_INPUT, &given[OF_W3], first > 0 ? first - inputs : 0,
                     first > 0 ? inputs : 0, error);
    }
    return ok;
}

static bool put_scaling(Spec *spec, const MatrixFile *scaling, Error *error)
{
    for (size_t i = 0; i < spec->input_count; i++) {
        SpecInput *input = &spec->inputs[i];
        input->offset = scaling->rows > 0 ? matrix_file_at(scaling, i, 0) : 0;
        input->scale = scaling->rows > 0 ? matrix_file_at(scaling, i, 1) : 1;
        if (!input_can_be_scaled(input))
            return FAIL(error, "%s: row %zu has a scale of %g; give one above 0",
                        scaling->path.data, i + 1, input->scale);
    }
    return true;
}

/* The gain is the largest spectral radius of a layer. Links that have none leave it 0. */
static bool put_layers(Spec *spec, const MatrixFile *given, Error *error)
{
    Recipe *recipe = &spec->recipe;
    double gain = 0;
    for (size_t index = 0, first = 0; index < recipe_layers(recipe); index++) {
        Spec layer = spec_layer(spec, index);
        if (!put_layer(&layer, first, given, error))
            return false;
        first += layer.recipe.units;
        Layer links = kind_layer(&layer);
        double radius;
        if (spectral_radius(&links, recipe->precision, &radius, NULL, error))
            gain = fmax(gain, fmin(number_rounded(radius, 3), LARGEST_SCALE));
        else if (error->kind == ERROR_MEMORY)
            return false;
    }
    recipe->gain = (Range){gain, gain};
    spec->washout = (uint32_t)max_size(classic_washout(recipe), recipe->taps);
    return true;
}

bool import_spec(Spec *spec, const char *folder, const MatrixFile *wout, uint64_t max_memory,
                 Error *error)
{
    MatrixFile given[FILES] = {0};
    Recipe *recipe = &spec->recipe;
    bool ok = true;
    double bytes = (double)wout->cells.length;
    for (File file = 0; ok && file < FILES; file++) {
        bool needed = file <= OF_LEAK || (file == OF_W3 && recipe_layers(recipe) > 1);
        ok = matrix_file_read(&given[file], folder, files[file].name, needed, max_memory, error);
        bytes += (double)given[file].cells.length;
    }
    recipe->units = (unsigned)given[OF_W1].rows;
    ok = ok && check_shapes(given, spec, error) && count_taps(spec, wout, error) &&
         describe_units(recipe, given, error) &&
         recipe_settle(recipe, spec->input_count, NULL, error) &&
         memory_allows(max_memory, bytes + spec_memory_bytes(spec), "use fewer units", error) &&
         put_scaling(spec, &given[OF_SCALING], error) && spec_allocate(spec, error) &&
         put_layers(spec, given, error) &&
         (spec_validate(spec, error) ||
          FAIL(error, "%s: has a weight that is too large", given[OF_O].path.data));
    for (File file = 0; file < FILES; file++)
        matrix_file_free(&given[file]);
    return ok;
}
