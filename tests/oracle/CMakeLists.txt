# Python cannot load a sanitized library.
if(NOT PERFRAME_SANITIZE)
    perframe_add_pytest(oracle .)
endif()
