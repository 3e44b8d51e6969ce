# Appends a target that mixes the last three values of u, and that no linear model can follow.
NR == 1 { print "u,y"; next }
{
    printf "%s,%.12g\n", $1, sin(2 * $1 * previous) + oldest * oldest
    oldest = previous
    previous = $1
}
