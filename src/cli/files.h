/* The commands' rules for the files that they read and write. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "arguments.h"

#include <perframe/io.h>

#include <limits.h>

pf_status join_path(char path[PATH_MAX], const char *folder, const char *name, pf_error *error);

/* Like their pf_outputs namesakes. Outputs are opened before the work starts, so a path
 * that cannot be written is bad usage, and not a failure while running. */
FILE *open_output(pf_outputs *outputs, const char *path, pf_error *error);
FILE *open_live_output(pf_outputs *outputs, const char *path, pf_error *error);
pf_status make_output_folder(pf_outputs *outputs, const char *path, pf_error *error);

/* The same check for a file that is written only after the work. It leaves nothing behind. */
pf_status check_writable(const char *path, pf_error *error);

/* Fails if writing `output` would destroy one of the inputs. NULL paths are passed over. */
pf_status protect_inputs(const char *output, const char *const *inputs, size_t count,
                         pf_error *error);

/* The same for every file of a recording, such as a dataset's index and calibration. */
pf_status protect_recording(const char *output, const pf_sequence *sequence, pf_error *error);

/* Results go to -o; without it to standard output, unless --json takes that. NULL for nowhere. */
const char *results_path(const char *output, const common_options *common);

/* False for NULL. */
bool is_standard_output(const char *path);

/* Fails if both the results at `path` and the JSON report would go to standard output. */
pf_status check_json_is_alone(const char *path, const common_options *common, pf_error *error);

/* Reads a gray mask of the given size, which pf_image_free releases even after a failure. */
pf_status read_mask(const char *path, int width, int height, pf_image *mask, pf_error *error);

/* Writes a float so that it reads back to the same bits, and NaN as an empty field. */
void write_csv_float(FILE *stream, float number, char separator);

#endif
