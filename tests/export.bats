#!/usr/bin/env bats
load common

STRICT=(-Wall -Wextra -Werror -pedantic -Wshadow -Wconversion -Wdouble-promotion -Wundef -I.)
CORTEX_M4=(-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16)

# model NAME DATA 'GEN OPTIONS' FIT OPTIONS...: makes NAME.readout and NAME.h, and adds to models.h.
model() {
    local print=NUMBERS
    [[ $* != *--classify* ]] || print=LABEL
    # shellcheck disable=SC2086 # a list of options
    esn-gen -q $3 >"$1.spec"
    esn-run -q "$1.spec" "$2" | esn-fit -q "${@:4}" >"$1.readout"
    add_model "$1" "$print"
}

add_model() {
    esn-export --name "$1" "$1.readout" >"$1.h" 2>"$1.messages"
    printf '#include "%s.h"\n' "$1" >>includes
    printf ' MODEL(%s, %s)' "$1" "$2" >>list
    { cat includes && echo "#define MODELS $(<list)"; } >models.h
}

build_driver() {
    gcc -std=c99 "${STRICT[@]}" "$@" -o driver "$ROOT/tests/export/driver.c"
}

# agrees NAME DATA INPUT_FIELDS [APPLY OPTIONS...]: every prediction is esn-apply's, to the bit.
agrees() {
    local first
    first=$(head -n 1 "$2" | awk -F, '{ print NF + 1 }')
    esn-apply -q "${@:4}" "$1.readout" "$2" | tail -n +2 | cut -d, -f"$first"- |
        awk -F, '{ for (i = 1; i <= NF && $1 != ""; i++) printf "%.17g%s", $i, i < NF ? "," : ""; print "" }' >expected
    tail -n +2 "$2" | cut -d, -f"$3" | ./driver "$1" >got
    echo "$1:"
    sed 's/^[a-z]*$//' got | diff expected - | head -n 4
    holds "$(sort -u expected | wc -l) > 100"
}

# stated NAME WORD: the figure after WORD in the header's opening comment.
stated() {
    head -n 10 "$1.h" | grep -oE "$2:? +[0-9]+" | grep -oE '[0-9]+$'
}

# sizes_hold: on a Cortex-M4, for all of MODELS.
sizes_hold() {
    for level in O0 O2 Os; do
        arm-none-eabi-gcc -std=c99 "${STRICT[@]}" "${CORTEX_M4[@]}" "-$level" -fcallgraph-info=su \
            -ffunction-sections -fdata-sections -c "$ROOT/tests/export/firmware.c"
        [[ -z $(arm-none-eabi-nm -u firmware.o | awk '$2 !~ /^__aeabi_(d[a-z]+|(f|i|ui)2d|d2(f|iz|uiz))$/') ]]
        libgcc=$(arm-none-eabi-gcc "${CORTEX_M4[@]}" -print-libgcc-file-name)
        for name in "${MODELS[@]}"; do
            arm-none-eabi-ld --gc-sections -e "${name}_run" -o firmware firmware.o "$libgcc"
            read -r text data _ < <(arm-none-eabi-size firmware | tail -n 1)
            bss=$(arm-none-eabi-size -A firmware | awk '$1 == ".bss" { print $2 }')
            stack=$(awk -v root="${name}_run" -f "$ROOT/tests/export/stack.awk" firmware.ci)
            echo "$name -$level: flash $text, constants $(stated "$name" constants), state $bss, stack $stack"
            ((data == 0 && bss == $(stated "$name" state) && bss + stack <= $(stated "$name" RAM)))
            ((text <= $(stated "$name" flash) && text > $(stated "$name" constants) && stack > 0))
        done
    done
}

# Every activation, kind and decoder in both precisions, at sizes that no vector width divides.
setup_file() {
    set -o pipefail
    cd "$BATS_FILE_TMPDIR" || return
    esn-signal lorenz --rows 300 >train.csv
    # Values far outside the calibration reach the activations' limits.
    esn-signal lorenz --rows 300 --seed 2 |
        awk -F, -v OFS=, 'NR > 250 && NR % 7 == 0 { $1 *= (NR - 250) ^ 2 } 1' >test.csv
    local precision activation options
    for precision in f32 f64; do
        while read -r activation options; do
            model "${activation/-/_}_$precision" train.csv \
                "-i x,y -c train.csv --precision $precision --activation $activation $options" \
                --target x,z --horizon 1,3 --washout 20 --ridge 1e-9
        done <<'END'
tanh -n 53 --kind shift --taps 5
sigmoid -n 261 --kind sparse --links 3 --taps 0
abs -n 45 --kind sparse --gain 0.5 --taps 1
identity -n 7 --kind ring --taps 0
gelu -n 21 --kind dense --taps 2
sin -n 37 --kind window --memory 3 --taps 2
relu -n 1050 --kind universal --memory 2 --decoder transpose --taps 0
softplus -n 43 --kind universal --memory 3 --decoder fitted --taps 1
leaky-relu -n 51 --kind universal --memory 3 --decoder exact --taps 0
silu -n 19 --kind universal --memory 1 --taps 0
END
    done
}

use_every_model() {
    cp "$BATS_FILE_TMPDIR"/* .
    MODELS=(*.readout)
    MODELS=("${MODELS[@]%.readout}")
    ((${#MODELS[@]} == 20))
}

@test "every kind, decoder, activation and precision gives esn-apply's bits, even if FMA is allowed" {
    use_every_model
    local fma=()
    ! grep -qw fma /proc/cpuinfo || fma=(-mfma)
    build_driver -O2 -ffp-contract=fast "${fma[@]}"
    for name in "${MODELS[@]}"; do agrees "$name" test.csv 1,2; done
}

@test "deep, orthogonal, nvar and imported models do too, and keep to their sizes on a Cortex-M4" {
    cp "$BATS_FILE_TMPDIR"/*.csv .
    MODELS=(deep turning products imported)
    model deep train.csv '-i x,y -c train.csv -n 23 --layers 3 --taps 1' -t z -w 20 -r 1e-6
    model turning train.csv '-i x,y -c train.csv -n 21 --layers 2 --kind orthogonal --precision f64' -t z -w 20 -r 1e-6
    model products train.csv '-i x,y -c train.csv --kind nvar --degree 3 --stride 2' -t z -w 20 -r 1e-6
    for matrix in W1 W2 W3 b leak scaling Wout; do esn-info --dump $matrix deep.readout >$matrix.csv; done
    esn-import -i x,y -t z -w 20 --layers 3 . >imported.readout
    add_model imported NUMBERS
    build_driver
    for name in "${MODELS[@]}"; do agrees "$name" test.csv 1,2; done
    arm-none-eabi-g++ -std=c++11 "${STRICT[@]}" -fsyntax-only -x c++ "$ROOT/tests/export/firmware.c"
    sizes_hold
}

@test "the headers are C++ too, and may be included twice" {
    use_every_model
    cat includes >>models.h
    arm-none-eabi-g++ -std=c++11 "${STRICT[@]}" -fsyntax-only -x c++ "$ROOT/tests/export/firmware.c"
    gcc -std=c99 "${STRICT[@]}" -c -x c tanh_f32.h -o alone.o
}

@test "on a Cortex-M4 nothing calls a library, and the stated sizes hold" {
    use_every_model
    sizes_hold
}

@test "on this machine nothing calls a library either, not even the stack protector" {
    esn-signal lorenz --rows 300 >data.csv
    model classic data.csv "-i x,y -n 40" -t z -w 10 -r 1
    model paper data.csv "-i x,y -c data.csv -n 40 --kind universal -m 9 --decoder exact --activation gelu" -t z -w 10 -r 1
    for level in O0 O2 O3 Os; do
        gcc -std=c99 "${STRICT[@]}" "-$level" -fstack-protector-strong -c "$ROOT/tests/export/firmware.c"
        [[ -z $(nm -u firmware.o) ]]
    done
    refuses 1 'needs IEEE arithmetic' gcc -ffast-math -fsyntax-only -x c classic.h
}

@test "a header leaves the names that a program would choose to the program" {
    use_every_model
    cat >own.c <<'END'
typedef enum { false, true } bool;
#include "gelu_f32.h"
bool gelu_f32_distance, gelu_f32_multiply, gelu_f32_ELEMENTS, Real, Layer, INLINE;
END
    gcc -std=c99 "${STRICT[@]}" -Wcast-qual -c own.c
}

@test "missing and absurd inputs follow the spec's rule" {
    esn-signal lorenz --rows 300 >train.csv
    awk -F, -v OFS=, 'NR == 2 || NR == 9 || NR % 50 == 0 { $1 = "" } NR == 77 { $2 = 1e15 } 1' train.csv >test.csv
    for rule in hold skip fail; do
        model "$rule" train.csv "-i x,y -c train.csv -n 30 --kind window -m 4 --missing $rule" -t z -w 12 -r 1e-6
    done
    build_driver -fsanitize=address,undefined -fno-sanitize-recover=all
    for rule in hold skip fail; do
        agrees "$rule" test.csv 1,2 --keep-going
        sed -n '1p; 12p; 49p; 76p' got | sed 's/^[-0-9].*/number/' | xargs >>reasons
    done
    diff reasons - <<'END'
warming warming number refused
skipped warming skipped refused
refused warming refused refused
END
}

@test "a state that diverges says so until it is reset" {
    esn-signal tanks --rows 200 >data.csv
    model linear data.csv "-i u -n 10 --activation identity" -t y -w 0 -r 1
    build_driver
    mapfile -t answers < <(printf '%s\n' 1 1e25 1 reset 1 | ./driver linear)
    [[ ${answers[0]} == *[0-9] && ${answers[*]:1} == "diverged diverged ${answers[0]}" ]]
}

@test "a classifier gives esn-apply's labels" {
    esn-signal lorenz --rows 600 |
        awk -F, 'NR == 1 { print "x,y,wing"; next } { print $1 "," $2 "," ($3 > 30 ? "höhe" : $1 > 0 ? "*/ right" : "left??/") }' >data.csv
    model wings data.csv "-i x,y -c data.csv -n 40" --classify -t wing -w 10 -r 1e-3
    build_driver
    esn-apply -q wings.readout data.csv | tail -n +12 | cut -d, -f4 >expected
    tail -n +2 data.csv | ./driver wings | tail -n +11 | diff expected -
    [[ $(sort -u expected | wc -l) == 3 ]]
}

@test "column names stay text" {
    # shellcheck disable=SC1003,SC2016 # these are meant literally
    local names=('*/ #error a /*' 'b??/' 'c\' $'d\\\n#error d' '"; int e = "' '%s%n @ $x' 'größe1' $'h\t7')
    local header=
    for name in "${names[@]}"; do header+=",\"${name//\"/\"\"}\""; done
    { echo "${header#,}" && esn-signal lorenz --rows 100 | tail -n +2 | awk -F, '{ print $0 "," $0 "," $1 "," $2 }'; } >data.csv
    model odd data.csv "-i 1,2,3,4,5,6,7,8 -c data.csv -n 10" -t 1,2,3,4,5 -H 1 -w 20 -r 1
    build_driver
    esn-info --json odd.spec | jq -r '.inputs[].name' >expected
    printf '%s_pred_h1\n' "${names[@]:0:5}" >>expected
    ./driver odd names | diff expected -
    run ! env LC_ALL=C grep '[^ -~]' odd.h
}

@test "the prefix must begin a C name, and two models cannot share one" {
    esn-signal tanks --rows 200 >data.csv
    model first data.csv "-i u -n 10 --time 2 --max-gap 1000 --na -99" -t y -w 5 -r 1
    for prefix in 9a a-b 'a b' 'a;' _a a_ a__b é "$(printf 'a%.0s' {1..41})"; do
        refuses 2 'cannot begin a C name' esn-export --name "$prefix" first.readout
    done
    refuses 1 'spec' esn-export first.spec
    grep -q 'call first_reset after a gap' first.messages
    grep -q 'pass NaN' first.messages
    model second data.csv "-i u -n 10" -t y -w 5 -r 2
    esn-export -q first.readout >both.c 2>messages
    [[ ! -s messages ]]
    esn-export -q - <second.readout >>both.c
    refuses 1 'esn_state' gcc -fsyntax-only both.c
}

@test "fulda_h2 with 300 units gives esn-apply's bits in under 8 kB of RAM" {
    need_corpus
    local task=$ESN_CORPUS/tasks/fulda_h2
    model river "$task/train.csv" "-i Prec,tmean,Q -c $task/train.csv -n 300" -t Q -H 2 -w 100
    build_driver -O2
    awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } { print $at["Prec"], $at["tmean"], $at["Q"] }' \
        "$task/test.csv" >test.csv
    agrees river test.csv 1-3
    ram=$(stated river RAM)
    ((ram < 8000))
    grep -q "at most $ram bytes of RAM .* and $(stated river flash) bytes of flash" river.messages
}

@test "modes, angles and limits give esn-apply's bits, also on a Cortex-M4's terms" {
    awk 'BEGIN { srand(2); print "mode,dir,x"; for (i = 0; i < 400; i++) { d += 40 * rand() - 20
        print (i < 3 ? i : int(3 * rand())) "," (d + 7200) % 360 "," rand() } }' >train.csv
    awk -F, -v OFS=, 'NR == 2 || NR % 11 == 0 { $1 = $2 = "" } NR % 37 == 0 { $1 = 7 } 1' train.csv >test.csv
    model plant train.csv '-i mode,dir,x --categorical mode --angle dir -n 30 -c train.csv' -t x,dir -H 1,2 -w 0 -r 1 --min 0.45 --max 0.55
    build_driver -O2 -ffp-contract=fast
    agrees plant test.csv 1-3
    arm-none-eabi-g++ -std=c++11 "${STRICT[@]}" -fsyntax-only -x c++ "$ROOT/tests/export/firmware.c"
    arm-none-eabi-gcc -std=c99 "${STRICT[@]}" "${CORTEX_M4[@]}" -O0 -c "$ROOT/tests/export/firmware.c"
    [[ -z $(arm-none-eabi-nm -u firmware.o | awk '$2 !~ /^__aeabi_(d[a-z]+|(f|i|ui)2d|d2f)$/') ]]
    arm-none-eabi-ld --gc-sections -e plant_run -o firmware firmware.o "$(arm-none-eabi-gcc "${CORTEX_M4[@]}" -print-libgcc-file-name)"
    read -r text _ < <(arm-none-eabi-size firmware | tail -n 1)
    ((text <= $(stated plant flash)))
}

# plant_load ROWS SEED: an hourly load, with a mode and an angle.
plant_load() {
    esn-signal load --rows "$1" --seed "$2" | awk 'NR == 1 { print $0 ",shift,wind"; next }
        { print $0 "," int(NR / 8) % 3 "," int(720 + 200 * sin(NR / 9) + 100 * sin(NR / 2)) % 360 }'
}

@test "a banded readout gives esn-forecast's bits, from the time and the known inputs' future" {
    plant_load 900 1 >train.csv
    plant_load 500 2 | awk -F, -v OFS=, 'NR % 41 == 0 { $2 = "" } NR % 67 == 0 { $5 = "" } 1' >test.csv
    paste -d, <(tail -n +2 test.csv | cut -d, -f1 | date -u -f - +%s) <(tail -n +2 test.csv | cut -d, -f2-) >rows
    local fma=() gen
    ! grep -qw fma /proc/cpuinfo || fma=(-mfma)
    for gen in '--known outside,shift --scale running' '--known outside --precision f64 --taps 1'; do
        model model train.csv "-i power,outside,shift,wind --categorical shift --angle wind --time time --every 1h
            --season 24,168 -n 21 -c train.csv $gen" -t power,wind -H 1-30 -w 20 --loss absolute --min 100
        gcc -std=c99 "${STRICT[@]}" -O2 -ffp-contract=fast "${fma[@]}" -o driver "$ROOT/tests/export/banded.c"
        ./driver <rows | sort >got
        esn-forecast -q --from "$(sed -n 30p test.csv | cut -d, -f1)" model.readout test.csv |
            awk -F, 'NR == FNR { row[$1] = NR - 2; next } FNR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
                row[$1] < 470 { printf "%d,%d,%.17g\n", row[$1], $3 - 1, $at["power_pred"]
                                printf "%d,%d,%.17g\n", row[$1], $3 + 29, $at["wind_pred"] }' test.csv - | sort >expected
        holds "$(cut -d, -f3 expected | sort -u | wc -l) > 15000"
        [[ -z $(comm -23 expected got | head -n 3 | tee /dev/stderr) ]]
    done
    run ! grep -q model_step model.h
}

@test "with no clock or known input, a banded readout steps as a plain one does" {
    plant_load 700 1 | cut -d, -f2- >train.csv
    awk -F, -v OFS=, 'NR == 2 || NR % 50 == 0 { $1 = "" } NR == 77 { $2 = 1e15 } 1' train.csv >test.csv
    model held train.csv '-i power,outside --season 24 --scale running -n 20 -c train.csv' -t power,shift -H 1-5,24 -w 9
    model skipped train.csv '-i power,outside --missing skip --season 24 -n 20 -c train.csv' -t power -H 2 -w 9
    model median train.csv '-i power,outside -n 20 -c train.csv' -t wind --loss absolute -w 9
    build_driver -fsanitize=address,undefined -fno-sanitize-recover=all
    for name in held skipped median; do agrees "$name" test.csv 1,2 --keep-going; done
}

@test "a banded header is C++ too, calls no library, and keeps to its stated sizes" {
    plant_load 500 1 >data.csv
    MODELS=(small large)
    for precision in f32 f64; do
        name=${MODELS[${precision#f} / 64]}
        esn-gen -q -i power,outside,shift,wind --categorical shift --angle wind --known outside,shift --time time \
            --every 1h --season 24,168 --scale running -n 21 --mixers 20 --activation gelu --precision "$precision" -c data.csv |
            esn-fit -q --spec - -t power,wind -H 1,23,24 -w 20 --min 0 data.csv >"$name.readout"
        add_model "$name" FORECAST
    done
    arm-none-eabi-g++ -std=c++11 "${STRICT[@]}" -fsyntax-only -x c++ "$ROOT/tests/export/firmware.c"
    sizes_hold
    gcc -std=c99 "${STRICT[@]}" -Wcast-qual -O2 -fstack-protector-strong -c "$ROOT/tests/export/firmware.c"
    [[ -z $(nm -u firmware.o) ]]
}

@test "an exported model takes the glitches that calibration met for missing values" {
    esn-signal tanks --rows 400 | awk -F, -v OFS=, 'NR % 90 == 0 { $1 = 65535 } NR % 70 == 0 { $2 = -127 } 1' >glitchy.csv
    model glitchy glitchy.csv '--inputs u,y --units 10 --taps 3 --calibrate glitchy.csv' --target y --horizon 1 --washout 5
    build_driver
    agrees glitchy glitchy.csv 1,2
}
