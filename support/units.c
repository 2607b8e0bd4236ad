#include "support/units.h"

#include "support/arena.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct unit {
    const char *spellings;
    double factor;
};

static const struct unit size_units[] = {
    {"B bytes", 1},     {"kB k", 1e3},      {"MB M", 1e6},      {"GB G", 1e9},      {"TB T", 1e12},
    {"KiB Ki", 0x1p10}, {"MiB Mi", 0x1p20}, {"GiB Gi", 0x1p30}, {"TiB Ti", 0x1p40},
};

static const struct unit time_units[] = {
    {"s sec seconds", 1},
    {"ms", 1e-3},
    {"m min minutes", 60},
    {"h hours", 3600},
};

static bool parse_quantity(const char *text, const struct unit *units, size_t count, double *value)
{
    /* strtod alone would also take signs, exponents, hexadecimal, "inf" and "nan". */
    const char *digits = text_slice(text, strspn(text, "0123456789."));
    char *end = NULL;
    const double number = strtod(digits, &end);
    if (end == digits || *end != '\0')
        return false;
    const char *unit = text + strlen(digits);
    unit += strspn(unit, " ");
    if (*unit == '\0') {
        *value = number;
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        const struct strvec spellings = strvec_split(units[i].spellings, " ");
        for (size_t j = 0; j < spellings.count; j++)
            if (strcasecmp(unit, spellings.items[j]) == 0) {
                *value = number * units[i].factor;
                return true;
            }
    }
    return false;
}

bool units_parse_size(const char *text, uint64_t *bytes)
{
    double value = 0;
    if (!parse_quantity(text, size_units, COUNT_OF(size_units), &value) || value >= 0x1p63)
        return false;
    if (value > 0 && value < 1000 && strpbrk(text, "bBkKmMgGtT") == NULL)
        return false;
    *bytes = (uint64_t)(value + 0.5);
    return true;
}

bool units_parse_seconds(const char *text, double *seconds)
{
    double value = 0;
    if (!parse_quantity(text, time_units, COUNT_OF(time_units), &value) || value > 1e9)
        return false;
    *seconds = value;
    return true;
}

bool units_parse_number(const char *text, double *number)
{
    return parse_quantity(text, NULL, 0, number);
}

const char *units_size(uint64_t bytes)
{
    static const char *const names[] = {"kB", "MB", "GB", "TB"};
    if (bytes < 1000)
        return text_format("%" PRIu64 " B", bytes);
    double value = (double)bytes / 1000;
    size_t name = 0;
    for (; value >= 999.95 && name + 1 < COUNT_OF(names); name++)
        value /= 1000;
    return text_format("%.1f %s", value, names[name]);
}

const char *units_seconds(double seconds)
{
    if (seconds < 0.9995)
        return text_format("%.0f ms", seconds * 1000);
    if (seconds < 59.95)
        return text_format("%.1f s", seconds);
    const uint64_t whole = (uint64_t)(seconds + 0.5);
    if (whole < 3600)
        return text_format("%" PRIu64 " min %" PRIu64 " s", whole / 60, whole % 60);
    return text_format("%" PRIu64 " h %" PRIu64 " min", whole / 3600, whole / 60 % 60);
}
