"""The units of time and size, as people and programs write them, in lower case."""

SECONDS: dict[str, float] = {
    **dict.fromkeys(["us", "µs"], 1e-6),
    "ms": 1e-3,
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hour", "hours"], 3600),
    **dict.fromkeys(["d", "day", "days"], 86400),
}
# Amounts are only compared, so a gibibyte may count as a gigabyte.
BYTES: dict[str, float] = {
    **dict.fromkeys(["kb", "ki", "kib"], 1e3),
    **dict.fromkeys(["mb", "mi", "mib"], 1e6),
    **dict.fromkeys(["g", "gb", "gi", "gib", "gig", "gigs"], 1e9),
    **dict.fromkeys(["tb", "ti", "tib"], 1e12),
}
