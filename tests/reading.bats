#!/usr/bin/env bats
# Plant columns, repeated headers and doubtful numbers, as loggers and services write them.
load common

# means COLUMNS [OPTION...]: the count and the mean of each column of standard input.
means() {
    esn-gen --inputs "$1" --calibrate - "${@:2}" 2>errors | esn-info --json - |
        grep -oE '"(count|mean)": *[-0-9.]+' | awk '{ printf "%s%g", (NR > 1 ? " " : ""), $2 }'
}

@test "switches and units give the model that plain numbers give, piped or not" {
    esn-signal tanks --rows 200 | awk -F, -v OFS=, '{ print $0, (NR > 1 ? NR % 3 > 0 : "pump") }' >plain.csv
    awk -F, -v OFS=, 'NR > 1 { $1 = $1 "V"; $2 = $2 " cm"; $3 = $3 ? "ON" : "off" } 1' plain.csv >worded.csv
    train plain plain.csv '--inputs u,pump' --target y
    train worded worded.csv '--inputs u,pump' --target y
    cmp <(esn-apply -q plain.readout plain.csv | cut -d, -f4) \
        <(esn-apply -q worded.readout worded.csv | cut -d, -f4)
    sed -i '100s/ cm/ mm/; 120s/V/mV/' worded.csv
    local fit=(esn-fit -q --keep-going --washout 10 --target y)
    cmp <(esn-run -q --keep-going worded.spec worded.csv | "${fit[@]}") \
        <("${fit[@]}" --spec worded.spec worded.csv)
    refuses 1 ':100: column "y": .* is not in "cm"' esn-fit --target y --spec worded.spec worded.csv
}

@test "a skipped first row sets the unit of a target, piped or not" {
    esn-signal tanks --rows 100 | sed '1s/$/,n/; 2,$s/$/ cm,1/' >data.csv
    esn-gen -q --units 5 --inputs u,y --calibrate data.csv >spec
    sed -i '2s/^[^,]*/inf/; 3s/ cm/ mm/' data.csv
    local fit=(esn-fit -q --keep-going --washout 10 --target y --horizon 1)
    esn-run -q --keep-going spec data.csv | "${fit[@]}" >piped
    "${fit[@]}" --spec spec data.csv | cmp piped
}

@test "a live feed of nothing but switches and units is answered from its second row" {
    printf 'rh,fan\n40%%,on\n50%%,off\n' >data.csv
    esn-gen -q --units 5 --inputs rh,fan --calibrate data.csv >spec
    start_live out esn-run --text spec
    cat data.csv >&7
    eventually grep -q '^50%,off' out
}

@test "classes that are called on and off keep their names" {
    awk 'BEGIN { print "u,state"; for (i = 0; i < 200; i++) print i % 2 "," (i % 2 ? "On" : "off") }' >data.csv
    train m data.csv '--inputs u' --target state --classify
    [[ $(esn-apply -q m.readout data.csv | tail -1) == 1,On,On,* ]]
}

@test "a unit that may come and go earns a warning when it changes" {
    [[ $(printf 'P: 900 W\nP: 1.5 kW\n' | means P) == '2 450.75' ]]
    grep ':2: .*"kW".*"W"' errors
    [[ $(printf 't,v\n1,20°C\n2,21\n3,70°F\n' | means v) == '3 37' ]]
    grep ':4: .*°F.*°C' errors
}

@test "a time with a unit is no time" {
    printf 't,v\n900 ms,1\n950 ms,2\n' >data.csv
    refuses 1 'column "t"' esn-gen --inputs v --time t --calibrate data.csv
}

@test "the serial monitor's stamps are passed over, and echoed" {
    printf '%s\n' '08:00:00.250 -> lux:300,fan:1' '08:00:01.250 -> lux:500,fan:0' >data.txt
    [[ $(means lux,fan <data.txt) == '2 400 2 0.5' ]]
    esn-signal tanks --rows 50 >tanks.csv
    train m tanks.csv '--inputs u' --target y
    [[ $(echo '08:00:00.250 -> u:1' | esn-apply -q m.readout) == '08:00:00.250 -> u:1,y_pred:nan' ]]
}

@test "a header that comes again is skipped with its titles, and another is refused" {
    table() { printf '%s\n' '--disk-- -net-' ' rd wr   rx' " $1  5   7"; }
    [[ $({ table 2 && table 4 && table 9; } | means rd) == '3 5' ]]
    annotated() { printf '%s\n' '#group,false,false' ',table,_value' ",$1,$2" ''; }
    [[ $({ annotated 0 3 && annotated 1 8; } | means _value) == '2 5.5' && ! -s errors ]]
    printf 'a,b\n1,2\nb,a\n3,4\n' >swapped.csv
    refuses 1 'swapped.csv:3:' esn-gen --inputs a --calibrate swapped.csv
}

@test "a mark that could group thousands earns a warning, whose advice works" {
    printf 'n;kg\na;500\nb;1,250\nc;1,250\n' >data.csv
    [[ $(means kg <data.csv) == '3 167.5' && $(wc -l <errors) == 1 ]]
    grep ':3: .*--decimal point' errors
    [[ $(means kg --decimal point <data.csv) == '3 1000' && ! -s errors ]]
    [[ $(tr , . <data.csv | means kg) == '3 167.5' && -s errors ]]
    [[ $(printf 'n;kg\na;0,5\nb;1,250\n' | means kg) == '2 0.875' && ! -s errors ]]
}

@test "a header on two lines is refused with advice that works" {
    printf '%s\n' '        Wind  Wind' 'Hour   Speed   Dir' '------------------' \
        '   1     3.0   180' '   2     5.0   200' >data.txt
    refuses 1 'give --header 2' esn-gen --inputs Wind --calibrate data.txt
    [[ $(means Speed,3 --header 2 <data.txt) == '2 4 2 190' ]]
}

@test "a comment that could be a row is reported, and is a row once quoted" {
    [[ $(printf 'k,v\na,1\n#2,5\n#3,5\n# a note, 3\na,3\n' | means v) == '2 2' && $(wc -l <errors) == 2 ]]
    grep ':3: .*double quotes' errors
    [[ $(printf 'k,v\na,1\n"#2",5\n' | means v) == '2 3' && ! -s errors ]]
}

@test "exports of Home Assistant, ThingSpeak, InfluxDB, Grafana, Tasmota and Zigbee2MQTT" {
    [[ $(printf '%s\n' entity_id,state,last_changed switch.p,{unavailable,on,off,unknown}',2025-03-01T00:00:00.000Z' |
        means state) == '2 0.5' ]]
    [[ $(printf '%s\n' created_at,entry_id,field1,field2 '2025-03-01 00:00:00 UTC,'{'1,20,','2,21,'} |
        means field1) == '2 20.5' ]]
    [[ $(printf '%s\n' name,tags,time,level 'tank,"a=1,b=2",1740787200000000000,'{3,4} |
        means level) == '2 3.5' ]]
    [[ $(printf '%s\n' 'sep=,' '"Time","Load"' '2025-03-01 00:00:00,'{'1.25 kW',undefined,'1.75 kW'} |
        means Load) == '2 1.5' ]]
    [[ $(printf '{"Time":"2025-03-01T00:00:00","POWER":"%s","ENERGY":{"Power":%s}}\n' ON 60 OFF 0 |
        means POWER,ENERGY.Power) == '2 0.5 2 30' ]]
    [[ $(printf '{"contact":%s,"state":"%s","update":{"state":"idle"}}\n' true ON false OFF |
        means contact,state) == '2 0.5 2 0.5' ]]
}

@test "hundreds of fields in any order are read as the columns of a table are" {
    awk 'BEGIN { for (i = 0; i < 307; i++) printf "%ss%d", i ? "," : "", i >"table.csv"
        for (row = 1; row <= 30; row++)
            for (i = 0; i < 307; i++) {
                printf "%s%d", i ? "," : "\n", (i + row) ^ 2 % 101 >"table.csv"
                at = i * row % 307
                printf "%s\"s%d\":%d%s", i ? "," : "{", at, (at + row) ^ 2 % 101, i < 306 ? "" : "}\n" >"shuffled.json"
            }
        print "" >"table.csv" }'
    names=$(head -1 table.csv)
    esn-gen -q --units 10 --taps 0 --inputs "$names" --calibrate table.csv >spec
    esn-run spec table.csv | esn-fit -q --washout 2 --ridge 1 --horizon 1 --target s5,S300 >readout
    cmp <(esn-apply readout table.csv | tail -1 | cut -d, -f308-) \
        <(esn-apply readout shuffled.json | tail -1 | sed -E 's/.*"s5_pred_h1":(.*),"s300_pred_h1":(.*)}/\1,\2/')
}
