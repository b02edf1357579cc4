// The caller's line, as a default argument.
#pragma once

namespace gdextest {

struct Here {
    const char *file;
    int line;

    explicit Here(const char *caller_file = __builtin_FILE(), int caller_line = __builtin_LINE())
        : file(caller_file), line(caller_line) {}
};

} // namespace gdextest
