// Advice for a file with no header. A line that holds a wanted name in another way shows which log: key it needs.
#ifndef IO_READING_TEXT_HINTS_H
#define IO_READING_TEXT_HINTS_H

#include "io/reading/text/lines.h"

// Advice that names that key, or NULL. `absent` is a binding that no header so far has had.
const char *hint_for_line(const Mapping *mapping, const Binding *absent, const TextLine *line);

#endif
