set title "Proposition III.11: the transpose decoder's error vanishes for each distribution (md = 10)"
set ylabel "one-step error, rms"
plot for [i = 2:4] data using 1:i, sqrt(2 * (10. / 3 + 1) / x) linestyle 20 title "sqrt(2(md/3+1)/n)"
