set title "Window error of each decoder (m = 10, d = 1, f32)"
set ylabel "closed-loop error, rms"
plot data using 1:2 title "transpose, relu", data using 1:3 title "fitted, tanh", \
    data using 1:4 title "exact, relu", 6 / sqrt(x) linestyle 20 title "0.6 m sqrt(d/n)"
