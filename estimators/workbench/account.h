// The headline, facts and tables of a fit or a comparison, as texts that the terminal and the page both show.
#ifndef WORKBENCH_ACCOUNT_H
#define WORKBENCH_ACCOUNT_H

#include "analysis/study.h"
#include "report/report.h"

typedef struct Fact {
    const char *label, *text;
} Fact;

// A table of texts.
typedef struct Grid {
    const char *title, *note; // for the page; the note may be NULL
    int width;
    Texts cells; // row by row, the headings first
} Grid;

typedef struct Account {
    const char *headline;
    LIST(Fact) facts;
    LIST(Grid) grids;
    Findings findings;
} Account; // starts zeroed. Only cells are copied

// Begins a table, and adds a row to the latest. NULL ends the headings and the cells.
RAISES void account_table(Arena *arena, Account *account, const char *title, const char *note,
                          const char *const *headings);
RAISES void account_row(Arena *arena, Account *account, const char *const *cells);

// Puts it into the report, which may be NULL.
RAISES void account_report(Arena *arena, const Account *account, Report *report);

#endif
