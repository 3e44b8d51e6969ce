#!/usr/bin/env bats
load common

@test "the constants and the smallest size are the known ones" {
    oracle bound table
}

@test "every figure equals the theorem in 60-digit arithmetic" {
    oracle bound formulas
}

@test "--epsilon gives the very first size that is enough" {
    oracle bound epsilon
}

@test "--decay chooses the memory for a size or for an error" {
    oracle bound decay
}

@test "a total is called guaranteed only from the smallest covered size on" {
    run -0 esn-bound --memory 1 --units 4222560
    [[ $output == *"Guaranteed at this size"* && $output =~ condition\ +yes ]]
    run -0 esn-bound --memory 1 --units 4222559
    [[ $output == *"too small"* && $output =~ condition\ +no && $output != *Guaranteed* ]]
}

@test "the extremes of every option give finite figures" {
    run -0 esn-bound --json --memory 1000000 --dim 4096 --delta 1e-308 --bound 1e50 \
        --units 1e300 --epsilon 1e-50
    [[ $output != *null* ]]
}

@test "questions without an answer are refused, with the remedy" {
    refuses 2 'give --memory' esn-bound
    refuses 2 'add --units' esn-bound --decay 1
    refuses 2 'raise --decay' esn-bound --decay 1e-9 --units 100
    refuses 2 'raise --epsilon' esn-bound --memory 3 --tail 0.2 --epsilon 0.2
    refuses 2 'whole number' esn-bound --memory 1 --units 2.5
    refuses 2 '--units' esn-bound --memory 1 --units 1
    refuses 2 '--delta' esn-bound --memory 1 --delta 1
    refuses 2 '--memory' esn-bound --memory 0
}
