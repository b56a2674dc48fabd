target_sources(perframe-objects PRIVATE camera.c fold.c framing.c rectification.c)
