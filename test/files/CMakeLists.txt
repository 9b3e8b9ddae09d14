# --files=undo, against the real kernel.

rf_script_tests(files)
