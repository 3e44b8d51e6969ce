# Reads W, then text frames of u,y. Prints the largest error of the readout g(w, b) / n, with the
# g of integral.awk, past a washout of 50 rows.
BEGIN { FS = "," }
NR == FNR { units++; if ($1 > 0) g[units] = $5 > 0 ? 2 : -2; next }
/^#/ || $1 == "u" || $3 < 50 { next }
{
    sum = 0
    for (unit in g)
        sum += g[unit] * $(unit + 3)
    error = sum / units - $2
    if (error * error > largest * largest)
        largest = error
}
END { print (largest < 0 ? -largest : largest) }
