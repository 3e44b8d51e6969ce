set title "Memory capacity of 100 units (gain 0.9, input scale 0.1)"
unset logscale
set xlabel "longest delay"
set ylabel "capacity"
set yrange [0:105]
plot for [i = 2:4] data using 1:i, 99.09 linestyle 20 title "published, 99.09"
