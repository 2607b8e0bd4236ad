# Turns bench/run.sh's lines (workload, scenario, tool, round, microseconds, right) into two tables of
# medians: each tool's time as a share of nvcc's in the same round, and the hits in milliseconds.

function median(list,    values, count, i, j, held) {
    count = split(list, values, " ")
    for (i = 2; i <= count; i++)
        for (j = i; j > 1 && values[j - 1] + 0 > values[j] + 0; j--) {
            held = values[j]; values[j] = values[j - 1]; values[j - 1] = held
        }
    return values[int((count + 1) / 2)]
}

function is_quick(row, tool) {
    return (row, tool) in times && median(times[row, tool]) < 100000
}

# nvcc does not build again, since it would take as long as when cold.
function plain_time(row) {
    if (!((row, "nvcc") in times))
        sub(/built again/, "cold, two at a time", row)
    return median(times[row, "nvcc"])
}

function cell(row, tool,    percent) {
    if (tool == "nvcc")
        return sprintf("%.1f s", plain_time(row) / 1e6)
    if (!((row, tool) in times))
        return ""
    percent = 100 * ((row, tool) in ratios && !is_quick(row, tool) \
                         ? median(ratios[row, tool]) : median(times[row, tool]) / plain_time(row))
    return sprintf(percent < 1 ? "%.2f%%" : "%.0f%%", percent) ((row, tool) in wrong ? " (differs)" : "")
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
    print "\n| Workload | Scenario | ccache | cudacc |"
    print "|---|---|--:|--:|"
    for (r = 1; r <= rows; r++)
        if (is_quick(order[r], "ccache") && is_quick(order[r], "cudacc"))
            printf "| %s | %.1f ms | %.1f ms |\n", order[r], \
                median(times[order[r], "ccache"]) / 1e3, median(times[order[r], "cudacc"]) / 1e3
    if (chart != "")
        draw()
}
