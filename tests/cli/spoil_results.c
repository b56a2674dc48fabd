/* Preloaded into the command, this flips one bit of the first list that a frame returns, as a
 * faulty kernel might. */
#include <perframe/frame.h>

#include <dlfcn.h>

pf_status pf_frame_list(const pf_frame *frame, const char *name, pf_list *list, pf_error *error)
{
    static bool has_spoiled;

    pf_status (*real_frame_list)(const pf_frame *, const char *, pf_list *, pf_error *);
    *(void **)&real_frame_list = dlsym(RTLD_NEXT, "pf_frame_list");
    pf_status status = real_frame_list(frame, name, list, error);
    if (status == PF_OK && list->count > 0 && !has_spoiled) {
        *(unsigned char *)pf_list_at(*list, list->count - 1) ^= 1;
        has_spoiled = true;
    }
    return status;
}
