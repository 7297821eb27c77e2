// Reads a command line by a table of flags.
#include "cli/command.h"

#include "core/names.h"
#include "core/numbers.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_FLAGS = 64,
    FIRST_CODE = 256 // getopt_long() reports flag k as FIRST_CODE + k
};

struct Shorthand {
    Flag flag;
    const char *value, *setting;
    struct Shorthand *next;
};

static sheave_status refuse(const Flag *flag, const char *value, const char *wanted, sheave_error *error) {
    return fail(error, SHEAVE_BAD_ARGUMENT, "--%s cannot be '%s'; give %s", flag->name, value, wanted);
}

static sheave_status take_list(Arena *arena, const Flag *flag, const char *value, sheave_error *error) {
    char *rest = arena_print(arena, "%s", value);
    if (!rest)
        return out_of_memory(error);
    int before = flag->list->count;
    for (char *word; (word = strtok_r(rest, ", ", &rest));)
        TRY(words_add(arena, flag->list, word, error));
    return flag->list->count > before ? SHEAVE_OK : refuse(flag, value, "names with commas between them", error);
}

static sheave_status take_integer(const Flag *flag, const char *value, sheave_error *error) {
    char *end, wanted[60];
    errno = 0;
    *flag->integer = strtoll(value, &end, 10);
    if (end != value && !*end && !errno && *flag->integer >= flag->least)
        return SHEAVE_OK;
    snprintf(wanted, sizeof wanted, "a whole number, %" PRId64 " or more", flag->least);
    return refuse(flag, value, wanted, error);
}

static sheave_status take_number(const Flag *flag, const char *value, sheave_error *error) {
    char *end;
    *flag->number = number_read(value, &end);
    return end != value && !*end && isfinite(*flag->number) ? SHEAVE_OK : refuse(flag, value, "a number", error);
}

static sheave_status take_time(const Flag *flag, const char *value, sheave_error *error) {
    static const struct {
        const char *name;
        long double nanoseconds;
    } units[] = {{"", 1e9L}, {"s", 1e9L}, {"ms", 1e6L}, {"us", 1e3L}, {"ns", 1}, {"min", 6e10L}, {"h", 3.6e12L}};
    char *end;
    long double number = strtold(value, &end);
    for (size_t i = 0; end != value && i < sizeof units / sizeof *units; i++)
        if (strcmp(end + strspn(end, " "), units[i].name) == 0 && fabsl(number * units[i].nanoseconds) < 4e18L) {
            *flag->time = llroundl(number * units[i].nanoseconds);
            return SHEAVE_OK;
        }
    return refuse(flag, value, "seconds, or a number with ns, us, ms, min or h", error);
}

// The value's position in "first|second", or -1.
static int position_among(const char *choice, const char *value) {
    for (int position = 0; *choice; position++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && strncmp(choice, value, length) == 0)
            return position;
        choice += length + (choice[length] == '|');
    }
    return -1;
}

static sheave_status take_choice(const Flag *flag, const char *value, sheave_error *error) {
    *flag->choice = position_among(flag->argument, value);
    return *flag->choice >= 0 ? SHEAVE_OK : refuse(flag, value, flag->argument, error);
}

// The model judges the value, so that a new method needs no change here.
static sheave_status take_setting(Invocation *call, const Flag *flag, const char *value, sheave_error *error) {
    const char *setting = arena_print(&call->arena, "%s=%s", flag->setting, value);
    struct Shorthand *shorthand = NEW(&call->arena, struct Shorthand, 1);
    if (!shorthand)
        return out_of_memory(error);
    TRY(words_add(&call->arena, flag->each, setting, error));
    *shorthand = (struct Shorthand){*flag, value, setting, call->shorthands};
    call->shorthands = shorthand;
    return SHEAVE_OK;
}

sheave_status blame_flag(const Invocation *call, sheave_status status, sheave_error *error) {
    for (const struct Shorthand *used = call->shorthands; used; used = used->next) {
        char place[200];
        size_t length = (size_t)snprintf(place, sizeof place, "--set %.180s: ", used->setting);
        if (status != SHEAVE_BAD_INPUT || strncmp(error->message, place, length) != 0)
            continue;
        memmove(error->message, error->message + length, strlen(error->message + length) + 1);
        error_prefix(error, "--%s %s: ", used->flag.name, used->value);
        return position_among(used->flag.argument, used->value) < 0 ? SHEAVE_BAD_ARGUMENT : status;
    }
    return status;
}

static sheave_status take(Invocation *call, const Flag *flag, const char *value, sheave_error *error) {
    if (flag->on) {
        *flag->on = true;
        return SHEAVE_OK;
    }
    if (!*value)
        return refuse(flag, value, flag->argument, error);
    if (flag->text) {
        if (*flag->text && strcmp(*flag->text, value) != 0)
            return fail(error, SHEAVE_BAD_ARGUMENT, "--%s is given twice; keep one", flag->name);
        *flag->text = value;
        return SHEAVE_OK;
    }
    if (flag->each)
        return flag->setting ? take_setting(call, flag, value, error)
                             : words_add(&call->arena, flag->each, value, error);
    if (flag->list)
        return take_list(&call->arena, flag, value, error);
    if (flag->integer)
        return take_integer(flag, value, error);
    if (flag->number)
        return take_number(flag, value, error);
    return flag->time ? take_time(flag, value, error) : take_choice(flag, value, error);
}

// Appends the shared flags that the command takes, and --help. Gives the new count.
static int add_shared_flags(Invocation *call, Flag *flags, int count, bool *help) {
    Words *settings = &call->settings;
    const struct {
        unsigned bit;
        Flag flag;
    } shared[] = {
        {TAKES_COLUMNS,
         {"columns", "A,B", "the quantities to give in place of the usual ones; * is a wildcard",
          .list = &call->columns}},
        {TAKES_SET,
         {"set", "PATH=VALUE", "set a key of the model file by its dotted path; * is a wildcard; may be repeated",
          .each = settings}},
        {TAKES_FORMULATION,
         {"formulation", "penalty|uk|ukp", "how the constraints are solved (solver.formulation)", .each = settings,
          .setting = "solver.formulation"}},
        {TAKES_FILTER,
         {"filter", "ekf|sqrt|ukf", "the Kalman filter (filter.method)", .each = settings, .setting = "filter.method"}},
        {TAKES_QUANTIZATION,
         {"quantization", "edge|gaussian", "how a count corrects the estimate (filter.quantization)", .each = settings,
          .setting = "filter.quantization"}},
        {TAKES_GATE,
         {"gate", "P", "reject readings outside the range that holds probability P, such as 0.9999 (filter.gate)",
          .each = settings, .setting = "filter.gate"}},
        {TAKES_VERDICT,
         {"summary", "FILE.json", "write the verdict, the findings and the figures for programs to read",
          .text = &call->task.summary_path}},
        {TAKES_VERDICT,
         {"require", "sound|care", "exit with status 4 if the verdict is worse than this", .choice = &call->required}},
        {TAKES_NATIVE, {"native", NULL, "compile the model with $CC or cc, and cache it", .on = &call->native}},
        {TAKES_JOBS,
         {"jobs", "N", "work on N things at once (default: one for each processor)", 'j', .integer = &call->jobs,
          .least = 1}},
    };
    for (size_t i = 0; i < sizeof shared / sizeof *shared; i++)
        if (call->command->shared & shared[i].bit)
            flags[count++] = shared[i].flag;
    flags[count] = (Flag){"help", NULL, "show this help", 'h', .on = help};
    return count + 1;
}

static const Flag *flag_of_code(const Flag *flags, int code) {
    for (const Flag *flag = flags; code && flag->name; flag++)
        if (code == flag->letter || code == FIRST_CODE + (flag - flags))
            return flag;
    return NULL;
}

static sheave_status refuse_unknown(const Flag *flags, const char *word, sheave_error *error) {
    char wrong[80], names[MOST_FLAGS][40];
    snprintf(wrong, sizeof wrong, "%.*s", (int)strcspn(word, "="), word);
    Spelling spelling = {.wrong = wrong};
    for (int i = 0; flags[i].name; i++) {
        snprintf(names[i], sizeof names[i], "--%s", flags[i].name);
        spelling_offer(&spelling, names[i]);
    }
    return fail(error, SHEAVE_BAD_ARGUMENT, "there is no flag %s; %s", wrong, spelling_advice(&spelling));
}

// getopt_long() takes any unique abbreviation, which a flag added later could make ambiguous in a user's script.
static bool is_abbreviation(const char *word, const Flag *flag) {
    return strncmp(word, "--", 2) == 0 && strcspn(word + 2, "=") != strlen(flag->name);
}

static sheave_status read_flags(Invocation *call, const Flag *flags, sheave_error *error) {
    struct option options[MOST_FLAGS] = {{0}};
    char letters[2 * MOST_FLAGS + 3] = "-:", *letter = letters + 2; // operands in order; no messages
    for (int i = 0; flags[i].name; i++) {
        options[i] = (struct option){flags[i].name, flags[i].on ? no_argument : required_argument, 0, FIRST_CODE + i};
        if (flags[i].letter)
            letter += sprintf(letter, "%c%s", flags[i].letter, flags[i].on ? "" : ":");
    }
    for (int at = optind, code; (code = getopt_long(call->argc, call->argv, letters, options, NULL)) != -1;
         at = optind) {
        const Flag *flag = flag_of_code(flags, code == '?' || code == ':' ? optopt : code);
        if (code == 1)
            TRY(words_add(&call->arena, &call->operands, optarg, error));
        else if (!flag || is_abbreviation(call->argv[at], flag))
            return refuse_unknown(flags, call->argv[at], error);
        else if (code == '?')
            return fail(error, SHEAVE_BAD_ARGUMENT, "--%s takes no value; leave it out", flag->name);
        else if (code == ':' || (!flag->on && strncmp(optarg, "--", 2) == 0))
            return fail(error, SHEAVE_BAD_ARGUMENT, "--%s has no value; give %s", flag->name, flag->argument);
        else
            TRY(take(call, flag, optarg, error));
    }
    for (; optind < call->argc; optind++)
        TRY(words_add(&call->arena, &call->operands, call->argv[optind], error));
    return SHEAVE_OK;
}

static sheave_status check_operands(const Invocation *call, sheave_error *error) {
    const Command *command = call->command;
    if (call->operands.count < command->least_operands)
        return fail(error, SHEAVE_BAD_ARGUMENT, "an argument is missing; write sheave %s %s", command->name,
                    command->usage);
    if (command->most_operands >= 0 && call->operands.count > command->most_operands)
        return fail(error, SHEAVE_BAD_ARGUMENT, "'%s' is one argument too many; write sheave %s %s",
                    call->operands.items[command->most_operands], command->name, command->usage);
    for (int i = 0; i < call->settings.count; i++)
        if (!strchr(call->settings.items[i], '='))
            return fail(error, SHEAVE_BAD_ARGUMENT, "--set %s has no value; write --set PATH=VALUE",
                        call->settings.items[i]);
    return SHEAVE_OK;
}

static int processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

sheave_status read_arguments(Invocation *call, const Flag *own, sheave_error *error) {
    Flag flags[MOST_FLAGS] = {{0}};
    bool help = false;
    int count = 0;
    for (; own[count].name; count++)
        flags[count] = own[count];
    add_shared_flags(call, flags, count, &help);
    call->jobs = processors();
    call->required = -1;
    TRY(read_flags(call, flags, error));
    if (help) {
        print_help(call->command, flags);
        exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return check_operands(call, error);
}
