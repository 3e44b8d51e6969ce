set title "Theorem IV.4: the rate on a target with a known g (m = 5, d = 1)"
set ylabel "largest test error"
set xrange [200:10000]
set xtics 250, 2
plot data using 1:2 title "the proof's readout", data using 1:3 title "ridge", \
    data using 1:4 title "ridge, true window", \
    0.5 / sqrt(x) linestyle 20 title "slope -1/2"
