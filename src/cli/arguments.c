#include "arguments.h"

#include "help.h"

#include <stdlib.h>
#include <string.h>

typedef struct parser {
    const command_syntax *syntax;
    const flag *common_flags;
    char **words;
    int count;
    int next;
    pf_error *error;
} parser;

/* "-" names standard input or output, and "-3" is a number. */
static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && !strchr("0123456789.", word[1]);
}

static bool has_value_next(const parser *state)
{
    return state->next < state->count && !is_flag(state->words[state->next]);
}

static pf_status append_word(word_list *list, const char *word, pf_error *error)
{
    const char **words = realloc(list->words, (list->count + 1) * sizeof *words);
    if (!words)
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory");
    words[list->count++] = word;
    list->words = words;
    return PF_OK;
}

static const flag *find_flag(const flag *flags, const char *spelling)
{
    for (const flag *entry = flags; entry->name; entry++) {
        bool is_long = spelling[1] == '-' && strcmp(spelling + 2, entry->name) == 0;
        bool is_short = entry->letter && spelling[1] == entry->letter && !spelling[2];
        if (is_long || is_short)
            return entry;
    }
    return NULL;
}

static bool spells_field(const char *name, const char *field)
{
    for (; *name && *field; name++, field++) {
        if (*name != (*field == '_' ? '-' : *field))
            return false;
    }
    return *name == *field;
}

static const pf_option *find_op_option(const command_syntax *syntax, const char *spelling)
{
    if (!syntax->op || spelling[1] != '-')
        return NULL;
    const pf_op *op = pf_op_find(syntax->op);
    const pf_option *option;
    for (size_t i = 0; (option = pf_op_option_at(op, i)); i++) {
        if (option->type != PF_OPTION_VALUE && spells_field(spelling + 2, option->name))
            return option;
    }
    return NULL;
}

static pf_status set_number(const flag *entry, const char *value, pf_error *error)
{
    char *end;
    double number = entry->integer ? (double)strtol(value, &end, 10) : strtod(value, &end);
    bool is_in_range = number >= entry->min && number <= entry->max;
    if (*end || !is_in_range) {
        return pf_fail(error, PF_ERROR_ARGUMENT, "--%s takes a %s from %.10g to %.10g, not '%s'",
                       entry->name, entry->integer ? "whole number" : "number", entry->min,
                       entry->max, value);
    }
    if (entry->integer)
        *entry->integer = (int)number;
    else
        *entry->real = (float)number;
    return PF_OK;
}

static pf_status extend_list(parser *state, word_list *list, const char *value)
{
    /* Before the first operand, the words that follow may be operands. */
    const word_list *operands = state->syntax->operands;
    bool takes_more = !operands || operands->count > 0;
    pf_status status = append_word(list, value, state->error);
    while (status == PF_OK && takes_more && has_value_next(state))
        status = append_word(list, state->words[state->next++], state->error);
    return status;
}

static pf_status set_op_option(const parser *state, const pf_option *option, const char *spelling,
                               const char *value)
{
    const command_syntax *syntax = state->syntax;
    pf_error *error = state->error;
    if (pf_op_parse_option(pf_op_find(syntax->op), syntax->op_options, option->name, value, error))
        return pf_fail(error, PF_ERROR_ARGUMENT, "%s: %s", spelling, error->message);
    return PF_OK;
}

static pf_status parse_flag(parser *state, char *spelling)
{
    char *value = strchr(spelling, '=');
    if (value)
        *value++ = '\0';

    const flag *entry = find_flag(state->syntax->flags, spelling);
    if (!entry)
        entry = find_flag(state->common_flags, spelling);
    const pf_option *option = find_op_option(state->syntax, spelling);
    if (!entry && !option) {
        return pf_fail(state->error, PF_ERROR_ARGUMENT,
                       "unknown option %s; see 'perframe %s --help'", spelling, state->words[0]);
    }

    if (entry && entry->is_on) {
        if (value)
            return pf_fail(state->error, PF_ERROR_ARGUMENT, "%s takes no value", spelling);
        *entry->is_on = true;
        return PF_OK;
    }

    if (!value && has_value_next(state))
        value = state->words[state->next++];
    if (!value || !*value)
        return pf_fail(state->error, PF_ERROR_ARGUMENT, "%s needs a value", spelling);

    if (!entry)
        return set_op_option(state, option, spelling, value);
    if (entry->list)
        return extend_list(state, entry->list, value);
    if (!entry->text)
        return set_number(entry, value, state->error);
    *entry->text = value;
    return PF_OK;
}

static pf_status parse_operand(const parser *state, const char *word)
{
    if (!state->syntax->operands) {
        return pf_fail(state->error, PF_ERROR_ARGUMENT,
                       "unexpected argument '%s'; see 'perframe %s --help'", word, state->words[0]);
    }
    return append_word(state->syntax->operands, word, state->error);
}

static bool asks_for_help(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    }
    return false;
}

pf_status arguments_parse(const command_syntax *syntax, int argc, char **argv, pf_error *error)
{
    common_options *common = syntax->common;
    *common = (common_options){.device = "auto"};
    const flag common_flags[] = {
        {"device", .value = "NAME", .text = &common->device,
         .help = "auto (the default), cpu, cuda or cuda:N"},
        {"threads", .value = "N", .integer = &common->threads, .max = 1024,
         .help = "the CPU threads that work on a frame (default: as many as are allowed)"},
        {"json", .is_on = &common->json, .help = "print one JSON object in place of the table"},
        {0},
    };
    if (asks_for_help(argc, argv)) {
        help_print(syntax, common_flags);
        exit(EXIT_SUCCESS);
    }

    parser state = {syntax, common_flags, argv, argc, .next = 1, .error = error};
    bool flags_have_ended = false;
    pf_status status = PF_OK;
    while (status == PF_OK && state.next < argc) {
        char *word = argv[state.next++];
        if (flags_have_ended || !is_flag(word))
            status = parse_operand(&state, word);
        else if (strcmp(word, "--") == 0)
            flags_have_ended = true;
        else
            status = parse_flag(&state, word);
    }
    return status;
}

void arguments_free(const command_syntax *syntax)
{
    for (const flag *entry = syntax->flags; entry->name; entry++) {
        if (entry->list)
            free(entry->list->words);
    }
    if (syntax->operands)
        free(syntax->operands->words);
}
