# Writes a Chrome trace of about `events` events, shaped like PyTorch's and clang's: complete spans
# that are written when they end, with begin/end pairs, counters and flows among them.
BEGIN {
    srand(1)
    print "{\"schemaVersion\":1,\"traceEvents\":["
    for (i = 0; i < events; i += 8) {
        owner = "\"pid\":4021,\"tid\":" 4021 + i / 8 % 12
        t = 1000000 + i * 20
        for (j = 0; j < 3; j++)
            printf "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::op_%d\",%s,\"ts\":1695835%09d.%03d,\"dur\":%d," \
                "\"args\":{\"External id\":%d,\"Input Dims\":[[%d,64],[]],\"file\":\"/src/model/layer_%d.py\"}},\n",
                rand() * 300, owner, t + 10 * j + 1, rand() * 1000, 1 + rand() * 8, i + j, rand() * 512, rand() * 40
        printf "{\"ph\":\"X\",\"cat\":\"module\",\"name\":\"forward\",%s,\"ts\":1695835%09d,\"dur\":40},\n", owner, t
        printf "{\"ph\":\"B\",\"name\":\"wait\",%s,\"ts\":1695835%09d},\n", owner, t + 50
        printf "{\"ph\":\"E\",%s,\"ts\":1695835%09d},\n", owner, t + 51 + rand() * 20
        printf "{\"ph\":\"s\",\"cat\":\"ac2g\",\"name\":\"ac2g\",\"id\":%d,%s,\"ts\":1695835%09d},\n", i, owner, t + 2
        printf "{\"ph\":\"C\",\"name\":\"memory\",%s,\"ts\":1695835%09d,\"args\":{\"bytes\":%d}}%s\n",
            owner, t + 80, rand() * 1e9, i + 8 < events ? "," : ""
    }
    print "],\"displayTimeUnit\":\"ms\"}"
}
