#include "core/options.h"

#include "core/util.h"
#include "os/os.h"

#include <math.h>
#include <stdio.h>

enum {
    FIELD_SIZE = 4
};

const char *pf_op_name(const pf_op *op)
{
    return op->name;
}

const char *pf_op_help(const pf_op *op)
{
    return op->help;
}

const pf_option *pf_op_option_at(const pf_op *op, size_t index)
{
    return index < op->option_count ? &op->options[index] : NULL;
}

const pf_option *pf_option_find(const pf_op *op, const char *name, pf_error *error)
{
    for (size_t i = 0; name && i < op->option_count; i++) {
        if (strcmp(op->options[i].name, name) == 0)
            return &op->options[i];
    }
    pf_fail(error, PF_ERROR_ARGUMENT, "%s: there is no option \"%s\"", op->name, name ? name : "");
    return NULL;
}

pf_value pf_option_input(const pf_option *option, const void *options)
{
    pf_value value = {0};
    if (option->type == PF_OPTION_VALUE)
        memcpy(&value, (const char *)options + option->offset, sizeof value);
    return value;
}

static double load(const pf_option *option, const void *options)
{
    const char *field = (const char *)options + option->offset;
    return option->type == PF_OPTION_FLOAT ? (double)*(const float *)field
                                           : (double)*(const int32_t *)field;
}

static void store(const pf_option *option, void *options, double number)
{
    char *field = (char *)options + option->offset;
    if (option->type == PF_OPTION_FLOAT)
        *(float *)field = (float)number;
    else
        *(int32_t *)field = (int32_t)number;
}

static int count_choices(const pf_option *option)
{
    int count = 0;
    while (option->choices[count])
        count++;
    return count;
}

static pf_status refuse(const pf_op *op, const pf_option *option, const char *given,
                        pf_error *error)
{
    char wanted[256] = "one of";
    if (option->type == PF_OPTION_CHOICE) {
        for (int i = 0; option->choices[i]; i++) {
            const size_t used = strlen(wanted);
            snprintf(wanted + used, sizeof wanted - used, "%s %s", i ? "," : "",
                     option->choices[i]);
        }
    } else {
        snprintf(wanted, sizeof wanted, "a %snumber from %.9g to %.9g",
                 option->type == PF_OPTION_INT ? "whole " : "", option->min, option->max);
    }
    return pf_fail(error, PF_ERROR_ARGUMENT, "%s: %s is %s, but must be %s", op->name, option->name,
                   given, wanted);
}

static bool is_allowed(const pf_option *option, double number)
{
    const bool is_whole = number == floor(number);
    switch (option->type) {
    case PF_OPTION_INT:
        return is_whole && number >= option->min && number <= option->max;
    case PF_OPTION_FLOAT:
        return (float)number >= (float)option->min && (float)number <= (float)option->max;
    case PF_OPTION_CHOICE:
        return is_whole && number >= 0 && number < count_choices(option);
    case PF_OPTION_VALUE:
        break;
    }
    return false;
}

pf_status pf_option_set(const pf_op *op, const pf_option *option, void *options, double number,
                        pf_error *error)
{
    if (!is_allowed(option, number)) {
        char given[32];
        snprintf(given, sizeof given, option->type == PF_OPTION_FLOAT ? "%g" : "%.12g", number);
        return refuse(op, option, given, error);
    }
    store(option, options, number);
    return PF_OK;
}

void pf_op_defaults(const pf_op *op, void *options, size_t size)
{
    if (size < sizeof(uint32_t))
        return;
    memset(options, 0, size);
    *(uint32_t *)options = (uint32_t)size;
    for (size_t i = 0; i < op->option_count; i++) {
        if (op->options[i].offset + FIELD_SIZE <= size)
            store(&op->options[i], options, op->options[i].default_value);
    }
}

pf_status pf_options_adopt(const pf_op *op, const void *given, void *full, pf_error *error)
{
    pf_op_defaults(op, full, op->options_size);
    if (!given || op->options_size == 0)
        return PF_OK;

    const uint32_t size = *(const uint32_t *)given;
    if (size == 0 || size % FIELD_SIZE != 0 || size > op->options_size)
        return pf_fail(error, PF_ERROR_ARGUMENT,
                       "%s: the options state a size of %u, and this library's have %zu; fill them "
                       "with their defaults function first, from headers no newer than the library",
                       op->name, size, op->options_size);
    memcpy((char *)full + sizeof size, (const char *)given + sizeof size, size - sizeof size);

    pf_status status = PF_OK;
    for (size_t i = 0; i < op->option_count && status == PF_OK; i++) {
        const pf_option *option = &op->options[i];
        if (option->type != PF_OPTION_VALUE)
            status = pf_option_set(op, option, full, load(option, full), error);
    }
    return status;
}

pf_status pf_op_parse_option(const pf_op *op, void *options, const char *name, const char *text,
                             pf_error *error)
{
    const pf_option *option = pf_option_find(op, name, error);
    if (!option)
        return PF_ERROR_ARGUMENT;
    if (option->type == PF_OPTION_VALUE || option->offset + FIELD_SIZE > *(uint32_t *)options)
        return pf_fail(error, PF_ERROR_ARGUMENT, "%s: %s cannot be set from text", op->name, name);

    double number = NAN;
    if (option->type == PF_OPTION_CHOICE) {
        for (int i = 0; option->choices[i]; i++) {
            if (strcmp(option->choices[i], text) == 0)
                number = i;
        }
    } else if (!pf_os_parse_number(text, &number)) {
        number = NAN;
    }
    if (!is_allowed(option, number)) {
        char quoted[128];
        snprintf(quoted, sizeof quoted, "\"%.100s\"", text);
        return refuse(op, option, quoted, error);
    }
    store(option, options, number);
    return PF_OK;
}
