// libyaml's events as nodes. Refuses what is valid YAML but cannot be what its author meant.
#include "model/document/tree.h"

#include <string.h>
#include <yaml.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define DIGITS "0123456789"

typedef struct Anchor {
    const char *name;
    const Node *node;
} Anchor;

typedef struct Reader {
    Tree *tree;
    const char *name, *text;
    bool setting;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t first_byte;      // after a byte-order mark
    size_t character, byte; // one place in the text, counted both ways
    LIST(Anchor) anchors;
    Node *root;
} Reader;

static bool continues_character(char c) {
    return (c & 0xc0) == 0x80;
}

// libyaml counts characters. Marks come nearly in order, so the way from the last one is short.
static size_t byte_of(Reader *reader, yaml_mark_t mark) {
    for (; reader->character < mark.index && reader->text[reader->byte]; reader->character++)
        do
            reader->byte++;
        while (continues_character(reader->text[reader->byte]));
    for (; reader->character > mark.index; reader->character--)
        do
            reader->byte--;
        while (continues_character(reader->text[reader->byte]));
    return reader->byte;
}

static Node place_of(Reader *reader, yaml_mark_t start, yaml_mark_t end) {
    Node place = {.file = reader->name, .start = byte_of(reader, start), .end = byte_of(reader, end)};
    if (!reader->setting) {
        place.line = (int)start.line + 1;
        place.column = (int)start.column + 1;
    }
    return place;
}

static _Noreturn void raise_encoding(Reader *reader) {
    yaml_mark_t mark = {0};
    for (size_t at = 0; at < reader->parser.problem_offset; at++) {
        char c = reader->text[reader->first_byte + at];
        mark.line += c == '\n';
        mark.column = c == '\n' ? 0 : mark.column + !continues_character(c);
    }
    Node place = place_of(reader, mark, mark);
    node_raise(reader->tree->arena, &place, "%s; save the file as plain UTF-8 text", reader->parser.problem);
}

static _Noreturn void raise_syntax(Reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    Arena *arena = reader->tree->arena;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        arena_raise(arena, SHEAVE_NO_MEMORY, "out of memory");
    if (parser->error == YAML_READER_ERROR)
        raise_encoding(reader);
    Node place = place_of(reader, parser->problem_mark, parser->problem_mark);
    if (reader->text[place.start] == '\t')
        node_raise(arena, &place, "YAML allows no tab here; indent with spaces");
    const char *context = "";
    if (parser->context && !reader->setting)
        context = arena_print(arena, " %s from line %zu", parser->context, parser->context_mark.line + 1);
    node_raise(arena, &place, "%s%s; check indentation and brackets, and put text that holds , : # or [ in quotes",
               parser->problem, context);
}

static yaml_event_type_t advance(Reader *reader) {
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        raise_syntax(reader);
    return reader->event.type;
}

// ---- Commas that YAML takes as separators, and the author did not ----

static void check_parentheses(Reader *reader, const Node *node) {
    int open = 0;
    for (const char *c = node->text; *c; c++)
        open += (*c == '(') - (*c == ')');
    if (node->plain && open > 0 && reader->text[node->end + strspn(reader->text + node->end, " ")] == ',')
        node_raise(reader->tree->arena, node,
                   "'%s' is cut off at its comma; inside [ ] or { }, an expression with commas needs quotes",
                   node->text);
}

// Whether two neighbours read as one number with a decimal comma.
static bool is_split_number(const Node *left, const Node *right) {
    size_t whole = strlen(left->text), fraction = strspn(right->text, DIGITS);
    size_t before = whole;
    while (before > 0 && strchr(DIGITS, left->text[before - 1]))
        before--;
    bool ends_in_integer = before < whole && (before == 0 || strchr(" +-*/(", left->text[before - 1]));
    return left->plain && right->plain && right->start == left->end + 1 && ends_in_integer && fraction > 0 &&
           right->text[fraction] != '.';
}

static _Noreturn void raise_decimal_comma(Reader *reader, const Node *left, const Node *right) {
    node_raise(reader->tree->arena, left,
               "'%s,%s' looks like a decimal comma; write %s.%s, or put a space after a comma that separates",
               left->text, right->text, left->text, right->text);
}

// [0,0,1] is plain enough. [0,5, 1] is not, because it has commas of two kinds.
static void check_list_commas(Reader *reader, const Node *list) {
    int split = 0;
    bool spaced = false;
    for (int i = list->count - 1; i > 0; i--) {
        spaced |= list->items[i]->start > list->items[i - 1]->end + 1;
        if (is_split_number(list->items[i - 1], list->items[i]))
            split = i;
    }
    if (split && spaced)
        raise_decimal_comma(reader, list->items[split - 1], list->items[split]);
}

static void check_colon(Reader *reader, const Node *map, const Node *key) {
    if (reader->text[key->end + strspn(reader->text + key->end, " \t")] == ':')
        return;
    if (map->count && is_split_number(map->items[map->count - 1], key))
        raise_decimal_comma(reader, map->items[map->count - 1], key);
    node_raise(reader->tree->arena, key, "'%s' has no value; %s", key->text,
               strchr(key->text, ':')
                   ? "put a space after the colon"
                   : "write key: value, and note that text or an expression with commas needs quotes");
}

// ---- Nodes ----

static Node *read_node(Reader *reader, int depth);

static Node *read_alias(Reader *reader, const Node *place) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    for (int i = reader->anchors.count - 1; i >= 0; i--)
        if (!strcmp(reader->anchors.items[i].name, name)) {
            Node *copy = tree_copy(reader->tree, reader->anchors.items[i].node);
            copy->start = place->start;
            copy->end = place->end;
            return copy;
        }
    node_raise(reader->tree->arena, place, "the alias *%s has no anchor; mark an earlier value with &%s", name, name);
}

static void read_scalar(Reader *reader, Node *node) {
    const char *value = (const char *)reader->event.data.scalar.value;
    if (strlen(value) != reader->event.data.scalar.length)
        node_raise(reader->tree->arena, node, "the text holds a null character; remove it");
    node->text = arena_print(reader->tree->arena, "%s", value);
    node->plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static void read_list(Reader *reader, Node *list, int depth) {
    list->plain = reader->event.data.sequence_start.style != YAML_FLOW_SEQUENCE_STYLE;
    while (advance(reader) != YAML_SEQUENCE_END_EVENT) {
        Node *item = read_node(reader, depth + 1);
        if (!list->plain)
            check_parentheses(reader, item);
        tree_append(reader->tree, list, NULL, item);
    }
    if (!list->plain)
        check_list_commas(reader, list);
}

// `<<` lends a map the keys of another, or of a list of others, that it lacks.
static void borrow_keys(Reader *reader, Node *map, const Node *lender) {
    if (lender->kind == NODE_TEXT)
        node_raise(reader->tree->arena, lender, "<< takes a map or a list of maps; write <<: *anchor");
    for (int i = 0; i < lender->count; i++)
        if (lender->kind == NODE_LIST)
            borrow_keys(reader, map, lender->items[i]);
        else if (tree_find(map, lender->keys[i]->text) < 0)
            tree_append(reader->tree, map, lender->keys[i], lender->items[i]);
}

static void read_map(Reader *reader, Node *map, int depth) {
    Arena *arena = reader->tree->arena;
    map->plain = reader->event.data.mapping_start.style != YAML_FLOW_MAPPING_STYLE;
    NameIndex keys = {0};
    while (advance(reader) != YAML_MAPPING_END_EVENT) {
        Node *key = read_node(reader, depth + 1);
        if (key->kind != NODE_TEXT || !*key->text)
            node_raise(arena, key, "this key is not a name; write name: value");
        if (!map->plain)
            check_colon(reader, map, key);
        int earlier = tree_look_up(reader->tree, map, &keys, key->text);
        if (earlier >= 0)
            node_raise(arena, key, "the key '%s' is repeated%s; keep one of the two", key->text,
                       key->line ? arena_print(arena, " from line %d", map->keys[earlier]->line) : "");
        advance(reader);
        Node *value = read_node(reader, depth + 1);
        if (!map->plain)
            check_parentheses(reader, value);
        tree_append(reader->tree, map, key, value);
    }
    int lender = tree_find(map, "<<");
    if (lender >= 0) {
        const Node *value = map->items[lender];
        tree_remove(map, lender);
        borrow_keys(reader, map, value);
    }
}

// Reads the node that the present event begins.
static Node *read_node(Reader *reader, int depth) {
    Arena *arena = reader->tree->arena;
    const yaml_event_t *event = &reader->event;
    Node place = place_of(reader, event->start_mark, event->end_mark);
    if (depth > DEEPEST_NESTING)
        node_raise(arena, &place, "lists and maps are nested more than %d deep; flatten them", DEEPEST_NESTING);
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, &place);

    // The three kinds of event begin alike, with an anchor and a tag.
    if (event->data.scalar.tag)
        node_raise(arena, &place, "a model takes no YAML tags; put text that begins with ! in quotes");
    const char *anchor = event->data.scalar.anchor ? arena_print(arena, "%s", event->data.scalar.anchor) : NULL;
    Node *node = tree_node(reader->tree, NODE_TEXT, &place);
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = NODE_LIST;
        read_list(reader, node, depth);
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        node->kind = NODE_MAP;
        read_map(reader, node, depth);
    } else {
        read_scalar(reader, node);
    }
    node->end = byte_of(reader, event->end_mark);
    if (anchor)
        *PUSH(arena, reader->anchors) = (Anchor){anchor, node};
    return node;
}

static void read_stream(void *context) {
    Reader *reader = context;
    Arena *arena = reader->tree->arena;
    if (!yaml_parser_initialize(&reader->parser)) {
        reader->parser = (yaml_parser_t){0};
        arena_raise(arena, SHEAVE_NO_MEMORY, "out of memory");
    }
    const char *text = reader->text + reader->first_byte;
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)text, strlen(text));
    yaml_parser_set_encoding(&reader->parser, YAML_UTF8_ENCODING);
    advance(reader);
    if (advance(reader) == YAML_STREAM_END_EVENT)
        arena_raise(arena, SHEAVE_BAD_INPUT, "%s:1: the file is empty; a model begins with 'sheave: 1'", reader->name);
    advance(reader);
    reader->root = read_node(reader, 0);
    advance(reader);
    if (advance(reader) != YAML_STREAM_END_EVENT) {
        Node place = place_of(reader, reader->event.start_mark, reader->event.end_mark);
        node_raise(arena, &place, "a second YAML document begins here; keep one model in a file");
    }
}

static void release_parser(void *context) {
    Reader *reader = context;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

Node *tree_read(Tree *tree, const char *name, const char *text, bool setting) {
    if (strlen(text) > LARGEST_FILE)
        arena_raise(tree->arena, SHEAVE_BAD_INPUT, "%.200s: a model may be at most %d MB; is this a log?", name,
                    LARGEST_FILE >> 20);
    size_t first = strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) ? 0 : strlen(BYTE_ORDER_MARK);
    Reader reader = {.tree = tree, .name = name, .text = text, .setting = setting, .first_byte = first, .byte = first};
    tree_finally(tree->arena, read_stream, release_parser, &reader);
    return reader.root;
}
