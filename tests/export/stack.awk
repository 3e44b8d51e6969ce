# The deepest stack below the function `root`, from the file of gcc -fcallgraph-info=su.
function depth(name,    count, called, i, below, most) {
    count = split(calls[name], called, " ")
    for (i = 1; i <= count; i++)
        if ((below = depth(called[i])) > most)
            most = below
    # gcc's own routines for arithmetic come without a figure; none pushes more than 8 registers.
    return (name in frame ? frame[name] : 32) + most
}

BEGIN { FS = "\"" }
/^node/ && match($4, /[0-9]+ bytes \(static\)/) { frame[$2] = substr($4, RSTART) + 0 }
/^edge/ { calls[$2] = calls[$2] " " $4 }
END { print (root in frame) ? depth(root) : "nan" }
