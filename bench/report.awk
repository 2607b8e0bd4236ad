# Turns bench/run.sh's lines (workload, scenario, tool, round, microseconds, right) into a table of
# medians: nvcc's time, and each other tool's ratio to nvcc's in the same round.

function median(list,    values, count, i, j, held) {
    count = split(list, values, " ")
    for (i = 2; i <= count; i++)
        for (j = i; j > 1 && values[j - 1] + 0 > values[j] + 0; j--) {
            held = values[j]; values[j] = values[j - 1]; values[j - 1] = held
        }
    return values[int((count + 1) / 2)]
}

function cell(row, tool,    time) {
    if (!((row, tool) in times))
        return ""
    time = median(times[row, tool])
    return (tool != "nvcc" && time >= 100000 && (row, tool) in ratios \
                ? sprintf("%.2f", median(ratios[row, tool])) \
                : time >= 100000 ? sprintf("%.1f s", time / 1e6) : sprintf("%.1f ms", time / 1e3)) \
           ((row, tool) in wrong ? " (differs)" : "")
}

function draw(    y, r, t, width) {
    printf "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='%d' font-family='sans-serif' font-size='12'>\n", \
        rows * 36 + 60 >chart
    print "<rect width='100%' height='100%' fill='white'/>" >chart
    print "<text x='8' y='18'>Time as a share of plain nvcc's (the line); shorter is better</text>" >chart
    for (t = 3; t <= 5; t++)
        printf "<text x='%d' y='18' fill='%s' font-weight='bold'>%s</text>\n", 290 + 80 * t, colours[t], tools[t] >chart
    for (r = 1; r <= rows; r++) {
        y = r * 36
        if (!((order[r], "nvcc") in times))
            continue
        printf "<text x='252' y='%d' text-anchor='end'>%s</text>\n", y + 18, label[order[r]] >chart
        for (t = 3; t <= 5; t++) {
            if (!((order[r], tools[t]) in ratios))
                continue
            width = 360 * median(ratios[order[r], tools[t]])
            printf "<rect x='260' y='%d' width='%.1f' height='8' fill='%s'/>\n", \
                y + (t - 3) * 9, width < 1 ? 1 : width, colours[t] >chart
        }
    }
    printf "<path d='M620 30V%d' stroke='black'/>\n</svg>\n", rows * 36 + 40 >chart
}

BEGIN {
    FS = "\t"
    split("nvcc nvcc-t0 ccache sccache cudacc", tools, " ")
    split("- - #8c8c8c #d08a2e #1f6fb2", colours, " ")
}

{
    row = $1 " | " $2
    if (!(row in label)) {
        order[++rows] = row
        label[row] = $1 ": " $2
    }
    if ($3 == "nvcc")
        plain[row, $4] = $5
    times[row, $3] = times[row, $3] " " $5
    if ((row, $4) in plain)
        ratios[row, $3] = ratios[row, $3] " " $5 / plain[row, $4]
    if ($6 != "yes")
        wrong[row, $3] = 1
}

END {
    print "| Workload | Scenario | nvcc | `nvcc -t0` | ccache | sccache | cudacc |"
    print "|---|---|--:|--:|--:|--:|--:|"
    for (r = 1; r <= rows; r++) {
        line = "| " order[r] " |"
        for (t = 1; t <= 5; t++)
            line = line " " cell(order[r], tools[t]) " |"
        print line
    }
    if (chart != "")
        draw()
}
