set title "Theorem III.9: every activation learns sin(2 u[t] u[t-1]) + u[t-2]^2 (fitted decoder)"
set ylabel "test NRMSE"
set xrange [25:1100]
set xtics 30, 2
plot for [i = 2:10] data using 1:i
