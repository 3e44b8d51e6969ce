#!/usr/bin/env bats
# Public data, which is not in the repository: set ESN_CORPUS to its folder.
load common

@test "each logger's file gives pandas' count and mean, and passes through the pipe" {
    need_corpus
    while IFS='|' read -r file column marker count mean; do
        echo "$file"
        file=$ESN_CORPUS/loggers/$file
        esn-gen --inputs "$column" ${marker:+--na "$marker"} --calibrate "$file" >spec
        read -r found_count found_mean < <(esn-info --json spec | jq -r '.inputs[0] | "\(.count) \(.mean)"')
        holds "$found_count == $count && ($found_mean / $mean - 1) ^ 2 < 1e-16"
        esn-run spec "$file" | esn-fit --target "$column" --horizon 1 --ridge 1 >readout
        esn-apply readout "$file" | esn-score --json ${marker:+--na "$marker"} | jq -e '.outputs[0].rows > 500'
    done < <(sed 1d "$ESN_CORPUS/loggers/expected.tsv" | tr '\t' '|')
}

@test "the defaults beat the baselines on the real tasks" {
    need_corpus
    tasks=$ESN_CORPUS/tasks
    while read -r name inputs targets horizon washout; do
        esn-gen --inputs "$inputs" --calibrate "$tasks/$name/train.csv" >spec
        esn-run spec "$tasks/$name/train.csv" |
            esn-fit -q --target "$targets" --horizon "$horizon" --washout "$washout" >readout
        error=$(esn-apply -q readout "$tasks/$name/test.csv" | esn-score --json | jq '[.outputs[].nrmse] | add / length')
        echo "$name $error" | tee -a errors
        holds "$error <= 1.1 * $(awk -v name="$name" '$1 == name { print $3 }' "$tasks/baselines.tsv")"
    done < <(sed 1d "$tasks/tasks.tsv")
    holds "$(awk '{ sum += log($2) } END { print exp(sum / NR) }' errors) <= 0.33"
}
