# Appends y, the integral of g(w, b) relu(w.x + b) over [-1/2, 1/2]^6, where x is the last five
# values of u, oldest first, and g = sign(w5) (1 + sign(w1)).
#
# Integrating relu once along each of the six axes gives max(0, z)^7 / (7! x1...x5), taken with
# alternating signs at the corners of a box. g is 2 on one box and -2 on another.
function box(low5, high5,    corner, bits, axis, high, z, sign, sum) {
    for (corner = 0; corner < 64; corner++) {
        bits = corner; z = 0; sign = 1
        for (axis = 1; axis <= 6; axis++) {
            high = bits % 2; bits = (bits - high) / 2
            if (axis == 5)
                z += x[5] * (high ? high5 : low5)
            else
                z += x[axis] * (high ? 0.5 : axis == 1 ? 0 : -0.5)
            if (!high)
                sign = -sign
        }
        if (z > 0)
            sum += sign * z ^ 7
    }
    return sum / (5040 * x[1] * x[2] * x[3] * x[4] * x[5])
}

NR == 1 { print "u,y"; x[6] = 1; next }
{
    for (i = 1; i < 5; i++)
        x[i] = x[i + 1]
    x[5] = $1
    printf "%s,%.12g\n", $1, (NR > 5 ? 2 * (box(0, 0.5) - box(-0.5, 0)) : 0)
}
