# Shared by the figures. `name` is the experiment's.
set terminal pngcairo size 900,560 noenhanced font "sans,11"
set output name . ".png"
data = name . ".dat"
set datafile missing "NaN"
set key autotitle columnheader outside right top Left reverse
set grid linecolor "#dddddd" linetype 1
set style data linespoints
colours = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #000000 #999933 #882255"
do for [i = 1:9] {
    set linetype i linecolor rgb word(colours, i) linewidth 2 pointtype 3 + i
}
set style line 20 linecolor "#666666" linewidth 1.5 dashtype 2
set xlabel "units"
set logscale xy
set format y "%g"
