// The runtime's sources and the headers in carried/, as tools/embed.py gathered them for this build.
#include "export/export.h"

#include "export/texts.inc"
