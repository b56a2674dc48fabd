#include "backends/cuda/driver.h"

#include "os/os.h"

#include <string.h>

static bool resolve(PFN_cuGetProcAddress_v11030 get_address, const char *name, int version,
                    void *field)
{
    void *address = NULL;
    if (get_address(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM) != CUDA_SUCCESS)
        return false;
    memcpy(field, &address, sizeof address);
    return address != NULL;
}

static pf_status resolve_all(pf_driver *driver, PFN_cuGetProcAddress_v11030 get_address,
                             pf_error *error)
{
    static const struct {
        const char *name;
        int version;
        size_t offset;
    } functions[] = {
#define PF_ENTRY(field, name, version) {#name, version, offsetof(pf_driver, field)},
        PF_DRIVER_FUNCTIONS(PF_ENTRY)
#undef PF_ENTRY
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        void *field = (char *)driver + functions[i].offset;
        if (!resolve(get_address, functions[i].name, functions[i].version, field))
            return pf_fail(error, PF_ERROR_NO_DEVICE, "cuda is not available: the driver lacks %s",
                           functions[i].name);
    }
    return PF_OK;
}

pf_status pf_driver_load(pf_driver *driver, pf_error *error)
{
    const char *reason = "";
    driver->library = pf_os_library_open("libcuda.so.1", &reason);
    if (!driver->library)
        return pf_fail(error, PF_ERROR_NO_DEVICE, "cuda is not available: no NVIDIA driver (%s)",
                       reason);

    const PFN_cuDriverGetVersion_v2020 get_version =
        (PFN_cuDriverGetVersion_v2020)pf_os_library_function(driver->library, "cuDriverGetVersion");
    const PFN_cuGetProcAddress_v11030 get_address =
        (PFN_cuGetProcAddress_v11030)pf_os_library_function(driver->library, "cuGetProcAddress");
    int version = 0;
    if (!get_version || get_version(&version) != CUDA_SUCCESS)
        return pf_fail(error, PF_ERROR_NO_DEVICE,
                       "cuda is not available: libcuda.so.1 is a stub, or no driver at all");
    if (version < PF_OLDEST_DRIVER || !get_address)
        return pf_fail(error, PF_ERROR_NO_DEVICE,
                       "cuda is not available: the driver is for CUDA %d.%d, and 11.4 is needed",
                       version / 1000, version % 1000 / 10);

#if CUDA_VERSION >= 12030
    /* An older driver would answer with the older function of this name. */
    if (version >= 12030)
        resolve(get_address, "cuGraphAddDependencies", 12030, &driver->graph_add_typed_edges);
#endif
    return resolve_all(driver, get_address, error);
}

void pf_driver_unload(pf_driver *driver)
{
    pf_os_library_close(driver->library);
}

const char *pf_driver_message(const pf_driver *driver, CUresult result)
{
    const char *message = NULL;
    driver->get_error_string(result, &message);
    return message ? message : "unknown error";
}

pf_status pf_driver_check(const pf_driver *driver, CUresult result, const char *doing,
                          pf_error *error)
{
    if (result == CUDA_SUCCESS)
        return PF_OK;
    return pf_fail(error, result == CUDA_ERROR_OUT_OF_MEMORY ? PF_ERROR_MEMORY : PF_ERROR_DEVICE,
                   "CUDA failed while %s: %s (%d)", doing, pf_driver_message(driver, result),
                   (int)result);
}
