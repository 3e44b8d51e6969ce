set title "Remark IV.5: error against memory on a target that fades as 0.6^m (1000 relu units)"
unset logscale x
set xlabel "memory m"
set ylabel "test error, rms"
plot for [i = 2:4] data using 1:i, data using 1:5 with lines linestyle 20 title "the tail alone"
