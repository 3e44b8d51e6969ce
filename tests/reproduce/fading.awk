# Appends a target that depends on the whole past of u, each row 0.6 times as much as the next.
NR == 1 { print "u,y"; next }
{
    sum = 0.6 * sum + $1
    printf "%s,%.12g\n", $1, sin(sum)
}
