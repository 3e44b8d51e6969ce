#!/usr/bin/env bats
# The recipes in esn-recipes(7), as printed, against real servers on loopback.
# shellcheck disable=SC2154 # start sets $started
load common
load recipes

export host=127.0.0.1 no_proxy=127.0.0.1

train_on_names() {
    esn-signal tanks >train.csv
    train tanks train.csv '--inputs u,y' --target y --horizon 10
}

# forecasts SEED ROWS: u,y,forecast as plain CSV gives them, which every other road must match.
forecasts() {
    esn-signal tanks --seed "$1" --rows "$2" | esn-apply tanks.readout | tail -n +2
}

# Interleaves two sites as line protocol: what goes in, what must come out, and its values.
make_points() {
    paste -d '\n' <(forecasts 2 "$1") <(forecasts 3 "$1") | awk -F , '{
        site = NR % 2 ? "north" : "south\\ tank\\,\\=2"
        time = sprintf("17000%05d123456789", NR)
        point = "tanks,site=" site " u=" $1 ",note=\"a \\\"b\\\", c=d\",y=" $2
        print point, time >"tanks.lp"
        print point ($3 == "" ? "" : ",y_pred_h10=" $3), time >"wanted.lp"
        print time, NR % 2 ? "north" : "south tank,=2", $3 >"wanted.txt"
    }'
}

train_on_capture() {
    esn-signal tanks | tail -n +2 >capture.csv
    follow serial-train
    esn-signal tanks --seed 2 --rows 200 | tail -n +2 >rows.csv
    esn-apply tanks.readout rows.csv >wanted.csv
}

# A pseudo-terminal at $device, with the settings of a new port. Descriptor 5 is the far end.
plug_in() {
    export device=$PWD/port
    rm -f wire
    mkfifo wire
    start socat -u OPEN:wire "PTY,link=$device"
    socat=$started
    exec 5>wire
    eventually test -c "$device"
}

unplug() {
    kill "$socat"
    wait "$socat" || true
    exec 5>&-
}

is_raw() {
    [[ $(stty -F "$device") == *-icanon* ]]
}

# send_rows FIRST LAST
send_rows() {
    sed -n "$1,$2s/\$/\r/p" rows.csv >&5
}

# The unit's lines, with its files moved into this folder.
unit() {
    sed -e ':join' -e '/\\$/{N; s/\\\n//; b join}' "$ROOT/man/examples/esn-tanks.service" |
        sed "s|/etc/esn/|$PWD/|; s|/var/log/|$PWD/|; s|/dev/ttyUSB0|$PWD/port|"
}

setting() {
    unit | sed -n "s/^$1=//p"
}

# Becomes one of the unit's commands, as systemd would: variables filled in, and no shell.
execute() {
    local words
    read -ra words < <(setting "$1" | env "$(setting Environment)" STATE_DIRECTORY="$PWD/state" \
        MAINPID="${service:-}" "$PYTHON" -c 'import os; print(os.path.expandvars(input()))')
    exec env "${words[@]}"
}

start_unit() {
    local output
    output=$(setting StandardOutput)
    mkdir -p state
    (execute ExecStartPre)
    (umask "$(setting UMask)" && : >>"${output#append:}")
    start execute ExecStart >>"${output#append:}" 2>>journal
    service=$started
}

start_broker() {
    need mosquitto mosquitto_sub mosquitto_pub jq
    port=$(free_ports 1)
    export port
    printf '%s\n' "listener $port $host" 'allow_anonymous true' 'set_tcp_nodelay true' \
        'log_type subscribe' 'log_dest stderr' >broker.conf
    start mosquitto -c broker.conf 2>broker.log
    eventually listens "$port"
    start mosquitto_sub -h "$host" -p "$port" -q 1 -t tanks/forecast >answers
}

# publish SITE OPTION...
publish() {
    mosquitto_pub -h "$host" -p "$port" -q 1 -t "tanks/$1/reading" "${@:2}"
}

@test "MQTT: each message is answered before the next is sent" {
    start_broker
    train_on_names
    publish north -r -m '{"u":9,"y":9}'
    start follow mqtt 2>messages
    eventually has_lines 2 broker.log

    seed=2
    for site in north south; do
        forecasts $((seed++)) 110 | awk -F , -v site=$site '{
            fields = "\"u\":" $1 ",\"y\":" $2
            print "{" fields "}" >site
            print "{\"topic\":\"tanks/" site "/reading\"," fields ",\"y_pred_h10\":" ($3 == "" ? "null" : $3) "}"
        }' >$site.wanted
    done
    publish north -m 'online'
    head -n 100 north | publish north -l
    head -n 100 south | publish south -l
    sent=200
    for row in {101..110}; do
        for site in north south; do
            eventually has_lines $((sent++)) answers
            publish $site -m "$(sed -n "${row}p" $site)"
        done
    done
    eventually has_lines 220 answers
    for site in north south; do
        grep $site answers | diff $site.wanted -
    done
    jq -es '.[-1].y_pred_h10 | numbers' answers
    grep 'stdin:1: .*going on' messages
}

@test "MQTT: uneven messages become timestamped forecasts, also once they stop" {
    start_broker
    train_on_names
    export step=100ms
    start follow mqtt-uneven 2>messages
    eventually has_lines 2 broker.log
    for pause in 0 0.03 0.25 0 0.1; do
        publish north -m '{"u":5}'
        sleep $pause
        publish south -m '{"u":3,"y":2,"note":"fine"}'
        publish north -m '{"y":4}'
    done
    publish north -m '{"u":6}'
    has_steps() { (($(grep -c "$1" answers) >= 20)); }
    for site in north south; do
        eventually has_steps $site
        grep -m 20 $site answers | tee $site
        # Every step is there, at the present time, with the forecast that its values give.
        jq -es 'map(.time | (.[:19] + "Z" | fromdate) * 10 + (.[20:21] | tonumber? // 0)) |
            . == [range(.[0]; .[0] + 20)] and (.[0] / 10 - now | fabs) < 600' $site
        jq -c 'del(.y_pred_h10)' $site | esn-apply tanks.readout | jq -c . | diff - <(jq -c . $site)
        jq -es '.[-1].y_pred_h10 | numbers' $site
    done
    jq -es 'all(.u == 3 and .y == 2)' south
    grep north answers | jq -es 'any(.u == 5) and .[-1].y == 4'
}

@test "serial port: joined in mid-line, through noise, to a hang-up and back" {
    need socat
    train_on_capture
    plug_in
    start follow serial >first.csv 2>messages
    eventually is_raw
    printf '19\r\n' >&5
    send_rows 1 120
    # NULs; the keys for interrupt, end of file, stop and erase; bytes that are not UTF-8.
    printf '4.1\0\0,2\r\n\003\004\023\177\377\376\r\n' >&5
    for row in {121..130}; do
        send_rows "$row" "$row"
        eventually has_lines $((row + 1)) first.csv
    done
    printf '%s\r\n5.1,4' "$(sed -n 131p rows.csv)" >&5
    eventually has_lines 132 first.csv
    reader=$started
    unplug
    ends 1 "$reader"
    grep 'port: cannot read: the port hung up' messages
    grep 'port:122: .*NUL' messages
    grep 'malformed rows passed over: 2' messages

    plug_in
    start follow serial >second.csv
    eventually is_raw
    printf '.5,4.4\r\n' >&5
    send_rows 132 200
    eventually has_lines 70 second.csv
    [[ $(head -n 1 second.csv) == c1,c2,c2_pred_h10 ]]
    diff wanted.csv <(cat first.csv && tail -n +2 second.csv)
}

@test "--mid-line drops any tail of a line, and any noise in it" {
    train_on_capture
    for tail in '' 5 ,4.6 .5,4.6 '\0a\0b' '\377\376' '\211ESN' '"a' '{"u":'; do
        for end in '\n' '\r\n' '\r'; do
            # shellcheck disable=SC2059 # for the escapes
            { printf "$tail$end" && cat rows.csv; } >feed
            esn-apply --mid-line tanks.readout feed | cmp - wanted.csv
        done
    done
    esn-run --mid-line tanks.spec feed | esn-apply tanks.readout | cmp - wanted.csv
    [[ -z $(printf 5,4 | esn-apply --mid-line tanks.readout) ]]
}

@test "systemd: the unit is valid" {
    need systemd-analyze
    unit | sed "s|=esn-apply|=$BUILD/bin/esn-apply|" >esn-tanks.service
    run -0 systemd-analyze verify --man=no ./esn-tanks.service
    [[ $output != *esn-tanks* ]] # a setting that it does not know is only a warning
}

@test "systemd: the unit's commands start, reload, stop and resume" {
    need socat
    train_on_capture
    esn-fit -q --spec tanks.spec --target 2 --horizon 10 --ridge 100 -o new.readout capture.csv
    esn-apply new.readout rows.csv >new.csv
    run -1 cmp new.csv wanted.csv
    plug_in
    start_unit
    echo >&5
    send_rows 1 120
    eventually has_lines 121 esn-tanks.csv

    mv new.readout tanks.readout
    (execute ExecReload)
    eventually grep reloaded journal
    send_rows 121 150
    eventually has_lines 151 esn-tanks.csv
    kill -TERM "$service"
    ends 0 "$service"
    [[ -s state/tanks.state ]]

    start_unit
    echo >&5
    send_rows 151 200
    eventually has_lines 202 esn-tanks.csv
    diff esn-tanks.csv <(head -n 121 wanted.csv && sed -n '122,151p' new.csv && sed 2,151d new.csv)
    # The second run went on from the first, so only the washout and the last ten forecasts are left out.
    recipe score-log | sed 's|/var/log/||' | bash | grep -E "^c2 +10 +$((200 - 100 - 10)) "
}

@test "systemd: all can read the log, and each rotation starts one with a header" {
    need socat logrotate
    train_on_capture
    plug_in
    start_unit
    echo >&5
    send_rows 1 120
    eventually has_lines 121 esn-tanks.csv
    sed "s|/var/log/|$PWD/|; s|systemctl try-restart esn-tanks|kill $service|" \
        "$ROOT/man/examples/esn-tanks.logrotate" >rotation
    chmod go-w . rotation
    logrotate --force --state rotated rotation
    ends 0 "$service"
    start_unit
    echo >&5
    send_rows 121 200
    eventually has_lines 81 esn-tanks.csv
    diff <(head -n 121 wanted.csv) esn-tanks.csv.1
    diff <(sed 2,121d wanted.csv) esn-tanks.csv
    [[ $(stat -c %a esn-tanks.csv esn-tanks.csv.1 | uniq) == 644 ]]
}

@test "the page quotes the example files truly" {
    recipe systemd >quoted
    run -1 grep -vxFf "$ROOT/man/examples/esn-tanks.service" quoted
    diff <(recipe telegraf) <(grep -v '^#' "$ROOT/man/examples/telegraf.conf")
}

@test "InfluxDB takes our points, and gives back times, tags and forecasts" {
    need influxd curl jq
    train_on_names
    make_points 2600 # more than one batch
    echo 'weather,site=north rain=3i 1700000000000000001' >>tanks.lp
    read -r port backup_port < <(free_ports 2)
    export port
    cat >influxdb.conf <<END
reporting-disabled = true
reporting-enabled = false
bind-address = "$host:$backup_port"
[meta]
dir = "$PWD/meta"
[data]
dir = "$PWD/data"
wal-dir = "$PWD/wal"
[monitor]
store-enabled = false
[http]
bind-address = "$host:$port"
END
    start influxd run -config influxdb.conf >influxd.log 2>&1
    query() { curl -fsS "http://$host:$port/query?db=plant" --data-urlencode "q=$1"; }
    eventually listens "$port"
    query 'CREATE DATABASE plant'

    follow influxdb
    query 'SELECT site, y_pred_h10, note FROM tanks' | jq '.results[0].series[0].values' >stored
    # Both sides go through jq, so that equal numbers are spelled alike.
    diff <(jq -c '.[] | [.[0], .[1], .[2]]' stored) <(jq -Rc 'split(" ") | [
        (.[0][:10] | tonumber | todate | sub("Z"; ".123456789Z")),
        (.[1:-1] | join(" ")),
        (.[-1] | if . == "" then null else tonumber end)]' wanted.txt)
    jq -e 'map(.[3]) | unique == ["a \"b\", c=d"]' stored
    jq -e 'map(.[2] | numbers) | length == 2 * (2600 - 10)' stored
    query 'SELECT rain FROM weather' | grep -F '["2023-11-14T22:13:20.000000001Z",3]'
    rm tanks.readout
    run -1 follow influxdb
}

@test "Telegraf: the stanza's command answers each point, resumes after a stop, and loses none if it fails" {
    train_on_names
    make_points 150
    sed "s|/etc/esn/||; s|/var/lib/telegraf/||" "$ROOT/man/examples/telegraf.conf" >telegraf.conf
    head -n 231 tanks.lp | oracle execd telegraf.conf >answers.lp
    oracle execd telegraf.conf </dev/null
    tail -n +232 tanks.lp | oracle execd telegraf.conf >>answers.lp
    grep ^tanks, answers.lp | diff tanks.lp -
    sed -n 's/^tanks_forecast,/tanks,/p' answers.lp | diff wanted.lp -

    echo damaged >tanks.state
    run -1 --separate-stderr oracle execd telegraf.conf <tanks.lp
    [[ $output == "$(<tanks.lp)" && $stderr == 'E! esn-apply: tanks.state: '* ]]
}

@test "shards that overlap by washout and horizon fit each row once" {
    train_on_names
    esn-signal tanks --seed 2 --rows 4050 >series.csv
    fit() { esn-fit -q --spec tanks.spec --target y --horizon 10 --washout "$washout" "$@"; }
    # The last shard has no row to fit, and the second overlap is longer than a shard.
    for case in '1000 100 0.01' '500 600 1e-4'; do
        read -r rows washout tolerance <<<"$case"
        rm -f shard*
        rows=$rows washout=$washout horizon=10 follow split
        for shard in shard*.csv; do fit --sums -o "$shard.sums" "$shard"; done
        esn-fit -q --ridge 1 -o merged.readout shard*.sums
        fit --ridge 1 -o whole.readout series.csv
        for name in merged whole; do
            holds "$(esn-info --json $name.readout | jq .rows) == 4050 - $washout - 10"
            esn-apply $name.readout train.csv >$name.csv
        done
        holds "$(difference whole.csv merged.csv) < $tolerance"
    done
}

@test "a forecast from cron takes overlapping exports, and outlasts a short weather forecast" {
    esn-signal load --rows 400 >load.csv
    train load load.csv '--time time --every 1h --inputs power --known outside --season 24' --target power --horizon 1-6
    cut -d , -f 1,3 load.csv >weather.csv
    head -n 200 load.csv >export.csv
    follow cron
    cp forecast.csv first.csv
    sed -n '1p; 150,250p' load.csv >export.csv
    sed -i 253d weather.csv
    run -1 follow cron
    cmp forecast.csv first.csv
    sed -n '1p; 240,300p' load.csv >export.csv
    follow cron
    head -n 300 load.csv | esn-forecast --future weather.csv --interval 0.8 --digits 4 load.readout | cmp - forecast.csv
}
