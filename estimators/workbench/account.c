#include "workbench/account.h"

#include <string.h>

void account_table(Arena *arena, Account *account, const char *title, const char *note, const char *const *headings) {
    Grid *grid = PUSH(arena, account->grids);
    *grid = (Grid){.title = title, .note = note};
    account_row(arena, account, headings);
    grid->width = grid->cells.count;
}

void account_row(Arena *arena, Account *account, const char *const *cells) {
    for (; *cells; cells++)
        texts_add(arena, &account->grids.items[account->grids.count - 1].cells, arena_print(arena, "%s", *cells));
}

void account_report(Arena *arena, const Account *account, Report *report) {
    report_headline(report, "%s", account->headline);
    FOR_EACH (fact, account->facts)
        report_fact(report, fact->label, "%s", fact->text);
    FOR_EACH (grid, account->grids) {
        const char **headings = NEW(arena, const char *, grid->width + 1);
        memcpy(headings, grid->cells.items, grid->width * sizeof *headings);
        report_table(report, grid->title, grid->note, headings);
        for (int i = grid->width; i < grid->cells.count; i++)
            report_cell(report, "%s", grid->cells.items[i]);
    }
    report_fact(report, "Verdict", "%s", verdict_name(findings_verdict(&account->findings)));
    report_findings(report, &account->findings);
}
