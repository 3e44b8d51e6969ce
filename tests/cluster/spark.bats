#!/usr/bin/env bats
load ../common
load ../recipes
load shards

# Runs the recipe on a master and two executors, each a process of its own on loopback.
submit() {
    need java spark-submit jq
    mkdir -p conf
    printf '%s\n' 'spark.ui.enabled false' 'spark.master.rest.enabled false' \
        'spark.scheduler.minRegisteredResourcesRatio 1' 'spark.cores.max 2' >conf/spark-defaults.conf
    export SPARK_CONF_DIR=$PWD/conf SPARK_LOCAL_DIRS=$PWD/scratch
    export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1
    export JAVA_TOOL_OPTIONS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' # for short-lived JVMs
    export master='local-cluster[2,1,1024]' penalty=$1
    cp "$ROOT/man/examples/esn_spark.py" .
    start follow spark >spark.log 2>&1
    # shellcheck disable=SC2154 # start sets it
    wait "$started" || { tail -n 60 spark.log && return 1; }
}

predicted_each_shard() {
    for shard in 0 1 2 3; do
        esn-apply tanks.readout "shard000$shard.csv" | cmp - "forecasts/part-0000$shard"
    done
    [[ ! -e forecasts/part-00004 ]]
}

# unreliable TOOL: a stand-in to ship, which notes where it runs and dies once in mid-output.
unreliable() {
    mkdir -p unreliable
    cat >"unreliable/$1" <<END
#!/bin/sh
echo "\$0" >>"$PWD/$1.copies"
mkdir "$PWD/$1.failed" 2>/dev/null || exec "$BUILD/bin/$1" "\$@"
"$BUILD/bin/$1" "\$@" | head -c 5000
kill -KILL \$\$
END
    chmod +x "unreliable/$1"
}

@test "Spark: the tree of sums chooses penalties, and each shard is predicted" {
    make_shards
    mkdir shards.csv
    mv shard000[123].csv shards.csv # a folder, which the recipe's pattern takes after the first
    submit ''
    mv shards.csv/* . && rmdir shards.csv
    chose_well tanks.readout
    predicted_each_shard
}

@test "Spark: with tasks that fail once, the fit is still that of one machine" {
    make_shards
    unreliable esn-fit
    unreliable esn-apply
    PATH=$PWD/unreliable:$PATH submit '--ridge 1'
    holds "$(grep -c 'WARN TaskSetManager: Lost task' spark.log) == 2"
    # Both executors and the driver ran copies of their own.
    holds "$(sort -u esn-fit.copies | grep -vc /unreliable/) == 3"
    agrees tanks.readout --ridge 1
    predicted_each_shard

    sums() { esn-fit --spec tanks.spec --target y --horizon 10 --sums "shard000$1.csv"; }
    pair() { esn-fit --sums <(sums "$1") <(sums "$2"); }
    esn-fit --sums <(pair 0 1) <(pair 2 3) | esn-fit --ridge 1 | cmp - tanks.readout
}
